#include "history/test_set.h"

#include "base/alloc.h"

void test_set_release(struct test_set *set)
{
	free(set->words);
	*set = (struct test_set){ 0 };
}

void test_set_cover(struct test_set *set, size_t first, size_t end)
{
	size_t held = set->end - set->first;
	uint64_t *words;

	if (first == end || (first >= set->first && end <= set->end))
		return;
	if (held) {
		first = first < set->first ? first - MIN(first, held) : set->first;
		end = end > set->end ? end + held : set->end;
	}
	words = xcalloc(end - first, sizeof(*words));
	if (held)
		memcpy(words + (set->first - first), set->words, held * sizeof(*words));
	free(set->words);
	*set = (struct test_set){ words, first, end };
}

void test_set_add_all(struct test_set *set, const struct test_set *others)
{
	test_set_cover(set, others->first, others->end);
	for (size_t word = others->first; word < others->end; word++)
		set->words[word - set->first] |= others->words[word - others->first];
}

void test_set_remove_all(struct test_set *set, const struct test_set *others)
{
	for (size_t word = set->first; word < set->end; word++)
		set->words[word - set->first] &= ~test_set_word(others, word);
}

size_t test_set_next(const struct test_set *set, size_t from)
{
	uint64_t mask = UINT64_MAX << from % TEST_SET_WORD_BITS;

	for (size_t word = from / TEST_SET_WORD_BITS; word < set->end; word++, mask = UINT64_MAX) {
		uint64_t bits = test_set_word(set, word) & mask;

		if (bits)
			return word * TEST_SET_WORD_BITS + (size_t)__builtin_ctzll(bits);
	}
	return TEST_SET_END;
}

size_t test_set_count(const struct test_set *set)
{
	size_t count = 0;

	for (size_t word = set->first; word < set->end; word++)
		count += (size_t)__builtin_popcountll(set->words[word - set->first]);
	return count;
}

void test_counts_release(struct test_counts *counts)
{
	while (counts->depth)
		test_set_release(&counts->planes[--counts->depth]);
}

void test_counts_add(struct test_counts *counts, const struct test_set *set)
{
	for (size_t word = set->first; word < set->end; word++) {
		uint64_t carry = set->words[word - set->first];
		size_t depth = 0;

		while (carry) {
			struct test_set *plane = &counts->planes[depth++];
			uint64_t before = test_set_word(plane, word);

			test_set_cover(plane, word, word + 1);
			plane->words[word - plane->first] = before ^ carry;
			carry &= before;
		}
		counts->depth = MAX(counts->depth, depth);
	}
}

int64_t test_counts_get(const struct test_counts *counts, size_t number)
{
	int64_t count = 0;

	for (size_t depth = counts->depth; depth--;)
		count = 2 * count + test_set_has(&counts->planes[depth], number);
	return count;
}
