#include "coverage/format.h"

/* Detection takes the first match, so the loosest signatures go last. */
static const struct cov_format *const formats[] = {
	&cov_pydata_format,    &cov_go_format,	   &cov_lcov_format,   &cov_clover_format,
	&cov_cobertura_format, &cov_jacoco_format, &cov_pyjson_format, &cov_istanbul_format,
	&cov_gcov_format,      &cov_llvm_format,
};

const struct cov_format *cov_format_detect(const char *text, size_t len, const char *path)
{
	struct cov_head head = { .path = path, .text = text_skip_space(text) };

	if (xml_is_meant(text, path))
		xml_sniff(text, len, head.root);
	for (size_t i = 0; i < ARRAY_LEN(formats); i++)
		if (formats[i]->detect(&head))
			return formats[i];
	return NULL;
}

int cov_format_read(const struct cov_format *format, struct cov_reading *reading, struct error *err)
{
	int rc = format->read(reading, err);

	if (rc == 0 && *reading->flaw.message)
		rc = error_set(err, "%s", reading->flaw.message);
	cov_reading_release(reading);
	return rc;
}

int cov_format_read_path(struct cov_reading *reading, struct error *err)
{
	const struct cov_format *format;
	const char *head;
	size_t len;
	int rc = -1;

	reading->source = source_open(reading->path, err);
	head = reading->source ? source_head(reading->source, &len, err) : NULL;
	format = head ? cov_format_detect(head, len, reading->path) : NULL;
	if (format)
		rc = cov_format_read(format, reading, err);
	else if (head)
		error_format(err, "it is not coverage data");
	source_free(reading->source);
	return rc;
}

void cov_format_add_names(struct buf *out)
{
	for (size_t i = 0; i < ARRAY_LEN(formats); i++)
		buf_printf(out, "%s%s", i ? ", " : "", formats[i]->name);
}

bool cov_head_has_key(const struct cov_head *head, const char *key)
{
	size_t len = strlen(key);

	if (*head->text != '{')
		return false;
	for (const char *at = head->text; (at = strstr(at + 1, key));)
		if (at[-1] == '"' && at[len] == '"' && *text_skip_space(at + len + 1) == ':')
			return true;
	return false;
}
