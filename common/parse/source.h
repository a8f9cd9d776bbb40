/*
 * A user's text file as clean UTF-8, whatever it was written in. A BOM is dropped; UTF-16, UTF-32
 * and the encoding of an XML declaration are converted; a byte that is not UTF-8 is read as
 * windows-1252; controls other than tab, LF and CR become their visible Control Pictures, so
 * there is never a NUL. A gzipped file is inflated first.
 */
#ifndef PARSE_SOURCE_H
#define PARSE_SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/buf.h"
#include "base/error.h"

/* What source_head() shows: enough to get past a licence or some log lines. */
#define SOURCE_HEAD_BYTES ((size_t)64 * 1024)
#define SOURCE_MAX_INFLATED_BYTES ((int64_t)4 * 1024 * 1024 * 1024)
#define SOURCE_MAX_LINE_BYTES ((size_t)64 * 1024 * 1024)

struct source;

/* NULL on failure. Errors here and below give the cause alone: the caller names the file. */
struct source *source_open(const char *path, struct error *err);

/* Takes over bytes. */
struct gunzip;
struct source *source_from_bytes(struct gunzip *bytes);

/* Reads data, which must outlive the source. */
struct source *source_from_memory(const void *data, size_t len);

void source_free(struct source *source);

/*
 * The first SOURCE_HEAD_BYTES or so, with a NUL after them; NULL on failure. Call it before any
 * read; it takes nothing away. It is valid until the next call on the source.
 */
const char *source_head(struct source *source, size_t *len, struct error *err);

/* Gives up to size bytes, 0 at the end, or -1. */
ssize_t source_read(struct source *source, char *data, size_t size, struct error *err);

/*
 * Shows, without taking them, at least want bytes, or all that are left; a NUL follows them. NULL
 * on failure. source_skip() takes some of those shown.
 */
const char *source_peek(struct source *source, size_t want, size_t *len, struct error *err);
void source_skip(struct source *source, size_t len);

/* Puts clean text in front of what is left. */
void source_unread(struct source *source, const char *text, size_t len);

struct source_line {
	char *text; /* Without LF or CRLF, and ending in a NUL. May be changed until the next call.
		     */
	size_t len;
	int64_t number; /* From 1. */
	bool ended;	/* False for a last line that has no newline. */
};

/* The cause to give if a file's only line holds a CR, and its format knows no such line end. */
#define SOURCE_BARE_RETURNS "its lines end in carriage returns alone; save it with line feeds"

/* Gives 1 and the next line, 0 at the end, or -1. */
int source_line(struct source *source, struct source_line *line, struct error *err);

/* Adds all that is left to out; more than max_bytes is an error. */
int source_read_all(struct source *source, size_t max_bytes, struct buf *out, struct error *err);

/* source_open() to source_free() for a list or a table that an option names; err names path. */
int source_read_file(const char *path, size_t max_bytes, struct buf *out, struct error *err);

#endif
