/* Cobertura XML, as coverage.py, gcovr, coverlet, Istanbul and others write it. */
#include <inttypes.h>

#include "base/path.h"
#include "base/table.h"
#include "coverage/formats/read_xml.h"
#include "coverage/formats/unread.h"

#define MAX_SOURCES 256

struct cobertura {
	struct cov_reading *reading;
	struct table sources; /* As they are given. */
	struct buf choices;   /* "{a,b}", made when first needed. */
	struct buf text;
	/* The depth of each of these elements while it is open, else 0. */
	size_t in_source, in_class, in_method;
	struct buf filename;
	struct buf owner; /* "Class.", or empty where the class only stands for its file. */
	bool method_has_hits;
	int64_t lines_claimed, lines_seen;
};

static void open_class(struct cobertura *in, const struct xml_element *element)
{
	const char *name = text_or(xml_attr(element, "name"), ""), *base;
	size_t stem;

	in->in_class = element->depth;
	path_normalize(&in->filename, text_or(xml_attr(element, "filename"), ""));
	base = path_base(buf_text(&in->filename));
	stem = strcspn(base, ".");
	buf_clear(&in->owner);
	/* gcovr calls the class of kiln.c kiln_c. */
	if (!*name || text_ends_with(name, base) ||
	    (!strncmp(name, base, stem) && name[stem] == '_'))
		return;
	for (const char *at = name; *at; at++)
		name = at[1] && strchr(".\\/", *at) ? at + 1 : name;
	buf_printf(&in->owner, "%s.", name);
}

static void open_method(struct cobertura *in, const struct xml_element *element)
{
	char *name =
		xasprintf("%s%s", buf_text(&in->owner), text_or(xml_attr(element, "name"), ""));

	in->in_method = element->depth;
	in->method_has_hits = xml_attr(element, "hits") != NULL;
	cov_add_function(in->reading, name, 0, 0, xml_count(element, "hits"));
	free(name);
}

/* A method's lines repeat those of its class, so they only say where it is and whether it ran. */
static void add_method_line(struct cobertura *in, int64_t line, int64_t hits)
{
	struct cov_file *file = &in->reading->file;
	struct cov_function *method = &file->functions.items[file->functions.count - 1];

	if (line < 1 || line > COV_MAX_LINE)
		return;
	if (method->line && line != method->line)
		method->end_line = MAX(MAX(method->end_line, method->line), (int32_t)line);
	method->line = method->line ? MIN(method->line, (int32_t)line) : (int32_t)line;
	if (!in->method_has_hits)
		method->hits = MAX(method->hits, hits);
}

/* From condition-coverage="50% (1/2)". */
static void add_conditions(struct cobertura *in, const struct xml_element *element, int64_t line)
{
	const char *conditions = xml_attr(element, "condition-coverage");
	const char *at = conditions ? text_after(strchr(conditions, '('), "(") : NULL;
	int64_t taken, total;

	if (!at || !number_take(&at, &taken) || *at++ != '/' || !number_take(&at, &total))
		return;
	if (text_equals(xml_attr(element, "lower-bound"), "true"))
		cov_add_counted(in->reading, line, total, taken, false);
	else
		cov_add_missed(in->reading, line, total, taken,
			       xml_attr(element, "missing-branches"));
}

static void open_line(struct cobertura *in, const struct xml_element *element)
{
	const char *number = NULL, *hits = NULL;
	int64_t line;

	for (size_t i = 0; i < element->attribute_count; i++) {
		const struct xml_attribute *attribute = &element->attributes[i];

		if (text_is(attribute->name, "number"))
			number = attribute->value;
		else if (text_is(attribute->name, "hits"))
			hits = attribute->value;
	}
	if (in->in_method) {
		add_method_line(in, cov_parse_count(number), cov_parse_count(hits));
		return;
	}
	in->lines_seen++;
	line = cov_require_count(in->reading, number);
	cov_add_line(in->reading, line, cov_require_count(in->reading, hits));
	if (element->attribute_count > 2)
		add_conditions(in, element, line);
}

static int on_open(const struct xml_element *element, void *context, struct error *err)
{
	struct cobertura *in = context;

	if (in->in_class && text_is(element->name, "line")) {
		open_line(in, element);
	} else if (in->in_class && text_equals(element->name, "method")) {
		open_method(in, element);
	} else if (text_equals(element->name, "class")) {
		open_class(in, element);
	} else if (text_equals(element->name, "source")) {
		if (in->sources.count == MAX_SOURCES)
			return error_set(err, "there are more than %d sources", MAX_SOURCES);
		in->in_source = element->depth;
		buf_clear(&in->text);
	} else if (!element->depth) {
		table_release(&in->sources);
		buf_clear(&in->choices);
		in->lines_claimed =
			number_sum(in->lines_claimed, xml_count(element, "lines-valid"));
	}
	return 0;
}

static void on_text(const char *data, size_t len, void *context)
{
	struct cobertura *in = context;

	if (in->in_source && in->text.len <= COV_MAX_PATH_BYTES)
		buf_add(&in->text, data, MIN(len, COV_MAX_PATH_BYTES));
}

static void resolve_under(struct cobertura *in, size_t source, const char *filename)
{
	struct cov_reading *reading = in->reading;
	char *joined = xasprintf("%s/%s", text_or(table_key(&in->sources, source), "."), filename);

	cov_paths_resolve(cov_set_paths(reading->set), joined, reading->home, &reading->name);
	free(joined);
}

/* Names the sources' folders as this machine knows them; left empty if they are all one. */
static void list_choices(struct cobertura *in)
{
	struct buf *path = &in->reading->name.path;
	struct table folders = { 0 };
	size_t *order;

	for (size_t i = 0; i < in->sources.count; i++) {
		resolve_under(in, i, "x");
		buf_truncate(path, path->len - MIN(path->len, strlen("/x")));
		table_insert(&folders, text_or(path->data, "."));
	}
	order = table_sorted(&folders);
	for (size_t i = 0; i < folders.count; i++)
		buf_printf(&in->choices, "%c%s", i ? ',' : '{', table_key(&folders, order[i]));
	buf_putc(&in->choices, '}');
	free(order);
	table_release(&folders);
}

/*
 * The report does not say which of its sources a file is under. Unless the disk does, the file is
 * called "{a,b}/file", which can be taken for no other.
 */
static void resolve_among_sources(struct cobertura *in)
{
	const struct cov_paths *paths = cov_set_paths(in->reading->set);
	struct cov_name *name = &in->reading->name;
	struct table all = { 0 };
	size_t on_disk = 0, chosen = 0;

	if (!in->choices.len)
		list_choices(in);
	for (size_t i = 0; i < in->sources.count; i++) {
		resolve_under(in, i, in->filename.data);
		if (table_insert(&all, buf_text(&name->path)) &&
		    cov_paths_exists(paths, buf_text(&name->path))) {
			on_disk++;
			chosen = i;
		}
	}
	resolve_under(in, chosen, in->filename.data);
	if (all.count > 1 && on_disk != 1) {
		name->installed = name->relative = false;
		name->ambiguous = on_disk > 1;
		buf_clear(&name->path);
		if (in->choices.len < COV_MAX_PATH_BYTES / 2)
			buf_printf(&name->path, "%s/", in->choices.data);
		cov_add_clean_name(&name->path, in->filename.data);
	}
	table_release(&all);
}

static void close_class(struct cobertura *in)
{
	in->in_class = in->in_method = 0;
	if (!in->sources.count || !in->filename.len || path_is_absolute(in->filename.data)) {
		cov_deliver(in->reading, in->filename.data, COV_ANALYSED);
		return;
	}
	if (in->sources.count == 1)
		resolve_under(in, 0, in->filename.data);
	else
		resolve_among_sources(in);
	cov_deliver_named(in->reading, COV_ANALYSED);
}

static void on_close(const char *name, size_t depth, void *context)
{
	struct cobertura *in = context;

	(void)name;
	if (!depth)
		return;
	if (depth == in->in_method) {
		in->in_method = 0;
	} else if (depth == in->in_class) {
		close_class(in);
	} else if (depth == in->in_source) {
		in->in_source = 0;
		text_trim(&in->text);
		table_insert(&in->sources, buf_text(&in->text));
	}
}

/* Headers often count otherwise; but under several sources it is the sign of a known loss. */
static int check_for_lost_files(struct cobertura *in, struct error *err)
{
	if (in->sources.count < 2 || in->lines_seen >= in->lines_claimed)
		return 0;
	in->reading->problem_kind = "lost-files";
	return error_set(err,
			 "its header counts %" PRId64 " lines and its body holds %" PRId64
			 ": files of one name under its %zu sources may have replaced each other; "
			 "measure from one root, or export JSON or LCOV",
			 in->lines_claimed, in->lines_seen, in->sources.count);
}

static int cobertura_read(struct cov_reading *reading, struct error *err)
{
	static const struct xml_handlers handlers = { on_open, on_close, on_text, NULL };
	struct cobertura in = { .reading = reading };
	int rc = xml_read(reading->source, &handlers, &in, err);

	if (rc == 0)
		rc = check_for_lost_files(&in, err);
	if (rc == 0 && in.lines_claimed && !in.lines_seen)
		rc = cov_fail_summary_only(reading, err);
	table_release(&in.sources);
	buf_release(&in.choices);
	buf_release(&in.text);
	buf_release(&in.filename);
	buf_release(&in.owner);
	return rc;
}

static bool cobertura_detect(const struct file_head *head)
{
	return text_equals(head->root, "coverage") && !cov_unread_detect(head);
}

const struct cov_format cov_cobertura_format = {
	.name = "cobertura",
	.detect = cobertura_detect,
	.read = cobertura_read,
};
