#include "report/reader_xml.h"

#include "base/utf8.h"

void xml_reader_capture_into(struct xml_reader *reader, enum case_builder_text which)
{
	if (reader->base.builder)
		case_builder_capture_into(reader->base.builder, which);
}

void xml_reader_capture_value(struct xml_reader *reader)
{
	buf_clear(&reader->value);
	reader->in_value = true;
}

const char *xml_reader_value(struct xml_reader *reader)
{
	if (reader->value.len > XML_READER_MAX_VALUE_BYTES)
		buf_truncate(&reader->value,
			     utf8_floor(reader->value.data, XML_READER_MAX_VALUE_BYTES));
	text_trim(&reader->value);
	return buf_text(&reader->value);
}

static bool is_root(const struct xml_dialect *dialect, const char *name)
{
	for (const char *const *root = dialect->roots; *root; root++)
		if (text_equals(*root, name))
			return true;
	return false;
}

static int on_open(const struct xml_element *element, void *context, struct error *err)
{
	struct xml_reader *reader = context;

	if (!element->depth && !is_root(reader->dialect, element->name))
		return error_set(err, "<%.64s> is not the root of a report of this format",
				 element->name);
	reader->dialect->open(element, reader);
	return 0;
}

static void on_close(const char *name, size_t depth, void *context)
{
	struct xml_reader *reader = context;

	reader->in_value = false;
	if (reader->base.builder)
		reader->base.builder->capturing = BUILDER_NO_TEXT;
	reader->dialect->close(name, reader);
	if (!depth)
		reader_check_claims(&reader->base);
}

static void on_text(const char *data, size_t len, void *context)
{
	struct xml_reader *reader = context;

	if (reader->in_value && reader->value.len <= XML_READER_MAX_VALUE_BYTES)
		buf_add(&reader->value, data, len);
	else if (!reader->in_value && reader->base.builder)
		case_builder_capture(reader->base.builder, data, len);
}

int xml_reader_read(struct xml_reader *reader, const struct xml_dialect *dialect,
		    struct source *source, struct error *err)
{
	static const struct xml_handlers handlers = { on_open, on_close, on_text, NULL };
	int rc;

	reader->dialect = dialect;
	rc = xml_read(source, &handlers, reader, err);
	buf_release(&reader->value);
	return rc;
}
