/* Where the results of a test command go. */
#ifndef RUNNER_RESULTS_H
#define RUNNER_RESULTS_H

#include "stream/records_reports.h"

/* Each call copies what it keeps. */
struct results {
	/* Starts a batch: one session of a runner, with the properties of its suite. */
	void (*begin)(void *context, struct property_rows properties);
	/* out and err are what the test printed, or NULL. */
	void (*add)(void *context, const struct case_record *record, const char *out,
		    const char *err);
	void (*unfinished)(void *context, const char *why);
	void (*not_run)(void *context, const char *node_id);
	void *context;
};

#endif
