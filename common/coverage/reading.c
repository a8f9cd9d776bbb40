#include "coverage/reading.h"

#include <math.h>

#include "base/path.h"

/* A line with more missed targets than this is merged by its counts. */
#define MAX_MISSED_TARGETS 256

void cov_reading_release(struct cov_reading *reading)
{
	cov_file_release(&reading->file);
	buf_release(&reading->name.path);
}

void cov_note_flaw(struct cov_reading *reading, const char *cause)
{
	if (!*reading->flaw.message)
		error_format(&reading->flaw, "%s", cause);
}

static bool exceed(struct cov_reading *reading, const char *limit)
{
	cov_note_flaw(reading, limit);
	return false;
}

/* May an item for this line join count others? */
static inline bool admit(struct cov_reading *reading, int64_t line, size_t count)
{
	if (line > COV_MAX_LINE)
		return exceed(reading, "it names a line past 10,000,000");
	if (count >= COV_MAX_ITEMS)
		return exceed(reading, "it lists more than 10,000,000 items for one source file");
	return line > 0;
}

static int32_t narrow(int64_t value)
{
	return (int32_t)MAX(MIN(value, INT32_MAX), -INT32_MAX);
}

void cov_add_flagged_line(struct cov_reading *reading, int64_t line, int64_t hits, uint32_t flags)
{
	if (admit(reading, line, reading->file.lines.count))
		*VECTOR_PUSH(reading->file.lines) =
			(struct cov_line){ (int32_t)line, flags, MAX(hits, 0) };
}

void cov_add_span(struct cov_reading *reading, int64_t first, int64_t last, int64_t hits)
{
	int64_t spanned;

	if (first < 1 || last < first || !admit(reading, last, 0))
		return;
	spanned = reading->spanned_lines + (last - first + 1) - COV_SPAN_ALLOWANCE;
	if (spanned > COV_MAX_SPANNED_LINES) {
		exceed(reading, "its ranges span far more lines than real code has");
		return;
	}
	reading->spanned_lines = spanned;
	for (int64_t line = first; line <= last; line++)
		cov_add_line(reading, line, hits);
}

static void add_branch(struct cov_reading *reading, int64_t line, enum cov_scheme scheme,
		       int64_t block, int64_t id, int64_t hits)
{
	if (!admit(reading, line, reading->file.branches.count))
		return;
	reading->file.measures_branches = true;
	*VECTOR_PUSH(reading->file.branches) = (struct cov_branch){
		(int32_t)line, scheme, narrow(block), narrow(id), MAX(hits, 0),
	};
}

void cov_add_arc(struct cov_reading *reading, int64_t line, int64_t target, int64_t hits)
{
	add_branch(reading, line, COV_ARC, 0, target, hits);
}

void cov_add_numbered(struct cov_reading *reading, int64_t line, int64_t block, int64_t id,
		      int64_t hits)
{
	add_branch(reading, line, COV_NUMBERED, MAX(block, 0), MAX(id, 0), hits);
}

void cov_add_counted(struct cov_reading *reading, int64_t line, int64_t total, int64_t taken,
		     bool exact)
{
	if (total > COV_MAX_COUNTED_BRANCHES)
		exceed(reading, "it gives a line more than 65,535 branches");
	else if (total > 0)
		add_branch(reading, line, COV_COUNTED, total, MAX(MIN(taken, total), 0),
			   exact ? 1 : COV_SEVERAL_REPORTS);
}

/* Gives the number of targets, or 0 unless all are readable and no two are the same. */
static int64_t parse_targets(const char *text, int64_t targets[MAX_MISSED_TARGETS])
{
	for (int64_t count = 0; count < MAX_MISSED_TARGETS; text++) {
		int64_t target = COV_SOME_EXIT;

		if (text_starts_with(text, "exit"))
			text += strlen("exit");
		else if (!number_take(&text, &target) || target > COV_MAX_LINE)
			return 0;
		for (int64_t i = 0; i < count; i++)
			if (targets[i] == target)
				return 0;
		targets[count++] = target;
		if (*text != ',')
			return *text ? 0 : count;
	}
	return 0;
}

void cov_add_missed(struct cov_reading *reading, int64_t line, int64_t total, int64_t taken,
		    const char *targets)
{
	int64_t missed[MAX_MISSED_TARGETS];
	int64_t count = targets ? parse_targets(targets, missed) : 0;

	if (!count || taken < 0 || total > COV_MAX_COUNTED_BRANCHES || total < count ||
	    total - count != taken) {
		cov_add_counted(reading, line, total, taken, true);
		return;
	}
	add_branch(reading, line, COV_MISSED_OF, 0, total, 1);
	for (int64_t i = 0; i < count; i++)
		add_branch(reading, line, COV_MISSED, 0, missed[i], 1);
}

void cov_add_block(struct cov_reading *reading, const int64_t place[4], int64_t statements,
		   int64_t hits)
{
	if (admit(reading, place[0], reading->file.blocks.count))
		*VECTOR_PUSH(reading->file.blocks) = (struct cov_block){
			narrow(place[0]), narrow(place[1]),	      narrow(place[2]),
			narrow(place[3]), narrow(MAX(statements, 0)), MAX(hits, 0),
		};
}

void cov_add_region(struct cov_reading *reading, const int64_t place[4], int64_t hits,
		    enum cov_region_role role, bool by_line)
{
	if (!admit(reading, place[0], reading->file.regions.count))
		return;
	reading->file.measures_branches |= role != COV_REGION_CONTEXT;
	*VECTOR_PUSH(reading->file.regions) = (struct cov_region){
		0,
		narrow(place[0]),
		narrow(place[1]),
		narrow(place[2]),
		narrow(place[3]),
		MAX(hits, 0),
		role,
		by_line,
	};
}

static char *clean_copy(const char *name)
{
	struct buf clean = BUF_INIT;

	cov_add_clean_name(&clean, name);
	return buf_detach(&clean);
}

static int32_t line_or_unknown(int64_t line)
{
	return line > 0 && line <= COV_MAX_LINE ? (int32_t)line : 0;
}

struct cov_function *cov_add_function(struct cov_reading *reading, const char *name, int64_t line,
				      int64_t end_line, int64_t hits)
{
	struct cov_function *function;

	if (!admit(reading, 1, reading->file.functions.count))
		cov_file_clear(&reading->file);
	function = VECTOR_PUSH(reading->file.functions);
	function->name = clean_copy(text_or(name, ""));
	function->line = line_or_unknown(line);
	function->end_line = end_line >= line ? line_or_unknown(end_line) : 0;
	function->hits = MAX(hits, 0);
	return function;
}

void cov_function_set_title(struct cov_function *function, const char *title)
{
	if (title && *title && !text_equals(title, function->name))
		function->title = clean_copy(title);
}

void cov_deliver_named(struct cov_reading *reading, enum cov_depth depth)
{
	const char *path = buf_text(&reading->name.path);

	if (reading->name.path.len > COV_MAX_PATH_BYTES) {
		exceed(reading, "it names a path of more than 4,096 bytes");
	} else if (!*text_skip_space(path)) {
		if (reading->file.lines.count || reading->file.garbled)
			cov_note_flaw(reading, "it gives lines without the name of their file");
	} else {
		if (reading->file.garbled && !*reading->flaw.message)
			error_format(&reading->flaw,
				     "a line's number or count is missing or no number in %s",
				     path);
		reading->file.depth = depth;
		reading->delivered += depth != COV_MENTIONED;
		cov_file_seal(&reading->file);
		cov_set_add(reading->set, &reading->report, &reading->name, &reading->file);
	}
	cov_file_clear(&reading->file);
}

void cov_deliver(struct cov_reading *reading, const char *path, enum cov_depth depth)
{
	char *joined = NULL;

	if (reading->base && path && *path && !path_is_absolute(path))
		path = joined = xasprintf("%s/%s", reading->base, path);
	cov_paths_resolve(cov_set_paths(reading->set), text_or(path, ""), reading->home,
			  &reading->name);
	cov_deliver_named(reading, depth);
	free(joined);
}

int cov_fail_summary_only(struct cov_reading *reading, struct error *err)
{
	reading->problem_kind = "summary-only";
	return error_set(err, "it gives totals without their lines, and totals cannot be merged; "
			      "export the full report");
}

int64_t cov_count_from_real(double value)
{
	if (value >= (double)INT64_MAX)
		return INT64_MAX;
	return value > 0 ? (int64_t)ceil(value) : 0;
}

void cov_check_number(struct cov_reading *reading, const char *text)
{
	double number;

	reading->file.garbled |= !number_parse_real(text, &number);
}

int64_t cov_parse_odd_count(const char *text)
{
	const char *end = text;
	int64_t count;
	double real;

	if (number_take(&end, &count) && !*end)
		return count;
	return number_parse_real(text, &real) ? cov_count_from_real(real) : 0;
}
