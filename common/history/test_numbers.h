/* The numbers that a history gives to tests. They last from run to run, unlike a roster's. */
#ifndef HISTORY_TEST_NUMBERS_H
#define HISTORY_TEST_NUMBERS_H

#include "history/test_set.h"
#include "verdict/test_index.h"

/* Names are stored in blocks of this many numbers. */
#define NUMBERING_BLOCK_TESTS 1024
#define NUMBERING_NONE UINT32_MAX

/* Set roster, which is borrowed, and leave the rest zero. */
struct numbering {
	struct roster *roster;
	VECTOR(uint32_t) tests;	  /* By number: the test in the roster, or NUMBERING_NONE. */
	VECTOR(uint32_t) numbers; /* The other way, plus one. */
	struct test_set changed_blocks;
};

void numbering_release(struct numbering *numbering);

/* NUMBERING_NONE for a test of the roster that has no number. */
static inline uint32_t numbering_number(const struct numbering *numbering, size_t test)
{
	return (test < numbering->numbers.count ? numbering->numbers.items[test] : 0) - 1;
}

/* NUMBERING_NONE for a number that is vacant. */
static inline uint32_t numbering_test(const struct numbering *numbering, size_t number)
{
	return number < numbering->tests.count ? numbering->tests.items[number] : NUMBERING_NONE;
}

/* Gives a number, a vacant one if there is any, to each of the roster's first count tests. */
void numbering_enter(struct numbering *numbering, size_t count);

/* Vacates the numbers that are not in used, except those of the roster's first spared tests. */
void numbering_vacate(struct numbering *numbering, const struct test_set *used, size_t spared);

/* Adds the stored form of a block. */
void numbering_add_block(const struct numbering *numbering, size_t block, struct buf *out);

/* Takes the next block, adding its tests to the roster. False if it is malformed. */
bool numbering_take_block(struct numbering *numbering, const struct buf *stored);

#endif
