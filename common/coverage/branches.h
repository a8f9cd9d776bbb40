/* Reconciles what reports of several formats say about the branches of each line. */
#ifndef COVERAGE_BRANCHES_H
#define COVERAGE_BRANCHES_H

#include "base/buf.h"
#include "coverage/file.h"

/* The hits of a COV_COUNTED item whose count of taken branches is only a lower bound. */
#define COV_SEVERAL_REPORTS 2

/* The branches of one line, as one scheme has them. */
struct cov_fork {
	int32_t line;
	enum cov_scheme scheme; /* Never COV_MISSED_OF. */
	int64_t total, taken;
	bool exact;
	/* The branches; for COV_MISSED those not taken. Of no use for COV_COUNTED. */
	const struct cov_branch *items;
	size_t count;
};

/*
 * For one report's tidy branches. Numbers that run through a file or a method become ranks on their
 * line, and the file's shapes note what a report that merges exactly with this one must agree on.
 */
void cov_branches_seal(struct cov_file *file);

/* Leaves each line of a file whose branches are tidy with the scheme that proves most. */
void cov_branches_settle(struct cov_file *file);

/* Fills fork from the branches at index *at of a settled file, and moves on. False at the end. */
bool cov_fork_next(const struct cov_file *file, size_t *at, struct cov_fork *fork);

/* The same for the branches of one line. False if it has none. */
bool cov_fork_at(const struct cov_file *file, int32_t line, struct cov_fork *fork);

/* Adds the targets that were not reached, as in "12,exit"; nothing if they are not known. */
void cov_fork_add_missed(struct buf *out, const struct cov_fork *fork);

#endif
