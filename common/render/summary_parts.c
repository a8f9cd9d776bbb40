#include "render/summary_parts.h"

#include "render/markdown.h"
#include "render/wording.h"

void summary_add_heading(struct summary *summary, const char *title, size_t count)
{
	buf_printf(summary->out, "### %s (", title);
	number_add_grouped(summary->out, (int64_t)count);
	buf_puts(summary->out, ")\n\n");
}

void summary_open_fold(struct summary *summary, const char *label)
{
	buf_printf(summary->out, "<details><summary>%s</summary>\n\n", label);
}

void summary_open_counted_fold(struct summary *summary, size_t count, const char *noun,
			       const char *rest)
{
	struct buf label = BUF_INIT;

	wording_add_amount(&label, (int64_t)count, noun);
	buf_puts(&label, rest);
	summary_open_fold(summary, label.data);
	buf_release(&label);
}

void summary_open_rest(struct summary *summary, size_t count, const char *noun)
{
	char *more = xasprintf("more %s", noun);

	summary_open_counted_fold(summary, count, more, "");
	free(more);
}

void summary_close_fold(struct summary *summary)
{
	buf_puts(summary->out, "</details>\n\n");
}

void summary_end_rows(struct summary *summary, size_t shown, size_t count, const char *noun)
{
	if (shown)
		buf_putc(summary->out, '\n');
	if (shown == count)
		return;
	buf_putc(summary->out, '_');
	wording_add_left_out(summary->out, count - shown, noun);
	buf_puts(summary->out, "_\n\n");
}

void summary_end_cell(struct summary *summary)
{
	markdown_end_cell(summary->out, summary->cell_start);
	summary->cell_start = summary->out->len;
}

/* A table if there is a head, else a list. */
static void add_rows(struct summary *summary, const char *head, const struct summary_rows *rows)
{
	size_t shown = summary_shown(summary, rows->count);
	/* A fold that hides one line saves nothing. */
	bool folded = shown > 1 && shown - 1 > rows->open;
	struct buf *out = summary->out;

	for (size_t i = 0; i < shown; i++) {
		bool folds_here = folded && i == rows->open;

		if (folds_here) {
			buf_putc(out, '\n');
			summary_open_rest(summary, rows->count - i, rows->noun);
		}
		if (i == 0 || folds_here)
			buf_puts(out, head);
		buf_puts(out, head ? "| " : "- ");
		summary->cell_start = out->len;
		rows->add(summary, rows->items, i);
		if (head)
			buf_truncate(out, out->len - 1);
		buf_putc(out, '\n');
	}
	summary_end_rows(summary, shown, rows->count, rows->noun);
	if (folded)
		summary_close_fold(summary);
}

void summary_add_list(struct summary *summary, const struct summary_rows *rows)
{
	add_rows(summary, NULL, rows);
}

void summary_add_table(struct summary *summary, const char *head, const struct summary_rows *rows)
{
	add_rows(summary, head, rows);
}

void summary_add_placed(struct summary *summary, const char *name, const char *file, int64_t line)
{
	head_lines_link(&summary->findings->head, &summary->url, &summary->findings->origin, file,
			(struct line_range){ line, line });
	markdown_add_linked_code(summary->out, name, SUMMARY_NAME_COLUMNS, &summary->url);
}

void summary_add_reference(struct summary *summary, const char *label, const char *address)
{
	link_to_web(&summary->url, address);
	if (summary->url.len)
		buf_printf(summary->out, " ([%s](%s))", label, summary->url.data);
}
