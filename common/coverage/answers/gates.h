/* Judges merged coverage: says what it lacks, and holds it to the least that was asked for. */
#ifndef COVERAGE_ANSWERS_GATES_H
#define COVERAGE_ANSWERS_GATES_H

#include "coverage/set.h"
#include "stream/records_coverage.h"
#include "stream/stage.h"

struct cov_gates {
	struct maybe_real total, diff; /* Percentages of lines. */
	bool allow_empty;	       /* Without a gate, no data at all is no problem. */
};

/* Raises no-coverage and no-percentage. A gate that has no figure to judge is an error. */
void cov_judge(const struct cov_gates *gates, const struct cov_result *result,
	       const struct coverage_summary_record *summary, struct stage *stage);

#endif
