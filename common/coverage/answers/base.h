/* The earlier run that a change is measured from, and whether the two runs are alike. */
#ifndef COVERAGE_ANSWERS_BASE_H
#define COVERAGE_ANSWERS_BASE_H

#include "coverage/answers/diff.h"
#include "coverage/gather.h"

/* All zeros is no base. */
struct cov_base {
	const struct cov_result *result; /* NULL unless a change may be given. */
	struct cov_export_meta meta;
	struct buf unlike; /* Why none may, where the base could be read. */

	struct cov_set *set;
	struct cov_result storage;
};

struct cov_base_options {
	const char *path; /* An export's folder, or a report. */
	bool strict;
	bool gated; /* A gate needs the change. */
};

/* Raises bad-base and unlike-runs. diff is all zeros if there is none. */
void cov_base_read(struct cov_base *base, const struct cov_base_options *options,
		   const struct cov_paths *paths, const struct cov_gathered *now,
		   const struct cov_diff *diff, struct stage *stage);
void cov_base_release(struct cov_base *base);

#endif
