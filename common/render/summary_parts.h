/* One draft of the Markdown summary, and the pieces that its sections are made of. */
#ifndef RENDER_SUMMARY_PARTS_H
#define RENDER_SUMMARY_PARTS_H

#include "render/findings.h"
#include "render/links.h"

/* The columns that a test's id or a path may take. */
#define SUMMARY_NAME_COLUMNS 200
#define SUMMARY_CAUSE_COLUMNS 160
#define SUMMARY_OPEN_ROWS 10
#define SUMMARY_NEVER_FOLDED SIZE_MAX

struct summary {
	const struct findings *findings;
	struct buf *out;
	size_t rows; /* The most that one section may show. */
	bool with_output;
	struct arena test_memory;
	struct buf url;
	size_t cell_start;
};

/* How many of count items a section shows. */
static inline size_t summary_shown(const struct summary *summary, size_t count)
{
	return MIN(count, summary->rows);
}

/* Adds "### title (count)". */
void summary_add_heading(struct summary *summary, const char *title, size_t count);

/* A fold's label is HTML, so it must hold no text from the records. */
void summary_open_fold(struct summary *summary, const char *label);
void summary_open_counted_fold(struct summary *summary, size_t count, const char *noun,
			       const char *rest);
void summary_open_rest(struct summary *summary, size_t count,
		       const char *noun); /* "7 more tests" */
void summary_close_fold(struct summary *summary);

/* Ends a list or a table, and owns up to the items of count that were not shown. */
void summary_end_rows(struct summary *summary, size_t shown, size_t count, const char *noun);

/* What a list or a table is made of. */
struct summary_rows {
	const char *noun; /* What a row is. */
	size_t count;
	size_t open; /* The rows that follow so many are folded. */
	/* Adds what a row says. In a table, it calls summary_end_cell() after each cell. */
	void (*add)(struct summary *summary, const void *items, size_t index);
	const void *items;
};

void summary_add_list(struct summary *summary, const struct summary_rows *rows);

/* head is the titles and the rule under them. */
void summary_add_table(struct summary *summary, const char *head, const struct summary_rows *rows);
void summary_end_cell(struct summary *summary);

/* Adds name as code, linked to file and line where they are known. */
void summary_add_placed(struct summary *summary, const char *name, const char *file, int64_t line);

/* Adds " ([label](address))" if address is one of the web. */
void summary_add_reference(struct summary *summary, const char *label, const char *address);

/* The test as this draft may show it, which is valid until the next call. */
const struct test_record *summary_shown_test(struct summary *summary,
					     const struct test_record *test);

/* What the one line of a test's cause does not already show; may be NULL. */
const char *summary_trace_of(const struct test_record *test);

/* These go on in a test's item: its job, issue and owners; lines on its other errors and past. */
void summary_add_contacts(struct summary *summary, const struct test_record *test);
void summary_add_circumstances(struct summary *summary, const struct test_record *test);

/* Blocks: the command that runs it again; a fold with its traces, output, tries and files. */
void summary_add_command(struct summary *summary, const struct test_record *test);
void summary_add_evidence(struct summary *summary, const struct test_record *test, bool of_first);

/* Both in one fold, at the end of an item of a list. */
void summary_add_evidence_to_item(struct summary *summary, const struct test_record *test);

/* Lists the warnings that bear on the figure which was just given. */
void summary_add_caveats(struct summary *summary, enum figure figure);

/* The sections. Each adds nothing if it has nothing to say. */
void summary_add_missing_evidence(struct summary *summary);
void summary_add_gates(struct summary *summary);
void summary_add_failures(struct summary *summary);
void summary_add_other_tests(struct summary *summary);
void summary_add_reenabled(struct summary *summary);
void summary_add_removed(struct summary *summary);
void summary_add_slower(struct summary *summary);
void summary_add_coverage(struct summary *summary);
void summary_add_totals(struct summary *summary);
void summary_add_warnings(struct summary *summary);

#endif
