/* A coverage figure as an SVG badge. */
#ifndef RENDER_COVERAGE_BADGE_H
#define RENDER_COVERAGE_BADGE_H

#include "base/buf.h"
#include "base/number.h"

/* It says "incomplete" or "unknown" in place of a figure that would mislead or is not there. */
void coverage_badge_render(struct buf *out, struct maybe_real percent, bool complete);

#endif
