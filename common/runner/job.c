#include "runner/job.h"

#include "base/clock.h"
#include "base/fs.h"
#include "base/utf8.h"
#include "process/cancel.h"
#include "process/capture.h"

#define OWN_CLASS "run-tests"
#define LAST_WORDS_BYTES 4096
/* Even if a long report has used up the time, device locks are worth a try. */
#define LEAST_HOOK_MS 250

void job_release(struct job *job)
{
	command_release(&job->command);
	checks_release(&job->checks);
	plan_release(&job->plan);
	pytest_sessions_release(&job->sessions);
	pytest_inject_release(&job->python);
	buf_release(&job->output);
	buf_release(&job->warning);
	buf_release(&job->how);
	buf_release(&job->checks_why);
}

static void watch(const char *data, size_t len, void *context)
{
	struct job *job = context;

	checks_feed(&job->checks, data, len);
	text_add_bounded(&job->output, data, len, JOB_MAX_OUTPUT_BYTES);
}

static void describe_ending(struct job *job)
{
	struct buf *how = &job->how;
	enum stop_cause stop = job->ending.stop;

	buf_printf(how, "%s ",
		   job->sessions.paths.count && job->command.names_pytest ? "pytest"
									  : job->command.program);
	if (stop == STOP_CANCEL) {
		buf_puts(how, "was cancelled");
	} else if (stop == STOP_TIMEOUT) {
		buf_puts(how, "timed out after ");
		number_add_duration(how, (double)job->timeout_ms / 1000);
	} else if (stop == STOP_IDLE) {
		buf_puts(how, "timed out: it printed nothing for ");
		number_add_duration(how, (double)job->idle_timeout_ms / 1000);
	} else {
		child_add_end(how, &job->ending.child);
	}
}

static void find_warning(struct job *job)
{
	bool has_plan = job->plan.json.len > 0;
	bool ran_its_course = !job->ending.stop && !job->ending.child.start_error;

	if (job->with_coverage && ran_its_course)
		pytest_inject_add_coverage_trouble(&job->warning, &job->python);
	if (job->sessions.paths.count || !ran_its_course || job->command.asks_version)
		return;
	if (job->command.names_pytest)
		buf_set(&job->warning, "pytest did not load the plugin; add to PYTHONPATH rather "
				       "than replace it");
	else if (has_plan)
		buf_set(&job->warning, "no pytest loaded the plugin");
	if (has_plan)
		buf_puts(&job->warning, "; the plan was not followed");
}

void job_run(struct job *job)
{
	const struct checks *checks = &job->checks;
	const struct supervision supervision = {
		.argv = job->command.argv,
		.timeout_ms = job->timeout_ms,
		.idle_timeout_ms = job->idle_timeout_ms,
		.grace_ms = job->grace_ms,
		/* With colours in it, the output would match otherwise than it does in CI. */
		.like_terminal = !checks->pass.list.count && !checks->fail.list.count &&
				 !checks->skip.list.count,
		.watch = watch,
		.context = job,
	};
	struct error err;

	if (pytest_inject_prepare(&job->python, buf_text_or_null(&job->plan.json),
				  job->with_coverage, &err) < 0)
		buf_printf(&job->warning, "%s; Python runs without the plugin", err.message);
	checks_begin(&job->checks);
	supervise(&supervision, &job->ending);
	for (size_t i = 0; i < job->output.len; i++)
		if (!job->output.data[i])
			job->output.data[i] = ' ';
	text_shorten(&job->output, JOB_MAX_OUTPUT_BYTES);
	pytest_sessions_survey(&job->sessions, pytest_inject_journals(&job->python));
	job->wrote_report = fs_is_file(job->command.junit);
	describe_ending(job);
	if (!job->warning.len)
		find_warning(job);
}

/* A report that is no session's comes from a runner around them, such as CTest, and covers them. */
bool job_has_journals(const struct job *job)
{
	return job->sessions.paths.count &&
	       (!job->wrote_report || pytest_sessions_wrote(&job->sessions, job->command.junit));
}

/* faulthandler's trace where there is one, else the end of the output. */
static const char *last_words(const struct buf *output)
{
	const char *text = buf_text(output), *trace = NULL;

	for (const char *at = text; (at = strstr(at, "Fatal Python error")); at++)
		trace = at;
	if (trace || output->len <= LAST_WORDS_BYTES)
		return text_or(trace, text);
	return text + utf8_floor(text, output->len - LAST_WORDS_BYTES);
}

void job_replay_journals(const struct job *job, const struct results *results)
{
	char *message = xasprintf("%s while this test ran", buf_text(&job->how));
	const struct interruption interruption = {
		.message = message,
		.details = last_words(&job->output),
		.is_innocent = job->ending.stop == STOP_CANCEL,
		.started_ms = job->ending.started_ms,
		.ended_ms = job->ending.ended_ms,
	};

	pytest_sessions_replay(&job->sessions, &interruption, results);
	free(message);
}

struct job_facts job_evidence(struct job *job, bool report_is_pytest)
{
	bool has_journals = job_has_journals(job);
	bool is_pytest = has_journals || report_is_pytest || job->command.names_pytest;
	int status = job->ending.child.status;
	/* Where pytest's own exit is known, a script around it may mean something else by 5. */
	bool found_nothing = status == PYTEST_NO_TESTS &&
			     (has_journals ? job->sessions.any_found_nothing : is_pytest);
	/* There is no time to read files after a cancellation. */
	enum checks_answer answer =
		job->ending.stop ? CHECKS_SILENT : checks_finish(&job->checks, &job->checks_why);

	return (struct job_facts){
		.ending = &job->ending,
		.how = buf_text(&job->how),
		.status_is_ok = job->ok_statuses[status % JOB_STATUSES] || found_nothing,
		.checks = answer,
		.checks_why = buf_text(&job->checks_why),
		.promised = job->command.promises_report,
		.wrote_report = job->wrote_report,
		.is_pytest = is_pytest,
		.cut_short = has_journals && job->sessions.any_cut_short,
		.has_results = has_journals || job->wrote_report,
	};
}

void job_conclude(const struct job *job, const struct job_result *outcome,
		  const struct results *results)
{
	const struct case_record record = {
		.name = job->name,
		.classname = OWN_CLASS,
		.suite = OWN_CLASS,
		.status = outcome->case_status,
		.seconds =
			known_real((double)(job->ending.ended_ms - job->ending.started_ms) / 1000),
		.message = outcome->message,
		.synthetic = outcome->synthetic,
	};

	if (outcome->case_status) {
		results->begin(results->context, (struct property_rows){ 0 });
		results->add(results->context, &record, buf_text_or_null(&job->output), NULL);
	}
	if (outcome->unfinished)
		results->unfinished(results->context, outcome->unfinished);
}

void job_clean_up(struct job *job)
{
	pytest_inject_remove_folder(&job->python);
}

int job_run_cancel_hook(const struct job *job, const char *line, struct buf *out, struct error *err)
{
	const char *const argv[] = CHILD_SHELL(line);
	struct capture hook = { .argv = argv };
	int64_t left_ms = job->ending.cancelled_ms + CANCEL_HOOK_DEADLINE_MS - clock_monotonic_ms();
	struct buf how = BUF_INIT;
	int rc = 0;

	captures_run(&hook, 1, MAX(left_ms, LEAST_HOOK_MS), NULL);
	buf_add(out, hook.output.data, hook.output.len);
	child_add_end(&how, &hook.end);
	if (hook.timed_out || hook.end.status)
		rc = error_set(err, "--on-cancel %s",
			       hook.timed_out ? "ran out of time and was killed" : how.data);
	buf_release(&hook.output);
	buf_release(&how);
	return rc;
}
