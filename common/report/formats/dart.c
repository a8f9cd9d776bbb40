/* The events of Dart's and Flutter's JSON reporter. A test may fail after it has ended. */
#include <inttypes.h>

#include "report/format.h"
#include "report/formats/open_tests.h"
#include "report/reader_json.h"

#define ID_BYTES sizeof("-9223372036854775808")

struct suite {
	const char *path, *platform;
};

struct dart_test {
	struct case_builder builder;
	int64_t id;
	struct maybe_real started_ms;
};

struct dart {
	struct reader reader;
	bool started, done;
	struct table suites; /* By id. */
	struct arena memory;
	struct open_tests tests;
	struct open_tests late_errors; /* Builders, by the id of the test. */
	struct buf unended;
};

static const struct outcome outcomes[] = {
	{ "success", CASE_PASSED },
	{ "failure", CASE_FAILED },
	{ NULL, CASE_ERRORED },
};

static const char *id_text(char text[ID_BYTES], int64_t id)
{
	snprintf(text, ID_BYTES, "%" PRId64, id);
	return text;
}

static void take_suite(struct dart *dart, const json_t *given)
{
	char id[ID_BYTES];
	struct suite *suite = table_put(&dart->suites, id_text(id, json_get_whole(given, "id")));
	char *path = arena_strdup(&dart->memory, json_get_text(given, "path"));

	for (char *at = path; at && (at = strchr(at, '\\'));)
		*at = '/';
	*suite = (struct suite){ path,
				 arena_strdup(&dart->memory, json_get_text(given, "platform")) };
}

static void free_test(void *item, void *context)
{
	struct dart_test *test = item;

	(void)context;
	case_builder_release(&test->builder);
	free(test);
}

static void start_test(struct dart *dart, const json_t *event)
{
	const json_t *given = json_object_get(event, "test");
	/* Where a helper such as testWidgets() declared the test, its caller is the place. */
	bool has_root = json_get_text(given, "root_url") != NULL;
	const char *url = json_get_text(given, has_root ? "root_url" : "url");
	char id[ID_BYTES];
	const struct suite *suite =
		table_get(&dart->suites, id_text(id, json_get_whole(given, "suiteID")));
	struct dart_test *test;
	struct case_record *record;

	if (open_tests_get(&dart->tests, id_text(id, json_get_whole(given, "id"))))
		return;
	test = xcalloc(1, sizeof(*test));
	test->id = json_get_whole(given, "id");
	test->started_ms = json_get_real(event, "time");
	record = &test->builder.execution.record;
	record->name = case_builder_keep(&test->builder, json_get_text(given, "name"));
	record->message = case_builder_keep(
		&test->builder, json_get_text(json_object_get(given, "metadata"), "skipReason"));
	record->classname = record->file = suite ? suite->path : NULL;
	record->suite = suite ? suite->platform : NULL;
	if (record->file && text_ends_with(url, record->file))
		record->line = json_get_whole(given, has_root ? "root_line" : "line");
	open_tests_start(&dart->tests, id, test);
}

static void add_error(struct case_builder *builder, const json_t *event)
{
	struct case_record *record = &builder->execution.record;

	record->status =
		MAX(record->status, json_get_flag(event, "isFailure") ? CASE_FAILED : CASE_ERRORED);
	case_builder_add_text(builder, BUILDER_MESSAGE, json_get_text(event, "error"));
	case_builder_add_text(builder, BUILDER_DETAILS, json_get_text(event, "stackTrace"));
}

static void take_late_error(struct dart *dart, const char *id, const json_t *event)
{
	struct dart_test *late = open_tests_get(&dart->late_errors, id);

	if (!late) {
		late = xcalloc(1, sizeof(*late));
		open_tests_start(&dart->late_errors, id, late);
	}
	add_error(&late->builder, event);
}

/* The runner says "Retry: NAME" between the errors of one try and the start of the next. */
static void take_print(struct dart *dart, struct dart_test *test, const char *message)
{
	struct case_builder *builder = &test->builder;
	struct execution failed;

	if (!builder->execution.record.status ||
	    !text_equals(text_after(message, "Retry: "), builder->execution.record.name)) {
		case_builder_add_text(builder, BUILDER_OUT, message);
		return;
	}
	failed = *case_builder_complete(builder);
	failed.record.retried = true;
	reader_hold(&dart->reader, &failed, (uint64_t)test->id);
	for (size_t i = 0; i < BUILDER_TEXTS; i++)
		buf_clear(&builder->texts[i]);
	builder->execution.record.message = builder->execution.record.details = NULL;
	builder->execution.out = NULL;
	builder->execution.record.status = 0;
}

/* The runner makes tests of its own for loading a file and for a group's set-up and tear-down. */
static bool is_invented(const struct case_record *record)
{
	return (text_starts_with(record->name, "loading ") &&
		text_ends_with(record->name, ".dart")) ||
	       text_ends_with(record->name, "(setUpAll)") ||
	       text_ends_with(record->name, "(tearDownAll)");
}

static void end_test(struct dart *dart, struct dart_test *test, const json_t *event)
{
	struct case_record *record = &test->builder.execution.record;
	enum case_status status = outcome_status(outcomes, json_get_text(event, "result"));
	struct maybe_real ended_ms = json_get_real(event, "time");

	if (status != CASE_PASSED || !record->status)
		record->status = status;
	if (record->status == CASE_PASSED && json_get_flag(event, "skipped"))
		record->status = CASE_SKIPPED;
	if (ended_ms.known && test->started_ms.known)
		record->seconds =
			seconds_from_ms(known_real(ended_ms.value - test->started_ms.value));
	record->synthetic = json_get_flag(event, "hidden") ||
			    (case_status_is_bad(record->status) && is_invented(record));
	reader_hold(&dart->reader, case_builder_complete(&test->builder), (uint64_t)test->id);
	free_test(test, NULL);
}

static void release_test(struct execution *execution, uint64_t tag, void *context)
{
	struct dart *dart = context;
	struct case_record *record = &execution->record;
	char id[ID_BYTES];
	struct dart_test *late = open_tests_get(&dart->late_errors, id_text(id, (int64_t)tag));

	if (late && !case_status_is_bad(record->status)) {
		const struct case_record *error = &case_builder_complete(&late->builder)->record;

		record->status = error->status;
		record->message = error->message;
		record->details = error->details;
	}
	if (record->synthetic && !case_status_is_bad(record->status))
		return;
	reader_choose_batch(&dart->reader, record->suite);
	reader_add(&dart->reader, execution);
}

static void note_unended(void *item, void *context)
{
	struct dart_test *test = item;
	struct dart *dart = context;

	if (!dart->unended.len)
		buf_set(&dart->unended, text_or(test->builder.execution.record.name, "a test"));
	free_test(test, NULL);
}

static void end_run(struct dart *dart, bool whole)
{
	struct reader *reader = &dart->reader;

	open_tests_end_all(&dart->tests, note_unended, dart);
	reader_replay(reader, release_test);
	open_tests_end_all(&dart->late_errors, free_test, NULL);
	if (whole && dart->unended.len)
		report_unfinished(reader->report, "\"%s\" never ended", dart->unended.data);
	else if (whole && dart->started && !dart->done)
		report_unfinished(reader->report, "it has no \"done\" event with a result");
	reader_check_claims(reader);
	reader_begin_batch(reader);
	table_release(&dart->suites);
	arena_release(&dart->memory);
	buf_release(&dart->unended);
	dart->started = dart->done = false;
}

static void take_test_event(struct dart *dart, const json_t *event, const char *type)
{
	char id[ID_BYTES];
	struct dart_test *test =
		open_tests_get(&dart->tests, id_text(id, json_get_whole(event, "testID")));

	if (text_equals(type, "error") && !test)
		take_late_error(dart, id, event);
	else if (text_equals(type, "error"))
		add_error(&test->builder, event);
	else if (test && text_equals(type, "print"))
		take_print(dart, test, json_get_text(event, "message"));
	else if (test && text_equals(type, "testDone"))
		end_test(dart, open_tests_end(&dart->tests, id), event);
	else if (text_equals(type, "testDone"))
		report_unfinished(dart->reader.report, "test %s ends but never started", id);
}

static void take_event(const json_t *event, void *context)
{
	struct dart *dart = context;
	const char *type = json_get_text(event, "type");

	if (text_equals(type, "start") && json_object_get(event, "protocolVersion")) {
		if (dart->started)
			end_run(dart, true);
	} else if (text_equals(type, "suite")) {
		take_suite(dart, json_object_get(event, "suite"));
	} else if (text_equals(type, "testStart")) {
		start_test(dart, event);
	} else if (text_equals(type, "done")) {
		/* It is null if the runner was stopped. */
		dart->done = json_is_boolean(json_object_get(event, "success"));
		dart->reader.claims_failures = json_is_false(json_object_get(event, "success"));
	} else if (json_object_get(event, "testID")) {
		take_test_event(dart, event, type);
	} else {
		return;
	}
	dart->started = true;
}

static int dart_read(struct source *source, struct report *report, struct error *err)
{
	static const struct json_lines handlers = { take_event, NULL };
	struct dart dart = { .reader.report = report, .suites = TABLE_INIT(struct suite) };
	int rc = json_read_lines(source, &handlers, &dart, err);

	end_run(&dart, rc == 0);
	return reader_finish(&dart.reader, rc, err);
}

static bool dart_detect(const struct file_head *head)
{
	static const char *const start[] = { "start", NULL }, *const test[] = { "testStart", NULL };

	for (const char *at = NULL; (at = file_head_next_object(head, at));) {
		const char *end = at + strcspn(at, "\n"), *type = file_head_member(at, end, "type");

		if (file_head_member(at, end, "protocolVersion") &&
		    (file_head_member(at, end, "runnerVersion") ||
		     file_head_string_is(type, start)))
			return true;
		if (file_head_string_is(type, test) && file_head_member(at, end, "suiteID"))
			return true;
	}
	return false;
}

const struct report_format dart_format = {
	.name = "dart",
	.detect = dart_detect,
	.read = dart_read,
	.openings = { "{\"protocolVersion\":\"" },
};
