/* What an export is of and is known to lack. Its note keeps that for later merges and comparisons.
 */
#ifndef COVERAGE_EXPORT_META_H
#define COVERAGE_EXPORT_META_H

#include "base/table.h"
#include "stream/records_files.h"
#include "stream/stage.h"

#define COV_META_NAME "coverage-meta.txt"

/* Their keys in the note. */
#define COV_META_PROBLEM "problem"
#define COV_META_GAP "not_measured"
#define COV_META_LACK "run_lacks"
#define COV_META_CONFIG "configuration_read"
#define COV_META_CONFIG_LINES "configuration_lines" /* "COVERED/LINES NAME" */

/* The lack of a run that says itself that it is only a part. */
#define COV_PARTIAL "partial"

struct cov_line_counts {
	int64_t covered, lines;
};

/* All zeros is none. */
struct cov_export_meta {
	struct table problems; /* The kinds of those by which data was lost. */
	struct table lacks;    /* Those of the others that leave the run unlike a whole one. */
	struct table gaps, configs;
	struct table config_lines; /* Of struct cov_line_counts. The others are sets. */
};

void cov_export_meta_release(struct cov_export_meta *meta);

/* Adds what the note at path says. */
int cov_export_meta_read(struct cov_export_meta *meta, const char *path, struct error *err);

/* For stage_watch(), with the meta as its context. */
void cov_export_meta_watch(const struct problem_record *problem, bool own, void *context);

/*
 * Adds the gaps and lacks of an earlier export's note, and raises its problems again. A missing
 * shard counts only if stands_alone, as any other input may be that shard.
 */
void cov_export_meta_inherit(struct cov_export_meta *meta, const struct file_record *note,
			     bool stands_alone, bool with_configs, struct stage *stage);

#endif
