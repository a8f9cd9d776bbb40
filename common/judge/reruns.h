/* What to run again: a command for each test that went wrong, and lists for run-tests --only. */
#ifndef JUDGE_RERUNS_H
#define JUDGE_RERUNS_H

#include "stream/records_verdicts.h"
#include "verdict/tally.h"
#include "verdict/verdict.h"

/* In the order of RERUNS_LIST_WORDS. */
enum reruns_list { RERUNS_RED = 1 << 0, RERUNS_FLAKY = 1 << 1, RERUNS_UNRUN = 1 << 2 };
#define RERUNS_LIST_WORDS "red|flaky|unrun"

/* Start with wanted set and the rest zeroed. */
struct reruns {
	unsigned wanted;
	struct table ids; /* The list, in order. */

	struct table targets;  /* From a test's id and configuration to how its runner knows it. */
	struct table sessions; /* From a token to its report, if that names a runner. */
	struct arena memory;
	struct buf scratch;
};

void reruns_release(struct reruns *reruns);

/* Takes a bad execution of the run being judged. */
void reruns_add_failure(struct reruns *reruns, const struct case_record *execution);

void reruns_add_report(struct reruns *reruns, const struct report_record *report);
void reruns_add_unrun(struct reruns *reruns, const struct unrun_record *unrun);

/*
 * Gives a test that went wrong its command, valid until the next call, and lists it if wanted.
 * Each project may have an id of its own; the command is for one that is red, if any is.
 */
void reruns_describe(struct reruns *reruns, const struct judgement *judgement,
		     struct test_record *test);

/* Adds the list, one id a line. */
void reruns_write(const struct reruns *reruns, struct buf *out);

#endif
