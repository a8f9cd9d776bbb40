/* The environment, and what a GitHub Actions workflow offers through it. */
#ifndef BASE_ENV_H
#define BASE_ENV_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* NULL when the variable is unset or empty, as an unset workflow expression leaves it. */
const char *env_text(const char *name);

/* 0 unless the variable is a positive whole number. */
int64_t env_number(const char *name);

bool env_in_workflow(void);

/* Sets a step output, whatever value holds. Without GITHUB_OUTPUT it does nothing and returns 0. */
int env_set_output(const char *name, const char *value, struct error *err);

/* The checkout: GITHUB_WORKSPACE, else the working directory, as an absolute path. Free it. */
char *env_checkout(void);

/*
 * Makes the folder for fetched and unpacked files and gives its path, which the caller frees:
 * chosen (--dir), else $RUNNER_TEMP/testpipe, else .testpipe, which ignores itself in git.
 * NULL on failure.
 */
char *env_make_work_dir(const char *chosen, struct error *err);

/* The same path, without making the folder. */
char *env_work_dir(const char *chosen);

#define ENV_LOCAL_WORK_DIR ".testpipe"

#endif
