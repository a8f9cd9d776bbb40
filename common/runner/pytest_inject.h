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
struct python {
	char *folder;
	VECTOR(const char *) journals;
};

/* Makes the folder and changes the environment. plan is that of split/plan_read.h, or NULL. */
int python_prepare(struct python *python, const char *plan, bool with_coverage, struct error *err);

void python_remove_folder(struct python *python);
void python_release(struct python *python);

/* Call it once, after the command. Gives their paths, oldest first. */
struct texts python_journals(struct python *python);

/* Adds what went wrong with coverage, if anything did. python_prepare() must have succeeded. */
void python_add_coverage_trouble(struct buf *out, const struct python *python);

#endif
