/* Finds out what this machine can run. */
#ifndef PROBE_PROBE_H
#define PROBE_PROBE_H

#include "probe/capability.h"
#include "process/pattern.h"

#define PROBE_TIMEOUT_SECONDS 10
#define PROBE_MAX_CUSTOM 256

/* A shell command that decides a capability, in place of any built-in probe of that name. */
struct custom_probe {
	char name[CAPABILITY_MAX_NAME_BYTES + 1];
	const char *command;
	struct patterns pass; /* If there are any, they decide and the exit status does not. */
	struct patterns fail;
};

struct probing {
	struct texts names; /* The capabilities wanted; none means all. */
	struct custom_probe *customs;
	size_t custom_count;
	int64_t timeout_ms;
};

bool probing_wants(const struct probing *probing, const char *name);

/* NULL if there is none of that name. */
struct custom_probe *probing_custom(const struct probing *probing, const char *name);

/* Runs the probes side by side. Every name that is wanted gets a record, known or not. */
void probe_machine(const struct probing *probing, struct capabilities *found);

/* Is name absent only because nothing looked for it, as after a typing error? If so, says that. */
bool probe_is_unknown(const struct capabilities *found, const char *name, struct buf *warning);

#endif
