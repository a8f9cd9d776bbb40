/* The records of what a history tells of flaky tests, and of their issues. */
#ifndef STREAM_RECORDS_FLAKES_H
#define STREAM_RECORDS_FLAKES_H

#include "stream/record.h"

enum issue_action { ISSUE_OPENED = 1, ISSUE_UPDATED, ISSUE_CLOSED, ISSUE_REOPENED };
extern const char *const issue_action_names[];

/* clang-format off */
#define ISSUE_FIELDS(F, T) \
	F(T, NEEDED(issue_action), action, "What was done to it.") \
	F(T, INT, number, "Its number.") \
	F(T, TEXT, url, "Its page.") \
	F(T, TEXT, title, "Its title.") \
	F(T, TEXTS, tests, "The ids of its tests.") \
	F(T, FLAG, dry_run, "It would have been done, but was not.")
RECORD_DECLARE(issue, ISSUE_FIELDS);

#define PAST_ERROR_FIELDS(F, T) \
	F(T, TEXT, message, "Its first line, as it last read.") \
	F(T, TEXT, signature, "Its name in a quarantine entry.") \
	F(T, COUNT, runs, "The runs that had it.") \
	F(T, COUNT, flaky_runs, "Those in which it went away when the test was run again.") \
	F(T, TEXTS, configs, "The named configurations that had it.")
ROW_DECLARE(past_error, PAST_ERROR_FIELDS);

#define STORY_FIELDS(F, T) \
	F(T, TEXT, id, "The test's identity.") \
	F(T, TEXTS, owners, "Who owns its source file.") \
	F(T, COUNT, runs, "The runs that it ran in, less outages and those that a stranger had a hand in.") \
	F(T, COUNT, flaky_runs, "Those in which it was flaky.") \
	F(T, COUNT, failed_runs, "Those in which it failed.") \
	F(T, COUNT, green_runs, "The green runs since it last went wrong.") \
	F(T, TEXT, first_flake, "When the first flaky run started, in RFC 3339 form.") \
	F(T, TEXT, last_flake, "When the last one did.") \
	F(T, TEXT, began_after, "The commit after which the flake probably began.") \
	F(T, TEXT, began_by, "The commit by which it had begun.") \
	F(T, ROWS(past_error), errors, "How it went wrong, the commonest flake first.") \
	F(T, REAL, seconds, "What a passing execution has lately taken.") \
	F(T, REAL, lost_seconds, "What its flakes cost.") \
	F(T, FLAG, broken, "It now fails every run of the base branch.")
RECORD_DECLARE(story, STORY_FIELDS);

#define SUSPECT_FIELDS(F, T) \
	F(T, TEXT, id, "The test's identity.") \
	F(T, TEXTS, owners, "Who owns its source file.") \
	F(T, COUNT, runs, "Its latest runs of the base branch that were looked at.") \
	F(T, COUNT, failed_runs, "Those in which it failed.") \
	F(T, COUNT, breaks, "The failures that followed a pass.") \
	F(T, TEXT, message, "The first line of its commonest error.") \
	F(T, TEXT, last_failure, "When the last failed run started, in RFC 3339 form.")
RECORD_DECLARE(suspect, SUSPECT_FIELDS);
/* clang-format on */

#endif
