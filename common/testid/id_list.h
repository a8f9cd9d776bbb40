/* A list of test ids, one a line: a plain list, or all that `pytest --collect-only -q` prints. */
#ifndef TESTID_ID_LIST_H
#define TESTID_ID_LIST_H

#include "base/table.h"
#include "base/text.h"
#include "parse/source.h"

#define IDS_MAX_COUNT 5000000
#define IDS_MAX_BYTES ((size_t)1024 * 1024 * 1024)

/* All zeros is empty. */
struct id_list {
	bool takes_plan;	/* Set it to have a plan of split-tests stand for all its ids. */
	struct table ids;	/* A set, in the order of the list. */
	bool collection_failed; /* pytest said that some files would not load. */
};

/* Adds the ids of source. On failure err has the cause alone. */
int id_list_parse(struct id_list *list, struct source *source, struct error *err);

/* The same for a file ("-" is standard input), which err names. */
int id_list_read(struct id_list *list, const char *path, struct error *err);

void id_list_release(struct id_list *list);

/* Adds an id's line, in quotes if it would not be read back otherwise. */
void id_list_add_line(struct buf *out, const char *id, bool is_inert);

/* Adds ids, one a line, for standard output. Only for a terminal are they made inert. */
void id_list_add_lines(struct buf *out, struct texts ids);

/* The length of a test's name less the "@GROUP" that xdist appends under --dist loadgroup. */
size_t name_ungrouped_len(const char *name);

/* The same for a node id. Other ids keep their whole length. */
size_t id_ungrouped_len(const char *id);

#endif
