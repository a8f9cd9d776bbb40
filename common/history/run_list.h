/* All the runs that are known: a history's, with the input's added to them. */
#ifndef HISTORY_RUN_LIST_H
#define HISTORY_RUN_LIST_H

#include "history/run_notes.h"
#include "history/store.h"
#include "verdict/tally.h"
#include "verdict/verdict.h"

struct chronicle_options {
	const char *path; /* NULL for the input alone. */
	bool record;
	int64_t keep_days; /* 0 for ever. */
};

/* Others may read the first two members. */
struct chronicle {
	VECTOR(struct run *) runs; /* Newest first. */
	struct numbering numbering;

	struct chronicle_options options;
	struct history *history;
	int64_t now, oldest_kept;
	struct table commits;
};

/* Opens the history, if any, and prunes it. The tally and the notes must outlive the chronicle. */
void chronicle_init(struct chronicle *chronicle, const struct chronicle_options *options,
		    const struct tally *tally, const struct run_notes *notes,
		    struct verdict_rules rules);
void chronicle_release(struct chronicle *chronicle);

/*
 * Returns -1 if the history could not be used, here or in any call so far. What was read is then
 * not to be trusted, and the file is as it was.
 */
int chronicle_check(const struct chronicle *chronicle, struct error *err);

/* Makes a run's body present, with the flakes that other runs of its commit show. */
void chronicle_visit(struct chronicle *chronicle, struct run *run);

/* Frees the body, if it can be read again. */
void chronicle_leave(struct run *run);

/* Makes the sets of a visited run's round present. */
void chronicle_need_sets(struct chronicle *chronicle, struct run_round *round);

/* Commits what the options asked for. Nothing can be visited afterwards. */
int chronicle_save(struct chronicle *chronicle, struct error *err);

#endif
