/*
 * Each try of the tests that went wrong. A test may pass long before it fails elsewhere, so every
 * execution leaves a few bytes in a log. The log and the texts go to scratch files as they grow.
 */
#ifndef VERDICT_TRY_LOG_H
#define VERDICT_TRY_LOG_H

#include "base/error.h"
#include "stream/records_verdicts.h"
#include "verdict/executions.h"

#define TRY_MAX_ATTACHMENTS 32

struct try_log;

struct try_log *try_log_new(void);
void try_log_free(struct try_log *tries);

/* Takes a passed or a bad execution of the run being judged. micros is -1 if it is unknown. */
void try_log_add(struct try_log *tries, size_t test, const struct batch *batch,
		 const struct case_record *execution, int64_t micros);

/* These tell where attachments lie, and which job ran what. They copy what they keep. */
void try_log_add_found_file(struct try_log *tries, const struct found_file_record *found);
void try_log_add_unlisted_file(struct try_log *tries, const char *id,
			       const struct attachment_record *attachment);
void try_log_add_tie(struct try_log *tries, const struct tie_record *tie);

/* The path of each such file of a test in turn, from 0; then NULL. */
const char *try_log_unlisted_path(const struct try_log *tries, const char *id, size_t place);

/*
 * Gives its tries to the record of a test that went wrong, which has its id and details already.
 * They are valid until the next call. No execution may be added after the first.
 */
int try_log_describe(struct try_log *tries, size_t test, const struct executions *executions,
		     struct test_record *record, struct error *err);

#endif
