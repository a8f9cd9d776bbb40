/* What a source file's name says of it. */
#ifndef COVERAGE_LANGUAGE_H
#define COVERAGE_LANGUAGE_H

#include <stdbool.h>

/* Equal for files that one producer measures together: "js" for "a.tsx". It may be "". */
const char *cov_language(const char *path);

/* Go's and the JVM's formats name a file by its package, and never by its place. */
bool cov_is_named_by_package(const char *path);

/* Is it run from source, so that a report lists all its functions, and not only those linked? */
bool cov_is_interpreted(const char *path);

/* Is it a test or a declaration, which producers leave out on purpose? */
bool cov_is_never_measured(const char *path);

#endif
