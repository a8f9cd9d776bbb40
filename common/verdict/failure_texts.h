/*
 * The most telling bad execution of each test, chosen without regard to order. When everything
 * fails, the traces go to a scratch file rather than fill the memory.
 */
#ifndef VERDICT_FAILURE_TEXTS_H
#define VERDICT_FAILURE_TEXTS_H

#include "base/error.h"
#include "stream/records_reports.h"
#include "stream/records_verdicts.h"

struct failures;

struct failures *failures_new(void);
void failures_free(struct failures *failures);

void failures_add(struct failures *failures, size_t test, const struct case_record *execution);

/* Adds a file to the attachments of a test that was added. */
void failures_attach(struct failures *failures, size_t test, const char *path);

/*
 * Gives record the message, details and attachments of a test that was added, and its place if the
 * execution has one. They are valid until the next call.
 */
int failures_describe(struct failures *failures, size_t test, struct test_record *record,
		      struct error *err);

#endif
