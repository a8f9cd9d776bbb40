/* Executions kept for later, in their order: in memory while they are few, else in a nameless file.
 */
#ifndef REPORT_CASE_SPOOL_H
#define REPORT_CASE_SPOOL_H

#include "report/report.h"

/* All zeros is empty. */
struct held {
	struct buf packed;
	size_t spilled_blocks;
	int fd; /* Open once a block is spilled. */
	bool failed;
	struct error failure;
};

void held_release(struct held *held);

/* Copies execution. */
void held_add(struct held *held, const struct execution *execution);

/* May change the execution, which is valid until it returns. */
typedef void held_taker(struct execution *execution, void *context);

/* Hands each execution to take. Fails if the later ones were lost. */
int held_visit(struct held *held, held_taker *take, void *context, struct error *err);

/* The same, and empties held. */
int held_replay(struct held *held, held_taker *take, void *context, struct error *err);

#endif
