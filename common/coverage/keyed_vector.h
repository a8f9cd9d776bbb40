/*
 * A vector whose items are summed by key. Adding vectors in any order and grouping gives the same
 * vector once it is tidy, which is what makes the merge of coverage ignore the order of shards.
 */
#ifndef COVERAGE_KEYED_VECTOR_H
#define COVERAGE_KEYED_VECTOR_H

#include <stddef.h>

#include "base/alloc.h"

struct keyed_vector {
	void *items;
	size_t count, room;
	size_t tidy_count; /* The count when it was last tidied. */
};

/* All zeros is empty. VECTOR_PUSH() applies; the functions below take the member any. */
#define KEYED_VECTOR(type)                  \
	union {                             \
		struct keyed_vector any;    \
		struct {                    \
			type *items;        \
			size_t count, room; \
		};                          \
	}

struct keyed_vector_kind {
	size_t size;
	int (*compare)(const void *a, const void *b);
	/* Adds from to an item with the same key, and takes over whatever from owns. */
	void (*combine)(void *into, void *from);
};

/* Sorts the items and leaves one for each key. */
void keyed_vector_tidy(struct keyed_vector *vector, const struct keyed_vector_kind *kind);

/* The end of move_items(), once the first alike items are combined. */
void keyed_vector_move_tail(struct keyed_vector *into, struct keyed_vector *from, size_t alike,
			    const struct keyed_vector_kind *kind);

/*
 * Moves the items of from, which keeps its memory, to into. Every line that is read passes here; it
 * is inline so that the kind's functions can be too.
 */
static inline __attribute__((always_inline)) void move_items(struct keyed_vector *into,
							     struct keyed_vector *from,
							     const struct keyed_vector_kind *kind)
{
	size_t alike = 0, most = MIN(into->count, from->count);
	char *ours = into->items, *theirs = from->items;

	/* Shards of one build list the same keys in the same order, so this is usually all. */
	for (; alike < most && kind->compare(ours, theirs) == 0; alike++) {
		kind->combine(ours, theirs);
		ours += kind->size;
		theirs += kind->size;
	}
	keyed_vector_move_tail(into, from, alike, kind);
}

#endif
