/* Sets of test numbers as bitmaps, so that a hundred runs are counted in a few milliseconds. */
#ifndef HISTORY_TEST_SET_H
#define HISTORY_TEST_SET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TEST_SET_WORD_BITS 64
#define TEST_SET_END SIZE_MAX

/* Holds only the words from first to end, as a suite's tests are neighbours. Zeros is empty. */
struct test_set {
	uint64_t *words;
	size_t first, end;
};

/* Leaves the set empty and usable. */
void test_set_release(struct test_set *set);

/* Makes the set hold at least the words from first to end. */
void test_set_cover(struct test_set *set, size_t first, size_t end);

static inline uint64_t test_set_word(const struct test_set *set, size_t word)
{
	return word >= set->first && word < set->end ? set->words[word - set->first] : 0;
}

static inline bool test_set_has(const struct test_set *set, size_t number)
{
	return test_set_word(set, number / TEST_SET_WORD_BITS) >> number % TEST_SET_WORD_BITS & 1;
}

static inline void test_set_add(struct test_set *set, size_t number)
{
	size_t word = number / TEST_SET_WORD_BITS;

	if (word < set->first || word >= set->end)
		test_set_cover(set, word, word + 1);
	set->words[word - set->first] |= (uint64_t)1 << number % TEST_SET_WORD_BITS;
}

void test_set_add_all(struct test_set *set, const struct test_set *others);
void test_set_remove_all(struct test_set *set, const struct test_set *others);

/* The least member that is at least from, or TEST_SET_END. */
size_t test_set_next(const struct test_set *set, size_t from);

size_t test_set_count(const struct test_set *set);

/* For each test, how many sets held it. Plane n has bit n of every count. All zeros is ready. */
struct test_counts {
	struct test_set planes[TEST_SET_WORD_BITS];
	size_t depth;
};

void test_counts_release(struct test_counts *counts);
void test_counts_add(struct test_counts *counts, const struct test_set *set);
int64_t test_counts_get(const struct test_counts *counts, size_t number);

#endif
