/*
 * Any other command. It is handed its tests through {tests} or {tests-file}, and may be a script
 * around pytest, whose plugin then does the rest.
 */
#include "runner/pytest_inject.h"
#include "runner/runner.h"

/* Surefire's reports just lack the classes that it did not finish, and its status may be 0. */
#define FORK_DIED "The forked VM terminated without properly saying goodbye"

static size_t detect(struct texts words)
{
	(void)words;
	return 0;
}

/* These choose their tests themselves. Of any other command, only its run shows what it starts. */
static bool is_runner_without_row(struct texts words)
{
	static const char *const programs[] = { "ava",	  "bats",    "cargo",	"dotnet",
						"gradle", "gradlew", "jasmine", "mocha",
						"mvn",	  "mvnw",    "phpunit", "rspec" };

	for (size_t i = 0; i < ARRAY_LEN(programs); i++)
		if (command_find(words, programs[i]))
			return true;
	return false;
}

static void add_word(struct invocation *invocation, const char *word, bool is_script,
		     const char *file)
{
	struct buf value = BUF_INIT, with_file = BUF_INIT, with_tests = BUF_INIT;
	struct texts ids = invocation->ids;

	if (is_script)
		words_add_quoted(&value, ids);
	for (size_t i = 0; !is_script && i < ids.count; i++)
		buf_printf(&value, "%s%s", i ? "," : "", ids.items[i]);
	command_substitute(&with_file, word, COMMAND_TESTS_FILE, file);
	command_substitute(&with_tests, buf_text(&with_file), COMMAND_TESTS, buf_text(&value));
	words_add(&invocation->words, buf_text(&with_tests));
	buf_release(&value);
	buf_release(&with_file);
	buf_release(&with_tests);
}

static int add_invocation(struct try *try, struct texts ids, struct error *err)
{
	struct texts given = words_list(&try->command->words);
	struct invocation *invocation = try_add(try, err);
	const char *file =
		invocation ? invocation_write_lines(invocation, "tests", ids, err) : NULL;

	if (!file)
		return -1;
	invocation->ids = ids;
	invocation->ids_are_guessed = true;
	invocation_set_variable(invocation, PYTEST_RUN_VARIABLE, invocation->folder);
	words_release(&invocation->words);
	for (size_t i = 0; i < given.count; i++) {
		if (i && text_equals(given.items[i], COMMAND_TESTS))
			words_add_all(&invocation->words, ids);
		else
			add_word(invocation, given.items[i], command_is_script(given, i), file);
	}
	return 0;
}

static int prepare(struct try *try, struct error *err)
{
	bool on_command_line = text_contains(try->command->line, COMMAND_TESTS);
	struct texts rest = try->selection.ids;

	if (!try->command->takes_tests && is_runner_without_row(words_list(&try->command->words)) &&
	    try_refuse_selection(try, "put {tests} or {tests-file} in the command", err) < 0)
		return -1;
	if (!try->command->takes_tests)
		return pytest_runner.prepare(try, err);
	do {
		if (add_invocation(try, on_command_line ? try_take_ids(&rest) : rest, err) < 0)
			return -1;
	} while (on_command_line && rest.count);
	return 0;
}

static bool collect(struct invocation *invocation, struct results *results)
{
	if (text_contains(invocation->output.data, FORK_DIED))
		results_unfinished(results,
				   "a JVM ended before its tests did, as by System.exit()");
	return pytest_runner.collect(invocation, results);
}

const struct runner other_runner = {
	.name = "other",
	.detect = detect,
	.prepare = prepare,
	.collect = collect,
	.keeps_order = true,
	.deals_plan = true,
	.may_be_silent = true,
};
