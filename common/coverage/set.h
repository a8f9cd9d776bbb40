/* The merged coverage of many source files. */
#ifndef COVERAGE_SET_H
#define COVERAGE_SET_H

#include "base/table.h"
#include "coverage/paths.h"
#include "coverage/totals.h"

struct cov_set;

/* Borrows paths. */
struct cov_set *cov_set_new(const struct cov_paths *paths);

/* A set that hands whole a copy of all that it is given. */
struct cov_set *cov_set_new_part(struct cov_set *whole);
void cov_set_free(struct cov_set *set);

const struct cov_paths *cov_set_paths(const struct cov_set *set);

/* What may tell where a report's relative paths start. All zeros tells nothing. */
struct cov_report {
	const char *name;   /* "ARTIFACT/MEMBER", or its path from the checkout. */
	const char *job;    /* The same as cov_report_add_job() gives it. */
	const char *format; /* A name that outlives the set. */
	const char *module; /* What it calls the module that is being read. */
	bool is_export;
};

/* Adds a report's name less the numbers of shards, which is alike for all shards of one job. */
void cov_report_add_job(struct buf *out, const char *name);

/* Merges file into what is known under name, and clears it. Any thread may call it. */
void cov_set_add(struct cov_set *set, const struct cov_report *report, const struct cov_name *name,
		 struct cov_file *file);

/* Merges all of from, which is left with nothing. A whole gets no copy. */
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
	const struct table *languages; /* The cov_language() of each file, be it left out or not. */
	struct texts ambiguous;	       /* The names given to paths that fit several files. */
	struct texts shared;	       /* Paths that were merged, and may well be several files. */
	size_t unselected;	       /* Files that --include and --exclude left out. */
};

/*
 * Ends the merging: places relative paths, and joins installed files, and those whose folder was in
 * doubt, to their sources. Call it once. The result lives as long as the set.
 */
struct cov_result cov_set_finish(struct cov_set *set);

/* NULL if there is no such file. */
const struct cov_entry *cov_result_find(const struct cov_result *result, const char *path);

#endif
