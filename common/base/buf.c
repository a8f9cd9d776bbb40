#include "base/buf.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

void buf_release(struct buf *buf)
{
	free(buf->data);
	*buf = (struct buf)BUF_INIT;
}

char *buf_detach(struct buf *buf)
{
	char *text = buf->data ? buf->data : xcalloc(1, 1);

	*buf = (struct buf)BUF_INIT;
	return text;
}

void buf_grow(struct buf *buf, size_t extra)
{
	if (extra > SIZE_MAX / 4 || buf->len > SIZE_MAX / 4)
		out_of_memory();
	buf->room = MAX(buf->len + extra + 1, buf->room + buf->room / 2 + 64);
	buf->data = xreallocarray(buf->data, buf->room, 1);
	buf->data[buf->len] = '\0';
}

void buf_repeat(struct buf *buf, char c, size_t count)
{
	memset(buf_reserve(buf, count), c, count);
	buf_advance(buf, count);
}

void buf_remove(struct buf *buf, size_t offset, size_t len)
{
	if (!len)
		return;
	memmove(buf->data + offset, buf->data + offset + len, buf->len - offset - len);
	buf_truncate(buf, buf->len - len);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	buf_vprintf(buf, format, args);
	va_end(args);
}

void buf_vprintf(struct buf *buf, const char *format, va_list args)
{
	char *end = buf_reserve(buf, 1);
	size_t spare = buf->room - buf->len;
	va_list again;
	int len;

	va_copy(again, args);
	len = vsnprintf(end, spare, format, args);
	if (len >= 0 && (size_t)len >= spare)
		len = vsnprintf(buf_reserve(buf, (size_t)len), (size_t)len + 1, format, again);
	va_end(again);
	if (len < 0)
		out_of_memory();
	buf_advance(buf, (size_t)len);
}
