#include "runner/job.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/diag.h"
#include "base/fs.h"
#include "base/status.h"
#include "process/cancel.h"
#include "process/capture.h"
#include "runner/runner.h"

/* Even if a long report has used up the time, device locks are worth a try. */
#define LEAST_HOOK_MS 250

void job_init(struct job *job, struct job_report *report)
{
	job->report = report;
	ledger_init(&job->ledger);
}

void job_release(struct job *job)
{
	try_setting_release(&job->setting);
	plan_release(&job->plan);
	ledger_release(&job->ledger);
	free(job->steps.items);
	buf_release(&job->summary);
	arena_release(&job->memory);
}

int job_list(struct job *job, struct table *ids, struct error *err)
{
	const struct runner *runner = job->setting.runner;
	struct try try;
	int rc;

	if (!runner->list)
		return error_set(err, "cannot list the tests of %s; name its runner with --runner",
				 job->setting.command.program);
	try_init(&try, &job->setting, 0);
	rc = runner->list(&try, ids, err);
	try_release(&try);
	return rc;
}

struct selection job_selection(const struct job *job)
{
	bool has_plan = job->plan.json.len > 0;

	return (struct selection){ .ids = has_plan ? job->plan.tests : job->only,
				   .first_ids = job->only,
				   .plan = has_plan ? &job->plan : NULL,
				   .is_ordered = job->keep_order };
}

/* After a first try that broke off, the runner may not have said what was still to come. */
static void learn_the_rest(struct job *job)
{
	struct table ids = { 0 };
	struct error err;

	if (job->ledger.knows_all || !job->setting.runner->list)
		return;
	job->ledger.knows_all = job_list(job, &ids, &err) == 0;
	for (size_t i = 0; job->ledger.knows_all && i < ids.count; i++)
		results_expect(&job->ledger, table_key(&ids, i));
	if (!job->ledger.knows_all)
		words_addf(&job->setting.warnings, "cannot list the tests that never ran: %s",
			   err.message);
	job->is_stopped |= job->setting.cancelled_ms != 0;
	table_release(&ids);
}

static bool is_mass_failure(struct job *job, struct ledger_counts counts)
{
	size_t most = job->retry_max >= 0 ? (size_t)job->retry_max
					  : MAX(JOB_RETRY_MAX_TESTS, (counts.tests + counts.unrun) /
									     JOB_RETRY_MAX_SHARE);

	if (counts.failing <= most)
		return false;
	words_addf(&job->setting.warnings,
		   "%zu tests failed, so none is retried; --retry-max allows %zu", counts.failing,
		   most);
	job->is_stopped = true;
	return true;
}

void job_close_line(struct job *job)
{
	if (job->setting.line_is_open)
		(void)fs_write_all(STDERR_FILENO, "\n", 1);
	job->setting.line_is_open = false;
}

void job_announce(struct job *job, const char *what, size_t count)
{
	job_close_line(job);
	diag_print(NULL, "try %lld: %zu test%s that %s", (long long)job->ledger.try + 1, count,
		   text_plural((long long)count), what);
}

/* Tells whether there was anything to try. */
static bool try_again(struct job *job, enum try_kind kind)
{
	struct selection selection = job_selection(job);
	struct words ids = { 0 }, others = { 0 };
	size_t count = kind == TRY_RETRY
			       ? ledger_choose_failed(&job->ledger, job->retries, &ids, &others)
			       : ledger_choose_unrun(&job->ledger, &ids, &others);

	if (ids.list.count)
		selection.ids = words_list(&ids);
	selection.others = words_list(&others);
	selection.goes_on = kind == TRY_GO_ON;
	if (count) {
		job_announce(job, kind == TRY_RETRY ? "failed" : "never ran", count);
		job_try(job, kind, &selection);
	}
	words_release(&ids);
	words_release(&others);
	return count > 0;
}

/* A unit whose loading kills the runner kills its listing too, so all the others are tried. */
static void go_on_blindly(struct job *job)
{
	struct ledger_counts counts = ledger_count(&job->ledger);

	for (size_t known = 0; !job->is_stopped && !job->ledger.knows_all &&
			       counts.unloadable > known && !is_mass_failure(job, counts);) {
		struct words none = { 0 }, others = { 0 };

		known = counts.unloadable;
		ledger_choose_unrun(&job->ledger, &none, &others);
		job_close_line(job);
		diag_print(NULL, "try %lld: all but what would not load",
			   (long long)job->ledger.try + 1);
		job_try(job, TRY_GO_ON, &(struct selection){ .others = words_list(&others) });
		words_release(&none);
		words_release(&others);
		counts = ledger_count(&job->ledger);
	}
}

/*
 * Those that never ran go first, in a process of their own, or the test that crashed would keep
 * them from running again. A runner that stopped at a failure on purpose goes on once that is gone.
 */
void job_retry(struct job *job)
{
	bool is_stuck = false;

	if (job->broke_off && !job->is_stopped)
		learn_the_rest(job);
	go_on_blindly(job);
	while (!job->is_stopped) {
		struct ledger_counts before = ledger_count(&job->ledger), after;

		if (is_mass_failure(job, before))
			return;
		if (before.unrun && !is_stuck && (job->broke_off || !before.failing)) {
			try_again(job, TRY_GO_ON);
			after = ledger_count(&job->ledger);
			is_stuck = after.tests == before.tests && after.unrun >= before.unrun;
		} else if (!try_again(job, TRY_RETRY)) {
			return;
		}
	}
}

void job_run(struct job *job)
{
	const struct selection selection = job_selection(job);
	bool deals = selection.plan && job->setting.runner->deals_plan &&
		     !job->setting.command.takes_tests;
	bool selects = selection.plan || job->has_only;

	if (selects && !selection.ids.count && !deals)
		return;
	if (job->keep_order && !job->setting.runner->keeps_order)
		words_addf(&job->setting.warnings, "%s runs tests in an order of its own",
			   job->setting.runner->name);
	ledger_want(&job->ledger, selection.ids);
	job->ledger.knows_all = selects;
	job->setting.is_repeated = job->repeats > 1;
	job_try(job, TRY_FIRST, &selection);
	for (int64_t n = 1; n < job->repeats && !job->is_stopped; n++)
		job_try(job, TRY_REPEAT, &selection);
	if (job->retries)
		job_retry(job);
	job_look_behind(job);
	job_repeat_new(job);
}

static void count_failure(const struct case_record *record, void *context)
{
	(void)record;
	++*(size_t *)context;
}

/* What broke off counts as whole only if later tries have run all that it left. */
static bool stands(const struct job *job, const struct job_step *step, bool all_ran)
{
	if (!step->is_explained)
		return true;
	return step->result.unfinished && !(job->retries && job->ledger.try > 1 && all_ran);
}

static void summarize(struct job *job)
{
	struct ledger_counts counts = ledger_count(&job->ledger);

	if (job->ledger.try > 1)
		buf_printf(&job->summary, "after %lld tries: %zu of %zu failed, %zu flaky",
			   (long long)job->ledger.try, counts.failing, counts.tests, counts.flaky);
	if (job->quarantined)
		buf_printf(&job->summary, "%sonly quarantined tests failed (%zu)",
			   job->summary.len ? "; " : "", job->quarantined);
}

/* The status if some failure is not excused. A job that excuses none leaves that to the command. */
static int status_of_tests(struct job *job)
{
	bool judges = job->retries || job->repeats > 1 || job->new_repeats || job->is_quarantined;
	int status = job->has_unforgiven ? STATUS_GATE : 0;

	for (size_t i = 0; i < job->steps.count; i++) {
		const struct job_step *step = &job->steps.items[i];

		if (step->any_failed && step->result.status)
			status = step->result.unfinished ? STATUS_GATE : step->result.status;
		job->hid_failures |= step->any_failed && !step->result.status;
		if (step->any_failed && !status && judges && !step->is_accepted)
			status = STATUS_GATE;
	}
	return status;
}

int job_conclude(struct job *job)
{
	bool all_ran = job->ledger.knows_all && !ledger_count(&job->ledger).unrun;
	size_t failures = 0;
	int status = 0;

	ledger_write(&job->ledger, job->report);
	for (size_t i = 0; i < job->steps.count; i++) {
		const struct job_step *step = &job->steps.items[i];

		if (!stands(job, step, all_ran))
			continue;
		status = status ? status : step->result.status;
		if (step->result.unfinished)
			job_report_unfinished(job->report, step->result.unfinished);
	}
	if (job->setting.cancelled_ms) {
		if (!job_report_reasons(job->report).count)
			job_report_unfinished(job->report, "the job was cancelled");
		return CANCEL_STATUS;
	}
	ledger_each_failure(&job->ledger, count_failure, &failures);
	if (!status && failures && job->is_quarantined && !job_report_reasons(job->report).count &&
	    job->is_quarantined(&job->ledger, job->quarantine))
		job->quarantined = ledger_count(&job->ledger).failing;
	else if (!status && failures)
		status = status_of_tests(job);
	summarize(job);
	return !status && job_report_reasons(job->report).count ? STATUS_INCOMPLETE : status;
}

int job_run_cancel_hook(const struct job *job, const char *line, struct buf *out, struct error *err)
{
	const char *const argv[] = CHILD_SHELL(line);
	struct capture hook = { .argv = argv };
	int64_t left_ms =
		job->setting.cancelled_ms + CANCEL_HOOK_DEADLINE_MS - clock_monotonic_ms();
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
