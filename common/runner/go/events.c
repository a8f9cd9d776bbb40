/*
 * The results in the events of go test -json. Cases are named as formats/gojson.c names them; what
 * this adds is which tests and packages a crash has left to be run.
 */
#include "report/formats/go_output.h"
#include "report/reader_json.h"
#include "runner/go/run.h"

struct go_test {
	const char *id, *name;
	struct buf output;
	struct maybe_real seconds;
	enum case_status status; /* 0 until it ends. */
	bool is_paused, has_subtests, has_bad_subtest;
};

struct go_package {
	VECTOR(struct go_test) tests;
	struct table newest; /* From a name to the index of its last run. */
	struct buf output;
	const char *unbuilt; /* The name of its case, if it would not build. */
	enum case_status status;
	bool printed_pass, printed_fail, panicked;
	bool spoke_last; /* Something of its own followed the FAIL that ends its tests. */
};

struct go_events {
	struct invocation *invocation;
	const struct go_run *run;
	struct results *results;
	struct table packages;
	struct table builds; /* From an import path to the compiler's messages. */
	struct arena memory;
};

static const struct outcome endings[] = {
	{ "pass", CASE_PASSED },
	{ "fail", CASE_FAILED },
	{ "skip", CASE_SKIPPED },
	{ NULL, 0 },
};

static void add_output(struct buf *out, const char *output)
{
	if (output && !go_output_is_framing(output))
		text_add_bounded(out, output, strlen(output), REPORT_MAX_OUTPUT_BYTES);
}

static struct go_test *find_test(struct go_package *package, const char *name, size_t len)
{
	size_t at = table_find(&package->newest, name, len);

	return at == TABLE_ABSENT
		       ? NULL
		       : &package->tests.items[*(size_t *)table_value(&package->newest, at)];
}

static void tell_parents(struct go_package *package, const char *name, bool is_bad)
{
	for (const char *at = name; (at = strchr(at, '/')) && at - name < CASE_MAX_NAME_BYTES;
	     at++) {
		struct go_test *parent = find_test(package, name, (size_t)(at - name));

		if (parent) {
			parent->has_subtests = true;
			parent->has_bad_subtest |= is_bad;
		}
	}
}

static struct go_test *start_test(struct go_events *go, struct go_package *package,
				  const char *path, const char *name)
{
	char *id = xasprintf("%s" GO_JOINT "%s", path, name);
	struct go_test *test = VECTOR_PUSH(package->tests);

	test->id = arena_strdup(&go->memory, id);
	test->name = test->id + strlen(id) - strlen(name);
	*(size_t *)table_put(&package->newest, name) = package->tests.count - 1;
	tell_parents(package, name, false);
	free(id);
	return test;
}

static void take_test_event(struct go_package *package, struct go_test *test, const json_t *event)
{
	const char *action = json_get_text(event, "Action");
	enum case_status status = outcome_status(endings, action);

	add_output(&test->output, json_get_text(event, "Output"));
	if (text_equals(action, "pause") || text_equals(action, "cont"))
		test->is_paused = text_equals(action, "pause");
	if (!status)
		return;
	if (status == CASE_FAILED && go_output_shows_panic(test->output.data)) {
		status = CASE_CRASHED;
		package->panicked = true;
	}
	test->status = status;
	test->seconds = json_get_real(event, "Elapsed");
	tell_parents(package, test->name, case_status_is_bad(status));
}

static struct go_package *find_package(struct go_events *go, const char *path)
{
	struct go_package *package = table_put(&go->packages, path);

	package->newest.value_bytes = sizeof(size_t);
	return package;
}

static void take_package_line(struct go_package *package, const char *line)
{
	package->spoke_last |= package->printed_fail && !go_output_is_framing(line) &&
			       !text_starts_with(line, "coverage: ") &&
			       !text_equals(line, "exit status 1\n");
	package->printed_pass |= text_equals(line, "PASS\n");
	package->printed_fail |= text_equals(line, "FAIL\n");
	if (text_starts_with(line, "FAIL\t") && text_contains(line, " [build failed]"))
		package->unbuilt = "[build failed]";
	if (text_starts_with(line, "FAIL\t") && text_contains(line, " [setup failed]"))
		package->unbuilt = "[setup failed]";
	add_output(&package->output, line);
}

static void take_event(const json_t *event, void *context)
{
	struct go_events *go = context;
	const char *action = json_get_text(event, "Action"), *name = json_get_text(event, "Test");
	const char *path = json_get_text(event, "Package"), *line = json_get_text(event, "Output");
	const char *built = json_get_text(event, "ImportPath");
	struct go_package *package;
	const struct buf *messages;

	if (built && !text_starts_with(line, "# "))
		add_output(table_put(&go->builds, built), line);
	if (!text_or(path, NULL))
		return;
	package = find_package(go, path);
	if (text_or(name, NULL)) {
		struct go_test *test = find_test(package, name, strlen(name));

		if (!test || text_equals(action, "run"))
			test = start_test(go, package, path, name);
		take_test_event(package, test, event);
	} else if (line) {
		take_package_line(package, line);
	} else {
		package->status = outcome_status(endings, action);
		messages = table_get(&go->builds, text_or(json_get_text(event, "FailedBuild"), ""));
		buf_puts(&package->output, messages ? messages->data : NULL);
	}
}

/* Before version 1.24, Go tells of a package that would not build in plain text alone. */
static void take_other(const char *line, void *context)
{
	const char *rest = text_after(line, "FAIL\t");
	struct go_package *package;
	char *path;

	if (!rest || !text_ends_with(line, " failed]"))
		return;
	path = xstrndup(rest, strcspn(rest, " \t"));
	package = find_package(context, path);
	package->status = CASE_FAILED;
	take_package_line(package, line);
	free(path);
}

/* Was the invocation to run all that lies in id? */
static bool runs_whole(const struct go_events *go, const char *id)
{
	struct texts ids = go->invocation->ids;

	for (size_t i = 0; i < ids.count; i++)
		if (go_id_is_within(id, ids.items[i]))
			return true;
	return !ids.count;
}

/* Its pass then says nothing of the subtest that failed it, which was left out. */
static bool goes_on_within(const struct go_events *go, const char *id)
{
	for (size_t i = 0; go->invocation->try->selection.goes_on && i < go->run->skipped.count;
	     i++)
		if (go_id_is_within(go->run->skipped.items[i], id))
			return true;
	return false;
}

static void add_unended(struct go_events *go, struct go_package *package, struct go_test *test,
			struct execution *execution)
{
	struct case_record *record = &execution->record;

	record->by_subtests = test->has_bad_subtest;
	buf_puts(&test->output, package->output.data);
	record->details = buf_text_or_null(&test->output);
	if (go->invocation->ending.stop || !package->status) {
		results_start(go->results, record, 0);
		if (record->details)
			results_note_trace(go->results, test->id, record->details);
		return;
	}
	record->status = CASE_CRASHED;
	if (!text_starts_with(record->details, "panic: "))
		record->message = "the process ended during the test";
	results_add(go->results, execution);
}

/* It waited for its turn, or ran beside the one that panicked. */
static bool is_bystander(const struct go_package *package, const struct go_test *test)
{
	return !test->status && !test->has_bad_subtest && (test->is_paused || package->panicked);
}

static void add_test(struct go_events *go, struct go_package *package, const char *path,
		     struct go_test *test)
{
	bool stopped_early = !test->status || test->status == CASE_CRASHED ||
			     (go->run->fails_fast && test->has_bad_subtest);
	struct execution execution = { .record = { .node_id = test->id,
						   .name = test->name,
						   .classname = path,
						   .suite = path,
						   .status = test->status,
						   .seconds = test->seconds } };
	const char *output;

	if (is_bystander(package, test)) {
		if (runs_whole(go, test->id))
			results_expect(go->results, test->id);
		return;
	}
	/* Nobody knows the subtests that it had yet to start. */
	if (test->has_subtests && stopped_early && runs_whole(go, test->id))
		results_enter(go->results, test->id);
	else
		results_leave(go->results, test->id);
	/* A subtest that stays failed may keep it from starting others. */
	if (test->has_bad_subtest && runs_whole(go, test->id))
		results_doubt(go->results, test->id, false);
	text_shorten(&test->output, REPORT_MAX_OUTPUT_BYTES);
	output = buf_text_or_null(&test->output);
	*(test->status == CASE_PASSED ? &execution.out : &execution.record.details) = output;
	execution.record.by_subtests = test->has_bad_subtest && go_output_is_silent(output);
	if (!test->status)
		add_unended(go, package, test, &execution);
	else if (test->status != CASE_PASSED || !goes_on_within(go, test->id))
		results_add(go->results, &execution);
}

/* Tells whether any test went wrong. */
static bool add_tests(struct go_events *go, struct go_package *package, const char *path)
{
	bool any_bad = false;

	/* Subtests come first. Output that ends in no newline can hide that a test has passed. */
	for (size_t i = package->tests.count; i--;) {
		struct go_test *test = &package->tests.items[i];

		if (!test->status && package->printed_pass)
			test->status = CASE_PASSED;
		if (!test->status && !is_bystander(package, test)) {
			tell_parents(package, test->name, true);
			any_bad = true;
		}
		any_bad |= case_status_is_bad(test->status);
	}
	for (size_t i = 0; i < package->tests.count; i++)
		add_test(go, package, path, &package->tests.items[i]);
	return any_bad;
}

/* A TestMain that fails after a test has, or that checks nothing then, ends as that test alone. */
static void doubt_main(struct go_events *go, const struct go_package *package, const char *path)
{
	struct try *try = go->invocation->try;

	if (package->spoke_last || (try->setting->has_quarantine && go_may_have_main(try, path)))
		results_doubt(go->results, path, package->spoke_last);
}

static void add_package(struct go_events *go, struct go_package *package, const char *path)
{
	const struct invocation *invocation = go->invocation;
	bool failed = package->status == CASE_FAILED && !invocation->ending.stop;
	bool reached_end = package->printed_pass ||
			   (package->printed_fail && !go->run->fails_fast) ||
			   package->status == CASE_PASSED || package->status == CASE_SKIPPED;
	struct execution own = { .record = {
					 .name = text_or(package->unbuilt, READER_OUTSIDE_TESTS),
					 .classname = path,
					 .suite = path,
					 .status = CASE_ERRORED,
					 .synthetic = true } };
	bool is_whole = runs_whole(go, path);
	bool left_early =
		package->status == CASE_PASSED && !package->printed_pass && !package->tests.count;

	if (is_whole)
		results_enter(go->results, path);
	if (add_tests(go, package, path) && failed) {
		doubt_main(go, package, path);
		failed = false;
	}
	text_shorten(&package->output, REPORT_MAX_OUTPUT_BYTES);
	own.record.details = buf_text_or_null(&package->output);
	if (is_whole && reached_end)
		results_leave(go->results, path);
	if (failed && !package->tests.count && !reached_end) {
		own.record.node_id = path;
		own.record.details = text_or(own.record.details, invocation_last_words(invocation));
		results_add_unloadable(go->results, &own);
	} else if (failed) {
		own.record.status = reached_end ? CASE_ERRORED : CASE_CRASHED;
		results_add(go->results, &own);
	} else if (left_early && texts_contain(invocation->try->selection.first_ids, path)) {
		results_unfinished(go->results, "%s is listed, but exited before it ran its tests",
				   path);
	} else if (reached_end && !package->tests.count && invocation->try->number == 1 &&
		   texts_contain(invocation->try->selection.ids, path)) {
		/* Those who hold the reports to the plan need a case of each package in it. */
		own.record.node_id = path;
		own.record.name = "[no tests to run]";
		own.record.message = left_early ? "it exited before it ran its tests" : NULL;
		own.record.status = CASE_SKIPPED;
		results_add(go->results, &own);
	}
}

static void release_package(struct go_package *package)
{
	for (size_t i = 0; i < package->tests.count; i++)
		buf_release(&package->tests.items[i].output);
	free(package->tests.items);
	table_release(&package->newest);
	buf_release(&package->output);
}

bool go_read_events(struct invocation *invocation, struct results *results)
{
	static const struct json_lines handlers = { take_event, take_other };
	struct go_events go = { .invocation = invocation,
				.run = invocation->state,
				.results = results,
				.packages = TABLE_INIT(struct go_package),
				.builds = TABLE_INIT(struct buf) };
	struct error err;
	struct source *source = source_open(invocation->output_path, &err);
	bool any;

	if (source && json_read_lines(source, &handlers, &go, &err) < 0)
		invocation->cut_short = true;
	source_free(source);
	any = go.packages.count > 0;
	if (any)
		results_begin(results, &go.run->session);
	for (size_t i = 0; i < go.packages.count; i++) {
		add_package(&go, table_value(&go.packages, i), table_key(&go.packages, i));
		release_package(table_value(&go.packages, i));
	}
	for (size_t i = 0; i < go.builds.count; i++)
		buf_release(table_value(&go.builds, i));
	table_release(&go.packages);
	table_release(&go.builds);
	arena_release(&go.memory);
	return any;
}
