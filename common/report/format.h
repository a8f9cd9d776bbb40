/* The formats of test reports. A new one is a file in formats/, a line below and a row in format.c.
 */
#ifndef REPORT_FORMAT_H
#define REPORT_FORMAT_H

#include "parse/file_head.h"
#include "report/report.h"
#include "unpack/file_kind.h"

struct report_format {
	const char *name;
	bool (*detect)(const struct file_head *head);
	/*
	 * Returns 0, or -1 with the cause in err if the file is damaged or cut off; what was added
	 * before stays. Runs on any thread, beside others.
	 */
	int (*read)(struct source *source, struct report *report, struct error *err);
	/*
	 * May be NULL. Does the JUnit file with this root look like the same runner's work? A
	 * report in this format may then be a copy of it; see copies.h.
	 */
	bool (*wrote_junit)(const struct xml_element *root);
	/* How a JSON report starts, less white space, to know one that is cut off before detect
	 * can. */
	const char *openings[2];
};

extern const struct report_format junit_format;
extern const struct report_format nunit2_format;
extern const struct report_format nunit3_format;
extern const struct report_format xunit_format;
extern const struct report_format trx_format;
extern const struct report_format testng_format;
extern const struct report_format ctest_format;
extern const struct report_format gojson_format;
extern const struct report_format dart_format;
extern const struct report_format ctrf_format;
extern const struct report_format mocha_format;
extern const struct report_format jest_format;
extern const struct report_format vitest_format;
extern const struct report_format playwright_format;
extern const struct report_format rspec_format;
extern const struct report_format cucumber_format;
extern const struct report_format failsafe_format;
extern const struct report_format tap_format;

/* The format of a file that starts so, or NULL. */
const struct report_format *report_format_detect(const struct file_head *head);

/* Is there such a format? For struct file_reader. */
bool report_format_exists(const struct file_head *head);

/* Is it a JSON report that ends inside its first object? For struct file_reader too. */
bool report_format_is_stub(const struct file_head *head);

/* file_kind_of_source() for what must be a report. Gives its format, or NULL with sniffed's trouble
 * set. */
const struct report_format *report_format_open(struct source *source, const char *path,
					       struct sniffed *sniffed);

/* The format in which the runner that wrote this JUnit file may have written a copy, or NULL. */
const struct report_format *report_format_of_copy(const struct file_head *head);

/* Adds the formats' names, for --help. */
void report_format_add_names(struct buf *out);

#endif
