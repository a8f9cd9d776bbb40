/*
 * A hash table from byte strings to values of one size. Entries are numbered from 0 in the order
 * in which they were added, so walking a table never depends on the hash. None is ever removed.
 */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/arena.h"

struct table {
	size_t value_bytes;
	size_t count;

	struct table_slot *slots;
	size_t slot_count;
	const char **keys;
	char *values;
	size_t room;
	struct arena key_memory;
};

/* All zeros is a set: an empty table with no values. */
#define TABLE_INIT(value_type)                    \
	{                                         \
		.value_bytes = sizeof(value_type) \
	}

#define TABLE_ABSENT SIZE_MAX

/* Leaves the table empty and usable. */
void table_release(struct table *table);

/* The number of key's entry, or TABLE_ABSENT. */
size_t table_find(const struct table *table, const void *key, size_t len);

/* The same, adding a copy of key with a zeroed value if need be. added may be NULL. */
size_t table_add(struct table *table, const void *key, size_t len, bool *added);

/* The key, with a NUL after it, lives as long as the table. */
static inline const char *table_key(const struct table *table, size_t entry)
{
	return table->keys[entry];
}

size_t table_key_len(const struct table *table, size_t entry);

/* A value's address holds until the next addition. */
static inline void *table_value(const struct table *table, size_t entry)
{
	return table->values + entry * table->value_bytes;
}

/* The value of key. The first gives NULL for an absent key, and the second adds it. */
void *table_get_bytes(const struct table *table, const void *key, size_t len);
void *table_put_bytes(struct table *table, const void *key, size_t len);

/* The same for keys that are strings. */
void *table_get(const struct table *table, const char *key);
void *table_put(struct table *table, const char *key);
bool table_has(const struct table *table, const char *key);

/* Adds key and tells whether it was new. */
bool table_insert(struct table *table, const char *key);

/* Adds key and gives the table's copy, so that equal strings have equal addresses. */
const char *table_intern(struct table *table, const char *key);

/* The entries' numbers in the strcmp() order of their keys. The caller frees them. */
size_t *table_sorted(const struct table *table);

#endif
