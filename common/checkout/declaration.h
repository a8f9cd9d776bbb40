/* Finds where a source text declares a test, in any language and without parsing it. */
#ifndef CHECKOUT_DECLARATION_H
#define CHECKOUT_DECLARATION_H

#include "stream/records_reports.h"

/* An index of one text's functions, titles, classes and namespaces. It does not need the text. */
struct declarations;

struct declarations *declarations_new(const char *text);
void declarations_free(struct declarations *declarations);

int64_t declarations_line_count(const struct declarations *declarations);

/* The line that declares the test, or 0 if there is none or it is not clear which. */
int64_t declaration_line(struct declarations *declarations, const struct case_record *test);

/* Is a test of that name declared at all? */
bool declaration_exists(struct declarations *declarations, const struct case_record *test);

/* Is the package or namespace that the len bytes at name spell declared? */
bool declaration_of_namespace(struct declarations *declarations, const char *name, size_t len);

/* Does line lie in the body of one test, while test is declared elsewhere in the text? */
bool declaration_is_anothers(struct declarations *declarations, int64_t line,
			     const struct case_record *test);

#endif
