/*
 * How run-tests reaches into the Python processes of any command. The invocation's folder stands
 * first on PYTHONPATH, and holds the start of coverage and whatever a runner's row puts there.
 */
#ifndef RUNNER_PYTHON_INJECT_H
#define RUNNER_PYTHON_INJECT_H

#include "runner/try.h"

int python_inject(struct invocation *invocation, struct error *err);

/* After it has run, warns of what went wrong with coverage, if anything did. */
void python_inject_check_coverage(struct invocation *invocation);

#endif
