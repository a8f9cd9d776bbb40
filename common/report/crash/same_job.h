/* What names tell of whether a tree of test folders and a report came from the same job. */
#ifndef REPORT_CRASH_SAME_JOB_H
#define REPORT_CRASH_SAME_JOB_H

#include "stream/records_reports.h"

/* Do their attempts and shards allow it? */
bool same_job_is_possible(const struct report_record *tree, const struct report_record *report);

/* Is the configuration of one within the other's, or the tree within the report's folder? */
bool same_job_is_shown(const struct report_record *tree, const struct report_record *report);

/* The bytes that their configurations share at both ends, as "junit-mac" and "logs-mac" do. */
size_t same_job_likeness(const struct report_record *tree, const struct report_record *report);

#endif
