/* Opens a coverage.py data file, which is a SQLite database that a stranger may have made. */
#ifndef COVERAGE_FORMATS_PYDATA_H
#define COVERAGE_FORMATS_PYDATA_H

#include <sqlite3.h>
#include <stdint.h>

#include "base/buf.h"
#include "base/error.h"

#define PYDATA_MAX_IMAGE_BYTES ((size_t)1024 * 1024 * 1024)

struct pydata {
	sqlite3 *db;
	int64_t steps_left;
	struct buf image; /* The whole file, where SQLite cannot open it by name. */
};

/*
 * Nothing in the file runs, and all queries together get work in proportion to its size. Neither it
 * nor its folder is touched. data must not move, and is closed with pydata_close() even after a
 * failure.
 */
int pydata_open(struct pydata *data, const char *path, struct error *err);
void pydata_close(struct pydata *data);

/* Calls take with each row of a query. */
int pydata_each(struct pydata *data, const char *query,
		void (*take)(sqlite3_stmt *row, void *context), void *context, struct error *err);

#endif
