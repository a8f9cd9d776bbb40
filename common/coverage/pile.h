/*
 * A vector whose items are summed by key. Adding piles in any order and grouping gives the same
 * pile once it is tidy, which is what makes the merge of coverage ignore the order of shards.
 */
#ifndef COVERAGE_PILE_H
#define COVERAGE_PILE_H

#include <stddef.h>

#include "base/alloc.h"

struct pile {
	void *items;
	size_t count, room;
	size_t tidy_count; /* The count when it was last tidied. */
};

/* All zeros is empty. VECTOR_PUSH() applies; the functions below take the member any. */
#define PILE(type)                          \
	union {                             \
		struct pile any;            \
		struct {                    \
			type *items;        \
			size_t count, room; \
		};                          \
	}

struct pile_kind {
	size_t size;
	int (*compare)(const void *a, const void *b);
	/* Adds from to an item with the same key, and takes over whatever from owns. */
	void (*combine)(void *into, void *from);
};

/* Sorts the items and leaves one for each key. */
void pile_tidy(struct pile *pile, const struct pile_kind *kind);

/* Moves the items of from, which keeps its memory, to into. */
void pile_move(struct pile *into, struct pile *from, const struct pile_kind *kind);

#endif
