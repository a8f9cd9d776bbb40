/* The report as one HTML page that needs no other file and no network. */
#ifndef RENDER_PAGE_PAGE_H
#define RENDER_PAGE_PAGE_H

#include "render/findings.h"

/* findings must have been read with keep_all. The file appears whole or not at all. */
int page_write(const struct findings *findings, const char *path, struct error *err);

#endif
