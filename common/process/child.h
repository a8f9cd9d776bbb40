/* Starts other programs, and says how they ended. */
#ifndef PROCESS_CHILD_H
#define PROCESS_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/buf.h"
#include "base/error.h"

/* As in a shell. */
#define CHILD_CANNOT_RUN 126
#define CHILD_NOT_FOUND 127
#define CHILD_SIGNAL_BASE 128

/* The array that runs a line in the shell. */
#define CHILD_SHELL(line)                     \
	{                                     \
		"/bin/sh", "-c", (line), NULL \
	}

/* All zeros is success. */
struct child_end {
	int start_error; /* An errno, if the program never ran. */
	int signal;
	int status; /* What a shell would give, in those two cases as well. */
};

struct child_streams {
	int in, out, err;
};

/*
 * Starts argv, looked up on PATH, as the leader of a new session and process group, with every
 * signal at its default. It is killed if the caller dies. Gives its id; or -1, and fills end.
 */
pid_t child_start(const char *const *argv, struct child_streams streams, struct child_end *end);

/* Runs argv to its end, with no input and with those descriptors for its output. */
struct child_end child_run_into(const char *const *argv, int out, int err);

/* The same. The last line that it prints replaces last_line. Fails unless it exits with 0. */
int child_run(const char *const *argv, struct buf *last_line, struct error *err);

/* From a status of waitpid(). */
struct child_end child_end_from(int wait_status);

/* Adds "exited with 1", "was killed by SIGSEGV", "could not be run: ..." or "was not found". */
void child_add_end(struct buf *out, const struct child_end *end);

/* The signal that killed the child or, going by a status such as 139, the child's own; else 0. */
int child_fatal_signal(const struct child_end *end);

#endif
