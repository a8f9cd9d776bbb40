#include "judge/run_totals.h"

#include <inttypes.h>

static const struct {
	enum run_totals_gate gate;
	const char *name, *adjective;
} gates[] = {
	{ GATE_RED, "red", "red" },
	{ GATE_FLAKY, "flaky", "flaky" },
	{ GATE_NEW, "new", "newly red" },
};

void run_totals_add(struct run_totals *totals, const struct tally_test *test,
		    const struct test_record *record)
{
	struct summary_record *summary = &totals->counts;
	int64_t *const by_verdict[] = {
		[VERDICT_SKIPPED] = &summary->skipped, [VERDICT_PASSED] = &summary->passed,
		[VERDICT_FLAKY] = &summary->flaky,     [VERDICT_ERRORED] = &summary->errored,
		[VERDICT_FAILED] = &summary->failed,   [VERDICT_CRASHED] = &summary->crashed,
	};

	++*by_verdict[record->verdict];
	summary->tests++;
	summary->cases += test->passed + test->failed + test->skipped;
	summary->red += record->red;
	summary->xfailed += record->verdict == VERDICT_SKIPPED && test->xfail;
	summary->seconds.known |= test->timed;
	totals->micros = number_sum(totals->micros, test->micros);
	totals->new_failures += record->cause == CAUSE_NEW;
	totals->gated_flakes += record->verdict == VERDICT_FLAKY && !record->quarantined;
}

void run_totals_add_sound(struct run_totals *totals, const struct tally *tally)
{
	struct test_record sound = { 0 };

	for (size_t number = 0; number < tally->tests.count; number++) {
		const struct tally_test *test = &tally->tests.items[number];

		sound.verdict = test->passed ? VERDICT_PASSED : VERDICT_SKIPPED;
		if (!test->failed && (test->passed || test->skipped))
			run_totals_add(totals, test, &sound);
	}
}

struct summary_record run_totals_summary(struct run_totals *totals, bool complete)
{
	struct summary_record summary = totals->counts;

	summary.fail_on.items = totals->gate_names;
	for (size_t i = 0; i < ARRAY_LEN(gates); i++)
		if (totals->fail_on & gates[i].gate)
			totals->gate_names[summary.fail_on.count++] = gates[i].name;
	summary.complete = complete;
	summary.result = complete ? RESULT_PASS : RESULT_INCOMPLETE;
	if (summary.red)
		summary.result = RESULT_FAIL;
	summary.seconds.value = number_from_micros(totals->micros);
	return summary;
}

bool run_totals_red_trips_gate(const struct run_totals *totals)
{
	return ((totals->fail_on & GATE_RED) && totals->counts.red) ||
	       ((totals->fail_on & GATE_NEW) && totals->new_failures);
}

void run_totals_check_gates(const struct run_totals *totals, struct stage *stage)
{
	const int64_t counts[ARRAY_LEN(gates)] = { totals->counts.red, totals->gated_flakes,
						   totals->new_failures };

	for (size_t i = 0; i < ARRAY_LEN(gates); i++)
		if ((totals->fail_on & gates[i].gate) && counts[i])
			stage_gate(stage, gates[i].name, "%" PRId64 " %s %s (--fail-on %s)",
				   counts[i], counts[i] == 1 ? "test is" : "tests are",
				   gates[i].adjective, gates[i].name);
}
