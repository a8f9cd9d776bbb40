#include "split/deal.h"

#include <stdbool.h>

#include "base/alloc.h"

/* Weights looked at in the search for swaps. A count, as a clock would make deals differ. */
#define SWAP_EFFORT 20000000
#define NO_WEIGHT SIZE_MAX

struct hand {
	int64_t load;
	VECTOR(size_t) held; /* Places in the weights, ascending: the heaviest first. */
};

struct deal {
	struct split_weights weights;
	struct hand *hands;
	size_t shards;
	int64_t effort_left;
};

/* The heaviest hand gives one weight and takes a lighter one, or none. */
struct swap {
	size_t given, taken;
	int64_t gain; /* By how much the heavier of the two hands gets lighter. */
};

static bool is_lighter(const struct hand *a, const struct hand *b)
{
	return a->load != b->load ? a->load < b->load : a < b;
}

static void sift_down(struct hand **heap, size_t count)
{
	struct hand *sinking = heap[0];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && is_lighter(heap[child + 1], heap[child]);
		if (!is_lighter(heap[child], sinking))
			break;
		heap[at] = heap[child];
	}
	heap[at] = sinking;
}

static void deal_longest_first(struct deal *deal)
{
	struct hand **heap = xcalloc(deal->shards, sizeof(struct hand *));

	for (size_t i = 0; i < deal->shards; i++)
		heap[i] = &deal->hands[i];
	for (size_t i = 0; i < deal->weights.count; i++) {
		*VECTOR_PUSH(heap[0]->held) = i;
		heap[0]->load += deal->weights.items[i];
		sift_down(heap, deal->shards);
	}
	free(heap);
}

/* The weight at a place in a hand; past its end stands nothing, which can be swapped too. */
static int64_t weight_at(const struct deal *deal, const struct hand *hand, size_t at)
{
	return at < hand->held.count ? deal->weights.items[hand->held.items[at]] : 0;
}

/* The best swap moves half the gap. Both hands are sorted, so one pass over them finds it. */
static struct swap best_swap(struct deal *deal, const struct hand *heavy, const struct hand *light)
{
	int64_t gap = heavy->load - light->load;
	struct swap best = { 0 };
	size_t give = 0, take = 0;

	while (give < heavy->held.count && take <= light->held.count) {
		int64_t moved = weight_at(deal, heavy, give) - weight_at(deal, light, take);
		int64_t gain = moved > 0 ? MIN(moved, gap - moved) : 0;

		if (gain > best.gain)
			best = (struct swap){ heavy->held.items[give],
					      take < light->held.count ? light->held.items[take]
								       : NO_WEIGHT,
					      gain };
		if (moved > gap / 2)
			give++;
		else
			take++;
	}
	deal->effort_left -= (int64_t)(heavy->held.count + light->held.count);
	return best;
}

static void hand_over(const struct deal *deal, struct hand *from, struct hand *to, size_t weight)
{
	size_t at = 0;

	while (from->held.items[at] != weight)
		at++;
	memmove(&from->held.items[at], &from->held.items[at + 1],
		(--from->held.count - at) * sizeof(size_t));
	from->load -= deal->weights.items[weight];

	*VECTOR_PUSH(to->held) = weight;
	for (at = to->held.count - 1; at && to->held.items[at - 1] > weight; at--)
		to->held.items[at] = to->held.items[at - 1];
	to->held.items[at] = weight;
	to->load += deal->weights.items[weight];
}

static bool try_swap(struct deal *deal, struct hand *heavy, struct hand *light)
{
	struct swap swap = best_swap(deal, heavy, light);

	if (!swap.gain)
		return false;
	hand_over(deal, heavy, light, swap.given);
	if (swap.taken != NO_WEIGHT)
		hand_over(deal, light, heavy, swap.taken);
	return true;
}

/* Lightens the heaviest hand, if it can; the lightest is the likeliest partner. */
static bool improve(struct deal *deal)
{
	struct hand *heavy = deal->hands, *light = deal->hands, *end = deal->hands + deal->shards;

	for (struct hand *hand = deal->hands; hand < end; hand++) {
		if (hand->load > heavy->load)
			heavy = hand;
		if (hand->load < light->load)
			light = hand;
	}
	deal->effort_left -= (int64_t)deal->shards;
	if (try_swap(deal, heavy, light))
		return true;
	for (struct hand *hand = deal->hands; hand < end && deal->effort_left > 0; hand++)
		if (try_swap(deal, heavy, hand))
			return true;
	return false;
}

int64_t split_deal(struct split_weights weights, size_t shards, size_t *shard_of)
{
	struct deal deal = { weights, xcalloc(shards, sizeof(struct hand)), shards, SWAP_EFFORT };
	int64_t heaviest = 0;

	deal_longest_first(&deal);
	while (deal.effort_left > 0 && improve(&deal))
		;
	for (size_t shard = 0; shard < shards; shard++) {
		struct hand *hand = &deal.hands[shard];

		for (size_t i = 0; i < hand->held.count; i++)
			shard_of[hand->held.items[i]] = shard;
		heaviest = MAX(heaviest, hand->load);
		free(hand->held.items);
	}
	free(deal.hands);
	return heaviest;
}

size_t split_shards_for(struct split_weights weights, int64_t target, size_t most)
{
	size_t too_few, enough = MIN(most, weights.count), step = 1;
	size_t *shard_of;
	int64_t total = 0;

	if (!weights.count)
		return 1;
	target = MAX(target, weights.items[0]);
	for (size_t i = 0; i < weights.count; i++)
		total += weights.items[i];
	too_few = (size_t)((total - 1) / target);
	shard_of = xcalloc(weights.count, sizeof(*shard_of));
	/* The answer is nearly always the first tried, so steps start small and double. */
	for (; too_few + 1 < enough; step *= 2) {
		size_t shards = too_few + MIN(step, (enough - too_few) / 2);

		if (split_deal(weights, shards, shard_of) <= target)
			enough = shards;
		else
			too_few = shards;
	}
	free(shard_of);
	return enough;
}
