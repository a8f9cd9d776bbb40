/* The JUnit file that run-tests leaves: a command's own report, or cases from elsewhere, marked. */
#ifndef RUNNER_JOB_REPORT_H
#define RUNNER_JOB_REPORT_H

#include "base/table.h"
#include "report/report.h"

#define JOB_REPORT_MAX_REASONS 20

/* All zeros marks nothing. */
struct job_report_marks {
	const char *config, *plan;
	int64_t shard, shards;
};

struct job_report;

/* Borrows path and the marks' texts. */
struct job_report *job_report_new(const char *path, const struct job_report_marks *marks);
void job_report_free(struct job_report *job_report);

/*
 * Takes in the report that is at the path, in any format. Trouble with it makes it unfinished.
 * Gives the runner that wrote it, if its head tells.
 */
const struct runner *job_report_read(struct job_report *job_report);

/* Before the first batch. folder and target may be NULL. */
void job_report_mark_runner(struct job_report *job_report, const char *runner, const char *folder,
			    const char *target);

/* Starts a batch, with the properties of its suite. */
void job_report_begin(struct job_report *job_report, struct property_rows properties);
void job_report_add(struct job_report *job_report, const struct execution *execution);
void job_report_unfinished(struct job_report *job_report, const char *why);
void job_report_not_run(struct job_report *job_report, const char *node_id);

/* Only the first call counts. */
void job_report_lost_coverage(struct job_report *job_report, const char *how);

/* Is some execution bad and not retried? */
bool job_report_any_failed(const struct job_report *job_report);

/* Why the run is unfinished, if it is. Valid until the next change. */
struct texts job_report_reasons(const struct job_report *job_report);

/* The files that its cases name, each once. */
const struct table *job_report_attachments(const struct job_report *job_report);

/* Writes the file. A JUnit report to which there is nothing to add stays as it is. */
int job_report_commit(struct job_report *job_report, struct error *err);

#endif
