/* All the runs that are known: a history's, with the input's added to them. */
#ifndef HISTORY_RUN_LIST_H
#define HISTORY_RUN_LIST_H

#include "history/run_notes.h"
#include "history/store.h"
#include "verdict/tally.h"
#include "verdict/verdict.h"

struct run_list_options {
	const char *path; /* NULL for the input alone. */
	bool record;
	int64_t keep_days; /* 0 for ever. */
};

/* Others may read the first two members. */
struct run_list {
	VECTOR(struct run *) runs; /* Newest first. */
	struct test_numbers numbers;

	struct run_list_options options;
	struct store *history;
	int64_t now, oldest_kept;
	struct table commits;
};

/* Opens the history, if any, and prunes it. The tally and the notes must outlive the run list. */
void run_list_init(struct run_list *run_list, const struct run_list_options *options,
		   const struct tally *tally, const struct run_notes *notes,
		   struct verdict_rules rules);
void run_list_release(struct run_list *run_list);

/*
 * Returns -1 if the history could not be used, here or in any call so far. What was read is then
 * not to be trusted, and the file is as it was.
 */
int run_list_check(const struct run_list *run_list, struct error *err);

/* Makes a run's body present, with the flakes that other runs of its commit show. */
void run_list_visit(struct run_list *run_list, struct run *run);

/* Frees the body, if it can be read again. */
void run_list_leave(struct run *run);

/* Makes the sets of a visited run's round present. */
void run_list_need_sets(struct run_list *run_list, struct run_round *round);

/* Commits what the options asked for. Nothing can be visited afterwards. */
int run_list_save(struct run_list *run_list, struct error *err);

#endif
