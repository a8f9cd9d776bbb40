/* Deals weights to shards so that the heaviest shard is light. Equal input gives an equal deal. */
#ifndef SPLIT_DEAL_H
#define SPLIT_DEAL_H

#include <stddef.h>
#include <stdint.h>

/* Each is above 0 and none is heavier than the one before it. */
struct split_weights {
	const int64_t *items;
	size_t count;
};

/*
 * Sets shard_of[i], from 0, for each weight, and gives the heaviest shard's load. That is never
 * more than longest-first would leave, and a shard is empty only if there are too few weights.
 */
int64_t split_deal(struct split_weights weights, size_t shards, size_t *shard_of);

/*
 * Few shards, but at most most, for which split_deal() stays within target; or within the heaviest
 * weight, if that is more.
 */
size_t split_shards_for(struct split_weights weights, int64_t target, size_t most);

#endif
