/* What the folders in and around an artifact say about a report. */
#ifndef SHARDS_REPORT_FOLDER_H
#define SHARDS_REPORT_FOLDER_H

#include "base/buf.h"
#include "stream/records_reports.h"

/*
 * Adds the folder of a report's member, less what differs between runs of one thing: markers,
 * tries, times and random names. Where the user gave the configuration, only a package is left of
 * it. The folder of a loose archive follows, behind an "@", so that the tail of a member's folder
 * still gives a tail of the whole.
 */
void report_folder_add(struct buf *out, const struct report_record *report, bool config_is_given);

/* Sets the shard_folder and shard_set of a report that is a shard. */
void report_folder_find_set(struct report_record *report, bool config_is_given,
			    struct arena *memory);

/* The first "packages/NAME/" or its like in path, and its length; or NULL. */
const char *report_folder_find_package(const char *path, size_t *len);

#endif
