/*
 * A GoogleTest program. A test's id is "Suite.Name". Its XML is written only at the end, so after a
 * crash the results come from the console, and the tests' files from a listing made beforehand.
 */
#include <unistd.h>

#include "base/env.h"
#include "base/fs.h"
#include "base/path.h"
#include "report/reader.h"
#include "runner/report_file.h"
#include "runner/runner.h"

#define TESTS_FAILED 1
#define FLAG "--gtest_"
#define LISTING_FILE "listing.xml"
#define RULE_MARK "[==========] "
#define RUN_MARK "[ RUN      ] "
#define FAILED_MARK "[  FAILED  ] "
#define SUITE_FAILURE ": SetUpTestSuite or TearDownTestSuite"

struct gtest_run {
	struct invocation *listing;
	const char *xml; /* NULL unless it will hold every execution. */
};

struct gtest_place {
	const char *file;
	int64_t line;
};

struct gtest_reading {
	struct invocation *invocation;
	struct results *results;
	struct table tests; /* From a listed id to its place. */
	struct buf id, output;
	struct arena memory;
	bool fails_fast, any_failed, has_ended, failed_outside;
	bool any_started, has_checker_spoken;
	struct words passed;
	bool names_tests, is_between_tests; /* Neither, with --gtest_brief. */
};

/* The program is the word before the options, of which one must be GoogleTest's. */
static size_t detect(struct texts words)
{
	size_t at = 1;

	while (at < words.count && *words.items[at] != '-')
		at++;
	for (size_t i = at; i < words.count; i++)
		if (text_starts_with(words.items[i], FLAG))
			return command_find(words, path_base(words.items[at - 1])) == at ? at : 0;
	return 0;
}

/* The value of a flag, "1" if it has none; else that of its variable, or NULL. */
static const char *setting_of(const struct command *command, const char *flag, const char *variable)
{
	const char *value = env_text(variable);

	for (size_t i = 0; i < command->words.list.count; i++) {
		const char *rest = text_after(text_after(command->words.list.items[i], FLAG), flag);

		if (rest && (!*rest || *rest == '='))
			value = *rest ? rest + 1 : "1";
	}
	return value;
}

static bool is_on(const char *value)
{
	return value && *value && !strchr("0fF", *value);
}

static bool is_disabled(const struct command *command, const char *id)
{
	return (text_starts_with(id, "DISABLED_") || text_contains(id, ".DISABLED_") ||
		text_contains(id, "/DISABLED_")) &&
	       !is_on(setting_of(command, "also_run_disabled_tests",
				 "GTEST_ALSO_RUN_DISABLED_TESTS"));
}

static void find_sign_of_run(char *line, void *context)
{
	*(bool *)context |= text_starts_with(line, RULE_MARK);
}

/* has_run tells that the program ran its tests instead. */
static struct invocation *ask_listing(struct try *try, bool *has_run, struct error *err)
{
	struct invocation *question = try_add_question(try, err);
	int rc;

	*has_run = false;
	if (!question)
		return NULL;
	words_add(&question->words, FLAG "list_tests");
	words_addf(&question->words, FLAG "output=xml:%s", invocation_path(question, LISTING_FILE));
	if (try->selection.ids.count)
		words_add(&question->words, FLAG "filter=*");
	rc = try_ask(question, err);
	invocation_read_lines(question, find_sign_of_run, has_run);
	if (*has_run)
		rc = try_refuse_wrapper(try, err);
	return rc < 0 ? NULL : question;
}

struct gtest_listing {
	const struct command *command;
	struct table *ids;
	struct buf suite;
	int64_t shard, shards, runnable;
};

/* "Suite." and under it "  Name", each with an optional comment. */
static void take_listed(char *line, void *context)
{
	struct gtest_listing *listing = context;
	char *comment = strstr(line, "  # "), *id;

	if (comment)
		*comment = '\0';
	if (!text_starts_with(line, "  ")) {
		buf_set(&listing->suite,
			text_ends_with(line, ".") && !strchr(line, ' ') ? line : "");
		return;
	}
	id = xasprintf("%s%s", buf_text(&listing->suite), line + 2);
	if (listing->suite.len &&
	    (listing->shards < 2 || (!is_disabled(listing->command, id) &&
				     listing->runnable++ % listing->shards == listing->shard)))
		table_insert(listing->ids, id);
	free(id);
}

/* A listing heeds the filter, but not GoogleTest's own shards. */
static void read_listing(const struct invocation *question, struct table *ids)
{
	struct gtest_listing listing = { .command = question->try->command, .ids = ids };

	if (question->try->selection.ids.count ||
	    !number_parse_int(env_text("GTEST_SHARD_INDEX"), &listing.shard) ||
	    !number_parse_int(env_text("GTEST_TOTAL_SHARDS"), &listing.shards))
		listing.shards = 1;
	invocation_read_lines(question, take_listed, &listing);
	buf_release(&listing.suite);
}

static int list(struct try *try, struct table *ids, struct error *err)
{
	bool has_run;
	struct invocation *question = ask_listing(try, &has_run, err);

	if (question)
		read_listing(question, ids);
	return question ? 0 : -1;
}

/* A filter has no way to quote. */
static void add_filter(struct words *out, struct texts ids)
{
	struct buf filter = BUF_INIT;

	for (size_t i = 0; i < ids.count; i++) {
		buf_puts(&filter, i ? ":" : "");
		for (const char *at = ids.items[i]; *at; at++)
			buf_putc(&filter, strchr(":-*", *at) ? '?' : *at);
	}
	words_addf(out, FLAG "filter=%s", buf_text(&filter));
	buf_release(&filter);
}

/* The report that the user asked for is left to the first invocation. */
static const char *choose_xml(struct invocation *invocation)
{
	const struct command *command = invocation->try->command;
	const char *own = invocation_path(invocation, "report.xml");
	const char *given = setting_of(command, "output", "GTEST_OUTPUT");

	if (command->promises_report)
		return command->junit;
	if (invocation_is_first(invocation) && (given || env_text("XML_OUTPUT_FILE")))
		return NULL;
	words_addf(&invocation->words, FLAG "output=xml:%s", own);
	return own;
}

/* gcov adds to its files, but Clang's profile is replaced unless its name has a pattern. */
static void keep_profile(struct invocation *invocation)
{
	const char *given = text_or(env_text("LLVM_PROFILE_FILE"), "default.profraw");
	const char *ending = text_or(strrchr(path_base(given), '.'), "");
	char *name = xasprintf("%.*s-%%p%s", (int)(strlen(given) - strlen(ending)), given, ending);

	if (!invocation_is_first(invocation) && !strchr(given, '%'))
		invocation_set_variable(invocation, "LLVM_PROFILE_FILE", name);
	free(name);
}

static int add_invocation(struct try *try, struct invocation *listing, struct texts ids,
			  struct error *err)
{
	const char *repeat = setting_of(try->command, "repeat", "GTEST_REPEAT");
	struct invocation *invocation = try_add(try, err);
	struct gtest_run *run = arena_alloc(&try->memory, sizeof(*run));

	if (!invocation)
		return -1;
	invocation->state = run;
	invocation->ids = ids;
	invocation->keeps_output = true;
	run->listing = listing;
	run->xml = choose_xml(invocation);
	/* The XML has only the last round. */
	if (repeat && !text_equals(repeat, "1"))
		run->xml = NULL;
	keep_profile(invocation);
	if (ids.count) {
		add_filter(&invocation->words, ids);
		invocation_set_variable(invocation, "GTEST_TOTAL_SHARDS", NULL);
		invocation_set_variable(invocation, "GTEST_SHARD_INDEX", NULL);
	}
	return 0;
}

static int prepare(struct try *try, struct error *err)
{
	struct texts rest = try->selection.ids;
	struct invocation *listing;
	bool has_run;

	if (setting_of(try->command, "list_tests", "GTEST_LIST_TESTS") ||
	    texts_contain(words_list(&try->command->words), "--help"))
		return try_add_as_other(try, err);
	/* A program that cannot list its tests will show why when it runs. */
	listing = ask_listing(try, &has_run, err);
	if (try->setting->cancelled_ms)
		return 0;
	if (has_run)
		return -1;
	do {
		if (add_invocation(try, listing, try_take_ids(&rest), err) < 0)
			return -1;
	} while (rest.count);
	return 0;
}

static const char *id_of(struct gtest_reading *reading, const struct case_record *record)
{
	buf_clear(&reading->id);
	buf_printf(&reading->id, "%s.%s", text_or(record->classname, text_or(record->suite, "")),
		   text_or(record->name, ""));
	return reading->id.data;
}

static void take_place(struct execution *execution, int64_t batch, struct property_rows properties,
		       void *context)
{
	struct gtest_reading *reading = context;
	struct gtest_place *place = table_get(&reading->tests, id_of(reading, &execution->record));

	(void)batch;
	(void)properties;
	if (place)
		*place = (struct gtest_place){ arena_strdup(&reading->memory,
							    execution->record.file),
					       execution->record.line };
}

static void ignore_reason(const char *why, void *context)
{
	(void)why;
	(void)context;
}

static struct case_record record_of(struct gtest_reading *reading, const char *id)
{
	const struct gtest_place *place = table_get(&reading->tests, id);
	size_t len = strcspn(id, ".");
	const char *suite = arena_strndup(&reading->memory, id, len);

	return (struct case_record){ .node_id = id,
				     .classname = suite,
				     .suite = suite,
				     .name = id + len + (id[len] != '\0'),
				     .file = place ? place->file : NULL,
				     .line = place ? place->line : 0 };
}

/* After a failure, --gtest_fail_fast calls the remaining tests skipped. */
static bool has_run(struct gtest_reading *reading, const struct case_record *record)
{
	reading->any_failed |= case_status_is_bad(record->status);
	if (record->status == CASE_PASSED && record->node_id)
		words_add(&reading->passed, record->node_id);
	return record->status != CASE_SKIPPED || !reading->fails_fast || !reading->any_failed ||
	       is_disabled(reading->invocation->try->command, text_or(record->node_id, ""));
}

static bool adjust(struct execution *execution, void *context)
{
	struct case_record *record = &execution->record;

	if (!record->synthetic)
		record->node_id = id_of(context, record);
	return has_run(context, record);
}

/* It may follow what the test has printed on the same line. */
static bool take_ending(struct gtest_reading *reading, char *line)
{
	static const struct outcome marks[] = { { "[       OK ] ", CASE_PASSED },
						{ "[  SKIPPED ] ", CASE_SKIPPED },
						{ FAILED_MARK, CASE_FAILED } };

	for (size_t i = 0; i < ARRAY_LEN(marks); i++) {
		const char *mark = strstr(line, marks[i].word), *time;
		const char *rest = text_after(text_after(mark, marks[i].word), reading->id.data);
		struct execution execution = { 0 };
		int64_t ms;

		if (!rest || !strchr(" ,", *rest))
			continue;
		buf_add(&reading->output, line, (size_t)(mark - line));
		text_shorten(&reading->output, REPORT_MAX_OUTPUT_BYTES);
		execution.record = record_of(reading, reading->id.data);
		execution.record.status = marks[i].status;
		*(marks[i].status == CASE_PASSED ? &execution.out : &execution.record.details) =
			buf_text_or_null(&reading->output);
		time = text_after(strrchr(rest, '('), "(");
		if (time && number_take(&time, &ms))
			execution.record.seconds = known_real((double)ms / 1000);
		if (has_run(reading, &execution.record))
			results_add(reading->results, &execution);
		return true;
	}
	return false;
}

static void add_outside_failure(struct gtest_reading *reading, const char *line)
{
	const struct execution execution = { .record = { .classname =
								 reading->invocation->runner->name,
							 .name = READER_OUTSIDE_TESTS,
							 .message = line,
							 .status = CASE_ERRORED,
							 .synthetic = true } };

	if (!reading->failed_outside)
		results_add(reading->results, &execution);
	reading->failed_outside = true;
}

/*
 * That is any line after the summary. Standard error may overtake that, but sanitizers and Valgrind
 * start theirs with "==PID==".
 */
static bool is_checkers_line(const struct gtest_reading *reading, const char *line)
{
	if (text_starts_with(line, "==") && ascii_is_digit(line[2]))
		return true;
	return reading->has_ended && *line && !text_starts_with(line, "[  ") &&
	       !text_starts_with(line, "Repeating all tests") &&
	       !text_contains(line, " FAILED TEST") && !text_contains(line, " DISABLED TEST");
}

/* Some versions leave a failure of a suite or an environment out of the XML. */
static void survey_line(char *line, void *context)
{
	struct gtest_reading *reading = context;
	bool starts_test = text_contains(line, RUN_MARK);

	reading->has_checker_spoken |= is_checkers_line(reading, line);
	reading->any_started |= starts_test;
	if (text_starts_with(line, RULE_MARK))
		reading->has_ended = text_contains(line, " ran.");
	if (starts_test)
		reading->is_between_tests = false;
	else if (text_starts_with(line, "[----------] "))
		reading->is_between_tests = reading->names_tests = true;
	else if (text_contains(line, "[       OK ] ") || text_contains(line, "[  SKIPPED ] ") ||
		 text_contains(line, FAILED_MARK))
		reading->is_between_tests = reading->names_tests;
	if ((reading->is_between_tests && text_ends_with(line, ": Failure")) ||
	    text_ends_with(line, SUITE_FAILURE))
		add_outside_failure(reading, text_or(text_after(line, FAILED_MARK), line));
}

/* id holds the test that is running. */
static void take_console_line(char *line, void *context)
{
	struct gtest_reading *reading = context;
	const char *started = text_after(strstr(line, RUN_MARK), RUN_MARK);
	const char *failed = text_after(line, FAILED_MARK);

	if (!reading->id.len && started) {
		buf_set(&reading->id, started);
		buf_clear(&reading->output);
		return;
	}
	/* With --gtest_brief, only failures are shown. */
	if (!reading->id.len && failed && text_ends_with(line, " ms)"))
		buf_add(&reading->id, failed, strcspn(failed, " ,"));
	if (reading->id.len && take_ending(reading, line)) {
		buf_clear(&reading->id);
		buf_clear(&reading->output);
	} else {
		text_add_bounded(&reading->output, line, strlen(line), REPORT_MAX_OUTPUT_BYTES);
		text_add_bounded(&reading->output, "\n", 1, REPORT_MAX_OUTPUT_BYTES);
	}
}

static void read_console(struct gtest_reading *reading, struct texts ids)
{
	/* A global environment has skipped them. */
	bool are_all_skipped = reading->has_ended && reading->names_tests && !reading->any_started;
	struct execution execution = { 0 };

	buf_clear(&reading->id);
	invocation_read_lines(reading->invocation, take_console_line, reading);
	if (reading->id.len) {
		execution.record = record_of(reading, reading->id.data);
		results_start(reading->results, &execution.record, 0);
		text_shorten(&reading->output, REPORT_MAX_OUTPUT_BYTES);
		if (reading->output.len)
			results_note_trace(reading->results, reading->id.data,
					   reading->output.data);
	}
	for (size_t i = 0; i < ids.count; i++) {
		if ((are_all_skipped ||
		     is_disabled(reading->invocation->try->command, ids.items[i])) &&
		    table_has(&reading->tests, ids.items[i])) {
			execution.record = record_of(reading, ids.items[i]);
			execution.record.status = CASE_SKIPPED;
			results_add(reading->results, &execution);
		}
	}
}

/* The program, if it lies under the working directory and takes nothing but GoogleTest's flags. */
static struct session session_of(struct try *try)
{
	struct texts words = words_list(&try->command->words);
	char *here = getcwd(NULL, 0);
	struct buf program = BUF_INIT;
	struct session session = { .is_unrepeatable = !strchr(words.items[0], '/') };

	for (size_t i = 1; i < words.count; i++)
		session.is_unrepeatable |= !text_starts_with(words.items[i], FLAG);
	path_from_checkout(&program, words.items[0], here);
	session.target = arena_strdup(&try->memory, buf_text(&program));
	buf_release(&program);
	free(here);
	return session;
}

static void read_results(struct gtest_reading *reading, const struct gtest_run *run)
{
	struct invocation *invocation = reading->invocation;
	struct session session = session_of(invocation->try);
	struct texts ids = invocation->ids;

	if (!ids.count)
		ids = (struct texts){ reading->tests.keys, reading->tests.count };
	results_begin(reading->results, &session);
	for (size_t i = 0; i < ids.count; i++)
		results_expect(reading->results, ids.items[i]);
	if (reading->tests.count)
		results_expect_no_more(reading->results);
	if (run->xml && fs_is_file(run->xml)) {
		results_read(reading->results,
			     &(struct results_file){ run->xml, adjust, reading, false });
		return;
	}
	if (run->listing)
		report_file_read(invocation_path(run->listing, LISTING_FILE), take_place,
				 ignore_reason, reading);
	read_console(reading, ids);
	invocation->cut_short |= !reading->has_ended;
}

/* A sanitizer, a main() or a script around the program may fail after the tests. */
static void check_status(struct gtest_reading *reading)
{
	const struct ending *ending = &reading->invocation->ending;
	struct buf how = BUF_INIT;

	if (!reading->has_ended || !reading->any_failed || ending_was_violent(ending) ||
	    ending->child.status <= TESTS_FAILED)
		return;
	invocation_add_ending(&how, reading->invocation);
	add_outside_failure(reading, how.data);
	buf_release(&how);
}

/* A leak check fails with the status of a failed test, and may be about any test that ran. */
static void doubt_passes(struct gtest_reading *reading)
{
	bool has_sign = reading->has_checker_spoken ||
			text_contains(env_text("ASAN_OPTIONS"), "log_path") ||
			text_contains(env_text("LSAN_OPTIONS"), "log_path");

	if (has_sign && (reading->any_failed || !reading->has_ended))
		for (size_t i = 0; i < reading->passed.list.count; i++)
			results_doubt(reading->results, reading->passed.list.items[i], true);
}

static bool collect(struct invocation *invocation, struct results *results)
{
	const struct gtest_run *run = invocation->state;
	struct gtest_reading reading = {
		.invocation = invocation,
		.results = results,
		.tests = TABLE_INIT(struct gtest_place),
		.fails_fast =
			is_on(setting_of(invocation->try->command, "fail_fast", "GTEST_FAIL_FAST")),
	};
	bool has_results;

	if (run->listing)
		read_listing(run->listing, &reading.tests);
	invocation_read_lines(invocation, survey_line, &reading);
	has_results =
		(run->xml && fs_is_file(run->xml)) || reading.has_ended || reading.any_started;
	if (has_results)
		read_results(&reading, run);
	check_status(&reading);
	doubt_passes(&reading);
	words_release(&reading.passed);
	table_release(&reading.tests);
	buf_release(&reading.id);
	buf_release(&reading.output);
	arena_release(&reading.memory);
	return has_results;
}

static bool reproduce(const char *id, const char *program, struct words *out)
{
	if (!program || strpbrk(id, ":-*?"))
		return false;
	words_addf(out, "./%s", program);
	add_filter(out, (struct texts){ &id, 1 });
	return true;
}

const struct runner gtest_runner = {
	.name = "gtest",
	.detect = detect,
	.list = list,
	.prepare = prepare,
	.collect = collect,
	.reproduce = reproduce,
	.nesting = IDS_FLAT,
	.is_library = true,
};
