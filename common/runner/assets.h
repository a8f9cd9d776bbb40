/* The text of two files in scripts/, which mk/assets.mk builds into the library. */
#ifndef RUNNER_ASSETS_H
#define RUNNER_ASSETS_H

extern const char asset_pytest_testpipe_py[], asset_coverage_startup_py[];

#endif
