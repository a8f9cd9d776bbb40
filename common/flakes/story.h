/*
 * What a history tells of single tests, run by run. Only the runs that count are in a story: not a
 * fork's, not one of unknown code, and not an outage.
 */
#ifndef FLAKES_STORY_H
#define FLAKES_STORY_H

#include "history/run_list.h"
#include "history/streak.h"
#include "verdict/signature.h"

/* A test is suspected if it began to fail this many times in so many of its latest base runs. */
#define STORY_SUSPECT_BREAKS 3
#define STORY_SUSPECT_RUNS 50
/* It is broken after at least this many failures in a row on the base branch. */
#define STORY_BROKEN_RUNS 3

/* A test's part in a run. */
enum part { PART_ABSENT, PART_SKIPPED, PART_PASSED, PART_FLAKY, PART_FAILED };

/* Failures that are alike. The wording is that of the latest. */
struct story_error {
	const char *line;
	struct signature_token token;
	int64_t runs, flaky_runs;
	const struct run *last, *last_flaky;
	VECTOR(const char *) configs;
	VECTOR(const char *) base_flaky_configs; /* Those in which it flaked on the base branch. */
};

struct story {
	const char *id;
	struct test_name name;
	uint32_t number;
	bool is_test;	      /* And not a failure outside any test, which no green run lists. */
	unsigned char *parts; /* An enum part for each of the stories' runs. */
	bool *failed_a_job;   /* For each run too: the last try of some attempt was bad. */
	int64_t runs, flaky_runs, failed_runs, lost_micros;
	const struct run *first_flake, *last_flake, *last_base_flake; /* Each may be NULL. */
	VECTOR(struct story_error) errors;			      /* The commonest first. */
	VECTOR(const char *) flaky_configs;
};

struct story_run {
	const struct run *run;
	bool is_base;
};

/* Others may read the members down to run_list. */
struct stories {
	VECTOR(struct story) list;     /* By id. */
	VECTOR(struct story_run) runs; /* Newest first. */
	struct run_list run_list;

	struct test_index *index;
	struct table places; /* In the list, by a test's number. */
	struct arena memory;
};

struct story_options {
	const char *path, *base_branch;
	/* Chooses the tests. troubled: it has flaked, or failed often on the base branch. */
	bool (*wants)(const char *id, bool troubled, void *context);
	void *context;
};

/* Release stories even after a failure. */
int stories_read(struct stories *stories, const struct story_options *options, struct error *err);
void stories_release(struct stories *stories);

/* NULL if the test was not wanted, or the history does not know it. */
const struct story *stories_find(const struct stories *stories, const char *id);

static inline struct texts story_flaky_configs(const struct story *story)
{
	return (struct texts){ story->flaky_configs.items, story->flaky_configs.count };
}

struct streak story_streak(const struct stories *stories, const struct story *story);

/* Has it failed on the base branch for more runs in a row than its flakiness explains? */
bool story_is_broken(const struct stories *stories, const struct story *story);

/* How its latest base runs went. A break is a failure that follows a pass. */
struct story_breaks {
	int64_t runs, failed_runs, breaks;
	const struct run *last_failure;
};

struct story_breaks story_breaks(const struct stories *stories, const struct story *story);

/*
 * Where its flakes after a time began. by is the first, on the base branch if it has one. after
 * is the latest base run that lacked the test, or that lies so many green runs before that the
 * flake would have shown. Each may be NULL.
 */
struct story_onset {
	const struct run *after, *by;
};

struct story_onset story_onset(const struct stories *stories, const struct story *story,
			       int64_t since);

/* The test as codeowners_of_test() takes it. New strings live in memory. */
struct test_record story_test(const struct story *story, struct arena *memory);

/* When a run started, as a record's field takes it; NULL for NULL. */
const char *story_time(const struct run *run, struct arena *memory);

#endif
