/* The report as text, for a terminal or a log. */
#ifndef RENDER_TERMINAL_H
#define RENDER_TERMINAL_H

#include "render/findings.h"

/* Adds the report as it should look on standard output. The verdict comes last, by the prompt. */
void terminal_render(const struct findings *findings, struct buf *out);

#endif
