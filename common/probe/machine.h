/* What the kernel says of this machine. Each call fills a zeroed finding. */
#ifndef PROBE_MACHINE_H
#define PROBE_MACHINE_H

#include "base/number.h"

/* What a probe found out. The caller releases text. */
struct finding {
	bool present;
	struct maybe_int count;
	struct buf text; /* The value if it is present, else the reason. */
};

void machine_cpus(struct finding *finding);
void machine_memory(struct finding *finding);

/* These two try it in a child, since sysctls, seccomp and capabilities all have a say. */
void machine_perf(struct finding *finding);
void machine_ptrace(struct finding *finding);

#endif
