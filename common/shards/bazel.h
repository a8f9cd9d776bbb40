/* The folders in which Bazel keeps the reports of a target's shards and tries. */
#ifndef SHARDS_BAZEL_H
#define SHARDS_BAZEL_H

#include "base/buf.h"
#include "stream/records_reports.h"

/* The start of shard_G_of_N, and the folder of the tries before the last. */
#define BAZEL_SHARD_PREFIX "shard_"
#define BAZEL_TRIES_FOLDER "test_attempts"

/* Is it a shard of a Bazel target, each of which has a set of its own? */
bool bazel_is_shard(const struct report_record *report);

/* Is it one of Bazel's test_attempts, which failed and were followed by another? */
bool bazel_is_try(const struct report_record *report);

/* Adds what a try has in common with the report of its last try. False for any other report. */
bool bazel_add_target(struct buf *out, const struct report_record *report);

#endif
