/* Remarks on a run and on lines of its source, for workflow commands and check runs. */
#ifndef RENDER_ANNOTATIONS_H
#define RENDER_ANNOTATIONS_H

#include "render/findings.h"
#include "render/links.h"

/* The runner shows no more of each level for one step. */
#define ANNOTATIONS_PER_STEP 10

enum annotation_level {
	ANNOTATION_ERROR,
	ANNOTATION_WARNING,
	ANNOTATION_NOTICE,
	ANNOTATION_LEVELS
};

/* Its texts are inert, and within GitHub's limits. */
struct annotation {
	enum annotation_level level;
	const char *path;	 /* Inside the repository; NULL for a remark on the whole run. */
	struct line_range lines; /* 0 if unknown. */
	const char *title, *message;
};

/* Set the two limits and leave the rest zero. */
struct annotations {
	size_t most_per_level, most_in_all;
	VECTOR(struct annotation) list; /* By level, and in each the most useful first. */
	size_t left_out;
	size_t unplaced; /* Those whose place in the head is unknown. */

	size_t counts[ANNOTATION_LEVELS];
	struct arena memory;
};

void annotations_collect(struct annotations *annotations, const struct findings *findings);
void annotations_release(struct annotations *annotations);

/* Adds a warning of the caller's own, if there is room for it. */
void annotations_add_warning(struct annotations *annotations, const char *title,
			     const char *message);

/* Adds one workflow command, a line, for each from the first on. */
void annotations_add_commands(struct buf *out, const struct annotations *annotations, size_t first);

#endif
