/* What the files of go test's row share. */
#ifndef RUNNER_GO_RUN_H
#define RUNNER_GO_RUN_H

#include "runner/runner.h"

/* Between the package and the test's name in an id. */
#define GO_JOINT "::"

/* The state of an invocation. */
struct go_run {
	struct session session;
	bool fails_fast;
	struct texts packages; /* All that it is to run, where its events may not tell. */
	struct texts skipped;  /* The ids of the tests that it is told to leave out. */
	/* Where it writes its coverage, and the user's file that this is added to; or NULL. */
	const char *own_profile, *profile;

	bool shows_events; /* The user asked for -json. */
	bool is_verbose;
	bool is_local; /* It names no package, and go then hides nothing that tests print. */
	bool streams;
	struct go_shown *shown;
};

/* Is id that package or test, or something in it? */
bool go_id_is_within(const char *id, const char *outer);

/* False if it is sure that the package's tests have no TestMain. */
bool go_may_have_main(struct try *try, const char *package);

/* Turns the events of go test -json back into what go test would have printed. */
void go_show(struct invocation *invocation, const char *line, struct buf *shown);
void go_show_end(struct go_run *run);

/* Tells results of the invocation's events. False if there are none. */
bool go_read_events(struct invocation *invocation, struct results *results);

#endif
