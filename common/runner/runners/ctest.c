/*
 * CTest. A test's id is its name. Only the console tells of every try, of crashes and of the tests
 * that are running; the JUnit, which is written at the end, has the output of each last try.
 */
#include <unistd.h>

#include "base/fs.h"
#include "base/path.h"
#include "runner/runner.h"

#define JUNIT_OPTION "--output-junit"
/* CMake's regular expressions cannot be much longer. */
#define MAX_PATTERN_BYTES 16000
#define BYTES_AROUND_NAME 8
#define TESTS_FAILED 8

struct ctest_run {
	struct invocation *listing;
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

static struct invocation *ask_listing(struct try *try, struct error *err)
{
	struct invocation *question = try_add_question(try, err);

	if (!question)
		return NULL;
	invocation_drop_options(question, JUNIT_OPTION " -O --output-log", true);
	invocation_drop_options(question, "-Q --quiet", false);
	if (try->selection.ids.count)
		drop_choosers(question);
	words_add(&question->words, "-N");
	return try_ask(question, err) < 0 ? NULL : question;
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
	size_t test;

	if (folder)
		reading->folder = arena_strdup(&reading->memory, folder);
	if (!take_number(&name, "Test", &number))
		return;
	test = table_add(&reading->tests, name,
			 strlen(name) -
				 (text_ends_with(name, " (Disabled)") ? strlen(" (Disabled)") : 0),
			 NULL);
	*(size_t *)table_value(&reading->numbers,
			       table_add(&reading->numbers, &number, sizeof(number), NULL)) = test;
}

static void reading_init(struct ctest_reading *reading, const struct invocation *listing)
{
	*reading = (struct ctest_reading){ .tests = TABLE_INIT(struct ctest_test),
					   .numbers = TABLE_INIT(size_t) };
	invocation_read_lines(listing, take_listed, reading);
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
	arena_release(&reading->memory);
}

static int list(struct try *try, struct table *ids, struct error *err)
{
	struct invocation *question = ask_listing(try, err);
	struct ctest_reading reading;

	if (!question)
		return -1;
	reading_init(&reading, question);
	for (size_t i = 0; i < reading.tests.count; i++)
		table_insert(ids, table_key(&reading.tests, i));
	reading_release(&reading);
	return 0;
}

/* Takes from the front of *ids as many as one pattern has room for, and adds that. */
static struct texts add_pattern(struct words *out, struct texts *ids)
{
	struct texts taken = { ids->items, 0 };
	struct buf pattern = BUF_INIT;

	while (taken.count < ids->count &&
	       pattern.len + taken.count * BYTES_AROUND_NAME < MAX_PATTERN_BYTES) {
		buf_puts(&pattern, taken.count ? "|" : "");
		words_add_regex_literal(&pattern, ids->items[taken.count++]);
	}
	words_add(out, "-R");
	words_addf(out, "^(%s)$", buf_text(&pattern));
	*ids = (struct texts){ ids->items + taken.count, ids->count - taken.count };
	buf_release(&pattern);
	return taken;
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

static int add_invocations(struct try *try, struct invocation *listing, const char *folder,
			   struct error *err)
{
	struct texts rest = try->selection.ids;

	do {
		struct invocation *invocation = try_add(try, err);
		struct ctest_run *run = arena_alloc(&try->memory, sizeof(*run));

		if (!invocation)
			return -1;
		invocation->state = run;
		invocation->keeps_output = true;
		*run = (struct ctest_run){ listing, choose_junit(invocation, folder) };
		if (rest.count) {
			drop_choosers(invocation);
			invocation->ids = add_pattern(&invocation->words, &rest);
		}
	} while (rest.count);
	return 0;
}

static int prepare(struct try *try, struct error *err)
{
	struct ctest_reading reading;
	struct invocation *listing;
	int rc;

	if (has_other_job(try->command))
		return try_add_as_other(try, err);
	listing = ask_listing(try, err);
	if (try->setting->cancelled_ms)
		return 0;
	/* If it cannot list its tests, it will show why when it runs. */
	if (!listing)
		return try->selection.ids.count ? -1 : try_add_as_other(try, err);
	reading_init(&reading, listing);
	rc = add_invocations(try, listing, text_or(reading.folder, "."), err);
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

/* CTest adds the fixtures of the chosen tests, which another shard may have been dealt. */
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

/* With --quiet or --progress, the console tells nothing. */
static bool adjust(struct execution *execution, void *context)
{
	struct ctest_reading *reading = context;
	struct case_record *record = &execution->record;
	struct ctest_test *test = table_get(&reading->tests, text_or(record->name, ""));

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

	reading_init(&reading, run->listing);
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
	add_pattern(out, &(struct texts){ &id, 1 });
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
