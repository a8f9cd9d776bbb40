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

static void need_body(struct chronicle *chronicle, struct run *run)
{
	if (!run->has_body && run->row)
		history_read_body(chronicle->history, run);
	run->has_body = true;
}

void chronicle_need_sets(struct chronicle *chronicle, struct run_round *round)
{
	if (!round->has_sets && round->row)
		history_read_sets(chronicle->history, round);
	round->has_sets = true;
}

void chronicle_leave(struct run *run)
{
	if (!run->in_input)
		run_drop_body(run);
}

static void add_run(const struct run *run, void *context)
{
	struct chronicle *chronicle = context;
	struct run *added = xmalloc(sizeof(*added));

	*added = *run;
	added->serial = chronicle->runs.count;
	*VECTOR_PUSH(chronicle->runs) = added;
}

static void forget_unused_names(struct chronicle *chronicle, size_t input_tests)
{
	struct test_set used = { 0 };

	for (size_t i = 0; i < chronicle->runs.count; i++) {
		struct run *run = chronicle->runs.items[i];

		need_body(chronicle, run);
		test_set_add_all(&used, &run->listed);
		test_set_add_all(&used, &run->ran);
		chronicle_leave(run);
	}
	numbering_vacate(&chronicle->numbering, &used, input_tests);
	history_write_names(chronicle->history);
	test_set_release(&used);
}

static void open_history(struct chronicle *chronicle, size_t input_tests)
{
	const struct chronicle_options *options = &chronicle->options;
	enum history_access access = options->keep_days ? HISTORY_PRUNE : HISTORY_READ;
	bool pruned;

	chronicle->history = history_open(options->path, options->record ? HISTORY_RECORD : access,
					  &chronicle->numbering);
	pruned = options->keep_days && history_prune(chronicle->history, chronicle->oldest_kept);
	history_each_run(chronicle->history, add_run, chronicle);
	if (pruned)
		forget_unused_names(chronicle, input_tests);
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
static struct run **find_runs(struct chronicle *chronicle, const struct trails *trails)
{
	struct run **runs = xcalloc(trails_batch_count(trails), sizeof(struct run *));
	struct table index = TABLE_INIT(struct run *);

	for (size_t i = 0; i < chronicle->runs.count; i++) {
		struct run *run = chronicle->runs.items[i];

		*slot_of(&index, run->run_id, run->sha, false) = run;
	}
	for (size_t i = 0; i < trails_batch_count(trails); i++) {
		const struct batch *batch = trails_batch(trails, i);
		struct run **slot = slot_of(&index, batch->run_id, batch->sha, batch->past);

		if (!*slot) {
			add_run(&(struct run){ .run_id = batch->run_id,
					       .sha = batch->sha,
					       .started = chronicle->now },
				chronicle);
			*slot = chronicle->runs.items[chronicle->runs.count - 1];
		}
		runs[i] = *slot;
		need_body(chronicle, runs[i]);
		for (size_t r = 0; !runs[i]->in_input && r < runs[i]->rounds.count; r++)
			chronicle_need_sets(chronicle, runs[i]->rounds.items[r]);
		runs[i]->in_input = true;
		runs[i]->judged |= !batch->past;
	}
	table_release(&index);
	return runs;
}

static void add_input(struct chronicle *chronicle, const struct tally *tally,
		      const struct run_notes *notes, struct verdict_rules rules)
{
	struct run **runs = find_runs(chronicle, tally->trails);

	numbering_enter(&chronicle->numbering, tally->tests.count);
	intake_fill(runs, tally, &chronicle->numbering, rules);
	free(runs);
	for (size_t i = 0; i < chronicle->runs.count; i++) {
		if (!chronicle->runs.items[i]->in_input)
			continue;
		run_notes_apply(notes, chronicle->runs.items[i]);
		run_settle(chronicle->runs.items[i]);
	}
}

static int compare_newest_first(const void *left, const void *right)
{
	return run_compare_age(*(struct run *const *)left, *(struct run *const *)right);
}

static struct commit *commit_of(struct chronicle *chronicle, const struct run *run)
{
	char *key = xasprintf("%d%d%s", run->fork, run_is_of_pull_request(run), run->sha);
	struct commit *commit = table_put(&chronicle->commits, key);

	free(key);
	return commit;
}

void chronicle_init(struct chronicle *chronicle, const struct chronicle_options *options,
		    const struct tally *tally, const struct run_notes *notes,
		    struct verdict_rules rules)
{
	*chronicle = (struct chronicle){
		.numbering.roster = tally->roster,
		.options = *options,
		.now = time(NULL),
		.oldest_kept = INT64_MIN,
		.commits = TABLE_INIT(struct commit),
	};
	if (options->keep_days)
		chronicle->oldest_kept = chronicle->now - options->keep_days * SECONDS_A_DAY;
	if (options->path)
		open_history(chronicle, tally->tests.count);
	add_input(chronicle, tally, notes, rules);
	VECTOR_SORT(chronicle->runs, compare_newest_first);
	for (size_t i = 0; i < chronicle->runs.count; i++) {
		struct run *run = chronicle->runs.items[i];
		struct commit *commit = commit_of(chronicle, run);

		if (*run->sha)
			*VECTOR_PUSH(commit->runs) = run;
	}
}

void chronicle_release(struct chronicle *chronicle)
{
	for (size_t i = 0; i < chronicle->runs.count; i++) {
		run_drop_body(chronicle->runs.items[i]);
		free(chronicle->runs.items[i]);
	}
	free(chronicle->runs.items);
	for (size_t i = 0; i < chronicle->commits.count; i++)
		free(((struct commit *)table_value(&chronicle->commits, i))->runs.items);
	table_release(&chronicle->commits);
	history_free(chronicle->history);
	numbering_release(&chronicle->numbering);
}

int chronicle_check(const struct chronicle *chronicle, struct error *err)
{
	return chronicle->history ? history_check(chronicle->history, err) : 0;
}

static bool has_failure(struct run_round *const *rounds, size_t count)
{
	for (size_t i = 0; i < count; i++)
		for (size_t m = 0; m < rounds[i]->mishaps.count; m++)
			if (!(rounds[i]->mishaps.items[m].flags & MISHAP_FLAKY))
				return true;
	return false;
}

static void compare_rounds(struct chronicle *chronicle, struct run_round *const *rounds,
			   size_t count)
{
	bool *had_sets = xcalloc(count, sizeof(*had_sets));

	for (size_t i = 0; i < count; i++) {
		had_sets[i] = rounds[i]->has_sets;
		chronicle_need_sets(chronicle, rounds[i]);
	}
	run_rounds_mark_flakes(rounds, count);
	for (size_t i = 0; i < count; i++)
		if (!had_sets[i])
			run_round_drop_sets(rounds[i]);
	free(had_sets);
}

static void compare_runs(struct chronicle *chronicle, const struct commit *commit)
{
	struct run_rounds all = { 0 };

	for (size_t i = 0; i < commit->runs.count; i++) {
		need_body(chronicle, commit->runs.items[i]);
		for (size_t r = 0; r < commit->runs.items[i]->rounds.count; r++)
			*VECTOR_PUSH(all) = commit->runs.items[i]->rounds.items[r];
	}
	run_rounds_sort(&all);
	for (size_t first = 0, end; first < all.count; first = end) {
		end = run_rounds_skip(&all, first, all.items[first]->config);
		if (end - first > 1 && has_failure(all.items + first, end - first))
			compare_rounds(chronicle, all.items + first, end - first);
	}
	free(all.items);
}

void chronicle_visit(struct chronicle *chronicle, struct run *run)
{
	struct commit *commit = commit_of(chronicle, run);

	need_body(chronicle, run);
	if (commit->runs.count > 1 && !commit->compared)
		compare_runs(chronicle, commit);
	commit->compared = true;
}

static void record_input(struct chronicle *chronicle)
{
	history_write_names(chronicle->history);
	for (size_t i = chronicle->runs.count; i--;) {
		const struct run *run = chronicle->runs.items[i];

		if (run->in_input && run_has_identity(run) &&
		    run->started >= chronicle->oldest_kept)
			history_write_run(chronicle->history, run);
	}
}

int chronicle_save(struct chronicle *chronicle, struct error *err)
{
	if (!chronicle->history)
		return 0;
	if (chronicle->options.record)
		record_input(chronicle);
	history_commit(chronicle->history);
	return chronicle_check(chronicle, err);
}
