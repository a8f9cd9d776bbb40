/*
 * Addresses on GitHub. Each function replaces url, and leaves it empty if there is no such address.
 * The result needs no escaping in Markdown, even in a table.
 */
#ifndef RENDER_LINKS_H
#define RENDER_LINKS_H

#include "stream/origin.h"

#define SHORT_SHA_LEN 7

/* Lines from 1, both included. */
struct line_range {
	int64_t first, last;
};

void link_to_run(struct buf *url, const struct origin *run);
void link_to_commit(struct buf *url, const struct origin *run, const char *sha);

/* A file at the run's commit, and the lines unless they are 0. A path of "" gives the prefix. */
void link_to_lines(struct buf *url, const struct origin *run, const char *path,
		   struct line_range lines);

/* An address from a record, if it is http or https. */
void link_to_web(struct buf *url, const char *address);

/* Is path known, and inside the repository? */
bool path_is_in_repository(const char *path);

/* Takes the next range off a list such as "3-7,12". False at its end. */
bool line_range_take(const char **list, struct line_range *range);

#endif
