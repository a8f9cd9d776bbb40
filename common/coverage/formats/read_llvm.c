/* The JSON of llvm-cov export. It has regions, from which lines follow by llvm-cov's own rules. */
#include "coverage/formats/read_json.h"

enum { SEGMENT_LINE, SEGMENT_COUNT = 2, SEGMENT_HAS_COUNT, SEGMENT_IS_ENTRY, SEGMENT_IS_GAP };
enum { REGION_LINE, REGION_COLUMN, REGION_END_LINE, REGION_FILE = 5 };
enum { BRANCH_TRUE = 4, BRANCH_FALSE, BRANCH_EXPANSION };

/* From here to the next segment, code has one count or none. */
struct segment {
	int64_t line, count;
	bool has_count, is_entry, is_gap;
};

static bool flag_at(const json_t *array, size_t index)
{
	return json_is_true(json_array_get(array, index)) || json_count_at(array, index);
}

static struct segment segment_at(struct cov_reading *reading, const json_t *segments, size_t index)
{
	const json_t *item = json_array_get(segments, index);
	int64_t line;

	if (!item)
		return (struct segment){ 0 };
	line = json_require_count(reading, json_array_get(item, SEGMENT_LINE));
	return (struct segment){ MAX(MIN(line, INT32_MAX), 0),
				 json_require_count(reading, json_array_get(item, SEGMENT_COUNT)),
				 flag_at(item, SEGMENT_HAS_COUNT), flag_at(item, SEGMENT_IS_ENTRY),
				 flag_at(item, SEGMENT_IS_GAP) };
}

static void add_lines(struct cov_reading *reading, const json_t *segments)
{
	struct segment last = { 0 };

	for (size_t i = 0; i < json_array_size(segments);) {
		struct segment first = segment_at(reading, segments, i), next = first;
		bool executable = last.has_count;
		int64_t hits = last.count;

		if (last.has_count)
			cov_add_span(reading, last.line + 1, first.line - 1, last.count);
		for (; i < json_array_size(segments) && next.line == first.line;
		     next = segment_at(reading, segments, ++i)) {
			last = next;
			if (!last.has_count || !last.is_entry || last.is_gap)
				continue;
			executable = true;
			hits = MAX(hits, last.count);
		}
		/* An entry with no count opens code that the preprocessor skipped. */
		if (executable && (first.has_count || !first.is_entry))
			cov_add_line(reading, first.line, hits);
	}
}

struct condition {
	int64_t line, column;
	int64_t expansion; /* Tells the uses of a macro in one function apart. */
	int64_t yes, no;
};

struct conditions {
	struct condition *items;
	size_t count, room;
};

static int compare_conditions(const void *left, const void *right)
{
	const struct condition *a = left, *b = right;

	if (a->line != b->line)
		return COMPARE(a->line, b->line);
	return a->column != b->column ? COMPARE(a->column, b->column)
				      : COMPARE(a->expansion, b->expansion);
}

/* owner is a file or an expansion. The branches of a macro count on the line that uses it. */
static void collect_conditions(struct cov_reading *reading, struct conditions *all,
			       const json_t *owner)
{
	const json_t *branches = json_object_get(owner, "branches");
	const json_t *use = json_object_get(owner, "source_region");

	for (size_t i = 0; i < json_array_size(branches); i++) {
		const json_t *item = json_array_get(branches, i);

		*VECTOR_PUSH(*all) = (struct condition){
			.line = json_require_count(reading,
						   json_array_get(use ? use : item, REGION_LINE)),
			.column = json_count_at(item, REGION_COLUMN),
			.expansion = json_count_at(item, BRANCH_EXPANSION),
			.yes = json_count_at(item, BRANCH_TRUE),
			.no = json_count_at(item, BRANCH_FALSE),
		};
	}
}

/* They are numbered as in llvm-cov's own LCOV, but that a template's instances count once. */
static void add_branches(struct cov_reading *reading, const json_t *report)
{
	const json_t *expansions = json_object_get(report, "expansions");
	struct conditions all = { 0 };
	int64_t block = 0;

	collect_conditions(reading, &all, report);
	for (size_t i = 0; i < json_array_size(expansions); i++)
		collect_conditions(reading, &all, json_array_get(expansions, i));
	VECTOR_SORT(all, compare_conditions);
	for (size_t i = 0; i < all.count; i++) {
		const struct condition *at = &all.items[i];

		block = i && at[-1].line == at->line ? block + !!compare_conditions(at - 1, at) : 0;
		cov_add_numbered(reading, at->line, block, 2 * block, at->yes);
		cov_add_numbered(reading, at->line, block, 2 * block + 1, at->no);
	}
	free(all.items);
}

static int use_file(struct cov_reading *reading, const char *key, json_t *report, struct error *err)
{
	const json_t *segments = json_get_lines(reading, report, "segments");

	(void)key;
	if (!segments)
		return cov_fail_summary_only(reading, err);
	add_lines(reading, segments);
	add_branches(reading, report);
	cov_deliver(reading, json_get_text(report, "filename"), COV_ANALYSED);
	return 0;
}

static int use_function(struct cov_reading *reading, const char *key, json_t *function,
			struct error *err)
{
	const json_t *body = json_array_get(json_object_get(function, "regions"), 0);
	const json_t *file = json_array_get(json_object_get(function, "filenames"),
					    (size_t)json_count_at(body, REGION_FILE));

	(void)key, (void)err;
	cov_add_function(reading, json_get_text(function, "name"), json_count_at(body, REGION_LINE),
			 json_count_at(body, REGION_END_LINE), json_get_count(function, "count"));
	cov_deliver(reading, json_string_value(file), COV_MENTIONED);
	return 0;
}

static int take_file(struct json_pull *in, const char *key)
{
	return cov_pull(in, key, use_file);
}

static int take_function(struct json_pull *in, const char *key)
{
	return cov_pull(in, key, use_function);
}

static int take_list(struct json_pull *in, const char *key)
{
	if (text_equals(key, "files"))
		return json_pull_array(in, take_file);
	return text_equals(key, "functions") ? json_pull_array(in, take_function)
					     : json_pull_skip(in);
}

static int take_export(struct json_pull *in, const char *key)
{
	(void)key;
	return json_pull_object(in, take_list);
}

static int take_section(struct json_pull *in, const char *key)
{
	return text_equals(key, "data") ? json_pull_array(in, take_export) : json_pull_skip(in);
}

static int llvm_read(struct cov_reading *reading, struct error *err)
{
	return cov_pull_documents(reading, take_section, err);
}

/* The type comes last, so it is seldom in the head. */
static bool llvm_detect(const struct file_head *head)
{
	return file_head_has_key(head, "data") && file_head_has_key(head, "files") &&
	       (file_head_has_key(head, "segments") || file_head_has_key(head, "expansions") ||
		file_head_has_key(head, "instantiations") ||
		strstr(head->text, "\"branches\":[[") ||
		strstr(head->text, "\"llvm.coverage.json.export\""));
}

const struct cov_format cov_llvm_format = {
	.name = "llvm-cov-json",
	.detect = llvm_detect,
	.read = llvm_read,
};
