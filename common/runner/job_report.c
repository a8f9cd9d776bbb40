#include "runner/job_report.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"
#include "report/junit_file.h"
#include "report/report_private.h"
#include "report/sniff.h"
#include "report/suite_marks.h"

#define MAX_REASONS 20

struct rewrite {
	struct reading_settings settings;
	struct report_record known;
	struct reading_request request;
	char token[sizeof("0123456789ab")];

	struct report *report; /* Of what is added; NULL until the first batch. */
	struct junit_file *file;
	int64_t batches;
	bool read_junit, read_pytest;
	bool any_failed;
	VECTOR(const char *) reasons;
	struct arena memory;
};

static void take_xml(struct reading_output *output, void *context)
{
	struct rewrite *rewrite = context;

	junit_file_take(rewrite->file, &output->xml);
}

struct rewrite *rewrite_new(const char *path, const struct rewrite_marks *marks)
{
	struct rewrite *rewrite = xcalloc(1, sizeof(*rewrite));
	int64_t unique[] = { getpid(), clock_monotonic_ms() };

	/* No other run may have it, or their executions would be taken for one batch. */
	snprintf(rewrite->token, sizeof(rewrite->token), "%012" PRIx64,
		 hash_secret(unique, sizeof(unique)) >> 16);
	rewrite->settings = (struct reading_settings){ .wants_xml = true, .config_is_open = true };
	rewrite->known = (struct report_record){ .path = path,
						 .config = marks->config,
						 .plan = marks->plan,
						 .shard = marks->shard,
						 .shards = marks->shards,
						 .token = rewrite->token };
	rewrite->request = (struct reading_request){ .settings = &rewrite->settings,
						     .name = path,
						     .known = &rewrite->known,
						     .config_is_fixed = marks->config != NULL,
						     .make_room = take_xml,
						     .context = rewrite };
	rewrite->file = junit_file_new(path);
	return rewrite;
}

void rewrite_free(struct rewrite *rewrite)
{
	if (!rewrite)
		return;
	report_free(rewrite->report);
	junit_file_free(rewrite->file);
	free(rewrite->reasons.items);
	arena_release(&rewrite->memory);
	free(rewrite);
}

static void finish_report(struct rewrite *rewrite, struct report *report, const char *damage)
{
	struct reading_output *output = report_finish(report, damage);

	take_xml(output, rewrite);
	rewrite->any_failed |= output->any_failed;
	for (size_t i = 0; i < output->problems.count; i++) {
		const char *message = output->problems.items[i]->message;
		const char *why =
			text_after(text_after(message, rewrite->request.name), READING_UNFINISHED);

		rewrite_unfinished(rewrite, text_or(why, message));
	}
}

void rewrite_read(struct rewrite *rewrite)
{
	struct file_record file = { .path = rewrite->known.path, .named = true };
	struct sniffed sniffed;
	struct report *report;
	struct error err;
	size_t len;
	int rc;

	sniff_report(&file, &sniffed);
	if (!sniffed.format) {
		error_format(&err, "%s: %s", file.path,
			     text_equals(sniffed.trouble, "not-a-report")
				     ? "the command wrote something that is not a test report"
				     : sniffed.cause.message);
		rewrite_unfinished(rewrite, err.message);
		return;
	}
	rewrite->read_junit = sniffed.format == &junit_format;
	rewrite->read_pytest = text_contains(source_peek(sniffed.source, 1, &len, &err),
					     "<testsuite name=\"pytest\"");
	report = report_new(&rewrite->request);
	rc = sniffed.format->read(sniffed.source, report, &err);
	source_free(sniffed.source);
	finish_report(rewrite, report, rc < 0 ? err.message : NULL);
	report_free(report);
}

void rewrite_begin(void *context, struct property_rows properties)
{
	struct rewrite *rewrite = context;

	if (!rewrite->report)
		rewrite->report = report_new(&rewrite->request);
	report_enter(rewrite->report,
		     &(struct scope){ .batch = rewrite->batches++, .properties = properties });
}

void rewrite_add(void *context, const struct case_record *record, const char *out, const char *err)
{
	struct rewrite *rewrite = context;
	struct execution execution = { .record = *record, .out = out, .err = err };

	execution.type = record->xfail ? "pytest.xfail" : NULL;
	rewrite->any_failed |= case_status_is_bad(record->status) && !record->retried;
	report_add(rewrite->report, &execution);
}

void rewrite_unfinished(void *context, const char *why)
{
	struct rewrite *rewrite = context;

	if (rewrite->reasons.count == MAX_REASONS || texts_contain(rewrite_reasons(rewrite), why))
		return;
	*VECTOR_PUSH(rewrite->reasons) = arena_strdup(&rewrite->memory, why);
	junit_file_mark_incomplete(rewrite->file, why);
}

void rewrite_not_run(void *context, const char *node_id)
{
	struct rewrite *rewrite = context;

	junit_file_mark_not_run(rewrite->file, node_id);
}

bool rewrite_any_failed(const struct rewrite *rewrite)
{
	return rewrite->any_failed;
}

bool rewrite_read_pytest(const struct rewrite *rewrite)
{
	return rewrite->read_pytest;
}

struct texts rewrite_reasons(const struct rewrite *rewrite)
{
	return (struct texts){ rewrite->reasons.items, rewrite->reasons.count };
}

int rewrite_commit(struct rewrite *rewrite, struct error *err)
{
	const struct report_record *known = &rewrite->known;

	if (rewrite->read_junit && !rewrite->report && !rewrite->reasons.count && !known->config &&
	    !known->shards)
		return 0;
	/* Even with no cases, a suite must say which shard has reported. */
	if (!rewrite->report && !rewrite->read_junit)
		rewrite_begin(rewrite, (struct property_rows){ 0 });
	if (rewrite->report)
		finish_report(rewrite, rewrite->report, NULL);
	return junit_file_commit(rewrite->file, err);
}
