#include "history/run_list.h"

#include <time.h>

#include "history/add_run.h"

#define OUTAGE_LEAST_TESTS 20
/* Each run moves a typical time one part in this many of the way to its own. */
#define TIME_INERTIA 4

/*
 * The runs of one commit. A fork's are kept apart, so that a stranger cannot make up a flake. So
 * are a pull request's, which go by its head but test that merged with the base branch.
 */
struct commit {
	VECTOR(struct run *) runs;
	bool compared;
};

static void need_body(struct run_list *run_list, struct run *run)
{
	if (!run->has_body && run->row) {
		store_read_body(run_list->history, run);
		former_names_apply_to_body(&run_list->former_names, run);
	}
	run->has_body = true;
}

void run_list_need_sets(struct run_list *run_list, struct run_round *round)
{
	if (!round->has_sets && round->row) {
		store_read_sets(run_list->history, round);
		former_names_apply_to_sets(&run_list->former_names, round);
	}
	round->has_sets = true;
}

void run_list_need_symptoms(struct run_list *run_list, struct run_round *round)
{
	if (!round->has_symptoms && round->row) {
		store_read_symptoms(run_list->history, round);
		former_names_apply_to_symptoms(&run_list->former_names, round);
	}
	round->has_symptoms = true;
}

void run_list_need_all(struct run_list *run_list, struct run *run)
{
	need_body(run_list, run);
	for (size_t i = 0; i < run->rounds.count; i++) {
		run_list_need_sets(run_list, run->rounds.items[i]);
		run_list_need_symptoms(run_list, run->rounds.items[i]);
	}
}

/* Takes the rounds of one configuration, and reads their sets only if it must. */
static bool had_outage(struct run_list *run_list, struct run_round *const *rounds, size_t count)
{
	struct test_set tests = { 0 };
	size_t wrong, ran;
	bool outage = false;

	for (size_t i = 0; i < count; i++)
		for (size_t m = 0; m < rounds[i]->mishaps.count; m++)
			test_set_add(&tests, rounds[i]->mishaps.items[m].test);
	wrong = test_set_count(&tests);
	if (wrong > OUTAGE_LEAST_TESTS / 2) {
		for (size_t i = 0; i < count; i++) {
			run_list_need_sets(run_list, rounds[i]);
			test_set_add_all(&tests, &rounds[i]->passed);
		}
		ran = test_set_count(&tests);
		for (size_t i = 0; i < count; i++)
			test_set_add_all(&tests, &rounds[i]->listed);
		outage = wrong > ran / 2 && test_set_count(&tests) >= OUTAGE_LEAST_TESTS;
	}
	test_set_release(&tests);
	return outage;
}

bool run_list_is_outage(struct run_list *run_list, struct run *run)
{
	const struct run_rounds *rounds = &run->rounds;

	for (size_t first = 0, end; !run->outage.known && first < rounds->count; first = end) {
		end = run_rounds_skip(rounds, first, rounds->items[first]->config);
		run->outage.value |= had_outage(run_list, rounds->items + first, end - first);
	}
	run->outage.known = true;
	return run->outage.value;
}

void run_list_leave(struct run *run)
{
	if (!run->in_input)
		run_drop_body(run);
}

static struct run **slot_of(struct run_list *run_list, int64_t run_id, const char *sha, bool past)
{
	struct buf key = BUF_INIT;
	struct run **slot;

	number_add_int(&key, run_id);
	buf_printf(&key, " %s%s", sha, past && !run_id && !*sha ? " " : "");
	slot = table_put(&run_list->by_identity, key.data);
	buf_release(&key);
	return slot;
}

static struct run *add_run(struct run_list *run_list, const struct run *run, bool past)
{
	struct run *added = xmalloc(sizeof(*added));

	*added = *run;
	added->serial = run_list->runs.count;
	*VECTOR_PUSH(run_list->runs) = added;
	*slot_of(run_list, run->run_id, run->sha, past) = added;
	return added;
}

static void add_stored_run(const struct run *run, void *run_list)
{
	add_run(run_list, run, false);
}

static void need_times(struct run_list *run_list)
{
	if (!run_list->has_times && run_list->history)
		store_read_times(run_list->history, &run_list->times);
	run_list->has_times = true;
}

int64_t run_list_typical_micros(struct run_list *run_list, size_t number)
{
	need_times(run_list);
	return (number < run_list->times.count ? run_list->times.items[number] : 0) - 1;
}

void run_list_set_typical_micros(struct run_list *run_list, size_t number, int64_t micros)
{
	if (micros == run_list_typical_micros(run_list, number))
		return;
	while (run_list->times.count <= number)
		(void)VECTOR_PUSH(run_list->times);
	run_list->times.items[number] = MIN(micros, INT64_MAX - 1) + 1;
	run_list->times_changed = true;
}

static void forget_unused_names(struct run_list *run_list, size_t input_tests)
{
	struct test_set used = { 0 };

	for (size_t i = 0; i < run_list->runs.count; i++) {
		struct run *run = run_list->runs.items[i];

		need_body(run_list, run);
		test_set_add_all(&used, &run->listed);
		test_set_add_all(&used, &run->ran);
		run_list_leave(run);
	}
	test_numbers_vacate(&run_list->numbers, &used, input_tests);
	for (size_t number = 0; number < run_list->numbers.tests.count; number++)
		if (test_numbers_test(&run_list->numbers, number) == TEST_NUMBERS_NONE)
			run_list_set_typical_micros(run_list, number, -1);
	store_write_names(run_list->history);
	test_set_release(&used);
}

static void open_history(struct run_list *run_list, size_t input_tests)
{
	const struct run_list_options *options = &run_list->options;
	enum store_access access = options->keep_days ? HISTORY_PRUNE : HISTORY_READ;
	bool pruned;

	run_list->history = store_open(options->path, options->record ? HISTORY_RECORD : access,
				       &run_list->numbers);
	pruned = options->keep_days && store_prune(run_list->history, run_list->oldest_kept);
	store_each_run(run_list->history, add_stored_run, run_list);
	if (pruned)
		forget_unused_names(run_list, input_tests);
}

struct run *run_list_amend(struct run_list *run_list, int64_t run_id, const char *sha, bool past)
{
	struct run *run = *slot_of(run_list, run_id, sha, past);

	if (!run) {
		run = add_run(
			run_list,
			&(struct run){ .run_id = run_id, .sha = sha, .started = run_list->now },
			past);
	}
	if (!run->in_input)
		run_list_need_all(run_list, run);
	run->in_input = true;
	return run;
}

/* A run that is recorded again has had its say, but may bring tests that have no time yet. */
static void add_times(struct run_list *run_list, const struct tally *tally,
		      const struct run *judged)
{
	for (size_t test = 0; test < tally->tests.count; test++) {
		const struct tally_test *counted = &tally->tests.items[test];
		uint32_t number = test_numbers_number(&run_list->numbers, test);
		int64_t typical, micros;

		if (!counted->timed || !counted->passed || counted->failed)
			continue;
		typical = run_list_typical_micros(run_list, number);
		micros = counted->typical_micros / counted->passed;
		if (typical < 0)
			run_list_set_typical_micros(run_list, number, micros);
		else if (!judged->row)
			run_list_set_typical_micros(run_list, number,
						    typical + (micros - typical) / TIME_INERTIA);
	}
}

static void add_input(struct run_list *run_list, const struct tally *tally,
		      const struct run_notes *notes, struct verdict_rules rules)
{
	size_t batches = executions_batch_count(tally->executions);
	struct run **runs = xcalloc(batches, sizeof(struct run *)), *judged = NULL;

	for (size_t i = 0; i < batches; i++) {
		const struct batch *batch = executions_batch(tally->executions, i);

		runs[i] = run_list_amend(run_list, batch->run_id, batch->sha, batch->past);
		runs[i]->judged |= !batch->past;
		judged = batch->past ? judged : runs[i];
	}
	test_numbers_enter(&run_list->numbers, tally->tests.count);
	add_run_from_tally(runs, tally, &run_list->numbers, rules);
	free(runs);
	for (size_t i = 0; i < run_list->runs.count; i++) {
		if (!run_list->runs.items[i]->in_input)
			continue;
		run_notes_apply(notes, run_list->runs.items[i]);
		run_settle(run_list->runs.items[i]);
	}
	if (run_list->options.record && judged && run_has_identity(judged) &&
	    run_is_trusted(judged))
		add_times(run_list, tally, judged);
}

static int compare_newest_first(const void *left, const void *right)
{
	return run_compare_age(*(struct run *const *)left, *(struct run *const *)right);
}

static struct commit *commit_of(struct run_list *run_list, const struct run *run)
{
	char *key = xasprintf("%d%d%s", run->fork, run_subject(run), run->sha);
	struct commit *commit = table_put(&run_list->commits, key);

	free(key);
	return commit;
}

static void start(struct run_list *run_list, const struct run_list_options *options,
		  struct test_index *index, size_t input_tests)
{
	*run_list = (struct run_list){
		.numbers.index = index,
		.options = *options,
		.now = time(NULL),
		.oldest_kept = INT64_MIN,
		.commits = TABLE_INIT(struct commit),
		.by_identity = TABLE_INIT(struct run *),
	};
	if (options->keep_days)
		run_list->oldest_kept = run_list->now - options->keep_days * RUN_SECONDS_A_DAY;
	if (options->path)
		open_history(run_list, input_tests);
}

static void put_in_order(struct run_list *run_list)
{
	VECTOR_SORT(run_list->runs, compare_newest_first);
	for (size_t i = 0; i < run_list->runs.count; i++) {
		struct run *run = run_list->runs.items[i];
		struct commit *commit = commit_of(run_list, run);

		if (*run->sha && run_subject(run) != RUN_OF_UNKNOWN_CODE)
			*VECTOR_PUSH(commit->runs) = run;
	}
}

void run_list_open(struct run_list *run_list, const struct run_list_options *options,
		   struct test_index *index)
{
	start(run_list, options, index, 0);
	put_in_order(run_list);
}

void run_list_init(struct run_list *run_list, const struct run_list_options *options,
		   const struct tally *tally, const struct run_notes *notes,
		   struct verdict_rules rules)
{
	start(run_list, options, tally->index, tally->tests.count);
	add_input(run_list, tally, notes, rules);
	former_names_find(&run_list->former_names, tally, &run_list->numbers);
	put_in_order(run_list);
}

void run_list_release(struct run_list *run_list)
{
	for (size_t i = 0; i < run_list->runs.count; i++) {
		run_drop_body(run_list->runs.items[i]);
		free(run_list->runs.items[i]);
	}
	free(run_list->runs.items);
	for (size_t i = 0; i < run_list->commits.count; i++)
		free(((struct commit *)table_value(&run_list->commits, i))->runs.items);
	table_release(&run_list->commits);
	table_release(&run_list->by_identity);
	free(run_list->times.items);
	former_names_release(&run_list->former_names);
	store_free(run_list->history);
	test_numbers_release(&run_list->numbers);
}

int run_list_check(const struct run_list *run_list, struct error *err)
{
	return run_list->history ? store_check(run_list->history, err) : 0;
}

static bool has_failure(struct run_round *const *rounds, size_t count)
{
	for (size_t i = 0; i < count; i++)
		for (size_t m = 0; m < rounds[i]->mishaps.count; m++)
			if (!(rounds[i]->mishaps.items[m].flags & MISHAP_FLAKY))
				return true;
	return false;
}

static void compare_rounds(struct run_list *run_list, struct run_round *const *rounds, size_t count)
{
	bool *had_sets = xcalloc(count, sizeof(*had_sets));

	for (size_t i = 0; i < count; i++) {
		had_sets[i] = rounds[i]->has_sets;
		run_list_need_sets(run_list, rounds[i]);
	}
	run_rounds_mark_flakes(rounds, count);
	for (size_t i = 0; i < count; i++)
		if (!had_sets[i])
			run_round_drop_sets(rounds[i]);
	free(had_sets);
}

static void compare_runs(struct run_list *run_list, const struct commit *commit)
{
	struct run_rounds all = { 0 };

	for (size_t i = 0; i < commit->runs.count; i++) {
		need_body(run_list, commit->runs.items[i]);
		for (size_t r = 0; r < commit->runs.items[i]->rounds.count; r++)
			*VECTOR_PUSH(all) = commit->runs.items[i]->rounds.items[r];
	}
	run_rounds_sort(&all);
	for (size_t first = 0, end; first < all.count; first = end) {
		end = run_rounds_skip(&all, first, all.items[first]->config);
		if (end - first > 1 && has_failure(all.items + first, end - first))
			compare_rounds(run_list, all.items + first, end - first);
	}
	free(all.items);
}

void run_list_visit(struct run_list *run_list, struct run *run)
{
	struct commit *commit = commit_of(run_list, run);

	need_body(run_list, run);
	if (commit->runs.count > 1 && !commit->compared)
		compare_runs(run_list, commit);
	commit->compared = true;
}

static void record_input(struct run_list *run_list)
{
	store_write_names(run_list->history);
	for (size_t i = run_list->runs.count; i--;) {
		const struct run *run = run_list->runs.items[i];

		if (run->in_input && run_has_identity(run) && run->started >= run_list->oldest_kept)
			store_write_run(run_list->history, run);
	}
}

int run_list_save(struct run_list *run_list, struct error *err)
{
	if (!run_list->history)
		return 0;
	if (run_list->options.record)
		record_input(run_list);
	if (run_list->times_changed)
		store_write_times(run_list->history, &run_list->times);
	store_commit(run_list->history);
	return run_list_check(run_list, err);
}
