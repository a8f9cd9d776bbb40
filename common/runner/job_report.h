/* The JUnit file that run-tests leaves: a command's own report, or cases from elsewhere, marked. */
#ifndef RUNNER_JOB_REPORT_H
#define RUNNER_JOB_REPORT_H

#include "report/report.h"

/* All zeros marks nothing. */
struct rewrite_marks {
	const char *config, *plan;
	int64_t shard, shards;
};

struct rewrite;

/* Borrows path and the marks' texts. */
struct rewrite *rewrite_new(const char *path, const struct rewrite_marks *marks);
void rewrite_free(struct rewrite *rewrite);

/* Takes in the report that is at the path, in any format. Trouble with it makes it unfinished. */
void rewrite_read(struct rewrite *rewrite);

/* These four take a struct rewrite, and fill the struct results of runner/results.h. */
void rewrite_begin(void *context, struct property_rows properties);
void rewrite_add(void *context, const struct case_record *record, const char *out, const char *err);
void rewrite_unfinished(void *context, const char *why);
void rewrite_not_run(void *context, const char *node_id);

/* Is some execution bad and not retried? */
bool rewrite_any_failed(const struct rewrite *rewrite);

/* Was the report that was read pytest's? */
bool rewrite_read_pytest(const struct rewrite *rewrite);

/* Why the run is unfinished, if it is. Valid until the next change. */
struct texts rewrite_reasons(const struct rewrite *rewrite);

/* Writes the file. A JUnit report to which there is nothing to add stays as it is. */
int rewrite_commit(struct rewrite *rewrite, struct error *err);

#endif
