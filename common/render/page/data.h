/* The findings as the JSON that script/data.js reads. */
#ifndef RENDER_PAGE_DATA_H
#define RENDER_PAGE_DATA_H

#include "base/outfile.h"
#include "render/findings.h"

void page_data_write(const struct findings *findings, struct outfile *file);

#endif
