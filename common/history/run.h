/* What is remembered of one CI run. Tests go by their numbers in a history's numbering. */
#ifndef HISTORY_RUN_H
#define HISTORY_RUN_H

#include "base/alloc.h"
#include "base/text.h"
#include "history/test_set.h"
#include "verdict/symptoms.h"

#define RUN_SECONDS_A_DAY INT64_C(86400)

/* The values are stored. A mishap with neither was retried and then skipped. */
#define MISHAP_FAILED 1U /* The last try was bad. */
#define MISHAP_FLAKY 2U	 /* The same thing, run again, passed. */

/* That a test had a bad execution. */
struct mishap {
	uint32_t test;
	unsigned flags;
	int64_t micros; /* What it cost: the bad tries, or the whole job if it failed that. */
};

struct mishaps {
	struct mishap *items;
	size_t count, room;
};

/* Sorted by test. signature_hash() of a symptom's line and frame is its signature. */
struct round_symptoms {
	struct symptom *items;
	size_t count, room;
};

/* One configuration in one attempt. */
struct run_round {
	int64_t row; /* In the history, or 0. */
	const char *config;
	int64_t attempt;
	struct mishaps mishaps;

	/* These are read only when they are needed. */
	bool has_sets, has_symptoms;
	struct test_set listed, passed;
	struct round_symptoms symptoms;
};

struct run_rounds {
	struct run_round **items;
	size_t count, room;
};

/* Unknown texts are "". */
struct run {
	int64_t row;   /* In the history, or 0. */
	size_t serial; /* Tells the runs in memory apart. */
	int64_t run_id;
	const char *repo, *sha, *branch, *event; /* With run_id, repo gives its address. */
	int64_t started; /* In seconds since 1970; where that is unknown, when it was first seen. */
	bool fork, complete;
	int64_t micros;		/* The time of all its tests; 0 if unknown. */
	int64_t lines, covered; /* Its coverage; unknown if lines is 0. */
	bool in_input, judged;
	struct maybe_int outage; /* Ask run_list_is_outage(). */

	/* These are read only when they are needed. */
	bool has_body;
	struct test_set listed;	  /* Every real test, skipped or not. */
	struct test_set ran;	  /* Those that did more than skip. */
	struct run_rounds rounds; /* Owned. */
};

/* Can the run be told from all others, and so be recorded? */
static inline bool run_has_identity(const struct run *run)
{
	return run->run_id || *run->sha;
}

/* What a run tested. Some events name one commit and branch, but are used to test other code. */
enum run_subject { RUN_OF_COMMIT, RUN_OF_MERGE, RUN_OF_UNKNOWN_CODE };

enum run_subject run_subject(const struct run *run);

/* Only a run of a branch's own code, in the repository itself, says how that branch fares. */
bool run_is_of_branch(const struct run *run, const char *branch);
struct origin;
bool origin_is_of_branch(const struct origin *origin, const char *branch);

/* Can a stranger have had no hand in what it shows? */
static inline bool run_is_trusted(const struct run *run)
{
	return !run->fork && run_subject(run) != RUN_OF_UNKNOWN_CODE;
}

/* Positive if a is older. Ids rise with time; runs without one follow, as they were recorded. */
int run_compare_age(const struct run *a, const struct run *b);

/* Both free what was read on demand. */
void run_drop_body(struct run *run);
void run_round_drop_sets(struct run_round *round);

/* Adds an empty round, and leaves the run to be settled. */
struct run_round *run_add_round(struct run *run, const char *config, int64_t attempt);

/* Sorts by configuration and attempt. */
void run_rounds_sort(struct run_rounds *rounds);

/* In sorted rounds, the first of a configuration, or where it would be; and the end of them. */
size_t run_rounds_find(const struct run_rounds *rounds, const char *config);
size_t run_rounds_skip(const struct run_rounds *rounds, size_t from, const char *config);

/* Takes rounds of one commit and configuration, and marks as flaky what passed in another. */
void run_rounds_mark_flakes(struct run_round *const *rounds, size_t count);

/* After additions, puts the run in order and brings its own sets up to date with its rounds. */
void run_settle(struct run *run);
void run_round_settle(struct run_round *round);

/* The test's mishap in a settled round, or NULL. */
const struct mishap *run_round_mishap(const struct run_round *round, size_t test);

/* The flags of the test's mishap in a settled round, or 0. */
unsigned run_round_flags(const struct run_round *round, size_t test);

/* How the test went wrong in a settled round that has its symptoms. */
struct symptom_range {
	const struct symptom *first, *end;
};

struct symptom_range run_round_symptoms(const struct run_round *round, size_t test);

/* The tests whose verdict in a run was bad, and those whose verdict was flaky. */
struct run_outcome {
	struct test_set failed, flaky;
};

struct run_outcome run_outcome(const struct run *run);
void run_outcome_release(struct run_outcome *outcome);

#endif
