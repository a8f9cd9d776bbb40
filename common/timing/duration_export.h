/* Gathers a run's times by node id, or by a test's own id where it can have none, for a
 * .test_durations file. */
#ifndef TIMING_DURATION_EXPORT_H
#define TIMING_DURATION_EXPORT_H

#include "timing/duration_file.h"
#include "timing/node_ids.h"

struct duration_export {
	struct node_ids *ids;	/* Borrowed. */
	struct table times;	/* By node id. */
	struct table grouped;	/* Those of the run's ids that end in an xdist group, less it. */
	size_t matched;		/* Distinct tests of the run that have a node id. */
	struct table unmatched; /* The ids of those that have none. */
	struct buf id;
};

void duration_export_init(struct duration_export *export, struct node_ids *ids);
void duration_export_release(struct duration_export *export);

/* Keeps the longest execution of each test, whatever its status. */
void duration_export_add_case(struct duration_export *export, const struct case_record *execution);

/*
 * The take() of a struct duration_sink whose context is a struct duration_export. After the last
 * case, it adds the earlier times of tests that the run lacks.
 */
void duration_export_add_earlier(const char *id, double seconds, void *context);

int duration_export_save(const struct duration_export *export, const char *path, struct error *err);

#endif
