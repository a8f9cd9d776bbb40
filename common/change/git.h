/* Asks git about commits: in the checkout, or in a scratch repository that it fetches them into. */
#ifndef CHANGE_GIT_H
#define CHANGE_GIT_H

#include "base/buf.h"
#include "base/error.h"
#include "coverage/answers/diff.h"

#define GIT_MAX_OUTPUT_BYTES ((size_t)256 * 1024 * 1024)

/* Is it a commit's hash, and so safe in a command and in a path? text may be NULL. */
bool git_is_hash(const char *text);

/* Replaces out with what git prints in the checkout. arguments ends in NULL. */
int git_ask(const char *const *arguments, struct buf *out, struct error *err);

/* Replaces diff with the unified diff between two commits that the checkout has. */
int git_diff(const char *from, const char *to, struct buf *diff, struct error *err);

/*
 * The same for commits of repo on GITHUB_SERVER_URL. It fetches only their trees and the files that
 * differ, and leaves the checkout alone. token may be NULL.
 */
int git_diff_remote(const char *repo, const char *token, const char *from, const char *to,
		    struct buf *diff, struct error *err);

/* Fills an empty diff from the text of one. After a failure it is empty again. */
int git_parse_diff(struct cov_diff *diff, const struct buf *text, struct error *err);

#endif
