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
	return __builtin_ctz((unsigned)_mm_movemask_epi8((__m128i)hits) | 1U << SCAN_BLOCK_BYTES);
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

/*
 * Defines name(at, end), which gives the first byte c for which test holds, or end. The test is
 * applied to blocks and to single bytes, so it joins comparisons with | and &. The last block
 * overlaps the one before it: a loop over the odd bytes would be mispredicted for every name.
 */
#define SCAN_DEFINE(name, test)                                                      \
	static inline ptrdiff_t name##_in_block(const char *at)                      \
	{                                                                            \
		scan_block c;                                                        \
                                                                                     \
		memcpy(&c, at, sizeof(c));                                           \
		return scan_first((scan_block)(test));                               \
	}                                                                            \
                                                                                     \
	static inline const char *name(const char *at, const char *end)              \
	{                                                                            \
		if (end - at >= SCAN_BLOCK_BYTES) {                                  \
			const char *last = end - SCAN_BLOCK_BYTES;                   \
                                                                                     \
			for (ptrdiff_t lane; at < last; at += SCAN_BLOCK_BYTES)      \
				if ((lane = name##_in_block(at)) < SCAN_BLOCK_BYTES) \
					return at + lane;                            \
			return last + name##_in_block(last);                         \
		}                                                                    \
		for (; at < end; at++) {                                             \
			signed char c = (signed char)*at;                            \
                                                                                     \
			if (test)                                                    \
				break;                                               \
		}                                                                    \
		return at;                                                           \
	}

#endif
