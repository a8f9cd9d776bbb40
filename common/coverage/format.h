/* The formats that are read. A new one is a file in formats/, a line below and a row in format.c.
 */
#ifndef COVERAGE_FORMAT_H
#define COVERAGE_FORMAT_H

#include "coverage/reading.h"
#include "unpack/file_kind.h"

struct cov_format {
	const char *name;
	bool (*detect)(const struct file_head *head);
	/*
	 * Returns 0, or -1 with the cause in err; what was delivered before stays. Runs on any
	 * thread, beside others.
	 */
	int (*read)(struct cov_reading *reading, struct error *err);
	/* Sound runs leave such files with no source file in them, beside the others. */
	bool may_be_empty;
	/* It is read by name and tells only which lines ran, so --python analyses it. */
	bool is_raw_data;
	/* An export's file in this format says all that its others do. */
	bool exports_all;
	/* The name of a file that is no coverage, and that a wildcard for these files takes too. */
	const char *neighbor;
};

extern const struct cov_format cov_clover_format;
extern const struct cov_format cov_cobertura_format;
extern const struct cov_format cov_gcov_format;
extern const struct cov_format cov_go_format;
extern const struct cov_format cov_istanbul_format;
extern const struct cov_format cov_jacoco_format;
extern const struct cov_format cov_lcov_format;
extern const struct cov_format cov_llvm_format;
extern const struct cov_format cov_opencover_format;
extern const struct cov_format cov_pydata_format;
extern const struct cov_format cov_pyjson_format;
extern const struct cov_format cov_resultset_format;
extern const struct cov_format cov_simplecov_format;

/* The format of a file that starts so, or NULL. */
const struct cov_format *cov_format_detect(const struct file_head *head);

/* Is there such a format? For struct file_reader. */
bool cov_format_exists(const struct file_head *head);

/* Is it some format's neighbor? */
bool cov_format_is_neighbor(const char *path);

/* Runs a format's reader, and fails too if the report passed a limit. Releases reading's memory. */
int cov_format_read(const struct cov_format *format, struct cov_reading *reading,
		    struct error *err);

/* Opens, detects and reads reading->path. */
int cov_format_read_path(struct cov_reading *reading, struct error *err);

/* Adds the formats' names, between commas. */
void cov_format_add_names(struct buf *out);

#endif
