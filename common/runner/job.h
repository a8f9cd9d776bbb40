/* A test command's job: its tries, and what they come to together. */
#ifndef RUNNER_JOB_H
#define RUNNER_JOB_H

#include "runner/ledger.h"
#include "runner/outcome.h"
#include "split/plan_read.h"

#define JOB_STATUSES 256

/* With no --retry-max, so many failures are retried, or that share of the tests if it is more. */
#define JOB_RETRY_MAX_TESTS 50
#define JOB_RETRY_MAX_SHARE 10

/* How one invocation ended. */
struct job_step {
	struct job_result result;
	bool any_failed;
	bool is_accepted; /* --ok-exit names its status. */
	/* Its status and reason are those of failed tests, and so go if the tests are excused. */
	bool is_explained;
};

/* The caller fills the first part, zeroes the rest and calls job_init(). */
struct job {
	struct try_setting setting;
	const char *name; /* Of the case that stands for the command. */
	bool ok_statuses[JOB_STATUSES];
	struct plan plan;
	bool has_only;
	struct texts only;
	bool keep_order;
	bool wants_attachments;
	int64_t retries, repeats;
	int64_t new_repeats, new_budget_ms; /* For the tests that the plan marks as new. */
	int64_t retry_max;		    /* Negative for the default. */
	/* May be NULL. Is every failure in the ledger one that is put up with? */
	bool (*is_quarantined)(const struct results *ledger, void *context);
	void *quarantine;

	struct job_report *report;
	struct results ledger;
	VECTOR(struct job_step) steps;
	bool broke_off; /* The last try did. */
	bool is_stopped;
	bool has_unforgiven; /* A new test passed when retried, and fails the job all the same. */
	bool hid_failures;   /* The command succeeded although tests failed. */
	size_t quarantined;
	struct buf summary; /* What several tries, or the quarantine, came to. */
	struct arena memory;
};

/* Borrows report. */
void job_init(struct job *job, struct job_report *report);
void job_release(struct job *job);

/* Adds what the runner lists to ids, a set. Call cancel_hold() first. */
int job_list(struct job *job, struct table *ids, struct error *err);

/* Runs all the tries. Call cancel_hold() first. */
void job_run(struct job *job);

/* In place of that: for want of a capability, or because of an error. */
void job_refuse(struct job *job, const char *why, bool is_error);

/* Fills the report, and gives the exit status. */
int job_conclude(struct job *job);

/* Call it before a message: ends the line that the command has left open, if it has. */
void job_close_line(struct job *job);

/* After a cancellation, runs a shell command in the time that is left. Adds its output to out. */
int job_run_cancel_hook(const struct job *job, const char *line, struct buf *out,
			struct error *err);

/* For the job's own files. */

/* Says what the next try runs: so many tests "that" what. */
void job_announce(struct job *job, const char *what, size_t count);

/* Runs again what failed or never ran, as often as that is allowed and of use. */
void job_retry(struct job *job);

/* Comes after that, and looks for what the excused failures may hide. */
void job_look_behind(struct job *job);

/* Comes after all other tries. */
void job_repeat_new(struct job *job);

/* What the first try runs. */
struct selection job_selection(const struct job *job);

/* Adds an error of the command, which nothing forgives. */
void job_add_error(struct job *job, const char *why);

/* Runs one try and enters it in the ledger. */
void job_try(struct job *job, enum try_kind kind, const struct selection *selection);

#endif
