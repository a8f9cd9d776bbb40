/* Writes a record for each test. Nearly all tests are sound, and threads share that work. */
#ifndef JUDGE_TEST_RECORDS_H
#define JUDGE_TEST_RECORDS_H

#include "history/flake_stats.h"
#include "stream/stage.h"
#include "verdict/tally.h"

/* What a record points into, until the next one is described. All zeros is empty. */
struct test_scratch {
	struct buf id;
	struct where_lists lists;
};

void test_scratch_release(struct test_scratch *scratch);

/* The test's record, without its failures and its past. */
struct test_record test_records_describe(const struct tally *tally, size_t test,
					 struct test_scratch *scratch);

struct test_writing {
	struct stage *stage;
	const struct tally *tally;
	struct flake_stats *past; /* May be NULL. */
	const uint32_t *order;
	/*
	 * Writes order[at], which has failed now or in the past; if the stage writes text, every
	 * test. It is called on any thread, alone and in order, and must not change what
	 * test_records_describe() reads.
	 */
	void (*write_other)(const uint32_t *order, size_t at, void *context);
	void *context;
};

/* Passes over the tests that only the past knows. */
void test_records_write(const struct test_writing *writing);

#endif
