/* Which of the commits whose coverage is kept a pull request is to be compared with. */
#ifndef KEEP_BASE_COVERAGE_H
#define KEEP_BASE_COVERAGE_H

#include "keep/copy.h"
#include "keep/storage.h"

/*
 * Gives base if its coverage can be had, else its nearest such ancestor, else the commit that is
 * nearest in time. whole must have coverage; the result is one of its strings.
 */
const char *base_coverage_choose(const struct copy *whole, struct storage *storage,
				 const char *base);

/* The newest copy of the run that kept a commit's coverage, or NULL. */
const struct stored_copy *base_coverage_copy(const struct copy *whole,
					     const struct storage *storage, const char *commit);

#endif
