/* Runs short commands side by side, and keeps what they print. */
#ifndef PROCESS_CAPTURE_H
#define PROCESS_CAPTURE_H

#include <stdint.h>

#include "process/child.h"

/* Longer output loses its middle. */
#define CAPTURE_MAX_BYTES ((size_t)1024 * 1024)

struct capture {
	const char *const *argv;

	/* The results; zero them first. The caller releases output, which holds both streams. */
	struct buf output;
	struct child_end end;
	bool timed_out;
};

/*
 * Returns when all have exited, the time is up or give_up, which may be NULL, says so. It leaves
 * none of their processes behind.
 */
void captures_run(struct capture *captures, size_t count, int64_t timeout_ms,
		  bool (*give_up)(void));

#endif
