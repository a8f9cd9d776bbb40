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
	struct buf reason;
};

/* The lists of the test that was described last. All zeros is empty. */
struct where_lists {
	uint32_t trail;
	VECTOR(const char *) ran_in;
	VECTOR(struct skip_row) rows;
};

void where_run_release(struct where_run *where);
void where_lists_release(struct where_lists *lists);

/* config must outlive where. reason may be NULL. */
void where_run_add_skip(struct where_run *where, size_t test, const char *config,
			const char *reason);

/* Gives record its ran_in and skips, which lie in lists. */
void where_run_describe(const struct where_run *where, size_t test,
			const struct executions *executions, uint32_t trail,
			struct where_lists *lists, struct test_record *record);

#endif
