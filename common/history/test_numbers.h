/* The numbers that a history gives to tests. They last from run to run, unlike those of a test
 * index. */
#ifndef HISTORY_TEST_NUMBERS_H
#define HISTORY_TEST_NUMBERS_H

#include "history/test_set.h"
#include "verdict/test_index.h"

/* Names are stored in blocks of this many numbers. */
#define TEST_NUMBERS_BLOCK_TESTS 1024
#define TEST_NUMBERS_NONE UINT32_MAX

/* Set index, which is borrowed, and leave the rest zero. */
struct test_numbers {
	struct test_index *index;
	VECTOR(uint32_t) tests;	  /* By number: the test in the test index, or TEST_NUMBERS_NONE. */
	VECTOR(uint32_t) numbers; /* The other way, plus one. */
	struct test_set changed_blocks;
	size_t taken; /* No number below this is vacant. */
};

void test_numbers_release(struct test_numbers *numbers);

/* TEST_NUMBERS_NONE for a test of the test index that has no number. */
static inline uint32_t test_numbers_number(const struct test_numbers *numbers, size_t test)
{
	return (test < numbers->numbers.count ? numbers->numbers.items[test] : 0) - 1;
}

/* TEST_NUMBERS_NONE for a number that is vacant. */
static inline uint32_t test_numbers_test(const struct test_numbers *numbers, size_t number)
{
	return number < numbers->tests.count ? numbers->tests.items[number] : TEST_NUMBERS_NONE;
}

/* Gives a number, a vacant one if there is any, to each of the test index's first count tests. */
void test_numbers_enter(struct test_numbers *numbers, size_t count);

/* The same for one test, whose number it gives. */
uint32_t test_numbers_enter_one(struct test_numbers *numbers, size_t test);

/* Vacates the numbers that are not in used, except those of the test index's first spared tests. */
void test_numbers_vacate(struct test_numbers *numbers, const struct test_set *used, size_t spared);

/* Adds the stored form of a block. */
void test_numbers_add_block(const struct test_numbers *numbers, size_t block, struct buf *out);

/* Takes the next block, adding its tests to the test index. False if it is malformed. */
bool test_numbers_take_block(struct test_numbers *numbers, const struct buf *stored);

#endif
