/* Finds the next unusual byte sixteen at a time. Nearly every byte read or written passes here. */
#ifndef BASE_SCAN_H
#define BASE_SCAN_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Signed, so that one comparison with a space finds both controls and bytes beyond ASCII. */
typedef signed char scan_block __attribute__((vector_size(16)));

#define SCAN_BLOCK_BYTES ((ptrdiff_t)sizeof(scan_block))

/* The index of the first true lane of a comparison, or SCAN_BLOCK_BYTES. */
static inline ptrdiff_t scan_first(scan_block hits)
{
#ifdef __SSE2__
	unsigned lanes = (unsigned)_mm_movemask_epi8((__m128i)hits);

	return lanes ? __builtin_ctz(lanes) & (SCAN_BLOCK_BYTES - 1) : SCAN_BLOCK_BYTES;
#else
	uint64_t halves[2];
	ptrdiff_t lane = 0;

	memcpy(halves, &hits, sizeof(halves));
	if (!(halves[0] | halves[1]))
		return SCAN_BLOCK_BYTES;
	while (!hits[lane])
		lane++;
	return lane;
#endif
}

typedef uint32_t scan_words __attribute__((vector_size(16)));

#define SCAN_WORD_BYTES ((ptrdiff_t)sizeof(uint32_t))

/* A block that holds each of the 4 to 15 bytes from at to end at least once, and no other. */
static inline scan_block scan_load_short(const char *at, const char *end)
{
	ptrdiff_t step = end - at >= 2 * SCAN_WORD_BYTES ? SCAN_WORD_BYTES : 0;
	uint32_t first, second, third, fourth;

	memcpy(&first, at, sizeof(first));
	memcpy(&second, at + step, sizeof(second));
	memcpy(&third, end - SCAN_WORD_BYTES - step, sizeof(third));
	memcpy(&fourth, end - SCAN_WORD_BYTES, sizeof(fourth));
	return (scan_block)(scan_words){ first, second, third, fourth };
}

/* The reverse. */
static inline void scan_store_short(char *at, char *end, scan_block block)
{
	scan_words words = (scan_words)block;
	ptrdiff_t step = end - at >= 2 * SCAN_WORD_BYTES ? SCAN_WORD_BYTES : 0;
	uint32_t first = words[0], second = words[1], third = words[2], fourth = words[3];

	memcpy(at, &first, sizeof(first));
	memcpy(at + step, &second, sizeof(second));
	memcpy(end - SCAN_WORD_BYTES - step, &third, sizeof(third));
	memcpy(end - SCAN_WORD_BYTES, &fourth, sizeof(fourth));
}

static inline scan_block scan_load(const char *at)
{
	scan_block block;

	memcpy(&block, at, sizeof(block));
	return block;
}

/*
 * Defines name(at, end), which gives the first byte c for which test holds, or end. The test is
 * applied to blocks and to single bytes, so it joins comparisons with | and &. The last block
 * overlaps the one before it: a loop over the odd bytes would be mispredicted for every name.
 */
#define SCAN_DEFINE(name, test)                                                                 \
	static inline ptrdiff_t name##_in_block(scan_block c)                                   \
	{                                                                                       \
		return scan_first((scan_block)(test));                                          \
	}                                                                                       \
                                                                                                \
	static inline const char *name(const char *at, const char *end)                         \
	{                                                                                       \
		if (end - at >= SCAN_BLOCK_BYTES) {                                             \
			const char *last = end - SCAN_BLOCK_BYTES;                              \
                                                                                                \
			for (ptrdiff_t lane; at < last; at += SCAN_BLOCK_BYTES)                 \
				if ((lane = name##_in_block(scan_load(at))) < SCAN_BLOCK_BYTES) \
					return at + lane;                                       \
			return last + name##_in_block(scan_load(last));                         \
		}                                                                               \
		if (end - at >= SCAN_WORD_BYTES &&                                              \
		    name##_in_block(scan_load_short(at, end)) == SCAN_BLOCK_BYTES)              \
			return end;                                                             \
		for (; at < end; at++) {                                                        \
			signed char c = (signed char)*at;                                       \
                                                                                                \
			if (test)                                                               \
				break;                                                          \
		}                                                                               \
		return at;                                                                      \
	}

#endif
