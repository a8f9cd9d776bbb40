/* The pieces that the report for a terminal is made of. */
#ifndef RENDER_TERMINAL_PARTS_H
#define RENDER_TERMINAL_PARTS_H

#include "render/findings.h"

#define SCREEN_LINE_COLUMNS 200

struct screen {
	const struct findings *findings;
	const struct palette *colours;
	struct buf *out;
	struct buf line; /* Untrusted text that screen_put_line() has yet to print. */
};

void screen_put_line(struct screen *screen, const char *indent, const char *colour);

/* Lines under a test that went wrong: its subtest, its other errors and why it is new. */
void screen_put_circumstances(struct screen *screen, const char *indent,
			      const struct test_record *test);

/* And where there is room: its tries, the end of its output, its files, its job and its command. */
void screen_put_evidence(struct screen *screen, const char *indent, const struct test_record *test);

#endif
