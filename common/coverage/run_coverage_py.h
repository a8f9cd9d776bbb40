/* Has coverage.py turn its data files, which hold executed lines only, into full coverage. */
#ifndef COVERAGE_RUN_COVERAGE_PY_H
#define COVERAGE_RUN_COVERAGE_PY_H

#include "coverage/set.h"

/*
 * Analyses copies of data_files with the coverage.py of interpreter, under the configuration of the
 * working folder, and adds the result to set. Returns 0; or 1 if some source files had to be left
 * out; or -1 if there is no result. err has the cause of both.
 */
int cov_run_coverage_py(const char *interpreter, struct texts data_files, struct cov_set *set,
			struct error *err);

#endif
