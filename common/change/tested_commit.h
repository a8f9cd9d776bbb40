/* The commit that a run's jobs tested, which for a pull request is not the run's own. */
#ifndef CHANGE_TESTED_COMMIT_H
#define CHANGE_TESTED_COMMIT_H

#include "remote/retry.h"
#include "render/head_lines.h"

/* Gives named, which may be NULL, or else the workflow's merge. NULL if the head was tested. */
const char *tested_commit_choose(const struct origin *run, const char *named);

/*
 * Fills the rest of a head whose tested is set. Asks the checkout, else GitHub, which may leave
 * some files unknown.
 */
int tested_commit_compare(struct head_lines *head, const struct origin *run,
			  const struct retry_options *retry, struct error *err);

#endif
