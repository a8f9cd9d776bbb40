/* Finds the tests and the flavors that are slower than in the baseline. */
#ifndef TIMING_COMPARE_H
#define TIMING_COMPARE_H

#include "stream/records_durations.h"
#include "timing/baseline.h"
#include "timing/rules.h"

/* Set rules and leave the rest zero. */
struct comparison {
	const struct slow_rules *rules;
	/* After comparison_finish(): slower tests, then slower flavors, each worst first. */
	VECTOR(struct slow_record) findings;
	int64_t compared; /* Passes that had a time to be held against. */

	struct table found; /* Numbers the slower tests as findings does. */
	const struct flavor *latest;
	bool latest_exempt;
	struct arena memory;
};

/* The slowest record for an execution. Its id is built in id. */
struct slow_record slow_record_of(const struct case_record *execution, struct buf *id);

/* Judges a pass that baseline_add_case() has just noted in entry. */
void comparison_add_pass(struct comparison *comparison, const struct flavor *flavor,
			 const struct case_record *execution, struct baseline_entry *entry);

/* Judges the total of each flavor that is complete. */
void comparison_finish(struct comparison *comparison, const struct baseline *baseline,
		       const struct flavors *flavors);

void comparison_release(struct comparison *comparison);

#endif
