/* The arguments of go test: flags, then packages, then more flags and those for the test binary. */
#ifndef RUNNER_GO_ARGS_H
#define RUNNER_GO_ARGS_H

#include "runner/words.h"

struct go_args {
	struct texts before, packages, after;
};

struct go_args go_args_split(struct texts args);

/* The last value of a flag, "true" if it takes none, or NULL. name has no dash and no "test.". */
const char *go_args_flag(const struct go_args *args, const char *name);

/* The same, but GOFLAGS gives the default. */
const char *go_args_setting(const struct go_args *args, const char *name, struct arena *memory);

bool go_flag_is_on(const char *value);

/* Adds flags, but for those that names has between blanks, as in " run skip ". */
void go_args_add_without(struct words *out, struct texts flags, const char *names);

/* Adds the flags that decide which packages there are, as go list takes them. */
void go_args_add_for_list(struct words *out, const struct go_args *args);

#endif
