/* pytest. Its plugin comes through the environment, and so is reached behind any wrapper. */
#include "base/fs.h"
#include "base/path.h"
#include "parse/json_load.h"
#include "runner/journal.h"
#include "runner/ledger.h"
#include "runner/pytest_inject.h"
#include "split/plan_read.h"
#include "testid/id_list.h"

/* The plugin knows these names too. */
#define PLAN_FILE "plan.json"
#define TRY_FILE "try.json"

enum { TESTS_FAILED = 1, INTERRUPTED, INTERNAL_ERROR, USAGE_ERROR, NO_TESTS };

/* It may stand anywhere, as in "docker run IMAGE pytest", but for an option's value. */
static size_t detect(struct texts words)
{
	static const char *const names[] = { "pytest", "py.test", "pytest-3", "-mpytest" };

	for (size_t i = 0; i < words.count; i++) {
		const char *before = i ? words.items[i - 1] : "";
		bool is_value = text_starts_with(before, "--") && before[2] && !strchr(before, '=');

		if (texts_contain((struct texts){ names, ARRAY_LEN(names) },
				  path_base(words.items[i])) &&
		    (!is_value || command_find(words, path_base(words.items[i]))))
			return i + 1;
	}
	return 0;
}

static enum exit_meaning exit_means(int status)
{
	if (status == INTERRUPTED || status == INTERNAL_ERROR)
		return EXIT_INTERRUPTED;
	if (status == USAGE_ERROR)
		return EXIT_REFUSED;
	return status == NO_TESTS ? EXIT_NO_TESTS : EXIT_TESTS_FAILED;
}

static json_t *as_array(struct texts ids)
{
	json_t *array = json_array();

	for (size_t i = 0; i < ids.count; i++)
		if (json_array_append_new(array, json_string_nocheck(ids.items[i])))
			out_of_memory();
	return array;
}

/*
 * A script may have stopped at a session that failed, so behind one a later try runs all that is
 * not known to be done, and not just what is known to need it.
 */
static int write_try(struct invocation *invocation, struct error *err)
{
	const struct try *try = invocation->try;
	const struct selection *selection = &try->selection;
	bool is_narrow = try->number > 1 && selection->others.count && !try->command->is_wrapped;
	bool reads_junit = try->command->promises_report || try->command->reports.count;
	struct texts none = { 0 };
	json_t *fields = json_pack(
		"{sI sb sb sb sb sI so so so}", "number", (json_int_t)try->number, "exact",
		is_narrow, "plain", try->setting->is_plain, "empty", selection->is_empty,
		"reads_junit", reads_junit, "sessions", (json_int_t)try->setting->most_sessions,
		"only", as_array(is_narrow ? selection->ids : selection->first_ids), "others",
		as_array(selection->others), "order",
		as_array(selection->is_ordered ? selection->ids : none));
	char *text = json_dumps(fields, JSON_COMPACT);
	const char *path;

	if (!text)
		out_of_memory();
	path = invocation_write(invocation, TRY_FILE, text, err);
	free(text);
	json_decref(fields);
	return path ? 0 : -1;
}

static int prepare(struct try *try, struct error *err)
{
	struct invocation *invocation = try_add(try, err);
	const struct plan *plan = try->selection.plan;

	if (!invocation || write_try(invocation, err) < 0 ||
	    (plan && !invocation_write(invocation, PLAN_FILE, plan->json.data, err)))
		return -1;
	invocation_set_variable(invocation, PYTEST_RUN_VARIABLE, invocation->folder);
	return 0;
}

/* A report that is no session's comes from a runner around them, and covers them. */
static bool are_covered(struct journals journals, const char *junit)
{
	for (size_t i = 0; i < journals.count; i++)
		if (journals.items[i].junit && fs_is_same(journals.items[i].junit, junit))
			return false;
	return fs_is_file(junit);
}

static void note_absence(struct invocation *invocation, struct results *results)
{
	const struct try *try = invocation->try;
	bool is_named = invocation->runner == &pytest_runner;
	const char *cause =
		is_named
			? "pytest did not load the plugin; add to PYTHONPATH rather than replace it"
			: "name the command's runner with --runner, or put {tests} in it";

	if (invocation->ending.stop || invocation->ending.child.start_error ||
	    try->command->takes_tests)
		return;
	if (try->selection.plan || try->selection.first_ids.count)
		results_unfinished(results, "the %s was not followed: %s",
				   try->selection.plan ? "plan" : "list", cause);
	/* pytest may tell its version without loading a plugin. */
	else if (is_named && invocation->folder && !command_has_option(try->command, "--version") &&
		 !command_has_option(try->command, "-V"))
		try_warn(invocation->try, "%s", cause);
	for (size_t i = 0; i < invocation->ids.count; i++)
		results_leave(results, invocation->ids.items[i]);
}

static bool collect(struct invocation *invocation, struct results *results)
{
	struct journals journals = journals_find(invocation);
	struct try_setting *setting = invocation->try->setting;
	int status = invocation->ending.child.status;
	bool is_own_status = !invocation->try->command->is_wrapped && status != NO_TESTS;

	setting->most_sessions = MAX(setting->most_sessions, journals.count);
	if (!journals.count)
		note_absence(invocation, results);
	if (!journals.count || invocation->try->command->reports.count ||
	    are_covered(journals, invocation->try->command->junit)) {
		invocation->ids_are_guessed = true;
		return false;
	}
	invocation->runner = &pytest_runner;
	for (size_t i = 0; i < journals.count; i++) {
		enum exit_meaning meaning = exit_means((int)journals.items[i].exit);

		invocation->cut_short |= meaning == EXIT_INTERRUPTED || meaning == EXIT_REFUSED;
		/* A session that never began has no status in its journal. */
		is_own_status |=
			status == (journals.items[i].exit ? journals.items[i].exit : USAGE_ERROR);
	}
	/* The journal has a 1 where pytest's 2 means only that it stopped at a failure. */
	if (status == INTERRUPTED && !invocation->cut_short &&
	    journals.items[journals.count - 1].exit == TESTS_FAILED)
		is_own_status = false;
	invocation->status_is_wrappers = !is_own_status;
	return journals_replay(journals, invocation, results);
}

/* pytest stops at a file that will not load, but not before it has collected the others. */
static int take_listing(struct invocation *question, const struct results *listing,
			struct table *ids)
{
	bool any_unloadable = false;

	for (size_t i = 0; i < listing->entries.count; i++) {
		const struct ledger_entry *entry = table_value(&listing->entries, i);
		const char *id = table_key(&listing->entries, i);

		if (entry->expected || entry->unloadable)
			table_insert(ids, id);
		if (entry->unloadable)
			try_warn(question->try,
				 "pytest could not collect %s; it is listed as a whole", id);
		any_unloadable |= entry->unloadable;
	}
	if (!listing->knows_all || listing->reasons.list.count || question->cut_short)
		return -1;
	return !question->ending.child.status || question->ending.child.status == NO_TESTS ||
			       (any_unloadable && question->ending.child.status == INTERRUPTED)
		       ? 0
		       : -1;
}

static int list(struct try *try, struct table *ids, struct error *err)
{
	struct invocation *question = try_add_question(try, err);
	struct results listing;
	int rc;

	if (!question)
		return -1;
	invocation_set_variable(question, PYTEST_RUN_VARIABLE, question->folder);
	invocation_extend_variable(question, "PYTEST_ADDOPTS", "--collect-only", " ");
	if (try_ask(question, err) == 0)
		error_format(err,
			     "pytest did not load the plugin, or ended before its session did");
	ledger_init(&listing);
	ledger_begin_invocation(&listing, question);
	journals_collect(question, &listing);
	rc = take_listing(question, &listing, ids);
	ledger_release(&listing);
	return rc;
}

static bool reproduce(const char *id, const char *target, struct words *out)
{
	(void)target;
	/* pytest reads arguments from "@FILE". */
	if (*id == '@' || *id == ':' || !runner_stays_inside(id))
		return false;
	words_add_all(out, (struct texts){ (const char *[]){ "python3", "-m", "pytest", id }, 4 });
	return true;
}

/* What follows the module in a class's name, if path is that module's file; else NULL. */
static const char *after_module(const char *name, const char *path)
{
	for (const char *end = path + strlen(path) - strlen(".py"); path < end; path++, name++)
		if (*name != (*path == '/' ? '.' : *path))
			return NULL;
	return !*name || *name == '.' ? name : NULL;
}

/* A class starts with its file's path from pytest's root folder, so the rest is that folder. */
static bool recognize(const struct case_record *execution, struct buf *folder, struct buf *id)
{
	const char *path = execution->file, *classes = NULL;

	if (!text_equals(execution->suite, "pytest") || execution->synthetic || !execution->name ||
	    !execution->classname || !text_ends_with(path, ".py"))
		return false;
	while (path && !(classes = after_module(execution->classname, path)))
		path = text_after(strchr(path, '/'), "/");
	if (!path)
		return false;
	if (path == execution->file)
		buf_putc(folder, '.');
	else
		buf_add(folder, execution->file, (size_t)(path - 1 - execution->file));
	buf_puts(id, path);
	for (; *classes; classes++)
		buf_add(id, *classes == '.' ? "::" : classes, *classes == '.' ? 2 : 1);
	buf_puts(id, "::");
	buf_add(id, execution->name, name_ungrouped_len(execution->name));
	return true;
}

const struct runner pytest_runner = {
	.name = "pytest",
	.detect = detect,
	.list = list,
	.inject = pytest_inject,
	.prepare = prepare,
	.collect = collect,
	.exit_means = exit_means,
	.reproduce = reproduce,
	.recognize = recognize,
	.keeps_order = true,
	.deals_plan = true,
	.can_run_none = true,
	.may_be_silent = true,
	.load_verb = "collect",
	.trace_mark = "Fatal Python error",
	.xfail_type = "pytest.xfail",
	.report_mark = "<testsuite name=\"pytest\"",
};
