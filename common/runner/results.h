/* What a row tells of an invocation. Each call copies what it keeps. */
#ifndef RUNNER_RESULTS_H
#define RUNNER_RESULTS_H

#include "base/table.h"
#include "report/report.h"

struct results;
struct runner;

/* All zeros is a session in the working directory. */
struct session {
	const char *folder; /* What ids are relative to, and where a test is reproduced. */
	/* One more word that reproduce() needs: a path from that folder, or a variant of the build.
	 */
	const char *target;
	bool is_unrepeatable;		 /* It needs more than that, so no test gets a command. */
	struct property_rows properties; /* Of its suite. */
};

/*
 * Starts one session of the runner. Call it first, and again for each further one, as a script
 * may start several. A test that is still running then has crashed.
 */
void results_begin(struct results *results, const struct session *session);

/* That of the invocation. */
const struct runner *results_runner(const struct results *results);

/* The runner means to run this test or unit. The ids of the selection are expected already. */
void results_expect(struct results *results, const char *id);

/* All that it means to run has been expected. Else, to go on after a crash, list() is asked. */
void results_expect_no_more(struct results *results);

/*
 * A unit that is entered and not left has tests that never ran, though nobody knows their ids.
 * Leave one also if it turns out to hold no test, or is for another reason not to be missed.
 */
void results_enter(struct results *results, const char *unit);
void results_leave(struct results *results, const char *unit);

/*
 * A test has started. Unless a case with its node_id follows, this record becomes a crashed case
 * that tells how the invocation ended. started_ms is by clock_monotonic_ms(), or 0.
 */
void results_start(struct results *results, const struct case_record *record, int64_t started_ms);

/* Takes that back: it is no longer running, and has no result. */
void results_stop(struct results *results, const char *id);

/* Where that test stood when it was stopped; without this, the end of the output is shown. */
void results_note_trace(struct results *results, const char *id, const char *trace);

/*
 * One execution of a test, with its id in node_id. The runner's own failed tries come first, and
 * are marked as retried. Leave out tests that are only called skipped because none selected them.
 *
 * A bad one has xfail if the test was expected to fail. A later expected failure is then a pass.
 *
 * A failure outside any test is synthetic. If its node_id is a unit, a retry runs that unit
 * again; if it has none, as an unhandled error may not, it stands.
 */
void results_add(struct results *results, const struct execution *execution);

/*
 * The same for the synthetic case of a unit that would not load or build, whose id is node_id. It
 * keeps the run incomplete until a retry loads the unit. A status of 0 means that the invocation
 * ended while the unit was loading.
 */
void results_add_unloadable(struct results *results, const struct execution *execution);

/*
 * The runner would have failed even if no test had, as for a coverage threshold. A later try may
 * satisfy it, but the quarantine does not.
 */
void results_object(struct results *results, const char *why);

/*
 * The unit failed with some of its tests, and may have failed by itself too. It is run once more
 * without them if they are quarantined, or if there is a sign of that and they are forgiven. Where
 * there are no units, doubt each test that passed.
 */
void results_doubt(struct results *results, const char *unit, bool has_sign);

/* Makes the run incomplete, whatever later tries do. */
PRINTF_LIKE(2, 3) void results_unfinished(struct results *results, const char *format, ...);

/*
 * Reads a report in any format. adjust may be NULL; else it may change each execution, as by
 * giving it a node_id, and returns false to drop it or if it has added it itself. Trouble with the
 * file makes the run incomplete, unless may_be_cut says that the row accounts for that.
 */
struct results_file {
	const char *path;
	bool (*adjust)(struct execution *execution, void *context);
	void *context;
	bool may_be_cut;
};

/* Gives the runner whose report it is, if its head tells; else NULL. */
const struct runner *results_read(struct results *results, const struct results_file *file);

#endif
