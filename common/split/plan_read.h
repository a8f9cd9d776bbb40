/* Reads the plan that split-tests made, for the pytest plugin to follow. */
#ifndef SPLIT_PLAN_READ_H
#define SPLIT_PLAN_READ_H

#include "parse/source.h"

/* All zeros is no plan. */
struct plan {
	struct buf hash;
	/* {"by": "test", "index": G, "shards": [[ID...]...]} */
	struct buf json;
};

/* Fails unless source is one whole plan of so many shards. Errors give the cause alone. */
int plan_read(struct plan *plan, struct source *source, int64_t shard, int64_t shards,
	      struct error *err);

/* The same for a file that an option names; err names path. */
int plan_load(struct plan *plan, const char *path, int64_t shard, int64_t shards,
	      struct error *err);

void plan_release(struct plan *plan);

#endif
