/* Runs one command: shows its output, keeps its time limits, passes on a cancellation. */
#ifndef PROCESS_SUPERVISE_H
#define PROCESS_SUPERVISE_H

#include <stdint.h>

#include "base/text.h"
#include "process/child.h"

struct supervision {
	const char *const *argv;
	int64_t timeout_ms, idle_timeout_ms; /* 0 for none. */
	int64_t grace_ms;		     /* From one signal to the next, harsher one. */
	bool like_terminal;		     /* See relay_open(). */
	bool hides_errors;		     /* Standard error is watched and not shown. */
	/*
	 * May be NULL. Is given each line of standard output, with its newline if it has one and a
	 * NUL, and adds what is shown and watched in its place. A very long line comes in pieces.
	 */
	void (*filter)(const char *line, size_t len, struct buf *shown, void *context);
	/* Is shown the output of both streams, a line of one never within a line of the other. */
	void (*watch)(const char *data, size_t len, void *context);
	void *context;
	/*
	 * The variables by which the command names the workers that it starts, if it does. If it is
	 * stopped or killed, those that still run are added to workers, a line each, and are ended.
	 */
	struct texts worker_variables;
	struct buf *workers;
};

enum stop_cause { STOP_NONE, STOP_TIMEOUT, STOP_IDLE, STOP_CANCEL };

struct ending {
	struct child_end child;
	enum stop_cause stop;
	/* By clock_monotonic_ms(). The command was told to stop at ended_ms, or ended by itself. */
	int64_t started_ms, ended_ms;
	int64_t cancelled_ms;
	int write_error; /* The errno with which showing the output failed. */
};

/* Was the command stopped or killed? Its status is then not one that it chose. */
static inline bool ending_was_violent(const struct ending *ending)
{
	return ending->stop || child_fatal_signal(&ending->child);
}

/*
 * A command that is stopped leaves no process behind. One that ends by itself may leave daemons,
 * which have a process group of their own. After a cancellation, nothing is started.
 * Call cancel_hold() first.
 */
void supervise(const struct supervision *supervision, struct ending *ending);

#endif
