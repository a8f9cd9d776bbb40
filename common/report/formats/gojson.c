/* The events of go test -json. Those of packages, and of parallel tests, come interleaved. */
#include "report/format.h"
#include "report/formats/go_output.h"
#include "report/formats/open_tests.h"
#include "report/reader_json.h"

struct go_test {
	struct case_builder builder;
	bool paused;
};

struct package {
	struct gojson *go;
	struct case_builder own; /* Its name, and what it printed outside its tests. */
	struct open_tests tests;
	struct table failed_parents; /* The tests that have a failed subtest. */
	bool shows_bad, printed_pass, ended;
	int64_t unended;
};

struct gojson {
	struct reader reader;
	struct open_tests packages;
	/* Compilers' messages since the last package that would not build. */
	struct case_builder build;
	bool cut_off;
};

static const struct outcome endings[] = {
	{ "pass", CASE_PASSED },
	{ "bench", CASE_PASSED },
	{ "fail", CASE_FAILED },
	{ "skip", CASE_SKIPPED },
	{ NULL, 0 },
};

/* A long line comes in several events. */
static void add_output(struct case_builder *builder, const char *output)
{
	if (!output || go_output_is_framing(output))
		return;
	builder->capturing = BUILDER_OUT;
	case_builder_capture(builder, output, strlen(output));
}

static struct package *find_package(struct gojson *go, const char *name)
{
	struct package *package = open_tests_get(&go->packages, name);

	if (package)
		return package;
	package = xcalloc(1, sizeof(*package));
	package->go = go;
	package->own.execution.record.classname = case_builder_keep(&package->own, name);
	open_tests_start(&go->packages, name, package);
	return package;
}

static struct go_test *new_test(const struct package *package, const char *name)
{
	struct go_test *test = xcalloc(1, sizeof(*test));
	struct case_record *record = &test->builder.execution.record;

	record->name = case_builder_keep(&test->builder, name);
	record->classname = record->suite = package->own.execution.record.classname;
	return test;
}

static void free_test(struct go_test *test)
{
	case_builder_release(&test->builder);
	free(test);
}

static bool has_failed_subtest(const struct package *package, const struct case_record *test)
{
	return table_find(&package->failed_parents, test->name, strlen(test->name)) != TABLE_ABSENT;
}

static void note_failure(struct package *package, const struct execution *execution)
{
	const struct case_record *test = &execution->record;

	for (const char *at = test->name;
	     (at = strchr(at + 1, '/')) && at - test->name < CASE_MAX_NAME_BYTES;)
		table_add(&package->failed_parents, test->name, (size_t)(at - test->name), NULL);
	if (go_output_shows_panic(execution->out))
		report_unfinished(package->go->reader.report, GO_PANIC_FORMAT, test->name,
				  text_or(test->classname, "its package"));
}

static void end_test(struct package *package, struct go_test *test, enum case_status status)
{
	struct execution *execution = case_builder_complete(&test->builder);

	execution->record.status = status;
	if (status == CASE_FAILED) {
		execution->record.by_subtests = has_failed_subtest(package, &execution->record) &&
						go_output_is_silent(execution->out);
		note_failure(package, execution);
	}
	if (status != CASE_PASSED) {
		execution->record.details = execution->out;
		execution->record.details_are_output = execution->out != NULL;
		if (status == CASE_SKIPPED)
			execution->out = NULL;
	}
	package->shows_bad |= case_status_is_bad(status);
	reader_add(&package->go->reader, execution);
	free_test(test);
}

/* A benchmark that passes has no last event, and nor may a test whose output lacks a newline. */
static bool passed_unseen(const struct package *package, const struct go_test *test)
{
	return package->printed_pass ||
	       (text_starts_with(test->builder.execution.record.name, "Benchmark") &&
		text_contains(test->builder.texts[BUILDER_OUT].data, " ns/op"));
}

static void abandon_test(void *item, void *context)
{
	struct go_test *test = item;
	struct package *package = context;

	if (passed_unseen(package, test)) {
		end_test(package, test, CASE_PASSED);
	} else if (package->go->cut_off) {
		free_test(test);
	} else if (test->paused) {
		package->unended++;
		test->builder.execution.record.message = "the process ended before the test's turn";
		end_test(package, test, CASE_ERRORED);
	} else {
		package->unended++;
		case_builder_add_text(&test->builder, BUILDER_OUT,
				      case_builder_complete(&package->own)->out);
		if (!text_starts_with(test->builder.texts[BUILDER_OUT].data, "panic: "))
			test->builder.execution.record.message =
				"the process ended during the test";
		end_test(package, test, CASE_CRASHED);
	}
}

static void close_package(void *item, void *context)
{
	struct package *package = item;
	struct gojson *go = context;
	struct case_record *own = &package->own.execution.record;
	const char *name = text_or(own->classname, "the package");

	open_tests_end_all(&package->tests, abandon_test, package);
	if (package->unended)
		report_unfinished(go->reader.report, "%lld test%s of %s never ended",
				  (long long)package->unended, text_plural(package->unended), name);
	else if (!package->ended && !go->cut_off)
		report_unfinished(go->reader.report, "%s has no result", name);
	if (own->status == CASE_FAILED && !package->shows_bad) {
		own->name = text_or(own->name, READER_OUTSIDE_TESTS);
		own->suite = own->classname;
		own->status = CASE_ERRORED;
		own->synthetic = true;
		reader_add(&go->reader, case_builder_complete(&package->own));
	}
	case_builder_release(&package->own);
	table_release(&package->failed_parents);
	free(package);
}

static void end_package(struct gojson *go, const char *name, enum case_status status)
{
	struct package *package = open_tests_end(&go->packages, name);

	package->own.execution.record.status = status;
	package->ended = true;
	close_package(package, go);
}

/* Takes note of "FAIL\tPACKAGE [build failed]", and tells whether line is that. */
static bool note_unbuilt(struct package *package, const char *line)
{
	struct case_builder *build = &package->go->build;
	const char *name = text_contains(line, " [build failed]")   ? "[build failed]"
			   : text_contains(line, " [setup failed]") ? "[setup failed]"
								    : NULL;

	if (!name || !text_starts_with(line, "FAIL\t"))
		return false;
	package->own.execution.record.name = name;
	case_builder_add_text(&package->own, BUILDER_DETAILS, case_builder_complete(build)->out);
	case_builder_reset(build);
	return true;
}

/* Older versions of Go tell of a package that would not build in plain text alone. */
static void take_other(const char *line, void *context)
{
	struct gojson *go = context;
	const char *rest = text_after(line, "FAIL\t");
	char *name;

	if (!rest || !text_ends_with(line, " failed]")) {
		if (text_contains(line, ".go:"))
			case_builder_add_text(&go->build, BUILDER_OUT, line);
		return;
	}
	name = xstrndup(rest, strcspn(rest, " \t"));
	note_unbuilt(find_package(go, name), line);
	end_package(go, name, CASE_FAILED);
	free(name);
}

static void take_test_event(struct package *package, const json_t *event, const char *name,
			    const char *action)
{
	enum case_status status = outcome_status(endings, action);
	bool starts = text_equals(action, "run");
	struct go_test *test = status || starts ? open_tests_end(&package->tests, name)
						: open_tests_get(&package->tests, name);

	if (starts) {
		if (test)
			abandon_test(test, package);
		open_tests_start(&package->tests, name, new_test(package, name));
	} else if (status) {
		test = test ? test : new_test(package, name);
		test->builder.execution.record.seconds = json_get_real(event, "Elapsed");
		end_test(package, test, status);
	} else if (text_equals(action, "output")) {
		add_output(test ? &test->builder : &package->own, json_get_text(event, "Output"));
	} else if (test) {
		test->paused = text_equals(action, "pause");
		case_builder_add_property(&test->builder, json_get_text(event, "Key"),
					  json_get_text(event, "Value"));
		case_builder_add_item(&test->builder, BUILDER_ATTACHMENTS,
				      json_get_text(event, "Path"));
	}
}

static bool is_package_action(const char *action)
{
	return text_equals(action, "start") || text_equals(action, "output") ||
	       outcome_status(endings, action);
}

static void take_event(const json_t *event, void *context)
{
	struct gojson *go = context;
	const char *action = json_get_text(event, "Action"),
		   *output = json_get_text(event, "Output");
	const char *name = text_or(json_get_text(event, "Package"), "");
	const char *test = text_or(json_get_text(event, "Test"), NULL);
	struct package *package;

	if (text_equals(action, "build-output") && !text_starts_with(output, "# "))
		add_output(&go->build, output);
	if (!action || (!test && !is_package_action(action)))
		return;
	/* A package that starts again was killed the first time. */
	if (text_equals(action, "start") && (package = open_tests_end(&go->packages, name)))
		close_package(package, go);
	package = find_package(go, name);
	package->printed_pass |= !test && text_equals(output, "PASS\n");
	if (test)
		take_test_event(package, event, test, action);
	else if (outcome_status(endings, action))
		end_package(go, name, outcome_status(endings, action));
	else if (!note_unbuilt(package, output))
		add_output(&package->own, output);
}

static int gojson_read(struct source *source, struct report *report, struct error *err)
{
	static const struct json_lines handlers = { take_event, take_other };
	struct gojson go = { .reader.report = report };
	int rc = json_read_lines(source, &handlers, &go, err);

	go.cut_off = rc < 0;
	open_tests_end_all(&go.packages, close_package, &go);
	case_builder_release(&go.build);
	return reader_finish(&go.reader, rc, err);
}

static bool gojson_detect(const struct file_head *head)
{
	static const char *const actions[] = { "start",	     "run",  "output", "pass",
					       "fail",	     "skip", "bench",  "build-output",
					       "build-fail", NULL };

	for (const char *at = NULL; (at = file_head_next_object(head, at));) {
		const char *end = at + strcspn(at, "\n");

		if (file_head_string_is(file_head_member(at, end, "Action"), actions) &&
		    (file_head_member(at, end, "Package") || file_head_member(at, end, "Test") ||
		     file_head_member(at, end, "ImportPath")))
			return true;
	}
	return false;
}

const struct report_format gojson_format = {
	.name = "gojson",
	.detect = gojson_detect,
	.read = gojson_read,
	.openings = { "{\"Time\":\"", "{\"Action\":\"" },
};
