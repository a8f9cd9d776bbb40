/* Istanbul's coverage-final.json, as nyc, Jest, c8 and Vitest write it. */
#include "coverage/formats/read_json.h"
#include "coverage/regions.h"

/* The line at the "start" or the "end" of a location. */
static const json_t *line_at(const json_t *location, const char *which)
{
	return json_object_get(json_object_get(location, which), "line");
}

/* The first line of a function or a branch, wherever the producer's version keeps it. */
static const json_t *first_line(const json_t *item)
{
	const json_t *const lines[] = {
		line_at(json_object_get(item, "decl"), "start"),
		line_at(json_object_get(item, "loc"), "start"),
		json_object_get(item, "line"),
		line_at(json_array_get(json_object_get(item, "locations"), 0), "start"),
	};
	const json_t *zero = NULL;

	for (size_t i = 0; i < ARRAY_LEN(lines); i++) {
		if (json_count(lines[i]))
			return lines[i];
		zero = json_is_number(lines[i]) ? lines[i] : zero;
	}
	return zero;
}

static void add_statements(struct cov_reading *reading, json_t *map, const json_t *counts)
{
	const char *id;
	json_t *location;

	reading->file.garbled |= !json_is_object(map);
	json_object_foreach(map, id, location)
		cov_add_line(reading, json_require_count(reading, line_at(location, "start")),
			     json_require_count(reading, json_object_get(counts, id)));
	cov_file_keep_greatest_hits(&reading->file);
}

static void add_functions(struct cov_reading *reading, json_t *map, const json_t *counts)
{
	const char *id;
	json_t *function;

	json_object_foreach(map, id, function)
		cov_add_function(reading, json_get_text(function, "name"),
				 json_count(first_line(function)),
				 json_count(line_at(json_object_get(function, "loc"), "end")),
				 json_get_count(counts, id));
}

static void add_region(struct cov_reading *reading, const json_t *item, int64_t hits,
		       enum cov_region_role role)
{
	const json_t *start = json_object_get(json_object_get(item, "loc"), "start");
	const json_t *end = json_object_get(json_object_get(item, "loc"), "end");
	const int64_t place[] = { json_require_count(reading, first_line(item)),
				  json_get_count(start, "column"), json_get_count(end, "line"),
				  json_get_count(end, "column") };

	cov_add_region(reading, place, hits, role, false);
}

/* Tells whether the report was made from V8's ranges, and if so adds them. */
static bool add_v8_ranges(struct cov_reading *reading, json_t *report)
{
	json_t *branches = json_object_get(report, "branchMap"), *item;
	json_t *functions = json_object_get(report, "fnMap");
	bool loaded = !text_equals(json_get_text(json_object_get(functions, "0"), "name"),
				   COV_NEVER_LOADED);
	const char *id;

	if (!text_equals(json_get_text(json_object_get(branches, "0"), "type"), "branch"))
		return false;
	json_object_foreach(branches, id, item)
		add_region(reading, item,
			   json_count_at(json_object_get(json_object_get(report, "b"), id), 0),
			   loaded ? COV_REGION_BRANCH : COV_REGION_PLACEHOLDER);
	if (!loaded)
		return true;
	json_object_foreach(functions, id, item)
		add_region(reading, item, json_get_count(json_object_get(report, "f"), id),
			   COV_REGION_CONTEXT);
	return true;
}

/* They are numbered as in Istanbul's own LCOV, which often lies beside the JSON. */
static void add_branches(struct cov_reading *reading, json_t *map, const json_t *counts)
{
	const char *id;
	json_t *branch;

	json_object_foreach(map, id, branch) {
		const json_t *arms = json_object_get(counts, id);

		for (size_t i = 0; i < json_array_size(arms); i++)
			cov_add_numbered(reading, json_require_count(reading, first_line(branch)),
					 cov_parse_count(id), (int64_t)i, json_count_at(arms, i));
	}
}

static int use_file(struct cov_reading *reading, const char *key, json_t *report, struct error *err)
{
	json_t *wrapped = json_object_get(report, "data"), *statements;

	(void)err;
	report = wrapped ? wrapped : report;
	statements = json_object_get(report, "statementMap");
	if (!statements && !json_object_get(report, "s"))
		return 0;
	add_statements(reading, statements, json_object_get(report, "s"));
	add_functions(reading, json_object_get(report, "fnMap"), json_object_get(report, "f"));
	if (!add_v8_ranges(reading, report))
		add_branches(reading, json_object_get(report, "branchMap"),
			     json_object_get(report, "b"));
	cov_deliver(reading, text_or(json_get_text(report, "path"), key), COV_ANALYSED);
	return 0;
}

static int take_file(struct json_pull *in, const char *key)
{
	return cov_pull(in, key, use_file);
}

/* jest --json keeps the files one level down. */
static int take_member(struct json_pull *in, const char *key)
{
	return text_equals(key, "coverageMap") ? json_pull_object(in, take_file)
					       : take_file(in, key);
}

static int istanbul_read(struct cov_reading *reading, struct error *err)
{
	return cov_pull_documents(reading, take_member, err);
}

static bool istanbul_detect(const struct file_head *head)
{
	return file_head_has_key(head, "statementMap") || file_head_has_key(head, "branchMap");
}

const struct cov_format cov_istanbul_format = {
	.name = "istanbul",
	.detect = istanbul_detect,
	.read = istanbul_read,
};
