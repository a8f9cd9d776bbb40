/* The report in GitHub's Markdown, for a step summary, a comment or a check run. */
#ifndef RENDER_SUMMARY_H
#define RENDER_SUMMARY_H

#include "render/findings.h"

/* GitHub drops a larger step summary whole. */
#define SUMMARY_MAX_FILE_BYTES ((size_t)1024 * 1024)

/*
 * Replaces out with the fullest report that fits in max_bytes. Whatever is cut, the Markdown stays
 * whole and says what is left out. out is left empty if not even the headline fits. What tests
 * printed is shown only with_output.
 */
void summary_render(const struct findings *findings, size_t max_bytes, bool with_output,
		    struct buf *out);

/*
 * Appends the report to path ("-" is standard output), leaving the file under
 * SUMMARY_MAX_FILE_BYTES. Returns 1, or 0 if there is no room at all, or -1.
 */
int summary_append(const struct findings *findings, const char *path, struct error *err);

#endif
