#include "report/format.h"

#define MAX_STUB_BYTES 1024

/* Detection takes the first match, so the loosest signatures go last. */
static const struct report_format *const formats[] = {
	&junit_format,	  &nunit2_format,   &nunit3_format, &xunit_format,	&trx_format,
	&testng_format,	  &ctest_format,    &gojson_format, &dart_format,	&ctrf_format,
	&mocha_format,	  &jest_format,	    &vitest_format, &playwright_format, &rspec_format,
	&cucumber_format, &failsafe_format, &tap_format,
};

const struct report_format *report_format_detect(const struct file_head *head)
{
	for (size_t i = 0; i < ARRAY_LEN(formats); i++)
		if (formats[i]->detect(head))
			return formats[i];
	return NULL;
}

bool report_format_exists(const struct file_head *head)
{
	return report_format_detect(head) != NULL;
}

/* Do text, less its white space, and opening agree as far as both go? */
static bool may_open_with(const char *text, const char *opening)
{
	for (; *opening && *(text = text_skip_space(text)); text++, opening++)
		if (*text != *opening)
			return false;
	return true;
}

bool report_format_is_stub(const struct file_head *head)
{
	int depth = 0;

	if (head->len > MAX_STUB_BYTES || *text_skip_space(head->text) != '{' ||
	    !(text_ends_with_nocase(head->name, ".json") ||
	      text_ends_with_nocase(head->name, ".jsonl")))
		return false;
	for (const char *at = head->text; *at; at++) {
		depth += (*at == '{') - (*at == '}');
		if (*at == '}' && !depth)
			return false;
	}
	for (size_t i = 0; i < ARRAY_LEN(formats); i++)
		for (size_t j = 0; j < ARRAY_LEN(formats[i]->openings); j++)
			if (formats[i]->openings[j] &&
			    may_open_with(head->text, formats[i]->openings[j]))
				return true;
	return false;
}

const struct report_format *report_format_open(struct source *source, const char *path,
					       struct sniffed *sniffed)
{
	static const struct file_reader reader = { FILE_REPORT, .is_report = report_format_exists,
						   .is_report_stub = report_format_is_stub };

	file_kind_of_source(source, &(struct file_record){ .path = path, .named = true }, &reader,
			    sniffed);
	if (sniffed->readable)
		return report_format_detect(&sniffed->head);
	source_free(sniffed->source);
	return NULL;
}

static int find_writer(const struct xml_element *root, void *context, struct error *err)
{
	const struct report_format **writer = context;

	for (size_t i = 0; !*writer && i < ARRAY_LEN(formats); i++)
		if (formats[i]->wrote_junit && formats[i]->wrote_junit(root))
			*writer = formats[i];
	return error_set(err, "only the root is wanted");
}

const struct report_format *report_format_of_copy(const struct file_head *head)
{
	static const struct xml_handlers handlers = { .open = find_writer };
	const struct report_format *writer = NULL;
	struct source *source;
	struct error ignored;

	if (!junit_format.detect(head))
		return NULL;
	source = source_from_memory(head->root_at, 1 + strcspn(head->root_at + 1, "<"));
	xml_read(source, &handlers, &writer, &ignored);
	source_free(source);
	return writer;
}

void report_format_add_names(struct buf *out)
{
	for (size_t i = 0; i < ARRAY_LEN(formats); i++)
		buf_printf(out, "%s%s", i ? ", " : "", formats[i]->name);
}
