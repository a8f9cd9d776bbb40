#include "cli/grid.h"

#include <unistd.h>

#include "base/arena.h"
#include "base/term.h"
#include "base/text.h"

#define GAP 2
#define MIN_CUT_COLUMNS 16

struct cell {
	const char *text;
	const char *colour;
};

struct column {
	bool right;
	size_t width;
};

struct grid {
	VECTOR(struct column) columns;
	VECTOR(struct cell) cells; /* The headings come first. */
	struct arena memory;
};

void grid_text(struct grid *grid, const char *text)
{
	struct column *column = &grid->columns.items[grid->cells.count % grid->columns.count];
	struct buf inert = BUF_INIT;
	size_t width;

	text_add_inert(&inert, text_or(text, ""));
	width = text_width(buf_text(&inert));
	column->width = MAX(column->width, width);
	VECTOR_PUSH(grid->cells)->text = arena_strdup(&grid->memory, buf_text(&inert));
	buf_release(&inert);
}

void grid_printf(struct grid *grid, const char *format, ...)
{
	struct buf text = BUF_INIT;
	va_list args;

	va_start(args, format);
	buf_vprintf(&text, format, args);
	va_end(args);
	grid_text(grid, buf_text(&text));
	buf_release(&text);
}

void grid_colour(struct grid *grid, const char *colour)
{
	grid->cells.items[grid->cells.count - 1].colour = colour;
}

struct grid *grid_new(const char *headings)
{
	struct grid *grid = xcalloc(1, sizeof(*grid));
	const char *at = headings;

	do
		VECTOR_PUSH(grid->columns)->right = *at == '>';
	while ((at = text_after(strchr(at, '|'), "|")));
	for (at = headings; at; at = text_after(strchr(at, '|'), "|")) {
		at += *at == '>';
		grid_printf(grid, "%.*s", (int)strcspn(at, "|"), at);
		grid_colour(grid, term_palette(STDOUT_FILENO)->bold);
	}
	return grid;
}

void grid_free(struct grid *grid)
{
	if (!grid)
		return;
	free(grid->columns.items);
	free(grid->cells.items);
	arena_release(&grid->memory);
	free(grid);
}

/* The greatest width that a column may have for a row to fit. */
static size_t width_limit(const struct grid *grid)
{
	size_t total = 0, widest = 0, room = term_columns(STDOUT_FILENO) + GAP;

	for (size_t i = 0; i < grid->columns.count; i++) {
		total += grid->columns.items[i].width + GAP;
		widest = MAX(widest, grid->columns.items[i].width);
	}
	if (total <= room || !isatty(STDOUT_FILENO))
		return widest;
	return total - room + MIN_CUT_COLUMNS < widest ? widest - (total - room) : MIN_CUT_COLUMNS;
}

static void add_cell(struct buf *out, const struct cell *cell, bool right, size_t width)
{
	struct buf text = BUF_INIT;
	size_t padding;

	text_add_fitted(&text, cell->text, width);
	padding = width - MIN(width, text_width(buf_text(&text)));
	buf_repeat(out, ' ', right ? padding : 0);
	buf_puts(out, cell->colour);
	buf_add(out, text.data, text.len);
	buf_puts(out, cell->colour ? term_palette(STDOUT_FILENO)->reset : "");
	buf_repeat(out, ' ', (right ? 0 : padding) + GAP);
	buf_release(&text);
}

void grid_render(const struct grid *grid, struct buf *out)
{
	size_t count = grid->columns.count, limit = width_limit(grid);

	for (size_t i = 0; grid->cells.count > count && i < grid->cells.count; i++) {
		const struct column *column = &grid->columns.items[i % count];

		add_cell(out, &grid->cells.items[i], column->right, MIN(column->width, limit));
		if ((i + 1) % count && i + 1 < grid->cells.count)
			continue;
		while (out->len && out->data[out->len - 1] == ' ')
			buf_truncate(out, out->len - 1);
		buf_putc(out, '\n');
	}
}
