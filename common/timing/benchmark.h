/* Each flavor's total time and count, as github-action-benchmark reads them. */
#ifndef TIMING_BENCHMARK_H
#define TIMING_BENCHMARK_H

#include "timing/rules.h"

/* Adds the JSON, less flavors that are exempt, incomplete or empty; nothing if all of them are. */
void benchmark_add(struct buf *out, const struct flavors *flavors, const struct slow_rules *rules);

#endif
