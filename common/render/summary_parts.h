/* One draft of the Markdown summary, and the pieces that its sections are made of. */
#ifndef RENDER_SUMMARY_PARTS_H
#define RENDER_SUMMARY_PARTS_H

#include "render/findings.h"
#include "render/links.h"

/* The columns that a test's id or a path may take. */
#define SHEET_NAME_COLUMNS 200
#define SHEET_OPEN_ROWS 10
#define SHEET_NEVER_FOLDED SIZE_MAX

struct sheet {
	const struct findings *findings;
	struct buf *out;
	size_t rows; /* The most that one section may show. */
	struct buf url;
	size_t cell_start;
};

/* How many of count items a section shows. */
static inline size_t sheet_shown(const struct sheet *sheet, size_t count)
{
	return MIN(count, sheet->rows);
}

/* Adds "### title (count)". */
void sheet_add_heading(struct sheet *sheet, const char *title, size_t count);

/* A fold's label is HTML, so it must hold no text from the records. */
void sheet_open_fold(struct sheet *sheet, const char *label);
void sheet_open_counted_fold(struct sheet *sheet, size_t count, const char *noun, const char *rest);
void sheet_open_rest(struct sheet *sheet, size_t count, const char *noun); /* "7 more tests" */
void sheet_close_fold(struct sheet *sheet);

/* Ends a list or a table, and owns up to the items of count that were not shown. */
void sheet_end_rows(struct sheet *sheet, size_t shown, size_t count, const char *noun);

/* What a list or a table is made of. */
struct sheet_rows {
	const char *noun; /* What a row is. */
	size_t count;
	size_t open; /* The rows that follow so many are folded. */
	/* Adds what a row says. In a table, it calls sheet_end_cell() after each cell. */
	void (*add)(struct sheet *sheet, const void *items, size_t index);
	const void *items;
};

void sheet_add_list(struct sheet *sheet, const struct sheet_rows *rows);

/* head is the titles and the rule under them. */
void sheet_add_table(struct sheet *sheet, const char *head, const struct sheet_rows *rows);
void sheet_end_cell(struct sheet *sheet);

/* Adds a commit's short name, linked where that can be done. */
void sheet_add_commit(struct sheet *sheet, const char *sha);

/* Adds name as code, linked to file and line where they are known. */
void sheet_add_placed(struct sheet *sheet, const char *name, const char *file, int64_t line);

/* Adds " ([label](address))" if address is one of the web. */
void sheet_add_reference(struct sheet *sheet, const char *label, const char *address);

/* The sections. Each adds nothing if it has nothing to say. */
void sheet_add_failures(struct sheet *sheet);
void sheet_add_other_tests(struct sheet *sheet);
void sheet_add_reenabled(struct sheet *sheet);
void sheet_add_removed(struct sheet *sheet);
void sheet_add_slower(struct sheet *sheet);
void sheet_add_coverage(struct sheet *sheet);
void sheet_add_totals(struct sheet *sheet);

#endif
