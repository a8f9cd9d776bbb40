#include "report/lost_reports.h"

#include <inttypes.h>

#include "shards/artifact_names.h"

#define NEWEST (-1)

struct damaged_report {
	const struct report_record *report;
	const char *name;
	enum report_fate fate;
};

void lost_reports_release(struct lost_reports *lost)
{
	free(lost->damaged.items);
	table_release(&lost->counts);
	arena_release(&lost->memory);
}

/* The number of reports in that attempt of the report's artifact: all, or those of one name. */
static size_t *count_of(struct lost_reports *lost, const struct report_record *report,
			int64_t attempt, const char *member)
{
	struct buf key = BUF_INIT;
	size_t *count;

	buf_printf(&key, "%" PRId64 " ", attempt);
	artifact_name_add_logical(&key, report->origin.artifact);
	buf_putc(&key, '\n');
	artifact_name_add_logical(&key, text_or(member, ""));
	lost->counts.value_bytes = sizeof(*count);
	count = table_put(&lost->counts, key.data);
	buf_release(&key);
	return count;
}

void lost_reports_note(struct lost_reports *lost, const struct report_record *report,
		       const char *name, enum report_fate fate)
{
	const struct origin *origin = &report->origin;

	/* A loose file is superseded only by one of its own name. */
	if (!origin->artifact || !report->member || origin->past)
		return;
	++*count_of(lost, report, origin->superseded ? origin->attempt : NEWEST, NULL);
	if (!origin->superseded)
		++*count_of(lost, report, NEWEST, report->member);
	else if (fate != REPORT_SOUND)
		*VECTOR_PUSH(lost->damaged) =
			(struct damaged_report){ record_copy(&report_type, report, &lost->memory),
						 arena_strdup(&lost->memory, name), fate };
}

/* The number of reports with failures in that attempt that the newest has too. Its key is an
 * attempt below NEWEST, which no report has. */
static size_t *failed_and_kept(struct lost_reports *lost, const struct report_record *report)
{
	return count_of(lost, report, -1 - report->origin.attempt, NULL);
}

void lost_reports_raise(struct lost_reports *lost, struct stage *stage)
{
	for (size_t i = 0; i < lost->damaged.count; i++) {
		const struct report_record *report = lost->damaged.items[i].report;

		if (lost->damaged.items[i].fate == REPORT_FAILED &&
		    *count_of(lost, report, NEWEST, report->member))
			++*failed_and_kept(lost, report);
	}
	for (size_t i = 0; i < lost->damaged.count; i++) {
		const struct report_record *report = lost->damaged.items[i].report;
		size_t then = *count_of(lost, report, report->origin.attempt, NULL);
		bool failed = lost->damaged.items[i].fate == REPORT_FAILED;
		struct problem_record problem = { .kind = failed ? "missing-reports"
								 : "damaged-report",
						  .config = report->config,
						  .shard = report->shard,
						  .origin = report->origin };

		/* Some runners name their reports by the time, so as many of any name will do. */
		if (*count_of(lost, report, NEWEST, report->member) ||
		    *count_of(lost, report, NEWEST, NULL) >= then)
			continue;
		/* A second pass over what failed leaves a report that a green attempt has no need
		 * of. */
		if (failed && *failed_and_kept(lost, report))
			continue;
		problem.origin.superseded = false;
		stage_problemf(
			stage, &problem,
			"%s: it %s in attempt %" PRId64
			", and the newest attempt does not have it, so its tests never reported",
			lost->damaged.items[i].name, failed ? "had failures" : "was damaged",
			report->origin.attempt);
	}
}
