/*
 * A history file, as one SQLite transaction from store_open() to store_commit(). After the
 * first failure the other calls read and write nothing, and store_check() tells of it.
 */
#ifndef HISTORY_STORE_H
#define HISTORY_STORE_H

#include "base/error.h"
#include "history/store_blob.h"

#define STORE_WAIT_SECONDS 300

enum store_access { HISTORY_READ, HISTORY_PRUNE, HISTORY_RECORD };

struct store;

/*
 * Checks the whole file and reads its names into numbering, which is empty and must outlive the
 * history. To record, it makes the file if need be, or brings it to the present version. It waits
 * for writers.
 */
struct store *store_open(const char *path, enum store_access access, struct test_numbers *numbers);

/* Undoes what was not committed. */
void store_free(struct store *history);

/* Returns -1 after a failure, with err naming the file. */
int store_check(const struct store *history, struct error *err);

/* Hands over each run without its body. Its texts live as long as the history. */
void store_each_run(struct store *history, void (*take)(const struct run *run, void *context),
		    void *context);

/* Reads a stored run's sets, and its rounds in order and without theirs. */
void store_read_body(struct store *history, struct run *run);
void store_read_sets(struct store *history, struct run_round *round);

/* A round that version 1 recorded gets an unknown symptom for each mishap. */
void store_read_symptoms(struct store *history, struct run_round *round);

/* Version 1 has no times: none are read, and none written. */
void store_read_times(struct store *history, struct test_times *times);
void store_write_times(struct store *history, const struct test_times *times);

/* Deletes the runs that started before a time, and tells whether there were any. */
bool store_prune(struct store *history, int64_t before);

/* Stores a settled run that is wholly read. What is unchanged is not written. */
void store_write_run(struct store *history, const struct run *run);

/* Stores the numbering's changed blocks, and forgets that they changed. */
void store_write_names(struct store *history);

void store_commit(struct store *history);

#endif
