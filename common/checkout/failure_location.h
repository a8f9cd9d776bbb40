/* Gives bad cases a file and a line in the checkout, and none rather than a wrong one. */
#ifndef CHECKOUT_FAILURE_LOCATION_H
#define CHECKOUT_FAILURE_LOCATION_H

#include "stream/records_reports.h"

struct failure_locator;

/* root is absolute and normalized. Nothing is read yet. */
struct failure_locator *failure_locator_new(const char *root);
void failure_locator_free(struct failure_locator *locator);

/*
 * Improves the file and line of a bad case, without changing its identity. Where nothing is found
 * it keeps what the report said. A new file's text lives in file. report is the path that the
 * case's report has, or had where it was made, or NULL. Any thread may call it.
 */
void failure_locator_find(struct failure_locator *locator, struct case_record *record,
			  const char *report, struct buf *file);

/*
 * Sets file to the one in the checkout that a report means by path, or empties it if that is not
 * clear. folder is where the tests ran, or NULL. Any thread may call it.
 */
void failure_locator_find_file(struct failure_locator *locator, const char *path,
			       const char *report, const char *folder, struct buf *file);

/*
 * Adds the path, less ".py", of the Python file that the len bytes at name spell with "_" for
 * each slash. Returns false, and adds nothing, if there is none.
 */
bool failure_locator_add_module(struct failure_locator *locator, const char *name, size_t len,
				struct buf *out);

#endif
