/*
 * What a reader works with. It describes one source file with the cov_add functions, hands that
 * over with cov_deliver(), and goes on to the next; so a report is never in memory as a whole.
 */
#ifndef COVERAGE_READING_H
#define COVERAGE_READING_H

#include "coverage/set.h"
#include "parse/source.h"

#define COV_MAX_LINE 10000000
/* Of each of the lines, branches, blocks and functions in one account of a file. */
#define COV_MAX_ITEMS 10000000
#define COV_MAX_COUNTED_BRANCHES 65535
/* Ranges in a report may span this many lines in all, and COV_SPAN_ALLOWANCE more for each. */
#define COV_MAX_SPANNED_LINES 1000000
#define COV_SPAN_ALLOWANCE 100

struct cov_reading {
	/* The caller sets these. */
	struct cov_set *set;
	struct source *source;
	const char *path;	  /* Of the report, on disk. */
	const char *home;	  /* See cov_paths_resolve(). */
	struct cov_report report; /* A reader may set its module. */
	const char *base;	  /* If not NULL, the folder that relative paths start from. */

	/* What was found. */
	int64_t delivered;
	const char *problem_kind; /* Set by a reader that fails for something other than damage. */

	struct cov_file file;
	struct cov_name name;
	int64_t spanned_lines;
	struct error flaw; /* The first damage, or limit passed, that the reader went on from. */
};

void cov_reading_release(struct cov_reading *reading);

/* Has the reading fail with this cause once the rest is read, unless there is an earlier one. */
void cov_note_flaw(struct cov_reading *reading, const char *cause);

/* In all of these, a line below 1 is passed over and a negative count is 0. */

void cov_add_flagged_line(struct cov_reading *reading, int64_t line, int64_t hits, uint32_t flags);

static inline void cov_add_line(struct cov_reading *reading, int64_t line, int64_t hits)
{
	struct cov_file *file = &reading->file;

	/* The usual case, without a call. */
	if (line > 0 && line <= COV_MAX_LINE && hits >= 0 &&
	    file->lines.count < MIN(file->lines.room, COV_MAX_ITEMS))
		file->lines.items[file->lines.count++] =
			(struct cov_line){ (int32_t)line, COV_EXECUTABLE, hits };
	else
		cov_add_flagged_line(reading, line, hits, COV_EXECUTABLE);
}

/* Adds the lines from first to last. */
void cov_add_span(struct cov_reading *reading, int64_t first, int64_t last, int64_t hits);

void cov_add_arc(struct cov_reading *reading, int64_t line, int64_t target, int64_t hits);
void cov_add_numbered(struct cov_reading *reading, int64_t line, int64_t block, int64_t id,
		      int64_t hits);
void cov_add_counted(struct cov_reading *reading, int64_t line, int64_t total, int64_t taken,
		     bool exact);

/* The same with the targets not reached, as in "12,exit"; NULL or a list that is off is ignored. */
void cov_add_missed(struct cov_reading *reading, int64_t line, int64_t total, int64_t taken,
		    const char *targets);

/* place is the first line and column, then the last. */
void cov_add_block(struct cov_reading *reading, const int64_t place[4], int64_t statements,
		   int64_t hits);

/* The same for one of V8's ranges. */
void cov_add_region(struct cov_reading *reading, const int64_t place[4], int64_t hits,
		    enum cov_region_role role, bool by_line);

/* The address holds until the next function is added. A line may be 0 for unknown. */
struct cov_function *cov_add_function(struct cov_reading *reading, const char *name, int64_t line,
				      int64_t end_line, int64_t hits);

/* title may be NULL. */
void cov_function_set_title(struct cov_function *function, const char *title);

/* Merges all that was added as an account of the source file at path, which may be NULL. */
void cov_deliver(struct cov_reading *reading, const char *path, enum cov_depth depth);

/* The same under reading->name, which the reader has filled. */
void cov_deliver_named(struct cov_reading *reading, enum cov_depth depth);

/* For a reader's return statement: the report has totals, but not the lines to merge. */
int cov_fail_summary_only(struct cov_reading *reading, struct error *err);

/* cov_parse_count() for all but a short run of digits. */
int64_t cov_parse_odd_count(const char *text);

/* A count as reports write it, "1.2e+10" too. 0 for NULL or anything else. */
static inline int64_t cov_parse_count(const char *text)
{
	const size_t safe_digits = 18;
	int64_t count = 0;
	size_t len = 0;

	if (!text)
		return 0;
	for (; ascii_is_digit(text[len]) && len < safe_digits; len++)
		count = count * 10 + (text[len] - '0');
	return text[len] ? cov_parse_odd_count(text) : count;
}

/* cov_require_count() where it finds no count above 0. */
void cov_check_number(struct cov_reading *reading, const char *text);

/* The same for a line's number or hits: anything but a number marks the file as garbled. */
static inline int64_t cov_require_count(struct cov_reading *reading, const char *text)
{
	int64_t count = cov_parse_count(text);

	if (!count && (!text || text[0] != '0' || text[1]))
		cov_check_number(reading, text);
	return count;
}

/* A count from a real number, kept within 64 bits. */
int64_t cov_count_from_real(double value);

#endif
