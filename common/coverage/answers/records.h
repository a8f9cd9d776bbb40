/* From merged coverage to its records, with what a diff and an earlier export add to them. */
#ifndef COVERAGE_ANSWERS_RECORDS_H
#define COVERAGE_ANSWERS_RECORDS_H

#include "coverage/answers/diff.h"
#include "coverage/set.h"
#include "stream/records_coverage.h"

struct cov_questions {
	const struct cov_result *result;
	const struct cov_result *base;		  /* May be NULL. */
	const struct cov_changes *const *changes; /* From cov_diff_match(); may be NULL. */
};

/* The record is valid until the call returns. */
typedef void cov_record_fn(const struct coverage_record *file, void *context);

/* Hands each file's record to take, and gives the summary. */
struct coverage_summary_record cov_records_write(const struct cov_questions *questions,
						 cov_record_fn *take, void *context);

#endif
