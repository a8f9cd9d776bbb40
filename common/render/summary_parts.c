#include "render/summary_parts.h"

#include "render/markdown.h"
#include "render/wording.h"

#define SHORT_SHA_LEN 7

void sheet_add_heading(struct sheet *sheet, const char *title, size_t count)
{
	buf_printf(sheet->out, "### %s (", title);
	number_add_grouped(sheet->out, (int64_t)count);
	buf_puts(sheet->out, ")\n\n");
}

void sheet_open_fold(struct sheet *sheet, const char *label)
{
	buf_printf(sheet->out, "<details><summary>%s</summary>\n\n", label);
}

void sheet_open_counted_fold(struct sheet *sheet, size_t count, const char *noun, const char *rest)
{
	struct buf label = BUF_INIT;

	wording_add_amount(&label, (int64_t)count, noun);
	buf_puts(&label, rest);
	sheet_open_fold(sheet, label.data);
	buf_release(&label);
}

void sheet_open_rest(struct sheet *sheet, size_t count, const char *noun)
{
	char *more = xasprintf("more %s", noun);

	sheet_open_counted_fold(sheet, count, more, "");
	free(more);
}

void sheet_close_fold(struct sheet *sheet)
{
	buf_puts(sheet->out, "</details>\n\n");
}

void sheet_end_rows(struct sheet *sheet, size_t shown, size_t count, const char *noun)
{
	if (shown)
		buf_putc(sheet->out, '\n');
	if (shown == count)
		return;
	buf_putc(sheet->out, '_');
	wording_add_left_out(sheet->out, count - shown, noun);
	buf_puts(sheet->out, "_\n\n");
}

void sheet_end_cell(struct sheet *sheet)
{
	markdown_end_cell(sheet->out, sheet->cell_start);
	sheet->cell_start = sheet->out->len;
}

/* A table if there is a head, else a list. */
static void add_rows(struct sheet *sheet, const char *head, const struct sheet_rows *rows)
{
	size_t shown = sheet_shown(sheet, rows->count);
	/* A fold that hides one line saves nothing. */
	bool folded = shown > 1 && shown - 1 > rows->open;
	struct buf *out = sheet->out;

	for (size_t i = 0; i < shown; i++) {
		bool folds_here = folded && i == rows->open;

		if (folds_here) {
			buf_putc(out, '\n');
			sheet_open_rest(sheet, rows->count - i, rows->noun);
		}
		if (i == 0 || folds_here)
			buf_puts(out, head);
		buf_puts(out, head ? "| " : "- ");
		sheet->cell_start = out->len;
		rows->add(sheet, rows->items, i);
		if (head)
			buf_truncate(out, out->len - 1);
		buf_putc(out, '\n');
	}
	sheet_end_rows(sheet, shown, rows->count, rows->noun);
	if (folded)
		sheet_close_fold(sheet);
}

void sheet_add_list(struct sheet *sheet, const struct sheet_rows *rows)
{
	add_rows(sheet, NULL, rows);
}

void sheet_add_table(struct sheet *sheet, const char *head, const struct sheet_rows *rows)
{
	add_rows(sheet, head, rows);
}

void sheet_add_commit(struct sheet *sheet, const char *sha)
{
	char *start = xstrndup(sha, strnlen(sha, SHORT_SHA_LEN));

	link_to_commit(&sheet->url, &sheet->findings->origin, sha);
	markdown_add_linked_code(sheet->out, start, SHORT_SHA_LEN, &sheet->url);
	free(start);
}

void sheet_add_placed(struct sheet *sheet, const char *name, const char *file, int64_t line)
{
	link_to_lines(&sheet->url, &sheet->findings->origin, file,
		      (struct line_range){ line, line });
	markdown_add_linked_code(sheet->out, name, SHEET_NAME_COLUMNS, &sheet->url);
}

void sheet_add_reference(struct sheet *sheet, const char *label, const char *address)
{
	link_to_web(&sheet->url, address);
	if (sheet->url.len)
		buf_printf(sheet->out, " ([%s](%s))", label, sheet->url.data);
}
