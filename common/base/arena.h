/* Memory for many small things that die together. Addresses hold until a reset or the release. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stddef.h>

#include "base/alloc.h"

/* All zeros is empty. */
struct arena {
	struct arena_block *newest;
	char *next;
	size_t left;
};

void arena_release(struct arena *arena);

/* Forgets everything but keeps a block, so that reuse costs no allocation. */
void arena_reset(struct arena *arena);

/* Zeroed, and aligned for any field of a record. */
NEVER_NULL void *arena_alloc(struct arena *arena, size_t bytes);

/* Neither zeroed nor aligned. */
NEVER_NULL char *arena_bytes(struct arena *arena, size_t bytes);

/* Copies len bytes and adds a NUL. */
NEVER_NULL char *arena_strndup(struct arena *arena, const char *text, size_t len);

/* Gives NULL for NULL. */
char *arena_strdup(struct arena *arena, const char *text);

#endif
