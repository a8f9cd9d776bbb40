#include "history/run.h"

#include "stream/origin.h"

void run_round_drop_sets(struct run_round *round)
{
	test_set_release(&round->listed);
	test_set_release(&round->passed);
	round->has_sets = false;
}

void run_drop_body(struct run *run)
{
	for (size_t i = 0; i < run->rounds.count; i++) {
		run_round_drop_sets(run->rounds.items[i]);
		free(run->rounds.items[i]->mishaps.items);
		free(run->rounds.items[i]->symptoms.items);
		free(run->rounds.items[i]);
	}
	free(run->rounds.items);
	run->rounds = (struct run_rounds){ 0 };
	test_set_release(&run->listed);
	test_set_release(&run->ran);
	run->has_body = false;
}

enum run_subject run_subject(const struct run *run)
{
	/* Outside a workflow there is no event, and the user's word for the commit stands. */
	static const char *const events[] = { "", "push", "schedule", "workflow_dispatch",
					      "merge_group" };

	if (texts_contain((struct texts){ events, ARRAY_LEN(events) }, run->event))
		return RUN_OF_COMMIT;
	return text_starts_with(run->event, "pull_request") ? RUN_OF_MERGE : RUN_OF_UNKNOWN_CODE;
}

bool run_is_of_branch(const struct run *run, const char *branch)
{
	return !run->fork && run_subject(run) == RUN_OF_COMMIT && text_equals(run->branch, branch);
}

bool origin_is_of_branch(const struct origin *origin, const char *branch)
{
	const struct run run = { .branch = text_or(origin->branch, ""),
				 .event = text_or(origin->event, ""),
				 .fork = origin->fork };

	return run_is_of_branch(&run, branch);
}

/* Less one, an unknown 0 is the greatest of all. */
int run_compare_age(const struct run *a, const struct run *b)
{
	if (a->run_id != b->run_id)
		return COMPARE((uint64_t)b->run_id - 1, (uint64_t)a->run_id - 1);
	if (a->row != b->row)
		return COMPARE((uint64_t)b->row - 1, (uint64_t)a->row - 1);
	return a->judged != b->judged ? COMPARE(b->judged, a->judged) : strcmp(a->sha, b->sha);
}

struct run_round *run_add_round(struct run *run, const char *config, int64_t attempt)
{
	struct run_round *round = xmalloc(sizeof(*round));

	*round = (struct run_round){
		.config = config, .attempt = attempt, .has_sets = true, .has_symptoms = true
	};
	*VECTOR_PUSH(run->rounds) = round;
	return round;
}

static int compare_rounds(const void *left, const void *right)
{
	const struct run_round *a = *(struct run_round *const *)left;
	const struct run_round *b = *(struct run_round *const *)right;
	int order = strcmp(a->config, b->config);

	return order ? order : COMPARE(a->attempt, b->attempt);
}

void run_rounds_sort(struct run_rounds *rounds)
{
	VECTOR_SORT(*rounds, compare_rounds);
}

size_t run_rounds_find(const struct run_rounds *rounds, const char *config)
{
	size_t at;

	VECTOR_BISECT(at, *rounds, strcmp(rounds->items[at]->config, config) < 0);
	return at;
}

size_t run_rounds_skip(const struct run_rounds *rounds, size_t from, const char *config)
{
	while (from < rounds->count && !strcmp(rounds->items[from]->config, config))
		from++;
	return from;
}

void run_rounds_mark_flakes(struct run_round *const *rounds, size_t count)
{
	struct test_counts passes = { 0 };
	struct test_set flaky = { 0 };

	for (size_t i = 0; i < count; i++)
		test_counts_add(&passes, &rounds[i]->passed);
	for (size_t i = 0; i < count; i++) {
		for (size_t m = 0; m < rounds[i]->mishaps.count; m++) {
			size_t test = rounds[i]->mishaps.items[m].test;

			if (test_counts_get(&passes, test) > test_set_has(&rounds[i]->passed, test))
				test_set_add(&flaky, test);
		}
	}
	for (size_t i = 0; i < count; i++)
		for (size_t m = 0; m < rounds[i]->mishaps.count; m++)
			if (test_set_has(&flaky, rounds[i]->mishaps.items[m].test))
				rounds[i]->mishaps.items[m].flags |= MISHAP_FLAKY;
	test_set_release(&flaky);
	test_counts_release(&passes);
}

static int compare_mishaps(const void *left, const void *right)
{
	return COMPARE(((const struct mishap *)left)->test, ((const struct mishap *)right)->test);
}

/* Nothing is summed, so that meeting a mishap again changes nothing. */
static void join_mishaps(struct mishaps *mishaps)
{
	struct mishap *items = mishaps->items;
	size_t kept = 0;

	VECTOR_SORT(*mishaps, compare_mishaps);
	for (size_t i = 0; i < mishaps->count; i++) {
		if (kept && items[kept - 1].test == items[i].test) {
			items[kept - 1].flags |= items[i].flags;
			items[kept - 1].micros = MAX(items[kept - 1].micros, items[i].micros);
		} else {
			items[kept++] = items[i];
		}
	}
	mishaps->count = kept;
}

static int compare_symptoms(const void *left, const void *right)
{
	const struct symptom *a = left, *b = right;
	int order = a->test != b->test ? COMPARE(a->test, b->test) : COMPARE(b->status, a->status);

	if (!order)
		order = strcmp(a->line, b->line);
	return order ? order : strcmp(a->frame, b->frame);
}

/* As with mishaps, nothing is summed. An unknown symptom gives way to one that is known. */
static void join_symptoms(struct round_symptoms *symptoms)
{
	struct symptom *items = symptoms->items;
	size_t kept = 0;

	VECTOR_SORT(*symptoms, compare_symptoms);
	for (size_t i = 0; i < symptoms->count; i++) {
		if (kept && !compare_symptoms(&items[kept - 1], &items[i])) {
			items[kept - 1].tries = MAX(items[kept - 1].tries, items[i].tries);
			items[kept - 1].micros = MAX(items[kept - 1].micros, items[i].micros);
		} else if (items[i].status || !kept || items[kept - 1].test != items[i].test) {
			items[kept++] = items[i];
		}
	}
	symptoms->count = kept;
}

void run_round_settle(struct run_round *round)
{
	join_mishaps(&round->mishaps);
	join_symptoms(&round->symptoms);
}

void run_settle(struct run *run)
{
	struct run_rounds *rounds = &run->rounds;

	run_rounds_sort(rounds);
	for (size_t i = 0; i < rounds->count; i++)
		run_round_settle(rounds->items[i]);
	for (size_t first = 0, end; first < rounds->count; first = end) {
		end = run_rounds_skip(rounds, first, rounds->items[first]->config);
		if (end - first > 1)
			run_rounds_mark_flakes(rounds->items + first, end - first);
	}
	for (size_t i = 0; i < rounds->count; i++) {
		const struct run_round *round = rounds->items[i];

		test_set_add_all(&run->listed, &round->listed);
		test_set_add_all(&run->ran, &round->passed);
		for (size_t m = 0; m < round->mishaps.count; m++)
			test_set_add(&run->ran, round->mishaps.items[m].test);
	}
}

const struct mishap *run_round_mishap(const struct run_round *round, size_t test)
{
	struct mishap key = { .test = (uint32_t)test };

	if (!round->mishaps.count)
		return NULL;
	return bsearch(&key, round->mishaps.items, round->mishaps.count, sizeof(key),
		       compare_mishaps);
}

unsigned run_round_flags(const struct run_round *round, size_t test)
{
	const struct mishap *found = run_round_mishap(round, test);

	return found ? found->flags : 0;
}

struct symptom_range run_round_symptoms(const struct run_round *round, size_t test)
{
	const struct symptom *items = round->symptoms.items;
	size_t at, end;

	VECTOR_BISECT(at, round->symptoms, items[at].test < test);
	end = at;
	while (end < round->symptoms.count && items[end].test == test)
		end++;
	return at < end ? (struct symptom_range){ items + at, items + end }
			: (struct symptom_range){ 0 };
}

struct run_outcome run_outcome(const struct run *run)
{
	struct run_outcome outcome = { 0 };

	for (size_t i = 0; i < run->rounds.count; i++) {
		const struct mishaps *mishaps = &run->rounds.items[i]->mishaps;

		for (size_t m = 0; m < mishaps->count; m++) {
			if (mishaps->items[m].flags & MISHAP_FLAKY)
				test_set_add(&outcome.flaky, mishaps->items[m].test);
			else if (mishaps->items[m].flags & MISHAP_FAILED)
				test_set_add(&outcome.failed, mishaps->items[m].test);
		}
	}
	test_set_remove_all(&outcome.flaky, &outcome.failed);
	return outcome;
}

void run_outcome_release(struct run_outcome *outcome)
{
	test_set_release(&outcome->failed);
	test_set_release(&outcome->flaky);
}
