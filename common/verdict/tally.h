/* What is known of each test, gathered one execution at a time and in any order. */
#ifndef VERDICT_TALLY_H
#define VERDICT_TALLY_H

#include "base/table.h"
#include "verdict/executions.h"
#include "verdict/failure_texts.h"
#include "verdict/symptoms.h"
#include "verdict/test_index.h"
#include "verdict/try_log.h"
#include "verdict/where_run.h"

/* Only trail, synthetic and went_wrong know of past runs. */
struct tally_test {
	int64_t passed, failed, skipped;
	int64_t micros;
	int64_t typical_micros; /* The sum of its passes or, if it has none, of its bad executions.
				 */
	const char *file;
	int64_t line;
	uint32_t trail;
	bool timed : 1, synthetic : 1, xfail : 1, went_wrong : 1;
	bool failed_itself : 1; /* And not only through its subtests. */
	bool current : 1;	/* It has an execution that is not superseded. */
};

/* Others may read the members down to where, and add names to the test index after the last
 * case. */
struct tally {
	struct test_index *index;
	VECTOR(struct tally_test) tests; /* By their numbers in the test index. */
	bool has_past;
	struct executions *executions;
	struct symptoms symptoms;
	struct failure_texts *failures;
	struct try_log *tries;
	struct where_run where;

	struct table files;
	const char *last_file;
	struct table losses;	 /* From a test and a batch to the time of its bad executions. */
	struct table node_ids;	 /* From a test to its node id, where its id does not tell that. */
	struct table former_ids; /* From a test to its id by the class that its report named. */
	struct arena memory;
	struct buf id, mapped_id;
};

void tally_init(struct tally *tally);
void tally_release(struct tally *tally);

void tally_add(struct tally *tally, const struct case_record *execution);

/* The test's executions in the run being judged; 0 for one that only the past knows. */
int64_t tally_executions(const struct tally *tally, size_t test);

/* The mean of its passes, or else of its bad executions; unknown if it has one execution. */
struct maybe_real tally_mean_seconds(const struct tally *tally, size_t number);

/* The time that a test's bad executions took in one batch. */
int64_t tally_lost_micros(const struct tally *tally, size_t test, const struct batch *batch);

/* The id that the test had before its class was corrected; NULL if it never had another. */
const char *tally_former_id(const struct tally *tally, size_t test);

/* The ids that users may know a test by. All zeros is ready for use; release its text. */
struct aliases {
	const char *items[5]; /* The first is the test's id. */
	size_t count;
	struct buf text;
};

void tally_aliases(const struct tally *tally, size_t test, struct aliases *aliases);

#endif
