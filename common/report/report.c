#include <inttypes.h>

#include "report/case_cleanup.h"
#include "report/report_private.h"
#include "report/suite_marks.h"
#include "shards/bazel.h"
#include "shards/report_folder.h"
#include "stream/encode.h"

#define MAX_OUTPUT_BYTES ((size_t)1024 * 1024)
/* Most reports fit, and are spared the copies of a buffer that grows. */
#define FIRST_OUTPUT_BYTES ((size_t)384 * 1024)
#define MAX_UNFINISHED_SHOWN 20

struct report {
	const struct reading_request *request;
	struct reading_output output;
	struct arena memory;
	struct case_cleanup tidy;
	struct buf place;
	struct buf given_source, source; /* The latter is empty if the former needs no mending. */
	const struct report_record *part_with_attachments;
	struct folder_use evidence;
	size_t unfinished;
	bool lost_coverage;

	/* A file is one report, unless the marks of its suites make it several. */
	struct report_record part;
	bool part_is_marked;
	int64_t part_micros;

	bool is_try; /* All that went wrong in it was tried again. */
	struct buf folder;
	struct buf batch;
	int64_t batch_number;
	bool batch_in_xml;
	struct property_rows properties;
	struct arena properties_memory;
};

static void set_batch(struct report *report, int64_t number)
{
	report->batch_number = number;
	report->batch_in_xml = false;
	buf_set(&report->batch, report->part.token);
	buf_putc(&report->batch, '.');
	number_add_int(&report->batch, number);
}

/* A merged file gives every suite a configuration, and a folder if it had one. */
static void set_folder(struct report *report, const struct suite_marks *scope)
{
	struct buf *folder = &report->folder;

	buf_clear(folder);
	if (scope->token)
		buf_puts(folder, scope->folder);
	else
		report_folder_add(folder, report->request->known,
				  scope->config || report->request->config_is_fixed);
	if (scope->package)
		buf_printf(folder, "%s%s", folder->len ? "/" : "", scope->package);
}

struct report *report_new(const struct reading_request *request)
{
	struct report *report = xcalloc(1, sizeof(*report));

	report->request = request;
	report->output.xml.config_is_open = request->settings->config_is_open;
	report->tidy.root = request->settings->root;
	report->evidence = (struct folder_use){ .evidence = request->settings->evidence,
						.report = request->known,
						.is_late = request->is_second };
	report->part = *request->known;
	report->part.complete = true;
	report_folder_find_set(&report->part, request->config_is_fixed, &report->memory);
	report->is_try = bazel_is_try(request->known);
	set_folder(report, &(struct suite_marks){ 0 });
	set_batch(report, 0);
	buf_reserve(&report->output.records, FIRST_OUTPUT_BYTES);
	return report;
}

void report_free(struct report *report)
{
	if (!report)
		return;
	buf_release(&report->output.records);
	junit_writer_release(&report->output.xml);
	free(report->output.reports.items);
	free(report->output.problems.items);
	free(report->output.reasons.items);
	arena_release(&report->memory);
	arena_release(&report->properties_memory);
	case_cleanup_release(&report->tidy);
	buf_release(&report->place);
	buf_release(&report->given_source);
	buf_release(&report->source);
	free(report->output.attachments.items);
	folder_use_release(&report->evidence);
	buf_release(&report->folder);
	buf_release(&report->batch);
	free(report);
}

bool report_wants_output(const struct report *report)
{
	return report->request->settings->wants_xml;
}

void report_choose_batch(struct report *report, int64_t number)
{
	if (number != report->batch_number)
		set_batch(report, number);
}

const char *report_name(const struct report *report)
{
	return report->request->name;
}

static struct junit_writer *xml_of_batch(struct report *report)
{
	if (!report->batch_in_xml) {
		junit_writer_begin(&report->output.xml, &report->part, report->batch.data,
				   report->properties);
		junit_writer_mark_folder(&report->output.xml, buf_text_or_null(&report->folder));
	}
	report->batch_in_xml = true;
	return &report->output.xml;
}

static void keep_output_small(struct report *report)
{
	if (report->output.records.len + report->output.xml.done.len >= MAX_OUTPUT_BYTES)
		report->request->make_room(&report->output, report->request->context);
}

static void stamp(const struct report *report, struct case_record *record)
{
	const struct report_record *part = &report->part;

	record->batch = report->batch.data;
	record->folder = buf_text_or_null(&report->folder);
	record->retried |= report->is_try && case_status_is_bad(record->status);
	record->config = part->config;
	record->shard = part->shard;
	record->run_id = part->origin.run_id;
	record->attempt = part->origin.attempt;
	record->sha = part->origin.sha;
	record->superseded = part->origin.superseded;
	record->past = part->origin.past;
}

static void count(struct report *report, const struct case_record *record)
{
	struct report_record *part = &report->part;

	part->cases++;
	part->passed += record->status == CASE_PASSED;
	part->failed += case_status_is_bad(record->status);
	report->output.any_failed |= case_status_is_bad(record->status) && !record->retried;
	part->skipped += record->status == CASE_SKIPPED;
	part->seconds.known |= record->seconds.known;
	report->part_micros =
		number_sum(report->part_micros, number_to_micros(record->seconds.value));
}

/* A file's tests mostly come together, so the last answer is kept. */
static void find_source(struct report *report, struct case_record *record)
{
	if (!text_equals(record->file, report->given_source.data)) {
		buf_set(&report->given_source, record->file);
		failure_locator_find_file(report->request->settings->locator, record->file,
					  report_record_name(&report->part),
					  report->part.test_folder, &report->source);
		if (text_equals(record->file, report->source.data))
			buf_clear(&report->source);
	}
	if (!report->source.len)
		return;
	record->reported_file = record->file;
	record->inferred = true;
	record->file = report->source.data;
}

static void note_attachments(struct report *report, struct texts names)
{
	const struct report_record **part = &report->part_with_attachments;

	if (!*part || !text_equals((*part)->token, report->part.token))
		*part = record_copy(&report_type, &report->part, &report->memory);
	for (size_t i = 0; i < names.count && report->output.attachments.count < SAVED_FILES_MAX;
	     i++)
		*VECTOR_PUSH(report->output.attachments) =
			(struct wanted_file){ arena_strdup(&report->memory, names.items[i]),
					      *part };
}

static void add_record(struct report *report, struct case_record *record)
{
	if (record->file && !record->inferred && !record->past)
		find_source(report, record);
	if (case_status_is_bad(record->status)) {
		failure_locator_find(report->request->settings->locator, record,
				     report_record_name(&report->part), &report->place);
		if (record->attachments.count)
			note_attachments(report, record->attachments);
	} else {
		record->details = record->subtest = NULL;
		record->details_are_output = false;
	}
	record_encode(&report->output.records, &case_type, record);
}

void report_add(struct report *report, const struct execution *given)
{
	const struct reading_settings *settings = report->request->settings;
	struct execution execution = *given;
	struct case_record *record = &execution.record;

	if (record->synthetic && (report->part.origin.superseded || report->is_try))
		return;
	if (settings->evidence)
		folder_index_apply(&report->evidence, &execution);
	if (report->request->is_second)
		return;
	case_cleanup_execution(&report->tidy, &execution);
	if (settings->drops_output)
		case_cleanup_drop_output(&report->tidy, &execution);
	stamp(report, record);
	if (report->request->original)
		original_add(report->request->original, record);
	if (report->request->originals && originals_take(report->request->originals, record)) {
		report->part.copy = true;
		return;
	}
	count(report, record);
	if (report->request->divert) {
		report->request->divert(&execution, report->batch_number, report->properties,
					report->request->context);
		return;
	}
	if (settings->wants_xml)
		junit_writer_add(xml_of_batch(report), &execution);
	if (settings->wants_records)
		add_record(report, record);
	keep_output_small(report);
}

void report_add_attachments(struct report *report, const struct case_record *test)
{
	const struct report_record *part = &report->part;
	struct attachment_record record = { .name = test->name,
					    .classname = test->classname,
					    .file = test->file,
					    .config = part->config,
					    .shard = part->shard,
					    .origin = part->origin };

	if (!report->request->settings->wants_records)
		return;
	for (size_t i = 0; i < test->attachments.count; i++) {
		record.path = test->attachments.items[i];
		record_encode(&report->output.records, &attachment_type, &record);
	}
	keep_output_small(report);
}

void report_add_unrun(struct report *report, const char *id)
{
	const struct report_record *part = &report->part;
	struct unrun_record record = { id, part->config, part->shard, part->origin };

	if (!report->request->settings->wants_records || report->request->is_second ||
	    strlen(id) > CASE_MAX_NAME_BYTES)
		return;
	record_encode(&report->output.records, &unrun_type, &record);
	keep_output_small(report);
}

struct reading_output *report_output(struct report *report)
{
	return &report->output;
}

void report_add_suite_output(struct report *report, const char *suite, const char *out,
			     const char *err)
{
	if (report->request->settings->drops_output)
		return;
	junit_writer_add_output(xml_of_batch(report), suite, out, err);
	keep_output_small(report);
}

/*
 * It has the file's own origin: a merged file is incomplete even if its last part is superseded.
 * One with no reason only warns.
 */
static void add_problem(struct report *report, const char *kind, struct buf *message,
			struct buf *reason)
{
	const struct report_record *part = &report->part;
	struct problem_record problem = {
		.level = report->is_try || !reason ? LEVEL_WARNING : LEVEL_ERROR,
		.kind = kind,
		.path = text_or(report->request->archive, part->path),
		.config = part->config,
		.shard = part->shard,
		.origin = report->request->known->origin,
	};

	text_shorten(message, CASE_MAX_MESSAGE_BYTES);
	problem.message = message->data;
	*VECTOR_PUSH(report->output.problems) =
		record_copy(&problem_type, &problem, &report->memory);
	buf_release(message);
	if (!reason)
		return;
	text_shorten(reason, CASE_MAX_MESSAGE_BYTES);
	*VECTOR_PUSH(report->output.reasons) = arena_strdup(&report->memory, buf_text(reason));
	buf_release(reason);
}

void report_note_lost_coverage(struct report *report, const char *how)
{
	struct buf message = BUF_INIT;

	if (report->lost_coverage)
		return;
	report->lost_coverage = true;
	buf_printf(&message, "%s: %s", report->request->name, how);
	add_problem(report, "lost-coverage", &message, NULL);
}

void report_unfinished(struct report *report, const char *format, ...)
{
	struct buf message = BUF_INIT, reason = BUF_INIT;
	va_list args;

	report->part.complete = false;
	if (report->unfinished++ >= MAX_UNFINISHED_SHOWN)
		return;
	va_start(args, format);
	buf_vprintf(&reason, format, args);
	va_end(args);
	buf_printf(&message, "%s: the run did not finish: %s", report->request->name,
		   buf_text(&reason));
	add_problem(report, "unfinished-run", &message, &reason);
}

static void end_part(struct report *report)
{
	struct report_record *part = &report->part;

	/* A shard with no tests has still reported. */
	if (report_wants_output(report) && !part->cases && !part->copy)
		xml_of_batch(report);
	junit_writer_end(&report->output.xml);
	part->path = text_or(report->request->archive, part->path);
	part->seconds.value = number_from_micros(report->part_micros);
	*VECTOR_PUSH(report->output.reports) = record_copy(&report_type, part, &report->memory);
	if (report->request->settings->wants_records)
		record_encode(&report->output.records, &report_type, part);
	keep_output_small(report);
}

/* token has room for the part's, which is that of a batch's mark less its number. */
static struct report_record describe_part(const struct reading_request *request,
					  const struct suite_marks *scope, struct buf *token)
{
	struct report_record part = *request->known;
	struct origin *origin = &part.origin;

	if (scope->config && !request->config_is_fixed)
		part.config = text_or(scope->config, NULL);
	if (scope->shards) {
		part.shard = scope->shard;
		part.shards = scope->shards;
	}
	if (scope->token) {
		buf_add(token, scope->token, (size_t)(strrchr(scope->token, '.') - scope->token));
		part.token = buf_text(token);
	}
	part.plan = text_or(scope->plan, part.plan);
	part.runner = text_or(scope->runner, part.runner);
	part.ran_at = text_or(scope->ran_at, part.ran_at);
	part.test_runner = text_or(scope->test_runner, part.test_runner);
	part.test_folder = text_or(scope->test_folder, part.test_folder);
	part.test_target = text_or(scope->test_target, part.test_target);
	origin->run_id = scope->origin.run_id ? scope->origin.run_id : origin->run_id;
	origin->attempt = scope->origin.attempt ? scope->origin.attempt : origin->attempt;
	origin->sha = text_or(scope->origin.sha, origin->sha);
	origin->superseded |= scope->origin.superseded;
	origin->past |= scope->origin.past;
	part.complete = true;
	return part;
}

static bool is_same_part(const struct report_record *one, const struct report_record *other)
{
	return !text_compare(one->token, other->token) &&
	       !text_compare(one->config, other->config) && !text_compare(one->plan, other->plan) &&
	       !text_compare(one->runner, other->runner) &&
	       !text_compare(one->test_folder, other->test_folder) &&
	       !text_compare(one->ran_at, other->ran_at) && one->shard == other->shard &&
	       one->shards == other->shards && one->origin.run_id == other->origin.run_id &&
	       one->origin.attempt == other->origin.attempt &&
	       !text_compare(one->origin.sha, other->origin.sha) &&
	       one->origin.superseded == other->origin.superseded &&
	       one->origin.past == other->origin.past;
}

static void keep_properties(struct report *report, struct property_rows properties)
{
	struct case_record holder = { .properties = properties };
	const struct case_record *copy;

	arena_reset(&report->properties_memory);
	copy = properties.count ? record_copy(&case_type, &holder, &report->properties_memory)
				: &holder;
	report->properties = copy->properties;
}

void report_enter(struct report *report, const struct suite_marks *scope)
{
	struct buf token = BUF_INIT;
	struct report_record part = describe_part(report->request, scope, &token);

	if (!is_same_part(&part, &report->part)) {
		if (scope->token) {
			part.shard_folder = scope->shard_folder;
			part.shard_set = scope->shard_set;
		} else {
			report_folder_find_set(&part,
					       scope->config || report->request->config_is_fixed,
					       &report->memory);
		}
		/* Until its first mark or case, a file has not said which report it is. */
		if (report->part_is_marked || report->part.cases)
			end_part(report);
		else
			part.complete = report->part.complete;
		report->part =
			*(struct report_record *)record_copy(&report_type, &part, &report->memory);
		report->part_micros = 0;
		buf_clear(&report->given_source);
	}
	report->part_is_marked = scope->marked;
	keep_properties(report, scope->properties);
	set_folder(report, scope);
	set_batch(report, scope->batch);
	buf_release(&token);
}

struct reading_output *report_finish(struct report *report, const char *damage)
{
	struct buf message = BUF_INIT;

	if (damage) {
		report->part.complete = false;
		buf_printf(&message, "%s: %s; %" PRId64 " case%s before that %s kept",
			   report->request->name, damage, report->part.cases,
			   text_plural(report->part.cases), report->part.cases == 1 ? "is" : "are");
		add_problem(report, "damaged-report", &message, &message);
	}
	end_part(report);
	return &report->output;
}
