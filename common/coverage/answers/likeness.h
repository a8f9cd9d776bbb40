/* Tells whether two runs had the same jobs, so that their figures may be compared. */
#ifndef COVERAGE_ANSWERS_LIKENESS_H
#define COVERAGE_ANSWERS_LIKENESS_H

#include "coverage/answers/diff.h"
#include "coverage/export_meta.h"
#include "coverage/set.h"

struct cov_run {
	const struct cov_result *result;
	const struct cov_export_meta *meta;
};

enum cov_likeness { COV_ALIKE, COV_NOW_LACKS, COV_BASE_LACKS };

/* diff leads from base to now, and is all zeros if unknown. Adds to why what is lacking. */
enum cov_likeness cov_compare_runs(struct cov_run base, struct cov_run now,
				   const struct cov_diff *diff, const struct cov_paths *paths,
				   struct buf *why);

#endif
