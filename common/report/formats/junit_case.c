#include "report/formats/junit_case.h"

#include "report/junit_marks.h"
#include "report/reader.h"

void junit_case_release(struct junit_case *reading)
{
	case_builder_release(&reading->builder);
	case_builder_release(&reading->failed_try);
	buf_release(&reading->attributes);
	buf_release(&reading->property_text);
	table_release(&reading->groups);
}

/* A "status" of "run", and many another word, says nothing of the outcome. */
static enum case_status status_from_word(const char *word, enum case_status otherwise)
{
	static const struct {
		const char *word;
		enum case_status status;
	} words[] = {
		{ "fail", CASE_FAILED },	{ "failed", CASE_FAILED },
		{ "failure", CASE_FAILED },	{ "error", CASE_ERRORED },
		{ "errored", CASE_ERRORED },	{ "notrun", CASE_SKIPPED },
		{ "disabled", CASE_SKIPPED },	{ "skipped", CASE_SKIPPED },
		{ "ignored", CASE_SKIPPED },	{ "pending", CASE_SKIPPED },
		{ "suppressed", CASE_SKIPPED },
	};

	for (size_t i = 0; !case_status_is_bad(otherwise) && i < ARRAY_LEN(words); i++)
		if (text_equals_nocase(word, words[i].word))
			return words[i].status;
	return otherwise;
}

static bool parse_line(const char *text, int64_t *line)
{
	if (number_parse_int(text, line) && *line >= 0 && *line < INT32_MAX)
		return true;
	*line = 0;
	return false;
}

static struct case_record *begin(struct junit_case *reading, const struct junit_context *context)
{
	struct case_record *record = &reading->builder.execution.record;

	case_builder_reset(&reading->builder);
	reading->in_try = reading->has_tries = reading->nameless = false;
	reading->passed_at_last = reading->may_fail = reading->explains_claim = false;
	reading->property = NULL;
	record->suite = context->suite;
	record->project = context->project;
	record->file = context->file;
	record->status = CASE_PASSED;
	return record;
}

void junit_case_begin(struct junit_case *reading, const struct xml_element *element,
		      const struct junit_context *context)
{
	struct case_record *record = begin(reading, context);
	const char *line = NULL;

	xml_keep_values(element, &reading->attributes);
	reading->nameless = true;
	for (size_t i = 0; i < element->attribute_count; i++) {
		const char *name = element->attributes[i].name,
			   *value = element->attributes[i].value;

		if (text_is(name, "name")) {
			record->name = text_or(value, NULL);
			reading->nameless = false;
		} else if (text_is(name, "classname")) {
			record->classname = text_or(value, NULL);
		} else if (text_is(name, "time")) {
			record->seconds = number_parse_seconds(value);
		} else if (text_is(name, "file") || text_is(name, "filepath")) {
			record->file = text_or(value, record->file);
		} else if (text_is(name, "line") || text_is(name, "lineno")) {
			line = value;
		} else if (text_is(name, "status") || text_is(name, "result")) {
			record->status = status_from_word(value, record->status);
		} else if (text_is(name, "flaky")) {
			reading->passed_at_last = context->counts_flakes && text_is(value, "true");
		}
	}
	if (junit_dialect_never_started(element, context))
		record->status = CASE_SKIPPED;
	junit_dialect_correct_names(record, context, parse_line(line, &record->line));
}

static enum case_status bad_status(const struct xml_element *element, bool is_error)
{
	if (text_equals(xml_attr(element, "type"), MARK_CRASHED))
		return CASE_CRASHED;
	return is_error ? CASE_ERRORED : CASE_FAILED;
}

/* Of several such elements, the first with a message gives it, and all give their text. */
static void open_outcome(struct case_builder *builder, const struct xml_element *element)
{
	struct execution *execution = &builder->execution;
	const char *message = xml_attr(element, "message");

	if (builder->texts[BUILDER_MESSAGE].len)
		case_builder_add_text(builder, BUILDER_DETAILS, message);
	else
		case_builder_add_text(builder, BUILDER_MESSAGE, message);
	execution->type =
		text_or(execution->type, case_builder_keep(builder, xml_attr(element, "type")));
	case_builder_capture_into(builder, BUILDER_DETAILS);
}

static void open_bad(struct case_builder *builder, const struct xml_element *element, bool is_error)
{
	struct case_record *record = &builder->execution.record;
	enum case_status status = bad_status(element, is_error);
	const char *file = xml_attr(element, "file");

	if (record->status == CASE_SKIPPED) {
		buf_clear(&builder->texts[BUILDER_MESSAGE]);
		buf_clear(&builder->texts[BUILDER_DETAILS]);
		builder->execution.type = NULL;
		record->xfail = false;
	}
	record->status = MAX(record->status, status);
	/* Passing executions do not have this place, so it must stay out of the identity. */
	if (!record->file && file && *file) {
		record->file = case_builder_keep(builder, file);
		parse_line(xml_attr(element, "line"), &record->line);
		record->inferred = true;
	}
	open_outcome(builder, element);
}

void junit_case_begin_stray(struct junit_case *reading, const struct xml_element *element,
			    const struct junit_context *context)
{
	struct case_record *record = begin(reading, context);

	record->name = READER_OUTSIDE_TESTS;
	record->synthetic = true;
	open_bad(&reading->builder, element, text_equals(element->name, "error"));
}

static void open_skipped(struct junit_case *reading, const struct xml_element *element)
{
	struct case_builder *builder = &reading->builder;
	struct case_record *record = &builder->execution.record;
	const char *type = xml_attr(element, "type");

	reading->may_fail |= junit_dialect_allows_failure(element);
	if (case_status_is_bad(record->status))
		return;
	record->status = CASE_SKIPPED;
	record->xfail |= text_equals(type, "pytest.xfail") || text_equals_nocase(type, "xfail");
	open_outcome(builder, element);
}

/* The status of a failed try, or 0 for any other element. */
static enum case_status try_status(const struct xml_element *element)
{
	const char *rest = text_after(element->name, "flaky");

	if (text_equals(element->name, "rerun"))
		return CASE_FAILED;
	if (!rest)
		rest = text_after(element->name, "rerun");
	if (text_equals(rest, "Failure") || text_equals(rest, "Error"))
		return bad_status(element, *rest == 'E');
	return 0;
}

static void open_try(struct junit_case *reading, const struct xml_element *element,
		     enum case_status status)
{
	const struct case_record *whole = &reading->builder.execution.record;

	case_builder_reset(&reading->failed_try);
	reading->failed_try.execution.record = (struct case_record){
		.name = whole->name,
		.classname = whole->classname,
		.file = whole->file,
		.line = whole->line,
		.suite = whole->suite,
		.status = status,
		.seconds = number_parse_seconds(xml_attr(element, "time")),
		.retried = true,
		.synthetic = whole->synthetic,
		.project = whole->project,
		.reported_class = whole->reported_class,
		.node_id = whole->node_id,
		.inferred = whole->inferred,
	};
	reading->in_try = reading->has_tries = true;
	open_outcome(&reading->failed_try, element);
}

static void open_failure(struct junit_case *reading, const struct xml_element *element,
			 bool is_error)
{
	reading->explains_claim = true;
	if (reading->passed_at_last)
		open_try(reading, element, bad_status(element, is_error));
	else if (!is_error || !junit_dialect_is_remark(element))
		open_bad(&reading->builder, element, is_error);
}

static void add_labels(struct case_builder *builder, const char *list)
{
	for (char *rest = arena_strdup(&builder->memory, list); rest;)
		case_builder_add_item(builder, BUILDER_LABELS, strsep(&rest, ";"));
}

static void take_property(struct case_builder *builder, const char *name, const char *value)
{
	struct case_record *record = &builder->execution.record;

	if (text_equals(name, MARK_MARKER))
		case_builder_add_item(builder, BUILDER_MARKERS, value);
	else if (text_equals(name, MARK_LABEL))
		case_builder_add_item(builder, BUILDER_LABELS, value);
	else if (text_equals(name, "cmake_labels"))
		add_labels(builder, value);
	else if (text_equals(name, MARK_ATTACHMENT) || text_starts_with(name, "attachment"))
		case_builder_add_item(builder, BUILDER_ATTACHMENTS, value);
	else if (text_equals(name, MARK_NODE_ID))
		record->node_id = case_builder_keep(builder, value);
	else if (text_equals(name, MARK_PROJECT))
		record->project = case_builder_keep(builder, value);
	else if (text_equals(name, MARK_REPORTED_CLASS))
		record->reported_class = case_builder_keep(builder, value);
	else if (text_equals(name, MARK_SYNTHETIC))
		record->synthetic = !text_equals(value, "false");
	else if (text_equals(name, MARK_BY_SUBTESTS))
		record->by_subtests = !text_equals(value, "false");
	else if (text_equals(name, MARK_NEW_FLAKE))
		record->new_flake = !text_equals(value, "false");
	else if (text_equals(name, MARK_RETRIED))
		record->retried = !text_equals(value, "false");
	else
		case_builder_add_property(builder, name, value);
}

static void open_property(struct junit_case *reading, const struct xml_element *element)
{
	const char *name = xml_attr(element, "name"), *value = xml_attr(element, "value");

	buf_clear(&reading->property_text);
	if (value)
		take_property(&reading->builder, name, value);
	else
		reading->property = case_builder_keep(&reading->builder, name);
}

void junit_case_open(struct junit_case *reading, const struct xml_element *element, size_t level)
{
	struct case_builder *builder = reading->in_try ? &reading->failed_try : &reading->builder;
	const char *name = element->name;
	enum case_status status;

	if (text_equals(name, "system-out"))
		case_builder_capture_into(builder, BUILDER_OUT);
	else if (text_equals(name, "system-err"))
		case_builder_capture_into(builder, BUILDER_ERR);
	else if (text_equals(name, "property"))
		open_property(reading, element);
	else if (text_equals(name, "stackTrace"))
		case_builder_capture_into(builder, BUILDER_DETAILS);
	else if (level > 1)
		return;
	else if (text_equals(name, "skipped"))
		open_skipped(reading, element);
	else if (text_equals(name, "failure") || text_equals(name, "error"))
		open_failure(reading, element, *name == 'e');
	else if ((status = try_status(element)))
		open_try(reading, element, status);
}

void junit_case_text(struct junit_case *reading, const char *data, size_t len)
{
	if (reading->property)
		text_add_bounded(&reading->property_text, data, len, CASE_MAX_NAME_BYTES);
	else
		case_builder_capture(reading->in_try ? &reading->failed_try : &reading->builder,
				     data, len);
}

const struct execution *junit_case_close(struct junit_case *reading, size_t level)
{
	if (reading->property) {
		text_shorten(&reading->property_text, CASE_MAX_NAME_BYTES);
		text_trim(&reading->property_text);
		take_property(&reading->builder, reading->property,
			      buf_text(&reading->property_text));
		reading->property = NULL;
	}
	reading->failed_try.capturing = BUILDER_NO_TEXT;
	if (level > 1)
		return NULL;
	reading->builder.capturing = BUILDER_NO_TEXT;
	if (!reading->in_try)
		return NULL;
	reading->in_try = false;
	return case_builder_complete(&reading->failed_try);
}

static void find_attachments(struct case_builder *builder, const struct buf *output)
{
	const char *at = output->data;

	while ((at = text_after(strstr(at, MARK_ATTACHMENT_OPENING), MARK_ATTACHMENT_OPENING))) {
		size_t len = strcspn(at, "]\n");

		if (at[len] == ']' &&
		    builder->lists[BUILDER_ATTACHMENTS].count < REPORT_MAX_LIST_ITEMS)
			case_builder_add_item(builder, BUILDER_ATTACHMENTS,
					      arena_strndup(&builder->memory, at, len));
		at += len;
	}
}

/* pytest leaves an element with nothing but a time for the test that was running. */
static bool was_interrupted(const struct junit_case *reading)
{
	const struct case_record *record = &reading->builder.execution.record;

	return reading->nameless && !record->classname && record->status == CASE_PASSED;
}

const struct execution *junit_case_end(struct junit_case *reading, bool keep_output)
{
	struct case_builder *builder = &reading->builder;
	struct case_record *record = &builder->execution.record;

	if (was_interrupted(reading))
		return NULL;
	for (size_t stream = BUILDER_OUT; stream <= BUILDER_ERR; stream++)
		if (builder->texts[stream].len)
			find_attachments(builder, &builder->texts[stream]);
	case_builder_complete(builder);
	junit_dialect_note_groups(record, &reading->groups);
	if (reading->may_fail && case_status_is_bad(record->status)) {
		record->status = CASE_SKIPPED;
		record->xfail = true;
	}
	if (case_status_is_bad(record->status)) {
		junit_dialect_correct(record, &reading->groups);
	} else {
		record->retried = record->synthetic = record->by_subtests = record->new_flake =
			false;
		if (!keep_output)
			builder->execution.out = builder->execution.err = NULL;
	}
	return &builder->execution;
}

void junit_case_check_finished(const struct junit_case *reading,
			       const struct junit_context *context, struct report *report)
{
	if (was_interrupted(reading))
		report_unfinished(report,
				  "it has a case with no name, as pytest leaves when interrupted");
	else if (reading->builder.execution.record.status != CASE_PASSED)
		junit_dialect_check_finished(&reading->builder.execution.record,
					     context->is_playwright, report);
}
