/* Visual Studio's TRX. A result's class and traits stand apart from it, and usually after it. */
#include "base/hash.h"
#include "report/format.h"
#include "report/formats/dotnet.h"
#include "report/reader_xml.h"

/* A description is a series of parts, each ending in a NUL and starting with one of these. */
enum { PART_CLASS = 'c', PART_ASSEMBLY = 'a', PART_LABEL = 'l', PART_KEY = 'k', PART_VALUE = 'v' };

/* Tests of one class mostly share a description, so each costs no more than this. */
struct definition {
	uint64_t id;
	size_t description;
};

struct trx {
	struct xml_reader xml;
	VECTOR(uint64_t) open_ids; /* Of the open results. */
	bool in_log;

	bool in_definitions;
	uint64_t defining;
	struct buf description;
	struct table descriptions;
	VECTOR(struct definition) definitions;

	bool in_run_error, aborted;
	struct buf run_error;
	struct case_builder joined;
};

static const struct outcome outcomes[] = {
	{ "Passed", CASE_PASSED },	 { "Completed", CASE_PASSED },
	{ "Warning", CASE_PASSED },	 { "PassedButRunAborted", CASE_PASSED },
	{ "Failed", CASE_FAILED },	 { "Timeout", CASE_FAILED },
	{ "NotExecuted", CASE_SKIPPED }, { "Inconclusive", CASE_SKIPPED },
	{ "Pending", CASE_SKIPPED },	 { "InProgress", CASE_SKIPPED },
	{ NULL, CASE_ERRORED },
};

static uint64_t hash_id(const char *id)
{
	return hash_stable(0, text_or(id, ""), strlen(text_or(id, "")));
}

/* [DAYS.]HH:MM:SS.FFFFFFF */
static struct maybe_real parse_duration(const char *text)
{
	int64_t days = 0, hours, minutes;
	struct maybe_real seconds;

	if (!text || !number_take(&text, &hours))
		return (struct maybe_real){ 0 };
	if (*text == '.') {
		days = hours;
		text++;
		number_take(&text, &hours);
	}
	if (*text++ != ':' || !number_take(&text, &minutes) || *text++ != ':')
		return (struct maybe_real){ 0 };
	seconds = number_parse_seconds(text);
	if (seconds.known)
		seconds.value += 60 * ((double)minutes + 60 * ((double)hours + 24 * (double)days));
	return seconds;
}

static bool is_result(const char *name)
{
	return text_ends_with(name, "TestResult") || text_equals(name, "TestResultAggregation");
}

static void open_result(struct trx *trx, const struct xml_element *element)
{
	struct reader *reader = &trx->xml.base;
	const char *outcome = xml_attr(element, "outcome"), *id = xml_attr(element, "testId");
	const char *name = xml_attr(element, "testName");
	const struct case_record *parent =
		reader->builder ? &reader->builder->execution.record : NULL;
	const char *parent_name = parent ? parent->name : NULL;
	/* A row of data is defined by its parent. */
	bool is_row = parent &&
		      (!id || text_equals(xml_attr(element, "resultType"), "DataDrivenDataRow"));
	uint64_t defined_by = is_row ? trx->open_ids.items[trx->open_ids.count - 1] : hash_id(id);
	struct case_record *result = reader_open(reader);

	*VECTOR_PUSH(trx->open_ids) = defined_by;
	result->name = text_or(case_builder_keep(reader->builder, name), parent_name);
	result->status = outcome_status(outcomes, outcome);
	result->seconds = parse_duration(xml_attr(element, "duration"));
	trx->aborted |=
		text_equals(outcome, "InProgress") || text_equals(outcome, "PassedButRunAborted");
}

/* A parent is a case only if it failed by itself. */
static void close_result(struct trx *trx)
{
	struct reader *reader = &trx->xml.base;
	uint64_t id = trx->open_ids.items[--trx->open_ids.count];
	bool is_bad = case_status_is_bad(reader->builder->execution.record.status);

	if (!reader_cases_inside(reader) || (is_bad && !reader_bad_inside(reader)))
		reader_defer(reader, id);
	else
		reader_drop(reader);
}

static void open_in_result(struct trx *trx, const struct xml_element *element)
{
	struct xml_reader *xml = &trx->xml;
	const char *tag = element->name;

	if (text_equals(tag, "ErrorInfo") || text_equals(tag, "TextMessages"))
		trx->in_log = *tag == 'T';
	else if (text_equals(tag, "Message"))
		xml_reader_capture_into(xml, trx->in_log ? BUILDER_OUT : BUILDER_MESSAGE);
	else if (text_equals(tag, "StackTrace"))
		xml_reader_capture_into(xml, BUILDER_DETAILS);
	else if (text_equals(tag, "StdOut"))
		xml_reader_capture_into(xml, BUILDER_OUT);
	else if (text_equals(tag, "StdErr"))
		xml_reader_capture_into(xml, BUILDER_ERR);
	else if (text_equals(tag, "ResultFile"))
		case_builder_add_item(xml->base.builder, BUILDER_ATTACHMENTS,
				      xml_attr(element, "path"));
}

static void describe(struct trx *trx, char part, const char *text, size_t len)
{
	if (trx->description.len > CASE_MAX_DETAILS_BYTES && part != PART_CLASS)
		return;
	buf_putc(&trx->description, part);
	buf_add(&trx->description, text, len);
	buf_putc(&trx->description, '\0');
}

static void describe_by(struct trx *trx, char part, const char *text)
{
	describe(trx, part, text_or(text, ""), strlen(text_or(text, "")));
}

static void open_in_definitions(struct trx *trx, const struct xml_element *element)
{
	const char *tag = element->name, *classname = xml_attr(element, "className");

	if (text_equals(tag, "UnitTest")) {
		trx->defining = hash_id(xml_attr(element, "id"));
		buf_clear(&trx->description);
		describe_by(trx, PART_ASSEMBLY, xml_attr(element, "storage"));
	} else if (text_equals(tag, "TestMethod") && classname) {
		/* MSTest adds the assembly: "Space.Class, Name, Version=1.0.0.0, ...". */
		describe(trx, PART_CLASS, classname,
			 strchr(classname, '(') ? strlen(classname) : strcspn(classname, ","));
	} else if (text_equals(tag, "TestCategoryItem")) {
		describe_by(trx, PART_LABEL, xml_attr(element, "TestCategory"));
	} else if (text_equals(tag, "Key") || text_equals(tag, "Value")) {
		xml_reader_capture_value(&trx->xml);
	}
}

static void close_in_definitions(struct trx *trx, const char *tag)
{
	const struct buf *description = &trx->description;

	if (text_equals(tag, "UnitTest"))
		*VECTOR_PUSH(trx->definitions) =
			(struct definition){ trx->defining,
					     table_add(&trx->descriptions, buf_text(description),
						       description->len, NULL) };
	else if (text_equals(tag, "Key"))
		describe_by(trx, PART_KEY, xml_reader_value(&trx->xml));
	else if (text_equals(tag, "Value"))
		describe_by(trx, PART_VALUE, xml_reader_value(&trx->xml));
	else if (text_equals(tag, "TestDefinitions"))
		trx->in_definitions = false;
}

static void open_in_summary(struct trx *trx, const struct xml_element *element)
{
	struct reader *reader = &trx->xml.base;
	const char *tag = element->name, *outcome = xml_attr(element, "outcome");

	if (text_equals(tag, "ResultSummary")) {
		reader->claims_failures |= text_equals(outcome, "Failed") ||
					   text_equals(outcome, "Error") ||
					   text_equals(outcome, "Timeout");
		trx->aborted |=
			text_equals(outcome, "Aborted") || text_equals(outcome, "InProgress");
	} else if (text_equals(tag, "Counters")) {
		reader_note_claim(reader, xml_attr(element, "failed"));
		reader_note_claim(reader, xml_attr(element, "error"));
	} else if (text_equals(tag, "RunInfo")) {
		trx->in_run_error =
			text_equals(outcome, "Error") || text_equals(outcome, "Aborted");
	} else if (text_equals(tag, "Text")) {
		xml_reader_capture_value(&trx->xml);
	}
}

/* Adapters log each failed test as an error of the run, so only the words tell of a crash. */
static void take_run_error(struct trx *trx)
{
	const char *text = xml_reader_value(&trx->xml);
	bool aborts =
		text_contains(text, "run was aborted") || text_contains(text, "run was canceled");

	if (aborts || !trx->run_error.len)
		buf_set(&trx->run_error, text);
	trx->aborted |= aborts;
}

static int by_id(const void *a, const void *b)
{
	return COMPARE(((const struct definition *)a)->id, ((const struct definition *)b)->id);
}

/* Gives the class. */
static const char *apply_description(struct trx *trx, size_t entry)
{
	const char *at = table_key(&trx->descriptions, entry), *classname = NULL, *key = NULL;
	const char *end = at + table_key_len(&trx->descriptions, entry);
	struct case_builder *builder = &trx->joined;

	for (; at < end; at += strlen(at) + 1) {
		char part = *at++;

		if (part == PART_ASSEMBLY) {
			builder->execution.record.suite = dotnet_file_name(at);
			reader_choose_batch(&trx->xml.base, at);
		}
		if (part == PART_LABEL)
			case_builder_add_item(builder, BUILDER_LABELS, at);
		if (part == PART_VALUE)
			dotnet_add_trait(builder, key, at);
		classname = part == PART_CLASS ? at : classname;
		key = part == PART_KEY ? at : NULL;
	}
	return classname;
}

static void join(struct execution *execution, uint64_t id, void *context)
{
	struct trx *trx = context;
	const struct definition wanted = { .id = id }, *definition = NULL;
	struct case_builder *builder = &trx->joined;
	const char *classname = NULL;

	if (trx->definitions.count)
		definition = bsearch(&wanted, trx->definitions.items, trx->definitions.count,
				     sizeof(wanted), by_id);
	builder->execution = *execution;
	if (definition)
		classname = apply_description(trx, definition->description);
	dotnet_set_names(builder, classname, execution->record.name);
	case_builder_complete(builder)->record.attachments = execution->record.attachments;
	reader_add(&trx->xml.base, &builder->execution);
	case_builder_reset(builder);
}

static void end_run(struct trx *trx)
{
	struct reader *reader = &trx->xml.base;

	VECTOR_SORT(trx->definitions, by_id);
	reader_replay(reader, join);
	if (trx->aborted ||
	    (trx->run_error.len && reader->claims_failures && !reader_shows_failures(reader))) {
		report_unfinished(reader->report, "%s",
				  text_or(trx->run_error.data, "it was aborted"));
		reader->claims_failures = false;
	}
	trx->aborted = false;
	trx->definitions.count = 0;
	table_release(&trx->descriptions);
	buf_clear(&trx->run_error);
	reader_begin_batch(reader);
}

static void on_open(const struct xml_element *element, void *context)
{
	struct trx *trx = context;

	if (is_result(element->name))
		open_result(trx, element);
	else if (trx->xml.base.builder)
		open_in_result(trx, element);
	else if (trx->in_definitions)
		open_in_definitions(trx, element);
	else if (text_equals(element->name, "TestDefinitions"))
		trx->in_definitions = true;
	else
		open_in_summary(trx, element);
}

static void on_close(const char *name, void *context)
{
	struct trx *trx = context;

	if (is_result(name))
		close_result(trx);
	else if (trx->xml.base.builder)
		return;
	else if (trx->in_definitions)
		close_in_definitions(trx, name);
	else if (trx->in_run_error && text_equals(name, "Text"))
		take_run_error(trx);
	else if (text_equals(name, "TestRun"))
		end_run(trx);
}

static int trx_read(struct source *source, struct report *report, struct error *err)
{
	static const struct xml_dialect dialect = { { "TestRun" }, on_open, on_close };
	struct trx trx = { .xml.base.report = report };
	int rc = xml_reader_read(&trx.xml, &dialect, source, err);

	end_run(&trx);
	free(trx.open_ids.items);
	free(trx.definitions.items);
	buf_release(&trx.description);
	buf_release(&trx.run_error);
	case_builder_release(&trx.joined);
	return reader_finish(&trx.xml.base, rc, err);
}

/* CppUnit has the same root. */
static bool trx_detect(const struct file_head *head)
{
	return text_equals(head->root, "TestRun") &&
	       !text_starts_with(file_head_first_child(head), "<FailedTests");
}

const struct report_format trx_format = { .name = "trx", .detect = trx_detect, .read = trx_read };
