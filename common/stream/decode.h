/*
 * Reads records from any valid JSON. A null counts as absent, of a repeated key the last counts,
 * and "\u0000" and a lone surrogate become U+FFFD. A line is always checked whole, unknown fields
 * included.
 */
#ifndef STREAM_DECODE_H
#define STREAM_DECODE_H

#include "base/arena.h"
#include "base/error.h"
#include "stream/record.h"

/* One line of a stream, without its LF. */
struct record_line {
	const char *text;
	size_t len;
	/* Set by record_identify(). */
	const char *type;
	size_t opening_len; /* Up to the end of the type, if that stands as we write it; else 0. */
};

/* line->type lives in memory. Success does not yet mean that the line is valid. */
int record_identify(struct record_line *line, struct arena *memory, struct error *err);

/*
 * Fills record, a struct of the given type, from an identified line; its strings and lists live in
 * memory. With a NULL type and record it only checks the line.
 */
int record_decode(const struct record_line *line, const struct record_type *type, void *record,
		  struct arena *memory, struct error *err);

/* Adds a valid line less its "type", every other byte of its members as it was, and no newline. */
void record_add_untyped(struct buf *out, const struct record_line *line);

#endif
