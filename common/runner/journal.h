/*
 * Reads what a plugin or reporter inside a runner wrote down during one session. That is a file in
 * the invocation's folder, whose name is "journal-" and then sorts by time. It has a JSON object
 * a line, each written at once, whose first member "type" is one of:
 *
 *	session		suite, folder, target, junit, properties, listing, coverage; each in the
 *			first entry that knows it
 *	collecting	node_id and the names of the unit that is being loaded; none once it is over
 *	collected	tests, a list of ids; with all, nothing else is to run
 *	enter, leave	node_id, a unit; leave may have a list of them in tests
 *	start		the case that a test is if nothing follows; seconds is the monotonic clock
 *	stop		node_id, whose start is taken back
 *	output		out and err of the next case
 *	interrupted	err, where the test node_id stood, or else the loading of a unit
 *	case		one try of one test, as a case record; results_add() explains xfail
 *	unloadable	the same for a unit that would not load
 *	objection	err, why the runner fails the run, apart from its tests
 *	unfinished	err, why the run is incomplete
 *	finish		exit, the runner's status if it is known
 *
 * results.h says what each means. The writers and this reader come from one build, so the format
 * has no version.
 */
#ifndef RUNNER_JOURNAL_H
#define RUNNER_JOURNAL_H

#include "runner/runner.h"

/* What a first pass finds. */
struct journal {
	const char *path;
	const char *suite;
	struct session session;
	const char *junit; /* Where the runner was told to write its own report. */
	bool listing;	   /* It only listed the tests. */
	bool coverage;	   /* The runner measures it. */
	bool finished;
	int64_t exit;
};

struct journals {
	struct journal *items;
	size_t count;
};

/* Surveys those of an invocation, oldest first. They live as long as its try. */
struct journals journals_find(struct invocation *invocation);

/* Tells results of them, and sets the invocation's cut_short. False if there are none. */
bool journals_replay(struct journals journals, struct invocation *invocation,
		     struct results *results);

/* Both of those, as a row's collect(). */
bool journals_collect(struct invocation *invocation, struct results *results);

/* The two passes over one. It may end in half a line, so they stop at the first that is bad. */
void journal_survey(struct journal *journal, struct source *source, struct arena *memory);
void journal_replay(const struct journal *journal, struct source *source, struct results *results);

#endif
