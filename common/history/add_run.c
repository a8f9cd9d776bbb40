#include "history/add_run.h"

struct adding {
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
	slot = table_put_bytes(index, key.data, key.len);
	buf_release(&key);
	return slot;
}

static void find_rounds(struct adding *adding)
{
	const struct executions *executions = adding->tally->executions;
	struct table index = TABLE_INIT(struct run_round *), indexed = { 0 };

	for (size_t i = 0; i < executions_batch_count(executions); i++) {
		const struct batch *batch = executions_batch(executions, i);
		struct run *run = adding->runs[i];
		struct run_round **slot;
		bool first;

		table_add(&indexed, &run->serial, sizeof(run->serial), &first);
		for (size_t r = 0; first && r < run->rounds.count; r++) {
			struct run_round *stored = run->rounds.items[r];

			*slot_of(&index, run, stored->config, stored->attempt) = stored;
		}
		slot = slot_of(&index, run, batch->config, batch->attempt);
		if (!*slot)
			*slot = run_add_round(run, batch->config, batch->attempt);
		adding->rounds[i] = *slot;
	}
	table_release(&indexed);
	table_release(&index);
}

/* A failure that is not retried fails its job, all of which must then be run again. */
static int64_t cost_of(const struct adding *adding, size_t test, const struct sighting *first,
		       struct round round)
{
	bool retried = verdict_has_retries(adding->rules, first->batch) &&
		       (round.seen & SEEN(CASE_PASSED));
	int64_t tries = 0, job = 0;

	for (const struct sighting *at = first; at < first + round.sightings; at++) {
		tries = number_sum(tries, tally_lost_micros(adding->tally, test, at->batch));
		if ((at->seen & SEEN_FINAL_BAD) && !retried && !adding->rules.repeats)
			job = MAX(job, *at->batch->job_micros);
	}
	return MAX(tries, job);
}

static void add_mishaps(struct adding *adding, size_t test, uint32_t number)
{
	struct test_set repeated_passes = { 0 }; /* Of the runs' serials. */
	const struct sighting *at, *end;

	executions_list(adding->tally->executions, adding->tally->tests.items[test].trail,
			&adding->sightings);
	end = adding->sightings.items + adding->sightings.count;
	for (at = adding->sightings.items; adding->rules.repeats && at < end; at++)
		if (at->seen & SEEN(CASE_PASSED))
			test_set_add(&repeated_passes, adding->runs[at->batch->number]->serial);
	for (at = adding->sightings.items; at < end;) {
		struct round round = verdict_round(at, end, adding->rules);
		struct mishap mishap = { number, 0, cost_of(adding, test, at, round) };

		if (verdict_of_statuses(round.seen) > VERDICT_FLAKY)
			mishap.flags |= MISHAP_FAILED;
		if (round.flaky ||
		    test_set_has(&repeated_passes, adding->runs[at->batch->number]->serial))
			mishap.flags |= MISHAP_FLAKY;
		if (round.seen & SEEN_BAD)
			*VECTOR_PUSH(adding->rounds[at->batch->number]->mishaps) = mishap;
		/* A namesake's pass beside a failure must not make a flake of another attempt. */
		if ((round.seen & SEEN(CASE_PASSED)) &&
		    (round.flaky || !(round.seen & SEEN_FINAL_BAD)))
			test_set_add(&adding->rounds[at->batch->number]->passed, number);
		at += round.sightings;
	}
	test_set_release(&repeated_passes);
}

static void add_test(struct adding *adding, size_t test, uint32_t number)
{
	const struct tally_test *counted = &adding->tally->tests.items[test];

	for (uint32_t trail = counted->trail; trail;) {
		struct sighting sighting = executions_step_back(adding->tally->executions, &trail);
		struct run_round *round = adding->rounds[sighting.batch->number];

		if (!counted->synthetic)
			test_set_add(&round->listed, number);
		if ((sighting.seen & SEEN(CASE_PASSED)) && !counted->went_wrong)
			test_set_add(&round->passed, number);
	}
	if (counted->went_wrong)
		add_mishaps(adding, test, number);
}

static void add_symptoms(struct adding *adding, const struct test_numbers *numbers)
{
	const struct symptoms *symptoms = &adding->tally->symptoms;

	for (size_t i = 0; i < symptoms->list.count; i++) {
		struct run_round *round = adding->rounds[symptoms->list.items[i].batch->number];
		struct symptom symptom = symptoms->list.items[i].symptom;

		symptom.test = test_numbers_number(numbers, symptom.test);
		*VECTOR_PUSH(round->symptoms) = symptom;
	}
}

/* The greatest sum stands, so that recording a run again changes nothing. */
static void add_test_time(struct adding *adding)
{
	const struct executions *executions = adding->tally->executions;
	struct table jobs = { 0 }, sums = TABLE_INIT(int64_t);

	for (size_t i = 0; i < executions_batch_count(executions); i++) {
		const struct batch *batch = executions_batch(executions, i);
		struct run *run = adding->runs[i];
		int64_t *sum = table_put_bytes(&sums, &run->serial, sizeof(run->serial));
		bool added;

		table_add(&jobs, &batch->job_micros, sizeof(batch->job_micros), &added);
		if (added)
			*sum = number_sum(*sum, *batch->job_micros);
		run->micros = MAX(run->micros, *sum);
	}
	table_release(&sums);
	table_release(&jobs);
}

void add_run_from_tally(struct run *const *runs, const struct tally *tally,
			const struct test_numbers *numbers, struct verdict_rules rules)
{
	struct adding adding = {
		.runs = runs,
		.rounds = xcalloc(executions_batch_count(tally->executions),
				  sizeof(struct run_round *)),
		.tally = tally,
		.rules = rules,
	};

	find_rounds(&adding);
	for (size_t test = 0; test < tally->tests.count; test++)
		add_test(&adding, test, test_numbers_number(numbers, test));
	add_symptoms(&adding, numbers);
	add_test_time(&adding);
	free(adding.sightings.items);
	free(adding.rounds);
}
