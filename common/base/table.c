#include "base/table.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/os.h"

#define FIRST_SLOT_COUNT 16
#define HUGE_PAGE_BYTES ((size_t)2 * 1024 * 1024)

/* Open addressing. The hash is kept so that probing and growing never touch a key. */
struct table_slot {
	uint32_t hash;
	uint32_t entry_plus_one;
};

void table_release(struct table *table)
{
	free(table->slots);
	free(table->keys);
	free(table->values);
	arena_release(&table->key_memory);
	*table = (struct table){ .value_bytes = table->value_bytes };
}

/* A key's length is stored just before it. */
size_t table_key_len(const struct table *table, size_t entry)
{
	uint32_t len;

	memcpy(&len, table->keys[entry] - sizeof(len), sizeof(len));
	return len;
}

/* The slot that holds key, or the empty one where it belongs. */
static struct table_slot *probe(const struct table *table, uint32_t hash, const void *key,
				size_t len)
{
	for (size_t at = hash;; at++) {
		struct table_slot *slot = &table->slots[at & (table->slot_count - 1)];
		size_t entry = (size_t)slot->entry_plus_one - 1;

		if (!slot->entry_plus_one)
			return slot;
		if (slot->hash == hash && table_key_len(table, entry) == len &&
		    (!len || !memcmp(table->keys[entry], key, len)))
			return slot;
	}
}

size_t table_find(const struct table *table, const void *key, size_t len)
{
	if (!table->count)
		return TABLE_ABSENT;
	return (size_t)probe(table, (uint32_t)hash_secret(key, len), key, len)->entry_plus_one - 1;
}

/* Probes land anywhere, so on small pages each one in a large table would miss the TLB as well. */
static struct table_slot *new_slots(size_t count)
{
	size_t bytes = count * sizeof(struct table_slot);
	void *slots;

	if (bytes < HUGE_PAGE_BYTES)
		return xcalloc(count, sizeof(struct table_slot));
	if (posix_memalign(&slots, HUGE_PAGE_BYTES, bytes) != 0)
		out_of_memory();
	(void)madvise(slots, bytes, MADV_HUGEPAGE);
	return memset(slots, 0, bytes);
}

static void grow_slots(struct table *table)
{
	size_t count = table->slot_count ? 2 * table->slot_count : FIRST_SLOT_COUNT;
	struct table_slot *slots = new_slots(count);

	for (size_t i = 0; i < table->slot_count; i++) {
		size_t at = table->slots[i].hash;

		if (!table->slots[i].entry_plus_one)
			continue;
		while (slots[at & (count - 1)].entry_plus_one)
			at++;
		slots[at & (count - 1)] = table->slots[i];
	}
	free(table->slots);
	table->slots = slots;
	table->slot_count = count;
}

static void append_entry(struct table *table, const void *key, size_t len)
{
	uint32_t short_len = (uint32_t)len;
	char *copy;

	if (len > UINT32_MAX || table->count == UINT32_MAX - 1)
		out_of_memory();
	if (table->count == table->room) {
		table->room += table->room / 2 + 4;
		table->keys = xreallocarray(table->keys, table->room, sizeof(*table->keys));
		table->values = xreallocarray(table->values, table->room, table->value_bytes);
	}
	copy = arena_bytes(&table->key_memory, sizeof(short_len) + len + 1);
	memcpy(copy, &short_len, sizeof(short_len));
	copy += sizeof(short_len);
	if (len)
		memcpy(copy, key, len);
	copy[len] = '\0';
	table->keys[table->count] = copy;
	memset(table_value(table, table->count++), 0, table->value_bytes);
}

size_t table_add(struct table *table, const void *key, size_t len, bool *added)
{
	uint32_t hash = (uint32_t)hash_secret(key, len);
	struct table_slot *slot;

	if (table->count >= table->slot_count / 4 * 3)
		grow_slots(table);
	slot = probe(table, hash, key, len);
	if (added)
		*added = !slot->entry_plus_one;
	if (!slot->entry_plus_one) {
		append_entry(table, key, len);
		*slot = (struct table_slot){ hash, (uint32_t)table->count };
	}
	return slot->entry_plus_one - 1;
}

void *table_get_bytes(const struct table *table, const void *key, size_t len)
{
	size_t entry = table_find(table, key, len);

	return entry == TABLE_ABSENT ? NULL : table_value(table, entry);
}

void *table_put_bytes(struct table *table, const void *key, size_t len)
{
	return table_value(table, table_add(table, key, len, NULL));
}

void *table_get(const struct table *table, const char *key)
{
	return table_get_bytes(table, key, strlen(key));
}

void *table_put(struct table *table, const char *key)
{
	return table_put_bytes(table, key, strlen(key));
}

bool table_has(const struct table *table, const char *key)
{
	return table_find(table, key, strlen(key)) != TABLE_ABSENT;
}

bool table_insert(struct table *table, const char *key)
{
	bool added;

	table_add(table, key, strlen(key), &added);
	return added;
}

const char *table_intern(struct table *table, const char *key)
{
	return table_key(table, table_add(table, key, strlen(key), NULL));
}

struct keyed_entry {
	const char *key;
	size_t entry;
};

static int compare_keys(const void *left, const void *right)
{
	const struct keyed_entry *a = left, *b = right;
	int order = strcmp(a->key, b->key);

	return order ? order : COMPARE(a->entry, b->entry);
}

size_t *table_sorted(const struct table *table)
{
	struct keyed_entry *keyed = xcalloc(table->count, sizeof(*keyed));
	size_t *entries = xcalloc(table->count, sizeof(*entries));

	for (size_t i = 0; i < table->count; i++)
		keyed[i] = (struct keyed_entry){ table->keys[i], i };
	sort_array(keyed, table->count, sizeof(*keyed), compare_keys);
	for (size_t i = 0; i < table->count; i++)
		entries[i] = keyed[i].entry;
	free(keyed);
	return entries;
}
