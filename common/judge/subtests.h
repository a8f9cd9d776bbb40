/* Tests that failed only through their subtests, as Go's do, and so share their fate. */
#ifndef JUDGE_SUBTESTS_H
#define JUDGE_SUBTESTS_H

#include "stream/records_verdicts.h"
#include "verdict/tally.h"

/* Fills red, quarantined, link, cause and since. */
typedef void subtests_judge(size_t test, struct test_record *record, void *context);

/*
 * Gives the worst fate among the subtests that order[at] failed through, or all zeros. order is
 * that of test_index_sorted().
 */
struct test_record subtests_worst(const struct tally *tally, const uint32_t *order, size_t at,
				  subtests_judge *judge, void *context);

/* Gives that fate to the parent, whose own has been filled in. */
void subtests_share_fate(struct test_record *parent, const struct test_record *worst);

#endif
