/* The pytest sessions of one command, which may be a script that starts several. */
#ifndef RUNNER_PYTEST_SESSIONS_H
#define RUNNER_PYTEST_SESSIONS_H

#include "runner/pytest_journal.h"

/* All zeros is none. */
struct sessions {
	struct texts paths;
	struct journal *journals;
	bool any_cut_short;
	bool any_found_nothing; /* It exited with PYTEST_NO_TESTS. */
};

/* Borrows the paths of their journals. */
void sessions_survey(struct sessions *sessions, struct texts paths);
void sessions_release(struct sessions *sessions);

/* Is this file the report that pytest itself wrote for one of them? */
bool sessions_wrote(const struct sessions *sessions, const char *path);

void sessions_replay(const struct sessions *sessions, const struct interruption *interruption,
		     const struct results *results);

#endif
