/* The limits that control groups, of either version, put on this process. */
#ifndef PROCESS_CGROUP_H
#define PROCESS_CGROUP_H

#include <stdint.h>

#define CGROUP_UNLIMITED INT64_MAX

struct cgroup_limits {
	int64_t cpus; /* The quota, rounded up. */
	int64_t memory_bytes;
};

/* The tightest of the process's groups and those above. /proc and /sys are under root, often "". */
struct cgroup_limits cgroup_limits(const char *root);

#endif
