/* Orders files by the attempts in their names, and finds those that a later attempt supersedes. */
#ifndef SHARDS_ATTEMPTS_H
#define SHARDS_ATTEMPTS_H

#include "base/table.h"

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

/*
 * Has a later attempt of name, or of its set as another number of shards, been seen? Ask newest
 * first. Equal names within one attempt come from parallel jobs, and all count. newest starts as
 * TABLE_INIT(int64_t).
 */
bool attempts_supersede(struct table *newest, const char *name, int64_t attempt);

#endif
