/* How pytest gets the plugin, pytest_testpipe.py. */
#ifndef RUNNER_PYTEST_INJECT_H
#define RUNNER_PYTEST_INJECT_H

#include "runner/try.h"

/* Unless this names the invocation's folder, the plugin keeps no journal and selects no tests. */
#define PYTEST_RUN_VARIABLE "TESTPIPE_RUN"

/* Puts the plugin in that folder, which python_inject() puts on PYTHONPATH. */
int pytest_inject(struct invocation *invocation, struct error *err);

/* Puts the plugin among the packages of the Python that is the command, and adds their folder. */
int pytest_install_plugin(struct try_setting *setting, struct buf *folder, struct error *err);

#endif
