#include "runner/journal.h"

#include <dirent.h>

#include "stream/record_file.h"

#define JOURNAL_PREFIX "journal-"

/* The fields of every entry that is not a case. */
/* clang-format off */
#define NOTE_FIELDS(F, T) \
	F(T, TEXT, suite, "") \
	F(T, TEXT, folder, "") \
	F(T, TEXT, target, "") \
	F(T, TEXT, junit, "") \
	F(T, ROWS(property), properties, "") \
	F(T, FLAG, listing, "") \
	F(T, FLAG, coverage, "") \
	F(T, TEXT, node_id, "") \
	F(T, TEXT, classname, "") \
	F(T, TEXT, name, "") \
	F(T, TEXT, file, "") \
	F(T, TEXTS, tests, "") \
	F(T, FLAG, all, "") \
	F(T, TEXT, out, "") \
	F(T, TEXT, err, "") \
	F(T, INT, exit, "")
ROW_DECLARE(journal_note, NOTE_FIELDS);
ROW_DEFINE(journal_note, "", NOTE_FIELDS);
/* clang-format on */

struct survey {
	struct journal *journal;
	struct arena *memory;
};

struct replay {
	const struct journal *journal;
	struct results *results;
	struct buf out, err;
	struct case_record *loading;
	struct arena loading_memory;
};

static int survey_line(const struct record_line *line, struct arena *memory, void *context,
		       struct error *err)
{
	const struct survey *survey = context;
	struct journal *journal = survey->journal;
	struct session *session = &journal->session;
	bool is_finish = text_equals(line->type, "finish");
	struct journal_note_row note;

	(void)memory;
	if (!is_finish && !text_equals(line->type, "session"))
		return 0;
	if (record_decode(line, &journal_note_row_type, &note, survey->memory, err) < 0)
		return -1;
	journal->suite = text_or(journal->suite, note.suite);
	journal->junit = text_or(journal->junit, note.junit);
	session->folder = text_or(session->folder, note.folder);
	session->target = text_or(session->target, note.target);
	if (!session->properties.count)
		session->properties = note.properties;
	journal->listing |= note.listing;
	journal->coverage |= note.coverage;
	journal->finished = is_finish;
	journal->exit = note.exit;
	return 0;
}

void journal_survey(struct journal *journal, struct source *source, struct arena *memory)
{
	struct error cut;

	if (record_file_read(source, survey_line, &(struct survey){ journal, memory }, &cut) < 0)
		journal->finished = false;
}

static int take_case(struct replay *replay, const struct record_line *line, struct arena *memory,
		     struct error *err)
{
	struct execution execution = { .out = buf_text_or_null(&replay->out),
				       .err = buf_text_or_null(&replay->err) };
	struct case_record *record = &execution.record;

	if (record_decode(line, &case_type, record, memory, err) < 0)
		return -1;
	record->suite = text_or(record->suite, replay->journal->suite);
	if (record->xfail && record->status == CASE_SKIPPED)
		execution.type = results_runner(replay->results)->xfail_type;
	if (text_equals(line->type, "start")) {
		results_start(replay->results, record,
			      number_to_micros(record->seconds.value) / 1000);
		return 0;
	}
	if (text_equals(line->type, "unloadable"))
		results_add_unloadable(replay->results, &execution);
	else
		results_add(replay->results, &execution);
	buf_clear(&replay->out);
	buf_clear(&replay->err);
	return 0;
}

static void take_collecting(struct replay *replay, const struct journal_note_row *note)
{
	const struct case_record unit = { .name = note->name,
					  .classname = note->classname,
					  .file = note->file,
					  .suite = replay->journal->suite,
					  .node_id = note->node_id };

	arena_reset(&replay->loading_memory);
	replay->loading =
		note->name ? record_copy(&case_type, &unit, &replay->loading_memory) : NULL;
}

static void take_note(struct replay *replay, const char *type, const struct journal_note_row *note)
{
	struct results *results = replay->results;
	bool leaves = text_equals(type, "leave");

	for (size_t i = 0; i < note->tests.count; i++)
		(leaves ? results_leave : results_expect)(results,
							  text_or(note->tests.items[i], ""));
	if (note->all)
		results_expect_no_more(results);
	if (text_equals(type, "output")) {
		buf_set(&replay->out, note->out);
		buf_set(&replay->err, note->err);
	} else if (text_equals(type, "collecting")) {
		take_collecting(replay, note);
	} else if (text_equals(type, "objection")) {
		results_object(results, note->err);
	} else if (text_equals(type, "unfinished")) {
		results_unfinished(results, "%s", text_or(note->err, "the runner gave up"));
	} else if (text_equals(type, "stop") && note->node_id) {
		results_stop(results, note->node_id);
	} else if (text_equals(type, "interrupted") && note->node_id) {
		results_note_trace(results, note->node_id, note->err);
	} else if (text_equals(type, "interrupted") && replay->loading) {
		replay->loading->details = arena_strdup(&replay->loading_memory, note->err);
	} else if (note->node_id && (leaves || text_equals(type, "enter"))) {
		(leaves ? results_leave : results_enter)(results, note->node_id);
	}
}

static int replay_line(const struct record_line *line, struct arena *memory, void *context,
		       struct error *err)
{
	struct journal_note_row note;

	if (text_equals(line->type, "case") || text_equals(line->type, "start") ||
	    text_equals(line->type, "unloadable"))
		return take_case(context, line, memory, err);
	if (record_decode(line, &journal_note_row_type, &note, memory, err) < 0)
		return -1;
	take_note(context, line->type, &note);
	return 0;
}

void journal_replay(const struct journal *journal, struct source *source, struct results *results)
{
	struct replay replay = { .journal = journal, .results = results };
	struct error cut;

	results_begin(results, &journal->session);
	/* The first pass does not decode cases, so it may have found an end beyond a bad one. */
	if (record_file_read(source, replay_line, &replay, &cut) < 0 && journal->finished)
		results_unfinished(results, "the runner's journal is damaged: %s", cut.message);
	if (replay.loading)
		results_add_unloadable(results, &(struct execution){ .record = *replay.loading });
	buf_release(&replay.out);
	buf_release(&replay.err);
	arena_release(&replay.loading_memory);
}

struct journals journals_find(struct invocation *invocation)
{
	struct arena *memory = &invocation->try->memory;
	DIR *dir = invocation->folder ? opendir(invocation->folder) : NULL;
	VECTOR(const char *) paths = { 0 };
	const struct dirent *entry;
	struct journals journals;

	while (dir && (entry = readdir(dir)))
		if (text_starts_with(entry->d_name, JOURNAL_PREFIX))
			*VECTOR_PUSH(paths) = invocation_path(invocation, entry->d_name);
	if (dir)
		closedir(dir);
	VECTOR_SORT(paths, text_compare_indirect);
	journals.count = paths.count;
	journals.items = arena_alloc(memory, paths.count * sizeof(*journals.items));
	for (size_t i = 0; i < paths.count; i++) {
		struct error unreadable;
		struct source *source = source_open(paths.items[i], &unreadable);

		journals.items[i].path = paths.items[i];
		if (source)
			journal_survey(&journals.items[i], source, memory);
		source_free(source);
	}
	free(paths.items);
	return journals;
}

bool journals_replay(struct journals journals, struct invocation *invocation,
		     struct results *results)
{
	bool only_listings = true;

	for (size_t i = 0; i < journals.count; i++)
		only_listings &= journals.items[i].listing;
	for (size_t i = 0; i < journals.count; i++) {
		const struct journal *journal = &journals.items[i];
		struct error unreadable;
		struct source *source;

		invocation->cut_short |= !journal->finished;
		invocation->measures_coverage |= journal->coverage;
		/* A script may list all the tests in order to choose some. */
		if (journal->listing && !only_listings)
			continue;
		source = source_open(journal->path, &unreadable);
		if (source)
			journal_replay(journal, source, results);
		source_free(source);
	}
	return journals.count > 0;
}

bool journals_collect(struct invocation *invocation, struct results *results)
{
	return journals_replay(journals_find(invocation), invocation, results);
}
