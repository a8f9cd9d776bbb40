/* JUnit XML: suites, their headers and their properties. junit_case.c reads the cases. */
#include "report/format.h"
#include "report/formats/junit_case.h"
#include "report/formats/junit_dialects.h"
#include "report/formats/junit_signs.h"
#include "report/formats/pytest_repeats.h"
#include "report/junit_marks.h"
#include "report/suite_marks.h"

struct suite {
	size_t depth;
	struct junit_context context;
	struct suite_marks scope;
	bool explicit_retries;
	struct maybe_int counted; /* The header's tests. */
	int64_t claimed_bad;	  /* Its failures and errors. */
	bool shows_bad;
	struct junit_signs signs;
	const char *sibling_file;
	struct case_builder own; /* Its strings, properties and output. */
};

struct junit {
	struct report *report;
	VECTOR(struct suite) suites; /* Those past open_suites are kept for their memory. */
	size_t open_suites;
	int64_t batches;
	bool entered; /* The report knows the innermost suite's scope. */

	size_t case_depth; /* 0 outside a case. */
	struct junit_case current;
	struct pytest_repeats repeats;
	bool failed;
	struct error failure;
};

static struct suite *innermost(struct junit *junit)
{
	return &junit->suites.items[junit->open_suites - 1];
}

static void enter(struct junit *junit)
{
	struct suite *suite = innermost(junit);
	struct property_rows own = { suite->own.properties.items, suite->own.properties.count };

	if (junit->entered)
		return;
	if (own.count)
		suite->scope.properties =
			junit_dialect_dumps_jvm(own) ? (struct property_rows){ 0 } : own;
	report_enter(junit->report, &suite->scope);
	junit->entered = true;
}

static void add(struct junit *junit, const struct execution *execution)
{
	struct suite *suite = innermost(junit);

	if (!execution)
		return;
	suite->shows_bad |= case_status_is_bad(execution->record.status);
	if (suite->context.is_pytest && !suite->explicit_retries) {
		pytest_repeats_add(&junit->repeats, execution, junit->current.has_tries);
		return;
	}
	enter(junit);
	report_add(junit->report, execution);
}

static void release_held(struct junit *junit)
{
	if (!junit->repeats.elements.count)
		return;
	enter(junit);
	junit->failed |= pytest_repeats_finish(&junit->repeats, innermost(junit)->counted,
					       junit->report, &junit->failure) < 0;
}

static int64_t header_count(const struct xml_element *element, const char *name)
{
	int64_t count;

	return number_parse_int(xml_attr(element, name), &count) && count > 0
		       ? MIN(count, INT32_MAX)
		       : 0;
}

static void read_header(struct suite *suite, const struct xml_element *element)
{
	struct junit_context *context = &suite->context;
	const char *name = xml_attr(element, "name"), *package = xml_attr(element, "package");
	const char *file = text_or(xml_attr(element, "file"), xml_attr(element, "filepath"));

	if (text_equals(element->name, "testsuite")) {
		context->suite = text_or(case_builder_keep(&suite->own, name), context->suite);
		suite->scope.package =
			text_or(case_builder_keep(&suite->own, package), suite->scope.package);
		junit_dialect_take_suite(context, element, &suite->own);
	} else {
		junit_dialect_take_root(context, element);
	}
	context->file = text_or(case_builder_keep(&suite->own, file), context->file);
	junit_signs_take_header(&suite->signs, element);
	context->counts_flakes = header_count(element, "flakes") > 0;
	suite->counted.known = number_parse_int(xml_attr(element, "tests"), &suite->counted.value);
	suite->claimed_bad = header_count(element, "failures") + header_count(element, "errors");
}

static void open_suite(struct junit *junit, const struct xml_element *element)
{
	struct suite fresh = { .depth = element->depth };
	struct suite *suite;

	if (junit->open_suites) {
		const struct suite *outer = innermost(junit);

		release_held(junit);
		fresh.context = outer->context;
		fresh.context.file = text_or(outer->sibling_file, outer->context.file);
		fresh.scope = outer->scope;
		fresh.signs.is_vitest = outer->signs.is_vitest;
		fresh.explicit_retries = outer->explicit_retries;
	}
	if (junit->open_suites++ == junit->suites.count)
		(void)VECTOR_PUSH(junit->suites);
	suite = innermost(junit);
	fresh.own = suite->own;
	fresh.scope.batch = junit->batches++;
	*suite = fresh;
	case_builder_reset(&suite->own);
	read_header(suite, element);
	table_release(&junit->current.groups);
	junit->entered = false;
}

static void close_suite(struct junit *junit)
{
	struct suite *suite = innermost(junit);
	const struct execution *own = case_builder_complete(&suite->own);
	bool unexplained = suite->claimed_bad && !suite->shows_bad;
	struct suite *outer;

	release_held(junit);
	/* A shard with no tests has still reported. */
	if (suite->scope.marked || own->out || own->err)
		enter(junit);
	if (own->out || own->err)
		report_add_suite_output(junit->report, suite->context.suite, own->out, own->err);
	if (unexplained)
		report_unfinished(junit->report, "%s%s claims %lld failure%s that no case shows",
				  suite->context.suite ? "the header of " : "its header",
				  text_or(suite->context.suite, ""), (long long)suite->claimed_bad,
				  text_plural(suite->claimed_bad));
	if (!suite->scope.token)
		junit_signs_check(&suite->signs, suite->context.suite, junit->report);
	junit->entered = false;
	if (!--junit->open_suites)
		return;
	outer = innermost(junit);
	outer->shows_bad |= suite->shows_bad || unexplained;
	if (junit_dialect_names_file_of_siblings(&suite->context))
		outer->sibling_file = case_builder_keep(&outer->own, suite->context.file);
}

static void take_suite_property(struct junit *junit, const struct xml_element *element)
{
	struct suite *suite = innermost(junit);
	const char *name = xml_attr(element, "name"),
		   *value = text_or(xml_attr(element, "value"), "");

	if (text_equals(name, MARK_INCOMPLETE))
		report_unfinished(junit->report, "%s", text_or(value, "it is marked so"));
	else if (text_equals(name, MARK_LOST_COVERAGE))
		report_note_lost_coverage(junit->report, value);
	else if (text_equals(name, MARK_NOT_RUN))
		report_add_unrun(junit->report, value);
	else if (text_equals(name, MARK_RETRIES))
		suite->explicit_retries = text_equals(value, "explicit");
	else if (text_starts_with(name, MARK_PREFIX))
		suite_marks_take_mark(&suite->scope, name,
				      arena_strndup(&suite->own.memory, value,
						    strnlen(value, CASE_MAX_NAME_BYTES)));
	else if (report_wants_output(junit->report))
		case_builder_add_property(&suite->own, name, value);
	junit->entered = false;
}

static bool is_suite(const char *name)
{
	return text_is(name, "testsuite") || text_is(name, "testsuites");
}

static void open_in_suite(struct junit *junit, const struct xml_element *element)
{
	struct suite *suite = innermost(junit);
	const char *name = element->name;
	bool is_child = element->depth == suite->depth + 1;

	if (text_is(name, "testcase")) {
		junit_case_begin(&junit->current, element, &suite->context);
		junit->case_depth = element->depth;
	} else if (is_child && (text_equals(name, "error") || text_equals(name, "failure"))) {
		junit_case_begin_stray(&junit->current, element, &suite->context);
		junit->case_depth = element->depth;
	} else if (text_equals(name, "property")) {
		take_suite_property(junit, element);
	} else if (text_starts_with(name, "system-") && report_wants_output(junit->report)) {
		case_builder_capture_into(
			&suite->own, text_equals(name, "system-err") ? BUILDER_ERR : BUILDER_OUT);
	}
}

static int on_open(const struct xml_element *element, void *context, struct error *err)
{
	struct junit *junit = context;

	if (junit->case_depth && text_equals(element->name, "testcase"))
		return error_set(err, "a <testcase> stands inside another");
	if (junit->case_depth)
		junit_case_open(&junit->current, element, element->depth - junit->case_depth);
	else if (is_suite(element->name))
		open_suite(junit, element);
	else if (junit->open_suites)
		open_in_suite(junit, element);
	else if (!element->depth)
		return error_set(err, "<%.64s> is not the root of a JUnit report", element->name);
	return 0;
}

static void end_case(struct junit *junit)
{
	const struct execution *execution =
		junit_case_end(&junit->current, report_wants_output(junit->report));

	junit->case_depth = 0;
	enter(junit);
	/* A merged file has a mark for each such sign that still counted when it was written. */
	if (!innermost(junit)->scope.token)
		junit_case_check_finished(&junit->current, &innermost(junit)->context,
					  junit->report);
	innermost(junit)->shows_bad |= junit->current.explains_claim;
	if (execution)
		junit_signs_take_case(&innermost(junit)->signs, &execution->record);
	add(junit, execution);
}

static void on_close(const char *name, size_t depth, void *context)
{
	struct junit *junit = context;

	(void)name;
	if (junit->case_depth && depth > junit->case_depth) {
		add(junit, junit_case_close(&junit->current, depth - junit->case_depth));
	} else if (junit->case_depth) {
		end_case(junit);
	} else if (depth == innermost(junit)->depth) {
		close_suite(junit);
	} else {
		innermost(junit)->own.capturing = BUILDER_NO_TEXT;
	}
}

static void on_text(const char *data, size_t len, void *context)
{
	struct junit *junit = context;

	junit_signs_take_text(&innermost(junit)->signs, data, len);
	if (junit->case_depth)
		junit_case_text(&junit->current, data, len);
	else
		case_builder_capture(&innermost(junit)->own, data, len);
}

static void on_comment(const char *text, void *context)
{
	struct junit *junit = context;

	if (junit->open_suites == 1 && innermost(junit)->context.maybe_node)
		innermost(junit)->claimed_bad += junit_dialect_claimed_in_comment(text);
}

static int junit_read(struct source *source, struct report *report, struct error *err)
{
	static const struct xml_handlers handlers = { on_open, on_close, on_text, on_comment };
	struct junit junit = { .report = report };
	int rc = xml_read(source, &handlers, &junit, err);

	if (junit.open_suites)
		release_held(&junit);
	if (junit.failed)
		rc = error_set(err, "%s", junit.failure.message);
	for (size_t i = 0; i < junit.suites.count; i++)
		case_builder_release(&junit.suites.items[i].own);
	free(junit.suites.items);
	junit_case_release(&junit.current);
	pytest_repeats_release(&junit.repeats);
	return rc;
}

static bool junit_detect(const struct file_head *head)
{
	return is_suite(head->root);
}

const struct report_format junit_format = { .name = "junit",
					    .detect = junit_detect,
					    .read = junit_read };
