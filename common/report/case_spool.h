/* Executions kept for later, in their order: in memory while they are few, else in a nameless file.
 */
#ifndef REPORT_CASE_SPOOL_H
#define REPORT_CASE_SPOOL_H

#include "base/spill.h"
#include "report/report.h"

/* All zeros is empty. */
struct case_spool {
	struct spill packed;
	VECTOR(size_t) block_ends; /* Of what is stored; each block is read back whole. */
};

void case_spool_release(struct case_spool *held);

/* Copies execution. tag is a number of the caller's, which comes back with it. */
void case_spool_add(struct case_spool *held, const struct execution *execution, uint64_t tag);

/* May change the execution, which is valid until it returns. */
typedef void case_spool_taker(struct execution *execution, uint64_t tag, void *context);

/* Hands each execution to take. Fails if the later ones were lost. */
int case_spool_visit(struct case_spool *held, case_spool_taker *take, void *context,
		     struct error *err);

/* The same, and empties held. */
int case_spool_replay(struct case_spool *held, case_spool_taker *take, void *context,
		      struct error *err);

#endif
