#include "report/format.h"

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

const struct report_format *report_format_open(struct source *source, const char *path,
					       struct sniffed *sniffed)
{
	static const struct file_reader reader = { FILE_REPORT, .is_report = report_format_exists };

	file_kind_of_source(source, &(struct file_record){ .path = path, .named = true }, &reader,
			    sniffed);
	if (sniffed->readable)
		return report_format_detect(&sniffed->head);
	source_free(sniffed->source);
	return NULL;
}

const struct report_format *report_format_of_copy(const struct file_head *head)
{
	for (size_t i = 0; i < ARRAY_LEN(formats); i++)
		if (formats[i]->is_copy && formats[i]->is_copy(head))
			return formats[i];
	return NULL;
}

void report_format_add_names(struct buf *out)
{
	for (size_t i = 0; i < ARRAY_LEN(formats); i++)
		buf_printf(out, "%s%s", i ? ", " : "", formats[i]->name);
}
