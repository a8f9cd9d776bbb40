/* NUnit 2 and 3, which differ in little but the names of attributes. */
#include "report/format.h"
#include "report/formats/dotnet.h"
#include "report/reader_xml.h"

struct nunit {
	struct xml_reader xml;
	/* Messages stand in other elements too, where they repeat the failure's. */
	bool in_explanation;
	bool cancelled;
};

static const struct outcome outcomes[] = {
	{ "Passed", CASE_PASSED },	  { "Success", CASE_PASSED },  { "Warning", CASE_PASSED },
	{ "Failed", CASE_FAILED },	  { "Failure", CASE_FAILED },  { "Skipped", CASE_SKIPPED },
	{ "Inconclusive", CASE_SKIPPED }, { "Ignored", CASE_SKIPPED }, { NULL, CASE_ERRORED },
};

/* 0 if the element says nothing of a result. */
static enum case_status status_of(const struct xml_element *element)
{
	const char *result = xml_attr(element, "result"), *label = xml_attr(element, "label");
	const char *success = xml_attr(element, "success");

	if (text_equals(label, "Error") || text_equals(label, "Invalid"))
		return CASE_ERRORED;
	if (result)
		return outcome_status(outcomes, result);
	if (text_equals_nocase(xml_attr(element, "executed"), "false"))
		return CASE_SKIPPED;
	if (success)
		return text_equals_nocase(success, "true") ? CASE_PASSED : CASE_FAILED;
	return 0;
}

static void note_cancellation(struct nunit *nunit, const struct xml_element *element)
{
	if (nunit->cancelled || (!text_equals(xml_attr(element, "label"), "Cancelled") &&
				 !text_equals(xml_attr(element, "result"), "Cancelled")))
		return;
	nunit->cancelled = true;
	report_unfinished(nunit->xml.base.report, "it was cancelled");
}

/* A suite's builder becomes a case if the suite failed by itself. */
static void open_suite(struct reader *reader, const struct xml_element *element)
{
	const char *name = xml_attr(element, "name"), *site = xml_attr(element, "site");
	bool is_assembly = text_equals(xml_attr(element, "type"), "Assembly") ||
			   text_ends_with_nocase(name, ".dll");
	struct case_record *suite = reader_open(reader);

	name = is_assembly ? dotnet_file_name(name) : text_or(xml_attr(element, "fullname"), name);
	suite->suite = case_builder_keep(reader->builder, name);
	suite->synthetic = true;
	if (text_equals(site, "TearDown"))
		suite->name = "(tear-down)";
	if (case_status_is_bad(status_of(element)) && !text_equals(site, "Parent"))
		suite->status = CASE_ERRORED;
	if (suite->status && is_assembly &&
	    text_equals(xml_attr(element, "runstate"), "NotRunnable"))
		report_unfinished(reader->report, "%s could not be run", text_or(name, "a suite"));
	reader_begin_batch(reader);
}

static void close_suite(struct reader *reader)
{
	struct case_record *suite = &case_builder_complete(reader->builder)->record;
	bool explained = suite->message || suite->details;

	/* A failed set-up shows in the cases that it stopped, but a tear-down shows only here. */
	if (!suite->status || !explained || (reader_bad_inside(reader) && !suite->name)) {
		reader_drop(reader);
		return;
	}
	suite->name = text_or(suite->name, READER_OUTSIDE_TESTS);
	reader_submit(reader);
}

static void open_case(struct reader *reader, const struct xml_element *element)
{
	const char *suite = reader->builder ? reader->builder->execution.record.suite : NULL;
	const char *name = xml_attr(element, "name"), *full_name = xml_attr(element, "fullname");
	const char *classname = xml_attr(element, "classname");
	struct case_record *test = reader_open(reader);

	/* A fixture with parameters is one class and several suites. */
	if (full_name && name && strlen(full_name) > strlen(name) + 1 &&
	    text_ends_with(full_name, name))
		classname = arena_strndup(&reader->builder->memory, full_name,
					  strlen(full_name) - strlen(name) - 1);
	dotnet_set_names(reader->builder, classname, text_or(name, full_name));
	test->suite = suite;
	test->seconds = number_parse_seconds(
		text_or(xml_attr(element, "duration"), xml_attr(element, "time")));
	test->status = status_of(element);
	if (!test->status) {
		test->status = CASE_SKIPPED;
		report_unfinished(reader->report, "%s has no result", text_or(name, "a test"));
	}
}

static void open_detail(struct nunit *nunit, const struct xml_element *element)
{
	struct xml_reader *xml = &nunit->xml;
	const char *tag = element->name, *name = xml_attr(element, "name");

	if (text_equals(tag, "failure") || text_equals(tag, "reason"))
		nunit->in_explanation = true;
	else if (nunit->in_explanation && text_equals(tag, "message"))
		xml_reader_capture_into(xml, BUILDER_MESSAGE);
	else if (nunit->in_explanation && text_equals(tag, "stack-trace"))
		xml_reader_capture_into(xml, BUILDER_DETAILS);
	else if (text_equals(tag, "output"))
		xml_reader_capture_into(xml, BUILDER_OUT);
	else if (text_equals(tag, "category"))
		case_builder_add_item(xml->base.builder, BUILDER_LABELS, name);
	else if (text_equals(tag, "property") && !text_starts_with(name, "_"))
		dotnet_add_trait(xml->base.builder, name, xml_attr(element, "value"));
	else if (text_equals(tag, "filePath"))
		xml_reader_capture_value(xml);
}

static void on_open(const struct xml_element *element, void *context)
{
	struct nunit *nunit = context;
	struct reader *reader = &nunit->xml.base;

	note_cancellation(nunit, element);
	if (!element->depth) {
		reader_note_claim(reader, xml_attr(element, "failed"));
		reader_note_claim(reader, xml_attr(element, "failures"));
		reader_note_claim(reader, xml_attr(element, "errors"));
	}
	if (!element->depth || text_equals(element->name, "test-suite"))
		reader->claims_failures |= text_starts_with(xml_attr(element, "result"), "Fail") ||
					   text_equals(xml_attr(element, "result"), "Error");
	if (text_equals(element->name, "test-suite"))
		open_suite(reader, element);
	else if (text_equals(element->name, "test-case"))
		open_case(reader, element);
	else if (reader->builder)
		open_detail(nunit, element);
}

static void on_close(const char *name, void *context)
{
	struct nunit *nunit = context;
	struct reader *reader = &nunit->xml.base;

	if (text_equals(name, "test-case"))
		reader_submit(reader);
	else if (text_equals(name, "test-suite"))
		close_suite(reader);
	else if (text_equals(name, "failure") || text_equals(name, "reason"))
		nunit->in_explanation = false;
	else if (text_equals(name, "filePath") && reader->builder)
		case_builder_add_item(reader->builder, BUILDER_ATTACHMENTS,
				      xml_reader_value(&nunit->xml));
}

static int nunit_read(struct source *source, struct report *report, struct error *err)
{
	static const struct xml_dialect dialect = { { "test-run", "test-results", "test-suite" },
						    on_open,
						    on_close };
	struct nunit nunit = { .xml.base.report = report };

	return reader_finish(&nunit.xml.base, xml_reader_read(&nunit.xml, &dialect, source, err),
			     err);
}

static bool nunit2_detect(const struct file_head *head)
{
	return text_equals(head->root, "test-results");
}

/* Allure has a root named test-suite too. */
static bool nunit3_detect(const struct file_head *head)
{
	return text_equals(head->root, "test-run") ||
	       (text_equals(head->root, "test-suite") &&
		(file_head_tag_may_have(head->root_at, "result") ||
		 file_head_tag_may_have(head->root_at, "name")));
}

const struct report_format nunit2_format = { .name = "nunit2",
					     .detect = nunit2_detect,
					     .read = nunit_read };
const struct report_format nunit3_format = { .name = "nunit3",
					     .detect = nunit3_detect,
					     .read = nunit_read };
