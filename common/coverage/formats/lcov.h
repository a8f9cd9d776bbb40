/*
 * LCOV 1 knows a branch by two numbers alone. These block numbers, far above any real one, let the
 * other schemes pass through it and be merged later for what they are.
 */
#ifndef COVERAGE_FORMATS_LCOV_H
#define COVERAGE_FORMATS_LCOV_H

enum lcov_block {
	LCOV_BLOCK_JUMP = 1000000, /* The branch's number is its target line. */
	LCOV_BLOCK_EXIT,	   /* It is the first line of the function that is left. */
	LCOV_BLOCK_COUNTED,	   /* It means nothing: only how many were taken is known. */
	LCOV_BLOCK_AT_LEAST,	   /* The same, and that count is a lower bound. */
};

#endif
