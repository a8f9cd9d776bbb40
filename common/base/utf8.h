/* UTF-8, one character at a time. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/buf.h"

#define UTF8_MAX_BYTES 4
#define UTF8_REPLACEMENT 0xFFFDU
#define UTF8_MAX_CODE 0x10FFFFU
#define UTF8_BOM "\xEF\xBB\xBF"

/* The length of the character at text, or 0 if the bytes before end are not a valid one. */
size_t utf8_decode(const char *text, const char *end, uint32_t *code);

/* Writes at most UTF8_MAX_BYTES and gives their number. */
size_t utf8_encode(char *out, uint32_t code);

void utf8_add(struct buf *out, uint32_t code);

static inline bool utf8_is_continuation(char c)
{
	return ((unsigned char)c & 0xC0) == 0x80;
}

/* The greatest length up to len that does not split a character; text[len] must be readable. */
size_t utf8_floor(const char *text, size_t len);

bool utf8_is_valid(const char *text);

/* The length of the byte order mark with which these bytes start, or 0. */
static inline size_t utf8_bom_len(const char *data, size_t len)
{
	size_t bom = strlen(UTF8_BOM);

	return len >= bom && !memcmp(data, UTF8_BOM, bom) ? bom : 0;
}

/* What follows the byte order mark, or text if it starts with none. */
const char *utf8_skip_bom(const char *text);

static inline bool utf16_is_surrogate(uint32_t code)
{
	return code >= 0xD800 && code <= 0xDFFF;
}

/* Sets *code if high and low are a pair of surrogates. */
static inline bool utf16_join(uint32_t high, uint32_t low, uint32_t *code)
{
	if (high >> 10 != 0xD800 >> 10 || low >> 10 != 0xDC00 >> 10)
		return false;
	*code = 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
	return true;
}

/* The visible stand-in for a C0 control: U+241B for ESC, and so on. */
static inline uint32_t utf8_control_picture(uint32_t control)
{
	return 0x2400 + control;
}

#endif
