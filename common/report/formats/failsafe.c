/*
 * Maven Failsafe's summary. It holds no test, but it alone says that a forked JVM died or timed
 * out, which leaves the class that was running with no report. A summary of a sound run is no
 * report.
 */
#include "report/format.h"
#include "report/reader_xml.h"

static void on_open(const struct xml_element *element, void *context)
{
	struct xml_reader *reader = context;

	if (!element->depth && text_equals(xml_attr(element, "timeout"), "true"))
		report_unfinished(reader->base.report, "Failsafe's fork timed out");
	else if (text_equals(element->name, "failureMessage"))
		xml_reader_capture_value(reader);
}

static void on_close(const char *name, void *context)
{
	struct xml_reader *reader = context;
	const char *message, *crashed;

	if (!text_equals(name, "failureMessage"))
		return;
	message = text_or(xml_reader_value(reader), "");
	crashed = text_or(text_after(strstr(message, "Crashed tests:\n"), "Crashed tests:\n"), "");
	if (*message)
		report_unfinished(reader->base.report, "%.*s%s%.*s", (int)strcspn(message, "\n"),
				  message, *crashed ? " It was running " : "",
				  (int)strcspn(crashed, "\n"), crashed);
}

static int failsafe_read(struct source *source, struct report *report, struct error *err)
{
	static const struct xml_dialect dialect = { { "failsafe-summary" }, on_open, on_close };
	struct xml_reader reader = { .base.report = report };

	return reader_finish(&reader.base, xml_reader_read(&reader, &dialect, source, err), err);
}

static bool failsafe_detect(const struct file_head *head)
{
	const char *message;

	if (!text_equals(head->root, "failsafe-summary"))
		return false;
	message = strstr(head->root_at, "<failureMessage");
	message = message ? strchr(message, '>') : NULL;
	if (message && message[-1] != '/' && !text_starts_with(text_skip_space(message + 1), "</"))
		return true;
	return text_contains(head->root_at, "timeout=\"true\"");
}

const struct report_format failsafe_format = { .name = "failsafe",
					       .detect = failsafe_detect,
					       .read = failsafe_read };
