/*
 * cargo-nextest. A test's id is "BINARY-ID NAME", as nextest prints it. The results are those of
 * its JUnit, which it also writes after a signal; if it is killed outright, of its console
 * and of the processes that it leaves.
 */
#include "base/env.h"
#include "base/fs.h"
#include "base/glob.h"
#include "base/os.h"
#include "base/path.h"
#include "parse/json_load.h"
#include "runner/runner.h"

#define TESTS_FAILED 100
#define BUILD_FAILED 101
#define NO_TESTS 4
#define SETUP_FAILED 105

struct nextest_run {
	const char *junit;
	struct stat settings; /* Of the file that was written just before the run. */
};

struct nextest_reading {
	struct invocation *invocation;
	struct results *results;
	const char *junit;
	struct table seen;
	struct buf id;
	bool has_ended;
};

static size_t detect(struct texts words)
{
	size_t at = MAX(command_find(words, "cargo"), command_find(words, "cargo-nextest"));

	if (at && at < words.count && *words.items[at] == '+')
		at++;
	return at && at + 1 < words.count && text_equals(words.items[at], "nextest") &&
			       (text_equals(words.items[at + 1], "run") ||
				text_equals(words.items[at + 1], "r"))
		       ? at + 2
		       : 0;
}

/* nextest holds a run of no tests to be a failure, unless it is told otherwise. */
static enum exit_meaning exit_means(int status)
{
	return status == TESTS_FAILED || status == BUILD_FAILED || status == NO_TESTS ||
			       status == SETUP_FAILED
		       ? EXIT_TESTS_FAILED
		       : EXIT_REFUSED;
}

/* Filtersets add up, and a partition would deal the chosen tests anew. */
static void drop_choosers(struct invocation *invocation)
{
	invocation_drop_options(invocation, "-E --filterset --filter-expr --partition", true);
}

/* The listing does not tell whether a filterset or a partition has an ignored test. */
static bool takes_ignored(const struct try *try)
{
	return try->selection.ids.count || !(command_has_option(try->command, "-E") ||
					     command_has_option(try->command, "--filterset") ||
					     command_has_option(try->command, "--partition"));
}

/* Sets the value of each id to whether the test is ignored. */
static void take_listing(json_t *listing, bool with_ignored, struct table *tests)
{
	const char *binary, *name;
	json_t *suite, *test;

	json_object_foreach(json_object_get(listing, "rust-suites"), binary, suite) {
		json_object_foreach(json_object_get(suite, "testcases"), name, test) {
			const json_t *match = json_object_get(test, "filter-match");
			bool is_ignored = text_equals(json_get_text(match, "reason"), "ignored") &&
					  json_get_flag(test, "ignored");
			char *id = xasprintf("%s %s", binary, name);

			if ((is_ignored && with_ignored) ||
			    text_equals(json_get_text(match, "status"), "matches"))
				*(bool *)table_put(tests, id) = is_ignored;
			free(id);
		}
	}
}

static int ask_listing(struct try *try, struct table *tests, struct error *err)
{
	struct invocation *question = try_add_question(try, err);
	size_t at = try->command->args_at;
	json_t *listing;

	if (!question)
		return -1;
	if (try->command->is_wrapped)
		return error_set(err, "cannot ask cargo nextest for its tests behind %s",
				 try->command->program);
	invocation_drop_options(question,
				"-j --jobs --test-threads --retries --flaky-result --max-fail "
				"--no-tests --stress-count --stress-duration --failure-output "
				"--success-output --status-level --final-status-level "
				"--show-progress --max-progress-running --message-format "
				"--message-format-version",
				true);
	invocation_drop_options(question,
				"--fail-fast --ff --no-fail-fast --nff --no-capture --nocapture "
				"--no-output-indent --hide-progress-bar --no-input-handler",
				false);
	if (try->selection.ids.count)
		drop_choosers(question);
	question->words.list.items[at - 1] = "list";
	words_insert(&question->words, at, "--message-format=json");
	invocation_set_variable(question, "NEXTEST_MESSAGE_FORMAT", NULL);
	if (try_ask(question, err) < 0 || !(listing = json_from_file(question->output_path, err)))
		return -1;
	take_listing(listing, takes_ignored(try), tests);
	json_decref(listing);
	return 0;
}

static int list(struct try *try, struct table *ids, struct error *err)
{
	struct table tests = TABLE_INIT(bool);
	int rc = ask_listing(try, &tests, err);

	for (size_t i = 0; i < tests.count; i++)
		table_insert(ids, table_key(&tests, i));
	table_release(&tests);
	return rc;
}

static void add_matcher(struct buf *out, const char *kind, const char *text, size_t len)
{
	buf_printf(out, "%s(=", kind);
	for (size_t i = 0; i < len; i++)
		buf_printf(out, strchr("\\/),", text[i]) ? "\\%c" : "%c", text[i]);
	buf_putc(out, ')');
}

static bool add_filterset(struct buf *out, const char *id)
{
	const char *blank = strchr(id, ' ');

	if (!blank || !blank[1])
		return false;
	add_matcher(out, "binary_id", id, (size_t)(blank - id));
	buf_puts(out, " & ");
	add_matcher(out, "test", blank + 1, strlen(blank + 1));
	return true;
}

static int add_selection(struct invocation *invocation, struct error *err)
{
	struct buf option = BUF_INIT;
	int rc = 0;

	drop_choosers(invocation);
	/* They may all be ignored. The job notices any that does not exist. */
	invocation_drop_options(invocation, "--no-tests", true);
	invocation_set_variable(invocation, "NEXTEST_NO_TESTS", "pass");
	for (size_t i = invocation->ids.count; i-- && rc == 0;) {
		buf_set(&option, "--filterset=");
		if (add_filterset(&option, invocation->ids.items[i]))
			words_insert(&invocation->words, invocation->try->command->args_at,
				     option.data);
		else
			rc = error_set(err,
				       "'%s' is no id of nextest's, which are 'BINARY-ID NAME'",
				       invocation->ids.items[i]);
	}
	buf_release(&option);
	return rc;
}

/* Every profile inherits from the default one. */
static int ask_for_junit(struct invocation *invocation, struct error *err)
{
	struct nextest_run *run = invocation->state;
	json_t *path = json_string_nocheck(run->junit = invocation_path(invocation, "report.xml"));
	char *quoted = json_dumps(path, JSON_ENCODE_ANY), *option;
	char *text = xasprintf("[profile.default.junit]\npath = %s\n", text_or(quoted, ""));
	const char *settings = invocation_write(invocation, "nextest.toml", text, err);

	if (settings && stat(settings, &run->settings) == 0) {
		option = xasprintf("--tool-config-file=testpipe:%s", settings);
		words_insert(&invocation->words, invocation->try->command->args_at, option);
		free(option);
	}
	free(text);
	free(quoted);
	json_decref(path);
	return settings ? 0 : -1;
}

static int prepare(struct try *try, struct error *err)
{
	static const char *const id_variables[] = { "NEXTEST_BINARY_ID", "NEXTEST_TEST_NAME" };
	struct texts rest = try->selection.ids;

	if (command_has_option(try->command, "--no-run") ||
	    command_has_option(try->command, "-h") || command_has_option(try->command, "--help"))
		return try_add_as_other(try, err);
	do {
		struct invocation *invocation = try_add(try, err);

		if (!invocation)
			return -1;
		invocation->state = arena_alloc(&try->memory, sizeof(struct nextest_run));
		invocation->keeps_output = true;
		invocation->worker_variables =
			(struct texts){ id_variables, ARRAY_LEN(id_variables) };
		invocation->ids = try_take_ids(&rest);
		if ((invocation->ids.count && add_selection(invocation, err) < 0) ||
		    ask_for_junit(invocation, err) < 0)
			return -1;
	} while (rest.count);
	return 0;
}

static void take_if_new(const char *path, void *context)
{
	struct nextest_reading *reading = context;
	const struct nextest_run *run = reading->invocation->state;
	const struct timespec *start = &run->settings.st_mtim;
	struct stat info;

	if (stat(path, &info) == 0 &&
	    (info.st_mtim.tv_sec > start->tv_sec ||
	     (info.st_mtim.tv_sec == start->tv_sec && info.st_mtim.tv_nsec > start->tv_nsec)))
		reading->junit = arena_strdup(&reading->invocation->try->memory, path);
}

/* The project's own settings outrank ours, and then the report is in nextest's store. */
static void find_junit(struct nextest_reading *reading, const char *folder)
{
	const struct command *command = reading->invocation->try->command;
	const struct nextest_run *run = reading->invocation->state;
	const char *profile = text_or(command_option(command, "-P"),
				      text_or(command_option(command, "--profile"),
					      text_or(env_text("NEXTEST_PROFILE"), "default")));
	char *pattern = xasprintf("%s/target/nextest/%s/*.xml", folder, profile);

	glob_expand(pattern, take_if_new, reading);
	if (fs_is_file(command->junit))
		reading->junit = command->junit;
	if (fs_is_file(run->junit))
		reading->junit = run->junit;
	free(pattern);
}

static bool adjust(struct execution *execution, void *context)
{
	struct nextest_reading *reading = context;
	struct case_record *record = &execution->record;
	bool is_stopped = reading->invocation->ending.stop && !record->retried;

	if (record->synthetic || !record->classname || !record->name)
		return true;
	buf_clear(&reading->id);
	buf_printf(&reading->id, "%s %s", record->classname, record->name);
	record->node_id = reading->id.data;
	table_insert(&reading->seen, record->node_id);
	if (text_contains(execution->type, "abort") || text_contains(execution->type, "timeout"))
		record->status = CASE_CRASHED;
	if (is_stopped && record->status == CASE_CRASHED &&
	    (text_contains(record->message, "INT") || text_contains(record->message, "TERM") ||
	     text_contains(record->message, "HUP") || text_contains(record->message, "QUIT"))) {
		results_start(reading->results, record, 0);
		return false;
	}
	return true;
}

/* Of "PASS", "TRY 2 FAIL" and the like; 0 for any that ends no try. */
static enum case_status status_of(const char *label)
{
	static const struct {
		const char *word;
		enum case_status status;
	} words[] = {
		{ "SETUP", 0 },		  { "FAIL", CASE_FAILED },     { "FL", CASE_FAILED },
		{ "PASS", CASE_PASSED },  { "LEAK", CASE_PASSED },     { "SIG", CASE_CRASHED },
		{ "ABRT", CASE_CRASHED }, { "ABORT", CASE_CRASHED },   { "SEGV", CASE_CRASHED },
		{ "KILL", CASE_CRASHED }, { "TIMEOUT", CASE_CRASHED }, { "TMT", CASE_CRASHED },
	};

	for (size_t i = 0; i < ARRAY_LEN(words); i++)
		if (text_contains(label, words[i].word))
			return words[i].status;
	return 0;
}

/* id must have a blank, and outlive the record. */
static struct case_record record_of(const struct nextest_reading *reading, const char *id)
{
	size_t len = strcspn(id, " ");
	const char *binary = arena_strndup(&reading->invocation->try->memory, id, len);

	return (struct case_record){
		.node_id = id, .classname = binary, .suite = binary, .name = id + len + 1
	};
}

/* As in "  TRY 2 FAIL [   0.233s] (1/4) shop tests::adds". The label is 12 columns wide. */
static void take_console_line(char *line, void *context)
{
	struct nextest_reading *reading = context;
	char *open = strstr(line, " ["), *close = open ? strstr(open, "s] ") : NULL, *id, *blank;
	struct execution execution = { 0 };
	struct case_record *record = &execution.record;
	bool is_retried = false;

	reading->has_ended |= text_starts_with(line, "     Summary [");
	if (reading->has_ended || !close || open - line != 12)
		return;
	*open = *close = '\0';
	id = close + strlen("s] ");
	if (*id == '(' && (blank = strstr(id, ") "))) {
		is_retried = text_contains(line, "TRY") && !ascii_is_digit(blank[-1]);
		id = blank + strlen(") ");
	}
	id += strspn(id, " ");
	if (!strchr(id, ' ') || !status_of(line))
		return;
	*record = record_of(reading, id);
	record->status = status_of(line);
	record->retried = is_retried;
	record->seconds = number_parse_seconds(text_skip_space(open + 2));
	record->message = record->status == CASE_PASSED ? NULL : text_skip_space(line);
	if (!is_retried)
		table_insert(&reading->seen, record->node_id);
	results_add(reading->results, &execution);
}

/* A test that has ended may have left a process too. */
static void add_running(struct nextest_reading *reading)
{
	for (char *rest = reading->invocation->workers.data, *id; (id = strsep(&rest, "\n"));) {
		if (strchr(id, ' ') && !table_has(&reading->seen, id)) {
			struct case_record record = record_of(reading, id);

			table_insert(&reading->seen, id);
			results_start(reading->results, &record, 0);
		}
	}
}

static void add_ignored(const struct nextest_reading *reading, const char *id)
{
	struct execution execution = { .record = record_of(reading, id) };

	execution.record.status = CASE_SKIPPED;
	results_add(reading->results, &execution);
}

/* The report has neither the ignored tests nor those that a failure kept from running. */
static void account_for_rest(struct nextest_reading *reading)
{
	struct invocation *invocation = reading->invocation;
	struct texts ids = invocation->ids;
	struct table tests = TABLE_INIT(bool);
	bool any_unseen = !ids.count;
	struct error err;

	for (size_t i = 0; i < ids.count; i++)
		any_unseen |= !table_has(&reading->seen, ids.items[i]);
	if (!any_unseen || invocation->ending.stop)
		return;
	if (ask_listing(invocation->try, &tests, &err) == 0)
		results_expect_no_more(reading->results);
	else if (!ids.count && text_contains(invocation->output.data, " not run due to "))
		results_unfinished(reading->results, "nextest left tests unrun: %s", err.message);
	if (!ids.count)
		ids = (struct texts){ tests.keys, tests.count };
	for (size_t i = 0; i < ids.count; i++) {
		const bool *is_ignored = table_get(&tests, ids.items[i]);

		results_expect(reading->results, ids.items[i]);
		if (is_ignored && *is_ignored && !table_has(&reading->seen, ids.items[i]))
			add_ignored(reading, ids.items[i]);
	}
	table_release(&tests);
}

/* Its target is the features to turn on. */
static struct session session_of(struct try *try)
{
	const struct command *command = try->command;
	const char *manifest = command_option(command, "--manifest-path");
	struct session session = { .folder = ".", .is_unrepeatable = command->is_wrapped };
	size_t lists = 0;

	for (size_t i = 0; i < command->words.list.count; i++) {
		const char *word = command->words.list.items[i];

		lists += text_starts_with(word, "-F") || text_starts_with(word, "--features");
		session.is_unrepeatable |=
			text_ends_with(word, "-features") && !text_equals(word, "--features");
	}
	session.target =
		text_or(command_option(command, "-F"), command_option(command, "--features"));
	session.is_unrepeatable |=
		lists > (session.target != NULL) || command_has_option(command, "--run-ignored");
	if (manifest && strchr(manifest, '/'))
		session.folder = arena_strndup(&try->memory, manifest,
					       (size_t)(path_base(manifest) - manifest));
	return session;
}

static bool collect(struct invocation *invocation, struct results *results)
{
	struct nextest_reading reading = { .invocation = invocation, .results = results };
	struct session session = session_of(invocation->try);
	bool has_results;

	results_begin(results, &session);
	if (invocation->ending.child.status == BUILD_FAILED) {
		results_add_unloadable(
			results,
			&(struct execution){ .record = { .classname = "cargo",
							 .name = "[build failed]",
							 .status = CASE_ERRORED,
							 .details = invocation->output.data } });
		return true;
	}
	find_junit(&reading, session.folder);
	if (reading.junit)
		results_read(results,
			     &(struct results_file){ reading.junit, adjust, &reading, false });
	else
		invocation_read_lines(invocation, take_console_line, &reading);
	add_running(&reading);
	has_results = reading.junit || reading.seen.count || reading.has_ended;
	if (has_results)
		account_for_rest(&reading);
	table_release(&reading.seen);
	buf_release(&reading.id);
	return has_results;
}

static bool reproduce(const char *id, const char *features, struct words *out)
{
	struct buf filterset = BUF_INIT;
	bool is_test = add_filterset(&filterset, id);

	words_add_all(out,
		      (struct texts){ (const char *[]){ "cargo", "nextest", "run", "--workspace",
							"-E", buf_text(&filterset) },
				      6 });
	if (features)
		words_addf(out, "--features=%s", features);
	buf_release(&filterset);
	return is_test;
}

const struct runner nextest_runner = {
	.name = "nextest",
	.detect = detect,
	.list = list,
	.prepare = prepare,
	.collect = collect,
	.exit_means = exit_means,
	.reproduce = reproduce,
	.nesting = IDS_FLAT,
	.load_verb = "build",
};
