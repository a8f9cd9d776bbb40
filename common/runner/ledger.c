#include "runner/ledger.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/env.h"
#include "base/fs.h"
#include "base/path.h"
#include "runner/runner.h"

#define NOT_RUN_NAMED 3

void ledger_init(struct results *ledger)
{
	*ledger = (struct results){ .entries = TABLE_INIT(struct ledger_entry) };
}

void ledger_release(struct results *ledger)
{
	table_release(&ledger->entries);
	free(ledger->executions.items);
	free(ledger->batches.items);
	free(ledger->started.items);
	words_release(&ledger->reasons);
	arena_release(&ledger->memory);
}

struct ledger_entry *ledger_entry(struct results *ledger, const char *id)
{
	return table_put(&ledger->entries, selector_plain(id));
}

void ledger_around_id(const struct results *ledger, const char *id, selector_fn *take,
		      void *context)
{
	enum id_nesting nesting = ledger->runner ? ledger->runner->nesting : IDS_NESTED;
	const char *joint = strstr(id, "::");

	if (nesting == IDS_NESTED)
		selectors_around_id(id, take, context);
	else if (nesting == IDS_IN_UNITS && joint)
		take(id, (size_t)(joint - id), context);
}

static struct ledger_entry *entry_at(const struct results *ledger, size_t at)
{
	return table_value(&ledger->entries, at);
}

void ledger_want(struct results *ledger, struct texts ids)
{
	for (size_t i = 0; i < ids.count; i++) {
		struct ledger_entry *entry = ledger_entry(ledger, ids.items[i]);

		entry->expected = true;
		entry->listed = arena_strdup(&ledger->memory, ids.items[i]);
	}
}

void ledger_begin_try(struct results *ledger, enum try_kind kind)
{
	ledger->try++;
	ledger->kind = kind;
	ledger->objection = NULL;
}

static void mark_retried(struct results *ledger, const struct ledger_entry *entry)
{
	for (size_t at = entry->last; at; at = ledger->executions.items[at - 1].previous) {
		struct ledger_execution *kept = &ledger->executions.items[at - 1];

		if (kept->try < ledger->try && case_status_is_bad(kept->execution.record.status))
			kept->execution.record.retried = true;
	}
}

/* A unit that failed outside its tests has no result of its own when all goes well. */
static void add_pass_of_unit(struct results *ledger, size_t at)
{
	struct case_record record =
		ledger->executions.items[entry_at(ledger, at)->last - 1].execution.record;

	record.status = CASE_PASSED;
	record.message = record.details = NULL;
	record.seconds.known = false;
	results_add(ledger, &(struct execution){ .record = record });
}

/* Did this try run a test of the unit? One that has no id goes by its file. */
static bool was_heard(const struct results *ledger, const struct ledger_entry *unit)
{
	const struct case_record *last = &ledger->executions.items[unit->last - 1].execution.record;

	if (!last->node_id && last->file)
		unit = table_get(&ledger->entries, selector_plain(last->file));
	return unit && unit->heard_in == ledger->try;
}

static void settle(struct results *ledger, size_t at)
{
	struct ledger_entry *entry = entry_at(ledger, at);
	bool is_evaded = entry->failing && entry->skips_now > entry->skips;

	if (entry->failing && entry->is_outside_tests && !entry->is_open &&
	    entry->asked_in == ledger->try && was_heard(ledger, entry) && !entry->bad_now)
		add_pass_of_unit(ledger, at);
	entry = entry_at(ledger, at);
	if (ledger->kind != TRY_REPEAT && (entry->bad_now || (entry->passed_now && !is_evaded))) {
		mark_retried(ledger, entry);
		entry->failing = false;
	}
	entry->failing |= entry->bad_now;
	entry->unloadable &= entry->failing;
	entry->ever_bad |= entry->bad_now;
	entry->ever_passed |= entry->passed_now;
	entry->skips = entry->bad_now ? entry->skips_now : entry->skips;
	entry->skips_now = 0;
	entry->bad_now = entry->passed_now = false;
}

void ledger_end_try(struct results *ledger, bool broke_off)
{
	bool any_heard = false;

	for (size_t i = 0; i < ledger->entries.count; i++) {
		settle(ledger, i);
		any_heard |= entry_at(ledger, i)->asked_in == ledger->try &&
			     entry_at(ledger, i)->heard_in == ledger->try;
	}
	/* A test that another's crash kept from its turn has not used it. */
	for (size_t i = 0; ledger->kind == TRY_RETRY && i < ledger->entries.count; i++) {
		struct ledger_entry *entry = entry_at(ledger, i);

		if (entry->asked_in == ledger->try && entry->retries < INT64_MAX)
			entry->retries +=
				!broke_off || !any_heard || entry->heard_in == ledger->try;
	}
}

/* A look at the entries around an id. */
struct search {
	struct results *ledger;
	bool is_stood_for, is_asked;
};

static void look_at(const char *name, size_t len, void *context)
{
	struct search *search = context;
	size_t at = table_find(&search->ledger->entries, name, len);
	const struct ledger_entry *unit = at == TABLE_ABSENT ? NULL : entry_at(search->ledger, at);

	search->is_stood_for |= unit && (unit->unloadable || unit->stands_for_contents);
	search->is_asked |= unit && unit->asked_in > search->ledger->try;
}

static struct search look_around(struct results *ledger, size_t at)
{
	struct search search = { .ledger = ledger };

	ledger_around_id(ledger, table_key(&ledger->entries, at), look_at, &search);
	return search;
}

static bool is_unrun(struct results *ledger, size_t at)
{
	const struct ledger_entry *entry = entry_at(ledger, at);

	return entry->is_open ||
	       (entry->expected && !entry->accounted_for && !look_around(ledger, at).is_stood_for);
}

struct ledger_counts ledger_count(struct results *ledger)
{
	struct ledger_counts counts = { 0 };

	for (size_t i = 0; i < ledger->entries.count; i++) {
		counts.tests += entry_at(ledger, i)->last != 0;
		counts.failing += entry_at(ledger, i)->failing;
		counts.flaky += entry_at(ledger, i)->ever_bad && entry_at(ledger, i)->ever_passed;
		counts.unloadable += entry_at(ledger, i)->unloadable;
		counts.unrun += is_unrun(ledger, i);
	}
	return counts;
}

static const char *spelling(const struct results *ledger, size_t at)
{
	return text_or(entry_at(ledger, at)->listed, table_key(&ledger->entries, at));
}

void ledger_add_others(struct results *ledger, struct words *others)
{
	for (size_t i = 0; i < ledger->entries.count; i++) {
		const struct ledger_entry *entry = entry_at(ledger, i);
		bool is_test = entry->last && entry->selector &&
			       (!entry->is_outside_tests || entry->unloadable);

		if (entry->asked_in <= ledger->try &&
		    (is_test || (!entry->is_open && is_unrun(ledger, i))))
			words_add(others, spelling(ledger, i));
	}
}

static void note_narrowed(const char *name, size_t len, void *context)
{
	table_add(context, name, len, NULL);
}

/* Of a unit that failed as a whole, the job may be meant to run only some tests. */
static void choose_wanted_of_units(struct results *ledger, struct table *chosen,
				   struct table *narrowed)
{
	for (size_t i = 0; i < ledger->entries.count; i++) {
		struct ledger_entry *entry = entry_at(ledger, i);

		if (entry->listed && look_around(ledger, i).is_asked) {
			table_insert(chosen, entry->listed);
			ledger_around_id(ledger, entry->listed, note_narrowed, narrowed);
			entry->asked_in = ledger->try + 1;
		}
	}
}

size_t ledger_choose_failed(struct results *ledger, int64_t retries, struct words *ids,
			    struct words *others)
{
	struct table chosen = { 0 }, narrowed = { 0 };
	bool needs_all = false;
	size_t count = 0;

	for (size_t i = 0; i < ledger->entries.count; i++) {
		struct ledger_entry *entry = entry_at(ledger, i);

		if (!entry->failing || entry->retries >= retries)
			continue;
		entry->asked_in = ledger->try + 1;
		/* It runs with those of its subtests that failed, and shares their fate. */
		if (ledger->executions.items[entry->last - 1].execution.record.by_subtests)
			continue;
		needs_all |= !entry->selector;
		table_insert(&chosen, text_or(entry->selector, ""));
		count++;
	}
	choose_wanted_of_units(ledger, &chosen, &narrowed);
	for (size_t i = 0; !needs_all && i < chosen.count; i++)
		if (!table_has(&narrowed, table_key(&chosen, i)))
			words_add(ids, table_key(&chosen, i));
	if (!needs_all)
		ledger_add_others(ledger, others);
	table_release(&chosen);
	table_release(&narrowed);
	return count;
}

size_t ledger_choose_unrun(struct results *ledger, struct words *ids, struct words *others)
{
	for (size_t i = 0; i < ledger->entries.count; i++) {
		if (is_unrun(ledger, i)) {
			entry_at(ledger, i)->asked_in = ledger->try + 1;
			words_add(ids, spelling(ledger, i));
		}
	}
	ledger_add_others(ledger, others);
	return ids->list.count;
}

static void note_failure_in(const char *name, size_t len, void *context)
{
	const struct results *ledger = context;
	size_t at = table_find(&ledger->entries, name, len);

	if (at != TABLE_ABSENT)
		entry_at(ledger, at)->needs_look |= entry_at(ledger, at)->is_doubted;
}

static void note_failure(struct results *ledger, const char *id)
{
	note_failure_in(id, strlen(id), ledger);
	ledger_around_id(ledger, id, note_failure_in, ledger);
}

void ledger_choose_doubted(struct results *ledger, struct words *ids, struct words *others)
{
	struct table chosen = { 0 }, narrowed = { 0 };

	for (size_t i = 0; i < ledger->entries.count; i++)
		if (entry_at(ledger, i)->failing)
			note_failure(ledger, table_key(&ledger->entries, i));
	for (size_t i = 0; i < ledger->entries.count; i++) {
		struct ledger_entry *entry = entry_at(ledger, i);

		if (entry->needs_look) {
			entry->asked_in = ledger->try + 1;
			table_insert(&chosen, spelling(ledger, i));
		} else if (entry->ever_bad_itself) {
			words_add(others, spelling(ledger, i));
		}
		entry->is_doubted = entry->needs_look = false;
	}
	choose_wanted_of_units(ledger, &chosen, &narrowed);
	for (size_t i = 0; i < chosen.count; i++) {
		const char *id = table_key(&chosen, i);

		if (!table_has(&narrowed, id) && !texts_contain(words_list(others), id))
			words_add(ids, id);
	}
	table_release(&chosen);
	table_release(&narrowed);
}

const char *ledger_find_sound(const struct results *ledger)
{
	struct table spoilt = { 0 };
	const char *sound = NULL;

	for (size_t i = 0; i < ledger->entries.count; i++)
		if (entry_at(ledger, i)->ever_bad)
			table_insert(&spoilt, text_or(entry_at(ledger, i)->selector, ""));
	for (size_t i = 0; !sound && i < ledger->entries.count; i++) {
		const struct ledger_entry *entry = entry_at(ledger, i);

		if (entry->ever_passed && entry->selector && !table_has(&spoilt, entry->selector))
			sound = entry->selector;
	}
	table_release(&spoilt);
	return sound;
}

void ledger_each_failure(const struct results *ledger,
			 void (*take)(const struct case_record *record, void *context),
			 void *context)
{
	for (size_t i = 0; i < ledger->executions.count; i++) {
		const struct case_record *record = &ledger->executions.items[i].execution.record;

		if (case_status_is_bad(record->status) && !record->retried)
			take(record, context);
	}
}

/* The nearest repository around the working directory, else the checkout. Free it. */
static char *find_root(void)
{
	char *checkout = env_checkout(), *real = realpath(checkout, NULL);
	char *folder = realpath(".", NULL), *slash;
	bool is_bounded = env_text("GITHUB_WORKSPACE") != NULL, found = false;

	free(checkout);
	while (folder && !found && !(is_bounded && text_equals(folder, real))) {
		char *git = xasprintf("%s/.git", folder);

		found = access(git, F_OK) == 0;
		free(git);
		slash = strrchr(folder, '/');
		if (!found && !slash)
			break;
		if (!found)
			*slash = '\0';
	}
	free(found ? real : folder);
	return found ? folder : real;
}

static void mark_runner(const struct results *ledger, struct job_report *report)
{
	char *root = find_root(), *folder = realpath(ledger->folder, NULL);
	const char *relative = root && folder ? path_under(folder, root) : NULL;

	if (text_equals(root, folder))
		relative = ".";
	job_report_mark_runner(report, ledger->runner->name,
			       ledger->sessions_differ ? NULL : relative, ledger->target);
	free(root);
	free(folder);
}

static void write_executions(const struct results *ledger, struct job_report *report)
{
	const struct ledger_execution *all = ledger->executions.items;
	size_t batch = SIZE_MAX;

	for (size_t i = 0; i < ledger->executions.count; i++) {
		if (all[i].is_next_try)
			continue;
		if (all[i].batch != batch)
			job_report_begin(report, ledger->batches.items[batch = all[i].batch]);
		for (size_t at = i + 1; at; at = all[at - 1].next_try)
			job_report_add(report, &all[at - 1].execution);
	}
}

static void write_unrun(struct results *ledger, bool listed, struct job_report *report)
{
	struct buf why = BUF_INIT, named = BUF_INIT;
	long long count = 0;

	for (size_t i = 0; i < ledger->entries.count; i++) {
		const struct ledger_entry *entry = entry_at(ledger, i);

		if ((entry->listed != NULL) != listed || !is_unrun(ledger, i))
			continue;
		job_report_not_run(report, spelling(ledger, i));
		if (count++ < NOT_RUN_NAMED)
			buf_printf(&named, "%s%s%s", count > 1 ? ", " : "",
				   entry->is_open ? "the rest of " : "", spelling(ledger, i));
	}
	if (count) {
		buf_printf(&why, "%lld %s test%s never ran: %s%s", count,
			   listed ? "planned" : "collected", text_plural(count), named.data,
			   count > NOT_RUN_NAMED ? ", ..." : "");
		job_report_unfinished(report, why.data);
	}
	buf_release(&why);
	buf_release(&named);
}

void ledger_write(struct results *ledger, struct job_report *report)
{
	const struct runner *runner = ledger->runner ? ledger->runner : &other_runner;

	if (ledger->runner)
		mark_runner(ledger, report);
	write_executions(ledger, report);
	for (size_t i = 0; i < ledger->reasons.list.count; i++)
		job_report_unfinished(report, ledger->reasons.list.items[i]);
	for (size_t i = 0; i < ledger->entries.count; i++) {
		char *why;

		if (!entry_at(ledger, i)->unloadable)
			continue;
		why = xasprintf("%s could not %s %s", runner->name,
				text_or(runner->load_verb, "load"), spelling(ledger, i));
		job_report_unfinished(report, why);
		free(why);
	}
	write_unrun(ledger, true, report);
	write_unrun(ledger, false, report);
}
