/* One run of a test command: what comes before it, the run, and the evidence that it leaves. */
#ifndef RUNNER_JOB_H
#define RUNNER_JOB_H

#include "runner/command.h"
#include "runner/outcome.h"
#include "runner/pytest_inject.h"
#include "runner/pytest_sessions.h"
#include "split/plan_read.h"

#define JOB_MAX_OUTPUT_BYTES ((size_t)1024 * 1024)
#define JOB_STATUSES 256

/* The caller fills the first part and zeroes the rest. */
struct job {
	struct command command;
	const char *name; /* Of the case that stands for the command. */
	struct checks checks;
	struct plan plan;
	bool ok_statuses[JOB_STATUSES];
	bool with_coverage;
	int64_t timeout_ms, idle_timeout_ms, grace_ms;

	struct ending ending;
	struct buf output; /* Its head and tail, with no NUL. */
	struct pytest_inject python;
	struct pytest_sessions sessions;
	bool wrote_report;
	struct buf how, checks_why;
	struct buf warning; /* Trouble with a need, the plugin or coverage. */
};

void job_release(struct job *job);

/* Runs the command and surveys its journals. Call cancel_hold() first. */
void job_run(struct job *job);

/* Do the journals hold the results, rather than a report of the command's? */
bool job_has_journals(const struct job *job);

void job_replay_journals(const struct job *job, const struct results *results);

/* All that the job knows. The caller adds what the results say. */
struct job_facts job_evidence(struct job *job, bool report_is_pytest);

/* Hands over the outcome's case and its reason, where it has them. */
void job_conclude(const struct job *job, const struct job_result *outcome,
		  const struct results *results);

/* Removes the temporary folder, and the journals with it. */
void job_clean_up(struct job *job);

/* After a cancellation, runs a shell command in the time that is left. Adds its output to out. */
int job_run_cancel_hook(const struct job *job, const char *line, struct buf *out,
			struct error *err);

#endif
