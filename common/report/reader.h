/*
 * What the readers share: a stack of builders, since suites and parent tests may fail as well as
 * the tests inside them, and the counts that tell whether a failure has been accounted for.
 */
#ifndef REPORT_READER_H
#define REPORT_READER_H

#include "base/table.h"
#include "report/case_builder.h"
#include "report/case_spool.h"

/* A report that only counts a test's retries is believed up to here. */
#define READER_MAX_RETRIES 100

/* The name of a synthetic case where the report gives none. */
#define READER_OUTSIDE_TESTS "(outside any test)"

/* The message of a failure that a report only counts. Its runner's JUnit may say more. */
#define READER_UNTOLD_ERROR "A hook failed, and the report does not hold its error"

struct reader_level {
	struct case_builder builder;
	int64_t cases_before, bad_before;
};

/* Start with report set and the rest zeroed. */
struct reader {
	struct report *report;
	struct case_builder *builder; /* The innermost open one, or NULL. */
	bool claims_failures;	      /* A header says that something failed. */

	VECTOR(struct reader_level) levels;
	size_t depth;
	int64_t cases, bad, bad_at_last_check;
	int64_t first_batch;
	struct table batch_keys;
	struct case_spool held;
	bool lost_held;
	struct error loss;
};

/* Releases the reader. Returns rc, or fails if executions that were held have been lost. */
int reader_finish(struct reader *reader, int rc, struct error *err);

/* Opens a builder inside the current one, and gives its record. */
struct case_record *reader_open(struct reader *reader);

/* These three close the current builder. Submitted, it has the labels of those around it too. */
void reader_submit(struct reader *reader);
void reader_drop(struct reader *reader);
void reader_defer(struct reader *reader, uint64_t tag);

/* What has been submitted or deferred since the current builder was opened. */
int64_t reader_cases_inside(const struct reader *reader);
int64_t reader_bad_inside(const struct reader *reader);

/* Adds an execution that needs no builder. */
void reader_add(struct reader *reader, const struct execution *execution);

/* Adds a failure outside any test; file may be NULL. */
void reader_add_error(struct reader *reader, const char *file, const char *details);

/* Adds failed tries of a test, of which nothing is known but their number. */
void reader_add_retries(struct reader *reader, const struct case_record *last, int64_t count);

/* Keeps an execution, and a number of the caller's, until the file has said all of it. */
void reader_hold(struct reader *reader, const struct execution *execution, uint64_t tag);

/* Hands what was held or deferred to take, which adds what it wants. Its context is the reader. */
void reader_replay(struct reader *reader, case_spool_taker *take);

/* Starts a batch that is like no earlier one. */
void reader_begin_batch(struct reader *reader);

/* Since then, equal keys share a batch of their own; NULL is the key of that first one. */
void reader_choose_batch(struct reader *reader, const char *key);

/* For where tests of one name are different tests, so that a failure beside a pass is no flake. */
void reader_choose_batch_of_namesakes(struct reader *reader, bool failed);

/* Notes a header's count of failures, which may be NULL. */
void reader_note_claim(struct reader *reader, const char *count);

/* Was anything bad added since the last check? */
bool reader_shows_failures(const struct reader *reader);

/* Calls the run unfinished if failures were claimed, and none added, since the last check. */
void reader_check_claims(struct reader *reader);

/* A table of a format's words for how a test ended. Its last row has no word, and takes any. */
struct outcome {
	const char *word;
	enum case_status status;
};

/* Letter case does not matter, and word may be NULL. */
enum case_status outcome_status(const struct outcome *outcomes, const char *word);

/* Unknown if milliseconds is unknown or negative. */
struct maybe_real seconds_from_ms(struct maybe_real milliseconds);

#endif
