/* What the targets of the report readers share: any input must convert to JUnit that reads back. */
#ifndef TESTS_FUZZ_REPORT_H
#define TESTS_FUZZ_REPORT_H

#include "base/utf8.h"
#include "fuzz.h"
#include "report/formats/unread.h"
#include "report/report_private.h"

struct fuzzed {
	struct buf xml;
	int64_t cases, failed;
};

static void take_output(struct reading_output *output, void *context)
{
	struct fuzzed *fuzzed = context;

	FUZZ_REQUIRE(utf8_is_valid(buf_text(&output->records)));
	buf_add(&fuzzed->xml, output->xml.done.data, output->xml.done.len);
	buf_clear(&output->xml.done);
	buf_clear(&output->records);
}

static void try_detection(struct source *source)
{
	struct file_head head = { .name = "report", .named = true };
	struct error err;

	head.text = source_head(source, &head.len, &err);
	if (!head.text)
		return;
	head.root_at = xml_sniff(head.text, head.len, head.root);
	report_format_detect(&head);
	unread_format_detect(&head);
}

static int read_report(const struct report_format *format, const void *data, size_t size,
		       struct fuzzed *fuzzed)
{
	const struct reading_settings settings = { .locator = failure_locator_new("/nonexistent"),
						   .wants_records = true,
						   .wants_xml = true };
	const struct report_record known = { .path = "report", .token = "0" };
	const struct reading_request request = { .settings = &settings,
						 .name = known.path,
						 .known = &known,
						 .make_room = take_output,
						 .context = fuzzed };
	struct source *source = source_from_memory(data, size);
	struct report *report = report_new(&request);
	struct reading_output *output;
	struct error err;
	int rc;

	try_detection(source);
	rc = format->read(source, report, &err);
	output = report_finish(report, rc < 0 ? err.message : NULL);
	take_output(output, fuzzed);
	for (size_t i = 0; i < output->reports.count; i++) {
		fuzzed->cases += output->reports.items[i]->cases;
		fuzzed->failed += output->reports.items[i]->failed;
	}
	FUZZ_REQUIRE(rc == 0 || output->problems.count);
	report_free(report);
	source_free(source);
	failure_locator_free(settings.locator);
	return rc;
}

static int fuzz_report(const struct report_format *format, const uint8_t *data, size_t size)
{
	struct fuzzed direct = { 0 }, again = { 0 };

	buf_puts(&direct.xml, "<testsuites>");
	read_report(format, data, size, &direct);
	buf_puts(&direct.xml, "</testsuites>");
	FUZZ_REQUIRE(read_report(&junit_format, direct.xml.data, direct.xml.len, &again) == 0);
	FUZZ_REQUIRE(again.cases == direct.cases && again.failed == direct.failed);
	buf_release(&direct.xml);
	buf_release(&again.xml);
	return 0;
}

#define FUZZ_REPORT_FORMAT(format)                                   \
	int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) \
	{                                                            \
		return fuzz_report(&(format), data, size);           \
	}

#endif
