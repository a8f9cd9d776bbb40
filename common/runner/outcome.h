/* Decides what a test command's run comes to. docs/run-tests.md has the rules as a table. */
#ifndef RUNNER_OUTCOME_H
#define RUNNER_OUTCOME_H

#include "process/supervise.h"
#include "runner/checks.h"
#include "stream/records_reports.h"

#define OUTCOME_TIMEOUT_STATUS 124

struct job_facts {
	const struct ending *ending;
	const char *how;   /* The ending in words. */
	bool status_is_ok; /* By --ok-exit, or as pytest's "no tests". */
	enum checks_answer checks;
	const char *checks_why;

	bool promised; /* The command was given the report's path. */
	bool wrote_report;
	bool is_pytest;
	bool cut_short;	  /* A session of pytest did not reach its end. */
	bool has_results; /* From a report or a journal; then the last two speak of those. */
	bool any_failed;
	bool unfinished;
};

/* Its texts are the evidence's, or constants. */
struct job_result {
	int status;
	const char *unfinished; /* Why, beyond what the results say themselves; or NULL. */
	/* The case that stands for the command itself; none if its status is 0. */
	enum case_status case_status;
	const char *message;
	bool synthetic;
};

struct job_result outcome_of(const struct job_facts *evidence);

/* For a command that was not run: for want of a capability, or because of an error. */
struct job_result outcome_without_running(const char *why, bool is_error);

#endif
