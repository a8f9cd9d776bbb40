/*
 * The id in a test folder's NAME: pytest's node id with ".py::" made "::", "/" made "_" and "::"
 * made "__". That cannot be undone, so cases are flattened in turn to be compared with it.
 */
#ifndef REPORT_CRASH_FLAT_ID_H
#define REPORT_CRASH_FLAT_ID_H

#include "checkout/failure_location.h"
#include "report/case_builder.h"

/* Adds text to a key under which an id is the same whether it is flat or is a class and a name. */
void flat_id_add_key(struct buf *key, const char *text, size_t len);

/* Adds the key of an execution. */
void flat_id_add_key_of(struct buf *key, const struct case_record *test);

/* Keys may be equal where names differ in their separators: is flat the id of this very name? */
bool flat_id_has_name(const char *flat, const struct case_record *test);

/* Gives the builder the class and name that pytest would, as far as the checkout shows them. */
void flat_id_restore(const char *flat, struct failure_locator *locator,
		     struct case_builder *builder);

#endif
