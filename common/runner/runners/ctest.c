/*
 * CTest. A test's id is its name. Only the console tells of every try, of crashes and of the tests
 * that are running; the JUnit, which is written at the end, has the output of each last try.
 */
#include <unistd.h>

#include "base/fs.h"
#include "base/path.h"
#include "parse/json_load.h"
#include "runner/runner.h"

#define JUNIT_OPTION "--output-junit"
/* CMake's regular expressions cannot be much longer. */
#define MAX_PATTERN_BYTES 16000
#define BYTES_AROUND_NAME 8
#define TESTS_FAILED 8
#define DISABLED_MARK " (Disabled)"

/* What CTest has said of its tests before a try. */
struct ctest_listing {
	struct invocation *plain, *detailed; /* The latter only where it is needed. */
	bool is_whole, has_begun, any_disabled;
	bool has_run; /* It ran them instead. */
};

struct ctest_run {
	struct ctest_listing listing;
	const char *junit;
};

struct ctest_try {
	enum case_status status; /* 0 if it could not be started. */
	const char *message;
	struct maybe_real seconds;
	struct buf output;
	int64_t number; /* Tests of different folders may have one name. */
};

struct ctest_test {
	VECTOR(struct ctest_try) tries;
	bool is_running, lacks_fixture, is_added;
};

struct ctest_reading {
	struct invocation *invocation;
	struct results *results;
	struct table tests;   /* By name. */
	struct table numbers; /* From a test's number to its index in tests. */
	const char *folder;
	struct ctest_test *started, *ended; /* That of the last such line; or NULL. */
	struct table chosen;
	struct table details; /* From a name to its json_t * in document. */
	json_t *document;
	struct arena memory;
};

static size_t detect(struct texts words)
{
	return command_find(words, "ctest");
}

static enum exit_meaning exit_means(int status)
{
	return status == TESTS_FAILED ? EXIT_TESTS_FAILED : EXIT_REFUSED;
}

/* Dashboards, scripts and questions. */
static bool has_other_job(const struct command *command)
{
	static const char *const options[] = {
		"-D",
		"-M",
		"-N",
		"-S",
		"-SP",
		"-T",
		"-h",
		"--build-and-test",
		"--dashboard",
		"--help",
		"--list-presets",
		"--print-labels",
		"--script",
		"--show-only",
		"--test-action",
		"--script-new-process",
		"--test-model",
		"--version",
	};

	for (size_t i = 0; i < ARRAY_LEN(options); i++)
		if (command_has_option(command, options[i]))
			return true;
	return false;
}

/* These would add to a selection, or count within it. */
static void drop_choosers(struct invocation *invocation)
{
	invocation_drop_options(invocation, "-R --tests-regex -I --tests-information", true);
	invocation_drop_options(invocation, "-U --union --rerun-failed", false);
}

static struct invocation *add_question(struct try *try, const char *option, struct error *err)
{
	struct invocation *question = try_add_question(try, err);

	if (question) {
		invocation_drop_options(question, JUNIT_OPTION " -O --output-log", true);
		invocation_drop_options(question, "-Q --quiet", false);
		words_add(&question->words, option);
	}
	return question;
}

static void survey_listing(char *line, void *context)
{
	struct ctest_listing *listing = context;

	listing->has_begun |= text_starts_with(line, "Test project ");
	listing->is_whole |= text_starts_with(line, "Total Tests: ");
	listing->any_disabled |= text_ends_with(line, DISABLED_MARK);
}

/* It has the tests' properties and exact names, but neither their numbers nor the folder. */
static int ask_details(struct try *try, struct ctest_listing *listing, struct error *err)
{
	if (!(listing->detailed = add_question(try, "--show-only=json-v1", err)))
		return -1;
	invocation_drop_options(listing->detailed, "-V --verbose -VV --extra-verbose --debug",
				false);
	if (try->selection.first_ids.count)
		drop_choosers(listing->detailed);
	else if (try->number > 1)
		invocation_drop_options(listing->detailed, "--rerun-failed", false);
	return try_ask(listing->detailed, err);
}

static int ask_listing(struct try *try, struct ctest_listing *listing, struct error *err)
{
	int rc;

	*listing = (struct ctest_listing){ .plain = add_question(try, "-N", err) };
	if (!listing->plain)
		return -1;
	if (try->selection.ids.count)
		drop_choosers(listing->plain);
	rc = try_ask(listing->plain, err);
	invocation_read_lines(listing->plain, survey_listing, listing);
	listing->has_run = try->command->is_wrapped && !listing->is_whole &&
			   (rc == 0 || listing->has_begun ||
			    listing->plain->ending.child.status == TESTS_FAILED);
	if (listing->has_run)
		return try_refuse_wrapper(try, err);
	if (rc == 0 && (try->selection.ids.count || listing->any_disabled))
		rc = ask_details(try, listing, err);
	return rc;
}

/* A wrapper may print around it, even on its last line, which has no end. */
static void take_json_line(char *line, void *context)
{
	struct buf *text = context;

	if (text->len ? text->data[text->len - 1] == '\n' : text_equals(line, "{"))
		buf_printf(text, *line == '}' ? "%.1s" : "%s\n", line);
}

static void read_details(struct ctest_reading *reading, const struct invocation *question)
{
	struct buf text = BUF_INIT;
	json_error_t ignored;
	json_t *test;
	size_t i;

	invocation_read_lines(question, take_json_line, &text);
	reading->document = json_from_text(buf_text(&text), text.len, &ignored);
	json_array_foreach(json_object_get(reading->document, "tests"), i, test)
		*(json_t **)table_put(&reading->details, text_or(json_get_text(test, "name"), "")) =
			test;
	buf_release(&text);
}

/* NULL if the test lacks it. */
static json_t *property_of(const struct ctest_reading *reading, const char *name, const char *key)
{
	json_t **test = table_get(&reading->details, name), *property;
	size_t i;

	json_array_foreach(json_object_get(test ? *test : NULL, "properties"), i, property)
		if (text_equals(json_get_text(property, "name"), key))
			return json_object_get(property, "value");
	return NULL;
}

/* Takes "WORD #12: " from the front of *text, where blanks and the "#" may be missing. */
static bool take_number(const char **text, const char *word, int64_t *number)
{
	const char *at = text_after(text_skip_space(*text), word);

	if (!at)
		return false;
	at += strspn(at, " #");
	if (!number_take(&at, number) || !text_starts_with(at, ": "))
		return false;
	*text = at + strlen(": ");
	return true;
}

static void take_listed(char *line, void *context)
{
	struct ctest_reading *reading = context;
	const char *name = line, *folder = text_after(line, "Test project ");
	int64_t number;
	bool is_marked;
	size_t test;

	if (folder)
		reading->folder = arena_strdup(&reading->memory, folder);
	if (!take_number(&name, "Test", &number))
		return;
	is_marked = text_ends_with(name, DISABLED_MARK) && !table_has(&reading->details, name);
	test = table_add(&reading->tests, name,
			 strlen(name) - (is_marked ? strlen(DISABLED_MARK) : 0), NULL);
	*(size_t *)table_value(&reading->numbers,
			       table_add(&reading->numbers, &number, sizeof(number), NULL)) = test;
}

static void reading_init(struct ctest_reading *reading, const struct ctest_listing *listing)
{
	*reading = (struct ctest_reading){ .tests = TABLE_INIT(struct ctest_test),
					   .numbers = TABLE_INIT(size_t),
					   .details = TABLE_INIT(json_t *) };
	if (listing->detailed)
		read_details(reading, listing->detailed);
	invocation_read_lines(listing->plain, take_listed, reading);
}

static void reading_release(struct ctest_reading *reading)
{
	for (size_t i = 0; i < reading->tests.count; i++) {
		struct ctest_test *test = table_value(&reading->tests, i);

		for (size_t k = 0; k < test->tries.count; k++)
			buf_release(&test->tries.items[k].output);
		free(test->tries.items);
	}
	table_release(&reading->tests);
	table_release(&reading->numbers);
	table_release(&reading->chosen);
	table_release(&reading->details);
	json_decref(reading->document);
	arena_release(&reading->memory);
}

static int list(struct try *try, struct table *ids, struct error *err)
{
	struct ctest_listing listing;
	struct ctest_reading reading;

	if (ask_listing(try, &listing, err) < 0)
		return -1;
	reading_init(&reading, &listing);
	for (size_t i = 0; i < reading.tests.count; i++)
		table_insert(ids, table_key(&reading.tests, i));
	reading_release(&reading);
	return 0;
}

static void add_pattern(struct words *out, struct texts names)
{
	struct buf pattern = BUF_INIT;

	for (size_t i = 0; i < names.count; i++) {
		buf_puts(&pattern, i ? "|" : "");
		words_add_regex_literal(&pattern, names.items[i]);
	}
	words_add(out, "-R");
	words_addf(out, "^(%s)$", buf_text(&pattern));
	buf_release(&pattern);
}

/*
 * Adds to names the tests without which that one means nothing. CTest makes a fixture's cleanup
 * depend on the tests that it may check, so it needs those that the job has run. Any other test
 * needs those that a plan or a list has left out.
 */
static void add_companions(struct table *names, const char *name, const struct try *try,
			   const struct ctest_reading *reading, const struct table *known)
{
	bool is_cleanup = property_of(reading, name, "FIXTURES_CLEANUP") != NULL;
	bool is_partial = try->selection.plan || try->selection.first_ids.count;
	json_t *each;
	size_t i;

	json_array_foreach(property_of(reading, name, "DEPENDS"), i, each) {
		const char *other = text_or(json_string_value(each), "");

		if (table_has(&reading->details, other) &&
		    (is_cleanup ? table_has(known, other) : is_partial && !table_has(known, other)))
			table_insert(names, other);
	}
}

/* Takes from the front of *ids as many as one pattern has room for, and chooses them. */
static void choose_some(struct invocation *invocation, struct texts *ids,
			const struct ctest_reading *reading, const struct table *known)
{
	struct table names = { 0 };
	struct buf literals = BUF_INIT;
	size_t taken = 0, fitting = 0;

	for (; taken < ids->count; taken++, fitting = names.count) {
		table_insert(&names, ids->items[taken]);
		for (size_t at = fitting; at < names.count; at++) {
			words_add_regex_literal(&literals, table_key(&names, at));
			add_companions(&names, table_key(&names, at), invocation->try, reading,
				       known);
		}
		if (literals.len + names.count * BYTES_AROUND_NAME > MAX_PATTERN_BYTES)
			break;
	}
	/* If there is no room for even one, the command runs all that it would by itself. */
	if (taken) {
		drop_choosers(invocation);
		add_pattern(&invocation->words, (struct texts){ names.keys, fitting });
	}
	invocation->ids = (struct texts){ ids->items, taken ? taken : ids->count };
	*ids = (struct texts){ ids->items + invocation->ids.count,
			       ids->count - invocation->ids.count };
	table_release(&names);
	buf_release(&literals);
}

/* The report that the user asked for is left to the first invocation. */
static const char *choose_junit(struct invocation *invocation, const char *folder)
{
	const struct command *command = invocation->try->command;
	const char *path = command_option(command, JUNIT_OPTION);
	char *joined;

	if (command->promises_report && (!path || path_is_absolute(path)))
		return command->junit;
	if (!path || (!invocation_is_first(invocation) && !command->promises_report)) {
		path = invocation_path(invocation, "report.xml");
		invocation_drop_options(invocation, JUNIT_OPTION, true);
		words_add(&invocation->words, JUNIT_OPTION);
		words_add(&invocation->words, path);
		return path;
	}
	joined = path_is_absolute(path) ? xstrdup(path) : xasprintf("%s/%s", folder, path);
	path = arena_strdup(&invocation->try->memory, joined);
	if (fs_is_file(path))
		(void)unlink(path);
	free(joined);
	return path;
}

static int add_invocations(struct try *try, const struct ctest_listing *listing,
			   const struct ctest_reading *reading, struct error *err)
{
	struct texts rest = try->selection.ids, others = try->selection.others;
	struct table known = { 0 };
	struct invocation *invocation;

	for (size_t i = 0; i < others.count; i++)
		table_insert(&known, others.items[i]);
	while ((invocation = try_add(try, err))) {
		struct ctest_run *run = arena_alloc(&try->memory, sizeof(*run));

		invocation->state = run;
		invocation->keeps_output = true;
		*run = (struct ctest_run){ *listing, choose_junit(invocation,
								  text_or(reading->folder, ".")) };
		if (rest.count)
			choose_some(invocation, &rest, reading, &known);
		if (!rest.count)
			break;
	}
	table_release(&known);
	return invocation ? 0 : -1;
}

static int prepare(struct try *try, struct error *err)
{
	struct ctest_reading reading;
	struct ctest_listing listing;
	int rc;

	if (has_other_job(try->command))
		return try_add_as_other(try, err);
	rc = ask_listing(try, &listing, err);
	if (try->setting->cancelled_ms)
		return 0;
	/* If it cannot list its tests, it will show why when it runs. */
	if (rc < 0)
		return try->selection.ids.count || listing.has_run ? -1
								   : try_add_as_other(try, err);
	reading_init(&reading, &listing);
	if (listing.detailed && reading.tests.count && !reading.document)
		rc = error_set(err, "ctest --show-only=json-v1 printed no JSON");
	else
		rc = add_invocations(try, &listing, &reading, err);
	reading_release(&reading);
	return rc;
}

/* The test of a line that starts with word and its number. Moves *line past its name. */
static struct ctest_test *take_test(struct ctest_reading *reading, const char **line,
				    const char *word, int64_t *number)
{
	const char *at = *line, *name;
	size_t entry, test;

	if (!take_number(&at, word, number))
		return NULL;
	entry = table_find(&reading->numbers, number, sizeof(*number));
	if (entry == TABLE_ABSENT)
		return NULL;
	test = *(size_t *)table_value(&reading->numbers, entry);
	name = table_key(&reading->tests, test);
	/* A test may run another CTest, and --max-width cuts names. */
	for (; *name && *name == *at; name++)
		at++;
	if (*name && !text_starts_with(at, "..."))
		return NULL;
	*line = at;
	return table_value(&reading->tests, test);
}

/* As in " ....***Failed  Required regular expression not found    0.02 sec". */
static struct ctest_try parse_result(const char *text, struct arena *memory)
{
	static const struct {
		const char *mark;
		enum case_status status;
	} marks[] = {
		{ "***Not Run (Disabled)", CASE_SKIPPED },
		{ "***Not Run", 0 },
		{ "***Skipped", CASE_SKIPPED },
		{ "***Exception", CASE_CRASHED },
		{ "***Timeout", CASE_CRASHED },
		{ "***", CASE_FAILED },
		{ "Passed", CASE_PASSED },
	};
	struct ctest_try result = { .status = CASE_FAILED };
	const char *end, *time;
	struct buf message = BUF_INIT;

	text += strspn(text, " .");
	for (size_t i = ARRAY_LEN(marks); i--;)
		if (text_contains(text, marks[i].mark))
			result.status = marks[i].status;
	time = end = text + strlen(text);
	if (text_ends_with(text, " sec"))
		for (time = end -= strlen(" sec"); time > text && time[-1] != ' ';)
			time--;
	result.seconds.known =
		number_parse_real_span(time, (size_t)(end - time), &result.seconds.value);
	for (; text < time; text++)
		if (*text != '*' || text[1] != '*')
			buf_putc(&message, *text == '*' ? ' ' : *text);
	text_trim(&message);
	if (text_ends_with(message.data, ":"))
		buf_truncate(&message, message.len - 1);
	if (result.status != CASE_PASSED)
		result.message = arena_strdup(memory, message.data);
	buf_release(&message);
	return result;
}

static void take_console_line(char *line, void *context)
{
	struct ctest_reading *reading = context;
	const char *start = line, *result = line + strspn(line, " 0123456789/");
	struct ctest_test *test;
	int64_t number;

	if ((test = take_test(reading, &start, "Start", &number))) {
		test->is_running = true;
		reading->started = test;
		reading->ended = NULL;
	} else if ((test = take_test(reading, &result, "Test", &number))) {
		test->is_running = false;
		*VECTOR_PUSH(test->tries) = parse_result(result, &reading->memory);
		test->tries.items[test->tries.count - 1].number = number;
		reading->ended = test;
	} else if (text_contains(line, "% tests passed")) {
		reading->ended = NULL;
	} else if (reading->ended) {
		struct buf *output =
			&reading->ended->tries.items[reading->ended->tries.count - 1].output;

		text_add_bounded(output, line, strlen(line), REPORT_MAX_OUTPUT_BYTES);
		text_add_bounded(output, "\n", 1, REPORT_MAX_OUTPUT_BYTES);
	}
	/* The other stream says this, so it may come at any time. */
	if (reading->started && text_starts_with(line, "Failed test dependencies:"))
		reading->started->lacks_fixture = true;
}

static struct execution execution_of(const char *name)
{
	return (struct execution){ .record = { .node_id = name, .name = name, .classname = name } };
}

/* Fixtures and companions run with the chosen tests, though they may be in another shard. */
static void add_last_try(struct ctest_reading *reading, const struct ctest_test *test,
			 struct execution *execution)
{
	struct case_record *record = &execution->record;

	if (!record->status && test->lacks_fixture)
		return;
	if (!record->status) {
		record->status = CASE_ERRORED;
		results_add_unloadable(reading->results, execution);
	} else if (!reading->chosen.count || table_has(&reading->chosen, record->node_id) ||
		   case_status_is_bad(record->status) || test->tries.count > 1) {
		results_add(reading->results, execution);
	}
}

static bool is_tried_again(const struct ctest_test *test, size_t at)
{
	for (size_t i = at + 1; i < test->tries.count; i++)
		if (test->tries.items[i].number == test->tries.items[at].number)
			return true;
	return test->is_running;
}

/* reported is what the JUnit has of it, or NULL. */
static void add_test(struct ctest_reading *reading, const char *name, struct ctest_test *test,
		     const struct execution *reported)
{
	test->is_added = true;
	for (size_t i = 0; i < test->tries.count; i++) {
		struct ctest_try *each = &test->tries.items[i];
		bool is_last = !is_tried_again(test, i);
		bool is_reported =
			is_last && reported && each->number == test->tries.items[0].number;
		struct execution execution = is_reported ? *reported : execution_of(name);
		struct case_record *record = &execution.record;

		text_shorten(&each->output, REPORT_MAX_OUTPUT_BYTES);
		record->node_id = name;
		record->suite = NULL;
		record->status = each->status;
		record->message = each->status == CASE_CRASHED || !is_reported
					  ? each->message
					  : text_or(record->message, each->message);
		record->seconds = record->seconds.known ? record->seconds : each->seconds;
		record->retried = !is_last && case_status_is_bad(each->status);
		execution.out = text_or(execution.out, buf_text_or_null(&each->output));
		if (is_last)
			add_last_try(reading, test, &execution);
		else if (each->status)
			results_add(reading->results, &execution);
	}
	if (test->is_running) {
		struct execution running = execution_of(name);

		results_start(reading->results, &running.record, 0);
	}
}

/* A report's names have lost the blanks around them. */
static const char *exact_name(const struct ctest_reading *reading, const char *name)
{
	const char *found = name;

	for (size_t i = 0; i < reading->tests.count && !table_has(&reading->tests, found); i++) {
		const char *rest = text_after(text_skip_space(table_key(&reading->tests, i)), name);

		if (rest && !*text_skip_space(rest))
			found = table_key(&reading->tests, i);
	}
	return found;
}

/* With --quiet or --progress, the console tells nothing. */
static bool adjust(struct execution *execution, void *context)
{
	struct ctest_reading *reading = context;
	struct case_record *record = &execution->record;
	struct ctest_test *test;

	record->name = exact_name(reading, text_or(record->name, ""));
	test = table_get(&reading->tests, record->name);
	record->node_id = record->name;
	if (!test)
		return true;
	test->lacks_fixture = text_equals(record->message, "Fixture dependency failed");
	if (test->tries.count) {
		if (!test->is_added)
			add_test(reading, record->name, test, execution);
		return false;
	}
	if (test->lacks_fixture || text_equals(record->message, "Unable to find executable") ||
	    text_equals(record->message, "Required Files Missing"))
		record->status = 0;
	test->is_added = true;
	add_last_try(reading, test, execution);
	return false;
}

static bool collect(struct invocation *invocation, struct results *results)
{
	const struct command *command = invocation->try->command;
	const struct ctest_run *run = invocation->state;
	struct ctest_reading reading;
	bool has_results = fs_is_file(run->junit);

	reading_init(&reading, &run->listing);
	reading.results = results;
	for (size_t i = 0; i < invocation->ids.count; i++)
		table_insert(&reading.chosen, invocation->ids.items[i]);
	invocation_read_lines(invocation, take_console_line, &reading);
	results_begin(
		results,
		&(struct session){ .folder = reading.folder,
				   .target = text_or(command_option(command, "-C"),
						     command_option(command, "--build-config")) });
	for (size_t i = 0; !invocation->ids.count && i < reading.tests.count; i++)
		results_expect(results, table_key(&reading.tests, i));
	results_expect_no_more(results);
	if (has_results)
		results_read(results, &(struct results_file){ run->junit, adjust, &reading, true });
	for (size_t i = 0; i < reading.tests.count; i++) {
		struct ctest_test *test = table_value(&reading.tests, i);

		if (!test->is_added)
			add_test(&reading, table_key(&reading.tests, i), test, NULL);
	}
	has_results |= reading.started || !reading.tests.count;
	reading_release(&reading);
	return has_results;
}

/* The session's folder is the build's, and its target the build's configuration. */
static bool reproduce(const char *id, const char *config, struct words *out)
{
	words_add(out, "ctest");
	words_add(out, "--output-on-failure");
	if (config) {
		words_add(out, "-C");
		words_add(out, config);
	}
	add_pattern(out, (struct texts){ &id, 1 });
	return true;
}

const struct runner ctest_runner = {
	.name = "ctest",
	.detect = detect,
	.list = list,
	.prepare = prepare,
	.collect = collect,
	.exit_means = exit_means,
	.reproduce = reproduce,
	.nesting = IDS_FLAT,
	.load_verb = "start",
};
