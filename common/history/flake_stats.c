#include "history/flake_stats.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "history/excuses.h"

/* Of a normal distribution, 95% lies within this many deviations. */
#define Z_95 1.959964
#define INTERVAL_STEPS 10000.0

struct recent_run {
	const struct run *run;
	int64_t tests;
	bool of_base, dated;
	struct test_set ran;
	struct run_outcome outcome;
};

/* The sets and counts go by the run list's numbering. */
struct flake_stats {
	const struct tally *tally;
	struct run_list run_list;
	struct base_branch *base_branch;
	struct excuses *excuses;
	const struct run_notes *notes;
	const char *base_name;
	int64_t run_count;

	struct test_counts runs, flaky_runs, failed_runs, green_runs;
	struct test_set troubled, added, removed;
	struct test_set ever_on_base; /* Before the judged run. */
	struct table lost_micros;
	struct recent_run recent[FLAKE_STATS_RECENT_RUNS]; /* Newest first. */
	size_t recent_count;
	char letters[FLAKE_STATS_RECENT_RUNS + 1], letters_by_run[FLAKE_STATS_RECENT_RUNS + 1];
};

static void add_losses(struct flake_stats *past, const struct run *run,
		       const struct test_set *flaky)
{
	for (size_t i = 0; i < run->rounds.count; i++) {
		const struct mishaps *mishaps = &run->rounds.items[i]->mishaps;

		for (size_t m = 0; m < mishaps->count; m++) {
			const struct mishap *mishap = &mishaps->items[m];
			int64_t *lost;

			if (!test_set_has(flaky, mishap->test))
				continue;
			lost = table_put_bytes(&past->lost_micros, &mishap->test,
					       sizeof(mishap->test));
			*lost = number_sum(*lost, mishap->micros);
		}
	}
}

/* Otherwise its start is this moment, with which equal input would not give equal output. */
static bool is_dated(const struct flake_stats *past, const struct run *run)
{
	struct run noted = { .run_id = run->run_id, .sha = run->sha };

	run_notes_apply(past->notes, &noted);
	return run->row || noted.started;
}

/* Runs are taken newest first, so a test's green runs are those before it is troubled. */
static void take_run(struct flake_stats *past, struct run *run)
{
	struct run_outcome outcome = run_outcome(run);
	struct test_set green = { 0 };

	past->run_count += !run->judged;
	test_counts_add(&past->runs, &run->ran);
	test_counts_add(&past->flaky_runs, &outcome.flaky);
	test_counts_add(&past->failed_runs, &outcome.failed);
	test_set_add_all(&past->troubled, &outcome.flaky);
	test_set_add_all(&past->troubled, &outcome.failed);
	test_set_add_all(&green, &run->ran);
	test_set_remove_all(&green, &past->troubled);
	test_counts_add(&past->green_runs, &green);
	test_set_release(&green);
	excuses_take(past->excuses, run);
	add_losses(past, run, &outcome.flaky);
	base_branch_take(past->base_branch, run, &outcome);
	if (past->recent_count == FLAKE_STATS_RECENT_RUNS) {
		run_outcome_release(&outcome);
		return;
	}
	past->recent[past->recent_count] = (struct recent_run){
		.run = run,
		.tests = (int64_t)test_set_count(&run->listed),
		.of_base = run_is_of_branch(run, past->base_name),
		.dated = is_dated(past, run),
		.outcome = outcome,
	};
	test_set_add_all(&past->recent[past->recent_count++].ran, &run->ran);
}

static struct flake_stats *study(const struct flake_stats_options *options,
				 const struct tally *tally, const struct run_notes *notes,
				 struct verdict_rules rules)
{
	struct flake_stats *past = xcalloc(1, sizeof(*past));
	struct run_list *run_list = &past->run_list;

	past->tally = tally;
	past->notes = notes;
	past->base_name = options->base_branch;
	past->lost_micros = (struct table)TABLE_INIT(int64_t);
	run_list_init(run_list, &options->history, tally, notes, rules);
	past->base_branch = base_branch_new(run_list, options->base_branch);
	past->excuses = excuses_new(run_list, past->base_branch, tally, rules);
	for (size_t i = 0; i < run_list->runs.count; i++) {
		struct run *run = run_list->runs.items[i];

		run_list_visit(run_list, run);
		take_run(past, run);
		if (!run->judged && run_is_of_branch(run, options->base_branch))
			test_set_add_all(&past->ever_on_base, &run->listed);
		run_list_leave(run);
	}
	excuses_compare_with_base(past->excuses);
	base_branch_find_changes(past->base_branch, &past->added, &past->removed);
	return past;
}

static void save(struct flake_stats *past, const struct run_list_options *options,
		 struct stage *stage)
{
	const struct run_list *run_list = &past->run_list;
	bool nameless = false;
	struct error err;

	for (size_t i = 0; i < run_list->runs.count; i++)
		nameless |= !run_has_identity(run_list->runs.items[i]);
	if (options->record && nameless)
		stage_error(stage, "unknown-run", options->path,
			    "%s: reports that name no run cannot be recorded; outside a workflow, "
			    "give merge-junit --run-id, --sha and --branch",
			    options->path);
	if (run_list_save(&past->run_list, &err) < 0)
		stage_error(stage, "write-failed", options->path, "%s; nothing was recorded",
			    err.message);
}

static bool judges_base(const struct tally *tally, const struct run_notes *notes,
			const char *branch)
{
	bool judges = false;

	for (size_t i = 0; i < executions_batch_count(tally->executions); i++) {
		const struct batch *batch = executions_batch(tally->executions, i);
		struct run run = { .run_id = batch->run_id, .sha = batch->sha };

		run_notes_apply(notes, &run);
		if (!batch->past && !run_is_of_branch(&run, branch))
			return false;
		judges |= !batch->past;
	}
	return judges;
}

struct flake_stats *flake_stats_new(const struct flake_stats_options *given,
				    const struct tally *tally, const struct run_notes *notes,
				    struct verdict_rules rules, struct stage *stage)
{
	struct flake_stats_options options = *given,
				   input_alone = { .base_branch = given->base_branch };
	const char *path = options.history.path;
	struct flake_stats *past;
	struct error err;

	if (options.record_base && judges_base(tally, notes, options.base_branch))
		options.history.record = true;
	else if (options.record_base)
		options.history.keep_days = 0;
	/* A cache has nothing to restore the first time. */
	if (path && !options.history.record && !options.needs_history && access(path, F_OK) < 0 &&
	    errno == ENOENT) {
		if (!options.record_base)
			stage_warn(stage, "no-history", path,
				   "%s does not exist, so it adds no past; --record makes it",
				   path);
		return study(&input_alone, tally, notes, rules);
	}
	past = study(&options, tally, notes, rules);
	if (run_list_check(&past->run_list, &err) < 0) {
		flake_stats_free(past);
		stage_error(stage, "bad-history", path, "%s", err.message);
		return study(&input_alone, tally, notes, rules);
	}
	save(past, &options.history, stage);
	return past;
}

void flake_stats_free(struct flake_stats *past)
{
	if (!past)
		return;
	excuses_free(past->excuses);
	base_branch_free(past->base_branch);
	run_list_release(&past->run_list);
	test_counts_release(&past->runs);
	test_counts_release(&past->flaky_runs);
	test_counts_release(&past->failed_runs);
	test_counts_release(&past->green_runs);
	test_set_release(&past->troubled);
	test_set_release(&past->added);
	test_set_release(&past->ever_on_base);
	test_set_release(&past->removed);
	table_release(&past->lost_micros);
	for (size_t i = 0; i < past->recent_count; i++) {
		test_set_release(&past->recent[i].ran);
		run_outcome_release(&past->recent[i].outcome);
	}
	free(past);
}

int64_t flake_stats_run_count(const struct flake_stats *past)
{
	return past->run_count;
}

/* Wilson's score interval, which holds for few runs and for rates near 0 and 1. */
static void add_rate(struct test_record *record)
{
	double runs = (double)record->runs.value, flaky = (double)record->flaky_runs.value;
	double rate = flaky / runs, square = Z_95 * Z_95;
	double middle = (flaky + square / 2) / (runs + square);
	double reach = Z_95 * sqrt(MAX(flaky * (1 - rate), 0) + square / 4) / (runs + square);

	record->flake_rate = known_real(rate);
	record->flake_rate_low =
		known_real(floor(MAX(middle - reach, 0) * INTERVAL_STEPS) / INTERVAL_STEPS);
	record->flake_rate_high =
		known_real(ceil(MIN(middle + reach, 1) * INTERVAL_STEPS) / INTERVAL_STEPS);
}

static void spell_recent(struct flake_stats *past, size_t number, struct test_record *record)
{
	char *letter = past->letters, *by_run = past->letters_by_run;

	for (size_t i = past->recent_count; i--; by_run++) {
		const struct recent_run *run = &past->recent[i];

		*by_run = '-';
		if (test_set_has(&run->outcome.failed, number))
			*letter++ = *by_run = 'f';
		else if (test_set_has(&run->ran, number))
			*letter++ = *by_run = test_set_has(&run->outcome.flaky, number) ? 'k' : 'p';
	}
	*letter = *by_run = '\0';
	record->recent = past->letters;
	if (past->run_count && strchr(past->letters_by_run, '-'))
		record->recent_by_run = past->letters_by_run;
}

bool flake_stats_is_troubled(const struct flake_stats *past, size_t test)
{
	return test_set_has(&past->troubled, test_numbers_number(&past->run_list.numbers, test));
}

void flake_stats_describe(struct flake_stats *past, size_t test, struct test_record *record)
{
	uint32_t number = test_numbers_number(&past->run_list.numbers, test);
	const int64_t *lost;

	record->runs = known_int(test_counts_get(&past->runs, number));
	record->flaky_runs = record->failed_runs = known_int(0);
	if (test_set_has(&past->troubled, number)) {
		record->flaky_runs.value = test_counts_get(&past->flaky_runs, number);
		record->failed_runs.value = test_counts_get(&past->failed_runs, number);
		spell_recent(past, number, record);
		lost = table_get_bytes(&past->lost_micros, &number, sizeof(number));
		if (lost)
			record->lost_seconds = known_real(number_from_micros(*lost));
	}
	if (record->runs.value)
		add_rate(record);
}

/* A branch's earlier pushes do not make its own test a known flake. */
void flake_stats_find_cause(struct flake_stats *past, size_t test, struct test_record *record)
{
	uint32_t number = test_numbers_number(&past->run_list.numbers, test);
	bool passed = past->tally->tests.items[test].passed, is_new_flake;

	excuses_describe(past->excuses, test, record);
	if (record->cause == CAUSE_KNOWN_FLAKY)
		is_new_flake = passed || !test_set_has(&past->ever_on_base, number);
	else
		is_new_flake = record->cause == CAUSE_NEW && record->verdict == VERDICT_FLAKY;
	if (is_new_flake && test_set_has(&past->added, number)) {
		record->cause = CAUSE_NEW;
		record->refusal = "it is flaky, but the base branch lacks it";
	}
}

struct streak flake_stats_streak(const struct flake_stats *past, size_t test)
{
	uint32_t number = test_numbers_number(&past->run_list.numbers, test);
	int64_t green;

	if (!test_set_has(&past->troubled, number))
		return (struct streak){ 0 };
	green = test_counts_get(&past->green_runs, number);
	return (struct streak){ green, test_counts_get(&past->runs, number) - green,
				test_counts_get(&past->flaky_runs, number) +
					test_counts_get(&past->failed_runs, number) };
}

struct ranked {
	int64_t flaky_runs, lost_micros;
	struct test_name name;
	uint32_t test;
};

struct ranking {
	struct ranked *items;
	size_t count, room;
};

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	if (a->flaky_runs != b->flaky_runs)
		return COMPARE(b->flaky_runs, a->flaky_runs);
	if (a->lost_micros != b->lost_micros)
		return COMPARE(b->lost_micros, a->lost_micros);
	if (a->name.scope != b->name.scope)
		return strcmp(a->name.scope, b->name.scope);
	return strcmp(a->name.name, b->name.name);
}

static void rank(const struct flake_stats *past, struct ranking *ranking, size_t number,
		 struct ranked ranked)
{
	ranked.test = test_numbers_test(&past->run_list.numbers, number);
	if (ranked.test == TEST_NUMBERS_NONE)
		return;
	ranked.name = test_index_name(past->tally->index, ranked.test);
	*VECTOR_PUSH(*ranking) = ranked;
}

void flake_stats_each_recent_run(const struct flake_stats *past,
				 void (*take)(const struct recent_run_record *run, void *context),
				 void *context)
{
	struct buf started = BUF_INIT;

	for (size_t i = past->run_count ? past->recent_count : 0; i--;) {
		const struct recent_run *recent = &past->recent[i];
		const struct run *run = recent->run;
		struct recent_run_record record = {
			.repo = run->repo,
			.run_id = run->run_id,
			.sha = run->sha,
			.branch = run->branch,
			.judged = run->judged,
			.of_base = recent->of_base,
			.complete = run->complete,
			.tests = recent->tests,
			.failed = (int64_t)test_set_count(&recent->outcome.failed),
			.flaky = (int64_t)test_set_count(&recent->outcome.flaky),
			.seconds = { run->micros > 0, number_from_micros(run->micros) },
		};

		buf_clear(&started);
		if (recent->dated)
			clock_add(&started, run->started);
		record.started = buf_text_or_null(&started);
		if (run->lines > 0)
			record.coverage =
				known_real(100.0 * (double)run->covered / (double)run->lines);
		take(&record, context);
	}
	buf_release(&started);
}

void flake_stats_each_change(const struct flake_stats *past,
			     void (*take)(const struct change_record *change, void *context),
			     void *context)
{
	struct ranking ranking = { 0 };
	struct buf id = BUF_INIT;

	for (enum test_change change = CHANGE_ADDED; change <= CHANGE_REMOVED; change++) {
		const struct test_set *set = change == CHANGE_ADDED ? &past->added : &past->removed;

		ranking.count = 0;
		for (size_t n = 0; (n = test_set_next(set, n)) != TEST_SET_END; n++)
			rank(past, &ranking, n, (struct ranked){ 0 });
		VECTOR_SORT(ranking, compare_ranked);
		for (size_t i = 0; i < ranking.count; i++) {
			test_index_id(past->tally->index, ranking.items[i].test, &id);
			take(&(struct change_record){ buf_text(&id), change }, context);
		}
	}
	buf_release(&id);
	free(ranking.items);
}

void flake_stats_each_flake(struct flake_stats *past, size_t count,
			    void (*take)(const struct test_record *test, void *context),
			    void *context)
{
	struct ranking ranking = { 0 };
	struct buf id = BUF_INIT;

	for (size_t i = 0; i < past->lost_micros.count; i++) {
		uint32_t number;

		memcpy(&number, table_key(&past->lost_micros, i), sizeof(number));
		rank(past, &ranking, number,
		     (struct ranked){ .flaky_runs = test_counts_get(&past->flaky_runs, number),
				      .lost_micros =
					      *(int64_t *)table_value(&past->lost_micros, i) });
	}
	VECTOR_SORT(ranking, compare_ranked);
	for (size_t i = 0; i < MIN(count, ranking.count); i++) {
		const struct ranked *flake = &ranking.items[i];
		struct test_record record = { .id = test_index_id(past->tally->index, flake->test,
								  &id),
					      .name = flake->name.name,
					      .verdict = VERDICT_FLAKY };

		flake_stats_describe(past, flake->test, &record);
		take(&record, context);
	}
	buf_release(&id);
	free(ranking.items);
}
