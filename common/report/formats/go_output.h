/* What the output of a Go test says, in go test's events or in JUnit that was made from them. */
#ifndef REPORT_FORMATS_GO_OUTPUT_H
#define REPORT_FORMATS_GO_OUTPUT_H

#include <stdbool.h>

/* Takes a test and its package. */
#define GO_PANIC_FORMAT "a panic in %s ended %s before any later test"

/* Is it one of the lines by which the testing package itself says where it is? */
bool go_output_is_framing(const char *line);

/* Has output, which may be NULL, only such lines? */
bool go_output_is_silent(const char *output);

/* Did the process end in a panic? A test's own log is indented, so it cannot look like one. */
bool go_output_shows_panic(const char *output);

#endif
