/* The formats of test reports. A new one is a file here, a line below and a row in format.c. */
#ifndef REPORT_FORMAT_H
#define REPORT_FORMAT_H

#include "base/xml.h"
#include "report/report.h"

/* The start of a file, as source_head() gives it. */
struct report_head {
	const char *text;
	size_t len;
	char root[XML_ROOT_BYTES]; /* "" unless it is XML. */
	const char *root_at;
};

struct report_format {
	const char *name;
	bool (*detect)(const struct report_head *head);
	/*
	 * Returns 0, or -1 with the cause in err if the file is damaged or cut off; what was added
	 * before stays. Runs on any thread, beside others.
	 */
	int (*read)(struct source *source, struct report *report, struct error *err);
};

extern const struct report_format junit_format;

/* The format of a file that starts so, or NULL. */
const struct report_format *report_format_detect(const struct report_head *head);

/* Adds the formats' names, for --help. */
void report_format_add_names(struct buf *out);

#endif
