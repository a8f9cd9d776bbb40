#include "runner/report_file.h"

#include "runner/runner.h"

int report_file_open(struct report_file *file, const char *path, struct error *err)
{
	struct sniffed sniffed;
	size_t len;

	*file = (struct report_file){ 0 };
	file->format = report_format_open(source_open(path, &sniffed.cause), path, &sniffed);
	if (!file->format)
		return error_set(err, "%s: %s", path,
				 text_equals(sniffed.trouble, "not-a-report")
					 ? "the command wrote something that is not a test report"
					 : sniffed.cause.message);
	file->source = sniffed.source;
	file->writer = runner_of_report(source_peek(file->source, 1, &len, err));
	return 0;
}

bool report_file_is_something_else(const char *path)
{
	struct sniffed sniffed;

	if (!report_format_open(source_open(path, &sniffed.cause), path, &sniffed))
		return text_equals(sniffed.trouble, "not-a-report");
	source_free(sniffed.source);
	return false;
}

static void drop_output(struct reading_output *output, void *context)
{
	(void)context;
	buf_clear(&output->xml.done);
}

const struct runner *report_file_read(const char *path, reading_divert_fn *take,
				      void (*take_reason)(const char *why, void *context),
				      void *context)
{
	const struct reading_settings settings = { .wants_xml = true };
	const struct report_record known = { .path = path };
	const struct reading_request request = { .settings = &settings,
						 .name = path,
						 .known = &known,
						 .divert = take,
						 .make_room = drop_output,
						 .context = context };
	const struct reading_output *output;
	struct report_file file;
	struct report *report;
	struct error err;
	int rc;

	if (report_file_open(&file, path, &err) < 0) {
		take_reason(err.message, context);
		return NULL;
	}
	report = report_new(&request);
	rc = file.format->read(file.source, report, &err);
	output = report_finish(report, rc < 0 ? err.message : NULL);
	for (size_t i = 0; i < output->reasons.count; i++)
		take_reason(output->reasons.items[i], context);
	source_free(file.source);
	report_free(report);
	return file.writer;
}
