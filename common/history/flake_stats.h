/* What earlier runs say of each test. Tests go by their numbers in the tally's test index. */
#ifndef HISTORY_FLAKE_STATS_H
#define HISTORY_FLAKE_STATS_H

#include "history/run_list.h"
#include "history/streak.h"
#include "stream/stage.h"

/* A test's recent field covers this many of the latest runs. */
#define FLAKE_STATS_RECENT_RUNS 30

struct flake_stats_options {
	struct run_list_options history;
	const char *base_branch;
	bool record_base; /* Record and prune only if the run being judged is the base branch's. */
	bool needs_history; /* A file that does not exist is an error. */
};

struct flake_stats;

/*
 * Studies the history and the tally's runs, and records them if asked. A history that cannot be
 * used raises a problem and is left out. All arguments must outlive the past.
 */
struct flake_stats *flake_stats_new(const struct flake_stats_options *given,
				    const struct tally *tally, const struct run_notes *notes,
				    struct verdict_rules rules, struct stage *stage);
void flake_stats_free(struct flake_stats *past);

/* The runs that are known, less those being judged. */
int64_t flake_stats_run_count(const struct flake_stats *past);

/* Has the test failed or flaked in any run? If not, any thread may describe it. */
bool flake_stats_is_troubled(const struct flake_stats *past, size_t test);

/* Gives record its runs, rates and recent, which is valid until the next call. */
void flake_stats_describe(struct flake_stats *past, size_t test, struct test_record *record);

/* Gives the record of a red test its cause, since and refusal, which is valid until the next call.
 */
void flake_stats_find_cause(struct flake_stats *past, size_t test, struct test_record *record);

struct streak flake_stats_streak(const struct flake_stats *past, size_t test);

/* Hands over the latest runs, oldest first, unless only the one being judged is known. */
void flake_stats_each_recent_run(const struct flake_stats *past,
				 void (*take)(const struct recent_run_record *run, void *context),
				 void *context);

/* Hands over the added tests and then the removed ones, each sorted by id. */
void flake_stats_each_change(const struct flake_stats *past,
			     void (*take)(const struct change_record *change, void *context),
			     void *context);

/* Hands over at most count flaky tests, the costliest first. */
void flake_stats_each_flake(struct flake_stats *past, size_t count,
			    void (*take)(const struct test_record *test, void *context),
			    void *context);

#endif
