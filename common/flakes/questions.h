/* What people ask a history. Each function writes records, or text. */
#ifndef FLAKES_QUESTIONS_H
#define FLAKES_QUESTIONS_H

#include "history/flake_stats.h"

/* At most count of the costliest flakes, and then as many suspected tests. */
void questions_top(struct stage *stage, const struct flake_stats_options *options, size_t count);

/* The stories of the tests that an id, a node id or a glob names. */
void questions_show(struct stage *stage, const struct flake_stats_options *options,
		    const char *pattern);

#endif
