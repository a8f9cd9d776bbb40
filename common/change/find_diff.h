/* coverage-export's --find-diff. */
#ifndef CHANGE_FIND_DIFF_H
#define CHANGE_FIND_DIFF_H

#include "coverage/answers/diff.h"
#include "stream/stage.h"

/*
 * Reads the diff of the workflow's pull request, and tells whether there is one. A run of no pull
 * request has none; any other failure is a warning, or an error if gated.
 */
bool find_diff(struct cov_diff *diff, const char *tested_commit, bool gated, struct stage *stage);

#endif
