/* Reads the plan that split-tests made. */
#ifndef SPLIT_PLAN_READ_H
#define SPLIT_PLAN_READ_H

#include "base/arena.h"
#include "base/text.h"
#include "parse/source.h"

/* All zeros is no plan. */
struct plan {
	struct buf hash;
	/* {"by": "test", "index": G, "shards": [[ID...]...]} */
	struct buf json;
	int64_t shard;
	struct texts tests;	/* Those of the shard. */
	struct texts new_tests; /* Those of them that the base branch lacks. */
	bool knows_new, is_ordered;
	struct arena memory;
};

/* Fails unless source is one whole plan of so many shards. Errors give the cause alone. */
int plan_read(struct plan *plan, struct source *source, int64_t shard, int64_t shards,
	      struct error *err);

/* The same for a file that an option names; err names path. */
int plan_load(struct plan *plan, const char *path, int64_t shard, int64_t shards,
	      struct error *err);

void plan_release(struct plan *plan);

#endif
