/* The JSON of jest --json, and Vitest's, which has the same shape and other meanings. */
#include "report/case_cleanup.h"
#include "report/format.h"
#include "report/reader_json.h"

#define TITLE_SEPARATOR " > "
#define FILE_ERROR "Test suite failed to run"

struct jest {
	struct reader reader;
	bool is_vitest, has_results;
	struct buf name, file;

	/* Of one document. */
	json_t *totals;
	int64_t files, unended;
	struct table failed_groups; /* In the file that is being read. */
	int64_t failed_suites;	    /* Files and groups that hold a failed test. */
	bool has_error_outside;
};

static const struct outcome outcomes[] = {
	{ "passed", CASE_PASSED },   { "failed", CASE_FAILED }, { "pending", CASE_SKIPPED },
	{ "skipped", CASE_SKIPPED }, { "todo", CASE_SKIPPED },	{ "disabled", CASE_SKIPPED },
	{ NULL, CASE_ERRORED },
};

static void make_name(struct jest *jest, const json_t *test, bool failed)
{
	const json_t *titles = json_object_get(test, "ancestorTitles");

	buf_clear(&jest->name);
	for (size_t i = 0; i < json_array_size(titles); i++) {
		const char *title = text_or(json_string_value(json_array_get(titles, i)), NULL);

		if (!title)
			continue;
		buf_puts(&jest->name, title);
		if (failed && jest->name.len <= CASE_MAX_NAME_BYTES)
			table_add(&jest->failed_groups, jest->name.data, jest->name.len, NULL);
		buf_puts(&jest->name, TITLE_SEPARATOR);
	}
	buf_puts(&jest->name, json_get_text(test, "title"));
}

static struct case_record *open_execution(struct jest *jest, const json_t *test, const char *file)
{
	struct case_record *record = reader_open(&jest->reader);

	record->name = buf_text(&jest->name);
	record->file = file;
	record->line = json_get_whole(json_object_get(test, "location"), "line");
	return record;
}

/* Jest counts a test's tries, and may have their errors. Vitest has only those errors. */
static void add_tries(struct jest *jest, const json_t *test, const char *file,
		      enum case_status status)
{
	const json_t *errors =
		json_object_get(test, jest->is_vitest ? "failureMessages" : "retryReasons");
	int64_t tries = json_get_whole(test, "invocations") - 1;

	if (jest->is_vitest && status == CASE_PASSED)
		tries = (int64_t)json_array_size(errors);
	for (int64_t i = 0; i < MIN(tries, READER_MAX_RETRIES); i++) {
		struct case_record *record = open_execution(jest, test, file);

		record->status = CASE_FAILED;
		record->retried = true;
		record->details = json_string_value(json_array_get(errors, (size_t)i));
		reader_submit(&jest->reader);
	}
}

static void add_test(struct jest *jest, const json_t *test, const char *file)
{
	const char *word = json_get_text(test, "status");
	enum case_status status = outcome_status(outcomes, word);
	bool is_bad = case_status_is_bad(status);
	struct case_record *record;

	if (jest->is_vitest && text_equals(word, "pending")) {
		jest->unended++;
		return;
	}
	make_name(jest, test, is_bad);
	reader_choose_batch_of_namesakes(&jest->reader, is_bad);
	add_tries(jest, test, file, status);
	record = open_execution(jest, test, file);
	record->xfail = status == CASE_PASSED && json_get_flag(test, "failing");
	record->status = record->xfail ? CASE_SKIPPED : status;
	record->seconds = seconds_from_ms(json_get_real(test, "duration"));
	if (is_bad)
		json_add_lines(jest->reader.builder, BUILDER_DETAILS, test, "failureMessages");
	json_add_items(jest->reader.builder, BUILDER_LABELS, json_object_get(test, "tags"), NULL);
	reader_submit(&jest->reader);
}

static void add_error_outside(struct jest *jest, const char *file, const char *error)
{
	jest->has_error_outside = true;
	reader_add_error(&jest->reader, file, text_or(error, READER_UNTOLD_ERROR));
}

/* Jest's message for a file has the failures of its tests too; Vitest's has only its own. */
static const char *own_error(const struct jest *jest, const json_t *result)
{
	const char *message = text_or(json_get_text(result, "message"), "");
	const char *error = strstr(message, FILE_ERROR);

	if (jest->is_vitest)
		return text_or(message, NULL);
	error = error ? strchr(error, '\n') : NULL;
	return text_or(error, NULL);
}

static void add_file(const json_t *result, void *context)
{
	struct jest *jest = context;
	const json_t *tests = json_object_get(result, "assertionResults");
	const char *file, *error = own_error(jest, result);
	bool failed = text_equals(json_get_text(result, "status"), "failed");
	int64_t bad_before = jest->reader.bad;

	buf_set(&jest->file, json_get_text(result, "name"));
	case_cleanup_shorten(&jest->file);
	file = buf_text_or_null(&jest->file);
	reader_begin_batch(&jest->reader);
	for (size_t i = 0; i < json_array_size(tests); i++)
		add_test(jest, json_array_get(tests, i), file);
	if (failed && (error || jest->reader.bad == bad_before))
		add_error_outside(jest, file, text_or(error, json_get_text(result, "message")));
	jest->files++;
	jest->failed_suites += failed + (int64_t)jest->failed_groups.count;
	table_release(&jest->failed_groups);
}

static int take_member(struct json_pull *in, const char *key)
{
	struct jest *jest = in->context;

	if (text_equals(key, "testResults")) {
		jest->has_results = true;
		return json_read_objects(in, add_file);
	}
	if (text_equals(key, "coverageMap"))
		return json_pull_skip(in);
	return json_keep_member(in, key, &jest->totals);
}

static void check_totals(struct jest *jest, const json_t *totals)
{
	struct report *report = jest->reader.report;
	int64_t suites = json_get_whole(totals, "numTotalTestSuites");
	const json_t *error = json_object_get(totals, "runExecError");

	if (json_is_object(error))
		add_error_outside(jest, NULL, json_get_text(error, "message"));
	/* Vitest counts groups as suites, so one whose hook failed shows in this number alone. */
	if (jest->is_vitest && !jest->has_error_outside &&
	    json_get_whole(totals, "numFailedTestSuites") > jest->failed_suites)
		add_error_outside(jest, NULL, NULL);
	if (jest->unended)
		report_unfinished(report, "%lld test%s never ended", (long long)jest->unended,
				  text_plural(jest->unended));
	else if (json_get_flag(totals, "wasInterrupted"))
		report_unfinished(report, "Jest was interrupted");
	else if (!jest->is_vitest && suites > jest->files)
		report_unfinished(report, "Jest ran %lld of its %lld test files",
				  (long long)jest->files, (long long)suites);
	jest->reader.claims_failures =
		json_get_whole(totals, "numFailedTests") ||
		(suites && json_is_false(json_object_get(totals, "success")));
	reader_check_claims(&jest->reader);
}

static void end_document(bool whole, void *context)
{
	struct jest *jest = context;

	if (whole)
		check_totals(jest, jest->totals);
	json_decref(jest->totals);
	jest->totals = NULL;
	jest->files = jest->unended = jest->failed_suites = 0;
	jest->has_error_outside = false;
}

static int read_results(struct jest *jest, struct source *source, struct error *err)
{
	struct json_pull in = { .source = source, .err = err, .context = jest };
	int rc = json_read_documents(&in, take_member, end_document);

	if (!rc && !jest->has_results)
		rc = error_set(err, "it has no list at testResults");
	buf_release(&jest->name);
	buf_release(&jest->file);
	return reader_finish(&jest->reader, rc, err);
}

static int jest_read(struct source *source, struct report *report, struct error *err)
{
	return read_results(&(struct jest){ .reader.report = report }, source, err);
}

static int vitest_read(struct source *source, struct report *report, struct error *err)
{
	return read_results(&(struct jest){ .reader.report = report, .is_vitest = true }, source,
			    err);
}

/* The totals come first, as a rule, and only Jest's count the files that would not run. */
static const char *find_totals(const struct file_head *head)
{
	static const char *const others[] = { "coverageMap", "openHandles", "runExecError",
					      "snapshot",    "startTime",   "wasInterrupted",
					      NULL };
	const char *end = head->text + head->len;
	bool has_results = file_head_member(head->text, end, "testResults");

	for (const char *at = NULL; (at = file_head_next_object(head, at));) {
		const char *key = text_skip_space(at + 1);

		if (text_starts_with(key, "\"num") || text_starts_with(key, "\"success\"") ||
		    text_starts_with(key, "\"testResults\"") ||
		    (has_results && file_head_string_is(key, others)))
			return file_head_member(at, end, "numTotalTests") ||
					       file_head_member(at, end, "assertionResults")
				       ? at
				       : NULL;
	}
	return NULL;
}

/* Where a program has put the members in another order, a test's "meta" still tells. */
static bool vitest_detect(const struct file_head *head)
{
	const char *at = find_totals(head), *end = head->text + head->len;

	return at &&
	       (text_starts_with(text_skip_space(at + 1), "\"numTotalTestSuites\"") ||
		file_head_member(at, end, "meta")) &&
	       !file_head_member(at, end, "numRuntimeErrorTestSuites") &&
	       !file_head_member(at, end, "invocations");
}

static bool jest_detect(const struct file_head *head)
{
	return find_totals(head) && !vitest_detect(head);
}

static bool jest_wrote(const struct xml_element *root)
{
	return text_equals(xml_attr(root, "name"), "jest tests");
}

static bool vitest_wrote(const struct xml_element *root)
{
	return text_equals(xml_attr(root, "name"), "vitest tests");
}

const struct report_format jest_format = {
	.name = "jest",
	.detect = jest_detect,
	.read = jest_read,
	.wrote_junit = jest_wrote,
	.openings = { "{\"numFailedTestSuites\":" },
};
const struct report_format vitest_format = {
	.name = "vitest",
	.detect = vitest_detect,
	.read = vitest_read,
	.wrote_junit = vitest_wrote,
	.openings = { "{\"numTotalTestSuites\":" },
};
