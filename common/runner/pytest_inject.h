/*
 * The temporary folder through which run-tests reaches into a Python command. It stands first on
 * PYTHONPATH and holds the pytest plugin, the plan and the start of coverage; journals come back.
 */
#ifndef RUNNER_PYTEST_INJECT_H
#define RUNNER_PYTEST_INJECT_H

#include "base/buf.h"
#include "base/error.h"
#include "base/text.h"

/* All zeros is no folder, and has no journals. */
struct pytest_inject {
	char *folder;
	VECTOR(const char *) journals;
};

/* Makes the folder and changes the environment. plan is that of split/plan_read.h, or NULL. */
int pytest_inject_prepare(struct pytest_inject *python, const char *plan, bool with_coverage,
			  struct error *err);

void pytest_inject_remove_folder(struct pytest_inject *python);
void pytest_inject_release(struct pytest_inject *python);

/* Call it once, after the command. Gives their paths, oldest first. */
struct texts pytest_inject_journals(struct pytest_inject *python);

/* Adds what went wrong with coverage, if anything did. pytest_inject_prepare() must have succeeded.
 */
void pytest_inject_add_coverage_trouble(struct buf *out, const struct pytest_inject *python);

#endif
