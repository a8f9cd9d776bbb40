/* Clover XML, as Clover, PHPUnit and Istanbul write it. */
#include "coverage/formats/read_xml.h"

struct clover {
	struct cov_reading *reading;
	struct buf package, path;
	bool in_tests; /* Clover lists the tests' own code in a project apart. */
};

static void open_file(struct clover *in, const struct xml_element *element)
{
	const char *path = xml_attr(element, "path"), *name = xml_attr(element, "name");

	cov_file_clear(&in->reading->file);
	buf_clear(&in->path);
	/* A bare name would be taken for that of another package's file. */
	if (!path && name && !strpbrk(name, "/\\") && in->package.len) {
		for (const char *at = in->package.data; *at; at++)
			buf_putc(&in->path, *at == '.' ? '/' : *at);
		buf_putc(&in->path, '/');
	}
	buf_puts(&in->path, text_or(path, name));
}

static void add_condition(struct clover *in, const struct xml_element *element, int64_t line)
{
	const char *count = xml_attr(element, "count");
	int64_t yes = xml_count(element, "truecount");
	int64_t no = xml_count(element, "falsecount");

	if (count) {
		/* Istanbul, which gives a count, means the numbers of branches taken and not. */
		cov_add_line(in->reading, line, cov_require_count(in->reading, count));
		cov_add_counted(in->reading, line, number_sum(yes, no), yes, true);
		return;
	}
	cov_add_line(in->reading, line, number_sum(yes, no));
	cov_add_numbered(in->reading, line, 0, 0, yes);
	cov_add_numbered(in->reading, line, 0, 1, no);
}

static void open_line(struct clover *in, const struct xml_element *element)
{
	const char *type = xml_attr(element, "type");
	const char *name = text_or(xml_attr(element, "name"), xml_attr(element, "signature"));
	int64_t line = cov_require_count(in->reading, xml_attr(element, "num"));
	const char *count = xml_attr(element, "count");

	if (text_equals(type, "cond"))
		add_condition(in, element, line);
	else if (!text_equals(type, "method"))
		cov_add_line(in->reading, line, cov_require_count(in->reading, count));
	else if (name)
		cov_add_function(in->reading, name, line, 0, cov_parse_count(count));
}

static int on_open(const struct xml_element *element, void *context, struct error *err)
{
	struct clover *in = context;

	(void)err;
	if (text_equals(element->name, "line"))
		open_line(in, element);
	else if (text_equals(element->name, "file"))
		open_file(in, element);
	else if (text_equals(element->name, "package"))
		buf_set(&in->package, xml_attr(element, "name"));
	else if (element->depth == 1)
		in->in_tests = text_equals(element->name, "testproject");
	return 0;
}

static void on_close(const char *name, size_t depth, void *context)
{
	struct clover *in = context;

	(void)depth;
	if (text_equals(name, "package")) {
		buf_clear(&in->package);
	} else if (text_equals(name, "file") && !in->in_tests) {
		cov_file_keep_greatest_hits(&in->reading->file);
		cov_deliver(in->reading, in->path.data, COV_ANALYSED);
	}
}

static int clover_read(struct cov_reading *reading, struct error *err)
{
	static const struct xml_handlers handlers = { on_open, on_close, NULL, NULL };
	struct clover in = { .reading = reading };
	int rc = xml_read(reading->source, &handlers, &in, err);

	buf_release(&in.package);
	buf_release(&in.path);
	return rc;
}

static bool clover_detect(const struct file_head *head)
{
	return text_equals(head->root, "coverage") && strstr(head->text, "<project") &&
	       !strstr(head->text, "<packages");
}

const struct cov_format cov_clover_format = {
	.name = "clover",
	.detect = clover_detect,
	.read = clover_read,
};
