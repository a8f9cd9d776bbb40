/* coverage.py's JSON report, with the keys that write_json.c adds for other formats' data. */
#include "coverage/formats/read_json.h"

static const char *const line_lists[] = { "executed_lines", "missing_lines", "excluded_lines" };

static void add_lines(struct cov_reading *reading, const json_t *list, int64_t hits, uint32_t flags)
{
	for (size_t i = 0; i < json_array_size(list); i++)
		cov_add_flagged_line(reading, json_require_count(reading, json_array_get(list, i)),
				     hits, flags);
}

/*
 * Some versions list as executed both excluded lines and docstrings. The first are known by the
 * list of excluded lines; of the second, only the summary tells how many there are.
 */
static void add_analysed_lines(struct cov_reading *reading, const json_t *report)
{
	const json_t *covered =
		json_object_get(json_object_get(report, "summary"), "covered_lines");
	struct cov_file *file = &reading->file;
	int64_t doubtful = 0;

	add_lines(reading, json_object_get(report, "executed_lines"), 1, 0);
	add_lines(reading, json_object_get(report, "missing_lines"), 0, COV_EXECUTABLE);
	add_lines(reading, json_object_get(report, "excluded_lines"), 0, COV_EXCLUDED);
	cov_file_keep_greatest_hits(file);
	for (size_t i = 0; i < file->lines.count; i++)
		doubtful += !file->lines.items[i].flags;
	if (covered && json_count(covered) >= 0)
		file->non_statements = MAX(doubtful - json_count(covered), 0);
	for (size_t i = 0; i < file->lines.count; i++)
		if (!file->lines.items[i].flags)
			file->lines.items[i].flags =
				file->non_statements ? COV_DOUBTFUL : COV_EXECUTABLE;
}

static void add_arcs(struct cov_reading *reading, const json_t *arcs, int64_t hits)
{
	for (size_t i = 0; i < json_array_size(arcs); i++) {
		const json_t *arc = json_array_get(arcs, i);

		cov_add_arc(reading, json_require_count(reading, json_array_get(arc, 0)),
			    json_require_count(reading, json_array_get(arc, 1)), hits);
	}
}

static void add_other_branches(struct cov_reading *reading, const json_t *fork)
{
	const json_t *numbered = json_object_get(fork, "numbered");
	int64_t line = json_require_count(reading, json_object_get(fork, "line"));
	int64_t total = json_get_count(fork, "branches"), taken = json_get_count(fork, "covered");

	for (size_t i = 0; i < json_array_size(numbered); i++) {
		const json_t *branch = json_array_get(numbered, i);

		cov_add_numbered(reading, line, json_count_at(branch, 0), json_count_at(branch, 1),
				 json_count_at(branch, 2));
	}
	if (json_get_flag(fork, "lower_bound"))
		cov_add_counted(reading, line, total, taken, false);
	else if (!numbered)
		cov_add_missed(reading, line, total, taken, json_get_text(fork, "missing"));
}

static int64_t stated_branches(const json_t *region)
{
	return MIN(json_get_count(json_object_get(region, "summary"), "num_branches"),
		   COV_MAX_ITEMS);
}

static void add_v8_ranges(struct cov_reading *reading, const json_t *ranges)
{
	for (size_t i = 0; i < json_array_size(ranges); i++) {
		int64_t fields[7];

		for (size_t at = 0; at < ARRAY_LEN(fields); at++)
			fields[at] = json_count_at(json_array_get(ranges, i), at);
		cov_add_region(reading, fields, fields[4],
			       (enum cov_region_role)MAX(MIN(fields[5], COV_REGION_BRANCH), 0),
			       fields[6]);
	}
}

static void add_branches(struct cov_reading *reading, const json_t *report)
{
	const json_t *executed = json_get_lines(reading, report, "executed_branches");
	const json_t *others = json_object_get(report, "other_branches");
	int64_t stated = stated_branches(report);

	/* Versions before 6.5 give the totals alone, which cannot be merged. */
	if (!executed || json_get_flag(report, "branches_unmeasured"))
		return;
	reading->file.measures_branches = true;
	reading->file.stated_branches = others ? 0 : stated;
	add_arcs(reading, executed, 1);
	add_arcs(reading, json_get_lines(reading, report, "missing_branches"), 0);
	reading->file.lists_stray_arcs =
		reading->file.stated_branches > 0 && (int64_t)reading->file.branches.count > stated;
	reading->file.branches_uncertain = json_get_flag(report, "branches_uncertain");
	add_v8_ranges(reading, json_object_get(report, "v8_ranges"));
	/* The ranges say the same, and merge better. */
	for (size_t i = 0; i < json_array_size(others) && !reading->file.regions.count; i++)
		add_other_branches(reading, json_array_get(others, i));
}

static void add_members(struct cov_function *function, const json_t *region)
{
	int32_t first = 0;

	function->lists_lines = true;
	function->stated_branches = stated_branches(region);
	for (size_t list = 0; list < ARRAY_LEN(line_lists); list++) {
		const json_t *lines = json_object_get(region, line_lists[list]);

		for (size_t i = 0; i < json_array_size(lines); i++) {
			int64_t line = json_count_at(lines, i);

			if (line < 1 || line > COV_MAX_LINE)
				continue;
			*VECTOR_PUSH(function->members) = (int32_t)line;
			first = first ? MIN(first, (int32_t)line) : (int32_t)line;
		}
	}
	/* Older versions do not say where a region starts. */
	function->line = function->line ? function->line : first;
}

static void add_regions(struct cov_reading *reading, json_t *regions, bool are_classes)
{
	const char *key;
	json_t *region;

	json_object_foreach(regions, key, region) {
		const char *name = text_or(json_get_text(region, "name"), key);
		const json_t *hits = json_object_get(region, "execution_count");
		struct cov_function *function =
			cov_add_function(reading, name, json_get_count(region, "start_line"),
					 json_get_count(region, "end_line"), json_count(hits));

		function->is_class = are_classes;
		cov_function_set_title(function, json_get_text(region, "demangled_name"));
		if (!hits)
			add_members(function, region);
	}
}

static void add_blocks(struct cov_reading *reading, const json_t *blocks)
{
	for (size_t i = 0; i < json_array_size(blocks); i++) {
		int64_t fields[6];

		for (size_t at = 0; at < ARRAY_LEN(fields); at++)
			fields[at] = json_count_at(json_array_get(blocks, i), at);
		cov_add_block(reading, fields, fields[4], fields[5]);
	}
}

static int use_file(struct cov_reading *reading, const char *path, json_t *report,
		    struct error *err)
{
	const json_t *executed = json_object_get(report, "executed_lines");
	bool analysed = json_is_array(json_get_lines(reading, report, "missing_lines"));

	if (!json_is_array(executed))
		return error_set(err, "the entry of %s has no executed_lines", path);
	if (analysed)
		add_analysed_lines(reading, report);
	else
		add_lines(reading, executed, 1, 0);
	add_branches(reading, report);
	add_regions(reading, json_object_get(report, "functions"), false);
	add_regions(reading, json_object_get(report, "classes"), true);
	add_blocks(reading, json_object_get(report, "go_blocks"));
	cov_deliver(reading, path, analysed ? COV_ANALYSED : COV_TRACED);
	return 0;
}

static int take_file(struct json_pull *in, const char *path)
{
	return cov_pull(in, path, use_file);
}

static int take_section(struct json_pull *in, const char *key)
{
	return text_equals(key, "files") ? json_pull_object(in, take_file) : json_pull_skip(in);
}

static int pyjson_read(struct cov_reading *reading, struct error *err)
{
	return cov_pull_documents(reading, take_section, err);
}

static bool pyjson_detect(const struct file_head *head)
{
	return file_head_has_key(head, "show_contexts") ||
	       (file_head_has_key(head, "files") && file_head_has_key(head, "executed_lines"));
}

const struct cov_format cov_pyjson_format = {
	.name = "coverage.py-json",
	.detect = pyjson_detect,
	.read = pyjson_read,
	.exports_all = true,
};
