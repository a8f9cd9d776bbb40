/*
 * Lets what was recorded under a test's former id, or before a project was a configuration, count
 * under today's names. Only the runs in memory change.
 */
#ifndef HISTORY_FORMER_NAMES_H
#define HISTORY_FORMER_NAMES_H

#include "history/run.h"
#include "history/test_numbers.h"
#include "verdict/tally.h"

struct renamed_test {
	uint32_t former, number;
};

/* All zeros changes nothing. */
struct former_names {
	VECTOR(struct renamed_test) tests;
	struct test_set retired;	       /* Former ids that no test of the input has. */
	VECTOR(const struct batch *) projects; /* One batch of each. */
};

/* The tally's tests have their numbers by now. */
void former_names_find(struct former_names *names, const struct tally *tally,
		       const struct test_numbers *numbers);
void former_names_release(struct former_names *names);

/* Each follows the reading of that part of a stored run. */
void former_names_apply_to_body(const struct former_names *names, struct run *run);
void former_names_apply_to_sets(const struct former_names *names, struct run_round *round);
void former_names_apply_to_symptoms(const struct former_names *names, struct run_round *round);

#endif
