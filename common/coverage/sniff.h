/* Tells coverage from the files beside it, and notices what should have been some. */
#ifndef COVERAGE_SNIFF_H
#define COVERAGE_SNIFF_H

#include "coverage/format.h"
#include "stream/records_files.h"

struct cov_sniffed {
	/* Both NULL unless it is coverage. The caller frees the source. */
	const struct cov_format *format;
	struct source *source;
	bool is_export; /* coverage-export wrote it. */
	bool is_note;	/* It is an export's coverage-meta.txt. */
	/* Else the kind of problem that it is, or NULL if it is simply something else. */
	const char *trouble;
	struct error cause;
};

void cov_sniff(const struct file_record *file, struct cov_sniffed *sniffed);

#endif
