#include "timing/ranking.h"

/* Entries copied between two clear-outs, beyond twice the limit. */
#define SPARE_ENTRIES 256

static int compare_entries(const void *left, const void *right)
{
	const struct slow_record *a = left, *b = right;
	int order = COMPARE(b->seconds.value, a->seconds.value);

	if (!order)
		order = text_compare(a->id, b->id);
	return order ? order : text_compare(a->config, b->config);
}

static void hold(struct ranking *ranking, const struct slow_record *entry)
{
	struct slow_record *held;

	ranking->held.value_bytes = sizeof(*held);
	held = table_put(&ranking->held, entry->id);
	if (held->id && compare_entries(entry, held) >= 0)
		return;
	*held = *(struct slow_record *)record_copy(&slow_type, entry, &ranking->memory);
	ranking->copies++;
}

/* Keeps the best alone, and in their order. */
static void clear_out(struct ranking *ranking)
{
	struct ranking old = *ranking;
	struct slow_record *entries = (struct slow_record *)old.held.values;

	*ranking = (struct ranking){ .limit = old.limit };
	sort_array(entries, old.held.count, sizeof(*entries), compare_entries);
	for (size_t i = 0; i < MIN(old.held.count, old.limit); i++)
		hold(ranking, &entries[i]);
	if (old.limit && old.held.count >= old.limit)
		ranking->last = *(struct slow_record *)table_value(&ranking->held, old.limit - 1);
	ranking_release(&old);
}

void ranking_offer(struct ranking *ranking, const struct slow_record *entry)
{
	if (ranking->last.id && compare_entries(entry, &ranking->last) >= 0)
		return;
	hold(ranking, entry);
	if (ranking->copies >= 2 * ranking->limit + SPARE_ENTRIES)
		clear_out(ranking);
}

const struct slow_record *ranking_sorted(struct ranking *ranking, size_t *count)
{
	clear_out(ranking);
	*count = ranking->held.count;
	return (const struct slow_record *)ranking->held.values;
}

void ranking_release(struct ranking *ranking)
{
	table_release(&ranking->held);
	arena_release(&ranking->memory);
}
