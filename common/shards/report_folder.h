/* What the folders inside an artifact say about a report. */
#ifndef SHARDS_REPORT_FOLDER_H
#define SHARDS_REPORT_FOLDER_H

#include "base/buf.h"
#include "stream/records_reports.h"

/*
 * Adds the folder of a report's member, less what differs between runs of one thing: markers,
 * tries, times and random names. Where the user gave the configuration, only a package is left of
 * it.
 */
void report_folder_add(struct buf *out, const struct report_record *report, bool config_is_given);

/* Adds the folder whose shards the report's may be a set with; nothing if its artifact's name has
 * it. */
void report_folder_add_set(struct buf *out, const struct report_record *report);

/* The first "packages/NAME/" or its like in path, and its length; or NULL. */
const char *report_folder_find_package(const char *path, size_t *len);

#endif
