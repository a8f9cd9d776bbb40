/* The lines that a unified diff adds or changes, by file, and where the others were before. */
#ifndef COVERAGE_ANSWERS_DIFF_H
#define COVERAGE_ANSWERS_DIFF_H

#include "base/table.h"
#include "parse/source.h"

/* Lines of the new file, from first to last. */
struct cov_range {
	int32_t first, last;
};

/* In order, and apart from each other. */
struct cov_changes {
	VECTOR(struct cov_range) ranges;
};

/* The old lines from old_first on, of which there may be none, became the new ones. */
struct cov_edit {
	int64_t old_first, old_count, new_first, new_count;
};

#define COV_SHOWN_LINE_BYTES 400
#define COV_SHOWN_FILE_LINES 2000
#define COV_SHOWN_LINES 50000

/* A line of the new file that the diff spells out. */
struct cov_shown_line {
	const char *text;
	int32_t number;
	bool changed;
};

struct cov_past {
	char *old_path; /* NULL unless the file was renamed. */
	bool is_new;
	VECTOR(struct cov_edit) edits;	     /* In order, unless the diff is a series of patches. */
	VECTOR(struct cov_shown_line) shown; /* In order. */
	bool shown_cut;			     /* Some did not fit. */
	bool patched_again; /* A later patch may have moved its lines, so none is shown. */
};

struct cov_diff {
	struct table files; /* From the new path, less any "b/", to struct cov_changes. */
	struct table pasts; /* From the same to struct cov_past, also if no line was added. */
	struct table gone;  /* The paths of the files that it deletes or renames. */
	bool is_empty;	    /* It has no bytes. */
	struct arena memory;
};

/* An empty source changes nothing. diff is released by the caller even after a failure. */
int cov_diff_read(struct cov_diff *diff, struct source *source, struct error *err);
void cov_diff_release(struct cov_diff *diff);

/*
 * Changes a line of the new file to its number in the old one. False if the diff wrote it; it then
 * becomes the line that it replaced, or 0 if it replaced none.
 */
bool cov_past_line(const struct cov_past *past, int64_t *line);

#endif
