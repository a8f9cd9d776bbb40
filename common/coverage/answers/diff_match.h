/* Finds the measured files among those of a diff, whose paths may start from another folder. */
#ifndef COVERAGE_ANSWERS_DIFF_MATCH_H
#define COVERAGE_ANSWERS_DIFF_MATCH_H

#include "coverage/answers/diff.h"
#include "coverage/set.h"
#include "stream/stage.h"

/*
 * Gives for each of result's entries its changes, or NULL; the caller frees the list. A changed
 * file that seems to be measured under another path is a warning, or an error if gated.
 */
const struct cov_changes **cov_diff_match(const struct cov_diff *diff,
					  const struct cov_result *result,
					  const struct cov_paths *paths, bool gated,
					  struct stage *stage);

#endif
