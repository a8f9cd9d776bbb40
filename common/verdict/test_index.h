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

struct test_index;

struct test_index *test_index_new(void);
void test_index_free(struct test_index *index);

/* Each gives the thing's number, adding it if it is new. */
size_t test_index_add_case(struct test_index *index, const struct case_record *execution);
size_t test_index_add_scope(struct test_index *index, const char *text);
size_t test_index_add(struct test_index *index, size_t scope, const char *name);

/* The strings live as long as the test index, and equal scopes have equal addresses. */
struct test_name test_index_name(const struct test_index *index, size_t test);

/* Has the processor fetch the test's name, which will soon be asked for. */
void test_index_prefetch(const struct test_index *index, size_t test);

/* Replaces out with the test's id, and gives its text. */
const char *test_index_id(const struct test_index *index, size_t test, struct buf *out);

/* The numbers, by scope and then by name. The caller frees them. */
uint32_t *test_index_sorted(const struct test_index *index);

#endif
