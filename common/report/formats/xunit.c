/* xUnit.net's own XML, from version 1 on. */
#include "report/format.h"
#include "report/formats/dotnet.h"
#include "report/reader_xml.h"

struct xunit {
	struct xml_reader xml;
	struct buf assembly;
	size_t depth, case_depth; /* The second is 0 outside a case. */
};

static const struct outcome outcomes[] = {
	{ "Pass", CASE_PASSED },    { "Fail", CASE_FAILED }, { "Skip", CASE_SKIPPED },
	{ "NotRun", CASE_SKIPPED }, { NULL, CASE_ERRORED },
};

static struct case_record *open_case(struct xunit *xunit)
{
	struct case_record *record = reader_open(&xunit->xml.base);

	xunit->case_depth = xunit->depth;
	record->suite = case_builder_keep(xunit->xml.base.builder, xunit->assembly.data);
	return record;
}

static void open_test(struct xunit *xunit, const struct xml_element *element)
{
	struct case_record *test = open_case(xunit);
	struct case_builder *builder = xunit->xml.base.builder;

	dotnet_set_names(builder, xml_attr(element, "type"),
			 text_or(xml_attr(element, "name"), xml_attr(element, "method")));
	test->status = outcome_status(outcomes, xml_attr(element, "result"));
	test->seconds = number_parse_seconds(xml_attr(element, "time"));
	test->file = case_builder_keep(builder, xml_attr(element, "source-file"));
	number_parse_int(xml_attr(element, "source-line"), &test->line);
}

/* A fixture's failure: an <error> of the assembly or, in version 1, a <failure> of the class. */
static void open_stray(struct xunit *xunit, const struct xml_element *element)
{
	struct case_record *stray = open_case(xunit);
	struct case_builder *builder = xunit->xml.base.builder;

	stray->classname = case_builder_keep(builder, xml_attr(element, "name"));
	stray->name = text_or(case_builder_keep(builder, xml_attr(element, "type")),
			      READER_OUTSIDE_TESTS);
	stray->status = CASE_ERRORED;
	stray->synthetic = true;
}

static void open_detail(struct xml_reader *xml, const struct xml_element *element)
{
	struct case_builder *builder = xml->base.builder;
	const char *tag = element->name;

	if (text_equals(tag, "failure"))
		builder->execution.type =
			case_builder_keep(builder, xml_attr(element, "exception-type"));
	else if (text_equals(tag, "message") || text_equals(tag, "reason"))
		xml_reader_capture_into(xml, BUILDER_MESSAGE);
	else if (text_equals(tag, "stack-trace"))
		xml_reader_capture_into(xml, BUILDER_DETAILS);
	else if (text_equals(tag, "output"))
		xml_reader_capture_into(xml, BUILDER_OUT);
	else if (text_equals(tag, "trait"))
		dotnet_add_trait(builder, xml_attr(element, "name"), xml_attr(element, "value"));
	else if (text_equals(tag, "attachment"))
		case_builder_add_item(builder, BUILDER_ATTACHMENTS, xml_attr(element, "name"));
}

static void on_open(const struct xml_element *element, void *context)
{
	struct xunit *xunit = context;
	struct reader *reader = &xunit->xml.base;

	xunit->depth++;
	if (xunit->case_depth) {
		open_detail(&xunit->xml, element);
	} else if (text_equals(element->name, "test")) {
		open_test(xunit, element);
	} else if (text_equals(element->name, "error") || text_equals(element->name, "failure")) {
		open_stray(xunit, element);
	} else if (text_equals(element->name, "assembly")) {
		buf_set(&xunit->assembly, dotnet_file_name(xml_attr(element, "name")));
		reader_note_claim(reader, xml_attr(element, "failed"));
		reader_note_claim(reader, xml_attr(element, "errors"));
		reader_begin_batch(reader);
	}
}

static void on_close(const char *name, void *context)
{
	struct xunit *xunit = context;

	if (xunit->depth-- == xunit->case_depth) {
		xunit->case_depth = 0;
		reader_submit(&xunit->xml.base);
	} else if (!xunit->case_depth && text_equals(name, "assembly")) {
		reader_check_claims(&xunit->xml.base);
	}
}

static int xunit_read(struct source *source, struct report *report, struct error *err)
{
	static const struct xml_dialect dialect = { { "assemblies", "assembly" },
						    on_open,
						    on_close };
	struct xunit xunit = { .xml.base.report = report };
	int rc = xml_reader_read(&xunit.xml, &dialect, source, err);

	buf_release(&xunit.assembly);
	return reader_finish(&xunit.xml.base, rc, err);
}

/* Maven's descriptors and Windows's manifests have a root named assembly too. */
static bool xunit_detect(const struct file_head *head)
{
	const char *child;

	if (!text_equals(head->root, "assembly"))
		return text_equals(head->root, "assemblies");
	child = file_head_first_child(head);
	return file_head_tag_may_have(head->root_at, "total") ||
	       file_head_tag_may_have(head->root_at, "test-framework") ||
	       text_starts_with(child, "<collection") || text_starts_with(child, "<class ");
}

const struct report_format xunit_format = { .name = "xunit",
					    .detect = xunit_detect,
					    .read = xunit_read };
