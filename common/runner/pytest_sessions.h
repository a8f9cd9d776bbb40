/* The pytest sessions of one command, which may be a script that starts several. */
#ifndef RUNNER_PYTEST_SESSIONS_H
#define RUNNER_PYTEST_SESSIONS_H

#include "runner/pytest_journal.h"

/* All zeros is none. */
struct pytest_sessions {
	struct texts paths;
	struct pytest_journal *journals;
	bool any_cut_short;
	bool any_found_nothing; /* It exited with PYTEST_NO_TESTS. */
};

/* Borrows the paths of their journals. */
void pytest_sessions_survey(struct pytest_sessions *sessions, struct texts paths);
void pytest_sessions_release(struct pytest_sessions *sessions);

/* Is this file the report that pytest itself wrote for one of them? */
bool pytest_sessions_wrote(const struct pytest_sessions *sessions, const char *path);

void pytest_sessions_replay(const struct pytest_sessions *sessions,
			    const struct interruption *interruption, const struct results *results);

#endif
