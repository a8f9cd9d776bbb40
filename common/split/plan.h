/* A plan: which tests each shard runs. */
#ifndef SPLIT_PLAN_H
#define SPLIT_PLAN_H

#include "base/error.h"
#include "split/units.h"
#include "stream/records_durations.h"

/* GitHub refuses a matrix of more jobs. */
#define SPLIT_MAX_MATRIX_JOBS 256

struct split_plan {
	struct shard_record *shards;
	size_t count;
	struct arena memory;
};

/* The plan borrows the ids of units. */
void split_plan_init(struct split_plan *plan, const struct split_units *units, size_t shards);

/* Gives it a name, which it borrows, and which its hash then covers too. */
void split_plan_name(struct split_plan *plan, const char *name);

void split_plan_release(struct split_plan *plan);

/* Writes the shard records, between markers, to a file. */
int split_plan_save(const struct split_plan *plan, const char *path, struct error *err);

/* Adds a value for strategy.matrix, as one line with no newline. */
void split_plan_add_matrix(struct buf *out, const struct split_plan *plan);

/* Adds a list for one axis of a matrix: "NAME:G/N" for each shard of a plan with a name. */
void split_plan_add_axis(struct buf *out, const struct split_plan *plan);

#endif
