#include "runner/node/node.h"

#include "base/fs.h"
#include "parse/json_load.h"
#include "runner/assets.h"
#include "runner/journal.h"
#include "runner/ledger.h"
#include "split/plan_read.h"
#include "testid/selectors.h"

/* Runners neither transform nor measure what lies in such a folder. */
#define PACKAGE "node_modules/testpipe/"

/* session.js knows these too. */
#define ANY_CHARACTER "\xE2\x90\xA3"
#define NAMESAKE " (namesake "

/* No ids mean all tests, which is null. */
static json_t *as_array(struct texts ids)
{
	json_t *array = ids.count ? json_array() : json_null();

	for (size_t i = 0; i < ids.count; i++)
		if (json_array_append_new(array, json_string_nocheck(selector_plain(ids.items[i]))))
			out_of_memory();
	return array;
}

static int write_try(struct invocation *invocation, const char *option, struct error *err)
{
	const struct try *try = invocation->try;
	const struct selection *selection = &try->selection;
	struct texts first = selection->plan ? selection->plan->tests : selection->first_ids;
	char *base = realpath(".", NULL);
	json_t *fields = json_pack(
		"{sI sb sb sb sb sb so so ss ss ss ss}", "number", (json_int_t)try->number,
		"hasPlan", selection->plan != NULL, "hasRetries", try->setting->has_retries,
		"isPlain", try->setting->is_plain, "hasQuarantine", try->setting->has_quarantine,
		"isNarrow", selection->is_empty || selection->ids.items != first.items, "ids",
		selection->is_empty ? json_array() : as_array(selection->ids), "first",
		as_array(first), "base", base, "option", option, "folder", invocation->folder,
		"firstFolder", try->setting->folders.list.items[0]);
	char *text = json_dumps(fields, JSON_COMPACT);
	int rc = 0;

	if (!text)
		rc = error_set(err, "the working directory or TMPDIR has a name that is not UTF-8");
	else if (!invocation_write(invocation, PACKAGE "try.json", text, err))
		rc = -1;
	free(text);
	free(base);
	json_decref(fields);
	return rc;
}

static int inject(struct invocation *invocation, const char *script, struct error *err)
{
	struct buf option = BUF_INIT;
	const char *path;
	int rc;

	if (!invocation ||
	    !invocation_write(invocation, PACKAGE "session.js", asset_session_js, err))
		return -1;
	path = invocation_write(invocation, PACKAGE "hook.js", script, err);
	if (!path)
		return -1;
	buf_puts(&option, "--require \"");
	for (; *path; path++)
		buf_printf(&option, "%s%c", strchr("\"\\", *path) ? "\\" : "", *path);
	buf_puts(&option, "\"");
	rc = write_try(invocation, option.data, err);
	if (rc == 0)
		invocation_extend_variable(invocation, "NODE_OPTIONS", option.data, " ");
	buf_release(&option);
	return rc;
}

int node_prepare(struct try *try, const char *script, struct error *err)
{
	return inject(try_add(try, err), script, err);
}

#define NOT_FOLLOWED "%s ran without run-tests' hook; add to NODE_OPTIONS rather than replace it"

bool node_collect(struct invocation *invocation, struct results *results)
{
	struct try *try = invocation->try;
	const struct ending *ending = &invocation->ending;

	/* Its tests have the names that the project's own reporter gives them. */
	if (try->setting->is_plain && !ending->stop && fs_is_file(try->command->junit))
		return false;
	if (journals_collect(invocation, results))
		return true;
	if (ending->stop || ending->child.status)
		return false;
	if (invocation->ids.count)
		results_unfinished(results, NOT_FOLLOWED, invocation->runner->name);
	else if (!command_has_option(try->command, "--version"))
		try_warn(try, NOT_FOLLOWED, invocation->runner->name);
	return false;
}

int node_list(struct try *try, const char *script, struct table *ids, struct error *err)
{
	struct invocation *question = try_add_question(try, err);
	bool any_unloadable = false, failed;
	struct results listing;

	if (inject(question, script, err) < 0)
		return -1;
	failed = try_ask(question, err) < 0;
	if (!failed)
		error_format(err, NOT_FOLLOWED, question->runner->name);
	ledger_init(&listing);
	ledger_begin_invocation(&listing, question);
	journals_collect(question, &listing);
	for (size_t i = 0; i < listing.entries.count; i++) {
		const struct ledger_entry *entry = table_value(&listing.entries, i);

		table_insert(ids, table_key(&listing.entries, i));
		any_unloadable |= entry->unloadable;
	}
	failed = (failed && !any_unloadable) || !listing.knows_all || listing.reasons.list.count ||
		 question->cut_short;
	ledger_release(&listing);
	return failed ? -1 : 0;
}

/* Ends text at the first mark, and gives what follows that; or NULL. */
static char *cut(char *text, const char *mark)
{
	char *at = text ? strstr(text, mark) : NULL;

	if (!at)
		return NULL;
	*at = '\0';
	return at + strlen(mark);
}

static bool add_command(const struct node_syntax *syntax, char *id, char *target, struct words *out)
{
	char *second = cut(id, "::"), *third = cut(second, "::"), *in_folder = cut(target, "/./");
	const char *config = in_folder ? in_folder : target;
	struct node_test test = { .file = in_folder ? text_after(text_after(id, target), "/") : id,
				  .project = third ? second : NULL,
				  .name = third ? third : second };

	/* No option tells namesakes apart, or names a project that has only a number. */
	if (!runner_stays_inside(test.file) || text_contains(test.name, NAMESAKE) ||
	    text_starts_with(test.project, "#") || text_contains(test.project, ANY_CHARACTER))
		return false;
	if (in_folder)
		words_add_all(out, (struct texts){ (const char *[]){ "env", "-C", target }, 3 });
	words_add_all(out, (struct texts){ (const char *[]){ "npx", syntax->program, syntax->verb },
					   syntax->verb ? 3 : 2 });
	if (config && *config)
		words_addf(out, "--config=%s", config);
	syntax->choose(&test, out);
	return true;
}

bool node_reproduce(const struct node_syntax *syntax, const char *id, const char *target,
		    struct words *out)
{
	struct arena memory = { 0 };
	/* Jest would take it for the settings themselves. */
	bool made = !text_contains(target, "{") && add_command(syntax, arena_strdup(&memory, id),
							       arena_strdup(&memory, target), out);

	arena_release(&memory);
	return made;
}

void node_add_name_pattern(struct buf *out, const char *name, const char *separator,
			   const char *joint)
{
	struct buf literal = BUF_INIT, joined = BUF_INIT, pattern = BUF_INIT;

	words_add_regex_literal(&literal, name);
	command_substitute(&joined, buf_text(&literal), separator, joint);
	command_substitute(&pattern, buf_text(&joined), ANY_CHARACTER, "[^]");
	buf_puts(out, buf_text(&pattern));
	buf_release(&literal);
	buf_release(&joined);
	buf_release(&pattern);
}

void node_add_name_option(struct words *out, const char *name)
{
	struct buf pattern = BUF_INIT;

	if (!name)
		return;
	/* The runners join titles with a blank, but a title may hold the separator itself. */
	node_add_name_pattern(&pattern, name, " > ", " (> )?");
	words_add(out, "-t");
	words_addf(out, "^%s$", buf_text(&pattern));
	buf_release(&pattern);
}
