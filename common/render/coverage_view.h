/* coverage-export's text for people, made from its records. */
#ifndef RENDER_COVERAGE_VIEW_H
#define RENDER_COVERAGE_VIEW_H

#include "stream/records_coverage.h"

struct coverage_view;

/* With functions, it lists those that ran and those that never did. */
struct coverage_view *coverage_view_new(bool functions);
void coverage_view_free(struct coverage_view *view);

void coverage_view_add(struct coverage_view *view, const struct coverage_record *file);

/* Adds nothing if no file was added. Call it once. */
void coverage_view_render(struct coverage_view *view, const struct coverage_summary_record *summary,
			  struct buf *out);

#endif
