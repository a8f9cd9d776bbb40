/* run-tests: runs a test command, and leaves a JUnit file that tells the truth. */
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/env.h"
#include "base/fs.h"
#include "base/outfile.h"
#include "base/path.h"
#include "base/status.h"
#include "cli/cli.h"
#include "probe/capability.h"
#include "probe/needs.h"
#include "process/cancel.h"
#include "runner/job.h"
#include "runner/job_report.h"
#include "shards/artifact_names.h"

#define DEFAULT_GRACE_SECONDS 3
#define MAX_SECONDS 10000000

struct options {
	const char *junit, *config, *shard, *name, *plan;
	const char *on_cancel, *coverage_if, *capabilities;
	struct texts ok_exits, needs, pass, fail, skip, files;
	struct maybe_real timeout, idle_timeout, grace;
	bool drop_incomplete;
};

struct run {
	struct options options;
	struct buf junit;
	struct job_report_marks marks;
	struct job job;
	struct job_report *job_report;
	struct job_result outcome;
	struct buf obstacle; /* Why the command is not run. */
	bool has_spoken;
};

static struct texts parse_options(struct options *o, int argc, char **argv)
{
	const struct cli_option options[] = {
		CLI_HEADING("The report"),
		CLI_TEXT("junit", &o->junit, "FILE", "write it here"),
		CLI_TEXT("config", &o->config, "FLAVOR", "the configuration that it belongs to"),
		CLI_TEXT("shard", &o->shard, "G/N", "the shard that it belongs to"),
		CLI_TEXT("plan", &o->plan, "FILE", "have pytest run that shard of this plan"),
		CLI_TEXT("name", &o->name, "NAME", "name the case that stands for the command"),
		CLI_FLAG("drop-incomplete", &o->drop_incomplete, "remove it if it is incomplete"),
		CLI_HEADING("The result"),
		CLI_LIST("ok-exit", &o->ok_exits, "STATUS", "these exit statuses are success too"),
		CLI_LIST("pass-regex", &o->pass, "REGEX",
			 "pass only, and always, if the output matches"),
		CLI_LIST("fail-regex", &o->fail, "REGEX", "fail if the output matches"),
		CLI_LIST("skip-regex", &o->skip, "REGEX", "skip if the output matches"),
		CLI_LIST("file-regex", &o->files, "PATH=REGEX",
			 "fail unless it writes a file that matches"),
		CLI_HEADING("The run"),
		CLI_REAL("timeout", &o->timeout, "SECONDS", 0, MAX_SECONDS,
			 "stop it after this long"),
		CLI_REAL("idle-timeout", &o->idle_timeout, "SECONDS", 0, MAX_SECONDS,
			 "stop it after this long without output"),
		CLI_REAL("grace", &o->grace, "SECONDS", 0, MAX_SECONDS,
			 "wait this long between INT, TERM and KILL (3)"),
		CLI_TEXT("on-cancel", &o->on_cancel, "CMD", "run this in a shell if cancelled"),
		CLI_LIST("needs", &o->needs, "CAPABILITY",
			 "skip unless the machine has it, as gpu>=2"),
		CLI_TEXT("capabilities", &o->capabilities, "FILE",
			 "take probe-runner's records rather than probe"),
		CLI_TEXT("coverage-if", &o->coverage_if, "VAR",
			 "measure with coverage.py if this variable is 1"),
		CLI_END,
	};
	const struct cli cli = {
		.name = "run-tests",
		.usage = "[--junit FILE | --config FLAVOR --shard G/N] [options] -- COMMAND...",
		.summary = "Run a test command, and leave a JUnit file that tells the truth.",
		.notes = "The report is test-results[-FLAVOR][-GofN].xml unless --junit names it.\n"
			 "{junit} in the command stands for its path.\n",
		.options = options,
		.options_first = true,
	};

	return cli_parse(&cli, argc, argv);
}

static void place_report(struct run *run)
{
	const struct options *o = &run->options;
	struct job_report_marks *marks = &run->marks;

	marks->config = text_or(o->config, NULL);
	if (o->shard && !artifact_name_parse_shard(o->shard, &marks->shard, &marks->shards))
		cli_fail("--shard takes G/N with G from 1 to N, not '%s'", o->shard);
	if (o->plan && !o->shard)
		cli_fail("--plan needs --shard G/N");
	if (o->junit && (!*o->junit || text_equals(o->junit, "-")))
		cli_fail("--junit takes the name of a file");
	buf_puts(&run->junit, o->junit ? o->junit : "test-results");
	if (o->junit)
		return;
	if (marks->config) {
		buf_putc(&run->junit, '-');
		path_add_safe_name(&run->junit, marks->config, strlen(marks->config));
	}
	if (marks->shards)
		buf_printf(&run->junit, "-%" PRId64 "of%" PRId64, marks->shard, marks->shards);
	buf_puts(&run->junit, ".xml");
}

static void add_patterns(struct patterns *patterns, const char *option, struct texts expressions)
{
	struct error err;

	for (size_t i = 0; i < expressions.count; i++)
		if (patterns_add(patterns, expressions.items[i], &err) < 0)
			cli_fail("--%s: %s", option, err.message);
}

static void add_ok_statuses(struct job *job, const char *list)
{
	const char *at = list;
	int64_t status;

	do {
		if (!number_take(&at, &status) || status >= JOB_STATUSES || (*at && *at != ','))
			cli_fail("--ok-exit takes statuses from 0 to 255, not '%s'", list);
		job->ok_statuses[status] = true;
	} while (*at++);
}

/* Rounded up, since 0 stands for no limit. */
static int64_t to_ms(struct maybe_real seconds)
{
	return (number_to_micros(seconds.value) + 999) / 1000;
}

static void set_up_job(struct job *job, const struct options *o)
{
	struct error err;
	struct need need;

	job->name = text_or(o->name, job->command.line);
	job->with_coverage = o->coverage_if && text_equals(env_text(o->coverage_if), "1");
	job->timeout_ms = to_ms(o->timeout);
	job->idle_timeout_ms = to_ms(o->idle_timeout);
	job->grace_ms = to_ms(o->grace);
	add_patterns(&job->checks.pass, "pass-regex", o->pass);
	add_patterns(&job->checks.fail, "fail-regex", o->fail);
	add_patterns(&job->checks.skip, "skip-regex", o->skip);
	for (size_t i = 0; i < o->files.count; i++)
		if (checks_add_file(&job->checks, o->files.items[i], &err) < 0)
			cli_fail("--file-regex: %s", err.message);
	for (size_t i = 0; i < o->ok_exits.count; i++)
		add_ok_statuses(job, o->ok_exits.items[i]);
	for (size_t i = 0; i < o->needs.count; i++)
		if (!need_parse(o->needs.items[i], &need))
			cli_fail("--needs: '%s' is not a need such as gpu or 'gpu>=2'", need.text);
}

/* Also finds out, before the tests rather than after, whether the new one can be written. */
static int remove_old_report(const char *path, struct error *err)
{
	struct outfile *trial;
	struct stat info;

	if (lstat(path, &info) == 0 && !S_ISREG(info.st_mode))
		return error_set(err, "cannot write %s: it is not a plain file", path);
	if (unlink(path) < 0 && errno != ENOENT)
		return error_errno(err, "cannot write %s", path);
	trial = outfile_new(path, err);
	outfile_free(trial);
	return trial ? 0 : -1;
}

/* Tells whether the command is to be run; if not, sets the outcome. */
static bool make_ready(struct run *run)
{
	const struct options *o = &run->options;
	struct error err;
	int met = -1;

	if (!o->plan ||
	    plan_load(&run->job.plan, o->plan, run->marks.shard, run->marks.shards, &err) == 0)
		met = needs_check(o->needs, o->capabilities, &run->obstacle, &run->job.warning,
				  &err);
	run->marks.plan = buf_text_or_null(&run->job.plan.hash);
	if (met < 0)
		buf_set(&run->obstacle, err.message);
	/* It has cut the probes short; supervise() takes it up and starts nothing. */
	if (met > 0 || cancel_is_pending())
		return true;
	run->outcome = outcome_without_running(run->obstacle.data, met < 0);
	return false;
}

static void judge(struct run *run, const struct results *results)
{
	struct job_facts evidence;

	if (job_has_journals(&run->job))
		job_replay_journals(&run->job, results);
	else if (run->job.wrote_report)
		job_report_read(run->job_report);
	evidence = job_evidence(&run->job, job_report_read_pytest(run->job_report));
	evidence.any_failed = job_report_any_failed(run->job_report);
	evidence.unfinished = job_report_reasons(run->job_report).count > 0;
	run->outcome = outcome_of(&evidence);
}

static bool is_dropped(const struct run *run)
{
	return run->options.drop_incomplete && job_report_reasons(run->job_report).count;
}

/* If ours cannot be written, the command's own must not stay in its place and look whole. */
static int leave_report(struct run *run, struct error *err)
{
	int rc = is_dropped(run) ? 0 : job_report_commit(run->job_report, err);

	if ((rc < 0 || is_dropped(run)) && unlink(run->junit.data) < 0 && errno != ENOENT && !rc)
		rc = error_errno(err, "cannot remove %s", run->junit.data);
	return rc;
}

/* A command that was stopped has often left a line open. */
static void say(struct run *run, const char *level, const char *message)
{
	const struct buf *output = &run->job.output;

	if (!run->has_spoken && output->len && output->data[output->len - 1] != '\n')
		(void)fs_write_all(STDERR_FILENO, "\n", 1);
	run->has_spoken = true;
	diag_print(level, "%s", message);
}

static void explain(struct run *run)
{
	const struct job_result *outcome = &run->outcome;
	struct texts reasons = job_report_reasons(run->job_report);

	if (run->job.warning.len)
		say(run, "warning", run->job.warning.data);
	if (outcome->message && outcome->message != outcome->unfinished)
		say(run, case_status_names[outcome->case_status], outcome->message);
	for (size_t i = 0; i < reasons.count; i++)
		say(run, "incomplete", reasons.items[i]);
	if (is_dropped(run))
		diag_print(NULL, "no %s is left, since it would be incomplete", run->junit.data);
	else if (!outcome->status && job_report_any_failed(run->job_report))
		say(run, "warning", "the command succeeded, but its report has failed tests");
}

/* All that matters is done before anything is printed, since the reader may have stalled. */
static int finish(struct run *run)
{
	const struct ending *ending = &run->job.ending;
	const char *hook = ending->stop == STOP_CANCEL ? run->options.on_cancel : NULL;
	struct error report_error, hook_error;
	struct buf hook_output = BUF_INIT;
	bool report_failed = leave_report(run, &report_error) < 0;
	bool hook_failed =
		hook && job_run_cancel_hook(&run->job, hook, &hook_output, &hook_error) < 0;

	job_clean_up(&run->job);
	cancel_by_exiting(ending->cancelled_ms);
	explain(run);
	(void)fs_write_all(STDERR_FILENO, hook_output.data, hook_output.len);
	buf_release(&hook_output);
	if (hook_failed)
		say(run, "warning", hook_error.message);
	if (report_failed)
		say(run, "error", report_error.message);
	if (ending->write_error && ending->write_error != EPIPE)
		diag_print("error", "cannot show the output: %s", strerror(ending->write_error));
	if (!run->outcome.status && (report_failed || ending->write_error))
		return STATUS_INCOMPLETE;
	return run->outcome.status;
}

static int run_and_report(struct run *run)
{
	struct results results = { job_report_begin, job_report_add, job_report_unfinished,
				   job_report_not_run, NULL };
	struct error err;
	bool ready;

	/* From here on, no cancellation can come between the old report and the new one. */
	cancel_hold();
	if (remove_old_report(run->junit.data, &err) < 0) {
		diag_print("error", "%s", err.message);
		return STATUS_INCOMPLETE;
	}
	ready = make_ready(run);
	results.context = run->job_report = job_report_new(run->junit.data, &run->marks);
	if (ready) {
		job_run(&run->job);
		judge(run, &results);
	}
	job_conclude(&run->job, &run->outcome, &results);
	return finish(run);
}

int main(int argc, char **argv)
{
	/* Static, so that what it holds is still in reach when wrong usage exits. */
	static struct run run = { .options.grace = { true, DEFAULT_GRACE_SECONDS } };
	struct texts words = parse_options(&run.options, argc, argv);
	int status;

	if (!words.count)
		cli_fail("give the test command after --");
	place_report(&run);
	command_init(&run.job.command, words, run.junit.data);
	set_up_job(&run.job, &run.options);
	status = run_and_report(&run);
	job_report_free(run.job_report);
	job_release(&run.job);
	buf_release(&run.junit);
	buf_release(&run.obstacle);
	return status;
}
