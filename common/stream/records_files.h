/* The records of what was fetched and unpacked. */
#ifndef STREAM_RECORDS_FILES_H
#define STREAM_RECORDS_FILES_H

#include "stream/origin.h"

/*
 * In a re-run, GitHub does not list a job after the report until the report is done, so its old
 * failure would look current.
 */
enum job_role { JOB_REPORT = 1, JOB_AFTER_REPORT, JOB_CHECK_RUN, JOB_EXPANDED };
extern const char *const job_role_names[];

/* clang-format off */
#define ARTIFACT_FIELDS(F, T) \
	F(T, TEXT, name, "The artifact's name, or the last part of its S3 key.") \
	F(T, TEXT, path, "The downloaded file; absent with --list.") \
	F(T, TEXT, source, "github or s3.") \
	F(T, MAYBE_INT, bytes, "Its size.") \
	F(T, TEXT, sha256, "Its digest, in hexadecimal.") \
	F(T, FLAG, reports_done, "merge-junit has read its reports.") \
	F(T, FLAG, coverage_done, "coverage-export has read its coverage, or it holds none.") \
	F(T, GROUP(origin), origin, "")
RECORD_DECLARE(artifact, ARTIFACT_FIELDS);

#define PERIOD_FIELDS(F, T) \
	F(T, TEXT, began, "When it began, in RFC 3339 form.") \
	F(T, TEXT, ended, "When it ended; absent until then.")
ROW_DECLARE(period, PERIOD_FIELDS);

#define JOB_FIELDS(F, T) \
	F(T, TEXT, name, "The job's name.") \
	F(T, INT, job_id, "Its id.") \
	F(T, TEXT, conclusion, "GitHub's word for how it ended; absent while it runs.") \
	F(T, TEXT, url, "Its page.") \
	F(T, ENUM(job_role), role, "report is the job that fetched this. The other roles mark entries that say nothing about the tests.") \
	F(T, TEXT, runner, "The name of the runner that took it.") \
	PERIOD_FIELDS(F, T) \
	F(T, ROWS(period), uploads, "Its steps that, by their names, upload something.") \
	F(T, GROUP(origin), origin, "")
RECORD_DECLARE(job, JOB_FIELDS);
/* Its records are a struct job_record too. */
extern const struct record_type earlier_job_type;

#define FILE_FIELDS(F, T) \
	F(T, TEXT, path, "A real file on disk.") \
	F(T, TEXT, member, "Its name in the archive that it came from.") \
	F(T, TEXT, label, "The path of a loose file or of its archive, as far as it names configuration and shard.") \
	F(T, MAYBE_INT, bytes, "Its size.") \
	F(T, FLAG, named, "It was meant to be read, so it is a problem if it is neither a report nor coverage.") \
	F(T, GROUP(origin), origin, "")
RECORD_DECLARE(file, FILE_FIELDS);
/* clang-format on */

static inline bool job_may_run_tests(const struct job_record *job)
{
	return !job->role || job->role == JOB_REPORT;
}

#endif
