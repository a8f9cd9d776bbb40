/* TestNG's testng-results.xml. */
#include "report/format.h"
#include "report/reader_xml.h"

struct testng {
	struct xml_reader xml;
	struct buf test, classname, group;
	/* From "CLASS METHOD" to a struct buf of its groups, each ending in a NUL. */
	struct table groups;
	struct buf key, parameters;
};

/* The last is a failure that the method's successPercentage allows. */
static const struct outcome outcomes[] = {
	{ "PASS", CASE_PASSED },  { "FAIL", CASE_FAILED },
	{ "SKIP", CASE_SKIPPED }, { "SUCCESS_PERCENTAGE_FAILURE", CASE_PASSED },
	{ NULL, CASE_ERRORED },
};

static void forget_groups(struct testng *testng)
{
	for (size_t i = 0; i < testng->groups.count; i++)
		buf_release(table_value(&testng->groups, i));
	table_release(&testng->groups);
}

static const char *method_key(struct testng *testng, const char *classname, const char *method)
{
	buf_set(&testng->key, classname);
	buf_putc(&testng->key, ' ');
	buf_puts(&testng->key, method);
	return testng->key.data;
}

static void join_group(struct testng *testng, const struct xml_element *element)
{
	struct buf *groups =
		table_put(&testng->groups, method_key(testng, xml_attr(element, "class"),
						      xml_attr(element, "name")));

	if (groups->len + testng->group.len < CASE_MAX_NAME_BYTES)
		buf_add(groups, buf_text(&testng->group), testng->group.len + 1);
}

static void add_groups(struct testng *testng, const char *method, const char *listed)
{
	struct case_builder *builder = testng->xml.base.builder;
	const struct buf *groups =
		table_get(&testng->groups, method_key(testng, testng->classname.data, method));

	for (size_t at = 0; groups && at < groups->len; at += strlen(groups->data + at) + 1)
		case_builder_add_item(builder, BUILDER_LABELS, groups->data + at);
	for (char *rest = arena_strdup(&builder->memory, listed); rest;)
		case_builder_add_item(builder, BUILDER_LABELS, text_skip_space(strsep(&rest, ",")));
}

/* They are whole, so a comma before three digits groups thousands. */
static struct maybe_real parse_milliseconds(const char *text)
{
	struct maybe_real value = number_parse_seconds(text);
	const char *mark = text ? strpbrk(text, ",.") : NULL;

	if (mark && *mark == ',' && strlen(mark) == strlen(",000"))
		value.value *= 1000;
	return seconds_from_ms(value);
}

static void open_method(struct testng *testng, const struct xml_element *element)
{
	struct case_record *method = reader_open(&testng->xml.base);
	struct case_builder *builder = testng->xml.base.builder;

	method->name = case_builder_keep(builder, xml_attr(element, "name"));
	method->classname = case_builder_keep(builder, testng->classname.data);
	method->suite = case_builder_keep(builder, testng->test.data);
	method->seconds = parse_milliseconds(xml_attr(element, "duration-ms"));
	method->status = outcome_status(outcomes, xml_attr(element, "status"));
	method->synthetic = text_equals(xml_attr(element, "is-config"), "true");
	method->retried =
		method->status != CASE_PASSED && text_equals(xml_attr(element, "retried"), "true");
	if (method->retried)
		method->status = CASE_FAILED;
	if (method->synthetic && method->status == CASE_FAILED)
		method->status = CASE_ERRORED;
	add_groups(testng, method->name, xml_attr(element, "groups"));
	buf_clear(&testng->parameters);
}

static void close_method(struct testng *testng)
{
	struct reader *reader = &testng->xml.base;
	const struct case_record *method = &reader->builder->execution.record;
	bool is_bad = case_status_is_bad(method->status);

	if (method->synthetic && !is_bad) {
		reader_drop(reader);
		return;
	}
	if (testng->parameters.len) {
		text_shorten(&testng->parameters, CASE_MAX_MESSAGE_BYTES);
		case_builder_add_property(reader->builder, "parameters", testng->parameters.data);
	}
	/* A data provider's rows share a name. */
	reader_choose_batch_of_namesakes(reader,
					 is_bad && !method->retried && testng->parameters.len);
	reader_submit(reader);
}

static void open_detail(struct xml_reader *xml, const struct xml_element *element)
{
	struct case_builder *builder = xml->base.builder;
	const char *tag = element->name;

	if (text_equals(tag, "exception"))
		builder->execution.type = case_builder_keep(builder, xml_attr(element, "class"));
	else if (text_equals(tag, "message"))
		xml_reader_capture_into(xml, BUILDER_MESSAGE);
	else if (text_equals(tag, "full-stacktrace") || text_equals(tag, "short-stacktrace"))
		xml_reader_capture_into(xml, BUILDER_DETAILS);
	else if (text_equals(tag, "line") || text_equals(tag, "value"))
		xml_reader_capture_value(xml);
}

static void on_open(const struct xml_element *element, void *context)
{
	struct testng *testng = context;
	struct reader *reader = &testng->xml.base;
	const char *tag = element->name, *name = xml_attr(element, "name");

	if (text_equals(tag, "test-method")) {
		open_method(testng, element);
	} else if (reader->builder) {
		open_detail(&testng->xml, element);
	} else if (text_equals(tag, "class")) {
		buf_set(&testng->classname, name);
	} else if (text_equals(tag, "test")) {
		buf_set(&testng->test, name);
		reader_begin_batch(reader);
	} else if (text_equals(tag, "group")) {
		buf_set(&testng->group, name);
	} else if (text_equals(tag, "method")) {
		join_group(testng, element);
	} else if (!element->depth) {
		reader_note_claim(reader, xml_attr(element, "failed"));
	}
}

static void add_parameter(struct buf *parameters, const char *value)
{
	if (parameters->len)
		text_add_bounded(parameters, ", ", strlen(", "), CASE_MAX_MESSAGE_BYTES);
	value = text_or(value, "\"\"");
	text_add_bounded(parameters, value, strlen(value), CASE_MAX_MESSAGE_BYTES);
}

static void on_close(const char *name, void *context)
{
	struct testng *testng = context;
	struct case_builder *builder = testng->xml.base.builder;

	if (text_equals(name, "test-method"))
		close_method(testng);
	else if (builder && text_equals(name, "line"))
		case_builder_add_text(builder, BUILDER_OUT, xml_reader_value(&testng->xml));
	else if (builder && text_equals(name, "value"))
		add_parameter(&testng->parameters, xml_reader_value(&testng->xml));
	else if (text_equals(name, "suite"))
		forget_groups(testng);
}

static int testng_read(struct source *source, struct report *report, struct error *err)
{
	static const struct xml_dialect dialect = { { "testng-results" }, on_open, on_close };
	struct testng testng = { .xml.base.report = report, .groups = TABLE_INIT(struct buf) };
	struct buf *texts[] = { &testng.test, &testng.classname, &testng.group, &testng.key,
				&testng.parameters };
	int rc = xml_reader_read(&testng.xml, &dialect, source, err);

	forget_groups(&testng);
	for (size_t i = 0; i < ARRAY_LEN(texts); i++)
		buf_release(texts[i]);
	return reader_finish(&testng.xml.base, rc, err);
}

static bool testng_detect(const struct file_head *head)
{
	return text_equals(head->root, "testng-results");
}

const struct report_format testng_format = { .name = "testng",
					     .detect = testng_detect,
					     .read = testng_read };
