/* Writes gzip, through zlib. Equal input gives equal bytes. */
#ifndef BASE_GZIP_H
#define BASE_GZIP_H

#include <stdbool.h>

#include "base/buf.h"

struct gzip;

/* level is zlib's, from 1 to 9. */
struct gzip *gzip_new(int level);
void gzip_free(struct gzip *gzip);

/* Empties text, which is under 4 GiB, and adds to out what is ready: after the last text, all. */
void gzip_take(struct gzip *gzip, struct buf *text, bool is_last, struct buf *out);

#endif
