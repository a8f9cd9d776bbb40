/* The coverage of each configuration of a run by itself. */
#ifndef COVERAGE_CONFIGS_H
#define COVERAGE_CONFIGS_H

#include "coverage/set.h"

/* What reports are read into. */
struct cov_sets {
	struct cov_set *set;
	struct cov_set *traced; /* What stands in for coverage.py's analysis, should that fail. */
};

struct cov_config {
	const char *name;
	struct cov_sets sets;
	struct cov_result result;
};

/* All zeros is none. */
struct cov_configs {
	struct table by_name;
	VECTOR(struct cov_config) all;
};

void cov_configs_release(struct cov_configs *configs);

/* Adds the name that a file's configuration has in every run; nothing if it has none. */
void cov_config_add_name(struct buf *out, const struct file_record *file);

/* The sets of the file's configuration, which hand a copy of everything to those of whole. */
struct cov_sets cov_configs_sets_for(struct cov_configs *configs, const struct file_record *file,
				     struct cov_sets whole);

/* Fills the results, leaves out the configurations that have no file, and sorts by name. */
void cov_configs_finish(struct cov_configs *configs);

#endif
