/* The folder that a workflow's job uploads, and the names that tell it from those of other jobs. */
#ifndef RUNNER_BUNDLE_H
#define RUNNER_BUNDLE_H

#include "base/error.h"
#include "runner/job_report.h"

/* Of the configuration's part of an artifact's name. */
#define BUNDLE_MAX_NAME_BYTES 120

/*
 * Adds to config the values of a job's matrix, which is JSON, but not those that tell its shard.
 * shard is G/N, or NULL.
 */
int bundle_add_matrix(struct buf *config, const char *matrix, const char *shard, struct error *err);

/* Adds a name that no other configuration, shard or attempt has, and that --reports selects. */
void bundle_add_name(struct buf *out, const struct job_report_marks *marks, int64_t attempt);

/* Copies a file, or all in a folder, to the same path below the bundle. Nothing there is no error.
 */
int bundle_attach(const char *bundle, const char *path, struct error *err);

#endif
