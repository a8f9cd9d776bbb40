/* The numbers that a history gives to tests. They last from run to run, unlike a roster's. */
#ifndef TALLY_CATALOG_H
#define TALLY_CATALOG_H

#include "tally/roster.h"
#include "tally/test_set.h"

/* Names are stored in blocks of this many numbers. */
#define CATALOG_BLOCK_TESTS 1024
#define CATALOG_NONE UINT32_MAX

/* Set roster, which is borrowed, and leave the rest zero. */
struct catalog {
	struct roster *roster;
	VECTOR(uint32_t) tests;	  /* By number: the test in the roster, or CATALOG_NONE. */
	VECTOR(uint32_t) numbers; /* The other way, plus one. */
	struct test_set changed_blocks;
};

void catalog_release(struct catalog *catalog);

/* CATALOG_NONE for a test of the roster that has no number. */
static inline uint32_t catalog_number(const struct catalog *catalog, size_t test)
{
	return (test < catalog->numbers.count ? catalog->numbers.items[test] : 0) - 1;
}

/* CATALOG_NONE for a number that is vacant. */
static inline uint32_t catalog_test(const struct catalog *catalog, size_t number)
{
	return number < catalog->tests.count ? catalog->tests.items[number] : CATALOG_NONE;
}

/* Gives a number, a vacant one if there is any, to each of the roster's first count tests. */
void catalog_enter(struct catalog *catalog, size_t count);

/* Vacates the numbers that are not in used, except those of the roster's first spared tests. */
void catalog_vacate(struct catalog *catalog, const struct test_set *used, size_t spared);

/* Adds the stored form of a block. */
void catalog_add_block(const struct catalog *catalog, size_t block, struct buf *out);

/* Takes the next block, adding its tests to the roster. False if it is malformed. */
bool catalog_take_block(struct catalog *catalog, const struct buf *stored);

#endif
