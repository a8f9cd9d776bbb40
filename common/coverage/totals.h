/* Counts over settled files. */
#ifndef COVERAGE_TOTALS_H
#define COVERAGE_TOTALS_H

#include "base/number.h"
#include "coverage/branches.h"

/* All zeros counts nothing. */
struct cov_totals {
	int64_t files;
	int64_t traced_files; /* Of those, the ones whose executable lines are unknown. */
	int64_t lines, covered, excluded;
	bool measures_branches, branches_inexact;
	int64_t branches, branches_covered;
	int64_t partial_branches; /* Not taken, from lines that ran. */
	int64_t functions, functions_covered;
	int64_t statements, statements_covered;
};

void cov_totals_add_line(struct cov_totals *totals, const struct cov_file *file,
			 const struct cov_line *line);
void cov_totals_add_fork(struct cov_totals *totals, const struct cov_file *file,
			 const struct cov_fork *fork);

/* coverage.py counts as covered all of its branches that it does not list as missing. */
void cov_totals_state_branches(struct cov_totals *totals, int64_t stated);

struct cov_totals cov_totals_of(const struct cov_file *file);
void cov_totals_add(struct cov_totals *totals, const struct cov_totals *more);

/* From 0 to 100; unknown for a whole of 0. */
struct maybe_real cov_percent(int64_t part, int64_t whole);

/* now less before, if both are known. */
struct maybe_real cov_change(struct maybe_real now, struct maybe_real before);

/* The percentage of lines covered; unknown too if any file's executable lines are. */
struct maybe_real cov_totals_percent(const struct cov_totals *totals);

#endif
