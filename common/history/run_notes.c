#include "history/run_notes.h"

#include "base/clock.h"
#include "base/table.h"

struct note {
	const char *repo, *branch, *event;
	struct maybe_int started;
	bool fork, doubtful;
};

struct run_notes {
	struct table by_run; /* Keyed by the id, or by the commit if there is none. */
	struct table texts;
	bool judged_is_doubtful;
	int64_t lines, covered; /* Of the run being judged. */
};

struct run_notes *run_notes_new(void)
{
	struct run_notes *notes = xcalloc(1, sizeof(*notes));

	notes->by_run = (struct table)TABLE_INIT(struct note);
	return notes;
}

void run_notes_free(struct run_notes *notes)
{
	if (!notes)
		return;
	table_release(&notes->by_run);
	table_release(&notes->texts);
	free(notes);
}

static struct note *note_of(struct run_notes *notes, const struct origin *origin)
{
	if (!origin->run_id)
		return table_put(&notes->by_run, text_or(origin->sha, ""));
	return table_put_bytes(&notes->by_run, &origin->run_id, sizeof(origin->run_id));
}

/* Where reports disagree, the choice must not depend on their order. */
static void keep_least(struct run_notes *notes, const char **kept, const char *text)
{
	if (text && (!*kept || strcmp(text, *kept) < 0))
		*kept = table_intern(&notes->texts, text);
}

void run_notes_add_report(struct run_notes *notes, const struct report_record *report)
{
	struct note *note = note_of(notes, &report->origin);
	int64_t started;

	keep_least(notes, &note->repo, report->origin.repo);
	keep_least(notes, &note->branch, report->origin.branch);
	keep_least(notes, &note->event, report->origin.event);
	note->fork |= report->origin.fork;
	if (clock_parse(report->origin.started, &started) &&
	    (!note->started.known || started < note->started.value))
		note->started = known_int(started);
}

/* An earlier run's errors arrive as warnings. Every run with a failed test has a failed job. */
void run_notes_add_problem(struct run_notes *notes, const struct problem_record *problem)
{
	if (problem->origin.past && !problem->origin.superseded &&
	    !text_equals(problem->kind, "job-failed"))
		note_of(notes, &problem->origin)->doubtful = true;
}

void run_notes_add_coverage(struct run_notes *notes, const struct coverage_summary_record *coverage)
{
	notes->lines = MAX(coverage->lines.value, 0);
	notes->covered = MIN(MAX(coverage->covered, 0), notes->lines);
}

void run_notes_doubt(struct run_notes *notes)
{
	notes->judged_is_doubtful = true;
}

void run_notes_apply(const struct run_notes *notes, struct run *run)
{
	const struct table *by_run = &notes->by_run;
	const struct note *found =
		run->run_id ? table_get_bytes(by_run, &run->run_id, sizeof(run->run_id))
			    : table_get(by_run, run->sha);
	struct note note = found ? *found : (struct note){ 0 };

	run->branch = text_or(run->branch, text_or(note.branch, ""));
	run->event = text_or(run->event, text_or(note.event, ""));
	run->repo = text_or(run->repo, text_or(note.repo, ""));
	run->fork |= note.fork;
	if (run->judged && notes->lines) {
		run->lines = notes->lines;
		run->covered = notes->covered;
	}
	run->complete |= run->judged ? !notes->judged_is_doubtful : !note.doubtful;
	if (note.started.known)
		run->started =
			run->row ? MIN(run->started, note.started.value) : note.started.value;
}
