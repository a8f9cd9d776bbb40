/* Whether the past excuses a red test, as a known flake or as broken on the base branch. */
#ifndef HISTORY_EXCUSES_H
#define HISTORY_EXCUSES_H

#include "history/base_branch.h"

/* A flake excuses like failures for this many of the test's runs, and for this many days. */
#define EXCUSES_FLAKE_RUNS 100
#define EXCUSES_FLAKE_DAYS 30

struct excuses;

/* Asks about every red test of the tally, of the base branch too. All must outlive the excuses. */
struct excuses *excuses_new(struct run_list *run_list, struct base_branch *base_branch,
			    const struct tally *tally, struct verdict_rules rules);
void excuses_free(struct excuses *excuses);

/* Takes each visited run of the run list in turn. */
void excuses_take(struct excuses *excuses, struct run *run);

/* Once the base branch has taken every run, compares its failures with those being judged. */
void excuses_compare_with_base(struct excuses *excuses);

/* Gives a red test's record its cause, since and refusal, which is valid until the next call. */
void excuses_describe(struct excuses *excuses, size_t test, struct test_record *record);

#endif
