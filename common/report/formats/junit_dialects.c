#include "report/formats/junit_dialects.h"

#include "base/glob.h"
#include "report/formats/go_output.h"

#define VITEST_SEPARATOR " > "

/* The cases that producers make up. Each is a pattern for glob_match_id(); NULL takes any text. */
static const struct {
	const char *classname, *name;
} made_up[] = {
	/* Jest */
	{ NULL, "Test suite failed to run*" },
	{ "Test suite failed to run", NULL },
	{ NULL, "*Test execution failure: could be caused by test hooks*" },
	/* Vitest */
	{ "vitest unhandled errors", NULL },
	/* Mocha, Cypress and WebdriverIO */
	{ NULL, "*\"before all\" hook*" },
	{ NULL, "*\"before each\" hook*" },
	{ NULL, "*\"after each\" hook*" },
	{ NULL, "*\"after all\" hook*" },
	{ "\"before all\" hook*", NULL },
	{ "\"before each\" hook*", NULL },
	{ "\"after each\" hook*", NULL },
	{ "\"after all\" hook*", NULL },
	{ NULL, "*Uncaught error outside test suite" },
	{ NULL, "*An uncaught error was detected outside of a test" },
	/* Go and Ginkgo */
	{ NULL, "[build failed]" },
	{ NULL, "[setup failed]" },
	{ NULL, "TestMain" },
	{ NULL, "[BeforeSuite]*" },
	{ NULL, "[AfterSuite]*" },
	{ NULL, "[SynchronizedBeforeSuite]*" },
	{ NULL, "[SynchronizedAfterSuite]*" },
	{ NULL, "[DeferCleanup (Suite)]*" },
	/* JUnit 4, Gradle and sbt */
	{ NULL, "initializationError" },
	{ NULL, "executionError" },
	{ NULL, "classMethod" },
	{ NULL, "failed to execute tests" },
	{ NULL, "(It is not a test it is a sbt.testing.*" },
	/* unittest */
	{ "unittest.loader.*", NULL },
	{ "unittest.suite._ErrorHolder", NULL },
	{ NULL, "setUpClass" },
	{ NULL, "setUpClass (*" },
	{ NULL, "tearDownClass" },
	{ NULL, "tearDownClass (*" },
	{ NULL, "setUpModule*" },
	{ NULL, "tearDownModule*" },
	/* Bats */
	{ NULL, "setup_file failed" },
	{ NULL, "teardown_file failed" },
	/* nextest */
	{ "@setup-script:*", NULL },
};

static bool fits(const char *pattern, const char *text)
{
	return !pattern || (text && glob_match_id(pattern, text));
}

bool junit_dialect_allows_failure(const struct xml_element *skipped)
{
	/* Node's runner, and Catch2. */
	return text_equals(xml_attr(skipped, "type"), "todo") ||
	       text_contains(xml_attr(skipped, "message"), "tagged with !mayfail");
}

/* PHPUnit up to version 9 writes a risky test as an error of one of these classes. */
bool junit_dialect_is_remark(const struct xml_element *error)
{
	static const char *const risky[] = { "RiskyTestError", "OutputError",
					     "UnintentionallyCoveredCodeError",
					     "MissingCoversAnnotationException",
					     "CoveredCodeNotExecutedException" };
	const char *type = xml_attr(error, "type");

	for (size_t i = 0; text_starts_with(type, "PHPUnit") && i < ARRAY_LEN(risky); i++)
		if (text_ends_with(type, risky[i]))
			return true;
	return false;
}

/* Node's runner writes a case for a file whose process failed, with how it ended in the text. */
static bool is_node_process(const struct case_record *record)
{
	return text_equals(record->message, "test failed") &&
	       text_contains(record->details, "ERR_TEST_FAILURE") &&
	       text_contains(record->details, " exitCode: ");
}

static bool is_killed_node_process(const struct case_record *record)
{
	return is_node_process(record) && text_contains(record->details, " signal: 'SIG");
}

static bool failed_collection(const struct case_record *record)
{
	return record->status == CASE_ERRORED && text_equals(record->message, "collection failure");
}

static bool is_internal_error(const struct case_record *record)
{
	return record->status == CASE_ERRORED && text_equals(record->classname, "pytest") &&
	       text_equals(record->name, "internal");
}

/* Vitest gives a file's cases the file's name for both class and suite. */
static bool is_in_script(const struct case_record *record)
{
	static const char *const extensions[] = { ".js", ".jsx", ".mjs", ".cjs",
						  ".ts", ".tsx", ".mts", ".cts" };

	for (size_t i = 0; i < ARRAY_LEN(extensions); i++)
		if (text_ends_with(record->classname, extensions[i]))
			return text_equals(record->classname, record->suite);
	return false;
}

/* Vitest names a failed hook or import after its file or group, and Surefire after its class. */
static bool stands_for_group(const struct case_record *record, const struct table *groups)
{
	if (is_in_script(record))
		return text_equals(record->name, record->classname) ||
		       table_find(groups, record->name, strlen(record->name)) != TABLE_ABSENT;
	return text_equals(record->name, record->classname) &&
	       text_equals(record->name, record->suite) && text_contains(record->details, ".java:");
}

void junit_dialect_note_groups(const struct case_record *record, struct table *groups)
{
	/* Every case comes here, and one character is found much sooner than three. */
	const char *at = record->name && strchr(record->name, '>')
				 ? strstr(record->name, VITEST_SEPARATOR)
				 : NULL;

	if (!at || !is_in_script(record) || strlen(record->name) > CASE_MAX_NAME_BYTES)
		return;
	for (; at; at = strstr(at + 1, VITEST_SEPARATOR))
		table_add(groups, record->name, (size_t)(at - record->name), NULL);
}

static bool is_made_up(const struct case_record *record, const struct table *groups)
{
	for (size_t i = 0; i < ARRAY_LEN(made_up); i++)
		if (fits(made_up[i].classname, record->classname) &&
		    fits(made_up[i].name, record->name))
			return true;
	return !record->name || stands_for_group(record, groups) || is_node_process(record) ||
	       failed_collection(record) || is_internal_error(record);
}

static bool is_go_test(const struct case_record *record)
{
	return text_starts_with(record->name, "Test") && text_equals(record->message, "Failed");
}

void junit_dialect_correct(struct case_record *record, const struct table *groups)
{
	record->synthetic |= is_made_up(record, groups);
	record->by_subtests |= is_go_test(record) && go_output_is_silent(record->details);
	if (is_killed_node_process(record))
		record->status = CASE_CRASHED;
}

/* CTest writes these as skips, though it fails the run for them. */
static bool could_not_start(const struct case_record *record)
{
	return record->status == CASE_SKIPPED &&
	       (text_equals(record->message, "Unable to find executable") ||
		text_equals(record->message, "Required Files Missing") ||
		text_equals(record->message, "Fixture dependency failed"));
}

/* A test that Playwright was told to skip has a property that says so. */
static bool playwright_never_ran(const struct case_record *record)
{
	for (size_t i = 0; i < record->properties.count; i++)
		if (text_equals(record->properties.items[i].name, "skip") ||
		    text_equals(record->properties.items[i].name, "fixme"))
			return false;
	return record->status == CASE_SKIPPED;
}

void junit_dialect_check_finished(const struct case_record *record, bool is_playwright,
				  struct report *report)
{
	const char *name = text_or(record->name, "a test");

	if (record->status == CASE_PASSED)
		return;
	if (failed_collection(record))
		report_unfinished(report, "pytest could not collect %s", name);
	else if (is_internal_error(record))
		report_unfinished(report, "pytest stopped at an internal error");
	else if (is_killed_node_process(record))
		report_unfinished(report, "the process of %s was killed", name);
	else if (could_not_start(record))
		report_unfinished(report, "CTest could not run %s: %s", name, record->message);
	else if (is_go_test(record) && go_output_shows_panic(record->details))
		report_unfinished(report, GO_PANIC_FORMAT, name,
				  text_or(record->classname, "its package"));
	else if (is_playwright && is_in_script(record) && playwright_never_ran(record))
		report_unfinished(report, "Playwright stopped before the end of %s", name);
}

/* A parent test that fails by itself is written as a suite with no failure, and counted only here.
 */
int64_t junit_dialect_claimed_in_comment(const char *comment)
{
	const char *at = text_or(text_after(comment, " fail "), text_after(comment, " cancelled "));
	int64_t count;

	return at && number_take(&at, &count) && text_equals(at, " ") ? MIN(count, INT32_MAX) : 0;
}

void junit_signs_take_header(struct junit_signs *signs, const struct xml_element *element)
{
	const char *name = xml_attr(element, "name");

	signs->is_vitest |= !element->depth && text_equals(name, "vitest tests");
	signs->is_untimed = text_equals(xml_attr(element, "time"), "0");
	signs->is_bats = text_ends_with(name, ".bats");
}

/* Bats writes a test whose shell was killed as passed, and warns in the output of the last. */
static void end_line(struct junit_signs *signs)
{
	const char *at;
	int64_t executed, expected;

	signs->line[signs->line_len] = '\0';
	signs->line_len = 0;
	at = text_after(signs->line, "bats warning: Executed ");
	if (at && number_take(&at, &executed) && (at = text_after(at, " instead of expected ")) &&
	    number_take(&at, &expected)) {
		signs->executed = executed;
		signs->expected = expected;
	}
}

void junit_signs_take_text(struct junit_signs *signs, const char *data, size_t len)
{
	for (size_t i = 0; signs->is_bats && i < len; i++) {
		if (data[i] == '\n')
			end_line(signs);
		else if (signs->line_len < sizeof(signs->line) - 1 &&
			 (signs->line_len || !ascii_is_space(data[i])))
			signs->line[signs->line_len++] = data[i];
	}
}

void junit_signs_take_case(struct junit_signs *signs, const struct case_record *record)
{
	if (signs->is_bats)
		end_line(signs);
	signs->untimed_passes += record->status == CASE_PASSED && record->seconds.known &&
				 record->seconds.value == 0;
}

/* Vitest times a file when it ends, and writes the tests of one whose worker died as passed. */
void junit_signs_check(const struct junit_signs *signs, const char *suite, struct report *report)
{
	if (signs->is_vitest && signs->is_untimed && signs->untimed_passes)
		report_unfinished(report, "Vitest never ended %s; its worker may have died",
				  text_or(suite, "a file"));
	if (signs->executed < signs->expected)
		report_unfinished(report, "Bats ran %lld of %lld tests", (long long)signs->executed,
				  (long long)signs->expected);
}
