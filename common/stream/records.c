/* The definition of every record type, and their registry. */
#include "stream/records_coverage.h"
#include "stream/records_durations.h"
#include "stream/records_files.h"
#include "stream/records_flakes.h"
#include "stream/records_reports.h"
#include "stream/records_runner.h"
#include "stream/records_stream.h"
#include "stream/records_verdicts.h"

FIELDS_DEFINE(origin, origin_type, NULL, "Which run a record came from.", ORIGIN_FIELDS);

const char *const problem_level_names[] = { "", "error", "warning", NULL };
RECORD_DEFINE(begin, "begin", "Opens a tool's output.", BEGIN_FIELDS);
RECORD_DEFINE(end, "end", "Closes a tool's output.", END_FIELDS);
RECORD_DEFINE(problem, "problem", "Trouble with the evidence.", PROBLEM_FIELDS);
RECORD_DEFINE(gate, "gate", "A gate that tripped.", GATE_FIELDS);

RECORD_DEFINE(artifact, "artifact", "One fetched artifact.", ARTIFACT_FIELDS);
const char *const job_role_names[] = {
	"", "report", "after-report", "check-run", "expanded", NULL
};
ROW_DEFINE(period, "A stretch of time.", PERIOD_FIELDS);
RECORD_DEFINE(job, "job", "A job's newest attempt.", JOB_FIELDS);
RECORD_DEFINE_LIKE(job, earlier_job, "earlier-job", "A job's attempt that was run again.");
RECORD_DEFINE(file, "file", "One file, ready to read.", FILE_FIELDS);

const char *const case_status_names[] = {
	"", "skipped", "passed", "errored", "failed", "crashed", NULL,
};
ROW_DEFINE(property, "A name and a value.", PROPERTY_FIELDS);
RECORD_DEFINE(case, "case", "One execution of one test.", CASE_FIELDS);
RECORD_DEFINE(report, "report", "One test report.", REPORT_FIELDS);
ROW_DEFINE(saved_file, "A file that a test saved, and where it lies.", SAVED_FILE_FIELDS);
RECORD_DEFINE(found_file, "found-file", "Where a bad execution's attachment lies.",
	      FOUND_FILE_FIELDS);
RECORD_DEFINE(unrun, "unrun", "A test that run-tests knew of and that never ran.", UNRUN_FIELDS);
RECORD_DEFINE(attachment, "attachment", "A test's file that no case lists.", ATTACHMENT_FIELDS);

const char *const verdict_names[] = {
	"", "skipped", "passed", "flaky", "errored", "failed", "crashed", NULL,
};
const char *const run_result_names[] = { "", "pass", "incomplete", "fail", NULL };
const char *const cause_names[] = { "", "new", "known-flaky", "broken-on-base", NULL };
const char *const test_change_names[] = { "", "added", "removed", NULL };
const char *const tie_evidence_names[] = {
	"", "runner", "job-id", "time", "name", "elimination", NULL,
};
ROW_DEFINE(try, "One execution of a test that went wrong.", TRY_FIELDS);
ROW_DEFINE(skip, "A configuration that skipped a test.", SKIP_FIELDS);
RECORD_DEFINE(test, "test", "One distinct test.", TEST_FIELDS);
RECORD_DEFINE(summary, "summary", "The verdict on the run.", SUMMARY_FIELDS);
RECORD_DEFINE(rerun, "rerun", "A disabled test that was run again.", RERUN_FIELDS);
RECORD_DEFINE(change, "change", "A test added or removed since the base branch.", CHANGE_FIELDS);
RECORD_DEFINE(release, "release", "A quarantine entry that can go.", RELEASE_FIELDS);
RECORD_DEFINE(recent_run, "recent-run", "The totals of one of the latest runs.", RECENT_RUN_FIELDS);
RECORD_DEFINE(tie, "tie", "The job that some reports came from.", TIE_FIELDS);

const char *const issue_action_names[] = { "", "opened", "updated", "closed", "reopened", NULL };
RECORD_DEFINE(issue, "issue", "A change to a flaky test's issue.", ISSUE_FIELDS);
ROW_DEFINE(past_error, "Failures of one test that are alike.", PAST_ERROR_FIELDS);
RECORD_DEFINE(story, "story", "What a history tells of one test.", STORY_FIELDS);
RECORD_DEFINE(suspect, "suspect", "A test that keeps flipping on the base branch.", SUSPECT_FIELDS);

const char *const slow_kind_names[] = { "", "slowest", "slower-test", "slower-config", NULL };
ROW_DEFINE(slow_cause, "A test that made its configuration slower.", SLOW_CAUSE_FIELDS);
RECORD_DEFINE(slow, "slow", "Something slow, or slower than it was.", SLOW_FIELDS);
RECORD_DEFINE(shard, "shard", "One shard of a plan.", SHARD_FIELDS);

RECORD_DEFINE(capability, "capability", "Something that a runner may have.", CAPABILITY_FIELDS);

ROW_DEFINE(function, "One function.", FUNCTION_FIELDS);
ROW_DEFINE(source_line, "A line that a diff shows.", SOURCE_LINE_FIELDS);
RECORD_DEFINE(coverage, "coverage", "One source file's coverage.", COVERAGE_FIELDS);
ROW_DEFINE(coverage_part, "The coverage of one component or configuration.", COVERAGE_PART_FIELDS);
RECORD_DEFINE(coverage_summary, "coverage-summary", "Coverage in all.", COVERAGE_SUMMARY_FIELDS);

/* clang-format off */
const struct record_type *const record_types[] = {
	&begin_type, &end_type, &problem_type, &gate_type,

	&artifact_type, &job_type, &earlier_job_type, &file_type,

	&case_type, &report_type, &attachment_type, &unrun_type, &found_file_type,

	&test_type, &summary_type, &rerun_type, &change_type, &release_type, &tie_type,
	&recent_run_type,

	&issue_type, &story_type, &suspect_type,

	&slow_type, &shard_type,

	&capability_type,

	&coverage_type, &coverage_summary_type,

	NULL,
};
/* clang-format on */

const struct record_type *record_type_named(const char *name)
{
	const struct record_type *const *type = record_types;

	while (*type && !text_equals((*type)->name, name))
		type++;
	return *type;
}
