/* A workflow's earlier runs. */
#ifndef REMOTE_GITHUB_PAST_H
#define REMOTE_GITHUB_PAST_H

#include "remote/github_run.h"

/* As far as GitHub lists a workflow's runs. */
#define GITHUB_MAX_PAST_RUNS 1000

struct past_query {
	const char *repo;
	const char *workflow;		 /* Its file, or its id. */
	const char *branch;		 /* NULL for any. */
	const struct github_run *before; /* Its run_id is 0 if no run is being judged. */
	int64_t count;
	int64_t max_pages;
};

struct past_runs {
	VECTOR(struct github_run) runs;
};

/*
 * Finds the latest finished runs, newest first and marked past. A fork's are never among them, nor,
 * given a branch, a pull request's. Strings live in memory; the caller frees past->runs.items.
 */
int github_find_past(struct github *github, const struct past_query *query, struct past_runs *past,
		     struct arena *memory, struct github_reply *reply, struct error *err);

#endif
