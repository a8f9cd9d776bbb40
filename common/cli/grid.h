/* A table for a terminal or a log. Cells are made inert, so they may hold untrusted text. */
#ifndef CLI_GRID_H
#define CLI_GRID_H

#include "base/buf.h"

struct grid;

/*
 * headings has the columns' titles between "|". A title that starts with ">" is for a column
 * aligned to the right: "Folder|>Lines|>Covered".
 */
struct grid *grid_new(const char *headings);
void grid_free(struct grid *grid);

/* Fill the next cell, row by row. NULL is an empty cell. */
void grid_text(struct grid *grid, const char *text);
PRINTF_LIKE(2, 3) void grid_printf(struct grid *grid, const char *format, ...);

/* Colours the last cell with a member of struct palette. */
void grid_colour(struct grid *grid, const char *colour);

/*
 * Adds the table as it should look on standard output: nothing if it has no rows, and on a narrow
 * terminal with its widest column cut.
 */
void grid_render(const struct grid *grid, struct buf *out);

#endif
