/*
 * All the runs that are known: a history's, with the input's added to them. To read a history:
 *
 *	run_list_open(&list, &(struct run_list_options){ .path = path }, index);
 *	for (size_t i = 0; i < list.runs.count; i++) {
 *		run_list_visit(&list, list.runs.items[i]);
 *		... its sets, its rounds and their mishaps; run_outcome() ...
 *		run_list_leave(list.runs.items[i]);
 *	}
 *	rc = run_list_check(&list, err);
 *	run_list_release(&list);
 *
 * Runs speak of tests by number, and test_numbers_test() gives the test in the index.
 */
#ifndef HISTORY_RUN_LIST_H
#define HISTORY_RUN_LIST_H

#include "history/former_names.h"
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
	struct former_names former_names;

	struct run_list_options options;
	struct store *history;
	int64_t now, oldest_kept;
	struct table commits, by_identity;
	struct test_times times;
	bool has_times, times_changed;
};

/* Opens the history, if any, and prunes it. Its tests are added to index, which must outlive it. */
void run_list_open(struct run_list *run_list, const struct run_list_options *options,
		   struct test_index *index);

/* The same, and adds the input. The tally and the notes must outlive the run list. */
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

/* The same for its symptoms, whose texts live as long as the run list. */
void run_list_need_symptoms(struct run_list *run_list, struct run_round *round);

/* Makes all of a run present, without what other runs show. */
void run_list_need_all(struct run_list *run_list, struct run *run);

/* Did over half of some configuration's tests, of 20 or more, go wrong in a visited run? */
bool run_list_is_outage(struct run_list *run_list, struct run *run);

/* What one passing execution of a test has lately taken, by its number; -1 if that is unknown. */
int64_t run_list_typical_micros(struct run_list *run_list, size_t number);
void run_list_set_typical_micros(struct run_list *run_list, size_t number, int64_t micros);

/*
 * Gives a run to add to and then settle, wholly read or new. It will be recorded. With neither an
 * id nor a commit, all that can be told is the past from the present.
 */
struct run *run_list_amend(struct run_list *run_list, int64_t run_id, const char *sha, bool past);

/* Commits what the options asked for. Nothing can be visited afterwards. */
int run_list_save(struct run_list *run_list, struct error *err);

#endif
