#include "tally/catalog.h"

/* A block is a series of strings, each opening with one of these and ending in a NUL. */
#define TAG_SCOPE 'S'
#define TAG_TEST 'T'
#define TAG_VACANT '-'

void catalog_release(struct catalog *catalog)
{
	free(catalog->tests.items);
	free(catalog->numbers.items);
	test_set_release(&catalog->changed_blocks);
}

static void assign(struct catalog *catalog, size_t number, size_t test)
{
	if (number == catalog->tests.count)
		(void)VECTOR_PUSH(catalog->tests);
	while (catalog->numbers.count <= test)
		(void)VECTOR_PUSH(catalog->numbers);
	catalog->tests.items[number] = (uint32_t)test;
	catalog->numbers.items[test] = (uint32_t)number + 1;
}

void catalog_enter(struct catalog *catalog, size_t count)
{
	size_t vacant = 0;

	for (size_t test = 0; test < count; test++) {
		if (catalog_number(catalog, test) != CATALOG_NONE)
			continue;
		while (catalog_test(catalog, vacant) != CATALOG_NONE)
			vacant++;
		assign(catalog, vacant, test);
		test_set_add(&catalog->changed_blocks, vacant / CATALOG_BLOCK_TESTS);
	}
}

void catalog_vacate(struct catalog *catalog, const struct test_set *used, size_t spared)
{
	for (size_t number = 0; number < catalog->tests.count; number++) {
		uint32_t test = catalog->tests.items[number];

		if (test == CATALOG_NONE || test < spared || test_set_has(used, number))
			continue;
		catalog->tests.items[number] = CATALOG_NONE;
		catalog->numbers.items[test] = 0;
		test_set_add(&catalog->changed_blocks, number / CATALOG_BLOCK_TESTS);
	}
}

static void add_entry(struct buf *out, char tag, const char *text)
{
	buf_putc(out, tag);
	buf_add(out, text, strlen(text) + 1);
}

void catalog_add_block(const struct catalog *catalog, size_t block, struct buf *out)
{
	size_t end = MIN((block + 1) * CATALOG_BLOCK_TESTS, catalog->tests.count);
	const char *scope = NULL;

	for (size_t number = block * CATALOG_BLOCK_TESTS; number < end; number++) {
		struct test_name name;

		if (catalog->tests.items[number] == CATALOG_NONE) {
			add_entry(out, TAG_VACANT, "");
			continue;
		}
		name = roster_name(catalog->roster, catalog->tests.items[number]);
		if (name.scope != scope)
			add_entry(out, TAG_SCOPE, name.scope);
		scope = name.scope;
		add_entry(out, TAG_TEST, name.name);
	}
}

static bool take_test(struct catalog *catalog, size_t scope, const char *name)
{
	size_t test = roster_add(catalog->roster, scope, name);

	if (catalog_number(catalog, test) != CATALOG_NONE)
		return false;
	assign(catalog, catalog->tests.count, test);
	return true;
}

bool catalog_take_block(struct catalog *catalog, const struct buf *stored)
{
	size_t first = catalog->tests.count, scope = SIZE_MAX;

	if (first % CATALOG_BLOCK_TESTS || !stored->len || stored->data[stored->len - 1])
		return false;
	for (const char *at = stored->data; at < stored->data + stored->len; at += strlen(at) + 1) {
		if (*at == TAG_SCOPE)
			scope = roster_add_scope(catalog->roster, at + 1);
		else if (*at == TAG_VACANT)
			*VECTOR_PUSH(catalog->tests) = CATALOG_NONE;
		else if (*at != TAG_TEST || scope == SIZE_MAX || !take_test(catalog, scope, at + 1))
			return false;
	}
	return catalog->tests.count > first && catalog->tests.count - first <= CATALOG_BLOCK_TESTS;
}
