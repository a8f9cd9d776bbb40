/* JaCoCo's XML report. It says whether a line ran, and not how often. */
#include "base/path.h"
#include "coverage/formats/read_xml.h"

struct jacoco {
	struct cov_reading *reading;
	struct buf group, package, class_name, path;
	bool in_method;
	bool has_line_counter, has_lines;
};

static void begin_file(struct jacoco *in, const char *name)
{
	cov_file_clear(&in->reading->file);
	in->in_method = false;
	buf_clear(&in->path);
	if (name)
		buf_printf(&in->path, "%s/%s", text_or(in->package.data, "."), name);
}

static void open_method(struct jacoco *in, const struct xml_element *element)
{
	char *name = xasprintf("%s.%s", path_base(buf_text(&in->class_name)),
			       text_or(xml_attr(element, "name"), ""));

	cov_add_function(in->reading, name, xml_count(element, "line"), 0, 0);
	in->in_method = true;
	free(name);
}

static void open_counter(struct jacoco *in, const struct xml_element *element)
{
	struct cov_file *file = &in->reading->file;

	in->has_line_counter |= text_equals(xml_attr(element, "type"), "LINE");
	if (in->in_method && xml_count(element, "covered"))
		file->functions.items[file->functions.count - 1].hits = 1;
}

static void open_line(struct jacoco *in, const struct xml_element *element)
{
	int64_t line = cov_require_count(in->reading, xml_attr(element, "nr"));
	int64_t taken = xml_count(element, "cb");

	in->has_lines = true;
	cov_add_line(in->reading, line, xml_count(element, "ci") > 0);
	cov_add_counted(in->reading, line, number_sum(taken, xml_count(element, "mb")), taken,
			true);
}

static int on_open(const struct xml_element *element, void *context, struct error *err)
{
	struct jacoco *in = context;
	const char *name = xml_attr(element, "name");

	if (name && strlen(name) > COV_MAX_PATH_BYTES)
		return error_set(err, "a name is longer than %d bytes", COV_MAX_PATH_BYTES);
	if (text_equals(element->name, "line")) {
		open_line(in, element);
	} else if (text_equals(element->name, "counter")) {
		open_counter(in, element);
	} else if (text_equals(element->name, "method")) {
		open_method(in, element);
	} else if (text_equals(element->name, "class")) {
		buf_set(&in->class_name, name);
		begin_file(in, xml_attr(element, "sourcefilename"));
	} else if (text_equals(element->name, "sourcefile")) {
		begin_file(in, name);
	} else if (text_equals(element->name, "package")) {
		buf_set(&in->package, name);
	} else if (text_equals(element->name, "group") || !element->depth) {
		buf_set(&in->group, name);
		in->reading->report.module = buf_text_or_null(&in->group);
	}
	return 0;
}

static void on_close(const char *name, size_t depth, void *context)
{
	struct jacoco *in = context;
	bool is_class = text_equals(name, "class");

	(void)depth;
	in->in_method &= text_equals(name, "counter");
	if (is_class || text_equals(name, "sourcefile"))
		cov_deliver(in->reading, in->path.data, is_class ? COV_MENTIONED : COV_ANALYSED);
}

static int jacoco_read(struct cov_reading *reading, struct error *err)
{
	static const struct xml_handlers handlers = { on_open, on_close, NULL, NULL };
	struct jacoco in = { .reading = reading };
	int rc = xml_read(reading->source, &handlers, &in, err);

	if (rc == 0 && in.has_line_counter && !in.has_lines)
		rc = cov_fail_summary_only(reading, err);
	buf_release(&in.group);
	buf_release(&in.package);
	buf_release(&in.class_name);
	buf_release(&in.path);
	reading->report.module = NULL;
	return rc;
}

static bool jacoco_detect(const struct file_head *head)
{
	static const char *const signs[] = { "//JACOCO//", "<sessioninfo ", "<sourcefile ",
					     " sourcefilename=", "<counter " };

	for (size_t i = 0; i < ARRAY_LEN(signs); i++)
		if (text_equals(head->root, "report") && strstr(head->text, signs[i]))
			return true;
	return false;
}

const struct cov_format cov_jacoco_format = {
	.name = "jacoco",
	.detect = jacoco_detect,
	.read = jacoco_read,
};
