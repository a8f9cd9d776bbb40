/*
 * Finds the node id of a reported test. A class's dots cannot be turned back into slashes, as
 * folders may hold dots too, so real ids and real files are mapped forwards and looked up.
 */
#ifndef TIMING_NODE_IDS_H
#define TIMING_NODE_IDS_H

#include "base/table.h"
#include "stream/records_reports.h"

struct node_ids;

/* listed is a set of collected ids, which may be empty. It must outlive the result. */
struct node_ids *node_ids_new(const struct table *listed, const char *checkout);
void node_ids_free(struct node_ids *ids);

/* Replaces out with the node id, an xdist group's suffix included; false if there is none. */
bool node_ids_find(struct node_ids *ids, const struct case_record *execution, struct buf *out);

/* A Python test's own id is of no use to a plan or to pytest-split, which go by node ids. */
bool node_id_is_needed(const struct case_record *execution);

#endif
