#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "base/buf.h"
#include "base/text.h"

static PRINTF_LIKE(3, 0) void fill(struct error *err, int code, const char *format, va_list args)
{
	struct buf text = BUF_INIT;

	buf_vprintf(&text, format, args);
	if (code)
		buf_printf(&text, ": %s", strerror(code));
	/* The cause comes last, so a very long name loses its middle. */
	text_shorten(&text, sizeof(err->message) - 1);
	memcpy(err->message, buf_text(&text), text.len + 1);
	buf_release(&text);
}

void error_format(struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fill(err, 0, format, args);
	va_end(args);
}

void error_format_errno(struct error *err, const char *format, ...)
{
	int code = errno;
	va_list args;

	va_start(args, format);
	fill(err, code, format, args);
	va_end(args);
	errno = code;
}
