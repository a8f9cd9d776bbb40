/*
 * Looks for POSIX extended regular expressions in text that arrives in pieces. An expression may
 * match the text as a whole, where "." also matches a newline, or any one line of it.
 */
#ifndef PROCESS_PATTERN_H
#define PROCESS_PATTERN_H

#include <stdbool.h>

#include "base/buf.h"
#include "base/error.h"

/* A match that is no longer than this is always found. */
#define PATTERN_MAX_SPAN_BYTES ((size_t)1024 * 1024)

/* Alternatives, of which one must match. All zeros is none. */
struct patterns {
	VECTOR(struct pattern *) list;
	struct buf window;
	const char *matched;
};

/* Borrows expression. */
int patterns_add(struct patterns *patterns, const char *expression, struct error *err);
void patterns_release(struct patterns *patterns);

/* Forgets the text so far, and what matched it. */
void patterns_restart(struct patterns *patterns);

void patterns_feed(struct patterns *patterns, const char *data, size_t len);

/* Ends the text. Gives an expression that matched, or NULL. */
const char *patterns_finish(struct patterns *patterns);

/* Adds "'a'" or "'a' or 'b'". */
void patterns_add_quoted(struct buf *out, const struct patterns *patterns);

#endif
