/* Orders files by the attempts in their names, and finds those that a later attempt supersedes. */
#ifndef SHARDS_ATTEMPTS_H
#define SHARDS_ATTEMPTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ranked_name {
	const char *name;
	size_t index;	 /* The caller's own; it also breaks ties. */
	int64_t attempt; /* 0 if the name has none. */
	bool superseded, is_test_sign;
};

/*
 * Given each name and index, fills in the rest and sorts the newest attempt first. Within one, the
 * signs of test folders lead, so that a reader knows those folders before it meets any report.
 */
void attempts_rank(struct ranked_name *names, size_t count);

#endif
