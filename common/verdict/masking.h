/* Hides what differs by chance between two errors that have one cause. */
#ifndef VERDICT_MASKING_H
#define VERDICT_MASKING_H

#include "base/buf.h"

/*
 * Adds the first line of text and a newline, with a mask for each number, address and temporary
 * path, and for the name of the test.
 */
void masking_add_line(struct buf *out, const char *line, const char *name);

/* In masked text, makes one mask of "#m#s", "# ms" or "#:#:#", and one of a day or a month. */
void masking_join_times(struct buf *text);

/*
 * Adds the numbers of an error's line that name a cause and so must not be masked: exit statuses,
 * error numbers, signals and HTTP statuses. frame is where the error came from.
 */
void masking_add_codes(struct buf *out, const char *line, const char *frame);

#endif
