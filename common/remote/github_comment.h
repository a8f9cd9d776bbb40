/* The one comment that a report keeps on a pull request. */
#ifndef REMOTE_GITHUB_COMMENT_H
#define REMOTE_GITHUB_COMMENT_H

#include "remote/github_target.h"

/* GitHub takes 65,535 bytes, and the hidden marker needs some of them. */
#define GITHUB_COMMENT_MAX_BYTES ((size_t)65535 - 256)

struct github_comment {
	const char *key;      /* Tells this comment from those of other reports; may be NULL. */
	const char *markdown; /* Valid UTF-8. */
	bool only_edits;      /* If there is no earlier comment, none is made. */
};

/*
 * Edits the comment that this token made earlier with the same key, or else makes one. The target's
 * pull_request must be known. Returns 1, also if it was only to edit; or 0 if the comment is left
 * as it is because it shows a later run of another commit; or -1.
 */
int github_comment_put(struct github *github, const struct github_target *target,
		       const struct github_comment *comment, struct github_reply *reply,
		       struct error *err);

#endif
