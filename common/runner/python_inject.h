/*
 * How run-tests reaches into the Python processes of any command. The invocation's folder stands
 * first on PYTHONPATH, and holds the pytest plugin and the start of coverage.
 */
#ifndef RUNNER_PYTHON_INJECT_H
#define RUNNER_PYTHON_INJECT_H

#include "runner/try.h"

/* Unless this names the folder, the plugin keeps no journal and selects no tests. */
#define PYTHON_RUN_VARIABLE "TESTPIPE_RUN"

int python_inject(struct invocation *invocation, struct error *err);

/* After it has run, warns of what went wrong with coverage, if anything did. */
void python_inject_check_coverage(struct invocation *invocation);

/* Puts the plugin among the packages of the Python that is the command, and adds their folder. */
int python_install_plugin(struct try_setting *setting, struct buf *folder, struct error *err);

#endif
