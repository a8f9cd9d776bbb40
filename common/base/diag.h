/* Lines on standard error. Each is one write, and inert in a terminal and in a workflow's log. */
#ifndef BASE_DIAG_H
#define BASE_DIAG_H

#include "base/alloc.h"

/* Names the running tool; cli_parse() does so. The name must outlive the process's work. */
void diag_set_tool(const char *name);
const char *diag_tool(void);

/* Prints "TOOL: LEVEL: message", or "TOOL: message" when level is NULL. Any thread may call it. */
PRINTF_LIKE(2, 3) void diag_print(const char *level, const char *format, ...);

/*
 * Shows a line of progress in place of the last one; NULL takes it away, as diag_print() does.
 * Does nothing unless standard error is a terminal.
 */
void diag_progress(const char *line);

#endif
