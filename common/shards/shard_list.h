/* Which shards of one configuration reported. */
#ifndef SHARDS_SHARD_LIST_H
#define SHARDS_SHARD_LIST_H

#include <stddef.h>
#include <stdint.h>

struct shard_total {
	int64_t index;		/* From 1. */
	int64_t micros, failed; /* For the caller to sum. */
};

/* All zeros is empty; free(items) releases it. */
struct shard_list {
	struct shard_total *items; /* By index, each once. */
	size_t count, room;
	int64_t expected; /* The greatest N of a "GofN"; 0 if unknown. */
};

/* Notes a report. Gives its shard, valid until the next call, or NULL if index is not one. */
struct shard_total *shard_list_add(struct shard_list *list, int64_t index, int64_t of);

#endif
