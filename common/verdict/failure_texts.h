/*
 * The most telling bad execution of each test, chosen without regard to order. When everything
 * fails, the traces go to a scratch file rather than fill the memory.
 */
#ifndef VERDICT_FAILURE_TEXTS_H
#define VERDICT_FAILURE_TEXTS_H

#include "base/error.h"
#include "stream/records_reports.h"
#include "stream/records_verdicts.h"

struct failure_texts;

struct failure_texts *failure_texts_new(void);
void failure_texts_free(struct failure_texts *failures);

void failure_texts_add(struct failure_texts *failures, size_t test,
		       const struct case_record *execution);

/* Adds a file to the attachments of a test that was added. */
void failure_texts_attach(struct failure_texts *failures, size_t test, const char *path);

/*
 * Gives record the message, details and attachments of a test that was added, and its place if the
 * execution has one. They are valid until the next call.
 */
int failure_texts_describe(struct failure_texts *failures, size_t test, struct test_record *record,
			   struct error *err);

#endif
