/* flaky-tally: turns executions into verdicts. */
#include "flakes/questions.h"
#include "history/join.h"
#include "judge/judge.h"
#include "judge/reenable.h"
#include "judge/reruns.h"

#define MAX_KEEP_DAYS 36500

struct settings {
	struct stage_options stage;
	struct judge_options judging;
	bool rerun_disabled, join;
	int64_t min_runs, top;
	const char *show;
};

/* An option that would be ignored must not look as if it had been heeded. */
static void check_usage(const struct settings *settings, struct texts operands)
{
	const struct run_list_options *history = &settings->judging.past.history;
	bool judges = settings->judging.fail_on || settings->judging.ids ||
		      settings->judging.rules.repeats || settings->judging.rules.retries ||
		      settings->judging.rules.retries_in.count || settings->judging.expected_path ||
		      settings->judging.quarantine_path || settings->judging.issues_path ||
		      history->record || settings->judging.past.record_base;

	if (history->path && (!*history->path || text_equals(history->path, "-")))
		cli_fail("--history takes the name of a file");
	if ((!operands.count || texts_contain(operands, "-")) &&
	    (text_equals(settings->judging.expected_path, "-") ||
	     text_equals(settings->judging.issues_path, "-") ||
	     text_equals(settings->judging.quarantine_path, "-")))
		cli_fail("standard input holds the records, so give the list of tests as a file");
	if (!history->path && (history->record || history->keep_days || settings->top))
		cli_fail("--record, --keep-days and --top need --history FILE");
	if (settings->judging.past.record_base && (!history->path || history->record))
		cli_fail("--record-base needs --history FILE, and takes the place of --record");
	if (settings->join && (!history->path || !operands.count || judges || settings->top))
		cli_fail(
			"--join needs --history FILE and the histories to add, and judges nothing");
	if (settings->show && (!history->path || judges || operands.count || history->keep_days ||
			       settings->top || settings->join || settings->rerun_disabled))
		cli_fail("--show needs --history FILE, and only reads that");
	if (settings->judging.ids && settings->stage.format == FORMAT_JSON)
		cli_fail("--ids prints a list, and no records");
	if (settings->min_runs && !settings->rerun_disabled)
		cli_fail("--min-runs needs --rerun-disabled");
	if (settings->rerun_disabled && (judges || history->path))
		cli_fail("--rerun-disabled gives no verdicts, so it takes no gate, rule, list of "
			 "tests or history");
	if (settings->top && (judges || operands.count))
		cli_fail("--top reads the history alone, so it takes no input, gate, rule, list of "
			 "tests or --record");
}

static void join(struct stage *stage, const struct run_list_options *history, struct texts others)
{
	struct error err;

	if (join_histories(history->path, others, history->keep_days, &err) < 0)
		stage_error(stage, "bad-history", NULL, "%s; nothing was joined", err.message);
}

int main(int argc, char **argv)
{
	struct settings settings = { .judging.past.base_branch = "main" };
	const struct cli_option options[] = {
		CLI_CHOICES("fail-on", &settings.judging.fail_on, RUN_TOTALS_GATE_WORDS,
			    "exit 1 if a test is red, flaky, or newly red; may be repeated"),
		CLI_FLAG("repeats", &settings.judging.rules.repeats,
			 "all reports are the same thing run again, so any mix is flaky"),
		CLI_FLAG("retries", &settings.judging.rules.retries,
			 "repeats within a configuration are retries, so a pass forgives them"),
		CLI_LIST("retries-in", &settings.judging.rules.retries_in, "GLOB",
			 "the same, only in the configurations that match; may be repeated"),
		CLI_FLAG("allow-empty", &settings.judging.allow_empty,
			 "accept a run that has no test"),
		CLI_TEXT("expect-tests", &settings.judging.expected_path, "FILE",
			 "the ids that must have run, one a line"),
		CLI_TEXT("quarantine", &settings.judging.quarantine_path, "FILE",
			 "the tests whose failures are shown but are not red"),
		CLI_TEXT("quarantine-issues", &settings.judging.issues_path, "FILE",
			 "the same, as track-flakes --list prints them"),
		CLI_CHOICES("ids", &settings.judging.ids, RERUNS_LIST_WORDS,
			    "print only these tests, for run-tests --only; may be repeated"),
		STAGE_OPTIONS(&settings.stage),
		CLI_HEADING("History"),
		CLI_TEXT("history", &settings.judging.past.history.path, "FILE",
			 "read the past from an SQLite file"),
		CLI_FLAG("record", &settings.judging.past.history.record, "add the input to it"),
		CLI_FLAG("record-base", &settings.judging.past.record_base,
			 "the same, but only if it is a run of the base branch"),
		CLI_INT("keep-days", &settings.judging.past.history.keep_days, "N", 1,
			MAX_KEEP_DAYS, "delete its runs that started more than N days ago"),
		CLI_TEXT("base-branch", &settings.judging.past.base_branch, "NAME",
			 "the branch that failures are compared with (default: main)"),
		CLI_INT("top", &settings.top, "N", 1, INT32_MAX,
			"read no input, and list its N costliest flakes"),
		CLI_TEXT("show", &settings.show, "ID",
			 "read no input, and tell the story of a test; ID may be a glob"),
		CLI_FLAG("join", &settings.join,
			 "add the runs of other histories, the operands, to it"),
		CLI_HEADING("Disabled tests"),
		CLI_FLAG("rerun-disabled", &settings.rerun_disabled,
			 "tell which disabled tests can be re-enabled, as PyTorch does"),
		CLI_INT("min-runs", &settings.min_runs, "N", 1, INT32_MAX,
			"a rerun job's report has N tries of every test (default: 10)"),
		CLI_END,
	};
	const struct cli cli = {
		.name = "flaky-tally",
		.usage = "[OPTION]... [STREAM]...\n--history FILE --top N\n"
			 "--history FILE --show ID\n"
			 "--history FILE --join OTHER...\n"
			 "--rerun-disabled [--min-runs N] [STREAM]...",
		.summary = "Tell which tests failed, which are only flaky, and whether the run "
			   "passed.",
		.options = options,
	};
	struct texts paths = cli_parse(&cli, argc, argv);
	struct reenable_options reenabling = { settings.min_runs ? settings.min_runs
								 : REENABLE_DEFAULT_MIN_RUNS,
					       settings.judging.allow_empty };
	struct stage *stage;

	check_usage(&settings, paths);
	if (!settings.top && !settings.show)
		paths = cli_operands_or_stdin(&cli, paths);
	if (settings.judging.ids)
		settings.stage.format = FORMAT_TEXT;
	stage = stage_new(&settings.stage);
	if (settings.top)
		questions_top(stage, &settings.judging.past, (size_t)settings.top);
	else if (settings.show)
		questions_show(stage, &settings.judging.past, settings.show);
	else if (settings.join)
		join(stage, &settings.judging.past.history, paths);
	else if (settings.rerun_disabled)
		reenable_run(stage, paths, &reenabling);
	else
		judge_run(stage, paths, &settings.judging);
	return stage_finish(stage);
}
