/* Every process that descends from this one, daemons included. */
#ifndef PROCESS_DESCENDANTS_H
#define PROCESS_DESCENDANTS_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/alloc.h"

struct family {
	VECTOR(pid_t) strangers;
};

/*
 * From now on orphans become this process's children, so none gets out of sight. Children that it
 * already has, as `exec` and `> >(tee log)` leave them, are strangers and are never signalled.
 */
void family_init(struct family *family);
void family_release(struct family *family);

/*
 * Signals a process group, unless that is 0, and then each living descendant outside it. Tells
 * whether there was anybody; the signal 0 only asks.
 */
bool family_signal(const struct family *family, pid_t group, int signal_number);

/* Kills and reaps all of them, but does not wait long for one that is stuck in a driver. */
void family_kill(const struct family *family);

#endif
