/* What has started and not yet ended, by name. Memory follows how many are open at once. */
#ifndef REPORT_FORMATS_OPEN_TESTS_H
#define REPORT_FORMATS_OPEN_TESTS_H

#include "base/table.h"

/* All zeros is empty. */
struct open_tests {
	struct table items; /* Of pointers, which are NULL for those that have ended. */
	size_t open;
};

/* The item of that name, or NULL. */
void *open_tests_get(const struct open_tests *running, const char *name);

/* name must not be open. */
void open_tests_start(struct open_tests *running, const char *name, void *item);

/* Forgets the item, and gives it or NULL. */
void *open_tests_end(struct open_tests *running, const char *name);

/* Ends every item, oldest first, by handing it to take. */
void open_tests_end_all(struct open_tests *running, void (*take)(void *item, void *context),
			void *context);

#endif
