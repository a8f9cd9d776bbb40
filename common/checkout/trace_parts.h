/* Puts a trace in reading order: the thread that crashed first, and what is rarely of use marked.
 */
#ifndef CHECKOUT_TRACE_PARTS_H
#define CHECKOUT_TRACE_PARTS_H

#include "base/buf.h"

enum trace_fold { TRACE_OPEN, TRACE_RUNNER_FRAMES, TRACE_OTHER_THREADS };

/* Whole lines of the trace, with their newlines. The trace's own last line may have none. */
struct trace_part {
	const char *text;
	size_t len;
	enum trace_fold fold;
	size_t count; /* Of a fold, its frames or threads. */
};

/* All zeros is ready for use; free(items) releases it. */
struct trace_parts {
	struct trace_part *items;
	size_t count, room;
};

/* Replaces parts with pieces of trace that hold each of its bytes once. */
void trace_parts_split(struct trace_parts *parts, const char *trace);

/* "28 frames of the test runner" or "2 other threads"; it holds no text of the trace. */
void trace_part_add_label(struct buf *out, const struct trace_part *part);

/* Adds the trace with a line in place of each fold. What those hide goes to hidden, or NULL. */
void trace_add_folded(struct buf *out, const char *trace, struct buf *hidden);

#endif
