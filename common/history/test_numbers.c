#include "history/test_numbers.h"

/* A block is a series of strings, each opening with one of these and ending in a NUL. */
#define TAG_SCOPE 'S'
#define TAG_TEST 'T'
#define TAG_VACANT '-'

void numbering_release(struct numbering *numbering)
{
	free(numbering->tests.items);
	free(numbering->numbers.items);
	test_set_release(&numbering->changed_blocks);
}

static void assign(struct numbering *numbering, size_t number, size_t test)
{
	if (number == numbering->tests.count)
		(void)VECTOR_PUSH(numbering->tests);
	while (numbering->numbers.count <= test)
		(void)VECTOR_PUSH(numbering->numbers);
	numbering->tests.items[number] = (uint32_t)test;
	numbering->numbers.items[test] = (uint32_t)number + 1;
}

void numbering_enter(struct numbering *numbering, size_t count)
{
	size_t vacant = 0;

	for (size_t test = 0; test < count; test++) {
		if (numbering_number(numbering, test) != NUMBERING_NONE)
			continue;
		while (numbering_test(numbering, vacant) != NUMBERING_NONE)
			vacant++;
		assign(numbering, vacant, test);
		test_set_add(&numbering->changed_blocks, vacant / NUMBERING_BLOCK_TESTS);
	}
}

void numbering_vacate(struct numbering *numbering, const struct test_set *used, size_t spared)
{
	for (size_t number = 0; number < numbering->tests.count; number++) {
		uint32_t test = numbering->tests.items[number];

		if (test == NUMBERING_NONE || test < spared || test_set_has(used, number))
			continue;
		numbering->tests.items[number] = NUMBERING_NONE;
		numbering->numbers.items[test] = 0;
		test_set_add(&numbering->changed_blocks, number / NUMBERING_BLOCK_TESTS);
	}
}

static void add_entry(struct buf *out, char tag, const char *text)
{
	buf_putc(out, tag);
	buf_add(out, text, strlen(text) + 1);
}

void numbering_add_block(const struct numbering *numbering, size_t block, struct buf *out)
{
	size_t end = MIN((block + 1) * NUMBERING_BLOCK_TESTS, numbering->tests.count);
	const char *scope = NULL;

	for (size_t number = block * NUMBERING_BLOCK_TESTS; number < end; number++) {
		struct test_name name;

		if (numbering->tests.items[number] == NUMBERING_NONE) {
			add_entry(out, TAG_VACANT, "");
			continue;
		}
		name = roster_name(numbering->roster, numbering->tests.items[number]);
		if (name.scope != scope)
			add_entry(out, TAG_SCOPE, name.scope);
		scope = name.scope;
		add_entry(out, TAG_TEST, name.name);
	}
}

static bool take_test(struct numbering *numbering, size_t scope, const char *name)
{
	size_t test = roster_add(numbering->roster, scope, name);

	if (numbering_number(numbering, test) != NUMBERING_NONE)
		return false;
	assign(numbering, numbering->tests.count, test);
	return true;
}

bool numbering_take_block(struct numbering *numbering, const struct buf *stored)
{
	size_t first = numbering->tests.count, scope = SIZE_MAX;

	if (first % NUMBERING_BLOCK_TESTS || !stored->len || stored->data[stored->len - 1])
		return false;
	for (const char *at = stored->data; at < stored->data + stored->len; at += strlen(at) + 1) {
		if (*at == TAG_SCOPE)
			scope = roster_add_scope(numbering->roster, at + 1);
		else if (*at == TAG_VACANT)
			*VECTOR_PUSH(numbering->tests) = NUMBERING_NONE;
		else if (*at != TAG_TEST || scope == SIZE_MAX ||
			 !take_test(numbering, scope, at + 1))
			return false;
	}
	return numbering->tests.count > first &&
	       numbering->tests.count - first <= NUMBERING_BLOCK_TESTS;
}
