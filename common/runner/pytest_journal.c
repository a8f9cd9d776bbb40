#include "runner/pytest_journal.h"

#include "base/table.h"
#include "stream/record_file.h"

#define NOT_RUN_NAMED 3

/* The fields of every entry that is not a case. */
/* clang-format off */
#define NOTE_FIELDS(F, T) \
	F(T, TEXT, suite, "") \
	F(T, TEXT, junit, "") \
	F(T, ROWS(property), properties, "") \
	F(T, FLAG, listing, "") \
	F(T, TEXT, node_id, "") \
	F(T, TEXT, classname, "") \
	F(T, TEXT, name, "") \
	F(T, TEXTS, tests, "") \
	F(T, TEXT, out, "") \
	F(T, TEXT, err, "") \
	F(T, INT, exit, "")
ROW_DECLARE(journal_note, NOTE_FIELDS);
ROW_DEFINE(journal_note, "", NOTE_FIELDS);
/* clang-format on */

struct test {
	char *start; /* Its entry, while it runs. */
	char *where; /* It stood there when it was interrupted. */
	bool has_result;
};

struct replay {
	const struct pytest_journal *journal;
	const struct results *results;
	struct table tests;
	struct buf out, err;
	struct buf importing, importing_class, importing_where;
};

static int decode_note(const struct record_line *line, struct journal_note_row *note,
		       struct arena *memory, struct error *err)
{
	return record_decode(line, &journal_note_row_type, note, memory, err);
}

static int survey_line(const struct record_line *line, struct arena *memory, void *context,
		       struct error *err)
{
	struct pytest_journal *journal = context;
	bool is_finish = text_equals(line->type, "finish");
	struct journal_note_row note;

	(void)memory;
	if (!is_finish && !text_equals(line->type, "session"))
		return 0;
	if (decode_note(line, &note, &journal->memory, err) < 0)
		return -1;
	journal->suite = text_or(journal->suite, note.suite);
	journal->junit = text_or(journal->junit, note.junit);
	if (!journal->properties.count)
		journal->properties = note.properties;
	journal->listing |= note.listing;
	journal->finished = is_finish;
	journal->exit = note.exit;
	return 0;
}

void pytest_journal_survey(struct pytest_journal *journal, struct source *source)
{
	struct error cut;

	if (record_file_read(source, survey_line, journal, &cut) < 0)
		journal->finished = false;
}

void pytest_journal_release(struct pytest_journal *journal)
{
	arena_release(&journal->memory);
}

static void add(struct replay *replay, struct case_record *record)
{
	record->suite = replay->journal->suite;
	replay->results->add(replay->results->context, record, buf_text_or_null(&replay->out),
			     buf_text_or_null(&replay->err));
	buf_clear(&replay->out);
	buf_clear(&replay->err);
}

static void note_uncollected(const struct replay *replay, const char *name)
{
	char *why = xasprintf("pytest could not collect %s", text_or(name, "the tests"));

	replay->results->unfinished(replay->results->context, why);
	free(why);
}

static int take_case(struct replay *replay, const struct record_line *line, struct arena *memory,
		     struct error *err)
{
	bool is_start = text_equals(line->type, "start");
	struct case_record record;
	struct test *test;

	if (record_decode(line, &case_type, &record, memory, err) < 0)
		return -1;
	if (record.node_id) {
		test = table_put(&replay->tests, record.node_id);
		free(test->start);
		test->start = is_start ? xstrndup(line->text, line->len) : NULL;
		test->has_result |= !is_start && !record.retried;
	}
	if (is_start)
		return 0;
	if (record.synthetic && text_equals(record.message, "collection failure"))
		note_uncollected(replay, record.node_id);
	add(replay, &record);
	return 0;
}

static void take_interrupted(struct replay *replay, const struct journal_note_row *note)
{
	struct test *test;

	if (!note->node_id) {
		buf_set(&replay->importing_where, note->err);
		return;
	}
	/* A worker may write this before its controller has heard that the test started. */
	test = table_put(&replay->tests, note->node_id);
	free(test->where);
	test->where = xstrdup(note->err);
}

static int replay_line(const struct record_line *line, struct arena *memory, void *context,
		       struct error *err)
{
	struct replay *replay = context;
	struct journal_note_row note;

	if (text_equals(line->type, "case") || text_equals(line->type, "start"))
		return take_case(replay, line, memory, err);
	if (decode_note(line, &note, memory, err) < 0)
		return -1;
	for (size_t i = 0; i < note.tests.count; i++)
		table_put(&replay->tests, text_or(note.tests.items[i], ""));
	if (text_equals(line->type, "output")) {
		buf_set(&replay->out, note.out);
		buf_set(&replay->err, note.err);
	} else if (text_equals(line->type, "collecting")) {
		buf_set(&replay->importing, note.name);
		buf_set(&replay->importing_class, note.classname);
	} else if (text_equals(line->type, "interrupted")) {
		take_interrupted(replay, &note);
	}
	return 0;
}

static void add_interrupted(struct replay *replay, struct case_record *record, const char *where,
			    const struct interruption *interruption)
{
	record->status = CASE_CRASHED;
	record->message = interruption->message;
	record->details = text_or(where, interruption->details);
	record->synthetic |= interruption->is_innocent;
	add(replay, record);
}

static void add_running(struct replay *replay, const struct test *test,
			const struct interruption *interruption)
{
	struct record_line line = { .text = test->start, .len = strlen(test->start) };
	struct arena memory = { 0 };
	struct case_record record;
	struct error err;

	if (record_identify(&line, &memory, &err) == 0 &&
	    record_decode(&line, &case_type, &record, &memory, &err) == 0) {
		int64_t ms = interruption->ended_ms - number_to_micros(record.seconds.value) / 1000;

		record.seconds = known_real((double)MAX(ms, 0) / 1000);
		/* Its clock was another: in a container, or frozen by a fixture. */
		record.seconds.known = ms <= interruption->ended_ms - interruption->started_ms;
		add_interrupted(replay, &record, test->where, interruption);
	}
	arena_release(&memory);
}

static void account_for_the_rest(struct replay *replay, const struct interruption *interruption)
{
	const struct results *results = replay->results;
	struct buf named = BUF_INIT;
	long long count = 0;

	for (size_t i = 0; i < replay->tests.count; i++) {
		struct test *test = table_value(&replay->tests, i);

		if (test->start) {
			add_running(replay, test, interruption);
			/* pytest.exit() may end it with any status, even in its last test. */
			if (replay->journal->finished &&
			    replay->journal->exit != PYTEST_INTERRUPTED)
				results->unfinished(results->context, PYTEST_JOURNAL_CUT_SHORT);
		} else if (!test->has_result) {
			results->not_run(results->context, table_key(&replay->tests, i));
			if (count++ < NOT_RUN_NAMED)
				buf_printf(&named, "%s%s", count > 1 ? ", " : "",
					   table_key(&replay->tests, i));
		}
		free(test->start);
		free(test->where);
	}
	if (count) {
		char *why = xasprintf("%lld collected test%s never ran: %s%s", count,
				      text_plural(count), buf_text(&named),
				      count > NOT_RUN_NAMED ? ", ..." : "");

		results->unfinished(results->context, why);
		free(why);
	}
	buf_release(&named);
}

void pytest_journal_replay(const struct pytest_journal *journal, struct source *source,
			   const struct interruption *interruption, const struct results *results)
{
	struct replay replay = { .journal = journal,
				 .results = results,
				 .tests = TABLE_INIT(struct test) };
	struct error cut;

	results->begin(results->context, journal->properties);
	/* The first pass does not decode cases, so it may have found an end beyond a bad one. */
	if (record_file_read(source, replay_line, &replay, &cut) < 0 && journal->finished) {
		error_format(&cut, "pytest's journal is damaged: %s", cut.message);
		results->unfinished(results->context, cut.message);
	}
	if (replay.importing.len)
		add_interrupted(&replay,
				&(struct case_record){
					.name = replay.importing.data,
					.classname = buf_text_or_null(&replay.importing_class),
					.synthetic = true,
				},
				buf_text_or_null(&replay.importing_where), interruption);
	account_for_the_rest(&replay, interruption);
	table_release(&replay.tests);
	buf_release(&replay.out);
	buf_release(&replay.err);
	buf_release(&replay.importing);
	buf_release(&replay.importing_class);
	buf_release(&replay.importing_where);
}
