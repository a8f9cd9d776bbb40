/* Watches a stream's cases go by, and keeps the files that slow-tally reads and writes. */
#ifndef TIMING_SLOW_TALLY_H
#define TIMING_SLOW_TALLY_H

#include "stream/stage.h"
#include "timing/compare.h"
#include "timing/ranking.h"

struct slow_options {
	struct slow_rules rules;
	int64_t top;
	bool gated; /* A comparison that cannot be made is then an error. */
	bool clean_durations, allow_unmatched, allow_empty;
	/* Each may be NULL. */
	const char *baseline, *save_baseline, *save_durations, *benchmark, *ids, *root;
};

struct slow_results {
	const struct slow_record *slowest, *slower;
	size_t slowest_count, slower_count;
	int64_t compared; /* Passes that were held against the baseline. */
};

struct slow_tally;

/* Reads the files that options name. Here and below, whatever goes wrong becomes a problem. */
struct slow_tally *slow_tally_new(struct stage *stage, const struct slow_options *options);
void slow_tally_free(struct slow_tally *tally);

/* Reads the records of path, and passes them all on. */
void slow_tally_read(struct slow_tally *tally, const char *path);

/* Writes the files. The results live as long as the tally. */
struct slow_results slow_tally_finish(struct slow_tally *tally);

#endif
