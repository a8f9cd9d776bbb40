#include "report/formats/junit_dialects.h"

#include "base/glob.h"
#include "report/format.h"
#include "report/formats/bats.h"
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
	/* nextest */
	{ "@setup-script:*", NULL },
};

static bool fits(const char *pattern, const char *text)
{
	return !pattern || (text && glob_match_id(pattern, text));
}

static bool names_script(const char *name)
{
	static const char *const extensions[] = { ".js", ".jsx", ".mjs", ".cjs",
						  ".ts", ".tsx", ".mts", ".cts" };

	for (size_t i = 0; i < ARRAY_LEN(extensions); i++)
		if (text_ends_with(name, extensions[i]))
			return true;
	return false;
}

/* In any time zone. */
static bool is_at_epoch(const char *timestamp)
{
	return text_starts_with(timestamp, "1970-01-01T") ||
	       text_starts_with(timestamp, "1969-12-31T");
}

/* GoogleTest calls every test completed after an environment has skipped them or failed. */
bool junit_dialect_never_started(const struct xml_element *element,
				 const struct junit_context *context)
{
	return context->has_clock && text_equals(xml_attr(element, "result"), "completed") &&
	       is_at_epoch(xml_attr(element, "timestamp"));
}

void junit_dialect_take_root(struct junit_context *context, const struct xml_element *root)
{
	context->is_pytest = text_equals(xml_attr(root, "name"), "pytest tests");
	context->maybe_node = !root->attribute_count;
	context->is_playwright = playwright_format.wrote_junit(root);
	context->has_clock =
		xml_attr(root, "timestamp") && !is_at_epoch(xml_attr(root, "timestamp"));
}

/* junit_suite_name changes a suite's name, but not the order of its attributes. */
static bool has_header_of_pytest(const struct xml_element *element)
{
	static const char *const names[] = { "name",	"errors", "failures",
					     "skipped", "tests",  "time" };

	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		if (i == element->attribute_count ||
		    !text_equals(element->attributes[i].name, names[i]))
			return false;
	return true;
}

void junit_dialect_take_suite(struct junit_context *context, const struct xml_element *suite,
			      struct case_builder *own)
{
	const char *name = xml_attr(suite, "name"), *host = xml_attr(suite, "hostname");

	context->is_pytest |= text_equals(name, "pytest") || has_header_of_pytest(suite);
	context->maybe_pytest = host && xml_attr(suite, "timestamp");
	if (context->is_playwright)
		context->project = case_builder_keep(own, host);
	if (context->maybe_node && name && xml_attr(suite, "disabled")) {
		const char *outer = context->suite_path;
		char *path = xasprintf("%s%s%s", text_or(outer, ""), outer ? " > " : "", name);

		context->suite_path = case_builder_keep(own, path);
		free(path);
	}
}

/* Surefire does. */
bool junit_dialect_dumps_jvm(struct property_rows properties)
{
	for (size_t i = 0; i < properties.count; i++)
		if (text_starts_with(properties.items[i].name, "java.") ||
		    text_starts_with(properties.items[i].name, "sun.") ||
		    text_starts_with(properties.items[i].name, "surefire."))
			return true;
	return false;
}

/* Cypress names the spec's file only on an empty suite that stands before the others. */
bool junit_dialect_names_file_of_siblings(const struct junit_context *context)
{
	return context->file && text_equals(context->suite, "Root Suite");
}

void junit_dialect_correct_names(struct case_record *record, const struct junit_context *context,
				 bool has_line)
{
	/* node:test gives every case this class. */
	if (context->suite_path && text_equals(record->classname, "test")) {
		record->reported_class = record->classname;
		record->classname = context->suite_path;
	}
	/* pytest counts lines from 0. */
	record->line += has_line && (context->is_pytest || (context->maybe_pytest &&
							    text_ends_with(record->file, ".py")));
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
	return text_equals(record->classname, record->suite) && names_script(record->suite);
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
	if (!record->name || !is_in_script(record) || strlen(record->name) > CASE_MAX_NAME_BYTES)
		return;
	for (const char *at = record->name; (at = strstr(at, VITEST_SEPARATOR)); at++)
		table_add(groups, record->name, (size_t)(at - record->name), NULL);
}

static bool is_made_up(const struct case_record *record, const struct table *groups)
{
	for (size_t i = 0; i < ARRAY_LEN(made_up); i++)
		if (fits(made_up[i].classname, record->classname) &&
		    fits(made_up[i].name, record->name))
			return true;
	return !record->name || bats_is_hook(record->name) || stands_for_group(record, groups) ||
	       is_node_process(record) || failed_collection(record) || is_internal_error(record);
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
