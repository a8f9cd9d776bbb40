/* Playwright's JSON: nested suites of specs, each with a test for each project and its tries. */
#include "report/case_cleanup.h"
#include "report/format.h"
#include "report/reader_json.h"

#define TITLE_SEPARATOR " \xE2\x80\xBA "

struct playwright {
	struct reader reader;
	bool has_suites;
	json_t *totals; /* The document's other members; "config" comes before the suites. */
	struct buf root, classname, name, file;
	int64_t unended;
};

static void add_texts(struct case_builder *builder, enum case_builder_text which,
		      const json_t *items, const char *key)
{
	for (size_t i = 0; i < json_array_size(items); i++)
		json_add_lines(builder, which, json_array_get(items, i), key);
}

static struct case_record *open_execution(struct playwright *playwright, const json_t *spec,
					  const json_t *test)
{
	struct case_record *record = reader_open(&playwright->reader);
	struct case_builder *builder = playwright->reader.builder;
	const json_t *notes = json_object_get(test, "annotations");
	const json_t *tags = json_object_get(spec, "tags");

	record->name = buf_text(&playwright->name);
	record->classname = record->suite = buf_text_or_null(&playwright->classname);
	record->project = json_get_text(test, "projectName");
	record->file = buf_text_or_null(&playwright->file);
	record->line = json_get_whole(spec, "line");
	for (size_t i = 0; i < MIN(json_array_size(tags), REPORT_MAX_LIST_ITEMS); i++)
		case_builder_add_item(builder, BUILDER_LABELS,
				      json_string_value(json_array_get(tags, i)));
	for (size_t i = 0; i < json_array_size(notes); i++)
		case_builder_add_property(builder, json_get_text(json_array_get(notes, i), "type"),
					  json_get_text(json_array_get(notes, i), "description"));
	return record;
}

static bool is_expected(const json_t *test, const json_t *result)
{
	return text_equals(json_get_text(result, "status"),
			   text_or(json_get_text(test, "expectedStatus"), "passed"));
}

/* A try that was cut short, or never began since an earlier test of its group failed. */
static bool is_unended(const json_t *test, const json_t *result)
{
	const char *word = json_get_text(result, "status");

	return !word || text_equals(word, "interrupted") ||
	       (text_equals(word, "skipped") && !is_expected(test, result));
}

static void add_try(struct playwright *playwright, const json_t *spec, const json_t *test,
		    const json_t *result, bool is_last)
{
	struct case_record *record = open_execution(playwright, spec, test);
	struct case_builder *builder = playwright->reader.builder;
	const json_t *error = json_object_get(result, "error");
	bool passed = text_equals(json_get_text(result, "status"), "passed");

	record->seconds = seconds_from_ms(json_get_real(result, "duration"));
	if (is_expected(test, result)) {
		record->status = passed ? CASE_PASSED : CASE_SKIPPED;
		record->xfail = text_equals(json_get_text(result, "status"), "failed");
		add_texts(builder, BUILDER_MESSAGE, json_object_get(test, "annotations"),
			  "description");
	} else {
		record->status = CASE_FAILED;
		record->retried = !is_last;
		record->message = passed ? "It was expected to fail, but passed" : NULL;
		json_add_lines(builder, BUILDER_MESSAGE, error, "message");
		add_texts(builder, BUILDER_DETAILS, json_object_get(result, "errors"), "message");
		if (!builder->texts[BUILDER_DETAILS].len)
			json_add_lines(builder, BUILDER_DETAILS, error, "stack");
	}
	add_texts(builder, BUILDER_OUT, json_object_get(result, "stdout"), "text");
	add_texts(builder, BUILDER_ERR, json_object_get(result, "stderr"), "text");
	json_add_items(builder, BUILDER_ATTACHMENTS, json_object_get(result, "attachments"),
		       "path");
	reader_submit(&playwright->reader);
}

static void add_test(struct playwright *playwright, const json_t *spec, const json_t *test)
{
	const json_t *results = json_object_get(test, "results");
	size_t count = json_array_size(results);

	while (count && is_unended(test, json_array_get(results, count - 1)))
		count--;
	if (!count) {
		playwright->unended +=
			!text_equals(json_get_text(test, "expectedStatus"), "skipped");
		open_execution(playwright, spec, test)->status = CASE_SKIPPED;
		reader_submit(&playwright->reader);
	}
	for (size_t i = 0; i < count; i++)
		if ((i < READER_MAX_RETRIES || i + 1 == count) &&
		    !is_unended(test, json_array_get(results, i)))
			add_try(playwright, spec, test, json_array_get(results, i), i + 1 == count);
}

static void set_name(struct buf *name, const char *start, const char *rest)
{
	buf_set(name, start);
	buf_puts(name, rest);
	case_cleanup_shorten(name);
}

static void add_spec(struct playwright *playwright, const json_t *spec, const char *titles)
{
	const json_t *tests = json_object_get(spec, "tests");
	const char *file = json_get_text(spec, "file");

	set_name(&playwright->name, titles, json_get_text(spec, "title"));
	set_name(&playwright->file, file ? playwright->root.data : NULL, file);
	for (size_t i = 0; i < json_array_size(tests); i++) {
		const json_t *test = json_array_get(tests, i);

		reader_choose_batch(&playwright->reader, json_get_text(test, "projectName"));
		add_test(playwright, spec, test);
	}
}

/* titles are those of the suites so far, each with its separator. jansson bounds the depth. */
static void add_suite(struct playwright *playwright, const json_t *suite, const char *titles)
{
	const json_t *specs = json_object_get(suite, "specs"),
		     *suites = json_object_get(suite, "suites");
	struct buf inner = BUF_INIT;

	for (size_t i = 0; i < json_array_size(specs); i++)
		add_spec(playwright, json_array_get(specs, i), titles);
	for (size_t i = 0; i < json_array_size(suites); i++) {
		const char *title =
			text_or(json_get_text(json_array_get(suites, i), "title"), NULL);

		set_name(&inner, titles, title);
		buf_puts(&inner, title ? TITLE_SEPARATOR : "");
		add_suite(playwright, json_array_get(suites, i), buf_text(&inner));
	}
	buf_release(&inner);
}

static void add_file(const json_t *suite, void *context)
{
	struct playwright *playwright = context;

	reader_begin_batch(&playwright->reader);
	set_name(&playwright->classname, NULL, json_get_text(suite, "title"));
	add_suite(playwright, suite, "");
}

static int take_member(struct json_pull *in, const char *key)
{
	struct playwright *playwright = in->context;
	const char *root = json_get_text(json_object_get(playwright->totals, "config"), "rootDir");

	if (!text_equals(key, "suites"))
		return json_keep_member(in, key, &playwright->totals);
	playwright->has_suites = true;
	set_name(&playwright->root, root, root ? "/" : NULL);
	return json_read_objects(in, add_file);
}

static void end_document(bool whole, void *context)
{
	struct playwright *playwright = context;
	struct reader *reader = &playwright->reader;
	const json_t *errors = json_object_get(playwright->totals, "errors");

	for (size_t i = 0; i < json_array_size(errors); i++) {
		const json_t *error = json_array_get(errors, i);

		reader_add_error(reader, json_get_text(json_object_get(error, "location"), "file"),
				 text_or(json_get_text(error, "stack"),
					 text_or(json_get_text(error, "message"),
						 json_get_text(error, "value"))));
	}
	if (playwright->unended)
		report_unfinished(reader->report,
				  "Playwright stopped before the end of %lld test%s",
				  (long long)playwright->unended, text_plural(playwright->unended));
	reader->claims_failures =
		whole && json_get_whole(json_object_get(playwright->totals, "stats"), "unexpected");
	reader_check_claims(reader);
	json_decref(playwright->totals);
	playwright->totals = NULL;
	playwright->unended = 0;
}

static int playwright_read(struct source *source, struct report *report, struct error *err)
{
	struct playwright playwright = { .reader.report = report };
	struct json_pull in = { .source = source, .err = err, .context = &playwright };
	int rc = json_read_documents(&in, take_member, end_document);

	if (!rc && !playwright.has_suites)
		rc = error_set(err, "it has no list of suites");
	buf_release(&playwright.root);
	buf_release(&playwright.classname);
	buf_release(&playwright.name);
	buf_release(&playwright.file);
	return reader_finish(&playwright.reader, rc, err);
}

static bool playwright_detect(const struct file_head *head)
{
	static const char *const others[] = { "suites", "errors", "stats", NULL };
	const char *end = head->text + head->len;
	bool has_test = file_head_member(head->text, end, "specs") &&
			file_head_member(head->text, end, "expectedStatus");

	for (const char *at = NULL; (at = file_head_next_object(head, at));) {
		const char *key = text_skip_space(at + 1);

		if (text_starts_with(key, "\"config\""))
			return file_head_member(at, end, "forbidOnly") ||
			       file_head_member(at, end, "specs");
		if (has_test && file_head_string_is(key, others))
			return true;
	}
	return false;
}

/* Its root has no name of its own, so the order of the attributes tells. */
static bool playwright_wrote(const struct xml_element *root)
{
	return root->attribute_count == 7 && text_equals(root->attributes[0].name, "id") &&
	       text_equals(root->attributes[4].name, "skipped");
}

const struct report_format playwright_format = {
	.name = "playwright",
	.detect = playwright_detect,
	.read = playwright_read,
	.wrote_junit = playwright_wrote,
	.openings = { "{\"config\":{\"argv\":[", "{\"config\":{\"configFile\":" },
};
