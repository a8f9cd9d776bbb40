/* The merged coverage of many source files. */
#ifndef COVERAGE_SET_H
#define COVERAGE_SET_H

#include "coverage/paths.h"
#include "coverage/totals.h"

struct cov_set;

/* Borrows paths. */
struct cov_set *cov_set_new(const struct cov_paths *paths);
void cov_set_free(struct cov_set *set);

const struct cov_paths *cov_set_paths(const struct cov_set *set);

/* Merges file into what is known under name, and clears it. Any thread may call it. */
void cov_set_add(struct cov_set *set, const struct cov_name *name, struct cov_file *file);

/* Merges all of from, which is left with nothing. */
void cov_set_absorb(struct cov_set *set, struct cov_set *from);

struct cov_entry {
	const char *path;
	const struct cov_file *file; /* Settled. */
	struct cov_totals totals;
};

struct cov_result {
	const struct cov_entry *entries; /* In the strcmp() order of their paths. */
	size_t count;
	struct cov_totals totals;
	size_t unselected; /* Files that --include and --exclude left out. */
};

/*
 * Ends the merging: joins installed files, and those whose folder was in doubt, to their sources.
 * Call it once. The result lives as long as the set.
 */
struct cov_result cov_set_finish(struct cov_set *set);

/* NULL if there is no such file. */
const struct cov_entry *cov_result_find(const struct cov_result *result, const char *path);

#endif
