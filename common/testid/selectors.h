/* The names by which a list or a plan may mean a test: its own, or that of something it lies in. */
#ifndef TESTID_SELECTORS_H
#define TESTID_SELECTORS_H

#include "stream/records_reports.h"

/* name has no NUL after it, and is valid until the call returns. */
typedef void selector_fn(const char *name, size_t len, void *context);

/* Gives what encloses an id, outermost first: "a.py", "a.py::A" and "a.py::A::b" for its "[1]". */
void selectors_around_id(const char *id, selector_fn *take, void *context);

/*
 * Gives what a runner of which nothing is known might call a case, or its class, file or folder,
 * narrowest first.
 */
void selectors_guess(const struct case_record *execution, selector_fn *take, void *context);

/* Gives the modules and packages that a dotted class lies in: "a" and "a.b" for "a.b.C". */
void selectors_around_class(const char *class, selector_fn *take, void *context);

/* A listed name less the "./" that may open a path. */
const char *selector_plain(const char *name);

#endif
