/*
 * A history file, as one SQLite transaction from history_open() to history_commit(). After the
 * first failure the other calls read and write nothing, and history_check() tells of it.
 */
#ifndef HISTORY_STORE_H
#define HISTORY_STORE_H

#include "base/error.h"
#include "history/run.h"
#include "history/test_numbers.h"

#define HISTORY_WAIT_SECONDS 300

enum history_access { HISTORY_READ, HISTORY_PRUNE, HISTORY_RECORD };

struct history;

/*
 * Checks the whole file and reads its names into numbering, which is empty and must outlive the
 * history. To record, it makes the file if need be. It waits for writers.
 */
struct history *history_open(const char *path, enum history_access access,
			     struct numbering *numbering);

/* Undoes what was not committed. */
void history_free(struct history *history);

/* Returns -1 after a failure, with err naming the file. */
int history_check(const struct history *history, struct error *err);

/* Hands over each run without its body. Its texts live as long as the history. */
void history_each_run(struct history *history, void (*take)(const struct run *run, void *context),
		      void *context);

/* Reads a stored run's sets, and its rounds in order and without theirs. */
void history_read_body(struct history *history, struct run *run);
void history_read_sets(struct history *history, struct run_round *round);

/* Deletes the runs that started before a time, and tells whether there were any. */
bool history_prune(struct history *history, int64_t before);

/* Stores a settled run whose rounds all have their sets. What is unchanged is not written. */
void history_write_run(struct history *history, const struct run *run);

/* Stores the numbering's changed blocks, and forgets that they changed. */
void history_write_names(struct history *history);

void history_commit(struct history *history);

#endif
