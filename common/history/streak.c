#include "history/streak.h"

#include <math.h>

#include "base/alloc.h"

#define CHANCE_OF_LUCK 0.05

/* A test that had only ever gone wrong has since been green. */
double streak_earlier_rate(struct streak streak)
{
	return (double)streak.earlier_bad_runs /
	       (double)MAX(streak.earlier_runs, streak.earlier_bad_runs + 1);
}

int64_t streak_runs_needed(struct streak streak)
{
	if (streak.earlier_bad_runs <= 0)
		return INT64_MAX;
	return (int64_t)ceil(log(CHANCE_OF_LUCK) / log1p(-streak_earlier_rate(streak)));
}
