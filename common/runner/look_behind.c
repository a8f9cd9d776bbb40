/*
 * One status stands for all that a command does, so a failed test may hide another failure, or keep
 * a later step from running. Once such tests are excused, a try without them shows what is left.
 */
#include "base/diag.h"
#include "runner/job.h"

static bool all_failures_are_excused(struct job *job)
{
	return !ledger_count(&job->ledger).failing ||
	       (job->is_quarantined && job->is_quarantined(&job->ledger, job->quarantine));
}

static void try_past(struct job *job, const char *what, const struct selection *selection)
{
	job_close_line(job);
	diag_print(NULL, "try %lld: %s", (long long)job->ledger.try + 1, what);
	job_try(job, TRY_GO_ON, selection);
	if (job->retries)
		job_retry(job);
}

/* A look in which another test fails needs a look of its own. */
static void look_at_units(struct job *job)
{
	for (size_t known = 0; !job->is_stopped && all_failures_are_excused(job);) {
		struct ledger_counts counts = ledger_count(&job->ledger);
		struct selection selection = job_selection(job);
		struct words ids = { 0 }, others = { 0 };

		if (counts.failing + counts.flaky <= known)
			return;
		known = counts.failing + counts.flaky;
		ledger_choose_doubted(&job->ledger, &ids, &others);
		selection.ids = words_list(&ids);
		selection.others = words_list(&others);
		selection.goes_on = true;
		if (selection.ids.count)
			try_past(job,
				 "the tests beside those that failed, for a failure outside them",
				 &selection);
		words_release(&ids);
		words_release(&others);
	}
}

/* Tells whether the runner can be given something in which no test should fail. */
static bool try_rest_of_script(struct job *job)
{
	const struct runner *runner = job->ledger.runner;
	bool takes_tests = job->setting.command.takes_tests;
	struct selection selection = job_selection(job);
	const char *sound = NULL;

	selection.is_empty = runner && runner->can_run_none && !takes_tests;
	if (!selection.is_empty && (runner || takes_tests))
		sound = ledger_find_sound(&job->ledger);
	if (sound)
		selection.ids = (struct texts){ &sound, 1 };
	if (sound || selection.is_empty)
		try_past(job, "the rest of the script, past the quarantined failures", &selection);
	return sound || selection.is_empty;
}

static bool script_may_have_stopped(const struct job *job)
{
	const struct job_result *last = &job->steps.items[job->steps.count - 1].result;

	/* With a case of its own, the whole command is the test. */
	return job->setting.command.is_wrapped && last->status && !last->case_status;
}

/* Only a row can tell which tests a stop has left out; a report just lacks them. */
static bool refuse_blind_stop(struct job *job)
{
	const char *option = command_stopping_option(&job->setting.command);
	char *why;

	if (!option || job->ledger.runner ||
	    job->steps.items[job->steps.count - 1].result.case_status)
		return false;
	why = xasprintf("with %s, a quarantined failure may keep other tests from running; remove "
			"that option",
			option);
	job_add_error(job, why);
	free(why);
	return true;
}

static void look_behind_quarantine(struct job *job)
{
	for (size_t known = 0; !job->setting.cancelled_ms && all_failures_are_excused(job);) {
		struct ledger_counts counts = ledger_count(&job->ledger);

		if (counts.failing && job->ledger.objection) {
			job_add_error(job, job->ledger.objection);
			return;
		}
		if (!counts.failing || refuse_blind_stop(job) || !script_may_have_stopped(job))
			return;
		if (counts.tests == known || !try_rest_of_script(job)) {
			if (command_has_later_steps(&job->setting.command))
				job_add_error(job,
					      "the quarantined failures may hide a later step of "
					      "the script; give run-tests the runner's command "
					      "alone");
			return;
		}
		known = counts.tests;
	}
}

void job_look_behind(struct job *job)
{
	look_at_units(job);
	look_behind_quarantine(job);
}
