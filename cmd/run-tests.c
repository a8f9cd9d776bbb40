/* run-tests: runs a test command, and leaves a JUnit file that tells the truth. */
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/env.h"
#include "base/fs.h"
#include "base/glob.h"
#include "base/outfile.h"
#include "base/path.h"
#include "base/status.h"
#include "cli/cli.h"
#include "judge/job_quarantine.h"
#include "probe/capability.h"
#include "probe/needs.h"
#include "process/cancel.h"
#include "runner/bundle.h"
#include "runner/job.h"
#include "runner/pytest_inject.h"
#include "shards/artifact_names.h"
#include "stream/encode.h"
#include "stream/records_stream.h"
#include "testid/id_list.h"

#define DEFAULT_GRACE_SECONDS 3
#define DEFAULT_REPEAT_SECONDS 120
#define MAX_SECONDS 10000000
#define MAX_TRIES 100000

struct options {
	const char *junit, *config, *shard, *name, *plan, *only, *runner, *quarantine,
		*quarantine_issues;
	const char *on_cancel, *coverage_if, *capabilities;
	const char *list_problem, *matrix, *bundle;
	struct texts attach;
	struct texts ok_exits, needs, pass, fail, skip, files, reports, coverage_sources;
	struct maybe_real timeout, idle_timeout, grace, repeat_seconds;
	int64_t retry, retry_max, repeat, repeat_new;
	bool drop_incomplete, list, keep_order, install_plugin;
};

struct run {
	struct options options;
	struct buf junit, config;
	struct job_report_marks marks;
	struct job job;
	struct job_report *job_report;
	struct words only;
	struct job_quarantine quarantine;
};

static struct texts parse_options(struct options *o, int argc, char **argv)
{
	const struct cli_option options[] = {
		CLI_HEADING("The tests"),
		CLI_TEXT("runner", &o->runner, "NAME",
			 "the runner behind a wrapper such as npm test"),
		CLI_FLAG("list", &o->list, "print them for split-tests, and run none"),
		CLI_TEXT("list-problem", &o->list_problem, "FILE",
			 "if that fails, write why here, as a record"),
		CLI_TEXT("plan", &o->plan, "FILE", "run the --shard of this plan"),
		CLI_TEXT("only", &o->only, "FILE", "run those that this file lists"),
		CLI_FLAG("keep-order", &o->keep_order,
			 "run them in the order of that plan or list"),
		CLI_INT("retry", &o->retry, "N", 0, MAX_TRIES,
			"run failed ones up to N times more; go on after a crash"),
		CLI_INT("retry-max", &o->retry_max, "N", 0, IDS_MAX_COUNT,
			"retry none if more fail (50, or a tenth)"),
		CLI_INT("repeat", &o->repeat, "N", 1, MAX_TRIES, "run them N times"),
		CLI_INT("repeat-new", &o->repeat_new, "N", 1, MAX_TRIES,
			"run those that the plan marks as new N times"),
		CLI_REAL("repeat-seconds", &o->repeat_seconds, "SECONDS", 0, MAX_SECONDS,
			 "spend at most about this long on that (120)"),
		CLI_HEADING("The report"),
		CLI_TEXT("junit", &o->junit, "FILE", "write it here"),
		CLI_TEXT("config", &o->config, "FLAVOR", "the configuration that it belongs to"),
		CLI_TEXT("matrix", &o->matrix, "JSON", "add the values of a job's matrix to that"),
		CLI_TEXT("shard", &o->shard, "G/N", "the shard that it belongs to"),
		CLI_LIST("reports", &o->reports, "GLOB",
			 "the command writes its own reports there"),
		CLI_TEXT("name", &o->name, "NAME", "name the case that stands for the command"),
		CLI_FLAG("drop-incomplete", &o->drop_incomplete, "remove it if it is incomplete"),
		CLI_TEXT("bundle", &o->bundle, "DIR", "put it and the tests' attachments here"),
		CLI_LIST("attach", &o->attach, "GLOB", "put these files there too"),
		CLI_HEADING("The result"),
		CLI_TEXT("quarantine", &o->quarantine, "FILE", "succeed if only these tests fail"),
		CLI_TEXT("quarantine-issues", &o->quarantine_issues, "FILE",
			 "or these, as track-flakes --list prints them"),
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
		CLI_LIST("coverage-source", &o->coverage_sources, "PACKAGE",
			 "measure this package or folder, wherever it is installed"),
		CLI_FLAG("install-plugin", &o->install_plugin,
			 "add the pytest plugin to the Python that is the command"),
		CLI_END,
	};
	const struct cli cli = {
		.name = "run-tests",
		.usage = "[--junit FILE | --config FLAVOR --shard G/N] [options] -- COMMAND...\n"
			 "--list [--runner NAME] -- COMMAND...",
		.summary = "Run a test command, and leave a JUnit file that tells the truth.",
		.notes = "The report is test-results[-FLAVOR][-GofN].xml unless --junit names it.\n"
			 "{junit} in the command stands for its path, {tests} for the chosen tests "
			 "and\n"
			 "{tests-file} for a file that lists them.\n",
		.options = options,
		.options_first = true,
	};

	return cli_parse(&cli, argc, argv);
}

static void place_report(struct run *run)
{
	const struct options *o = &run->options;
	struct job_report_marks *marks = &run->marks;
	struct error err;

	buf_set(&run->config, o->config);
	if (o->matrix && bundle_add_matrix(&run->config, o->matrix, o->shard, &err) < 0)
		cli_fail("--matrix: %s", err.message);
	if (o->bundle && (o->junit || !*o->bundle))
		cli_fail("--bundle takes a folder, and does not go with --junit");
	if (o->attach.count && !o->bundle)
		cli_fail("--attach needs --bundle");
	marks->config = buf_text_or_null(&run->config);
	if (o->shard && !artifact_name_parse_shard(o->shard, &marks->shard, &marks->shards))
		cli_fail("--shard takes G/N with G from 1 to N, not '%s'", o->shard);
	if (o->plan && !o->shard)
		cli_fail("--plan needs --shard G/N");
	if (o->junit && (!*o->junit || text_equals(o->junit, "-")))
		cli_fail("--junit takes the name of a file");
	if (o->bundle)
		buf_printf(&run->junit, "%s/", o->bundle);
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

static void set_up_command(struct try_setting *setting, const struct options *o, struct texts words,
			   const char *junit)
{
	const struct runner *runner = o->runner ? runner_named(o->runner) : NULL;
	struct buf names = BUF_INIT;
	struct error err;

	if (o->runner && !runner) {
		runner_add_names(&names);
		error_format(&err, "--runner takes one of %s, not '%s'", names.data, o->runner);
		buf_release(&names);
		cli_fail("%s", err.message);
	}
	if (o->reports.count && runner && runner != &other_runner)
		cli_fail("--reports does not go with --runner %s", o->runner);
	setting->supervise = supervise;
	setting->runner = command_init(&setting->command, words, junit,
				       o->reports.count && !o->list ? &other_runner : runner);
	setting->command.reports = o->reports;
	setting->coverage_sources = o->coverage_sources;
	setting->with_coverage = o->coverage_if ? text_equals(env_text(o->coverage_if), "1")
						: o->coverage_sources.count > 0;
	setting->timeout_ms = to_ms(o->timeout);
	setting->idle_timeout_ms = to_ms(o->idle_timeout);
	setting->grace_ms = to_ms(o->grace);
	add_patterns(&setting->checks.pass, "pass-regex", o->pass);
	add_patterns(&setting->checks.fail, "fail-regex", o->fail);
	add_patterns(&setting->checks.skip, "skip-regex", o->skip);
	for (size_t i = 0; i < o->files.count; i++)
		if (checks_add_file(&setting->checks, o->files.items[i], &err) < 0)
			cli_fail("--file-regex: %s", err.message);
}

static void set_up_job(struct job *job, const struct options *o)
{
	struct need need;

	if (o->plan && o->only)
		cli_fail("--plan does not go with --only");
	if (o->list && (o->plan || o->only))
		cli_fail("--list does not go with --plan or --only");
	if (o->list_problem && !o->list)
		cli_fail("--list-problem needs --list");
	if (o->retry && o->repeat > 1)
		cli_fail("--retry does not go with --repeat");
	if (o->keep_order && !o->plan && !o->only)
		cli_fail("--keep-order needs --plan or --only");
	if (o->repeat_new && (!o->plan || o->repeat > 1))
		cli_fail("--repeat-new needs --plan, and does not go with --repeat");
	if (o->repeat_seconds.known && !o->repeat_new)
		cli_fail("--repeat-seconds needs --repeat-new");
	job->new_repeats = o->repeat_new;
	job->new_budget_ms = to_ms(o->repeat_seconds.known ? o->repeat_seconds
							   : known_real(DEFAULT_REPEAT_SECONDS));
	job->name = text_or(o->name, job->setting.command.line);
	job->has_only = o->only != NULL;
	job->keep_order = o->keep_order;
	job->wants_attachments = o->bundle != NULL;
	job->retries = o->retry;
	job->retry_max = o->retry_max;
	job->repeats = o->repeat;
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

static int load_selection(struct run *run, struct error *err)
{
	const struct options *o = &run->options;
	struct id_list list = { 0 };
	int rc = o->only ? id_list_read(&list, o->only, err) : 0;

	for (size_t i = 0; i < list.ids.count; i++)
		words_add(&run->only, table_key(&list.ids, i));
	id_list_release(&list);
	run->job.only = words_list(&run->only);
	if (o->only && !rc && !run->job.only.count)
		words_addf(&run->job.setting.warnings, "%s lists no tests, so none is run",
			   fs_display_name(o->only));
	if (o->plan)
		rc = plan_load(&run->job.plan, o->plan, run->marks.shard, run->marks.shards, err);
	if (o->repeat_new && !rc && !run->job.plan.knows_new)
		words_addf(&run->job.setting.warnings,
			   "%s was made without a history, so no test is repeated as new",
			   fs_display_name(o->plan));
	run->job.keep_order |= run->job.plan.is_ordered;
	run->marks.plan = buf_text_or_null(&run->job.plan.hash);
	return rc;
}

static void run_if_able(struct run *run)
{
	const struct options *o = &run->options;
	struct buf unmet = BUF_INIT, warning = BUF_INIT;
	struct error err;
	int met = load_selection(run, &err) < 0
			  ? -1
			  : needs_check(o->needs, o->capabilities, &unmet, &warning, &err);

	if (warning.len)
		words_add(&run->job.setting.warnings, warning.data);
	run->job_report = job_report_new(run->junit.data, &run->marks);
	job_init(&run->job, run->job_report);
	/* A cancellation has cut the probes short; supervise() takes it up and starts nothing. */
	if (met > 0 || cancel_is_pending())
		job_run(&run->job);
	else
		job_refuse(&run->job, met < 0 ? err.message : unmet.data, met < 0);
	buf_release(&unmet);
	buf_release(&warning);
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
	job_close_line(&run->job);
	diag_print(level, "%s", message);
}

static void say_warnings(struct run *run)
{
	struct texts warnings = words_list(&run->job.setting.warnings);

	for (size_t i = 0; i < warnings.count; i++)
		say(run, "warning", warnings.items[i]);
}

static void explain(struct run *run, int status)
{
	const struct job *job = &run->job;
	struct texts reasons = job_report_reasons(run->job_report);

	say_warnings(run);
	for (size_t i = 0; i < job->steps.count; i++) {
		const struct job_result *result = &job->steps.items[i].result;

		if (result->message && result->message != result->unfinished &&
		    (status || !case_status_is_bad(result->case_status)))
			say(run, case_status_names[result->case_status], result->message);
	}
	for (size_t i = 0; i < reasons.count; i++)
		say(run, "incomplete", reasons.items[i]);
	if (job->summary.len)
		say(run, NULL, job->summary.data);
	if (is_dropped(run))
		diag_print(NULL, "no %s is left, since it would be incomplete", run->junit.data);
	else if (job->hid_failures ||
		 (!status && !job->quarantined && job_report_any_failed(run->job_report)))
		say(run, "warning", "the command succeeded, but its report has failed tests");
}

static void attach(const char *path, void *context)
{
	struct run *run = context;
	struct error err;

	if (bundle_attach(run->options.bundle, path, &err) < 0)
		words_add(&run->job.setting.warnings, err.message);
}

static void fill_bundle(struct run *run)
{
	const struct table *named = job_report_attachments(run->job_report);
	const struct buf *python = &run->job.setting.python;
	struct error err;

	if (python->len && env_set_output("python", python->data, &err) < 0)
		words_add(&run->job.setting.warnings, err.message);
	for (size_t i = 0; i < named->count; i++)
		attach(table_key(named, i), run);
	for (size_t i = 0; i < run->options.attach.count; i++)
		glob_expand(run->options.attach.items[i], attach, run);
}

/* All that matters is done before anything is printed, since the reader may have stalled. */
static int finish(struct run *run, int status)
{
	struct try_setting *setting = &run->job.setting;
	const char *hook = setting->cancelled_ms ? run->options.on_cancel : NULL;
	struct error report_error, hook_error;
	struct buf hook_output = BUF_INIT;
	bool report_failed = leave_report(run, &report_error) < 0;
	bool hook_failed =
		hook && job_run_cancel_hook(&run->job, hook, &hook_output, &hook_error) < 0;

	try_setting_remove_folders(setting);
	cancel_by_exiting(setting->cancelled_ms);
	if (run->options.bundle)
		fill_bundle(run);
	explain(run, status);
	(void)fs_write_all(STDERR_FILENO, hook_output.data, hook_output.len);
	buf_release(&hook_output);
	if (hook_failed)
		say(run, "warning", hook_error.message);
	if (report_failed)
		say(run, "error", report_error.message);
	if (setting->write_error && setting->write_error != EPIPE)
		diag_print("error", "cannot show the output: %s", strerror(setting->write_error));
	return !status && (report_failed || setting->write_error) ? STATUS_INCOMPLETE : status;
}

/* Tells whether it is sound. The tests run even if it is not. */
static bool load_quarantine(struct run *run, struct error *err)
{
	const char *paths[] = { run->options.quarantine_issues, run->options.quarantine };
	bool is_sound = true;

	if (!paths[0] && !paths[1])
		return true;
	run->quarantine.config = run->marks.config;
	run->job.is_quarantined = job_quarantine_covers;
	run->job.quarantine = &run->quarantine;
	for (size_t i = 0; i < ARRAY_LEN(paths); i++)
		is_sound &= !paths[i] || job_quarantine_read(&run->quarantine, paths[i], err) == 0;
	return is_sound;
}

static int name_bundle(const struct run *run, struct error *err)
{
	struct buf name = BUF_INIT;
	int rc;

	bundle_add_name(&name, &run->marks, env_number("GITHUB_RUN_ATTEMPT"));
	rc = env_set_output("artifact", name.data, err);
	buf_release(&name);
	return rc;
}

static int run_and_report(struct run *run)
{
	struct error err;
	bool is_sound;
	int status;

	if (remove_old_report(run->junit.data, &err) < 0 ||
	    (run->options.bundle && name_bundle(run, &err) < 0)) {
		diag_print("error", "%s", err.message);
		return STATUS_INCOMPLETE;
	}
	is_sound = load_quarantine(run, &err);
	run_if_able(run);
	status = finish(run, job_conclude(&run->job));
	if (!is_sound)
		say(run, "error", err.message);
	return status || is_sound ? status : STATUS_INCOMPLETE;
}

static int install_plugin(struct try_setting *setting)
{
	struct buf folder = BUF_INIT;
	struct error err;
	int rc = pytest_install_plugin(setting, &folder, &err);

	try_setting_remove_folders(setting);
	if (rc < 0)
		diag_print("error", "%s", err.message);
	else
		diag_print(NULL, "the plugin is installed in %s", buf_text(&folder));
	buf_release(&folder);
	return rc < 0 ? STATUS_INCOMPLETE : STATUS_OK;
}

static void save_list_problem(const char *path, const char *cause)
{
	char *message = xasprintf("the tests could not be listed: %s", cause);
	const struct problem_record problem = { .level = LEVEL_ERROR,
						.kind = "collection-error",
						.message = message };
	struct buf text = BUF_INIT;
	struct error err;

	record_encode(&text, &problem_type, &problem);
	if (outfile_save(path, text.data, text.len, &err) < 0)
		diag_print("error", "%s", err.message);
	buf_release(&text);
	free(message);
}

/* Half a list would make a plan that loses tests, so a failure prints none of it. */
static int list_tests(struct run *run)
{
	struct table ids = { 0 };
	struct buf text = BUF_INIT;
	struct error err;
	int rc = job_list(&run->job, &ids, &err);

	try_setting_remove_folders(&run->job.setting);
	cancel_by_exiting(run->job.setting.cancelled_ms);
	say_warnings(run);
	id_list_add_lines(&text, (struct texts){ ids.keys, ids.count });
	if (rc == 0 && fs_write_all(STDOUT_FILENO, text.data, text.len) < 0)
		rc = error_errno(&err, "cannot write the list");
	if (rc < 0)
		diag_print("error", "%s", err.message);
	if (rc < 0 && run->options.list_problem)
		save_list_problem(run->options.list_problem, err.message);
	table_release(&ids);
	buf_release(&text);
	if (run->job.setting.cancelled_ms)
		return CANCEL_STATUS;
	return rc < 0 ? STATUS_INCOMPLETE : STATUS_OK;
}

int main(int argc, char **argv)
{
	/* Static, so that what it holds is still in reach when wrong usage exits. */
	static struct run run = { .options = { .grace = { true, DEFAULT_GRACE_SECONDS },
					       .retry_max = -1 } };
	struct texts words = parse_options(&run.options, argc, argv);
	int status;

	if (!words.count)
		cli_fail("give the test command after --");
	place_report(&run);
	set_up_command(&run.job.setting, &run.options, words, run.junit.data);
	set_up_job(&run.job, &run.options);
	/* From here on, no cancellation can come between the old report and the new one. */
	cancel_hold();
	if (run.options.install_plugin)
		status = install_plugin(&run.job.setting);
	else
		status = run.options.list ? list_tests(&run) : run_and_report(&run);
	job_report_free(run.job_report);
	job_release(&run.job);
	buf_release(&run.junit);
	buf_release(&run.config);
	words_release(&run.only);
	job_quarantine_release(&run.quarantine);
	return status;
}
