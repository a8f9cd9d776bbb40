/* A finished check run and its annotations. Every text must be valid UTF-8. */
#ifndef REMOTE_GITHUB_CHECK_H
#define REMOTE_GITHUB_CHECK_H

#include "remote/github_target.h"

#define GITHUB_CHECK_MAX_SUMMARY_BYTES ((size_t)65535)

struct github_annotation {
	const char *level;	       /* failure, warning or notice. */
	const char *path;	       /* NULL for a remark on the whole run. */
	int64_t first_line, last_line; /* 0 if unknown. */
	const char *title, *message;
};

struct github_check {
	const char *name;
	const char *conclusion; /* success, failure or neutral. */
	const char *url;	/* The page behind "Details"; may be NULL. */
	const char *title, *summary;
	const char *text; /* Shown below the summary; may be NULL. */
	VECTOR(struct github_annotation) annotations;
};

/*
 * Makes the check run on the target's commit, which must be known. Whatever replies are lost, it is
 * made once and gets each annotation once.
 */
int github_check_create(struct github *github, const struct github_target *target,
			const struct github_check *check, struct github_reply *reply,
			struct error *err);

#endif
