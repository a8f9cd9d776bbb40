/* Tells which failures seem to have one cause. */
#ifndef VERDICT_SIGNATURE_H
#define VERDICT_SIGNATURE_H

#include "base/buf.h"
#include "stream/records_verdicts.h"
#include "verdict/symptoms.h"

/* The rest of a longer line adds nothing but chances to differ. */
#define SIGNATURE_MAX_LINE_BYTES ((size_t)512)

/*
 * All that a signature is made from: the line that best says what went wrong, with what was
 * compared and the trace's other exceptions, and the innermost frame, with its statement. A history
 * stores these, so that any release can make the signature again by its own rules.
 */
struct signature_parts {
	char line[SIGNATURE_MAX_LINE_BYTES + 1], frame[SIGNATURE_MAX_LINE_BYTES + 1];
};

/*
 * Either text may be NULL. is_output says that the details are what the test printed. With nothing
 * to go by, both parts are empty.
 */
struct signature_parts signature_parts(const char *message, const char *details, bool is_output);

/* The signature of a failure of the test called name, which may be NULL; 0 for an empty line. */
uint64_t signature_hash(const char *line, const char *frame, const char *name);

/*
 * A kind of failure as a quarantine entry names it: the signature or "none", after "crash-" for a
 * crash. Failures that are alike have one token.
 */
struct signature_token {
	char text[sizeof("crash-0123456789abcdef")];
};

struct signature_token signature_token(const struct symptom *symptom, const char *name);
bool signature_is_token(const char *text);

/* Replaces out with the test's signature_hash() as text; with nothing to go by, it is empty. */
void signature_make(struct buf *out, const struct test_record *test);

/* The text from the line of the message or details that best says what went wrong, or NULL. */
const char *signature_headline(const struct test_record *test);

#endif
