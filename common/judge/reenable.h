/* Tells which disabled tests can come back, from the reports of jobs that ran them many times. */
#ifndef JUDGE_REENABLE_H
#define JUDGE_REENABLE_H

#include "stream/stage.h"

/* PyTorch's ordinary jobs try a test 3 times in each of 3 runs of its file. */
#define REENABLE_DEFAULT_MIN_RUNS 10

struct reenable_options {
	int64_t min_runs;
	bool allow_empty;
};

/* Reads the streams at paths and writes the rerun records, or PyTorch's text, to stage. */
void reenable_run(struct stage *stage, struct texts paths, const struct reenable_options *options);

struct tries {
	int64_t green, red;
};

/*
 * Reads the counts that PyTorch leaves in a skip's message. False for an ordinary skip. A message
 * that speaks of counts but is malformed gives true and none.
 */
bool reenable_read_skip(const char *message, struct tries *tries);

#endif
