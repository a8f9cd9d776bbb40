#include "report/lost_reports.h"

#include "base/hash.h"
#include "shards/artifact_names.h"

struct bad_report {
	const struct report_record *report;
	const char *name;
	enum report_fate fate;
};

/* One attempt of one artifact. */
struct attempt_reports {
	size_t count;
	bool has_kept_failure; /* The newest attempt has one of those that had failures here. */
};

void lost_reports_release(struct lost_reports *lost)
{
	free(lost->superseded_bad.items);
	free(lost->newest_names.items);
	table_release(&lost->attempts);
	buf_release(&lost->key);
	arena_release(&lost->memory);
}

static void add_artifact(struct buf *key, const struct report_record *report)
{
	artifact_name_add_logical(key, text_or(report->archive_folder, ""));
	buf_putc(key, '/');
	artifact_name_add_logical(key, report->origin.artifact);
}

static struct attempt_reports *attempt_of(struct lost_reports *lost,
					  const struct report_record *report, bool newest)
{
	buf_clear(&lost->key);
	if (!newest)
		number_add_int(&lost->key, report->origin.attempt);
	buf_putc(&lost->key, ' ');
	add_artifact(&lost->key, report);
	lost->attempts.value_bytes = sizeof(struct attempt_reports);
	return table_put(&lost->attempts, lost->key.data);
}

/* The same in every attempt. */
static uint64_t hash_name(struct lost_reports *lost, const struct report_record *report)
{
	buf_clear(&lost->key);
	add_artifact(&lost->key, report);
	buf_putc(&lost->key, '\n');
	artifact_name_add_logical(&lost->key, report->member);
	return hash_secret(lost->key.data, lost->key.len);
}

void lost_reports_note(struct lost_reports *lost, const struct report_record *report,
		       const char *name, enum report_fate fate)
{
	const struct origin *origin = &report->origin;

	/* A loose file is superseded only by one of its own name. */
	if (!origin->artifact || !report->member || origin->past)
		return;
	attempt_of(lost, report, !origin->superseded)->count++;
	if (!origin->superseded)
		*VECTOR_PUSH(lost->newest_names) = hash_name(lost, report);
	else if (fate != REPORT_SOUND)
		*VECTOR_PUSH(lost->superseded_bad) =
			(struct bad_report){ record_copy(&report_type, report, &lost->memory),
					     arena_strdup(&lost->memory, name), fate };
}

static int compare_hashes(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static bool is_in_newest(struct lost_reports *lost, const struct report_record *report)
{
	uint64_t hash = hash_name(lost, report);

	return lost->newest_names.count &&
	       bsearch(&hash, lost->newest_names.items, lost->newest_names.count, sizeof(hash),
		       compare_hashes);
}

static bool is_lost(struct lost_reports *lost, const struct bad_report *bad)
{
	struct attempt_reports own = *attempt_of(lost, bad->report, false);

	/* Some runners name their reports by the time, so as many of any name will do. */
	if (is_in_newest(lost, bad->report) ||
	    attempt_of(lost, bad->report, true)->count >= own.count)
		return false;
	/* A second pass over what failed leaves a report that a green attempt has no need of. */
	return bad->fate != REPORT_FAILED || !own.has_kept_failure;
}

static void raise_lost(const struct bad_report *bad, struct stage *stage)
{
	const struct report_record *report = bad->report;
	bool failed = bad->fate == REPORT_FAILED;
	struct problem_record problem = { .kind = failed ? "missing-reports" : "damaged-report",
					  .config = report->config,
					  .shard = report->shard,
					  .origin = report->origin };

	problem.origin.superseded = false;
	stage_problemf(stage, &problem,
		       "%s: it %s in attempt %lld, and the newest attempt does not have it, so its "
		       "tests never reported",
		       bad->name, failed ? "had failures" : "was damaged",
		       (long long)report->origin.attempt);
}

void lost_reports_raise(struct lost_reports *lost, struct stage *stage)
{
	const struct bad_report *bad = lost->superseded_bad.items;

	VECTOR_SORT(lost->newest_names, compare_hashes);
	for (size_t i = 0; i < lost->superseded_bad.count; i++)
		if (bad[i].fate == REPORT_FAILED && is_in_newest(lost, bad[i].report))
			attempt_of(lost, bad[i].report, false)->has_kept_failure = true;
	for (size_t i = 0; i < lost->superseded_bad.count; i++)
		if (is_lost(lost, &bad[i]))
			raise_lost(&bad[i], stage);
}
