#include "runner/job_report.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/env.h"
#include "base/hash.h"
#include "report/format.h"
#include "report/junit_file.h"
#include "report/report_private.h"
#include "report/suite_marks.h"
#include "runner/report_file.h"

struct job_report {
	struct reading_settings settings;
	struct report_record known;
	struct reading_request request;
	char token[sizeof("0123456789ab")];
	struct buf ran_at;

	struct report *report; /* Of what is added; NULL until the first batch. */
	struct junit_file *file;
	int64_t batches;
	bool read_junit;
	bool any_failed, lost_coverage;
	VECTOR(const char *) reasons;
	struct table attachments;
	struct arena memory;
};

static void take_xml(struct reading_output *output, void *context)
{
	struct job_report *job_report = context;

	junit_file_take(job_report->file, &output->xml);
}

/* A step is not told its job's id, but GitHub lists which job a runner had at that time. */
static void note_runner(struct job_report *job_report)
{
	job_report->known.runner = env_text("RUNNER_NAME");
	if (job_report->known.runner)
		clock_add(&job_report->ran_at, time(NULL));
	job_report->known.ran_at = buf_text_or_null(&job_report->ran_at);
}

struct job_report *job_report_new(const char *path, const struct job_report_marks *marks)
{
	struct job_report *job_report = xcalloc(1, sizeof(*job_report));
	int64_t unique[] = { getpid(), clock_monotonic_ms() };

	/* No other run may have it, or their executions would be taken for one batch. */
	snprintf(job_report->token, sizeof(job_report->token), "%012" PRIx64,
		 hash_secret(unique, sizeof(unique)) >> 16);
	job_report->settings =
		(struct reading_settings){ .wants_xml = true, .config_is_open = true };
	job_report->known = (struct report_record){ .path = path,
						    .config = marks->config,
						    .plan = marks->plan,
						    .shard = marks->shard,
						    .shards = marks->shards,
						    .token = job_report->token };
	job_report->request = (struct reading_request){ .settings = &job_report->settings,
							.name = path,
							.known = &job_report->known,
							.config_is_fixed = marks->config != NULL,
							.make_room = take_xml,
							.context = job_report };
	note_runner(job_report);
	job_report->file = junit_file_new(path);
	return job_report;
}

void job_report_free(struct job_report *job_report)
{
	if (!job_report)
		return;
	report_free(job_report->report);
	junit_file_free(job_report->file);
	buf_release(&job_report->ran_at);
	free(job_report->reasons.items);
	table_release(&job_report->attachments);
	arena_release(&job_report->memory);
	free(job_report);
}

static void finish_report(struct job_report *job_report, struct report *report, const char *damage)
{
	struct reading_output *output = report_finish(report, damage);

	take_xml(output, job_report);
	job_report->any_failed |= output->any_failed;
	for (size_t i = 0; i < output->reasons.count; i++)
		job_report_unfinished(job_report, output->reasons.items[i]);
}

const struct runner *job_report_read(struct job_report *job_report)
{
	struct report_file file;
	struct report *report;
	struct error err;
	int rc;

	if (report_file_open(&file, job_report->known.path, &err) < 0) {
		job_report_unfinished(job_report, err.message);
		return NULL;
	}
	job_report->read_junit = file.format == &junit_format;
	report = report_new(&job_report->request);
	rc = file.format->read(file.source, report, &err);
	source_free(file.source);
	finish_report(job_report, report, rc < 0 ? err.message : NULL);
	report_free(report);
	return file.writer;
}

void job_report_mark_runner(struct job_report *job_report, const char *runner, const char *folder,
			    const char *target)
{
	job_report->known.test_runner = runner;
	job_report->known.test_folder = arena_strdup(&job_report->memory, folder);
	job_report->known.test_target = arena_strdup(&job_report->memory, target);
}

void job_report_begin(struct job_report *job_report, struct property_rows properties)
{
	if (!job_report->report)
		job_report->report = report_new(&job_report->request);
	report_enter(job_report->report, &(struct suite_marks){ .batch = job_report->batches++,
								.properties = properties });
}

void job_report_add(struct job_report *job_report, const struct execution *execution)
{
	const struct case_record *record = &execution->record;

	job_report->any_failed |= case_status_is_bad(record->status) && !record->retried;
	for (size_t i = 0; i < record->attachments.count; i++)
		table_insert(&job_report->attachments, record->attachments.items[i]);
	report_add(job_report->report, execution);
}

void job_report_unfinished(struct job_report *job_report, const char *why)
{
	if (job_report->reasons.count == JOB_REPORT_MAX_REASONS ||
	    texts_contain(job_report_reasons(job_report), why))
		return;
	*VECTOR_PUSH(job_report->reasons) = arena_strdup(&job_report->memory, why);
	junit_file_mark_incomplete(job_report->file, why);
}

void job_report_not_run(struct job_report *job_report, const char *node_id)
{
	junit_file_mark_not_run(job_report->file, node_id);
}

void job_report_lost_coverage(struct job_report *job_report, const char *how)
{
	if (!job_report->lost_coverage)
		junit_file_mark_lost_coverage(job_report->file, how);
	job_report->lost_coverage = true;
}

bool job_report_any_failed(const struct job_report *job_report)
{
	return job_report->any_failed;
}

struct texts job_report_reasons(const struct job_report *job_report)
{
	return (struct texts){ job_report->reasons.items, job_report->reasons.count };
}

const struct table *job_report_attachments(const struct job_report *job_report)
{
	return &job_report->attachments;
}

int job_report_commit(struct job_report *job_report, struct error *err)
{
	const struct report_record *known = &job_report->known;

	if (job_report->read_junit && !job_report->report && !job_report->reasons.count &&
	    !job_report->lost_coverage && !known->config && !known->shards &&
	    !(known->runner && job_report->any_failed))
		return 0;
	/* Even with no cases, a suite must say which shard has reported. */
	if (!job_report->report && !job_report->read_junit)
		job_report_begin(job_report, (struct property_rows){ 0 });
	if (job_report->report)
		finish_report(job_report, job_report->report, NULL);
	return junit_file_commit(job_report->file, err);
}
