/* OpenCover's XML, as OpenCover, coverlet and AltCover write it. */
#include "base/table.h"
#include "coverage/formats/read_xml.h"

/* The line that a compiler gives to code of its own. */
#define HIDDEN_LINE 0xfeefee

/* A module's methods come by class, so its files are held until it ends. */
struct held_file {
	char *path;
	struct cov_file file;
};

struct opencover {
	struct cov_reading *reading;
	struct table files; /* From uid to struct held_file. */
	struct buf name, file_ref;
	size_t in_method; /* Its depth while one is open, else 0. */
	bool in_name, claims_points, has_points;
	int64_t first_line, last_line, hits; /* Of the method. */
	int64_t block, offset;
};

/* Has the cov_add functions describe a held file; a second call puts it back. */
static void swap(struct opencover *in, struct held_file *held)
{
	struct cov_file file = held->file;

	held->file = in->reading->file;
	in->reading->file = file;
}

static void add_point(struct opencover *in, const struct xml_element *element, bool is_branch)
{
	struct cov_reading *reading = in->reading;
	const char *uid = text_or(xml_attr(element, "fileid"), buf_text(&in->file_ref));
	int64_t line = xml_count(element, "sl"), hits;
	struct held_file *held;

	/* Code without symbols has points, and no lines. */
	if (!xml_attr(element, "sl") || line == HIDDEN_LINE)
		return;
	held = table_put(&in->files, uid);
	swap(in, held);
	cov_require_count(reading, xml_attr(element, "sl"));
	hits = cov_require_count(reading, xml_attr(element, "vc"));
	if (is_branch) {
		in->block += xml_count(element, "offset") != in->offset;
		in->offset = xml_count(element, "offset");
		cov_add_numbered(reading, line, in->block, xml_count(element, "path"), hits);
	} else {
		cov_add_span(reading, line, MAX(line, xml_count(element, "el")), hits);
		in->hits = in->first_line ? in->hits : hits;
		in->first_line = in->first_line ? MIN(in->first_line, line) : line;
		in->last_line = MAX(in->last_line, xml_count(element, "el"));
		in->has_points = true;
	}
	swap(in, held);
}

static int on_open(const struct xml_element *element, void *context, struct error *err)
{
	struct opencover *in = context;

	(void)err;
	if (text_equals(element->name, "SequencePoint") ||
	    text_equals(element->name, "BranchPoint")) {
		add_point(in, element, *element->name == 'B');
	} else if (text_equals(element->name, "File")) {
		struct held_file *held =
			table_put(&in->files, text_or(xml_attr(element, "uid"), ""));

		free(held->path);
		held->path = xstrdup(xml_attr(element, "fullPath"));
	} else if (text_equals(element->name, "FileRef")) {
		buf_set(&in->file_ref, xml_attr(element, "uid"));
	} else if (text_equals(element->name, "Method")) {
		in->in_method = element->depth;
		in->first_line = in->last_line = 0;
		in->offset = -1;
		buf_clear(&in->name);
		buf_clear(&in->file_ref);
	} else if (text_equals(element->name, "Summary")) {
		in->claims_points |= xml_count(element, "numSequencePoints") > 0;
	}
	in->in_name = in->in_method && text_equals(element->name, "Name");
	return 0;
}

static void on_text(const char *data, size_t len, void *context)
{
	struct opencover *in = context;

	if (in->in_name && in->name.len < COV_MAX_PATH_BYTES)
		buf_add(&in->name, data, len);
}

/* "System.Void Shop.Cart::Add(System.Int32)" is called Cart.Add, as in coverlet's Cobertura. */
static void add_method(struct opencover *in)
{
	struct held_file *held = table_get(&in->files, buf_text(&in->file_ref));
	const char *full = buf_text(&in->name), *colons = strstr(full, "::"), *owner = colons;
	char *name;

	if (!held || !in->first_line || !colons)
		return;
	while (owner > full && !strchr(". /", owner[-1]))
		owner--;
	name = xasprintf("%.*s.%.*s", (int)(colons - owner), owner, (int)strcspn(colons + 2, "("),
			 colons + 2);
	swap(in, held);
	cov_add_function(in->reading, name, in->first_line, in->last_line, in->hits);
	swap(in, held);
	free(name);
}

static void end_module(struct opencover *in)
{
	for (size_t i = 0; i < in->files.count; i++) {
		struct held_file *held = table_value(&in->files, i);

		swap(in, held);
		cov_file_keep_greatest_hits(&in->reading->file);
		cov_deliver(in->reading, held->path,
			    in->reading->file.lines.count ? COV_ANALYSED : COV_MENTIONED);
		cov_file_release(&held->file);
		free(held->path);
	}
	table_release(&in->files);
	in->block = 0;
}

static void on_close(const char *name, size_t depth, void *context)
{
	struct opencover *in = context;

	in->in_name = false;
	if (depth && depth == in->in_method) {
		add_method(in);
		in->in_method = 0;
	} else if (text_equals(name, "Module")) {
		end_module(in);
	}
}

static int opencover_read(struct cov_reading *reading, struct error *err)
{
	static const struct xml_handlers handlers = { on_open, on_close, on_text, NULL };
	struct opencover in = { .reading = reading, .files = TABLE_INIT(struct held_file) };
	int rc = xml_read(reading->source, &handlers, &in, err);

	end_module(&in);
	if (rc == 0 && in.claims_points && !in.has_points)
		rc = cov_fail_summary_only(reading, err);
	buf_release(&in.name);
	buf_release(&in.file_ref);
	return rc;
}

static bool opencover_detect(const struct file_head *head)
{
	return text_equals(head->root, "CoverageSession");
}

const struct cov_format cov_opencover_format = {
	.name = "opencover",
	.detect = opencover_detect,
	.read = opencover_read,
};
