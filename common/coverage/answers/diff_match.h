/* Finds the measured files among those of a diff, whose paths may start from another folder. */
#ifndef COVERAGE_ANSWERS_DIFF_MATCH_H
#define COVERAGE_ANSWERS_DIFF_MATCH_H

#include "coverage/answers/diff.h"
#include "coverage/set.h"
#include "stream/stage.h"

/* What the diff does to one measured file. Either may be NULL. */
struct cov_edited {
	const struct cov_changes *changes;
	const struct cov_past *past;
};

/* All zeros is no diff. */
struct cov_match {
	struct cov_edited *edited;	 /* One for each of the result's entries. */
	VECTOR(const char *) unmeasured; /* The changed source files that no report has. */
};

/* A changed file that seems to be measured under another path is a warning, or an error if gated.
 */
struct cov_match cov_diff_match(const struct cov_diff *diff, const struct cov_result *result,
				const struct cov_paths *paths, bool gated, struct stage *stage);
void cov_match_release(struct cov_match *match);

#endif
