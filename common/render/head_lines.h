/*
 * Finds the lines of the tested commit in the run's own. They differ for a pull request, whose jobs
 * test a merge while GitHub shows its head. All zeros means that the two are the same.
 */
#ifndef RENDER_HEAD_LINES_H
#define RENDER_HEAD_LINES_H

#include "coverage/answers/diff.h"
#include "render/links.h"

struct head_lines {
	const char *tested;    /* NULL if the head itself was tested. */
	struct cov_diff diff;  /* From the head to the tested commit. */
	struct table left_out; /* Files that differ in unknown ways. */
	bool whole;	       /* A file that is named in neither is the same in both. */
};

void head_lines_release(struct head_lines *head);

enum head_answer {
	HEAD_HAS_IT,
	HEAD_LACKS_IT, /* Gives the lines that it replaced, else 0; for a new file a NULL path. */
	HEAD_UNKNOWN,  /* Changes nothing. */
};

/* Changes a path and its lines, which may be 0, to the head's. */
enum head_answer head_lines_move(const struct head_lines *head, const char **path,
				 struct line_range *lines);

/* As link_to_lines(): to the head if it is known to have the lines, else to the tested commit. */
void head_lines_link(const struct head_lines *head, struct buf *url, const struct origin *run,
		     const char *path, struct line_range lines);

/* The start of an address that is right for every path and line. */
void head_lines_link_prefix(const struct head_lines *head, struct buf *url,
			    const struct origin *run);

#endif
