/* What the terminal can do. */
#ifndef BASE_TERM_H
#define BASE_TERM_H

#include <stdbool.h>
#include <stddef.h>

/* Escape sequences, each "" where there is to be no colour. */
struct palette {
	const char *red, *green, *yellow, *bold, *dim, *reset;
};

/* Is fd a terminal that understands escape sequences? */
bool term_is_capable(int fd);

/* Colours for a capable terminal, unless NO_COLOR is set. */
const struct palette *term_palette(int fd);

/* The terminal's width; for anything else, a width that suits a log. */
size_t term_columns(int fd);

#endif
