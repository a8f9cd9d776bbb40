/*
 * V8's branches. It lists a range of the source only where the count differs from that of the range
 * around it, so each shard has a list of its own, and what one leaves out may well have run.
 * Lists are matched by range in Istanbul's JSON and by line in LCOV. A branch that a shard does not
 * list was taken there if the code around it ran.
 */
#ifndef COVERAGE_REGIONS_H
#define COVERAGE_REGIONS_H

#include "coverage/file.h"

/* Past this product of a file's ranges and its unlike accounts, only listed ranges count as run. */
#define COV_MAX_REGION_STEPS 100000000

/* What V8's converters call the one function of a file that was never loaded. */
#define COV_NEVER_LOADED "(empty-report)"

extern const struct keyed_vector_kind cov_region_kind;

/* Marks the regions of file as one report's account. */
void cov_regions_seal(struct cov_file *file);

/* Leaves one account that says what all did, and adds its branches to the file's. */
void cov_regions_settle(struct cov_file *file);

#endif
