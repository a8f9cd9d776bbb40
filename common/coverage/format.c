#include "coverage/format.h"

#include "base/path.h"
#include "coverage/formats/write.h"

/* Detection takes the first match, so the loosest signatures go last. */
static const struct cov_format *const formats[] = {
	&cov_pydata_format,    &cov_go_format,	   &cov_lcov_format,	  &cov_clover_format,
	&cov_cobertura_format, &cov_jacoco_format, &cov_opencover_format, &cov_resultset_format,
	&cov_simplecov_format, &cov_pyjson_format, &cov_istanbul_format,  &cov_gcov_format,
	&cov_llvm_format,
};

const struct cov_format *cov_format_detect(const struct file_head *head)
{
	for (size_t i = 0; i < ARRAY_LEN(formats); i++)
		if (formats[i]->detect(head))
			return formats[i];
	return NULL;
}

bool cov_format_exists(const struct file_head *head)
{
	return cov_format_detect(head) != NULL;
}

bool cov_format_is_neighbor(const char *path)
{
	for (size_t i = 0; i < ARRAY_LEN(formats); i++)
		if (text_equals(formats[i]->neighbor, path_base(path)))
			return true;
	return false;
}

int cov_format_read(const struct cov_format *format, struct cov_reading *reading, struct error *err)
{
	int rc;

	reading->report.format = format->name;
	rc = format->read(reading, err);
	if (rc == 0 && *reading->flaw.message)
		rc = error_set(err, "%s", reading->flaw.message);
	cov_reading_release(reading);
	return rc;
}

int cov_format_read_path(struct cov_reading *reading, struct error *err)
{
	static const struct file_reader reader = { FILE_COVERAGE,
						   .is_coverage = cov_format_exists };
	struct sniffed sniffed;
	int rc;

	file_kind(&(struct file_record){ .path = reading->path, .named = true }, &reader, &sniffed);
	reading->source = sniffed.source;
	reading->report.is_export = cov_is_export(sniffed.head.text);
	if (sniffed.readable)
		rc = cov_format_read(cov_format_detect(&sniffed.head), reading, err);
	else
		rc = error_set(err, "%s",
			       sniffed.head.text ? "it is not coverage data"
						 : sniffed.cause.message);
	source_free(sniffed.source);
	return rc;
}

void cov_format_add_names(struct buf *out)
{
	for (size_t i = 0; i < ARRAY_LEN(formats); i++)
		buf_printf(out, "%s%s", i ? ", " : "", formats[i]->name);
}
