#include "runner/outcome.h"

#include "base/status.h"
#include "process/cancel.h"

/* Where tests have results of their own, or should have had, the command is not a test. */
static void add_case(struct job_result *outcome, const struct job_facts *facts,
		     enum case_status status, const char *message)
{
	outcome->case_status = status;
	outcome->message = message;
	outcome->synthetic =
		case_status_is_bad(status) && (facts->has_results || facts->missing_report);
}

/* No pattern excuses these endings. */
static struct job_result after_violent_end(const struct job_facts *facts)
{
	const struct ending *ending = facts->ending;
	struct job_result outcome = { .status = ending->child.status, .unfinished = facts->how };
	enum case_status status = ending->child.start_error ? CASE_ERRORED : CASE_CRASHED;

	if (ending->stop == STOP_CANCEL) {
		outcome.status = CANCEL_STATUS;
		status = CASE_SKIPPED;
	} else if (ending->stop) {
		outcome.status = OUTCOME_TIMEOUT_STATUS;
	}
	if (!facts->has_results)
		add_case(&outcome, facts, status, facts->how);
	return outcome;
}

static bool status_means_unfinished(const struct job_facts *facts)
{
	return !facts->status_is_ok &&
	       (facts->meaning == EXIT_INTERRUPTED || facts->meaning == EXIT_REFUSED);
}

static const char *why_unfinished(const struct job_facts *facts)
{
	if (status_means_unfinished(facts))
		return facts->how;
	if (facts->cut_short)
		return facts->cut_short;
	return facts->checks == CHECKS_SKIP ? NULL : facts->missing_report;
}

/* The command's status, unless something excuses it. A pattern does not excuse a failed test. */
static int failing_status(const struct job_facts *facts)
{
	bool by_pattern = facts->checks == CHECKS_PASS || facts->checks == CHECKS_SKIP;

	if (facts->status_is_ok ||
	    (by_pattern && !facts->any_failed && !status_means_unfinished(facts)))
		return 0;
	return facts->ending->child.status;
}

static struct job_result after_exit(const struct job_facts *facts)
{
	struct job_result outcome = { .status = failing_status(facts),
				      .unfinished = why_unfinished(facts) };
	bool interrupted = status_means_unfinished(facts) && facts->meaning != EXIT_REFUSED;

	if (facts->checks == CHECKS_FAIL) {
		add_case(&outcome, facts, CASE_FAILED, facts->checks_why);
		outcome.status = outcome.status ? outcome.status : STATUS_GATE;
	} else if (facts->has_results) {
		if (outcome.status && !facts->any_failed && !interrupted)
			add_case(&outcome, facts, CASE_ERRORED, facts->how);
	} else if (facts->checks == CHECKS_SKIP) {
		add_case(&outcome, facts, CASE_SKIPPED, facts->checks_why);
	} else if (outcome.status) {
		add_case(&outcome, facts, facts->missing_report ? CASE_ERRORED : CASE_FAILED,
			 facts->how);
	} else if (!facts->missing_report) {
		add_case(&outcome, facts, CASE_PASSED, NULL);
	}
	if (!outcome.status && outcome.unfinished)
		outcome.status = STATUS_INCOMPLETE;
	return outcome;
}

struct job_result outcome_of(const struct job_facts *facts)
{
	const struct ending *ending = facts->ending;
	/* --ok-exit may take a shell's 141 for a plain status. */
	bool killed = ending->child.signal ||
		      (child_fatal_signal(&ending->child) && !facts->status_is_ok);

	if (ending->stop || ending->child.start_error || killed)
		return after_violent_end(facts);
	return after_exit(facts);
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
