/* The distinct tests, numbered from 0 as they are met. Tests of one class share its text. */
#ifndef VERDICT_TEST_INDEX_H
#define VERDICT_TEST_INDEX_H

#include "base/buf.h"
#include "stream/records_reports.h"

/* A test's id is its scope, such as "file::class::" or "class::" or "", and then its name. */
struct test_name {
	const char *scope, *name;
	const char *classname; /* NULL if it has none, or if no execution has named it. */
};

struct roster;

struct roster *roster_new(void);
void roster_free(struct roster *roster);

/* Each gives the thing's number, adding it if it is new. */
size_t roster_add_case(struct roster *roster, const struct case_record *execution);
size_t roster_add_scope(struct roster *roster, const char *text);
size_t roster_add(struct roster *roster, size_t scope, const char *name);

/* The strings live as long as the roster, and equal scopes have equal addresses. */
struct test_name roster_name(const struct roster *roster, size_t test);

/* Has the processor fetch the test's name, which will soon be asked for. */
void roster_prefetch(const struct roster *roster, size_t test);

/* Replaces out with the test's id, and gives its text. */
const char *roster_id(const struct roster *roster, size_t test, struct buf *out);

/* The numbers, by scope and then by name. The caller frees them. */
uint32_t *roster_sorted(const struct roster *roster);

#endif
