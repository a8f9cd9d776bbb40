/* Problems as people want to read them: one item for a cause, beside the figure that it bears on.
 */
#ifndef RENDER_PROBLEM_GROUPS_H
#define RENDER_PROBLEM_GROUPS_H

#include "stream/records_stream.h"

/* Of one group, in the summary and on a terminal. */
#define PROBLEM_REMARKS_SHOWN 4
#define PROBLEM_SUBJECTS_NAMED 3

enum figure { FIGURE_NONE, FIGURE_COUNTS, FIGURE_NEW, FIGURE_SLOWER, FIGURE_COVERAGE, FIGURES };

struct problem_remark {
	const char *text;    /* Less an opening clause that it shares with its group's first. */
	const char *subject; /* The first that it is said of. */
	size_t count;
};

/*
 * The problems of one kind in files whose first problem reads the same. What else went wrong in
 * such a file is taken to follow from that.
 */
struct problem_group {
	const struct problem_record *first;
	size_t count;
	/* With more than one problem: the files, and the distinct things that are said of them. */
	VECTOR(const char *) subjects;
	VECTOR(struct problem_remark) remarks;
};

/* All zeros is empty. */
struct problem_groups {
	struct problem_group *items;
	size_t count, room;
};

/* Fills groups, in the order of the problems. Texts are theirs, or live in memory. */
void problem_groups_make(struct problem_groups *groups,
			 const struct problem_record *const *problems, size_t count,
			 struct arena *memory);
void problem_groups_release(struct problem_groups *groups);

static inline struct texts problem_group_subjects(const struct problem_group *group)
{
	return (struct texts){ group->subjects.items, group->subjects.count };
}

/* Adds a remark, and whom it is said of unless that is all of its group. Untrusted. */
void problem_group_add_remark(struct buf *out, const struct problem_group *group, size_t index);

/* The figure that would be misread without this warning. */
enum figure problem_figure(const struct problem_record *warning);

#endif
