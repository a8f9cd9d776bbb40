/* {repo}, {run_id} and {attempt} in a place that the user names. */
#ifndef REMOTE_PLACEHOLDERS_H
#define REMOTE_PLACEHOLDERS_H

#include "stream/origin.h"

#define PLACEHOLDER_REPO "{repo}"
#define PLACEHOLDER_RUN_ID "{run_id}"
#define PLACEHOLDER_ATTEMPT "{attempt}"

/* Fails on a word in braces that is none of the three. */
int placeholders_check(const char *pattern, struct error *err);

/* Adds pattern, filled in. If origin lacks a value, err names the option that gives it. */
int placeholders_fill(struct buf *out, const char *pattern, const struct origin *origin,
		      struct error *err);

#endif
