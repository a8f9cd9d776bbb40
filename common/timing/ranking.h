/* The few greatest of many named values, in memory that does not grow with their number. */
#ifndef TIMING_RANKING_H
#define TIMING_RANKING_H

#include "base/table.h"
#include "stream/records_durations.h"

/* Set limit and leave the rest zero. */
struct ranking {
	size_t limit;
	struct table held;
	struct arena memory;
	size_t copies;
	struct slow_record last; /* Once limit ids are known, an entry must beat this. */
};

/* False if an offer of that many seconds is sure to be turned down. */
static inline bool ranking_wants(const struct ranking *ranking, double seconds)
{
	return ranking->limit && seconds >= ranking->last.seconds.value;
}

/* Copies entry, which has an id and seconds. Of one id, the entry with most seconds is kept. */
void ranking_offer(struct ranking *ranking, const struct slow_record *entry);

/* At most limit entries, by falling seconds and then by id. They live until the next offer. */
const struct slow_record *ranking_sorted(struct ranking *ranking, size_t *count);

void ranking_release(struct ranking *ranking);

#endif
