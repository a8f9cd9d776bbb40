/* A growing run of bytes. Once it holds anything, data ends in a NUL that len does not count. */
#ifndef BASE_BUF_H
#define BASE_BUF_H

#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include "base/alloc.h"

struct buf {
	char *data;
	size_t len;
	size_t room;
};

/* All zeros is empty too. */
#define BUF_INIT           \
	{                  \
		NULL, 0, 0 \
	}

void buf_release(struct buf *buf);

/* Hands the text to the caller, who frees it, and leaves buf empty. */
NEVER_NULL char *buf_detach(struct buf *buf);

void buf_grow(struct buf *buf, size_t extra);

/* Makes room for extra bytes and gives their address; buf_advance() counts those then written. */
static inline char *buf_reserve(struct buf *buf, size_t extra)
{
	if (buf->room - buf->len <= extra)
		buf_grow(buf, extra);
	return buf->data + buf->len;
}

static inline void buf_advance(struct buf *buf, size_t len)
{
	buf->len += len;
	buf->data[buf->len] = '\0';
}

static inline void buf_add(struct buf *buf, const void *data, size_t len)
{
	if (len) {
		memcpy(buf_reserve(buf, len), data, len);
		buf_advance(buf, len);
	}
}

/* NULL adds nothing. */
static inline void buf_puts(struct buf *buf, const char *text)
{
	if (text)
		buf_add(buf, text, strlen(text));
}

static inline void buf_putc(struct buf *buf, char c)
{
	*buf_reserve(buf, 1) = c;
	buf_advance(buf, 1);
}

/* Keeps at most len bytes, and the memory. */
static inline void buf_truncate(struct buf *buf, size_t len)
{
	if (len < buf->len) {
		buf->len = len;
		buf->data[len] = '\0';
	}
}

static inline void buf_clear(struct buf *buf)
{
	buf_truncate(buf, 0);
}

static inline void buf_set(struct buf *buf, const char *text)
{
	buf_clear(buf);
	buf_puts(buf, text);
}

/* The text, "" when empty. */
static inline const char *buf_text(const struct buf *buf)
{
	return buf->data ? buf->data : "";
}

/* The text, NULL when empty: the form that a record's field takes. */
static inline const char *buf_text_or_null(const struct buf *buf)
{
	return buf->len ? buf->data : NULL;
}

void buf_repeat(struct buf *buf, char c, size_t count);

/* Takes out len bytes from offset on. */
void buf_remove(struct buf *buf, size_t offset, size_t len);

PRINTF_LIKE(2, 3) void buf_printf(struct buf *buf, const char *format, ...);
PRINTF_LIKE(2, 0) void buf_vprintf(struct buf *buf, const char *format, va_list args);

#endif
