/* The account of a job's tests over all its tries. Rows write to it through results.h. */
#ifndef RUNNER_LEDGER_H
#define RUNNER_LEDGER_H

#include "runner/job_report.h"
#include "runner/results.h"
#include "runner/try.h"
#include "testid/selectors.h"

enum try_kind {
	TRY_FIRST,
	TRY_GO_ON,  /* Of the tests that never ran. */
	TRY_RETRY,  /* Of those that failed; a pass forgives them. */
	TRY_REPEAT, /* Of any; every execution counts. */
};

/* A test or a unit. Executions go by their index plus one, and tries by their number. */
struct ledger_entry {
	const char *listed;   /* How the plan or the list spells it, if it is there. */
	const char *selector; /* What runs it again; NULL if only the whole selection does. */
	size_t last;
	int64_t added_in, heard_in, asked_in; /* Heard: it, or a test in it, did not skip. */
	int64_t retries;
	/* Namesakes share an entry, and the pass of one must not cover for the skip of another. */
	size_t skips_now, skips;

	const struct case_record *running;
	const char *trace;
	int64_t started_ms;

	bool expected, accounted_for, is_open;
	bool failing, is_outside_tests, unloadable;
	bool stands_for_contents;    /* It was skipped, and so was all that lies in it. */
	bool is_doubted, needs_look; /* See results_doubt(). */
	bool bad_now, passed_now, ever_bad, ever_passed;
	bool should_fail;     /* It was expected to fail when it last went wrong. */
	bool ever_bad_itself; /* And not just through its subtests. */
};

struct ledger_execution {
	struct execution execution;
	size_t batch;
	int64_t try;
	size_t previous;
	size_t next_try; /* Is written right after this one, wherever it ran. */
	bool is_next_try;
};

/* What one invocation has told. */
struct ledger_news {
	bool any_case, any_failed;
	bool any_crashed;
	bool any_broke;	  /* That, or a unit would not load. */
	bool was_running; /* A test started and never ended. */
	bool any_listed;  /* Some case was one of the selection's. */
};

/* All zeros, after ledger_init(), is empty. */
struct results {
	struct table entries;
	VECTOR(struct ledger_execution) executions;
	VECTOR(struct property_rows) batches;
	VECTOR(size_t) started;
	struct words reasons;
	bool knows_all;
	const char *objection; /* Of the last try; or NULL. */

	const struct runner *runner;
	const char *folder, *target;
	bool sessions_differ;

	int64_t try;
	enum try_kind kind;
	struct invocation *invocation;
	struct ledger_news news;
	struct arena memory;
};

void ledger_init(struct results *ledger);
void ledger_release(struct results *ledger);

struct ledger_entry *ledger_entry(struct results *ledger, const char *id);

/* Gives what encloses an id, as the job's runner has it. */
void ledger_around_id(const struct results *ledger, const char *id, selector_fn *take,
		      void *context);

/* The job is held to these. */
void ledger_want(struct results *ledger, struct texts ids);

void ledger_begin_try(struct results *ledger, enum try_kind kind);

/* Forgives what it has earned. broke_off says that it may not have reached every test. */
void ledger_end_try(struct results *ledger, bool broke_off);

void ledger_begin_invocation(struct results *ledger, struct invocation *invocation);
struct ledger_news ledger_end_invocation(struct results *ledger);

struct ledger_counts {
	size_t tests, failing, flaky, unrun, unloadable;
};

struct ledger_counts ledger_count(struct results *ledger);

/*
 * Chooses for the next try the failing tests that have had fewer retries. Gives their number; ids
 * stays empty if only the whole selection runs them.
 */
size_t ledger_choose_failed(struct results *ledger, int64_t retries, struct words *ids,
			    struct words *others);

/* The same for the tests and units that never ran. */
size_t ledger_choose_unrun(struct results *ledger, struct words *ids, struct words *others);

/* The same for the doubted units that need a look, less the tests that have failed in them. */
void ledger_choose_doubted(struct results *ledger, struct words *ids, struct words *others);

/* An id that runs a test that passed, and none that ever failed; or NULL. */
const char *ledger_find_sound(const struct results *ledger);

/* Adds the others of a selection, once the entries that the next try runs have asked_in set. */
void ledger_add_others(struct results *ledger, struct words *others);

/* Hands over each bad execution that no retry has forgiven. */
void ledger_each_failure(const struct results *ledger,
			 void (*take)(const struct case_record *record, void *context),
			 void *context);

/* Hands over every execution, why the run is incomplete, and the tests that never ran. */
void ledger_write(struct results *ledger, struct job_report *report);

#endif
