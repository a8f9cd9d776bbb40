/* The release rule: how long a test must stay green before that is more than luck. */
#ifndef HISTORY_STREAK_H
#define HISTORY_STREAK_H

#include <stdint.h>

/* A test's green runs since it last went wrong, and the runs up to then. */
struct streak {
	int64_t green_runs;
	int64_t earlier_runs, earlier_bad_runs;
};

/* The share of the earlier runs that went wrong. It is less than 1. */
double streak_earlier_rate(struct streak streak);

/* The green runs in which a flake of that rate would show with 95% probability. */
int64_t streak_runs_needed(struct streak streak);

#endif
