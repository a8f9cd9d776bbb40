/* The Common Test Report Format. */
#include "report/format.h"
#include "report/reader_json.h"

#define SUITE_SEPARATOR " > "

struct ctrf {
	struct reader reader;
	bool has_tests;
	struct buf text;
};

static const struct outcome outcomes[] = {
	{ "passed", CASE_PASSED },   { "failed", CASE_FAILED }, { "skipped", CASE_SKIPPED },
	{ "pending", CASE_SKIPPED }, { "other", CASE_SKIPPED }, { NULL, CASE_ERRORED },
};

/* What the runner itself said of a test that is "other". */
static const struct outcome raw_outcomes[] = {
	{ "timedOut", CASE_FAILED }, { "timeout", CASE_FAILED }, { "error", CASE_ERRORED },
	{ "errored", CASE_ERRORED }, { "broken", CASE_ERRORED }, { NULL, CASE_SKIPPED },
};

/* Adds a value that is not an object as text, and a list's items with separator between them. */
static void add_joined(struct buf *out, const json_t *value, const char *separator)
{
	size_t count = json_is_array(value) ? json_array_size(value) : 1;

	for (size_t i = 0; i < count; i++) {
		const json_t *item = json_is_array(value) ? json_array_get(value, i) : value;

		if (out->len && !text_equals(json_string_value(item), ""))
			buf_puts(out, separator);
		if (json_is_integer(item))
			number_add_int(out, json_integer_value(item));
		else if (json_is_real(item))
			number_add_real(out, json_real_value(item));
		else if (json_is_boolean(item))
			buf_puts(out, json_is_true(item) ? "true" : "false");
		else
			buf_puts(out, json_string_value(item));
	}
}

static const char *joined(struct ctrf *ctrf, const json_t *value, const char *separator)
{
	buf_clear(&ctrf->text);
	add_joined(&ctrf->text, value, separator);
	return buf_text(&ctrf->text);
}

static void add_properties(struct ctrf *ctrf, json_t *object)
{
	const char *name;
	json_t *value;

	json_object_foreach(object, name, value)
		case_builder_add_property(ctrf->reader.builder, name, joined(ctrf, value, ", "));
}

/* Opens a builder for a test, or for one attempt at it. */
static struct case_record *open_execution(struct ctrf *ctrf, const json_t *test, const json_t *run)
{
	struct case_record *record = reader_open(&ctrf->reader);
	struct case_builder *builder = ctrf->reader.builder;

	record->name = json_get_text(test, "name");
	record->classname = case_builder_keep(
		builder, joined(ctrf, json_object_get(test, "suite"), SUITE_SEPARATOR));
	record->file = json_get_text(test, "filePath");
	record->line = json_get_whole(test, "line");
	record->status = outcome_status(outcomes, json_get_text(run, "status"));
	record->seconds = seconds_from_ms(json_get_real(run, "duration"));
	json_add_lines(builder, BUILDER_MESSAGE, run, "message");
	json_add_lines(builder, BUILDER_DETAILS, run, "trace");
	json_add_lines(builder, BUILDER_OUT, run, "stdout");
	json_add_lines(builder, BUILDER_ERR, run, "stderr");
	json_add_items(builder, BUILDER_ATTACHMENTS, json_object_get(run, "attachments"), "path");
	return record;
}

/* The list may end in the test's last attempt, which the entry itself stands for. */
static int64_t add_attempts(struct ctrf *ctrf, const json_t *test, int64_t retries)
{
	const json_t *attempts = json_object_get(test, "retryAttempts");
	size_t count = MIN(json_array_size(attempts), READER_MAX_RETRIES);
	int64_t added = 0;

	for (size_t i = 0; i < count && (retries <= 0 || added < retries); i++) {
		struct case_record *attempt =
			open_execution(ctrf, test, json_array_get(attempts, i));

		attempt->retried = case_status_is_bad(attempt->status);
		added += attempt->retried;
		if (attempt->retried)
			reader_submit(&ctrf->reader);
		else
			reader_drop(&ctrf->reader);
	}
	return added;
}

static void add_test(const json_t *test, void *context)
{
	struct ctrf *ctrf = context;
	struct reader *reader = &ctrf->reader;
	const char *raw = json_get_text(test, "rawStatus"),
		   *browser = json_get_text(test, "browser");
	int64_t retries = MAX(json_get_whole(test, "retries"), json_get_whole(test, "retry")),
		shown;
	struct case_record *record;

	buf_set(&ctrf->text, browser);
	buf_puts(&ctrf->text, json_get_text(test, "device"));
	reader_choose_batch(reader, buf_text_or_null(&ctrf->text));
	shown = add_attempts(ctrf, test, retries);
	record = open_execution(ctrf, test, test);
	if (!shown && record->status != CASE_SKIPPED)
		reader_add_retries(reader, record, MAX(retries, json_get_flag(test, "flaky")));
	if (text_equals(json_get_text(test, "status"), "other"))
		record->status = outcome_status(raw_outcomes, raw);
	if (text_equals(raw, "interrupted"))
		report_unfinished(reader->report, "%s was interrupted",
				  text_or(record->name, "a test"));
	record->xfail = record->status == CASE_SKIPPED && text_contains(raw, "xfail");
	json_add_items(reader->builder, BUILDER_LABELS, json_object_get(test, "tags"), NULL);
	if (browser)
		case_builder_add_property(reader->builder, "browser", browser);
	add_properties(ctrf, json_object_get(test, "labels"));
	add_properties(ctrf, json_object_get(test, "parameters"));
	reader_submit(reader);
}

static int take_in_results(struct json_pull *in, const char *key)
{
	struct ctrf *ctrf = in->context;
	json_t *value;

	if (text_equals(key, "tests")) {
		ctrf->has_tests = true;
		return json_read_objects(in, add_test);
	}
	value = json_pull_value(in);
	if (text_equals(key, "summary"))
		ctrf->reader.claims_failures |= json_get_whole(value, "failed") > 0;
	json_decref(value);
	return value ? 0 : -1;
}

static int take_member(struct json_pull *in, const char *key)
{
	return text_equals(key, "results") ? json_pull_object(in, take_in_results)
					   : json_pull_skip(in);
}

static void end_document(bool whole, void *context)
{
	struct ctrf *ctrf = context;

	if (whole)
		reader_check_claims(&ctrf->reader);
	reader_begin_batch(&ctrf->reader);
}

static int ctrf_read(struct source *source, struct report *report, struct error *err)
{
	struct ctrf ctrf = { .reader.report = report };
	struct json_pull in = { .source = source, .err = err, .context = &ctrf };
	int rc = json_read_documents(&in, take_member, end_document);

	if (!rc && !ctrf.has_tests)
		rc = error_set(err, "it has no list at results.tests");
	buf_release(&ctrf.text);
	return reader_finish(&ctrf.reader, rc, err);
}

/* Early writers do not name the format. */
static bool ctrf_detect(const struct file_head *head)
{
	static const char *const names[] = { "CTRF", NULL };
	const char *start = file_head_next_object(head, NULL), *end = head->text + head->len;
	const char *results = start ? file_head_member(start, end, "results") : NULL;

	if (start && file_head_string_is(file_head_member(start, end, "reportFormat"), names))
		return true;
	if (!text_starts_with(results, "{"))
		return false;
	if (text_starts_with(file_head_member(results, end, "tests"), "["))
		return text_starts_with(file_head_member(results, end, "status"), "\"") ||
		       file_head_member(results, end, "passed");
	return text_starts_with(file_head_member(results, end, "tool"), "{") &&
	       text_starts_with(file_head_member(results, end, "summary"), "{") &&
	       !file_head_member(start, end, "$defs") &&
	       !file_head_member(start, end, "properties");
}

const struct report_format ctrf_format = {
	.name = "ctrf",
	.detect = ctrf_detect,
	.read = ctrf_read,
	.openings = { "{\"reportFormat\":\"CTRF\"", "{\"results\":{\"tool\":{" },
};
