/* A run's reports, summed by configuration and by shard. The counts are of executions. */
#ifndef RENDER_TOTALS_H
#define RENDER_TOTALS_H

#include "base/table.h"
#include "shards/shard_list.h"
#include "stream/records_reports.h"

struct config_total {
	const char *name;
	int64_t passed, failed, skipped, micros;
	bool damaged; /* A report was cut off, or its run did not finish. */
	struct shard_list shards;
};

/* All zeros is empty. */
struct totals {
	/* Those with failures first, then by name; until totals_finish(), as they came. */
	VECTOR(struct config_total) configs;
	bool sharded; /* At least one of them is. */
	struct table names;
};

void totals_add(struct totals *totals, const struct report_record *report);
void totals_finish(struct totals *totals);
void totals_release(struct totals *totals);

/* Is there more than one part to compare? */
bool totals_worth_showing(const struct totals *totals);

/* Does a list of distinct names hold exactly the configurations that reported? */
bool totals_are_all_in(const struct totals *totals, struct texts configs);

/* NULL unless at least two shards reported and they took any time. */
const struct shard_total *config_slowest_shard(const struct config_total *config);

/* The mean time of the shards that reported, of which there must be one. */
double config_mean_shard_micros(const struct config_total *config);

#endif
