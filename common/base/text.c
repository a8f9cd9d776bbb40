#include "base/text.h"

#include <strings.h>

#include "base/utf8.h"

#define CUT_MARK " […] "

int ascii_hex_value(char c)
{
	if (ascii_is_digit(c))
		return c - '0';
	return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

bool text_equals_nocase(const char *text, const char *other)
{
	return text && other && !strcasecmp(text, other);
}

/* The end of text that is as long as suffix, or NULL. */
static const char *tail_like(const char *text, const char *suffix)
{
	size_t len = text ? strlen(text) : 0;

	return text && len >= strlen(suffix) ? text + len - strlen(suffix) : NULL;
}

bool text_ends_with(const char *text, const char *suffix)
{
	return text_equals(tail_like(text, suffix), suffix);
}

bool text_ends_with_nocase(const char *text, const char *suffix)
{
	return text_equals_nocase(tail_like(text, suffix), suffix);
}

bool text_contains(const char *text, const char *part)
{
	return text && strstr(text, part);
}

bool text_contains_nocase(const char *text, const char *part)
{
	for (; text && *text; text++)
		if (!strncasecmp(text, part, strlen(part)))
			return true;
	return false;
}

int text_compare(const char *a, const char *b)
{
	return strcmp(a ? a : "", b ? b : "");
}

int text_compare_indirect(const void *a, const void *b)
{
	return text_compare(*(const char *const *)a, *(const char *const *)b);
}

bool texts_contain(struct texts list, const char *text)
{
	for (size_t i = 0; i < list.count; i++)
		if (text_equals(list.items[i], text))
			return true;
	return false;
}

bool text_contains_any(const char *text, size_t len, const char *const *parts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (memmem(text, len, parts[i], strlen(parts[i])))
			return true;
	return false;
}

const char *text_plural(long long count)
{
	return count == 1 ? "" : "s";
}

const char *text_skip_space(const char *text)
{
	while (ascii_is_space(*text))
		text++;
	return text;
}

void text_trim(struct buf *text)
{
	size_t len = text->len;

	while (len && ascii_is_space(text->data[len - 1]))
		len--;
	buf_truncate(text, len);
	if (len)
		buf_remove(text, 0, (size_t)(text_skip_space(text->data) - text->data));
}

char *text_trim_end(char *text)
{
	for (size_t len = strlen(text); len && ascii_is_space(text[len - 1]);)
		text[--len] = '\0';
	return text;
}

void text_shorten(struct buf *text, size_t max_bytes)
{
	const size_t mark_len = sizeof(CUT_MARK) - 1;
	size_t half, head, tail;

	if (text->len <= max_bytes)
		return;
	if (max_bytes <= mark_len) {
		buf_truncate(text, utf8_floor(text->data, max_bytes));
		return;
	}
	half = (max_bytes - mark_len) / 2;
	head = utf8_floor(text->data, half);
	tail = text->len - half;
	while (utf8_is_continuation(text->data[tail]))
		tail++;
	memcpy(text->data + head, CUT_MARK, mark_len);
	buf_remove(text, head + mark_len, tail - head - mark_len);
}

void text_add_bounded(struct buf *text, const char *data, size_t len, size_t max_bytes)
{
	/* A head and a tail that together stay too long, so that the last cut leaves its mark. */
	size_t kept = max_bytes / 2 + 1;

	while (len) {
		size_t piece;

		if (text->len >= 4 * kept)
			buf_remove(text, kept, text->len - 2 * kept);
		piece = MIN(len, 4 * kept - text->len);
		buf_add(text, data, piece);
		data += piece;
		len -= piece;
	}
}

void text_add_percent_encoded(struct buf *out, const char *text, const char *kept)
{
	for (; *text; text++) {
		if (ascii_is_alnum(*text) || strchr(kept, *text))
			buf_putc(out, *text);
		else
			buf_printf(out, "%%%02X", (unsigned char)*text);
	}
}
