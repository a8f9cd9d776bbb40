/* The output of gcov --json-format: one document for each object file. */
#include "coverage/formats/read_json.h"

/* A file that waits for the compiler's working directory, which may come last. */
struct held_file {
	char *path;
	struct cov_file file;
};

struct gcov {
	struct cov_reading *reading;
	VECTOR(struct held_file) held;
	char *directory;
	bool has_files;
};

/* They are numbered as lcov numbers them, so that the two merge. */
static void add_line(struct cov_reading *reading, const json_t *line)
{
	const json_t *branches = json_object_get(line, "branches");
	int64_t number = json_require_count(reading, json_object_get(line, "line_number"));

	cov_add_line(reading, number, json_require_count(reading, json_object_get(line, "count")));
	for (size_t i = 0; i < json_array_size(branches); i++)
		cov_add_numbered(reading, number, 0, (int64_t)i,
				 json_get_count(json_array_get(branches, i), "count"));
}

static void add_function(struct cov_reading *reading, const json_t *item)
{
	struct cov_function *function = cov_add_function(
		reading, json_get_text(item, "name"), json_get_count(item, "start_line"),
		json_get_count(item, "end_line"), json_get_count(item, "execution_count"));

	cov_function_set_title(function, json_get_text(item, "demangled_name"));
}

static int take_file(struct json_pull *pull, const char *key)
{
	struct gcov *in = pull->context;
	json_t *report = json_pull_value(pull);
	const json_t *lines = json_get_lines(in->reading, report, "lines");
	const json_t *functions = json_object_get(report, "functions");
	struct held_file *held;

	(void)key;
	if (!report)
		return -1;
	for (size_t i = 0; i < json_array_size(lines); i++)
		add_line(in->reading, json_array_get(lines, i));
	for (size_t i = 0; i < json_array_size(functions); i++)
		add_function(in->reading, json_array_get(functions, i));
	held = VECTOR_PUSH(in->held);
	*held = (struct held_file){ xstrdup(json_get_text(report, "file")), in->reading->file };
	in->reading->file = (struct cov_file){ 0 };
	json_decref(report);
	return 0;
}

static void end_document(struct gcov *in)
{
	struct cov_reading *reading = in->reading;

	reading->base = in->directory;
	for (size_t i = 0; i < in->held.count; i++) {
		cov_file_release(&reading->file);
		reading->file = in->held.items[i].file;
		cov_deliver(reading, in->held.items[i].path, COV_ANALYSED);
		free(in->held.items[i].path);
	}
	free(in->directory);
	reading->base = in->directory = NULL;
	in->held.count = 0;
	in->has_files = false;
}

/* A key that comes again belongs to the next document. */
static int take_section(struct json_pull *pull, const char *key)
{
	struct gcov *in = pull->context;
	json_t *directory;

	if (text_equals(key, "files")) {
		if (in->has_files)
			end_document(in);
		in->has_files = true;
		return json_pull_array(pull, take_file);
	}
	if (!text_equals(key, "current_working_directory"))
		return json_pull_skip(pull);
	if (in->directory)
		end_document(in);
	directory = json_pull_value(pull);
	in->directory =
		xstrndup(text_or(json_string_value(directory), "."),
			 strnlen(text_or(json_string_value(directory), "."), COV_MAX_PATH_BYTES));
	json_decref(directory);
	return directory ? 0 : -1;
}

static int gcov_read(struct cov_reading *reading, struct error *err)
{
	struct gcov in = { .reading = reading };
	struct json_pull pull = { .source = reading->source, .err = err, .context = &in };
	int rc = json_pull_documents(&pull, take_section);

	end_document(&in);
	free(in.held.items);
	return rc;
}

static bool gcov_detect(const struct file_head *head)
{
	return file_head_has_key(head, "files") && ((file_head_has_key(head, "gcc_version") &&
						     file_head_has_key(head, "format_version")) ||
						    file_head_has_key(head, "line_number") ||
						    file_head_has_key(head, "blocks_executed"));
}

const struct cov_format cov_gcov_format = {
	.name = "gcov-json",
	.detect = gcov_detect,
	.read = gcov_read,
	.may_be_empty = true,
};
