/* What is known of one source file's coverage, and how two such accounts merge. */
#ifndef COVERAGE_FILE_H
#define COVERAGE_FILE_H

#include <stdbool.h>
#include <stdint.h>

#include "coverage/keyed_vector.h"

/* A line with none of these is one that a tracer saw run, which may be no statement. */
enum cov_line_flag {
	COV_EXECUTABLE = 1,
	COV_EXCLUDED = 2,
	/* coverage.py lists it as executed, among lines of which some are no statements. */
	COV_DOUBTFUL = 4,
	/* It is taken for executable if no report saw the file run. */
	COV_GUESSED = 8,
	/* It is excluded, even if another report calls it executable. */
	COV_IGNORED = 16,
};

struct cov_line {
	int32_t number;
	uint32_t flags;
	int64_t hits;
};

/* How a format tells a line's branches apart. coverage/branches.h reconciles the schemes. */
enum cov_scheme {
	/* By target: id is its line, or is negative for an exit. */
	COV_ARC,
	/* By place: block is the rank of the condition on its line, and id the arm. */
	COV_NUMBERED,
	/* By the targets not reached: hits reports gave the line id branches, and named those. */
	COV_MISSED_OF,
	/* With the above: hits of those reports did not reach the target id. */
	COV_MISSED,
	/* Not at all: hits reports said that id of the line's block branches were taken. */
	COV_COUNTED,
};

/* The target of an exit whose real target, minus its function's first line, is not given. */
#define COV_SOME_EXIT (-1)

struct cov_branch {
	int32_t line;
	enum cov_scheme scheme;
	int32_t block, id;
	int64_t hits;
};

/* A range of the source that V8 counted; see coverage/regions.h. */
struct cov_region {
	uint64_t account;
	int32_t line, column, end_line, end_column;
	int64_t hits;
	enum cov_region_role {
		COV_REGION_PLACEHOLDER, /* The one branch of a file that was never loaded. */
		COV_REGION_CONTEXT,	/* No branch, but it tells whether those in it ran. */
		COV_REGION_BRANCH,
	} role;
	bool by_line; /* Its columns are only ranks on the line. */
};

/* Reports that agree on key should agree on value. They are digests of how a file branches. */
struct cov_shape {
	uint64_t key, value;
};

/* A run of Go statements. */
struct cov_block {
	int32_t line, column, end_line, end_column;
	int64_t statements, hits;
};

/* A function, or one of coverage.py's other regions: a class, or "" for all that is in none. */
struct cov_function {
	char *name;
	char *title; /* The name for people, if that is another. */
	bool is_class;
	int32_t ordinal;	/* Tells functions of one name apart, from the top of the file. */
	int32_t line, end_line; /* 0 if unknown. */
	int64_t hits;
	int64_t stated_branches; /* As for a file. */
	bool lists_lines;	 /* members is given, and tells whether it ran. */
	KEYED_VECTOR(int32_t) members;
};

enum cov_depth {
	COV_MENTIONED, /* A report lists functions of the file, but not the file. */
	COV_TRACED,    /* Executed lines are known. */
	COV_ANALYSED,  /* So are the executable ones. */
};

/* All zeros knows nothing. */
struct cov_file {
	enum cov_depth depth;
	bool measures_branches;
	bool garbled;		 /* A reader met lines that it could not read. Merges drop this. */
	int64_t non_statements;	 /* How many of the doubtful lines are no statements. */
	int64_t stated_branches; /* coverage.py's count, which has those under "no branch". */
	bool lists_stray_arcs;	 /* It lists more than it counts, as 6.5 does after exceptions. */
	bool branches_uncertain; /* Reports list unlike branches, so their union is not exact. */
	KEYED_VECTOR(struct cov_line) lines;
	KEYED_VECTOR(struct cov_branch) branches;
	KEYED_VECTOR(struct cov_region) regions;
	KEYED_VECTOR(struct cov_shape) shapes;
	KEYED_VECTOR(struct cov_block) blocks;
	KEYED_VECTOR(struct cov_function) functions;
};

void cov_file_release(struct cov_file *file);

/* Forgets everything but keeps memory. */
void cov_file_clear(struct cov_file *file);

/* Adds from to into, and clears it. The order and grouping of merges make no difference. */
void cov_file_merge(struct cov_file *into, struct cov_file *from);

/* The caller releases it. */
struct cov_file cov_file_copy(const struct cov_file *file);

/* Puts the lines in order, for cov_file_line(). */
void cov_file_sort_lines(struct cov_file *file);

/* Ends one report's account: gives its functions and branches keys that other reports share. */
void cov_file_seal(struct cov_file *file);

/* Leaves of each repeated line the greatest count, where a merge would sum them. */
void cov_file_keep_greatest_hits(struct cov_file *file);

/* Sums the functions that have the same name and ordinal. */
void cov_file_sum_functions(struct cov_file *file);

/*
 * Ends the merging. Afterwards everything is in the order of the source, no line is in doubt, each
 * line's branches are of one scheme, and a function has hits if it ran.
 */
void cov_file_settle(struct cov_file *file);

/* The rest is for settled files. */

/* The index of the first line from number on; lines.count if there is none. */
size_t cov_file_seek(const struct cov_file *file, int32_t number);

/* NULL if the file does not have the line. */
const struct cov_line *cov_file_line(const struct cov_file *file, int32_t number);

static inline bool cov_line_is_missing(const struct cov_line *line)
{
	return (line->flags & COV_EXECUTABLE) && !line->hits;
}

static inline const char *cov_function_title(const struct cov_function *function)
{
	return function->title ? function->title : function->name;
}

/* False for the other regions, and for a function that has no statement to run. */
bool cov_function_counts(const struct cov_file *file, const struct cov_function *function);

#endif
