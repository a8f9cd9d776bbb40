/* The grammar of JSON, for the record decoder. Each function returns 0, or -1 with err filled. */
#ifndef STREAM_JSON_SCAN_H
#define STREAM_JSON_SCAN_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

#define JSON_MAX_DEPTH 2048

struct json_scan {
	const char *start, *at, *end;
	/* Where the next string is decoded to. No string grows, so the input's length is enough. */
	char *strings;
	struct error *err;
};

/* The next byte that is not white space, which is not taken; NUL at the end. */
static inline char json_peek(struct json_scan *scan)
{
	for (; scan->at < scan->end; scan->at++) {
		char c = *scan->at;

		if (c > ' ' || (c != ' ' && c != '\t' && c != '\r' && c != '\n'))
			return c;
	}
	return '\0';
}

/* Takes c if it is next. */
static inline bool json_take(struct json_scan *scan, char c)
{
	if (json_peek(scan) != c)
		return false;
	scan->at++;
	return true;
}

bool json_take_word(struct json_scan *scan, const char *word);

/* Says what was expected at this column. */
int json_unexpected(struct json_scan *scan, const char *expected);

/* Takes a string and gives its text, which ends in a NUL. */
int json_take_string(struct json_scan *scan, const char **text);

/* Takes a member's name and the colon. */
int json_take_key(struct json_scan *scan, const char **key);

/* Takes a number and gives its bytes as they stand. */
int json_take_number(struct json_scan *scan, const char **digits, size_t *len);

/* Checks and passes any value. */
int json_skip_value(struct json_scan *scan, size_t depth);

#endif
