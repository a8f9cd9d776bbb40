/* The Test.xml of ctest -T Test. What --output-junit writes is read by junit.c. */
#include "report/format.h"
#include "report/formats/ctest_output.h"
#include "report/reader_xml.h"

struct ctest {
	struct xml_reader xml;
	size_t depth, test_depth; /* The second is 0 outside a test. */

	/* The open measurement; the one without a name is the test's output. */
	const char *measurement;
	bool encoded, compressed;
	const char *exit_code, *exit_value, *completion, *reason;
};

static const struct outcome outcomes[] = {
	{ "passed", CASE_PASSED },
	{ "failed", CASE_FAILED },
	{ "notrun", CASE_SKIPPED },
	{ NULL, CASE_ERRORED },
};

/* Any other word names a signal or an exception. */
static const struct outcome exit_codes[] = {
	{ "Failed", CASE_FAILED },	 { "Timeout", CASE_FAILED },  { "Completed", CASE_FAILED },
	{ "BAD_COMMAND", CASE_ERRORED }, { "Not Run", CASE_ERRORED }, { NULL, CASE_CRASHED },
};

static void open_test(struct ctest *ctest, const struct xml_element *element)
{
	struct case_record *test = reader_open(&ctest->xml.base);

	test->status = outcome_status(outcomes, xml_attr(element, "Status"));
	ctest->test_depth = ctest->depth;
	ctest->measurement = ctest->exit_code = ctest->exit_value = NULL;
	ctest->completion = ctest->reason = NULL;
}

/* Did the test's own settings, or a failure that has a case, keep it from running? */
static bool is_excused(const char *completion)
{
	return text_equals(completion, "Disabled") || text_starts_with(completion, "SKIP_") ||
	       text_equals(completion, "Skipped");
}

static const char *explain(struct ctest *ctest)
{
	struct buf *message = &ctest->xml.base.builder->texts[BUILDER_MESSAGE];

	if (ctest->reason || !text_equals(ctest->exit_code, "Failed") || !ctest->exit_value)
		return text_or(ctest->reason, text_or(ctest->exit_code, ctest->completion));
	buf_printf(message, "Failed with exit status %s", ctest->exit_value);
	return NULL;
}

static void close_test(struct ctest *ctest)
{
	struct reader *reader = &ctest->xml.base;
	struct case_record *test = &reader->builder->execution.record;
	const char *completion = ctest->completion;

	/* As in CTest's JUnit, so that a test is the same in both. */
	test->classname = test->name;
	test->message = explain(ctest);
	if (test->status == CASE_FAILED && ctest->exit_code && !ascii_is_digit(*ctest->exit_code))
		test->status = outcome_status(exit_codes, ctest->exit_code);
	if (text_equals(completion, "Unable to find executable") ||
	    (test->status == CASE_SKIPPED && completion && !is_excused(completion)))
		report_unfinished(reader->report, "CTest could not run %s: %s",
				  text_or(test->name, "a test"), completion);
	ctest->test_depth = 0;
	reader_submit(reader);
}

static void open_measurement(struct ctest *ctest, const struct xml_element *element)
{
	struct case_builder *builder = ctest->xml.base.builder;
	const char *type = xml_attr(element, "type"), *name = xml_attr(element, "name");

	ctest->measurement = "";
	if (text_equals(type, "file") || text_starts_with(type, "image/"))
		case_builder_add_item(builder, BUILDER_ATTACHMENTS,
				      text_or(xml_attr(element, "filename"), name));
	else if (builder->properties.count < REPORT_MAX_LIST_ITEMS)
		ctest->measurement = text_or(case_builder_keep(builder, name), "");
}

static void open_value(struct ctest *ctest, const struct xml_element *element)
{
	ctest->encoded = text_equals(xml_attr(element, "encoding"), "base64");
	ctest->compressed = xml_attr(element, "compression") != NULL;
	if (!ctest->measurement && !ctest->encoded)
		xml_reader_capture_into(&ctest->xml, BUILDER_OUT);
	else if (!ctest->measurement || *ctest->measurement)
		xml_reader_capture_value(&ctest->xml);
}

static void take_measurement(struct ctest *ctest, const char *name, const char *value)
{
	/* An environment may hold secrets. */
	static const char *const dropped[] = { "Command Line", "Environment", "Processors",
					       "Pass Reason" };
	struct case_builder *builder = ctest->xml.base.builder;

	if (text_equals(name, "Execution Time"))
		builder->execution.record.seconds = number_parse_seconds(value);
	else if (text_equals(name, "Exit Code"))
		ctest->exit_code = case_builder_keep(builder, value);
	else if (text_equals(name, "Exit Value"))
		ctest->exit_value = case_builder_keep(builder, value);
	else if (text_equals(name, "Completion Status"))
		ctest->completion = case_builder_keep(builder, value);
	else if (text_equals(name, "Fail Reason"))
		ctest->reason = case_builder_keep(builder, value);
	else if (!texts_contain((struct texts){ dropped, ARRAY_LEN(dropped) }, name))
		case_builder_add_property(builder, name, value);
}

static void close_value(struct ctest *ctest)
{
	struct reader *reader = &ctest->xml.base;
	struct buf output = BUF_INIT;

	if (ctest->measurement) {
		take_measurement(ctest, ctest->measurement, xml_reader_value(&ctest->xml));
	} else if (ctest->encoded &&
		   (report_wants_output(reader->report) ||
		    case_status_is_bad(reader->builder->execution.record.status))) {
		ctest_output_add(&output, xml_reader_value(&ctest->xml), ctest->compressed);
		case_builder_add_text(reader->builder, BUILDER_OUT, output.data);
		buf_release(&output);
	}
}

static void on_open(const struct xml_element *element, void *context)
{
	struct ctest *ctest = context;
	const char *tag = element->name;

	ctest->depth++;
	if (!ctest->test_depth) {
		if (text_equals(tag, "Test") && xml_attr(element, "Status"))
			open_test(ctest, element);
		else if (text_equals(tag, "Testing"))
			reader_begin_batch(&ctest->xml.base);
	} else if (text_equals(tag, "Name") || text_equals(tag, "Label")) {
		xml_reader_capture_value(&ctest->xml);
	} else if (text_equals(tag, "NamedMeasurement")) {
		open_measurement(ctest, element);
	} else if (text_equals(tag, "Value")) {
		open_value(ctest, element);
	}
}

static void on_close(const char *name, void *context)
{
	struct ctest *ctest = context;
	struct case_builder *builder = ctest->xml.base.builder;

	if (ctest->depth-- == ctest->test_depth)
		close_test(ctest);
	else if (!builder)
		return;
	else if (text_equals(name, "Name"))
		builder->execution.record.name =
			case_builder_keep(builder, xml_reader_value(&ctest->xml));
	else if (text_equals(name, "Label"))
		case_builder_add_item(builder, BUILDER_LABELS, xml_reader_value(&ctest->xml));
	else if (text_equals(name, "Value"))
		close_value(ctest);
	else if (text_equals(name, "NamedMeasurement"))
		ctest->measurement = NULL;
}

static int ctest_read(struct source *source, struct report *report, struct error *err)
{
	static const struct xml_dialect dialect = { { "Site" }, on_open, on_close };
	struct ctest ctest = { .xml.base.report = report };

	return reader_finish(&ctest.xml.base, xml_reader_read(&ctest.xml, &dialect, source, err),
			     err);
}

/* Build.xml, Configure.xml and Coverage.xml have the same root. */
static bool ctest_detect(const struct file_head *head)
{
	return text_equals(head->root, "Site") &&
	       (text_contains(head->root_at, "<Testing") ||
		(!file_head_first_child(head) && !text_contains(head->root_at, "</Site>")));
}

const struct report_format ctest_format = { .name = "ctest",
					    .detect = ctest_detect,
					    .read = ctest_read };
