/* Each test's time in an earlier run and in this one, under the key "FLAVOR::CLASS.NAME". */
#ifndef TIMING_BASELINE_H
#define TIMING_BASELINE_H

#include "timing/duration_file.h"
#include "timing/flavors.h"

struct baseline_entry {
	double before; /* If recorded. */
	double now;    /* If it passed: its longest pass. */
	bool recorded; /* The file has it. */
	bool ran;      /* It has an execution that was not skipped. */
	bool passed;
	bool occasional; /* Runs seldom have it, so while it is new it stays out of totals. */
};

struct baseline {
	struct table entries;
	struct buf key;
};

void baseline_init(struct baseline *baseline);

/* Leaves the baseline empty and usable. */
void baseline_release(struct baseline *baseline);

/* The take() of a struct duration_sink whose context is a struct baseline. */
void baseline_add_recorded(const char *key, double seconds, void *context);

/* Notes an execution that was not skipped. The entry's address holds until the next call. */
struct baseline_entry *baseline_add_case(struct baseline *baseline, const struct flavor *flavor,
					 const struct case_record *execution);

/* The flavor of a key, or NULL if the run has no such flavor. */
const struct flavor *baseline_key_flavor(const char *key, const struct flavors *flavors);

/* The "CLASS.NAME" of a key. */
const char *baseline_key_test(const char *key);

/*
 * Writes the new times of tests that passed and the old times of others, less those that a
 * complete flavor, in which something ran, has lost or skipped.
 */
int baseline_save(const struct baseline *baseline, const struct flavors *flavors, const char *path,
		  struct error *err);

#endif
