#include "history/add_run.h"

struct intake {
	struct run *const *runs;
	struct run_round **rounds; /* Both by the batch's number. */
	const struct tally *tally;
	struct verdict_rules rules;
	struct sightings sightings;
};

static struct run_round **slot_of(struct table *index, const struct run *run, const char *config,
				  int64_t attempt)
{
	struct buf key = BUF_INIT;
	struct run_round **slot;

	buf_add(&key, &run->serial, sizeof(run->serial));
	buf_add(&key, &attempt, sizeof(attempt));
	buf_puts(&key, config);
	slot = table_value(index, table_add(index, key.data, key.len, NULL));
	buf_release(&key);
	return slot;
}

static void find_rounds(struct intake *intake)
{
	const struct trails *trails = intake->tally->trails;
	struct table index = TABLE_INIT(struct run_round *), indexed = { 0 };

	for (size_t i = 0; i < trails_batch_count(trails); i++) {
		const struct batch *batch = trails_batch(trails, i);
		struct run *run = intake->runs[i];
		struct run_round **slot;
		bool first;

		table_add(&indexed, &run->serial, sizeof(run->serial), &first);
		for (size_t r = 0; first && r < run->rounds.count; r++) {
			struct run_round *stored = run->rounds.items[r];

			*slot_of(&index, run, stored->config, stored->attempt) = stored;
		}
		slot = slot_of(&index, run, batch->config, batch->attempt);
		if (!*slot) {
			*slot = xmalloc(sizeof(**slot));
			**slot = (struct run_round){ .config = batch->config,
						     .attempt = batch->attempt,
						     .has_sets = true };
			*VECTOR_PUSH(run->rounds) = *slot;
		}
		intake->rounds[i] = *slot;
	}
	table_release(&indexed);
	table_release(&index);
}

/* A failure that is not retried fails its job, all of which must then be run again. */
static int64_t cost_of(const struct intake *intake, size_t test, const struct sighting *first,
		       struct round round)
{
	bool retried = intake->rules.retries && (round.seen & SEEN(CASE_PASSED));
	int64_t tries = 0, job = 0;

	for (const struct sighting *at = first; at < first + round.sightings; at++) {
		tries = number_sum(tries, tally_lost_micros(intake->tally, test, at->batch));
		if ((at->seen & SEEN_FINAL_BAD) && !retried && !intake->rules.repeats)
			job = MAX(job, *at->batch->job_micros);
	}
	return MAX(tries, job);
}

static void add_mishaps(struct intake *intake, size_t test, uint32_t number)
{
	struct test_set repeated_passes = { 0 }; /* Of the runs' serials. */
	const struct sighting *at, *end;

	trails_list(intake->tally->trails, intake->tally->tests.items[test].trail,
		    &intake->sightings);
	end = intake->sightings.items + intake->sightings.count;
	for (at = intake->sightings.items; intake->rules.repeats && at < end; at++)
		if (at->seen & SEEN(CASE_PASSED))
			test_set_add(&repeated_passes, intake->runs[at->batch->number]->serial);
	for (at = intake->sightings.items; at < end;) {
		struct round round = verdict_round(at, end, intake->rules);
		struct mishap mishap = { number, 0, cost_of(intake, test, at, round) };

		if (verdict_of_statuses(round.seen) > VERDICT_FLAKY)
			mishap.flags |= MISHAP_FAILED;
		if (round.flaky ||
		    test_set_has(&repeated_passes, intake->runs[at->batch->number]->serial))
			mishap.flags |= MISHAP_FLAKY;
		if (round.seen & SEEN_BAD)
			*VECTOR_PUSH(intake->rounds[at->batch->number]->mishaps) = mishap;
		at += round.sightings;
	}
	test_set_release(&repeated_passes);
}

static void add_test(struct intake *intake, size_t test, uint32_t number)
{
	const struct tally_test *counted = &intake->tally->tests.items[test];
	unsigned seen = 0;

	for (uint32_t trail = counted->trail; trail;) {
		struct sighting sighting = trails_step_back(intake->tally->trails, &trail);
		struct run_round *round = intake->rounds[sighting.batch->number];

		if (!counted->synthetic)
			test_set_add(&round->listed, number);
		if (sighting.seen & SEEN(CASE_PASSED))
			test_set_add(&round->passed, number);
		seen |= sighting.seen;
	}
	if (seen & SEEN_BAD)
		add_mishaps(intake, test, number);
}

void intake_fill(struct run *const *runs, const struct tally *tally,
		 const struct numbering *numbering, struct verdict_rules rules)
{
	struct intake intake = {
		.runs = runs,
		.rounds = xcalloc(trails_batch_count(tally->trails), sizeof(struct run_round *)),
		.tally = tally,
		.rules = rules,
	};

	find_rounds(&intake);
	for (size_t test = 0; test < tally->tests.count; test++)
		add_test(&intake, test, numbering_number(numbering, test));
	free(intake.sightings.items);
	free(intake.rounds);
}
