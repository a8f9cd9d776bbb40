/* SimpleCov: its .resultset.json, and the JSON reports of its own formatter and of simplecov-json.
 */
#include "base/table.h"
#include "coverage/formats/read_json.h"

static bool is_ignored(const json_t *count)
{
	return text_equals(json_string_value(count), "ignored");
}

/* Of a file that was never loaded, SimpleCov only guesses which lines are executable. */
static void add_lines(struct cov_reading *reading, const json_t *counts)
{
	uint32_t flag = COV_GUESSED;

	reading->file.garbled |= !json_is_array(counts);
	for (size_t i = 0; i < json_array_size(counts); i++)
		flag = json_count_at(counts, i) > 0 ? COV_EXECUTABLE : flag;
	for (size_t i = 0; i < json_array_size(counts); i++) {
		const json_t *count = json_array_get(counts, i);

		if (is_ignored(count))
			cov_add_flagged_line(reading, (int64_t)i + 1, 0, COV_IGNORED);
		else if (!json_is_null(count))
			cov_add_flagged_line(reading, (int64_t)i + 1,
					     json_require_count(reading, count), flag);
	}
}

/* An arm is known by its first line, and by how many before it start there. */
static void add_arm(struct cov_reading *reading, struct table *lines, int64_t line,
		    const json_t *count)
{
	int64_t *before = table_value(lines, table_add(lines, &line, sizeof(line), NULL));

	if (!is_ignored(count))
		cov_add_numbered(reading, line, 0, *before, json_require_count(reading, count));
	++*before;
}

/* From Ruby's "[:then, ID, LINE, COLUMN, END_LINE, END_COLUMN]". */
static int64_t line_of_arm(struct cov_reading *reading, const char *arm)
{
	const char *at = text_after(strchr(arm, ','), ",");
	int64_t line = 0;

	at = at ? text_after(strchr(at, ','), ", ") : NULL;
	reading->file.garbled |= !at || !number_take(&at, &line);
	return line;
}

static void add_branches(struct cov_reading *reading, json_t *branches)
{
	struct table lines = TABLE_INIT(int64_t);
	const char *condition, *arm;
	json_t *arms, *count;

	json_object_foreach(branches, condition, arms)
		json_object_foreach(arms, arm, count)
			add_arm(reading, &lines, line_of_arm(reading, arm), count);
	for (size_t i = 0; i < json_array_size(branches); i++) {
		const json_t *item = json_array_get(branches, i);

		add_arm(reading, &lines,
			json_require_count(reading, json_object_get(item, "start_line")),
			json_object_get(item, "coverage"));
	}
	table_release(&lines);
}

static int use_file(struct cov_reading *reading, const char *path, json_t *report,
		    struct error *err)
{
	(void)err;
	if (!path) {
		json_t *listed = report;

		path = json_get_text(listed, "filename");
		report = json_object_get(listed, "coverage");
	}
	/* Before 0.18 there were only the lines. */
	add_lines(reading, json_is_object(report) ? json_object_get(report, "lines") : report);
	add_branches(reading, json_object_get(report, "branches"));
	cov_deliver(reading, path, COV_ANALYSED);
	return 0;
}

static int take_file(struct json_pull *in, const char *path)
{
	return cov_pull(in, path, use_file);
}

static int take_section(struct json_pull *in, const char *key)
{
	if (text_equals(key, "files"))
		return json_pull_array(in, take_file);
	return text_equals(key, "coverage") ? json_pull_object(in, take_file) : json_pull_skip(in);
}

static int take_suite(struct json_pull *in, const char *name)
{
	(void)name;
	return json_pull_object(in, take_section);
}

static int resultset_read(struct cov_reading *reading, struct error *err)
{
	return cov_pull_documents(reading, take_suite, err);
}

static int report_read(struct cov_reading *reading, struct error *err)
{
	return cov_pull_documents(reading, take_section, err);
}

/* Moves past the "{" of an object and its first key, which must be key unless that is NULL. */
static const char *enter(const char *at, const char *key)
{
	const char *name;

	at = at ? text_after(text_skip_space(at), "{") : NULL;
	name = at = at ? text_after(text_skip_space(at), "\"") : NULL;
	for (; at && *at && *at != '"'; at++)
		at += *at == '\\' && at[1];
	if (!at || !*at || (key && text_after(name, key) != at))
		return NULL;
	return text_after(text_skip_space(at + 1), ":");
}

/* It is {SUITE: {"coverage": {PATH: ..., with a timestamp after or before the coverage. */
static bool resultset_detect(const struct file_head *head)
{
	const char *suite = enter(head->text, NULL), *files = enter(suite, "coverage"), *file;

	if (enter(suite, "timestamp"))
		files = file_head_member(suite, head->text + head->len, "coverage");
	if (files && text_ends_with(head->name, "resultset.json"))
		return true;
	file = enter(files, NULL);
	return file &&
	       (enter(file, "lines") || enter(file, "branches") || *text_skip_space(file) == '[');
}

static bool report_detect(const struct file_head *head)
{
	return file_head_has_key(head, "simplecov_version") ||
	       (file_head_has_key(head, "command_name") && file_head_has_key(head, "filename") &&
		file_head_has_key(head, "covered_percent"));
}

const struct cov_format cov_resultset_format = {
	.name = "simplecov-resultset",
	.detect = resultset_detect,
	.read = resultset_read,
};

const struct cov_format cov_simplecov_format = {
	.name = "simplecov-json",
	.detect = report_detect,
	.read = report_read,
};
