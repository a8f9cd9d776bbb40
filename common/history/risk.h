/* What a history says of the tests, files or packages of a list, before they run. */
#ifndef HISTORY_RISK_H
#define HISTORY_RISK_H

#include "base/error.h"
#include "base/table.h"

struct risk {
	double score; /* From 0 to 1: a decaying average of its failures, or of its worst test's. */
	bool is_new;  /* No run of the base branch has it. */
};

/*
 * Fills a zeroed risk for each key of ids, which are a runner's. Returns how many of them the base
 * branch has, or -1. If it has none, ids are taken to be of another kind, and none is new.
 */
int64_t risks_read(const char *path, const char *base_branch, const struct table *ids,
		   struct risk *risks, struct error *err);

#endif
