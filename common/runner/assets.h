/* The text of the scripts that go into runners, which mk/assets.mk builds into the library. */
#ifndef RUNNER_ASSETS_H
#define RUNNER_ASSETS_H

extern const char asset_pytest_testpipe_py[], asset_coverage_startup_py[];
extern const char asset_session_js[], asset_jest_js[], asset_vitest_js[], asset_playwright_js[];

#endif
