/* The records of slow-tally and split-tests. */
#ifndef STREAM_RECORDS_DURATIONS_H
#define STREAM_RECORDS_DURATIONS_H

#include "stream/record.h"

enum slow_kind { SLOW_SLOWEST = 1, SLOW_SLOWER_TEST, SLOW_SLOWER_CONFIG };
extern const char *const slow_kind_names[];

/* clang-format off */
#define SLOW_CAUSE_FIELDS(F, T) \
	F(T, TEXT, name, "The test, as the baseline names it.") \
	F(T, REAL, increase, "The seconds that it adds to the total.") \
	F(T, REAL, baseline, "Its time in the baseline.")
ROW_DECLARE(slow_cause, SLOW_CAUSE_FIELDS);

#define SLOW_FIELDS(F, T) \
	F(T, NEEDED(slow_kind), kind, "One of the slowest tests, or a test or configuration that got slower.") \
	F(T, TEXT, id, "The test's identity.") \
	F(T, TEXT, config, "The configuration.") \
	F(T, TEXT, file, "The test's source file.") \
	F(T, INT, line, "A line in that file, from 1.") \
	F(T, REAL, seconds, "The time in this run.") \
	F(T, REAL, baseline, "The time in the baseline.") \
	F(T, REAL, ratio, "seconds over baseline.") \
	F(T, FLAG, exempt, "It is reported but trips no gate.") \
	F(T, ROWS(slow_cause), added, "Of a configuration, its costliest new tests.") \
	F(T, ROWS(slow_cause), increased, "Of a configuration, the tests that grew most.")
RECORD_DECLARE(slow, SLOW_FIELDS);

#define SHARD_FIELDS(F, T) \
	F(T, COUNT, index, "The shard, from 1.") \
	F(T, COUNT, shards, "The number of shards in the plan.") \
	F(T, REAL, seconds, "Its expected time.") \
	F(T, TEXT, plan, "The hash of the whole plan.") \
	F(T, TEXT, name, "The plan's name, where a run may have several.") \
	F(T, TEXT, by, "What was kept whole: test, class or file.") \
	F(T, COUNT, count, "The number of its tests.") \
	F(T, COUNT, estimated, "How many of them have no recorded time.") \
	F(T, TEXT, order, "risk, if its tests are to run in the order given.") \
	F(T, TEXT, base_branch, "With a history, the branch that its tests were compared with.") \
	F(T, TEXTS, new_tests, "Those of its tests that this branch lacks.") \
	F(T, LIST, tests, "Their ids, in the order of the list unless order is set.")
RECORD_DECLARE(shard, SHARD_FIELDS);
/* clang-format on */

#endif
