/*
 * Configurations as a baseline knows them, and whether all of each one's evidence arrived. A
 * flavor's name is the configuration's, less everything up to "test-results-".
 */
#ifndef TIMING_FLAVORS_H
#define TIMING_FLAVORS_H

#include "base/table.h"
#include "shards/shard_list.h"
#include "stream/records_reports.h"
#include "stream/records_stream.h"

/* The flavor of cases that have no configuration. */
#define FLAVOR_UNKNOWN "unknown"

struct flavor {
	const char *name;
	const char *config; /* The first, in strcmp() order, that has this flavor; may be NULL. */
	size_t index;	    /* From 0, in order of appearance. */
	int64_t cases, unskipped, micros;
	struct shard_list shards;
	bool damaged;
};

/* All zeros is empty. */
struct flavors {
	struct table by_name;
	struct arena memory;
	struct flavor *latest; /* Cases come in long runs of one configuration. */
	struct buf latest_config;
	bool all_damaged; /* Evidence was lost, and nobody knows whose. */
	bool job_failed;
};

void flavors_release(struct flavors *flavors);

/* These take the run being judged, and nothing superseded. A flavor lives as long as flavors. */
const struct flavor *flavors_add_case(struct flavors *flavors, const struct case_record *execution);
void flavors_add_report(struct flavors *flavors, const struct report_record *report);
void flavors_add_problem(struct flavors *flavors, const struct problem_record *problem);

/* NULL if the run has no flavor of that name. */
const struct flavor *flavors_find(const struct flavors *flavors, const char *name, size_t len);

/* The flavors by name, and a last NULL. The caller frees the list. */
const struct flavor **flavors_sorted(const struct flavors *flavors);

bool flavor_is_complete(const struct flavors *flavors, const struct flavor *flavor);
bool flavors_are_complete(const struct flavors *flavors);

#endif
