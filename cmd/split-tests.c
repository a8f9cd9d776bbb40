/* split-tests: deals tests to shards by their recorded times. */
#include <inttypes.h>

#include "base/env.h"
#include "base/fs.h"
#include "cli/grid.h"
#include "history/risk.h"
#include "shards/artifact_names.h"
#include "split/deal.h"
#include "split/plan.h"
#include "stream/stage.h"
#include "testid/id_list.h"
#include "timing/duration_file.h"

enum order { ORDER_LIST = 1, ORDER_RISK };
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

struct settings {
	struct stage_options stage;
	int64_t shard, shards;
	struct maybe_real target_seconds;
	unsigned by, order;
	const char *history, *base_branch;
	const char *durations, *save_plan, *name;
	bool matrix;
	struct texts lists;
};

static void check_settings(struct settings *settings, const char *shard)
{
	if (shard && (settings->shards || settings->target_seconds.known || settings->matrix))
		cli_fail("--shard does not go with --shards, --target-seconds or --matrix");
	if (shard && !artifact_name_parse_shard(shard, &settings->shard, &settings->shards))
		cli_fail("--shard takes G/N with G from 1 to N, as in 2/4, not '%s'", shard);
	if (!settings->shards && !settings->target_seconds.known)
		cli_fail("give --shards N, --shard G/N or --target-seconds SECONDS");
	if (settings->target_seconds.known && settings->target_seconds.value <= 0)
		cli_fail("--target-seconds must be above 0");
	if (settings->name && (shard || settings->matrix))
		cli_fail("--name does not go with --shard or --matrix");
	if (settings->name &&
	    (!*settings->name || settings->name[strspn(settings->name, NAME_CHARACTERS)]))
		cli_fail("--name takes letters, digits, '.', '_' and '-', not '%s'",
			 settings->name);
	if ((settings->matrix || settings->name) && settings->shards > SPLIT_MAX_MATRIX_JOBS)
		cli_fail("a matrix holds at most %d jobs", SPLIT_MAX_MATRIX_JOBS);
	if (!text_or(settings->history, NULL) &&
	    (settings->history || settings->base_branch || settings->order == ORDER_RISK))
		cli_fail("--order risk and --base-branch need --history FILE");
	settings->base_branch = text_or(settings->base_branch, "main");
	if (settings->matrix || (shard && !settings->stage.format))
		settings->stage.format = FORMAT_TEXT;
}

static void parse_settings(struct settings *settings, int argc, char **argv)
{
	const char *shard = NULL;
	const struct cli_option options[] = {
		CLI_INT("shards", &settings->shards, "N", 1, ARTIFACT_NAME_MAX_SHARDS,
			"plan N shards"),
		CLI_TEXT("shard", &shard, "G/N", "print the ids of shard G of N"),
		CLI_REAL("target-seconds", &settings->target_seconds, "SECONDS", 0,
			 DURATION_MAX_SECONDS, "plan as many shards as keep each this short"),
		CLI_CHOICE("by", &settings->by, SPLIT_BY_WORDS, "what stays whole (default: test)"),
		CLI_TEXT("durations", &settings->durations, "FILE",
			 "recorded times (default: .test_durations)"),
		CLI_TEXT("history", &settings->history, "FILE",
			 "mark the tests that its base branch lacks"),
		CLI_TEXT("base-branch", &settings->base_branch, "NAME",
			 "that branch (default: main)"),
		CLI_CHOICE("order", &settings->order, "list|risk",
			   "within a shard; risk puts likely failures first (default: list)"),
		CLI_FLAG("matrix", &settings->matrix, "print a job matrix in place of the plan"),
		CLI_TEXT("name", &settings->name, "NAME",
			 "name the plan, and set step outputs for actions/run"),
		CLI_TEXT("save-plan", &settings->save_plan, "FILE", "also write the plan to FILE"),
		STAGE_SOURCE_OPTIONS(&settings->stage),
		CLI_END,
	};
	const struct cli cli = {
		.name = "split-tests",
		.usage = "(--shards N | --shard G/N | --target-seconds SECONDS) [options] [IDS]...",
		.summary = "Deal tests to shards by their recorded times.",
		.notes = "IDS holds test ids, one a line, as run-tests --list prints "
			 "them.\n",
		.options = options,
	};
	struct texts operands = cli_parse(&cli, argc, argv);

	check_settings(settings, shard);
	settings->lists = cli_operands_or_stdin(&cli, operands);
}

static void read_ids(struct stage *stage, struct texts paths, struct id_list *list)
{
	struct error err;
	bool failed = false;

	for (size_t i = 0; i < paths.count; i++) {
		const char *path = paths.items[i];

		list->collection_failed = false;
		if (id_list_read(list, path, &err) < 0) {
			stage_error(stage, "unreadable-input", path, "%s", err.message);
			failed = true;
		} else if (list->collection_failed) {
			stage_error(stage, "collection-error", path,
				    "%s: pytest could not collect some files, so their tests are "
				    "not in the list; --best-effort accepts that",
				    fs_display_name(path));
		}
	}
	if (!list->ids.count && !failed)
		stage_error(stage, "no-tests", NULL,
			    "%s lists no tests; see whether the command that wrote it failed",
			    fs_display_name(paths.items[0]));
}

static void weigh_tests(struct stage *stage, const struct settings *settings,
			const struct id_list *list, struct split_units *units)
{
	const char *path = settings->durations;
	const char *outcome = settings->shard ? "all tests weigh the same, and some are lost if "
						"another shard has their times"
					      : "all tests weigh the same";
	struct split_times times;
	struct duration_sink sink = { split_times_add, &times, 0 };
	struct error err;
	enum duration_outcome read;

	split_times_init(&times);
	read = duration_file_read(path, &sink, &err);
	if (read != DURATIONS_READ)
		split_times_release(&times);
	split_units_init(units, &list->ids, &times, settings->by);
	split_times_release(&times);

	if (read == DURATIONS_DAMAGED)
		stage_error(stage, "bad-durations", path, "%s; %s", err.message, outcome);
	else if (read == DURATIONS_ABSENT)
		stage_warn(stage, "no-durations", path, "%s; %s", err.message, outcome);
	else if (units->estimated_count == units->test_count)
		stage_warn(stage, "no-durations", path, "%s has none of these ids; %s", path,
			   outcome);
	if (read == DURATIONS_READ && sink.skipped)
		stage_warn(stage, "bad-durations", path,
			   "%s: left out %zu value%s that cannot be a number of seconds", path,
			   sink.skipped, text_plural((long long)sink.skipped));
}

/* Tells whether new tests could be told from old. A plan is sound without, so trouble only warns.
 */
static bool consult_history(struct stage *stage, const struct settings *settings,
			    const struct id_list *list, struct split_units *units)
{
	const char *path = settings->history;
	struct risk *risks = xcalloc(list->ids.count, sizeof(*risks));
	struct error err;
	int64_t known = 0;

	if (!fs_is_file(path))
		stage_warn(stage, "no-history", path,
			   "%s does not exist, so no test is new or risky", path);
	else if ((known = risks_read(path, settings->base_branch, &list->ids, risks, &err)) < 0)
		stage_warn(stage, "bad-history", path, "%s; no test is new or risky", err.message);
	else if (!known)
		stage_warn(stage, "no-history", path,
			   "%s has none of these ids on the branch %s, so no test is new", path,
			   settings->base_branch);
	for (size_t i = 0; i < units->test_count; i++) {
		units->tests[i].risk = risks[i].score;
		units->tests[i].is_new = risks[i].is_new;
	}
	if (settings->order == ORDER_RISK)
		split_units_order_by_risk(units);
	free(risks);
	return known > 0;
}

static size_t count_shards(const struct settings *settings, const struct split_units *units)
{
	int64_t most = settings->matrix || settings->name ? SPLIT_MAX_MATRIX_JOBS
							  : ARTIFACT_NAME_MAX_SHARDS;

	/* A job for an empty shard costs its set-up, and then seems to have lost its coverage. */
	if (!settings->target_seconds.known && settings->name)
		return MIN((size_t)settings->shards, units->count);
	if (!settings->target_seconds.known)
		return (size_t)settings->shards;
	return split_shards_for((struct split_weights){ units->micros, units->count },
				number_to_micros(settings->target_seconds.value),
				(size_t)(settings->shards ? settings->shards : most));
}

static void check_plan(struct stage *stage, const struct settings *settings,
		       const struct split_units *units, const struct split_plan *plan)
{
	double longest = 0;

	for (size_t i = 0; i < plan->count; i++)
		longest = MAX(longest, plan->shards[i].seconds.value);
	if (settings->target_seconds.known && longest > settings->target_seconds.value)
		stage_warn(stage, "target-missed", NULL,
			   "the longest of %zu shards takes %g s, as %s", plan->count, longest,
			   longest > number_from_micros(units->micros[0])
				   ? "there may be no more of them"
				   : "what it holds must stay whole");
	if (units->count < plan->count)
		stage_warn(stage, "empty-shard", NULL,
			   "the tests fill only %zu of %zu shards; the others have none",
			   units->count, plan->count);
}

static void add_table(struct buf *out, const struct split_plan *plan)
{
	struct grid *grid = grid_new(">Shard|>Tests|>Estimated|>Time");
	struct buf time = BUF_INIT;

	for (size_t i = 0; i < plan->count; i++) {
		const struct shard_record *shard = &plan->shards[i];

		buf_clear(&time);
		number_add_duration(&time, shard->seconds.value);
		grid_printf(grid, "%" PRId64 "/%" PRId64, shard->index, shard->shards);
		grid_printf(grid, "%" PRId64, shard->count);
		grid_printf(grid, "%" PRId64, shard->estimated);
		grid_text(grid, time.data);
	}
	grid_render(grid, out);
	buf_printf(out, "Plan %s\n", plan->shards->plan);
	buf_release(&time);
	grid_free(grid);
}

static void set_outputs(struct stage *stage, const struct split_plan *plan)
{
	struct buf axis = BUF_INIT;
	struct error err;
	char *matrix;

	split_plan_add_axis(&axis, plan);
	matrix = xasprintf("{\"shard\":%s}", axis.data);
	if (env_set_output("shards", axis.data, &err) < 0 ||
	    env_set_output("matrix", matrix, &err) < 0)
		stage_error(stage, "write-failed", NULL, "%s", err.message);
	free(matrix);
	buf_release(&axis);
}

static void write_plan(struct stage *stage, const struct settings *settings,
		       const struct split_plan *plan)
{
	struct buf text = BUF_INIT;
	struct error err;

	if (settings->save_plan && split_plan_save(plan, settings->save_plan, &err) < 0)
		stage_error(stage, "write-failed", settings->save_plan, "%s", err.message);
	if (settings->name)
		set_outputs(stage, plan);
	if (settings->matrix) {
		split_plan_add_matrix(&text, plan);
		if (env_set_output("matrix", text.data, &err) < 0)
			stage_error(stage, "write-failed", NULL, "%s", err.message);
		buf_putc(&text, '\n');
	} else if (!stage_is_text(stage)) {
		for (size_t i = 0; i < plan->count; i++)
			if (!settings->shard || settings->shard == plan->shards[i].index)
				stage_emit(stage, &shard_type, &plan->shards[i]);
	} else if (settings->shard) {
		id_list_add_lines(&text, plan->shards[settings->shard - 1].tests);
	} else {
		add_table(&text, plan);
	}
	stage_print(stage, &text);
	buf_release(&text);
}

int main(int argc, char **argv)
{
	struct settings settings = { .by = SPLIT_BY_TEST, .durations = ".test_durations" };
	struct id_list list = { 0 };
	struct split_units units;
	struct split_plan plan;
	struct stage *stage;

	parse_settings(&settings, argc, argv);
	stage = stage_new(&settings.stage);
	read_ids(stage, settings.lists, &list);
	if (list.ids.count) {
		bool knows_new;

		weigh_tests(stage, &settings, &list, &units);
		knows_new = settings.history && consult_history(stage, &settings, &list, &units);
		split_plan_init(&plan, &units, count_shards(&settings, &units));
		for (size_t i = 0; i < plan.count; i++) {
			plan.shards[i].order = settings.order == ORDER_RISK ? "risk" : NULL;
			plan.shards[i].base_branch = knows_new ? settings.base_branch : NULL;
		}
		if (settings.name)
			split_plan_name(&plan, settings.name);
		check_plan(stage, &settings, &units, &plan);
		write_plan(stage, &settings, &plan);
		split_plan_release(&plan);
		split_units_release(&units);
	}
	id_list_release(&list);
	return stage_finish(stage);
}
