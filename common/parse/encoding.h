/* The byte cleaner: makes the clean UTF-8 that parse/source.h promises, a piece at a time. */
#ifndef PARSE_ENCODING_H
#define PARSE_ENCODING_H

#include <iconv.h>
#include <stdbool.h>

#include "base/buf.h"

struct encoding {
	bool single_bytes; /* Every byte is windows-1252. */
	bool converts;
	iconv_t converter;
	size_t unit_bytes;
	struct buf converted;
};

/* Tells the encoding from a file's first bytes, and gives the length of its BOM. */
size_t encoding_init(struct encoding *decoder, const char *head, size_t len);
void encoding_release(struct encoding *decoder);

/* How many bytes at the start of data encoding_add() would add unchanged. */
size_t encoding_clean_len(const struct encoding *decoder, const char *data, size_t len);

/*
 * Adds the text of data to out and gives the number of bytes used. Unless last is set, a character
 * that may go on in the next piece is left.
 */
size_t encoding_add(struct encoding *decoder, struct buf *out, const char *data, size_t len,
		    bool last);

#endif
