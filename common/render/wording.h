/*
 * The phrases that every form of the report shares. Unless one says otherwise, they hold no text
 * from the records and need no escaping.
 */
#ifndef RENDER_WORDING_H
#define RENDER_WORDING_H

#include "render/findings.h"

/* The colour of the headline. It differs from the result where a pass is no cause for joy. */
enum mood { MOOD_GOOD, MOOD_DOUBTFUL, MOOD_BAD };

enum mood wording_mood(const struct findings *findings);

/* Is evidence missing, or did a gate trip, or did a test fail that counts? */
bool wording_is_trouble(const struct findings *findings);

/* A check run's: success, failure or neutral. */
const char *wording_conclusion(const struct findings *findings);

/* "3 of 1,204 tests failed" */
void wording_add_headline(struct buf *out, const struct findings *findings);

/* What to do next, a line for each step; nothing if there is nothing to do. */
void wording_add_advice(struct buf *out, const struct findings *findings);

/* "1,199 passed · 3 failed · 2 skipped · 4m05s of test time"; nothing without tests. */
void wording_add_counts(struct buf *out, const struct findings *findings);

/* "FAIL  14 tests in 1.6s: 1 failed, 13 passed" */
void wording_add_result(struct buf *out, const struct summary_record *summary);

/* "84.2% of 1,200 lines (up 0.4 points) · 70.0% of 40 branches" */
void wording_add_coverage(struct buf *out, const struct coverage_summary_record *coverage);

/* "84.2% of 1,200 lines (up 0.4 points) · 50.0% of 8 changed lines", without the name. */
void wording_add_coverage_part(struct buf *out, const struct coverage_part_row *part);

/* Below these, coverage is shown in red and in yellow. */
#define COVERAGE_POOR_PERCENT 50
#define COVERAGE_FAIR_PERCENT 80

/* "New failures" */
const char *wording_standing(const struct findings *findings, enum standing standing);

/* "failed 2 of 3 tries", or the bare verdict where the count says nothing. */
void wording_add_outcome(struct buf *out, const struct test_record *test);

/* "flaky in 3 of 40 runs"; nothing if it never was, or has no past. */
void wording_add_past(struct buf *out, const struct test_record *test);

/* The title of what got slower. Sets count to how many such things there are. */
const char *wording_slower(const struct findings *findings, size_t *count);

/* "2.0s → 9.5s (4.8×)" */
void wording_add_slowdown(struct buf *out, const struct slow_record *slow);

/* "4 shards", "3 of 4 shards"; nothing if it is not sharded. */
void wording_add_shards(struct buf *out, const struct config_total *config);

/* "shard 2 took 4m05s, 1.4× the mean"; nothing unless there are shards to compare. */
void wording_add_balance(struct buf *out, const struct config_total *config);

/* "1 test", "1,204 tests" */
void wording_add_amount(struct buf *out, int64_t count, const char *noun);

/* Untrusted: "a, b and 3 more". lead comes first, unless there are no names. */
void wording_add_names(struct buf *out, const char *lead, struct texts names, size_t most);

/* "Left out for lack of space: 3 more tests."; nothing for 0. */
void wording_add_left_out(struct buf *out, size_t count, const char *noun);

/* To one decimal place, but never rounded up to 100 or down to 0. */
void wording_add_percent(struct buf *out, double percent);

/* Untrusted: the name under which a disabled test is listed, "test_a (Class) from file". */
void wording_add_disabled_name(struct buf *out, const struct rerun_record *rerun);

#endif
