/* Checks that every shard of each "GofN" set has reported. */
#ifndef SHARDS_SHARD_SETS_H
#define SHARDS_SHARD_SETS_H

#include "stream/stage.h"

struct shard_sets;

struct shard_sets *shard_sets_new(void);
void shard_sets_free(struct shard_sets *sets);

/* Notes a report. config and plan may be NULL, and shards is 0 for one that is not of a set. */
void shard_sets_add(struct shard_sets *sets, const char *config, int64_t shard, int64_t shards,
		    const char *plan, const struct origin *origin);

/*
 * Raises missing-shard, shard-count-mismatch and mixed-plans, and missing-config where all that a
 * configuration has is superseded. evidence is what a shard should leave, such as "test report".
 */
void shard_sets_check(const struct shard_sets *sets, struct stage *stage, const char *evidence);

#endif
