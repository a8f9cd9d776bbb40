/* Where a runner mixes a failure with what the test printed, picks out the failure. */
#ifndef CHECKOUT_ERROR_LINES_H
#define CHECKOUT_ERROR_LINES_H

#include <stdbool.h>

#include "base/buf.h"

/*
 * Replaces out with the lines of text that name a line of source or announce a panic, each with
 * the lines indented under it. text may be NULL.
 */
void error_lines_pick(struct buf *out, const char *text);

/* May the message of such a failure stay, if only picked is left of whole? Each may be NULL. */
bool error_lines_keep_message(const char *message, const char *whole, const char *picked);

#endif
