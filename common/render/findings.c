/* Takes records into the findings. */
#include "render/findings.h"

#include <math.h>

#include "stream/encode.h"
#include "stream/records_files.h"

/* Traces are most of a bad run's bytes, and only so many of them can be shown. */
#define TRACE_BYTES ((size_t)4 * 1024 * 1024)
#define TRACE_BYTES_KEEPING_ALL ((size_t)16 * 1024 * 1024)
/* About what one takes, with its paths. */
#define SAVED_FILE_BYTES 256

/* A copy without colour codes or blank lines at its ends; NULL if nothing is left. */
static const char *keep_output(struct findings *findings, const char *text, size_t max_bytes)
{
	struct buf plain = BUF_INIT;
	const char *kept;

	text_add_plain(&plain, text_or(text, ""));
	if (plain.len)
		buf_remove(&plain, 0, strspn(plain.data, "\r\n"));
	while (plain.len && ascii_is_space(plain.data[plain.len - 1]))
		buf_truncate(&plain, plain.len - 1);
	text_shorten(&plain, max_bytes);
	kept = arena_strdup(&findings->memory, buf_text_or_null(&plain));
	buf_release(&plain);
	return kept;
}

static size_t trace_room(const struct findings *findings)
{
	return findings->keep_all ? TRACE_BYTES_KEEPING_ALL : TRACE_BYTES;
}

/* The first trace of each cause has room of its own, so that a flood of one hides no other. */
static const char *keep_trace(struct findings *findings, const struct test_record *test)
{
	size_t room = trace_room(findings);

	if (!test->details)
		return NULL;
	if (test->red && test->signature &&
	    table_insert(&findings->traced_signatures, test->signature))
		room *= 2;
	if (findings->trace_bytes >= room) {
		findings->traces_dropped++;
		return NULL;
	}
	findings->trace_bytes += MIN(strlen(test->details), CASE_MAX_DETAILS_BYTES);
	return keep_output(findings, test->details, CASE_MAX_DETAILS_BYTES);
}

static size_t length_of(const char *text)
{
	return text ? strlen(text) : 0;
}

/* Tries have as much room again as traces, and go with a trace that has none. */
static bool has_room_for_tries(struct findings *findings, const struct test_record *test,
			       bool is_first)
{
	size_t room = trace_room(findings);

	if (findings->try_bytes >= (is_first ? 2 * room : room))
		return false;
	for (size_t i = 0; i < test->tries.count; i++) {
		const struct try_row *row = &test->tries.items[i];

		findings->try_bytes += sizeof(*row) + length_of(row->message) +
				       length_of(row->details) + length_of(row->output) +
				       row->attachments.count * SAVED_FILE_BYTES;
	}
	return true;
}

static struct try_rows keep_tries(struct findings *findings, struct try_rows tries)
{
	size_t count = MIN(tries.count, TEST_MAX_TRIES);
	struct try_row *rows = count ? arena_alloc(&findings->memory, count * sizeof(*rows)) : NULL;

	for (size_t i = 0; i < count; i++) {
		const struct try_row *given = &tries.items[i];
		struct try_row lean = *given;

		lean.message = lean.details = lean.output = NULL;
		rows[i] = *(struct try_row *)record_copy(&try_row_type, &lean, &findings->memory);
		rows[i].message = keep_output(findings, given->message, CASE_MAX_MESSAGE_BYTES);
		rows[i].details = keep_output(findings, given->details, CASE_MAX_DETAILS_BYTES);
		rows[i].output = keep_output(findings, given->output, CASE_MAX_OUTPUT_BYTES);
	}
	return (struct try_rows){ rows, count };
}

static const char *id_of(const struct test_record *test)
{
	return text_or(test->id, text_or(test->name, "(no name)"));
}

static void keep_test(struct findings *findings, const struct test_record *test,
		      enum standing standing)
{
	struct test_record lean = *test, *kept;
	size_t causes = findings->traced_signatures.count;
	int64_t dropped = findings->traces_dropped;
	const char *details;

	lean.id = id_of(test);
	lean.name = lean.classname = lean.message = lean.details = NULL;
	details = keep_trace(findings, test);
	lean.tries.count = 0;
	kept = record_copy(&test_type, &lean, &findings->memory);
	if (findings->traces_dropped == dropped &&
	    has_room_for_tries(findings, test, findings->traced_signatures.count > causes))
		kept->tries = keep_tries(findings, test->tries);
	kept->more_tries = number_sum(MAX(test->more_tries, 0),
				      (int64_t)(test->tries.count - kept->tries.count));
	kept->details = details;
	kept->message = keep_output(findings, test->message, CASE_MAX_MESSAGE_BYTES);
	*VECTOR_PUSH(findings->tests[standing]) = kept;
}

static uint32_t find_quiet_kind(struct findings *findings, const struct test_record *test)
{
	buf_clear(&findings->kind);
	record_encode(&findings->kind, &test_type,
		      &(struct test_record){ .verdict = test->verdict,
					     .ran_in = test->ran_in,
					     .skips = test->skips });
	return (uint32_t)table_add(&findings->quiet_kinds, findings->kind.data, findings->kind.len,
				   NULL);
}

static void keep_quiet_test(struct findings *findings, const struct test_record *test)
{
	*VECTOR_PUSH(findings->quiet) = (struct quiet_test){
		.id = arena_strdup(&findings->memory, id_of(test)),
		.file = arena_strdup(&findings->memory, test->file),
		.message = keep_output(findings, test->message, CASE_MAX_MESSAGE_BYTES),
		.line = test->line,
		.seconds = test->mean_seconds.known ? test->mean_seconds : test->seconds,
		.kind = find_quiet_kind(findings, test),
	};
}

static enum stage_use take_test(const void *record, void *context)
{
	const struct test_record *test = record;
	struct findings *findings = context;

	findings->red_flaky += test->red && test->verdict == VERDICT_FLAKY;
	if (test->red && test->cause == CAUSE_KNOWN_FLAKY)
		keep_test(findings, test, STANDING_KNOWN_FLAKE);
	else if (test->red && test->cause == CAUSE_BROKEN_ON_BASE)
		keep_test(findings, test, STANDING_BROKEN_ON_BASE);
	else if (test->red)
		keep_test(findings, test, STANDING_NEW);
	else if (test->verdict >= VERDICT_FLAKY)
		keep_test(findings, test,
			  test->quarantined ? STANDING_QUARANTINED : STANDING_FLAKY);
	else if (findings->keep_all && test->flaky_runs.value > 0)
		keep_test(findings, test, STANDING_FLAKY_BEFORE);
	else if (findings->keep_all)
		keep_quiet_test(findings, test);
	return STAGE_PASS;
}

static void add_count(int64_t *sum, int64_t count)
{
	*sum = number_sum(*sum, MAX(count, 0));
}

static enum stage_use take_summary(const void *record, void *context)
{
	const struct summary_record *part = record;
	struct findings *findings = context;
	struct summary_record *sum = &findings->summary;

	findings->summaries++;
	findings->told_incomplete |= !part->complete || part->result == RESULT_INCOMPLETE;
	findings->any_red_counts |=
		part->result == RESULT_FAIL &&
		(!texts_contain(part->fail_on, "new") || texts_contain(part->fail_on, "red"));
	sum->result = MAX(sum->result, part->result);
	add_count(&sum->tests, part->tests);
	add_count(&sum->passed, part->passed);
	add_count(&sum->failed, part->failed);
	add_count(&sum->errored, part->errored);
	add_count(&sum->crashed, part->crashed);
	add_count(&sum->flaky, part->flaky);
	add_count(&sum->skipped, part->skipped);
	add_count(&sum->cases, part->cases);
	add_count(&sum->red, part->red);
	add_count(&sum->quarantined, part->quarantined);
	if (part->seconds.known)
		sum->seconds = known_real(sum->seconds.value + part->seconds.value);
	sum->past_runs = MAX(sum->past_runs, part->past_runs);
	if (!sum->base_branch)
		sum->base_branch = arena_strdup(&findings->memory, part->base_branch);
	return STAGE_PASS;
}

/* The run is the first that a current record names; its attempt is the latest. */
static void note_origin(struct findings *findings, const struct origin *origin)
{
	struct origin *run = &findings->origin;

	if (origin->past)
		return;
	if (!run->run_id && !run->sha && (origin->run_id || origin->sha))
		*run = *(struct origin *)record_copy(&origin_type, origin, &findings->memory);
	if (origin->run_id == run->run_id)
		run->attempt = MAX(run->attempt, origin->attempt);
}

static enum stage_use take_report(const void *record, void *context)
{
	const struct report_record *report = record;
	struct findings *findings = context;

	note_origin(findings, &report->origin);
	if (!report->origin.past)
		totals_add(report->origin.superseded ? &findings->earlier_totals
						     : &findings->totals,
			   report);
	return STAGE_PASS;
}

static enum stage_use take_recent_run(const void *record, void *context)
{
	struct findings *findings = context;

	if (findings->keep_all)
		*VECTOR_PUSH(findings->recent_runs) =
			record_copy(&recent_run_type, record, &findings->memory);
	return STAGE_PASS;
}

static enum stage_use take_job(const void *record, void *context)
{
	note_origin(context, &((const struct job_record *)record)->origin);
	return STAGE_PASS;
}

static enum stage_use take_gate(const void *record, void *context)
{
	struct findings *findings = context;

	*VECTOR_PUSH(findings->gates) = record_copy(&gate_type, record, &findings->memory);
	return STAGE_PASS;
}

static enum stage_use take_rerun(const void *record, void *context)
{
	struct findings *findings = context;

	if (((const struct rerun_record *)record)->flaky)
		findings->still_disabled++;
	else
		*VECTOR_PUSH(findings->reenabled) =
			record_copy(&rerun_type, record, &findings->memory);
	return STAGE_PASS;
}

static enum stage_use take_release(const void *record, void *context)
{
	struct findings *findings = context;

	*VECTOR_PUSH(findings->releases) = record_copy(&release_type, record, &findings->memory);
	return STAGE_PASS;
}

static enum stage_use take_change(const void *record, void *context)
{
	struct findings *findings = context;
	const struct change_record *change = record_copy(&change_type, record, &findings->memory);
	struct change_list *list =
		change->change == CHANGE_ADDED ? &findings->added : &findings->removed;

	*VECTOR_PUSH(*list) = change;
	return STAGE_PASS;
}

static enum stage_use take_slow(const void *record, void *context)
{
	struct findings *findings = context;

	if (((const struct slow_record *)record)->kind != SLOW_SLOWEST)
		*VECTOR_PUSH(findings->slower) = record_copy(&slow_type, record, &findings->memory);
	return STAGE_PASS;
}

double coverage_percent(const struct coverage_record *file)
{
	return file->lines.value > 0 ? 100.0 * (double)file->covered / (double)file->lines.value
				     : 0;
}

double coverage_change(const struct coverage_record *file)
{
	if (!file->base_percent.known || file->lines.value <= 0)
		return 0;
	return coverage_percent(file) - file->base_percent.value;
}

static enum stage_use take_coverage(const void *record, void *context)
{
	struct coverage_record lean = *(const struct coverage_record *)record;
	bool moved = fabs(coverage_change(&lean)) >= LEAST_COVERAGE_CHANGE;
	struct findings *findings = context;
	const struct coverage_record *kept;

	if (!lean.path || !(findings->keep_all || moved || lean.diff_missing || lean.lost))
		return STAGE_PASS;
	lean.functions.count = 0;
	if (!findings->keep_all)
		lean.diff_source.count = 0;
	kept = record_copy(&coverage_type, &lean, &findings->memory);
	if (findings->keep_all)
		*VECTOR_PUSH(findings->files) = kept;
	if (moved)
		*VECTOR_PUSH(findings->moved) = kept;
	if (kept->diff_missing)
		*VECTOR_PUSH(findings->untested) = kept;
	if (kept->lost)
		*VECTOR_PUSH(findings->lost) = kept;
	return STAGE_PASS;
}

/* Two exports may share files, so their totals cannot be added: the last one stands. */
static enum stage_use take_coverage_summary(const void *record, void *context)
{
	struct findings *findings = context;

	if (((const struct coverage_summary_record *)record)->files > 0)
		findings->coverage = record_copy(&coverage_summary_type, record, &findings->memory);
	return STAGE_PASS;
}

struct stage_reader findings_reader(struct findings *findings)
{
	static const struct stage_handler handlers[] = {
		{ &test_type, take_test },
		{ &summary_type, take_summary },
		{ &report_type, take_report },
		{ &recent_run_type, take_recent_run },
		{ &job_type, take_job },
		{ &gate_type, take_gate },
		{ &rerun_type, take_rerun },
		{ &release_type, take_release },
		{ &change_type, take_change },
		{ &slow_type, take_slow },
		{ &coverage_type, take_coverage },
		{ &coverage_summary_type, take_coverage_summary },
		{ NULL, NULL },
	};

	return (struct stage_reader){ .handlers = handlers, .context = findings };
}

void findings_add(struct findings *findings, const struct record_type *type, const void *record)
{
	for (const struct stage_handler *at = findings_reader(findings).handlers; at->type; at++)
		if (at->type == type)
			at->take(record, findings);
}

void findings_add_problem(const struct problem_record *problem, bool own, void *context)
{
	struct findings *findings = context;
	struct problem_list *list =
		problem->level == LEVEL_ERROR ? &findings->errors : &findings->warnings;

	(void)own;
	findings->excused |= problem->lowered;
	*VECTOR_PUSH(*list) = record_copy(&problem_type, problem, &findings->memory);
}

bool findings_have_past(const struct findings *findings)
{
	return findings->summary.past_runs || findings->tests[STANDING_KNOWN_FLAKE].count ||
	       findings->tests[STANDING_BROKEN_ON_BASE].count;
}

void findings_release(struct findings *findings)
{
	for (size_t i = 0; i < STANDING_COUNT; i++)
		free(findings->tests[i].items);
	free(findings->errors.items);
	free(findings->warnings.items);
	problem_groups_release(&findings->error_groups);
	for (size_t i = 0; i < FIGURES; i++)
		problem_groups_release(&findings->warning_groups[i]);
	free(findings->gates.items);
	free(findings->groups.items);
	free(findings->quiet.items);
	free(findings->recent_runs.items);
	free(findings->reenabled.items);
	free(findings->releases.items);
	free(findings->added.items);
	free(findings->removed.items);
	free(findings->slower.items);
	free(findings->files.items);
	free(findings->untested.items);
	free(findings->lost.items);
	free(findings->moved.items);
	buf_release(&findings->hints);
	buf_release(&findings->kind);
	totals_release(&findings->totals);
	totals_release(&findings->earlier_totals);
	table_release(&findings->quiet_kinds);
	table_release(&findings->traced_signatures);
	arena_release(&findings->memory);
}
