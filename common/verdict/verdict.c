#include "verdict/verdict.h"

#include "base/glob.h"

/* A test's executions on one commit in one configuration, folder and source file. */
struct group {
	unsigned seen;
	bool flaky, red;
	bool failed_alone; /* It failed for good in a batch that holds no pass of it. */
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

bool verdict_has_retries(struct verdict_rules rules, const struct batch *batch)
{
	return rules.retries || glob_match_any(rules.retries_in, batch->config) ||
	       glob_match_any(rules.retries_in, batch->report_config);
}

static bool are_namesakes(const struct sighting *a, const struct sighting *b)
{
	return a->batch->folder != b->batch->folder || a->source != b->source;
}

struct round verdict_round(const struct sighting *first, const struct sighting *end,
			   struct verdict_rules rules)
{
	bool retries = verdict_has_retries(rules, first->batch);
	struct round round = { 0 };
	unsigned in_batch = 0, alike = 0;

	for (const struct sighting *at = first; at < end && in_one_round(at->batch, first->batch);
	     at++) {
		if (at > first && are_namesakes(at - 1, at))
			in_batch = alike = 0;
		if (at > first && at[-1].batch->token != at->batch->token)
			in_batch = 0;
		in_batch |= at->seen;
		alike |= at->seen;
		round.sightings++;
		round.seen |= at->seen;
		round.flaky |= *at->batch->token && is_mixed(in_batch);
		round.flaky |= (retries || (alike & SEEN_RETRIED_BAD)) && is_mixed(alike);
		round.standing |= (at->seen & SEEN_FINAL_BAD) && !at->batch->superseded;
	}
	round.flaky |= rules.repeats && is_mixed(round.seen);
	return round;
}

static bool is_forgiven(struct round round, bool passed_later, bool retries)
{
	if (!(round.seen & SEEN_FINAL_BAD))
		return true;
	if (round.seen & SEEN_NEW_FLAKE)
		return false;
	if (retries)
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

	while (at < end) {
		struct round round = verdict_round(at, end, rules);

		if (at > first && at[-1].batch->run_id != at->batch->run_id)
			passed_later = false;
		group.seen |= round.seen;
		group.flaky |= round.flaky;
		group.red |=
			!is_forgiven(round, passed_later, verdict_has_retries(rules, at->batch));
		passed_later |= (round.seen & SEEN(CASE_PASSED)) != 0;
		rounds_run += round.seen != SEEN(CASE_SKIPPED);
		at += round.sightings;
	}
	group.flaky |= rounds_run > 1 && is_mixed(group.seen);
	for (at = first; at < end; at++)
		group.failed_alone |=
			(at->seen & SEEN_FINAL_BAD) && !(at->seen & SEEN(CASE_PASSED));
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

	if (a->config != b->config)
		return strcmp(a->config, b->config);
	return a->red != b->red ? COMPARE(b->red, a->red) : COMPARE(a->is_repeat, b->is_repeat);
}

/* Several commits and namesakes may have gone wrong in one configuration. */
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

static bool is_tail(const char *tail, const char *folder)
{
	size_t before = strlen(folder) - strlen(tail);

	return tail != folder && text_ends_with(folder, tail) &&
	       (!*tail || folder[before - 1] == '/');
}

static bool share_a_round(const struct sighting *first, const struct sighting *end, const char *one,
			  const char *other)
{
	bool has_one = false, has_other = false;

	for (const struct sighting *at = first; at < end && !(has_one && has_other); at++) {
		if (at > first && !in_one_round(at[-1].batch, at->batch))
			has_one = has_other = false;
		has_one |= at->batch->folder == one;
		has_other |= at->batch->folder == other;
	}
	return has_one && has_other;
}

/*
 * An artifact starts at the folder that all its files share, so an attempt with fewer reports may
 * know only the tail of a folder. Gives the whole, where there is no doubt of it.
 */
static const char *whole_folder(const struct sighting *first, const struct sighting *end,
				const char *folder)
{
	const char *whole = NULL;

	for (const struct sighting *at = first; at < end; at++) {
		if (at->batch->folder == whole || !is_tail(folder, at->batch->folder))
			continue;
		if (whole)
			return folder;
		whole = at->batch->folder;
	}
	return whole && !share_a_round(first, end, folder, whole) ? whole : folder;
}

struct sorted_sighting {
	const char *folder;
	const struct sighting *sighting;
};

static int compare_namesakes(const struct sorted_sighting *a, const struct sorted_sighting *b)
{
	return a->folder != b->folder ? strcmp(a->folder, b->folder)
				      : COMPARE(a->sighting->source, b->sighting->source);
}

static int compare_sorted(const void *left, const void *right)
{
	const struct sorted_sighting *a = left, *b = right;
	int order = compare_namesakes(a, b);

	return order ? order : COMPARE(a->sighting, b->sighting);
}

static void add_group(struct judgement *judgement, const struct sighting *first,
		      const struct sighting *end, struct verdict_rules rules)
{
	struct group group = take_group(first, end, rules);

	judgement->verdict = MAX(judgement->verdict,
				 group.flaky ? VERDICT_FLAKY : verdict_of_statuses(group.seen));
	judgement->red |= group.red;
	if (group.seen & SEEN_BAD)
		*VECTOR_PUSH(judgement->faults) =
			(struct fault){ first->batch->config, first->batch->report_config,
					group.red, group.flaky, !group.failed_alone };
}

/* Judges each namesake of one commit and configuration by itself. */
static void add_namesakes(struct judgement *judgement, const struct sighting *first,
			  const struct sighting *end, struct verdict_rules rules)
{
	size_t count = (size_t)(end - first);
	struct sorted_sighting *sorted = xcalloc(count, sizeof(*sorted));
	struct sighting *copies = xcalloc(count, sizeof(*copies));
	bool one_round = in_one_round(first->batch, end[-1].batch);

	for (size_t i = 0; i < count; i++) {
		const char *folder = first[i].batch->folder;

		sorted[i] = (struct sorted_sighting){ one_round ? folder
								: whole_folder(first, end, folder),
						      &first[i] };
	}
	sort_array(sorted, count, sizeof(*sorted), compare_sorted);
	for (size_t i = 0, start = 0; i < count; i++) {
		copies[i] = *sorted[i].sighting;
		if (i + 1 < count && !compare_namesakes(&sorted[i], &sorted[i + 1]))
			continue;
		add_group(judgement, copies + start, copies + i + 1, rules);
		start = i + 1;
	}
	free(copies);
	free(sorted);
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
		bool has_namesakes = false;

		for (;
		     i < sightings->count && in_one_group(sightings->items[i].batch, first->batch);
		     i++) {
			has_namesakes |= are_namesakes(&sightings->items[i], first);
			seen |= sightings->items[i].seen;
		}
		if (has_namesakes)
			add_namesakes(judgement, first, sightings->items + i, rules);
		else
			add_group(judgement, first, sightings->items + i, rules);
	}
	if (rules.repeats && is_mixed(seen))
		judgement->verdict = VERDICT_FLAKY;
	keep_worst_faults(judgement);
}
