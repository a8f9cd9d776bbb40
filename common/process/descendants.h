/* Every process that descends from this one, daemons included. */
#ifndef PROCESS_DESCENDANTS_H
#define PROCESS_DESCENDANTS_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/alloc.h"
#include "base/text.h"

struct descendants {
	VECTOR(pid_t) strangers;
};

/*
 * From now on orphans become this process's children, so none gets out of sight. Children that it
 * already has, as `exec` and `> >(tee log)` leave them, are strangers and are never signalled.
 */
void descendants_init(struct descendants *descendants);
void descendants_release(struct descendants *descendants);

/*
 * Signals a process group, unless that is 0, and then each living descendant outside it. Tells
 * whether there was anybody; the signal 0 only asks.
 */
bool descendants_signal(const struct descendants *descendants, pid_t group, int signal_number);

/* Adds a line for each that was started with all those variables: their values, blanks between. */
void descendants_add_variables(const struct descendants *descendants, struct texts names,
			       struct buf *out);

/* Kills and reaps all of them, but does not wait long for one that is stuck in a driver. */
void descendants_kill(const struct descendants *descendants);

#endif
