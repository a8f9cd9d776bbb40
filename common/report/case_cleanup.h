/* Brings the texts of an execution, as a reader found them, to the form that a case record has. */
#ifndef REPORT_CASE_CLEANUP_H
#define REPORT_CASE_CLEANUP_H

#include "report/report.h"

/* Set root, the normalized checkout or NULL, and zero the rest. */
struct case_cleanup {
	const char *root;
	struct buf name, classname, project, suite, message, details;
	struct buf file, given_file;
	struct buf output, stream, subtest;
};

void case_cleanup_release(struct case_cleanup *tidy);

/* Changes execution, whose new strings are valid until the next call. */
void case_cleanup_execution(struct case_cleanup *tidy, struct execution *execution);

/* Then takes out what it printed. Of details that are output, the lines of the error stay. */
void case_cleanup_drop_output(struct case_cleanup *tidy, struct execution *execution);

/* For a name that many cases share, which would else be gone through for each of them. */
void case_cleanup_shorten(struct buf *name);

#endif
