/* The configurations that each test ran in and was skipped in. Tests that fared alike share them.
 */
#ifndef VERDICT_WHERE_RUN_H
#define VERDICT_WHERE_RUN_H

#include "base/table.h"
#include "stream/records_verdicts.h"
#include "verdict/executions.h"

/* Skips past this many different ones lose their reasons. */
#define WHERE_RUN_MAX_REASONS 20000

/* All zeros is empty. */
struct where_run {
	struct table reasons;
	struct table skips;	    /* Lists that only grow at their heads; see struct skip. */
	VECTOR(uint32_t) last_skip; /* By test, from 1, as far as the last that has one. */

	/* Of the trail that was described last. */
	uint32_t trail;
	VECTOR(const char *) ran_in;
	VECTOR(struct skip_row) rows;
	struct buf reason;
};

void where_run_release(struct where_run *where);

/* config must outlive where. reason may be NULL. */
void where_run_add_skip(struct where_run *where, size_t test, const char *config,
			const char *reason);

/* Gives record its ran_in and skips, which are valid until the next call. */
void where_run_describe(struct where_run *where, size_t test, const struct executions *executions,
			uint32_t trail, struct test_record *record);

#endif
