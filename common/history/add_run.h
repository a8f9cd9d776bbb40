/* Turns a tally's executions into what is remembered of their runs. */
#ifndef HISTORY_ADD_RUN_H
#define HISTORY_ADD_RUN_H

#include "history/run.h"
#include "history/test_numbers.h"
#include "verdict/tally.h"
#include "verdict/verdict.h"

/*
 * runs has the run of each batch, by its number. Adds to their rounds, which must be wholly read,
 * and leaves them to be settled. Every test of the tally must have a number in the numbering.
 */
void add_run_from_tally(struct run *const *runs, const struct tally *tally,
			const struct test_numbers *numbers, struct verdict_rules rules);

#endif
