/* Adds the runs of one history to another, so that copies that grew apart become one again. */
#ifndef HISTORY_JOIN_H
#define HISTORY_JOIN_H

#include <stdint.h>

#include "base/error.h"
#include "base/text.h"

/*
 * Adds the others to the history at path, which is made if need be, and then keeps keep_days of it,
 * or all for 0. The others are only read. On failure the history is as it was.
 */
int join_histories(const char *path, struct texts others, int64_t keep_days, struct error *err);

#endif
