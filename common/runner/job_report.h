/* The JUnit file that run-tests leaves: a command's own report, or cases from elsewhere, marked. */
#ifndef RUNNER_JOB_REPORT_H
#define RUNNER_JOB_REPORT_H

#include "report/report.h"

/* All zeros marks nothing. */
struct job_report_marks {
	const char *config, *plan;
	int64_t shard, shards;
};

struct job_report;

/* Borrows path and the marks' texts. */
struct job_report *job_report_new(const char *path, const struct job_report_marks *marks);
void job_report_free(struct job_report *job_report);

/* Takes in the report that is at the path, in any format. Trouble with it makes it unfinished. */
void job_report_read(struct job_report *job_report);

/* These four take a struct job_report, and fill the struct results of runner/results.h. */
void job_report_begin(void *context, struct property_rows properties);
void job_report_add(void *context, const struct case_record *record, const char *out,
		    const char *err);
void job_report_unfinished(void *context, const char *why);
void job_report_not_run(void *context, const char *node_id);

/* Is some execution bad and not retried? */
bool job_report_any_failed(const struct job_report *job_report);

/* Was the report that was read pytest's? */
bool job_report_read_pytest(const struct job_report *job_report);

/* Why the run is unfinished, if it is. Valid until the next change. */
struct texts job_report_reasons(const struct job_report *job_report);

/* Writes the file. A JUnit report to which there is nothing to add stays as it is. */
int job_report_commit(struct job_report *job_report, struct error *err);

#endif
