/* Strings, whatever the locale. NULL stands for an unknown text and is accepted wherever noted. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "base/buf.h"

/* A borrowed list of strings. */
struct texts {
	const char *const *items;
	size_t count;
};

static inline bool ascii_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool ascii_is_alpha(char c)
{
	return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool ascii_is_alnum(char c)
{
	return ascii_is_digit(c) || ascii_is_alpha(c);
}

static inline bool ascii_is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

/* The value of a hexadecimal digit, or -1. */
int ascii_hex_value(char c);

/* In these, but for text_is(), a NULL text matches nothing. */
static inline bool text_equals(const char *text, const char *other)
{
	return text && other && *text == *other && !strcmp(text, other);
}

/* text_equals() for a short literal, spelled out where a call would cost more than the comparison.
 */
static inline bool text_is(const char *text, const char *literal)
{
	size_t len = strlen(literal);

#pragma GCC unroll 32
	for (size_t i = 0; i <= len; i++)
		if (text[i] != literal[i])
			return false;
	return true;
}

bool text_equals_nocase(const char *text, const char *other);
bool text_ends_with(const char *text, const char *suffix);
bool text_ends_with_nocase(const char *text, const char *suffix);
bool text_contains(const char *text, const char *part);
bool text_contains_nocase(const char *text, const char *part);

/* What follows prefix, or NULL if text is NULL or does not start with it. */
static inline const char *text_after(const char *text, const char *prefix)
{
	if (!text || (*prefix && *text != *prefix))
		return NULL;
	return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
	return text_after(text, prefix) != NULL;
}

/* text, unless it is NULL or empty. */
static inline const char *text_or(const char *text, const char *otherwise)
{
	return text && *text ? text : otherwise;
}

/* strcmp() with NULL as "". */
int text_compare(const char *a, const char *b);

/* The same for sorting an array of strings. */
int text_compare_indirect(const void *a, const void *b);

bool texts_contain(struct texts list, const char *text);

/* Do the len bytes at text hold one of count parts? */
bool text_contains_any(const char *text, size_t len, const char *const *parts, size_t count);

/* "" for a count of one, else "s". */
const char *text_plural(long long count);

const char *text_skip_space(const char *text);

/* Takes white space off both ends. */
void text_trim(struct buf *text);

/* Ends text before the white space at its end, and gives it. */
char *text_trim_end(char *text);

/* Cuts text to at most max_bytes by putting a mark in place of its middle. */
void text_shorten(struct buf *text, size_t max_bytes);

/*
 * Adds to a text that arrives in pieces, holding at most about twice max_bytes. What
 * text_shorten(text, max_bytes) then leaves is what it would leave of the whole.
 */
void text_add_bounded(struct buf *text, const char *data, size_t len, size_t max_bytes);

/* Adds text for a URL: each byte but letters, digits and those in kept becomes "%XX". */
void text_add_percent_encoded(struct buf *out, const char *text, const char *kept);

/*
 * Adds untrusted text as one line that neither a terminal nor the Actions runner obeys: controls
 * become visible, bad UTF-8 becomes U+FFFD, and "##[" and a "::" that would open the line in out
 * are broken by a space. Every untrusted string printed for people goes through here.
 */
void text_add_inert(struct buf *out, const char *text);

/* The same for the first line of text, cut with an ellipsis to fit in columns. */
void text_add_fitted(struct buf *out, const char *text, size_t columns);

/* The same for each line of text, behind indent and ending in a newline. */
void text_add_indented(struct buf *out, const char *text, const char *indent);

/* Adds text less its colours, cursor movements and the CR of each CRLF. */
void text_add_plain(struct buf *out, const char *text);

/* The columns that text takes in a terminal. */
size_t text_width(const char *text);

#endif
