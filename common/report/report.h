/* What a format's reader sees of the report that it reads: somewhere to put executions. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "base/error.h"
#include "parse/source.h"
#include "stream/records_reports.h"

/* Captured output is kept for --xml, up to this much of each stream of each case. */
#define REPORT_MAX_OUTPUT_BYTES ((size_t)1024 * 1024)

/* A case keeps no more than this of each of markers, labels, properties and attachments. */
#define REPORT_MAX_LIST_ITEMS 256

struct report;

struct execution {
	/*
	 * A reader fills what its file says, as it says it. report_add() trims and shortens texts,
	 * takes colours out, makes file relative, falls back on output for missing details and on
	 * details for a missing message, and sets batch, config, shard and the origin.
	 */
	struct case_record record;
	/* For --xml alone; each may be NULL. */
	const char *type; /* Of the exception. */
	const char *out, *err;
};

/* Copies what it keeps. A retried try is added before the execution that followed it. */
void report_add(struct report *report, const struct execution *given);

/*
 * Puts the executions that follow in the batch of that number; the first is 0. The executions of a
 * test in one batch are the same thing run again, so each suite, assembly or browser has its own.
 */
void report_choose_batch(struct report *report, int64_t number);

/* What messages call the report's file. */
const char *report_name(const struct report *report);

/* Says that the run did not finish, and why. The report is then incomplete; reading goes on. */
PRINTF_LIKE(2, 3) void report_unfinished(struct report *report, const char *format, ...);

/* Is it worth collecting out and err of a case that is not bad? */
bool report_wants_output(const struct report *report);

#endif
