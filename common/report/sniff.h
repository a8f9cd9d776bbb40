/* Tells by its content whether a file is a test report, and if not whether it should have been. */
#ifndef REPORT_SNIFF_H
#define REPORT_SNIFF_H

#include "report/format.h"
#include "stream/records_files.h"

struct sniffed {
	/* Both are set for a report; the caller frees source. */
	const struct report_format *format;
	struct source *source;
	uint64_t head_hash;
	/* The kind of problem with a file that should have been a report, and its cause. */
	const char *trouble;
	struct error cause;
};

void sniff_report(const struct file_record *file, struct sniffed *sniffed);

#endif
