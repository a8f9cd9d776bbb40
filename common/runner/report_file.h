/* Opens the reports that a test command leaves. */
#ifndef RUNNER_REPORT_FILE_H
#define RUNNER_REPORT_FILE_H

#include "report/report_private.h"

struct runner;

struct report_file {
	const struct report_format *format;
	struct source *source;	     /* The caller frees it. */
	const struct runner *writer; /* NULL unless its head tells. */
};

/* err names the path. */
int report_file_open(struct report_file *file, const char *path, struct error *err);

/* Is it whole, and plainly no test report? */
bool report_file_is_something_else(const char *path);

/* Hands over each execution, and each reason why the report is incomplete. Gives its writer. */
const struct runner *report_file_read(const char *path, reading_divert_fn *take,
				      void (*take_reason)(const char *why, void *context),
				      void *context);

#endif
