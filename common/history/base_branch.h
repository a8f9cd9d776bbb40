/* What the base branch's own runs say of the run being judged. */
#ifndef HISTORY_BASE_BRANCH_H
#define HISTORY_BASE_BRANCH_H

#include "history/run_list.h"

struct base_branch;

/* The run list must outlive it. */
struct base_branch *base_branch_new(struct run_list *run_list, const char *branch);
void base_branch_free(struct base_branch *base_branch);

/* Before any run is taken: asks whether a test, by its number, is broken in a configuration. */
void base_branch_ask(struct base_branch *base_branch, size_t number, const char *config,
		     bool synthetic);

/* Takes each visited run of the run list in turn. */
void base_branch_take(struct base_branch *base_branch, struct run *run,
		      const struct run_outcome *outcome);

/* The answer. Both runs are NULL if the test is not broken in the configuration. */
struct base_failure {
	const struct run *since, *latest; /* The ends of its series of failures. */
	bool elsewhere; /* The base never ran the configuration, so they are of any other. */
	bool anywhere;	/* It is broken in this configuration or another. */
};

struct base_failure base_branch_failure(const struct base_branch *base_branch, size_t number,
					const char *config);

/* Fills two empty sets with how the judged run differs from the latest complete one. */
void base_branch_find_changes(struct base_branch *base_branch, struct test_set *added,
			      struct test_set *removed);

#endif
