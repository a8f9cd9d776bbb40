#include "runner/results.h"

#include <unistd.h>

#include "base/path.h"
#include "runner/ledger.h"
#include "runner/report_file.h"
#include "runner/runner.h"
#include "testid/identity.h"
#include "testid/selectors.h"

static void begin_batch(struct results *results, struct property_rows properties)
{
	const struct case_record *copy = record_copy(
		&case_type, &(struct case_record){ .properties = properties }, &results->memory);

	*VECTOR_PUSH(results->batches) = copy->properties;
}

/* Makes a case of what the end of the invocation cut off. */
static void add_interrupted(struct results *results, struct case_record record)
{
	const struct invocation *invocation = results->invocation;
	struct buf message = BUF_INIT;

	invocation_add_ending(&message, invocation);
	buf_puts(&message, " while this test ran");
	record.status = CASE_CRASHED;
	record.message = message.data;
	record.details = text_or(record.details, invocation_last_words(invocation));
	/* The cause lies outside the test, so a later attempt must leave no flake behind. */
	record.synthetic |= invocation->ending.stop == STOP_CANCEL;
	results_add(results, &(struct execution){ .record = record });
	buf_release(&message);
}

static void add_running(struct results *results, struct ledger_entry *entry)
{
	const struct ending *ending = &results->invocation->ending;
	struct case_record record = *entry->running;
	int64_t ms = ending->ended_ms - entry->started_ms;

	entry->running = NULL;
	results->news.was_running = true;
	/* Its earlier failure is to stand as it is. */
	if (entry->failing && ending->stop == STOP_CANCEL)
		return;
	record.seconds = known_real((double)MAX(ms, 0) / 1000);
	/* Its clock was another: in a container, or frozen by a fixture. */
	record.seconds.known = entry->started_ms && ms <= ending->ended_ms - ending->started_ms;
	record.details = entry->trace;
	add_interrupted(results, record);
}

static void end_session(struct results *results)
{
	for (size_t i = 0; i < results->started.count; i++) {
		struct ledger_entry *entry =
			table_value(&results->entries, results->started.items[i]);

		if (entry->running)
			add_running(results, entry);
	}
	results->started.count = 0;
}

void ledger_begin_invocation(struct results *ledger, struct invocation *invocation)
{
	ledger->invocation = invocation;
	ledger->news = (struct ledger_news){ 0 };
}

struct ledger_news ledger_end_invocation(struct results *ledger)
{
	end_session(ledger);
	return ledger->news;
}

void results_begin(struct results *results, const struct session *session)
{
	const struct runner *runner = results->invocation->runner;
	const char *folder = text_or(session->folder, ".");

	end_session(results);
	begin_batch(results, session->properties);
	if (!runner->reproduce)
		return;
	results->sessions_differ |=
		results->runner && (text_compare(results->folder, folder) != 0 ||
				    text_compare(results->target, session->target) != 0);
	results->sessions_differ |= session->is_unrepeatable;
	results->runner = runner;
	results->folder = arena_strdup(&results->memory, folder);
	results->target = arena_strdup(&results->memory, session->target);
}

const struct runner *results_runner(const struct results *results)
{
	return results->invocation->runner;
}

void results_expect(struct results *results, const char *id)
{
	ledger_entry(results, id)->expected = true;
}

void results_expect_no_more(struct results *results)
{
	results->knows_all |= results->kind == TRY_FIRST || !results->invocation->ids.count;
}

void results_enter(struct results *results, const char *unit)
{
	struct ledger_entry *entry = ledger_entry(results, unit);

	/* A unit that was once run to its end has no unknown tests. */
	entry->is_open |= !entry->accounted_for || results->kind == TRY_FIRST || entry->unloadable;
	entry->expected = true;
}

void results_leave(struct results *results, const char *unit)
{
	struct ledger_entry *entry = ledger_entry(results, unit);

	/* A retry of some of its tests says nothing of those that never ran. */
	if (results->kind != TRY_RETRY || entry->asked_in == results->try)
		entry->is_open = false;
	entry->accounted_for = true;
}

void results_start(struct results *results, const struct case_record *record, int64_t started_ms)
{
	struct ledger_entry *entry;

	if (!record->node_id)
		return;
	entry = ledger_entry(results, record->node_id);
	entry->running = record_copy(&case_type, record, &results->memory);
	entry->started_ms = started_ms;
	*VECTOR_PUSH(results->started) =
		(size_t)((char *)entry - results->entries.values) / sizeof(*entry);
}

void results_stop(struct results *results, const char *id)
{
	ledger_entry(results, id)->running = NULL;
}

void results_note_trace(struct results *results, const char *id, const char *trace)
{
	ledger_entry(results, id)->trace = arena_strdup(&results->memory, trace);
}

struct crediting {
	struct results *results;
	bool ran;
	const char *listed; /* The first name that the selection has. */
};

static void credit(const char *name, size_t len, void *context)
{
	struct crediting *crediting = context;
	struct table *entries = &crediting->results->entries;
	struct ledger_entry *entry = table_value(entries, table_add(entries, name, len, NULL));

	entry->accounted_for = true;
	if (crediting->ran)
		entry->heard_in = crediting->results->try;
	crediting->listed = text_or(crediting->listed, entry->listed);
}

static void credit_if_listed(const char *name, size_t len, void *context)
{
	const struct table *entries = &((struct crediting *)context)->results->entries;
	size_t at = table_find(entries, name, len);

	if (at != TABLE_ABSENT && ((struct ledger_entry *)table_value(entries, at))->listed)
		credit(name, len, context);
}

/* A list has paths from the working folder, where a report may have absolute ones. */
static void credit_guesses(const struct case_record *record, struct crediting *crediting)
{
	struct case_record nearby = *record;
	char *here = record->file && path_is_absolute(record->file) ? getcwd(NULL, 0) : NULL;

	selectors_guess(record, credit_if_listed, crediting);
	if (here && (nearby.file = path_under(record->file, here)))
		selectors_guess(&nearby, credit_if_listed, crediting);
	free(here);
}

/* A report that no row follows has no units, so a failure outside its tests belongs to a file. */
static const char *file_as_unit(const struct results *results, const struct case_record *record)
{
	return results->runner || record->node_id || record->status == CASE_CRASHED ? NULL
										    : record->file;
}

/* Accounts for the case's test and for all that it lies in. Gives the test's entry. */
static struct ledger_entry *take_note(struct results *results, const struct case_record *record)
{
	struct crediting crediting = { results, record->status != CASE_SKIPPED, NULL };
	struct ledger_entry *entry;
	struct buf id = BUF_INIT;

	buf_puts(&id, record->node_id);
	if (record->node_id)
		ledger_around_id(results, record->node_id, credit, &crediting);
	else
		identity_add(&id, record);
	if (results->invocation && results->invocation->ids_are_guessed)
		credit_guesses(record, &crediting);
	if (crediting.ran && file_as_unit(results, record))
		ledger_entry(results, record->file)->heard_in = results->try;
	if (!record->retried)
		credit(selector_plain(buf_text(&id)), strlen(selector_plain(buf_text(&id))),
		       &crediting);
	entry = ledger_entry(results, buf_text(&id));
	if (!entry->selector)
		entry->selector = record->node_id ? arena_strdup(&results->memory, record->node_id)
						  : crediting.listed;
	results->news.any_listed |= crediting.listed != NULL;
	buf_release(&id);
	return entry;
}

static void keep(struct results *results, struct ledger_entry *entry,
		 const struct execution *execution)
{
	struct arena *memory = &results->memory;
	struct ledger_execution *kept = VECTOR_PUSH(results->executions);
	struct ledger_execution *last =
		entry->last ? &results->executions.items[entry->last - 1] : NULL;

	if (!results->batches.count)
		begin_batch(results, (struct property_rows){ 0 });
	kept->execution.record =
		*(struct case_record *)record_copy(&case_type, &execution->record, memory);
	kept->execution.type = arena_strdup(memory, execution->type);
	kept->execution.out = arena_strdup(memory, execution->out);
	kept->execution.err = arena_strdup(memory, execution->err);
	kept->batch = results->batches.count - 1;
	kept->try = results->try;
	kept->previous = entry->last;
	kept->is_next_try = last && (last->try != kept->try || last->is_next_try);
	if (kept->is_next_try)
		last->next_try = results->executions.count;
	entry->last = results->executions.count;
	entry->added_in = results->try;
}

/* A later try may run more than it was asked to, and a skip in it forgives nothing. */
static bool is_news(const struct results *results, const struct ledger_entry *entry,
		    const struct case_record *record)
{
	if (!entry->last || results->kind == TRY_FIRST || results->kind == TRY_REPEAT ||
	    case_status_is_bad(record->status))
		return true;
	return record->status == CASE_PASSED && (entry->failing || entry->added_in == results->try);
}

/* A test that was to fail and went wrong has made that good once it fails as expected. */
static struct execution weigh_xfail(struct results *results, struct execution execution)
{
	struct case_record *record = &execution.record;
	struct ledger_entry *entry =
		record->node_id ? ledger_entry(results, record->node_id) : NULL;

	if (entry && case_status_is_bad(record->status)) {
		entry->should_fail = record->xfail;
		record->xfail = false;
	} else if (entry && entry->should_fail && record->xfail) {
		record->status = CASE_PASSED;
		record->xfail = false;
		record->message = record->details = execution.type = NULL;
	}
	return execution;
}

void results_add(struct results *results, const struct execution *execution)
{
	const struct execution weighed = weigh_xfail(results, *execution);
	const struct case_record *record = &weighed.record;
	struct ledger_entry *entry = take_note(results, record);
	bool is_bad = case_status_is_bad(record->status) && !record->retried;

	entry->running = NULL;
	entry->expected |= record->retried && record->node_id;
	results->news.any_case = true;
	results->news.any_failed |= is_bad;
	results->news.any_crashed |= is_bad && record->status == CASE_CRASHED;
	results->news.any_broke |= results->news.any_crashed;
	entry->skips_now += record->status == CASE_SKIPPED;
	if (!is_news(results, entry, record))
		return;
	entry->bad_now |= is_bad;
	entry->ever_bad_itself |= is_bad && !record->by_subtests;
	entry->passed_now |= record->status == CASE_PASSED;
	entry->is_outside_tests = record->synthetic;
	entry->stands_for_contents = record->status == CASE_SKIPPED;
	if (record->synthetic && !record->node_id && !file_as_unit(results, record))
		entry->retries = INT64_MAX;
	keep(results, entry, &weighed);
}

void results_add_unloadable(struct results *results, const struct execution *execution)
{
	struct execution failure = *execution;
	const char *unit = failure.record.node_id;

	failure.record.synthetic = true;
	if (failure.record.status)
		results_add(results, &failure);
	else
		add_interrupted(results, failure.record);
	results->news.any_broke = true;
	if (unit) {
		ledger_entry(results, unit)->unloadable = true;
		ledger_entry(results, unit)->is_open = false;
	} else {
		results_unfinished(results, "%s could not %s the tests",
				   results_runner(results)->name,
				   text_or(results_runner(results)->load_verb, "load"));
	}
}

void results_object(struct results *results, const char *why)
{
	results->objection = arena_strdup(&results->memory, why);
}

void results_doubt(struct results *results, const char *unit, bool has_sign)
{
	struct ledger_entry *entry = ledger_entry(results, unit);

	entry->is_doubted = true;
	entry->needs_look |= has_sign;
}

void results_unfinished(struct results *results, const char *format, ...)
{
	struct buf why = BUF_INIT;
	va_list args;

	va_start(args, format);
	buf_vprintf(&why, format, args);
	va_end(args);
	if (results->reasons.list.count < JOB_REPORT_MAX_REASONS)
		words_add(&results->reasons, buf_text(&why));
	buf_release(&why);
}

struct reading {
	struct results *results;
	const struct results_file *file;
	bool has_begun;
	int64_t batch;
};

static void take_execution(struct execution *execution, int64_t batch,
			   struct property_rows properties, void *context)
{
	struct reading *reading = context;
	const struct results_file *file = reading->file;

	if (!reading->has_begun || batch != reading->batch)
		begin_batch(reading->results, properties);
	reading->has_begun = true;
	reading->batch = batch;
	if (!file->adjust || file->adjust(execution, file->context))
		results_add(reading->results, execution);
}

static void take_reason(const char *why, void *context)
{
	const struct reading *reading = context;

	if (!reading->file->may_be_cut)
		results_unfinished(reading->results, "%s", why);
}

const struct runner *results_read(struct results *results, const struct results_file *file)
{
	struct reading reading = { .results = results, .file = file };

	return report_file_read(file->path, take_execution, take_reason, &reading);
}
