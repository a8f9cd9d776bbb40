#include "runner/outcome.h"

#include "base/status.h"
#include "process/cancel.h"
#include "runner/pytest_journal.h"

/* Where tests have results of their own, or should have had, the command is not a test. */
static void add_case(struct job_result *outcome, const struct job_facts *evidence,
		     enum case_status status, const char *message)
{
	outcome->case_status = status;
	outcome->message = message;
	outcome->synthetic =
		case_status_is_bad(status) && (evidence->has_results || evidence->promised);
}

/* No pattern excuses these endings. */
static struct job_result after_violent_end(const struct job_facts *evidence)
{
	const struct ending *ending = evidence->ending;
	struct job_result outcome = { .status = ending->child.status, .unfinished = evidence->how };
	enum case_status status = ending->child.start_error ? CASE_ERRORED : CASE_CRASHED;

	if (ending->stop == STOP_CANCEL) {
		outcome.status = CANCEL_STATUS;
		status = CASE_SKIPPED;
	} else if (ending->stop) {
		outcome.status = OUTCOME_TIMEOUT_STATUS;
	}
	if (!evidence->has_results)
		add_case(&outcome, evidence, status, evidence->how);
	return outcome;
}

static bool status_means_unfinished(const struct job_facts *evidence)
{
	int status = evidence->ending->child.status;

	if (evidence->status_is_ok)
		return false;
	if (evidence->is_pytest)
		return status >= PYTEST_INTERRUPTED && status <= PYTEST_USAGE_ERROR;
	return (status == PYTEST_INTERRUPTED || status == PYTEST_INTERNAL_ERROR) &&
	       evidence->checks != CHECKS_PASS && evidence->checks != CHECKS_SKIP;
}

static const char *why_unfinished(const struct job_facts *evidence)
{
	if (status_means_unfinished(evidence))
		return evidence->how;
	if (evidence->cut_short)
		return PYTEST_JOURNAL_CUT_SHORT;
	if (evidence->promised && !evidence->wrote_report && evidence->checks != CHECKS_SKIP)
		return "the command did not write the report that it was asked for";
	return NULL;
}

/* The command's status, unless something excuses it. A pattern does not excuse a failed test. */
static int failing_status(const struct job_facts *evidence)
{
	bool by_pattern = evidence->checks == CHECKS_PASS || evidence->checks == CHECKS_SKIP;

	if (evidence->status_is_ok ||
	    (by_pattern && !evidence->any_failed && !status_means_unfinished(evidence)))
		return 0;
	return evidence->ending->child.status;
}

static struct job_result after_exit(const struct job_facts *evidence)
{
	struct job_result outcome = { .status = failing_status(evidence),
				      .unfinished = why_unfinished(evidence) };
	bool interrupted =
		status_means_unfinished(evidence) && outcome.status != PYTEST_USAGE_ERROR;

	if (evidence->checks == CHECKS_FAIL) {
		add_case(&outcome, evidence, CASE_FAILED, evidence->checks_why);
		outcome.status = outcome.status ? outcome.status : STATUS_GATE;
	} else if (evidence->has_results) {
		if (outcome.status && !evidence->any_failed && !interrupted)
			add_case(&outcome, evidence, CASE_ERRORED, evidence->how);
	} else if (evidence->checks == CHECKS_SKIP) {
		add_case(&outcome, evidence, CASE_SKIPPED, evidence->checks_why);
	} else if (outcome.status) {
		add_case(&outcome, evidence, evidence->promised ? CASE_ERRORED : CASE_FAILED,
			 evidence->how);
	} else if (!evidence->promised) {
		add_case(&outcome, evidence, CASE_PASSED, NULL);
	}
	if (!outcome.status && (outcome.unfinished || evidence->unfinished))
		outcome.status = STATUS_INCOMPLETE;
	return outcome;
}

struct job_result outcome_of(const struct job_facts *evidence)
{
	const struct ending *ending = evidence->ending;
	/* --ok-exit may take a shell's 141 for a plain status. */
	bool killed = ending->child.signal ||
		      (child_fatal_signal(&ending->child) && !evidence->status_is_ok);

	if (ending->stop || ending->child.start_error || killed)
		return after_violent_end(evidence);
	return after_exit(evidence);
}

struct job_result outcome_without_running(const char *why, bool is_error)
{
	if (!is_error)
		return (struct job_result){ .case_status = CASE_SKIPPED, .message = why };
	return (struct job_result){ .status = STATUS_INCOMPLETE,
				    .unfinished = why,
				    .case_status = CASE_ERRORED,
				    .message = why,
				    .synthetic = true };
}
