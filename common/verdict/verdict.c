#include "verdict/verdict.h"

/* A test's executions on one commit in one configuration. */
struct group {
	size_t sightings;
	unsigned seen;
	bool flaky, red;
};

static bool in_one_group(const struct batch *a, const struct batch *b)
{
	return a->past == b->past && a->sha == b->sha && a->config == b->config;
}

static bool in_one_round(const struct batch *a, const struct batch *b)
{
	return in_one_group(a, b) && a->run_id == b->run_id && a->attempt == b->attempt;
}

static bool is_mixed(unsigned seen)
{
	return (seen & SEEN(CASE_PASSED)) && (seen & SEEN_BAD);
}

struct round verdict_round(const struct sighting *first, const struct sighting *end,
			   struct verdict_rules rules)
{
	struct round round = { 0 };
	unsigned in_batch = 0;

	for (const struct sighting *at = first; at < end && in_one_round(at->batch, first->batch);
	     at++) {
		if (at > first && at[-1].batch->token != at->batch->token)
			in_batch = 0;
		in_batch |= at->seen;
		round.sightings++;
		round.seen |= at->seen;
		round.flaky |= *at->batch->token && is_mixed(in_batch);
		round.standing |= (at->seen & SEEN_FINAL_BAD) && !at->batch->superseded;
	}
	if (rules.repeats || rules.retries || (round.seen & SEEN_RETRIED_BAD))
		round.flaky = is_mixed(round.seen);
	return round;
}

static bool is_forgiven(struct round round, bool passed_later, struct verdict_rules rules)
{
	if (!(round.seen & SEEN_FINAL_BAD))
		return true;
	if (rules.retries)
		return passed_later || (round.seen & SEEN(CASE_PASSED));
	return passed_later && !round.standing;
}

static struct group take_group(const struct sighting *first, const struct sighting *end,
			       struct verdict_rules rules)
{
	struct group group = { 0 };
	const struct sighting *at = first;
	size_t rounds_run = 0;
	bool passed_later = false;

	while (at < end && in_one_group(at->batch, first->batch)) {
		struct round round = verdict_round(at, end, rules);

		if (at > first && at[-1].batch->run_id != at->batch->run_id)
			passed_later = false;
		group.seen |= round.seen;
		group.flaky |= round.flaky;
		group.red |= !is_forgiven(round, passed_later, rules);
		passed_later |= (round.seen & SEEN(CASE_PASSED)) != 0;
		rounds_run += round.seen != SEEN(CASE_SKIPPED);
		at += round.sightings;
	}
	group.flaky |= rounds_run > 1 && is_mixed(group.seen);
	group.sightings = (size_t)(at - first);
	return group;
}

enum verdict verdict_of_statuses(unsigned seen)
{
	static const enum verdict verdicts[] = {
		[CASE_SKIPPED] = VERDICT_SKIPPED, [CASE_PASSED] = VERDICT_PASSED,
		[CASE_ERRORED] = VERDICT_ERRORED, [CASE_FAILED] = VERDICT_FAILED,
		[CASE_CRASHED] = VERDICT_CRASHED,
	};
	unsigned status = CASE_CRASHED;

	/* Retried executions speak only if the last try is missing. */
	if (!(seen & ~SEEN_RETRIED_BAD))
		seen >>= SEEN_RETRIED_SHIFT;
	while (status > CASE_SKIPPED && !(seen & SEEN(status)))
		status--;
	return verdicts[status];
}

static int compare_faults(const void *left, const void *right)
{
	const struct fault *a = left, *b = right;

	return a->config == b->config ? COMPARE(b->red, a->red) : strcmp(a->config, b->config);
}

/* Several commits may have gone wrong in one configuration. */
static void keep_worst_faults(struct judgement *judgement)
{
	struct fault *faults = judgement->faults.items;
	size_t kept = 0;

	VECTOR_SORT(judgement->faults, compare_faults);
	for (size_t i = 0; i < judgement->faults.count; i++)
		if (!kept || faults[kept - 1].config != faults[i].config)
			faults[kept++] = faults[i];
	judgement->faults.count = kept;
}

void verdict_judge(struct judgement *judgement, const struct sightings *sightings,
		   struct verdict_rules rules)
{
	unsigned seen = 0;

	judgement->verdict = VERDICT_SKIPPED;
	judgement->red = false;
	judgement->faults.count = 0;
	for (size_t i = 0; i < sightings->count && !sightings->items[i].batch->past;) {
		const struct sighting *first = &sightings->items[i];
		struct group group = take_group(first, sightings->items + sightings->count, rules);
		enum verdict verdict =
			group.flaky ? VERDICT_FLAKY : verdict_of_statuses(group.seen);

		judgement->verdict = MAX(judgement->verdict, verdict);
		judgement->red |= group.red;
		if (group.seen & SEEN_BAD)
			*VECTOR_PUSH(judgement->faults) =
				(struct fault){ first->batch->config, group.red };
		seen |= group.seen;
		i += group.sightings;
	}
	if (rules.repeats && is_mixed(seen))
		judgement->verdict = VERDICT_FLAKY;
	keep_worst_faults(judgement);
}
