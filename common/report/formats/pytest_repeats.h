/*
 * Tells what repeated elements of a pytest suite mean. pytest-rerunfailures writes a failed try as
 * an element with no result, exactly like a pass; and a failure with its teardown error is two
 * elements for one execution. Neither can be known before the suite ends.
 */
#ifndef REPORT_FORMATS_PYTEST_REPEATS_H
#define REPORT_FORMATS_PYTEST_REPEATS_H

#include "report/case_spool.h"

/* All zeros is empty. Memory grows by eight bytes an element. */
struct pytest_repeats {
	struct case_spool held;
	VECTOR(uint64_t) elements;
	int64_t cases, teardown_errors;
};

void pytest_repeats_release(struct pytest_repeats *repeats);

/* has_tries says that the element held its failed tries itself, as PyTorch's do. */
void pytest_repeats_add(struct pytest_repeats *repeats, const struct execution *execution,
			bool has_tries);

/* Ends the suite, whose header counted so many tests, and adds its executions to report. */
int pytest_repeats_finish(struct pytest_repeats *repeats, struct maybe_int counted,
			  struct report *report, struct error *err);

#endif
