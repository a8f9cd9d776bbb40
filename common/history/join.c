#include "history/join.h"

#include "history/run_list.h"

/* Both lists share a test index, but each has its own numbers. */
struct joining {
	struct run_list *into, *from;
	size_t alike; /* The numbers below this are the same in both. */
};

static uint32_t translate(const struct joining *joining, size_t number)
{
	uint32_t test = test_numbers_test(&joining->from->numbers, number);

	return test == TEST_NUMBERS_NONE ? test
					 : test_numbers_number(&joining->into->numbers, test);
}

static void add_set(const struct joining *joining, struct test_set *set,
		    const struct test_set *others)
{
	struct test_set shared = *others;
	size_t number;

	shared.end = MAX(shared.first, MIN(shared.end, joining->alike / TEST_SET_WORD_BITS));
	test_set_add_all(set, &shared);
	number = shared.end * TEST_SET_WORD_BITS;
	for (; (number = test_set_next(others, number)) != TEST_SET_END; number++)
		if (translate(joining, number) != TEST_NUMBERS_NONE)
			test_set_add(set, translate(joining, number));
}

static void add_round(const struct joining *joining, struct run_round *round,
		      const struct run_round *other)
{
	add_set(joining, &round->listed, &other->listed);
	add_set(joining, &round->passed, &other->passed);
	for (size_t i = 0; i < other->mishaps.count; i++) {
		struct mishap mishap = other->mishaps.items[i];

		mishap.test = translate(joining, mishap.test);
		if (mishap.test != TEST_NUMBERS_NONE)
			*VECTOR_PUSH(round->mishaps) = mishap;
	}
	for (size_t i = 0; i < other->symptoms.count; i++) {
		struct symptom symptom = other->symptoms.items[i];

		symptom.test = translate(joining, symptom.test);
		if (symptom.test != TEST_NUMBERS_NONE)
			*VECTOR_PUSH(round->symptoms) = symptom;
	}
}

static struct run_round *find_round(struct run *run, const struct run_round *like)
{
	for (size_t i = 0; i < run->rounds.count; i++)
		if (run->rounds.items[i]->attempt == like->attempt &&
		    !strcmp(run->rounds.items[i]->config, like->config))
			return run->rounds.items[i];
	return run_add_round(run, like->config, like->attempt);
}

static void add_facts(struct run *run, const struct run *other)
{
	run->branch = text_or(run->branch, other->branch);
	run->event = text_or(run->event, other->event);
	run->repo = text_or(run->repo, other->repo);
	run->started = MIN(run->started, other->started);
	run->fork |= other->fork;
	run->complete |= other->complete;
	run->micros = MAX(run->micros, other->micros);
	if (!run->lines) {
		run->lines = other->lines;
		run->covered = other->covered;
	}
}

static void add_run(const struct joining *joining, struct run *other)
{
	struct run *run = run_list_amend(joining->into, other->run_id, other->sha, false);

	add_facts(run, other);
	run_list_need_all(joining->from, other);
	for (size_t i = 0; i < other->rounds.count; i++)
		add_round(joining, find_round(run, other->rounds.items[i]), other->rounds.items[i]);
	run_settle(run);
	run_list_leave(other);
}

static void add_history(struct run_list *into, struct run_list *from)
{
	struct joining joining = { into, from, 0 };
	const struct test_numbers *numbers = &from->numbers;

	for (size_t number = 0; number < numbers->tests.count; number++) {
		uint32_t test = test_numbers_test(numbers, number), own;

		if (test == TEST_NUMBERS_NONE)
			continue;
		own = test_numbers_enter_one(&into->numbers, test);
		if (run_list_typical_micros(into, own) < 0)
			run_list_set_typical_micros(into, own,
						    run_list_typical_micros(from, number));
	}
	while (joining.alike < numbers->tests.count &&
	       test_numbers_test(numbers, joining.alike) ==
		       test_numbers_test(&into->numbers, joining.alike))
		joining.alike++;
	/* Runs are recorded from the end of the list, so the oldest goes last. */
	for (size_t i = 0; i < from->runs.count; i++)
		add_run(&joining, from->runs.items[i]);
}

int join_histories(const char *path, struct texts others, int64_t keep_days, struct error *err)
{
	struct test_index *index = test_index_new();
	struct run_list into, *from = xcalloc(others.count, sizeof(*from));
	size_t opened = 0;
	int rc = 0;

	/* The others come first, so that a bad one makes no history. */
	for (; !rc && opened < others.count; opened++) {
		run_list_open(&from[opened],
			      &(struct run_list_options){ .path = others.items[opened] }, index);
		rc = run_list_check(&from[opened], err);
	}
	if (!rc) {
		run_list_open(&into, &(struct run_list_options){ path, true, keep_days }, index);
		for (size_t i = 0; !rc && i < others.count; i++) {
			add_history(&into, &from[i]);
			/* A reader would hold up the commit, should it be of the same file. */
			rc = run_list_save(&from[i], err);
		}
		if (!rc)
			rc = run_list_save(&into, err);
		run_list_release(&into);
	}
	while (opened)
		run_list_release(&from[--opened]);
	free(from);
	test_index_free(index);
	return rc;
}
