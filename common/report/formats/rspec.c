/* The JSON of rspec --format json. */
#include "report/format.h"
#include "report/reader_json.h"

/* It shares standard output with the examples and with the dots of other formatters. */
#define OPENING "{\"version\":\""

struct rspec {
	struct reader reader;
	bool has_examples;
	json_t *totals; /* The document's other members. */
};

static const struct outcome outcomes[] = {
	{ "passed", CASE_PASSED },
	{ "failed", CASE_FAILED },
	{ "pending", CASE_SKIPPED },
	{ NULL, CASE_ERRORED },
};

/* "./spec/cart_spec.rb" gives "spec.cart_spec", as in RSpec's JUnit, so both give one id. */
static const char *class_of(struct case_builder *builder, const char *file)
{
	char *class = arena_strdup(&builder->memory, file + strspn(file, "./"));

	if (text_ends_with(class, ".rb"))
		class[strlen(class) - strlen(".rb")] = '\0';
	for (char *at = class; (at = strchr(at, '/'));)
		*at = '.';
	return class;
}

static void add_example(const json_t *example, void *context)
{
	struct reader *reader = context;
	struct case_record *record = reader_open(reader);
	struct case_builder *builder = reader->builder;
	const json_t *exception = json_object_get(example, "exception");
	const char *id = json_get_text(example, "id");
	/* A shared example lies in another file than the spec that runs it, which its id names. */
	const char *spec = id ? arena_strndup(&builder->memory, id, strcspn(id, "[")) : NULL;

	record->name = json_get_text(example, "full_description");
	record->file = json_get_text(example, "file_path");
	record->line = json_get_whole(example, "line_number");
	record->classname = class_of(builder, text_or(spec, text_or(record->file, "")));
	if (!text_equals(spec, record->file))
		record->suite = spec;
	record->status = outcome_status(outcomes, json_get_text(example, "status"));
	record->seconds = json_get_real(example, "run_time");
	builder->execution.type = json_get_text(exception, "class");
	json_add_lines(builder, BUILDER_MESSAGE, example, "pending_message");
	json_add_lines(builder, BUILDER_MESSAGE, exception, "message");
	json_add_lines(builder, BUILDER_DETAILS, exception, "message");
	json_add_lines(builder, BUILDER_DETAILS, exception, "backtrace");
	reader_choose_batch_of_namesakes(reader, case_status_is_bad(record->status));
	reader_submit(reader);
}

static int take_member(struct json_pull *in, const char *key)
{
	struct rspec *rspec = in->context;

	if (!text_equals(key, "examples"))
		return json_keep_member(in, key, &rspec->totals);
	rspec->has_examples = true;
	return json_read_objects(in, add_example);
}

/* Their texts stand among the run's other messages. */
static void add_errors_outside(struct reader *reader, const json_t *messages, int64_t count)
{
	for (size_t i = 0; i < json_array_size(messages); i++) {
		const char *message = text_or(json_string_value(json_array_get(messages, i)), "");

		if (!text_starts_with(text_skip_space(message), "An error occurred"))
			continue;
		reader_add_error(reader, NULL, message);
		if (text_contains(message, "occurred while loading") ||
		    text_contains(message, "in a `before(:suite)` hook"))
			report_unfinished(reader->report, "RSpec stopped before its examples");
		count--;
	}
	if (count > 0)
		reader_add_error(reader, NULL, "An error occurred outside of examples");
}

static void end_document(bool whole, void *context)
{
	struct rspec *rspec = context;
	const json_t *summary = json_object_get(rspec->totals, "summary");

	add_errors_outside(&rspec->reader, json_object_get(rspec->totals, "messages"),
			   json_get_whole(summary, "errors_outside_of_examples_count"));
	rspec->reader.claims_failures = whole && json_get_whole(summary, "failure_count");
	reader_check_claims(&rspec->reader);
	reader_begin_batch(&rspec->reader);
	json_decref(rspec->totals);
	rspec->totals = NULL;
}

static int rspec_read(struct source *source, struct report *report, struct error *err)
{
	struct rspec rspec = { .reader.report = report };
	struct json_pull in = { .source = source, .err = err, .context = &rspec };
	int rc = json_read_printed(&in, OPENING, take_member, end_document);

	if (!rc && !rspec.has_examples)
		rc = error_set(err, "it has no list of examples");
	return reader_finish(&rspec.reader, rc, err);
}

static bool rspec_detect(const struct file_head *head)
{
	static const char *const keys[] = { "version", "seed",	  "messages",	  "examples",
					    "profile", "summary", "summary_line", NULL };
	const char *end = head->text + head->len, *printed = file_head_find_in_log(head, OPENING);

	if (printed && text_contains(printed, ",\"examples\":[{\"id\":\""))
		return true;
	for (const char *at = NULL; (at = file_head_next_object(head, at));)
		if (file_head_string_is(text_skip_space(at + 1), keys))
			return file_head_member(at, end, "full_description") ||
			       (file_head_member(at, end, "example_count") &&
				file_head_member(at, end, "examples")) ||
			       (file_head_member(at, end, "messages") &&
				text_contains(at, "\"\\nAn error occurred "));
	return false;
}

static bool rspec_wrote(const struct xml_element *root)
{
	return text_starts_with(xml_attr(root, "name"), "rspec");
}

const struct report_format rspec_format = {
	.name = "rspec", .detect = rspec_detect, .read = rspec_read, .wrote_junit = rspec_wrote
};
