#include "base/diag.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/env.h"
#include "base/fs.h"
#include "base/term.h"
#include "base/text.h"

#define ERASE_LINE "\r\033[K"

static const char *tool_name = "testpipe";
static atomic_bool progress_shown;

void diag_set_tool(const char *name)
{
	tool_name = name;
}

const char *diag_tool(void)
{
	return tool_name;
}

void diag_print(const char *level, const char *format, ...)
{
	struct buf message = BUF_INIT;
	struct buf line = BUF_INIT;
	va_list args;

	va_start(args, format);
	buf_vprintf(&message, format, args);
	va_end(args);

	if (atomic_exchange(&progress_shown, false))
		buf_puts(&line, ERASE_LINE);
	buf_printf(&line, "%s: ", tool_name);
	if (level)
		buf_printf(&line, "%s: ", level);
	text_add_inert(&line, buf_text(&message));
	buf_putc(&line, '\n');
	(void)fs_write_all(STDERR_FILENO, line.data, line.len);
	buf_release(&message);
	buf_release(&line);
}

void diag_progress(const char *line)
{
	struct buf text = BUF_INIT;

	/* A runner that gives steps a terminal misses a workflow command after an unended line. */
	if (!term_is_capable(STDERR_FILENO) || env_in_workflow())
		return;
	if (!atomic_exchange(&progress_shown, line != NULL) && !line)
		return;
	buf_puts(&text, ERASE_LINE);
	if (line)
		text_add_fitted(&text, line, term_columns(STDERR_FILENO) - 1);
	(void)fs_write_all(STDERR_FILENO, text.data, text.len);
	buf_release(&text);
}
