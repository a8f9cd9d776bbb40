/* From merged coverage to its records, with what a diff and an earlier export add to them. */
#ifndef COVERAGE_ANSWERS_RECORDS_H
#define COVERAGE_ANSWERS_RECORDS_H

#include "coverage/answers/base.h"
#include "coverage/answers/diff_match.h"
#include "coverage/set.h"
#include "stream/records_coverage.h"

struct cov_questions {
	const struct cov_result *result;
	const struct cov_base *base;
	const struct cov_edited *edited; /* From cov_diff_match(); NULL without a diff. */
};

/* Adds the lines of file that are among the changes. */
void cov_count_changed(struct cov_totals *totals, const struct cov_file *file,
		       const struct cov_changes *changes);

/* The record is valid until the call returns. */
typedef void cov_record_fn(const struct coverage_record *file, void *context);

/* Hands each file's record to take, and gives the summary. */
struct coverage_summary_record cov_records_write(const struct cov_questions *questions,
						 cov_record_fn *take, void *context);

#endif
