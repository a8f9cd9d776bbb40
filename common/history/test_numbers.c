#include "history/test_numbers.h"

/* A block is a series of strings, each opening with one of these and ending in a NUL. */
#define TAG_SCOPE 'S'
#define TAG_TEST 'T'
#define TAG_VACANT '-'

void test_numbers_release(struct test_numbers *numbers)
{
	free(numbers->tests.items);
	free(numbers->numbers.items);
	test_set_release(&numbers->changed_blocks);
}

static void assign(struct test_numbers *numbers, size_t number, size_t test)
{
	if (number == numbers->tests.count)
		(void)VECTOR_PUSH(numbers->tests);
	while (numbers->numbers.count <= test)
		(void)VECTOR_PUSH(numbers->numbers);
	numbers->tests.items[number] = (uint32_t)test;
	numbers->numbers.items[test] = (uint32_t)number + 1;
}

uint32_t test_numbers_enter_one(struct test_numbers *numbers, size_t test)
{
	if (test_numbers_number(numbers, test) == TEST_NUMBERS_NONE) {
		while (test_numbers_test(numbers, numbers->taken) != TEST_NUMBERS_NONE)
			numbers->taken++;
		assign(numbers, numbers->taken, test);
		test_set_add(&numbers->changed_blocks, numbers->taken / TEST_NUMBERS_BLOCK_TESTS);
	}
	return test_numbers_number(numbers, test);
}

void test_numbers_enter(struct test_numbers *numbers, size_t count)
{
	for (size_t test = 0; test < count; test++)
		test_numbers_enter_one(numbers, test);
}

void test_numbers_vacate(struct test_numbers *numbers, const struct test_set *used, size_t spared)
{
	for (size_t number = 0; number < numbers->tests.count; number++) {
		uint32_t test = numbers->tests.items[number];

		if (test == TEST_NUMBERS_NONE || test < spared || test_set_has(used, number))
			continue;
		numbers->tests.items[number] = TEST_NUMBERS_NONE;
		numbers->numbers.items[test] = 0;
		numbers->taken = MIN(numbers->taken, number);
		test_set_add(&numbers->changed_blocks, number / TEST_NUMBERS_BLOCK_TESTS);
	}
}

static void add_entry(struct buf *out, char tag, const char *text)
{
	buf_putc(out, tag);
	buf_add(out, text, strlen(text) + 1);
}

void test_numbers_add_block(const struct test_numbers *numbers, size_t block, struct buf *out)
{
	size_t end = MIN((block + 1) * TEST_NUMBERS_BLOCK_TESTS, numbers->tests.count);
	const char *scope = NULL;

	for (size_t number = block * TEST_NUMBERS_BLOCK_TESTS; number < end; number++) {
		struct test_name name;

		if (numbers->tests.items[number] == TEST_NUMBERS_NONE) {
			add_entry(out, TAG_VACANT, "");
			continue;
		}
		name = test_index_name(numbers->index, numbers->tests.items[number]);
		if (name.scope != scope)
			add_entry(out, TAG_SCOPE, name.scope);
		scope = name.scope;
		add_entry(out, TAG_TEST, name.name);
	}
}

static bool take_test(struct test_numbers *numbers, size_t scope, const char *name)
{
	size_t test = test_index_add(numbers->index, scope, name);

	if (test_numbers_number(numbers, test) != TEST_NUMBERS_NONE)
		return false;
	assign(numbers, numbers->tests.count, test);
	return true;
}

bool test_numbers_take_block(struct test_numbers *numbers, const struct buf *stored)
{
	size_t first = numbers->tests.count, scope = SIZE_MAX;

	if (first % TEST_NUMBERS_BLOCK_TESTS || !stored->len || stored->data[stored->len - 1])
		return false;
	for (const char *at = stored->data; at < stored->data + stored->len; at += strlen(at) + 1) {
		if (*at == TAG_SCOPE)
			scope = test_index_add_scope(numbers->index, at + 1);
		else if (*at == TAG_VACANT)
			*VECTOR_PUSH(numbers->tests) = TEST_NUMBERS_NONE;
		else if (*at != TAG_TEST || scope == SIZE_MAX || !take_test(numbers, scope, at + 1))
			return false;
	}
	return numbers->tests.count > first &&
	       numbers->tests.count - first <= TEST_NUMBERS_BLOCK_TESTS;
}
