/* Turns a tally's executions into what is remembered of their runs. */
#ifndef TALLY_INTAKE_H
#define TALLY_INTAKE_H

#include "tally/numbering.h"
#include "tally/run.h"
#include "tally/tally.h"
#include "tally/verdict.h"

/*
 * runs has the run of each batch, by its number. Adds to their rounds, which must have their sets,
 * and leaves them to be settled. Every test of the tally must have a number in the numbering.
 */
void intake_fill(struct run *const *runs, const struct tally *tally,
		 const struct numbering *numbering, struct verdict_rules rules);

#endif
