/* The headers of an HTTP reply, and the values that need parsing. */
#ifndef REMOTE_HEADERS_H
#define REMOTE_HEADERS_H

#include <stdbool.h>

#include "base/buf.h"

/* All zeros is empty; buf_release() releases lines. */
struct headers {
	struct buf lines; /* "name:value", each with a NUL after it. */
};

/* Takes one line as it came. A status line starts the headers afresh, as after a 100 Continue. */
void headers_add_line(struct headers *headers, const char *line, size_t len);

/* The first value of name, in any case, or NULL. It is valid until headers changes. */
const char *headers_get(const struct headers *headers, const char *name);

/* Adds the URL of the Link entry with rel="next", if there is one. */
bool headers_add_next_link(const struct headers *headers, struct buf *out);

/* Adds the base name from Content-Disposition, if there is one. It is still untrusted. */
bool headers_add_file_name(const struct headers *headers, struct buf *out);

#endif
