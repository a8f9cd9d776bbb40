/* Checks that every shard of each "GofN" set has reported. */
#ifndef SHARDS_SHARD_SETS_H
#define SHARDS_SHARD_SETS_H

#include "stream/records_reports.h"
#include "stream/stage.h"

struct shard_sets;

struct shard_sets *shard_sets_new(void);
void shard_sets_free(struct shard_sets *sets);

/*
 * Notes a report's config, shard, shards, shard_set, shard_folder, plan and origin. Each
 * shard_set is checked apart, and so are its folders once two of them hold the same shard.
 */
void shard_sets_add(struct shard_sets *sets, const struct report_record *report);

/*
 * Raises missing-shard, shard-count-mismatch and mixed-plans, and missing-config where all that a
 * configuration has is superseded. evidence is what a shard should leave, such as "test report".
 */
void shard_sets_check(const struct shard_sets *sets, struct stage *stage, const char *evidence);

#endif
