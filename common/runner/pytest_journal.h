/*
 * Reads what the pytest plugin wrote down during one session, a record a line:
 *
 *	session		suite, junit, properties, listing; each in the first entry that knows it
 *	collecting	the names of the file that is being imported, or none once that is over
 *	collected	tests, a list of node ids
 *	start		the case that a test is if nothing follows; seconds is the monotonic clock
 *	output		out and err of the next case
 *	interrupted	err, where the test node_id stood, or else the collection; workers add these
 *	case		one try of one test
 *	finish		exit, which is absent if the session never began
 *
 * The writer and this reader come from one build, so the format has no version.
 */
#ifndef RUNNER_PYTEST_JOURNAL_H
#define RUNNER_PYTEST_JOURNAL_H

#include "parse/source.h"
#include "runner/results.h"

#define PYTEST_JOURNAL_CUT_SHORT "pytest ended before its session did"

enum pytest_exit {
	PYTEST_INTERRUPTED = 2,
	PYTEST_INTERNAL_ERROR = 3,
	PYTEST_USAGE_ERROR = 4,
	PYTEST_NO_TESTS = 5,
};

/* What a first pass finds. All zeros is empty. */
struct pytest_journal {
	const char *suite;
	const char *junit; /* Where pytest was told to write its own report. */
	struct property_rows properties;
	bool listing; /* It ran with --collect-only. */
	bool finished;
	int64_t exit;
	struct arena memory;
};

/* A journal may end in half a line, so both passes stop quietly at the first that is bad. */
void pytest_journal_survey(struct pytest_journal *journal, struct source *source);
void pytest_journal_release(struct pytest_journal *journal);

/* What to say of a test that started and never ended. */
struct interruption {
	const char *message;
	const char *details; /* Used unless pytest saw where the test was. */
	bool is_innocent;    /* The cause lies outside the test, so its case is synthetic. */
	int64_t started_ms, ended_ms;
};

/* Hands over the session's cases, and the tests that it collected and never started. */
void pytest_journal_replay(const struct pytest_journal *journal, struct source *source,
			   const struct interruption *interruption, const struct results *results);

#endif
