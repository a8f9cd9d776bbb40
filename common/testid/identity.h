/* What makes two executions the same test. */
#ifndef TESTID_IDENTITY_H
#define TESTID_IDENTITY_H

#include "base/buf.h"
#include "stream/records_reports.h"

/* The class, or the suite where there is none; may be NULL. */
const char *identity_class(const struct case_record *execution);

/* Is the class a bare word, as "TestX" is and "pkg.TestX" or "a/b.js" are not? */
bool identity_needs_file(const char *classname);

/* Adds the id: "classname::name", after "file::" where the class is a bare word. */
void identity_add(struct buf *out, const struct case_record *execution);

/* Adds all of the id that stands before the name. */
void identity_add_scope(struct buf *out, const struct case_record *execution);

/*
 * Adds the id under which pytest reports a node id: "tests/test_a.py::TestX::test_b[p]" gives
 * "tests.test_a.TestX::test_b[p]". Returns false, and adds nothing, if node_id does not start with
 * a Python file. A test may be known by this or, as PyTorch's are, by the node id itself.
 */
bool identity_add_from_node_id(struct buf *out, const char *node_id);

/* The same for a node id that holds tests: "tests/test_a.py::TestX" gives "tests.test_a.TestX". */
bool identity_add_class_from_node_id(struct buf *out, const char *node_id);

/* If id starts or ends in white space, replaces out with the rest, as a list of ids holds it. */
bool identity_trim(struct buf *out, const char *id);

#endif
