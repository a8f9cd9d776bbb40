/* Allocation that cannot fail: when memory runs out, the process says so and exits as incomplete.
 */
#ifndef BASE_ALLOC_H
#define BASE_ALLOC_H

#include <stddef.h>

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define NEVER_NULL __attribute__((returns_nonnull))

#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

/* -1, 0 or 1, for sorting. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

_Noreturn void out_of_memory(void);

NEVER_NULL void *xmalloc(size_t bytes);
NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *old, size_t count, size_t size);
NEVER_NULL char *xstrndup(const char *text, size_t len);
NEVER_NULL PRINTF_LIKE(1, 2) char *xasprintf(const char *format, ...);

/* Gives NULL for NULL, so that an unknown value stays unknown. */
char *xstrdup(const char *text);

/* qsort() that accepts the NULL of an empty array. */
void sort_array(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* A growing array. All zeros is empty; free(vector.items) releases it. */
#define VECTOR(type)          \
	struct {              \
		type *items;  \
		size_t count; \
		size_t room;  \
	}

/* Appends a zeroed item and gives its address, which holds until the next push. */
#define VECTOR_PUSH(vector)                                                             \
	((vector).items = vector_extend((vector).items, (vector).count, &(vector).room, \
					sizeof(*(vector).items)),                       \
	 &(vector).items[(vector).count++])

#define VECTOR_SORT(vector, compare) \
	sort_array((vector).items, (vector).count, sizeof(*(vector).items), compare)

/*
 * Sets at to the first index for which is_before, a condition on at, is false, or else to the
 * count. The vector is sorted so that the items for which it is true come first.
 */
#define VECTOR_BISECT(at, vector, is_before)              \
	do {                                              \
		size_t low_ = 0, high_ = (vector).count;  \
                                                          \
		while (low_ < high_) {                    \
			(at) = low_ + (high_ - low_) / 2; \
			if (is_before)                    \
				low_ = (at) + 1;          \
			else                              \
				high_ = (at);             \
		}                                         \
		(at) = low_;                              \
	} while (0)

NEVER_NULL void *vector_extend(void *items, size_t count, size_t *room, size_t size);

#endif
