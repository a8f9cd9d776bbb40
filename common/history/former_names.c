#include "history/former_names.h"

static void find_test(struct former_names *names, const struct tally *tally,
		      const struct test_numbers *numbers, size_t test)
{
	const char *id = tally_former_id(tally, test);
	const char *name = test_index_name(tally->index, test).name;
	char *scope = xstrndup(id, strlen(id) - strlen(name));
	size_t former =
		test_index_add(tally->index, test_index_add_scope(tally->index, scope), name);
	uint32_t number = test_numbers_number(numbers, former);

	free(scope);
	if (number == TEST_NUMBERS_NONE || former == test)
		return;
	*VECTOR_PUSH(names->tests) =
		(struct renamed_test){ number, test_numbers_number(numbers, test) };
	if (former >= tally->tests.count)
		test_set_add(&names->retired, number);
}

void former_names_find(struct former_names *names, const struct tally *tally,
		       const struct test_numbers *numbers)
{
	struct table configs = { 0 };

	for (size_t test = 0; tally->former_ids.count && test < tally->tests.count; test++)
		if (tally_former_id(tally, test))
			find_test(names, tally, numbers, test);
	for (size_t i = 0; i < executions_batch_count(tally->executions); i++) {
		const struct batch *batch = executions_batch(tally->executions, i);

		if (batch->config != batch->report_config && table_insert(&configs, batch->config))
			*VECTOR_PUSH(names->projects) = batch;
	}
	table_release(&configs);
}

void former_names_release(struct former_names *names)
{
	free(names->tests.items);
	free(names->projects.items);
	test_set_release(&names->retired);
}

static bool is_under_former_id(const struct test_set *listed, struct renamed_test test)
{
	return test_set_has(listed, test.former) && !test_set_has(listed, test.number);
}

static void rename_in_sets(const struct former_names *names, struct test_set *listed,
			   struct test_set *other)
{
	for (size_t i = 0; i < names->tests.count; i++) {
		struct renamed_test test = names->tests.items[i];

		if (!is_under_former_id(listed, test))
			continue;
		test_set_add(listed, test.number);
		if (test_set_has(other, test.former))
			test_set_add(other, test.number);
	}
	test_set_remove_all(listed, &names->retired);
}

static void rename_mishaps(const struct former_names *names, const struct run *run,
			   struct run_round *round)
{
	struct mishaps added = { 0 };

	for (size_t i = 0; round->mishaps.count && i < names->tests.count; i++) {
		const struct mishap *mishap = run_round_mishap(round, names->tests.items[i].former);

		if (mishap && is_under_former_id(&run->listed, names->tests.items[i]))
			*VECTOR_PUSH(added) = (struct mishap){ names->tests.items[i].number,
							       mishap->flags, mishap->micros };
	}
	for (size_t i = 0; i < added.count; i++)
		*VECTOR_PUSH(round->mishaps) = added.items[i];
	if (added.count)
		run_round_settle(round);
	free(added.items);
}

/* A copy reads its sets from the same row. Its mishaps cost nothing, as they are counted already.
 */
static void add_project(struct run *run, const struct batch *project)
{
	size_t own = run_rounds_find(&run->rounds, project->config);
	size_t first = run_rounds_find(&run->rounds, project->report_config);
	size_t end = run_rounds_skip(&run->rounds, first, project->report_config);

	if (run_rounds_skip(&run->rounds, own, project->config) > own)
		return;
	for (size_t i = first; i < end; i++) {
		const struct run_round *whole = run->rounds.items[i];
		struct run_round *copy = run_add_round(run, project->config, whole->attempt);

		copy->row = whole->row;
		copy->has_sets = copy->has_symptoms = false;
		for (size_t m = 0; m < whole->mishaps.count; m++)
			*VECTOR_PUSH(copy->mishaps) =
				(struct mishap){ whole->mishaps.items[m].test,
						 whole->mishaps.items[m].flags, 0 };
	}
	run_rounds_sort(&run->rounds);
}

void former_names_apply_to_body(const struct former_names *names, struct run *run)
{
	for (size_t i = 0; i < run->rounds.count; i++)
		rename_mishaps(names, run, run->rounds.items[i]);
	rename_in_sets(names, &run->listed, &run->ran);
	for (size_t i = 0; i < names->projects.count; i++)
		add_project(run, names->projects.items[i]);
}

void former_names_apply_to_sets(const struct former_names *names, struct run_round *round)
{
	rename_in_sets(names, &round->listed, &round->passed);
}

void former_names_apply_to_symptoms(const struct former_names *names, struct run_round *round)
{
	struct round_symptoms added = { 0 };

	for (size_t i = 0; i < names->tests.count; i++) {
		struct renamed_test test = names->tests.items[i];
		struct symptom_range range = run_round_symptoms(round, test.former);

		if (run_round_symptoms(round, test.number).first)
			continue;
		for (const struct symptom *at = range.first; at < range.end; at++) {
			*VECTOR_PUSH(added) = *at;
			added.items[added.count - 1].test = test.number;
		}
	}
	for (size_t i = 0; i < added.count; i++)
		*VECTOR_PUSH(round->symptoms) = added.items[i];
	if (added.count)
		run_round_settle(round);
	free(added.items);
}
