/* Counts a run's verdicts, which give its summary and trip its gates. */
#ifndef JUDGE_RUN_TOTALS_H
#define JUDGE_RUN_TOTALS_H

#include "stream/stage.h"
#include "verdict/tally.h"

/* In the order of RUN_TOTALS_GATE_WORDS. */
enum run_totals_gate { GATE_RED = 1 << 0, GATE_FLAKY = 1 << 1, GATE_NEW = 1 << 2 };
#define RUN_TOTALS_GATE_WORDS "red|flaky|new"

/* Start with fail_on set and the rest zeroed. */
struct run_totals {
	unsigned fail_on;
	struct summary_record counts;
	int64_t micros, new_failures, gated_flakes;
	const char *gate_names[3];
};

/* Counts every test that did not go wrong. */
void run_totals_add_sound(struct run_totals *totals, const struct tally *tally);

/* Counts one that did, by its record's verdict, red, quarantined and cause. */
void run_totals_add(struct run_totals *totals, const struct tally_test *test,
		    const struct test_record *record);

/* All of the summary but what the past tells. It points into totals. */
struct summary_record run_totals_summary(struct run_totals *totals, bool complete);

bool run_totals_red_trips_gate(const struct run_totals *totals);

/* Raises each gate that was asked for and has tripped. */
void run_totals_check_gates(const struct run_totals *totals, struct stage *stage);

#endif
