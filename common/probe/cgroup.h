/* The limits that control groups, of either version, put on this process. */
#ifndef PROBE_CGROUP_H
#define PROBE_CGROUP_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buf.h"

#define CGROUP_UNLIMITED INT64_MAX

struct cgroup_limits {
	int64_t cpus; /* The quota, rounded up. */
	int64_t memory_bytes;
};

/* The tightest of the process's groups and those above. */
struct cgroup_limits cgroup_limits(void);

/* Adds a file's bytes to text, which is empty. False if there is no such file. */
typedef bool cgroup_read_fn(const char *path, struct buf *text, void *context);

/* The same, with /proc and /sys as read shows them. */
struct cgroup_limits cgroup_limits_from(cgroup_read_fn *read, void *context);

#endif
