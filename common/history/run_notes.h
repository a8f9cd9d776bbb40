/* What reports and problems say of their runs, which a case does not repeat. */
#ifndef HISTORY_RUN_NOTES_H
#define HISTORY_RUN_NOTES_H

#include "history/run.h"
#include "stream/records_coverage.h"
#include "stream/records_reports.h"
#include "stream/records_stream.h"

struct run_notes;

struct run_notes *run_notes_new(void);
void run_notes_free(struct run_notes *notes);

void run_notes_add_report(struct run_notes *notes, const struct report_record *report);
void run_notes_add_problem(struct run_notes *notes, const struct problem_record *problem);
void run_notes_add_coverage(struct run_notes *notes,
			    const struct coverage_summary_record *coverage);

/* Says that evidence is missing from the run being judged. */
void run_notes_doubt(struct run_notes *notes);

/* Adds what was noted to a run of the input. The texts live as long as the notes. */
void run_notes_apply(const struct run_notes *notes, struct run *run);

#endif
