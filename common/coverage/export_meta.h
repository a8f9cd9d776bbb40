/* What an export is known to lack. Its note keeps that, so that a later merge knows it too. */
#ifndef COVERAGE_EXPORT_META_H
#define COVERAGE_EXPORT_META_H

#include "base/table.h"
#include "stream/records_files.h"
#include "stream/stage.h"

/* Their keys in the note. */
#define COV_META_PROBLEM "problem"
#define COV_META_GAP "not_measured"

/* Both are sets. All zeros is none. */
struct cov_export_meta {
	struct table problems; /* The kinds of those by which data was lost. */
	struct table gaps;
};

void cov_export_meta_release(struct cov_export_meta *meta);

/* For stage_watch(), with the meta as its context. */
void cov_export_meta_watch(const struct problem_record *problem, bool own, void *context);

/*
 * Adds the gaps of an earlier export's note, and raises its problems again. A missing shard is
 * raised only if stands_alone, as any other input may be that shard.
 */
void cov_export_meta_inherit(struct cov_export_meta *meta, const struct file_record *note,
			     bool stands_alone, struct stage *stage);

#endif
