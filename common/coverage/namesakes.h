/* The files of the checkout that a relative path or an import path may stand for. */
#ifndef COVERAGE_NAMESAKES_H
#define COVERAGE_NAMESAKES_H

#include <stdbool.h>
#include <stddef.h>

#include "checkout/source_tree.h"

struct cov_fit {
	const char *path;
	size_t root_len; /* Of the folder of its package or module, slash and all; 0 for the top. */
};

/* VECTOR_PUSH() applies. */
struct cov_fits {
	struct cov_fit *items;
	size_t count, room;
};

void cov_fits_sort_by_end(struct cov_fits *files);

/* Adds to fits those of files, which are sorted so, that end in the components of tail. */
void cov_fits_find_by_tail(const struct cov_fits *files, const char *tail, struct cov_fits *fits);

struct cov_namesakes;

/* Borrows tree. */
struct cov_namesakes *cov_namesakes_new(struct source_tree *tree);
void cov_namesakes_free(struct cov_namesakes *namesakes);

/* Adds to fits, whose paths live as long as namesakes. */
void cov_namesakes_find(struct cov_namesakes *namesakes, const char *path, struct cov_fits *fits);

/* An import path less the module at the top of the checkout; any other path as it is. */
const char *cov_namesakes_less_module(struct cov_namesakes *namesakes, const char *path);

#endif
