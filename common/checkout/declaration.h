/* Finds where a source text declares a test, in any language and without parsing it. */
#ifndef CHECKOUT_DECLARATION_H
#define CHECKOUT_DECLARATION_H

#include "stream/records_reports.h"

/* The line that declares the test, or 0 if there is none or it is not clear which. */
int64_t declaration_line(const char *text, const struct case_record *test);

/* Does text declare a test of that name at all? */
bool declaration_exists(const char *text, const struct case_record *test);

/* Does text declare the package or namespace that the len bytes at name spell? */
bool declaration_of_namespace(const char *text, const char *name, size_t len);

#endif
