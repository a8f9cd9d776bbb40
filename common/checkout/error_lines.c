#include "checkout/error_lines.h"

#include "base/alloc.h"
#include "base/text.h"
#include "checkout/stack_trace.h"

#define COMPARED_BYTES 256

static bool tells_of_error(const char *line)
{
	struct stack_trace frame = { .at = line };
	bool found = text_starts_with(line, "panic: ") || stack_trace_next(&frame);

	stack_trace_release(&frame);
	return found;
}

void error_lines_pick(struct buf *out, const char *text)
{
	struct buf line = BUF_INIT;
	size_t kept_indent = SIZE_MAX;

	buf_clear(out);
	for (const char *at = text_or(text, ""); *at; at += line.len + (at[line.len] == '\n')) {
		size_t indent = strspn(at, " \t");

		buf_clear(&line);
		buf_add(&line, at, strcspn(at, "\n"));
		if (indent <= kept_indent)
			kept_indent = tells_of_error(buf_text(&line)) ? indent : SIZE_MAX;
		if (kept_indent != SIZE_MAX)
			buf_printf(out, "%s\n", buf_text(&line));
	}
	text_trim(out);
	buf_release(&line);
}

bool error_lines_keep_message(const char *message, const char *whole, const char *picked)
{
	/* A long message has lost its middle. */
	char *start = xstrndup(text_or(message, ""), strnlen(text_or(message, ""), COMPARED_BYTES));
	bool keep = text_contains(picked, start) || (whole && !text_contains(whole, start));

	free(start);
	return keep;
}
