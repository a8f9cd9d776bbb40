/*
 * coverage.py's JSON report, format 3, built one source file at a time. What only other formats
 * know goes under keys of its own, which read_pyjson.c reads back: other_branches,
 * branches_unmeasured, branches_uncertain, v8_ranges and go_blocks for a file; execution_count,
 * end_line, name and demangled_name for a function. Users store these, so none may be renamed.
 */
#include "base/version.h"
#include "coverage/formats/write.h"
#include "parse/json_load.h"

/* Functions may overlap, so all of a file's together list each line only this often. */
#define MAX_LISTINGS_PER_LINE 64

/* The lines and branches of a file or of one of its regions. */
struct listing {
	const struct cov_file *file;
	json_t *executed, *missing, *excluded, *executed_arcs, *missing_arcs;
	struct cov_totals totals;
};

static void set_int(json_t *object, const char *key, int64_t value)
{
	json_object_set_new_nocheck(object, key, json_integer(value));
}

/* As coverage.py has it, nothing to cover is all covered, and only all or none show as such. */
static void set_percent(json_t *summary, const char *key, const char *display_key, int64_t part,
			int64_t whole)
{
	double percent = whole ? cov_percent(part, whole).value : 100;

	json_object_set_new_nocheck(summary, key, json_real(percent));
	if (percent > 0 && percent < 100)
		percent = MIN(MAX(percent, 1), 99);
	json_object_set_new_nocheck(summary, display_key, json_sprintf("%.0f", percent));
}

static json_t *make_summary(const struct cov_totals *totals, bool with_branches)
{
	json_t *summary = json_object();

	set_int(summary, "covered_lines", totals->covered);
	if (totals->traced_files)
		return summary;
	set_int(summary, "num_statements", totals->lines);
	set_percent(summary, "percent_covered", "percent_covered_display",
		    totals->covered + totals->branches_covered, totals->lines + totals->branches);
	set_int(summary, "missing_lines", totals->lines - totals->covered);
	set_int(summary, "excluded_lines", totals->excluded);
	set_percent(summary, "percent_statements_covered", "percent_statements_covered_display",
		    totals->covered, totals->lines);
	if (!with_branches)
		return summary;
	set_int(summary, "num_branches", totals->branches);
	set_int(summary, "num_partial_branches", totals->partial_branches);
	set_int(summary, "covered_branches", totals->branches_covered);
	set_int(summary, "missing_branches", totals->branches - totals->branches_covered);
	set_percent(summary, "percent_branches_covered", "percent_branches_covered_display",
		    totals->branches_covered, totals->branches);
	return summary;
}

static struct listing listing_new(const struct cov_file *file)
{
	return (struct listing){
		.file = file,
		.executed = json_array(),
		.missing = json_array(),
		.excluded = json_array(),
		.executed_arcs = json_array(),
		.missing_arcs = json_array(),
		.totals.traced_files = file->depth == COV_TRACED,
	};
}

static void list_line(struct listing *listing, const struct cov_line *line)
{
	if (line->hits && (line->flags || listing->file->depth == COV_TRACED))
		json_array_append_new(listing->executed, json_integer(line->number));
	if (cov_line_is_missing(line))
		json_array_append_new(listing->missing, json_integer(line->number));
	if ((line->flags & (COV_EXCLUDED | COV_EXECUTABLE)) == COV_EXCLUDED)
		json_array_append_new(listing->excluded, json_integer(line->number));
	cov_totals_add_line(&listing->totals, listing->file, line);
}

static void list_fork(struct listing *listing, const struct cov_fork *fork)
{
	for (size_t i = 0; fork->scheme == COV_ARC && i < fork->count; i++)
		json_array_append_new(fork->items[i].hits ? listing->executed_arcs
							  : listing->missing_arcs,
				      json_pack("[ii]", fork->line, fork->items[i].id));
	cov_totals_add_fork(&listing->totals, listing->file, fork);
}

/* Makes the object, and ends the listing. */
static json_t *listing_finish(struct listing *listing, bool with_branches)
{
	json_t *object = json_pack("{s:o,s:o}", "executed_lines", listing->executed, "summary",
				   make_summary(&listing->totals, with_branches));

	if (listing->file->depth == COV_ANALYSED) {
		json_object_set_nocheck(object, "missing_lines", listing->missing);
		json_object_set_nocheck(object, "excluded_lines", listing->excluded);
	}
	if (listing->file->depth == COV_ANALYSED && with_branches) {
		json_object_set_nocheck(object, "executed_branches", listing->executed_arcs);
		json_object_set_nocheck(object, "missing_branches", listing->missing_arcs);
	}
	json_decref(listing->missing);
	json_decref(listing->excluded);
	json_decref(listing->executed_arcs);
	json_decref(listing->missing_arcs);
	return object;
}

struct regions {
	const struct cov_file *file;
	bool with_branches;
	int64_t allowance; /* How many more lines and branches may be listed. */
	size_t later;	   /* The first function that starts below the one at hand. */
};

static void list_member(struct regions *regions, struct listing *listing,
			const struct cov_line *line)
{
	struct cov_fork fork;

	if (!line || regions->allowance-- <= 0)
		return;
	list_line(listing, line);
	if (cov_fork_at(listing->file, line->number, &fork)) {
		list_fork(listing, &fork);
		regions->allowance -= (int64_t)fork.count;
	}
}

/* A function whose end is not known is taken to reach the next. */
static void list_span(struct regions *regions, struct listing *listing,
		      const struct cov_function *function)
{
	const struct cov_file *file = regions->file;
	int32_t last = function->end_line;

	while (regions->later < file->functions.count &&
	       file->functions.items[regions->later].line <= function->line)
		regions->later++;
	if (!last)
		last = regions->later < file->functions.count
			       ? file->functions.items[regions->later].line - 1
			       : INT32_MAX;
	for (size_t i = cov_file_seek(file, function->line);
	     i < file->lines.count && file->lines.items[i].number <= last && regions->allowance > 0;
	     i++)
		list_member(regions, listing, &file->lines.items[i]);
}

static json_t *make_region(struct regions *regions, const struct cov_function *function)
{
	struct listing listing = listing_new(regions->file);
	json_t *region;

	for (size_t i = 0; i < function->members.count; i++)
		list_member(regions, &listing,
			    cov_file_line(regions->file, function->members.items[i]));
	if (!function->lists_lines && function->line)
		list_span(regions, &listing, function);
	if (function->stated_branches > listing.totals.branches)
		cov_totals_state_branches(&listing.totals, function->stated_branches);
	region = listing_finish(&listing, regions->with_branches);
	if (function->line)
		set_int(region, "start_line", function->line);
	if (function->end_line)
		set_int(region, "end_line", function->end_line);
	if (!function->lists_lines)
		set_int(region, "execution_count", function->hits);
	if (function->title)
		json_object_set_new_nocheck(region, "demangled_name", json_string(function->title));
	return region;
}

/* Functions of one name, such as overloads, get keys that differ, and their name inside. */
static void add_region(json_t *all, const struct cov_function *function, json_t *region)
{
	struct buf key = BUF_INIT;

	buf_puts(&key, function->name);
	while (json_object_get(all, buf_text(&key)))
		buf_printf(&key, "#%lld", (long long)function->ordinal + 1);
	if (!text_equals(buf_text(&key), function->name))
		json_object_set_new_nocheck(region, "name", json_string(function->name));
	json_object_set_new_nocheck(all, buf_text(&key), region);
	buf_release(&key);
}

/* The member of object under key, which make gives if it is not there yet. */
static json_t *member_or_new(json_t *object, const char *key, json_t *(*make)(void))
{
	if (!json_object_get(object, key))
		json_object_set_new_nocheck(object, key, make());
	return json_object_get(object, key);
}

static void add_regions(json_t *report, const struct cov_file *file, bool with_branches)
{
	struct regions regions = {
		.file = file,
		.with_branches = with_branches,
		.allowance =
			MAX_LISTINGS_PER_LINE *
			(int64_t)(file->lines.count + file->branches.count + file->functions.count),
	};

	for (size_t i = 0; i < file->functions.count; i++) {
		const struct cov_function *function = &file->functions.items[i];
		const char *key = function->is_class ? "classes" : "functions";

		add_region(member_or_new(report, key, json_object), function,
			   make_region(&regions, function));
	}
}

/* coverage.py has a place only for branches that are known by their targets. */
static json_t *make_other_fork(const struct cov_fork *fork)
{
	json_t *object = json_pack("{s:i,s:I,s:I}", "line", fork->line, "branches",
				   (json_int_t)fork->total, "covered", (json_int_t)fork->taken);
	struct buf missed = BUF_INIT;

	for (size_t i = 0; fork->scheme == COV_NUMBERED && i < fork->count; i++)
		json_array_append_new(member_or_new(object, "numbered", json_array),
				      json_pack("[iiI]", fork->items[i].block, fork->items[i].id,
						(json_int_t)fork->items[i].hits));
	cov_fork_add_missed(&missed, fork);
	if (missed.len)
		json_object_set_new_nocheck(object, "missing", json_string(missed.data));
	if (!fork->exact)
		json_object_set_new_nocheck(object, "lower_bound", json_true());
	buf_release(&missed);
	return object;
}

static json_t *make_block(const struct cov_block *block)
{
	return json_pack("[iiiiII]", block->line, block->column, block->end_line, block->end_column,
			 (json_int_t)block->statements, (json_int_t)block->hits);
}

static json_t *make_v8_range(const struct cov_region *region)
{
	return json_pack("[iiiiIii]", region->line, region->column, region->end_line,
			 region->end_column, (json_int_t)region->hits, region->role,
			 region->by_line);
}

static json_t *make_report(const struct cov_entry *entry, bool with_branches)
{
	const struct cov_file *file = entry->file;
	struct listing listing = listing_new(file);
	struct cov_fork fork;
	json_t *report;

	for (size_t i = 0; i < file->lines.count; i++)
		list_line(&listing, &file->lines.items[i]);
	for (size_t at = 0; cov_fork_next(file, &at, &fork);)
		list_fork(&listing, &fork);
	listing.totals = entry->totals;
	report = listing_finish(&listing, with_branches);
	if (with_branches && file->depth == COV_ANALYSED && !file->measures_branches)
		json_object_set_new_nocheck(report, "branches_unmeasured", json_true());
	add_regions(report, file, with_branches);
	for (size_t at = 0; cov_fork_next(file, &at, &fork);)
		if (fork.scheme != COV_ARC)
			json_array_append_new(member_or_new(report, "other_branches", json_array),
					      make_other_fork(&fork));
	if (file->branches_uncertain)
		json_object_set_new_nocheck(report, "branches_uncertain", json_true());
	for (size_t i = 0; i < file->regions.count; i++)
		json_array_append_new(member_or_new(report, "v8_ranges", json_array),
				      make_v8_range(&file->regions.items[i]));
	for (size_t i = 0; i < file->blocks.count; i++)
		json_array_append_new(member_or_new(report, "go_blocks", json_array),
				      make_block(&file->blocks.items[i]));
	return report;
}

static int write_piece(const char *data, size_t len, void *out)
{
	outfile_write(out, data, len);
	return 0;
}

/* Takes over value. */
static void write_value(struct outfile *out, const char *before, json_t *value)
{
	outfile_write(out, before, strlen(before));
	if (json_dump_callback(value, write_piece, out, JSON_COMPACT | JSON_ENCODE_ANY) < 0)
		out_of_memory();
	json_decref(value);
}

void cov_write_json(const struct cov_result *result, struct outfile *out)
{
	/* The time is fixed, so that the same input gives the same bytes. */
	static const char opening[] =
		COV_JSON_OPENING ",\"format\":3,\"version\":\"" TESTPIPE_VERSION "\","
				 "\"timestamp\":\"1970-01-01T00:00:00\",\"show_contexts\":false";
	static const char files[] = "},\"files\":{";
	bool with_branches = result->totals.measures_branches;

	json_prepare();
	outfile_write(out, opening, sizeof(opening) - 1);
	write_value(out, ",\"branch_coverage\":", json_boolean(with_branches));
	outfile_write(out, files, sizeof(files) - 1);
	for (size_t i = 0; i < result->count; i++) {
		write_value(out, i ? ",\n" : "\n", json_string(result->entries[i].path));
		write_value(out, ":", make_report(&result->entries[i], with_branches));
	}
	write_value(out, "\n},\"totals\":", make_summary(&result->totals, with_branches));
	outfile_write(out, "}\n", 2);
}
