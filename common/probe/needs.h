/* Whether this machine can run a command. */
#ifndef PROBE_NEEDS_H
#define PROBE_NEEDS_H

#include "base/error.h"
#include "base/text.h"

/*
 * Gives 1 if every need is met; 0, and adds the reason to why; or -1. The needs must be valid for
 * need_parse(). They are held against the records in path, else in the file that the environment
 * names, else against fresh probes. A path is also handed on to the pytest plugin. The first
 * name that nothing probes for is told of in warning.
 */
int needs_check(struct texts texts, const char *path, struct buf *why, struct buf *warning,
		struct error *err);

#endif
