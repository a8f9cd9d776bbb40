/* The report as one HTML page that needs no other file and no network. */
#ifndef RENDER_PAGE_H
#define RENDER_PAGE_H

#include "render/digest.h"

/* digest must have been read with keep_all. The file appears whole or not at all. */
int page_write(const struct digest *digest, const char *path, struct error *err);

#endif
