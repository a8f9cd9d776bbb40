/* The lines that a unified diff adds or changes, by file. */
#ifndef COVERAGE_DIFF_H
#define COVERAGE_DIFF_H

#include "base/table.h"
#include "parse/source.h"

/* Lines of the new file, from first to last. */
struct cov_range {
	int32_t first, last;
};

/* In order, and apart from each other. */
struct cov_changes {
	VECTOR(struct cov_range) ranges;
};

struct cov_diff {
	struct table files; /* From the new path, less any "b/", to struct cov_changes. */
};

/* An empty source changes nothing. diff is released by the caller even after a failure. */
int cov_diff_read(struct cov_diff *diff, struct source *source, struct error *err);
void cov_diff_release(struct cov_diff *diff);

#endif
