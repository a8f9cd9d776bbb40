/* What the summary and the terminal both pick out of a test's tries. */
#ifndef RENDER_TRIES_H
#define RENDER_TRIES_H

#include "stream/records_verdicts.h"

/* A try's trace, wherever the record keeps it; may be NULL. */
const char *try_details(const struct test_record *test, const struct try_row *row);

/* As signature_headline(). */
const char *try_headline(const struct test_record *test, const struct try_row *row);

/* "linux, shard 2, attempt 3", as far as is known; often nothing. It is untrusted. */
void try_add_place(struct buf *out, const struct try_row *row);

/* The bad try that the test's own message is from; else any bad one, or NULL. */
const struct try_row *tries_main(const struct test_record *test);

#define OTHER_ERRORS_SHOWN 3

/* The first try of each error that is not the test's own, by their signatures. */
struct other_errors {
	const struct try_row *items[TEST_MAX_TRIES];
	size_t count;
};

struct other_errors tries_other_errors(const struct test_record *test);

/* Was it run more than once in some configuration and shard? */
bool tries_were_repeated(const struct test_record *test);

/* Adds why a red test counts as new, if its past says so. Untrusted. */
void tries_add_why_new(struct buf *out, const struct test_record *test);

#endif
