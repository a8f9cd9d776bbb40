/* Runs one try of a job, and judges each of its invocations. */
#include <unistd.h>

#include "base/fs.h"
#include "base/status.h"
#include "runner/job.h"
#include "runner/promised_reports.h"
#include "runner/python_inject.h"
#include "runner/runner.h"

#define OWN_CLASS "run-tests"
#define LOST_COVERAGE "a test process died, and may have lost the coverage that it had measured"

static void add_own_case(struct job *job, const struct job_result *result,
			 const struct invocation *invocation)
{
	const struct ending *ending = &invocation->ending;
	const struct execution execution = {
		.record = { .name = job->name,
			    .classname = OWN_CLASS,
			    .suite = OWN_CLASS,
			    .status = result->case_status,
			    .seconds = known_real((double)(ending->ended_ms - ending->started_ms) /
						  1000),
			    .message = result->message,
			    .synthetic = result->synthetic },
		.out = buf_text_or_null(&invocation->output),
	};

	(void)VECTOR_PUSH(job->ledger.batches);
	results_add(&job->ledger, &execution);
}

static struct job_step *add_step(struct job *job, struct job_result result)
{
	struct job_step *step = VECTOR_PUSH(job->steps);
	bool is_one_text = result.message == result.unfinished;

	step->result = result;
	step->result.unfinished = arena_strdup(&job->memory, result.unfinished);
	step->result.message =
		is_one_text ? step->result.unfinished : arena_strdup(&job->memory, result.message);
	return step;
}

static void add_without_running(struct job *job, struct job_result result)
{
	struct invocation none = { .runner = job->setting.runner };

	ledger_begin_invocation(&job->ledger, &none);
	add_own_case(job, &add_step(job, result)->result, &none);
	ledger_begin_invocation(&job->ledger, NULL);
	job->is_stopped = true;
}

void job_refuse(struct job *job, const char *why, bool is_error)
{
	add_without_running(job, outcome_without_running(why, is_error));
}

void job_add_error(struct job *job, const char *why)
{
	add_without_running(job, (struct job_result){ .status = STATUS_GATE,
						      .case_status = CASE_ERRORED,
						      .message = why,
						      .synthetic = true });
}

/* Then nothing needs to know its cases, and it can stay as the command wrote it. */
static bool is_plain(const struct job *job)
{
	return !job->retries && job->repeats < 2 && !job->plan.json.len && !job->has_only &&
	       !job->is_quarantined && !job->wants_attachments &&
	       !job->setting.command.reports.count;
}

static void read_own_report(struct job *job, struct invocation *invocation)
{
	const struct results_file file = { .path = job->setting.command.junit };
	const struct runner *writer =
		is_plain(job) ? job_report_read(job->report) : results_read(&job->ledger, &file);

	job->ledger.news.any_failed |= job_report_any_failed(job->report);
	if (writer)
		invocation->runner = writer;
}

static enum exit_meaning meaning_of(const struct invocation *invocation)
{
	int status = invocation->ending.child.status;

	if (!status || ending_was_violent(&invocation->ending) || invocation->status_is_wrappers ||
	    !invocation->runner->exit_means)
		return EXIT_TESTS_FAILED;
	return invocation->runner->exit_means(status);
}

/* A coverage threshold is for the try that runs the last tests. Without one the run is incomplete.
 */
static bool objects_too_soon(struct job *job, const struct invocation *invocation)
{
	return job->retries && job->ledger.objection && !job->ledger.news.any_failed &&
	       invocation->ending.child.status == STATUS_GATE && ledger_count(&job->ledger).unrun;
}

/* The texts of an invocation's facts. */
struct wording {
	struct buf how, checks, cut_short, missing;
};

static struct job_facts gather_facts(struct job *job, struct invocation *invocation,
				     struct wording *wording)
{
	const struct command *command = &job->setting.command;
	bool wrote_report = fs_is_file(command->junit);
	bool has_results = invocation->runner->collect(invocation, &job->ledger);
	struct job_facts facts = { .ending = &invocation->ending };
	struct ledger_news news;
	bool lacks_results;

	if (command->reports.count)
		has_results = promised_reports_read(invocation, &job->ledger);
	if (!has_results && wrote_report)
		read_own_report(job, invocation);
	lacks_results = !has_results && !wrote_report && !invocation->runner->may_be_silent;
	news = ledger_end_invocation(&job->ledger);
	invocation_add_ending(&wording->how, invocation);
	if (invocation->cut_short || news.was_running)
		buf_printf(&wording->cut_short, "%s ended before its session did",
			   invocation->runner->name);
	/* A runner that died in a test had no chance to write it, and the row has told the rest. */
	if (command->promises_report && !wrote_report && !(has_results && news.was_running))
		buf_puts(&wording->missing,
			 "the command did not write the report that it was asked for");
	else if (invocation->missing_report)
		buf_printf(&wording->missing, "the command wrote no report that matches %s",
			   invocation->missing_report);
	else if (lacks_results)
		buf_printf(&wording->missing, "%s left no results", invocation->runner->name);
	if (lacks_results && command->is_wrapped && !invocation->ending.stop)
		try_warn(invocation->try,
			 "if %s is a wrapper, it must pass on the arguments that run-tests "
			 "adds; " TRY_WRAPPER_REMEDY,
			 command->program);

	facts.how = wording->how.data;
	facts.meaning = meaning_of(invocation);
	facts.status_is_ok = job->ok_statuses[invocation->ending.child.status % JOB_STATUSES] ||
			     facts.meaning == EXIT_NO_TESTS || objects_too_soon(job, invocation);
	/* There is no time to read files after a cancellation. */
	if (!invocation->ending.stop)
		facts.checks = checks_finish(&job->setting.checks, &wording->checks);
	facts.checks_why = buf_text(&wording->checks);
	facts.cut_short = buf_text_or_null(&wording->cut_short);
	facts.missing_report = buf_text_or_null(&wording->missing);
	facts.has_results = has_results || wrote_report;
	facts.any_failed = news.any_failed;
	return facts;
}

/*
 * A command with no report is one test, whatever it was given. After a failure the ids stay unrun,
 * as the cases of a retry may yet tell of them.
 */
static void settle_unmatched_ids(struct job *job, const struct invocation *invocation,
				 const struct job_facts *facts)
{
	const struct ledger_news *news = &job->ledger.news;

	if (!invocation->ids_are_guessed || !invocation->ids.count || news->any_listed ||
	    facts->missing_report || (facts->has_results && (!news->any_case || news->any_failed)))
		return;
	if (facts->has_results && invocation->try->command->takes_tests)
		results_unfinished(&job->ledger,
				   "no case shows that %s ran; list the tests by a name, class or "
				   "file that their report has",
				   invocation->ids.items[0]);
	for (size_t i = 0; i < invocation->ids.count; i++)
		results_leave(&job->ledger, invocation->ids.items[i]);
}

static void judge(struct job *job, struct invocation *invocation)
{
	const struct ending *ending = &invocation->ending;
	struct wording wording = { 0 };
	struct job_facts facts;
	struct job_step *step;
	bool is_the_test;

	ledger_begin_invocation(&job->ledger, invocation);
	facts = gather_facts(job, invocation, &wording);
	settle_unmatched_ids(job, invocation, &facts);
	step = add_step(job, outcome_of(&facts));
	if (step->result.case_status)
		add_own_case(job, &step->result, invocation);
	is_the_test = step->result.case_status && !step->result.synthetic;
	job->ledger.knows_all |= is_the_test;
	step->any_failed = job->ledger.news.any_failed;
	step->is_accepted = job->ok_statuses[ending->child.status % JOB_STATUSES];
	step->is_explained = step->any_failed && (is_the_test || !step->result.case_status) &&
			     (!step->result.unfinished || job->ledger.news.any_broke) &&
			     !facts.missing_report && facts.meaning != EXIT_REFUSED &&
			     ending->stop != STOP_CANCEL && !ending->child.start_error &&
			     !(is_plain(job) && job_report_any_failed(job->report));
	job->broke_off |= step->result.unfinished || job->ledger.news.any_broke;
	job->is_stopped |= ending->stop == STOP_CANCEL || ending->child.start_error ||
			   facts.meaning == EXIT_REFUSED;
	if (invocation->measures_coverage &&
	    (ending_was_violent(ending) || job->ledger.news.any_crashed)) {
		try_warn(invocation->try, LOST_COVERAGE);
		job_report_lost_coverage(job->report, LOST_COVERAGE);
	}
	buf_release(&wording.how);
	buf_release(&wording.checks);
	buf_release(&wording.cut_short);
	buf_release(&wording.missing);
}

/* A command that needs nothing from us is worth running even without a temporary folder. */
static bool prepare(struct job *job, struct try *try)
{
	const struct runner *runner = job->setting.runner;
	struct error err;

	if (runner->prepare(try, &err) == 0)
		return true;
	if (runner->may_be_silent && is_plain(job) && !try->command->takes_tests) {
		try_warn(try, "%s; the command runs without the plugin", err.message);
		return true;
	}
	job_refuse(job, err.message, true);
	return false;
}

void job_try(struct job *job, enum try_kind kind, const struct selection *selection)
{
	struct try try;
	bool goes_on;

	ledger_begin_try(&job->ledger, kind);
	try_init(&try, &job->setting, job->ledger.try);
	try.selection = *selection;
	job->broke_off = false;
	job->setting.is_plain = is_plain(job);
	job->setting.has_retries = job->retries > 0;
	job->setting.has_quarantine = job->is_quarantined != NULL;
	goes_on = prepare(job, &try);
	for (size_t i = 0; goes_on && i < try.invocations.count; i++) {
		struct invocation *invocation = try.invocations.items[i];

		if (invocation->is_question)
			continue;
		(void)unlink(job->setting.command.junit);
		checks_begin(&job->setting.checks);
		promised_reports_begin(invocation);
		invocation_run(invocation);
		python_inject_check_coverage(invocation);
		judge(job, invocation);
		goes_on = !job->is_stopped && invocation->ending.stop != STOP_TIMEOUT;
	}
	ledger_end_try(&job->ledger, job->broke_off);
	ledger_begin_invocation(&job->ledger, NULL);
	try_release(&try);
}
