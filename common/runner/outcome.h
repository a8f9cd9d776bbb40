/* Decides what one invocation comes to. docs/run-tests.md has the rules as a table. */
#ifndef RUNNER_OUTCOME_H
#define RUNNER_OUTCOME_H

#include "runner/runner.h"

#define OUTCOME_TIMEOUT_STATUS 124

struct job_facts {
	const struct ending *ending;
	const char *how; /* The ending in words. */
	enum exit_meaning meaning;
	bool status_is_ok; /* By --ok-exit, or as the runner's "no tests". */
	enum checks_answer checks;
	const char *checks_why;

	/* Each says so in words, or is NULL. */
	const char *missing_report; /* Results were promised, and there are none. */
	const char *cut_short;	    /* A session did not reach its end. */
	bool has_results;	    /* From a report or the runner's events. */
	bool any_failed;
};

/* Its texts are those of the facts, or constants. */
struct job_result {
	int status;
	const char *unfinished; /* Why, beyond what the results say themselves; or NULL. */
	/* The case that stands for the command itself; none if its status is 0. */
	enum case_status case_status;
	const char *message;
	bool synthetic;
};

struct job_result outcome_of(const struct job_facts *facts);

/* For a command that was not run: for want of a capability, or because of an error. */
struct job_result outcome_without_running(const char *why, bool is_error);

#endif
