#include "history/run_list.h"

#include <time.h>

#include "history/add_run.h"

#define SECONDS_A_DAY 86400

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
	if (!run->has_body && run->row)
		store_read_body(run_list->history, run);
	run->has_body = true;
}

void run_list_need_sets(struct run_list *run_list, struct run_round *round)
{
	if (!round->has_sets && round->row)
		store_read_sets(run_list->history, round);
	round->has_sets = true;
}

void run_list_leave(struct run *run)
{
	if (!run->in_input)
		run_drop_body(run);
}

static void add_run(const struct run *run, void *context)
{
	struct run_list *run_list = context;
	struct run *added = xmalloc(sizeof(*added));

	*added = *run;
	added->serial = run_list->runs.count;
	*VECTOR_PUSH(run_list->runs) = added;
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
	store_each_run(run_list->history, add_run, run_list);
	if (pruned)
		forget_unused_names(run_list, input_tests);
}

/* With neither an id nor a commit, all that can be told is the past from the present. */
static struct run **slot_of(struct table *index, int64_t run_id, const char *sha, bool past)
{
	struct buf key = BUF_INIT;
	struct run **slot;

	number_add_int(&key, run_id);
	buf_printf(&key, " %s%s", sha, past && !run_id && !*sha ? " " : "");
	slot = table_put(index, key.data);
	buf_release(&key);
	return slot;
}

/* Gives the run of each batch, with all that is stored of it read. The caller frees the list. */
static struct run **find_runs(struct run_list *run_list, const struct executions *executions)
{
	struct run **runs = xcalloc(executions_batch_count(executions), sizeof(struct run *));
	struct table index = TABLE_INIT(struct run *);

	for (size_t i = 0; i < run_list->runs.count; i++) {
		struct run *run = run_list->runs.items[i];

		*slot_of(&index, run->run_id, run->sha, false) = run;
	}
	for (size_t i = 0; i < executions_batch_count(executions); i++) {
		const struct batch *batch = executions_batch(executions, i);
		struct run **slot = slot_of(&index, batch->run_id, batch->sha, batch->past);

		if (!*slot) {
			add_run(&(struct run){ .run_id = batch->run_id,
					       .sha = batch->sha,
					       .started = run_list->now },
				run_list);
			*slot = run_list->runs.items[run_list->runs.count - 1];
		}
		runs[i] = *slot;
		need_body(run_list, runs[i]);
		for (size_t r = 0; !runs[i]->in_input && r < runs[i]->rounds.count; r++)
			run_list_need_sets(run_list, runs[i]->rounds.items[r]);
		runs[i]->in_input = true;
		runs[i]->judged |= !batch->past;
	}
	table_release(&index);
	return runs;
}

static void add_input(struct run_list *run_list, const struct tally *tally,
		      const struct run_notes *notes, struct verdict_rules rules)
{
	struct run **runs = find_runs(run_list, tally->executions);

	test_numbers_enter(&run_list->numbers, tally->tests.count);
	add_run_from_tally(runs, tally, &run_list->numbers, rules);
	free(runs);
	for (size_t i = 0; i < run_list->runs.count; i++) {
		if (!run_list->runs.items[i]->in_input)
			continue;
		run_notes_apply(notes, run_list->runs.items[i]);
		run_settle(run_list->runs.items[i]);
	}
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

void run_list_init(struct run_list *run_list, const struct run_list_options *options,
		   const struct tally *tally, const struct run_notes *notes,
		   struct verdict_rules rules)
{
	*run_list = (struct run_list){
		.numbers.index = tally->index,
		.options = *options,
		.now = time(NULL),
		.oldest_kept = INT64_MIN,
		.commits = TABLE_INIT(struct commit),
	};
	if (options->keep_days)
		run_list->oldest_kept = run_list->now - options->keep_days * SECONDS_A_DAY;
	if (options->path)
		open_history(run_list, tally->tests.count);
	add_input(run_list, tally, notes, rules);
	VECTOR_SORT(run_list->runs, compare_newest_first);
	for (size_t i = 0; i < run_list->runs.count; i++) {
		struct run *run = run_list->runs.items[i];
		struct commit *commit = commit_of(run_list, run);

		if (*run->sha && run_subject(run) != RUN_OF_UNKNOWN_CODE)
			*VECTOR_PUSH(commit->runs) = run;
	}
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
	store_commit(run_list->history);
	return run_list_check(run_list, err);
}
