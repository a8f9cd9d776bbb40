/* Tells which failures seem to have one cause. */
#ifndef VERDICT_SIGNATURE_H
#define VERDICT_SIGNATURE_H

#include "base/buf.h"
#include "stream/records_verdicts.h"

/*
 * Replaces out with a token made from the first line of the test's message and the innermost frame
 * of its details, with addresses, numbers, temporary paths and the test's own name masked. A
 * message such as "Failed" counts as none. With nothing to go by, out is left empty.
 */
void signature_make(struct buf *out, const struct test_record *test);

/* The text from the line of the message or details that best says what went wrong, or NULL. */
const char *signature_headline(const struct test_record *test);

#endif
