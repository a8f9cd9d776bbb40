/* Time, always in UTC. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buf.h"

/* Milliseconds from an arbitrary start, never going back. */
int64_t clock_monotonic_ms(void);

void clock_sleep_ms(int64_t ms);

/*
 * Seconds since 1970 from "2026-01-10", "2026-01-10T14:59:22Z", or that with a fraction, an offset
 * or no zone. False for NULL and anything else.
 */
bool clock_parse(const char *text, int64_t *seconds);

/* Adds "2026-01-10T14:59:22Z". */
void clock_add(struct buf *out, int64_t seconds);

/* Adds "2026-01-10". */
void clock_add_date(struct buf *out, int64_t seconds);

#endif
