/* Finds the files and lines that a stack trace or a failure's output names. */
#ifndef CHECKOUT_STACK_TRACE_H
#define CHECKOUT_STACK_TRACE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buf.h"

#define STACK_TRACE_MAX_PATH_BYTES 1024

/* Start with `at` set and the rest zeroed. */
struct stack_trace {
	const char *at;

	/* The last frame found. */
	struct buf path;
	/* What path would be if the words before it were a part of it; often empty. */
	struct buf spaced_path;
	int64_t line;
	/* Frames after it are nearer the failure, as Python's are and the JVM's are not. */
	bool runs_inward;
};

/* Moves to the next frame and tells whether there is one. */
bool stack_trace_next(struct stack_trace *trace);

void stack_trace_release(struct stack_trace *trace);

/* Does it end in the extension of a programming language? */
bool stack_trace_is_source(const char *path);

#endif
