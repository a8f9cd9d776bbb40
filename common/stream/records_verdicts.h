/* The records of flaky-tally. */
#ifndef STREAM_RECORDS_VERDICTS_H
#define STREAM_RECORDS_VERDICTS_H

#include "stream/records_reports.h"

/* From best to worst. */
enum verdict {
	VERDICT_SKIPPED = 1,
	VERDICT_PASSED,
	VERDICT_FLAKY,
	VERDICT_ERRORED,
	VERDICT_FAILED,
	VERDICT_CRASHED,
};
extern const char *const verdict_names[];

enum run_result { RESULT_PASS = 1, RESULT_INCOMPLETE, RESULT_FAIL };
extern const char *const run_result_names[];

enum cause { CAUSE_NEW = 1, CAUSE_KNOWN_FLAKY, CAUSE_BROKEN_ON_BASE };
extern const char *const cause_names[];

enum test_change { CHANGE_ADDED = 1, CHANGE_REMOVED };
extern const char *const test_change_names[];

enum tie_evidence { TIE_RUNNER = 1, TIE_JOB_ID, TIE_TIME, TIE_NAME, TIE_ELIMINATION };
extern const char *const tie_evidence_names[];

#define TEST_MAX_TRIES 20
#define SKIP_MAX_REASON_BYTES 256

/* clang-format off */
#define TRY_FIELDS(F, T) \
	F(T, TEXT, config, "The configuration.") \
	F(T, INT, shard, "The shard, from 1.") \
	F(T, INT, attempt, "The run's attempt, from 1.") \
	F(T, NEEDED(case_status), status, "How it ended.") \
	F(T, REAL, seconds, "How long it took.") \
	F(T, FLAG, retried, "It went wrong and the runner tried it again.") \
	F(T, TEXT, message, "Why it went wrong.") \
	F(T, TEXT, details, "Its trace, unless same_details is set.") \
	F(T, FLAG, same_details, "Its trace is the test's details, and is not repeated.") \
	F(T, FLAG, details_are_output, "The report had no trace, so what it printed stands for one.") \
	F(T, TEXT, output, "The head and tail of what it printed, if it went wrong.") \
	F(T, TEXT, subtest, "The subtest or parameter that went wrong, where the name does not say.") \
	F(T, ROWS(saved_file), attachments, "Files that it saved, if it went wrong.") \
	F(T, TEXT, job, "The name of the job that ran it.") \
	F(T, TEXT, url, "That job's page.")
ROW_DECLARE(try, TRY_FIELDS);

#define SKIP_FIELDS(F, T) \
	F(T, TEXT, config, "The configuration.") \
	F(T, TEXT, reason, "Why, if the report says.")
ROW_DECLARE(skip, SKIP_FIELDS);

#define TEST_FIELDS(F, T) \
	F(T, TEXT, id, "The test's identity.") \
	F(T, TEXT, name, "Its name.") \
	F(T, TEXT, classname, "Its class, or its suite where it has none.") \
	F(T, TEXT, file, "Its source file, relative to the checkout.") \
	F(T, INT, line, "A line in that file, from 1.") \
	F(T, NEEDED(verdict), verdict, "That of its worst configuration.") \
	F(T, BOOL, red, "It has a bad execution that is not forgiven, and is not quarantined.") \
	F(T, COUNT, passed, "Passed executions.") \
	F(T, COUNT, failed, "Bad executions.") \
	F(T, COUNT, skipped, "Skipped executions.") \
	F(T, REAL, seconds, "The sum of its executions' times.") \
	F(T, REAL, mean_seconds, "With several executions, the time of one: the mean of those that passed, or else of the bad ones.") \
	F(T, TEXTS, ran_in, "The named configurations in which it passed or went wrong.") \
	F(T, ROWS(skip), skips, "Where it was skipped, and why.") \
	F(T, ROWS(try), tries, "If it went wrong, its passed and bad executions, by attempt, configuration and order of running.") \
	F(T, INT, more_tries, "The executions that tries has no room for.") \
	F(T, TEXT, reproduce, "If it went wrong, a shell command that runs it again.") \
	F(T, TEXTS, owners, "If it went wrong, who owns its source file.") \
	F(T, TEXT, issue, "The address of the issue that tracks it.") \
	F(T, TEXT, message, "The message of its most telling bad execution.") \
	F(T, TEXT, details, "That execution's trace.") \
	F(T, FLAG, details_are_output, "The report had no trace, so what it printed stands for one.") \
	F(T, TEXTS, configs, "The configurations that it went wrong in.") \
	F(T, TEXTS, attachments, "Files that its bad executions saved.") \
	F(T, FLAG, synthetic, "It stands for a failure outside any test.") \
	F(T, FLAG, by_subtests, "It went wrong only through its subtests, and shares their fate.") \
	F(T, TEXT, signature, "A token shared by failures that seem to have one cause.") \
	F(T, FLAG, quarantined, "It went wrong, and a quarantine entry covers that.") \
	F(T, TEXT, link, "That entry's link.") \
	F(T, ENUM(cause), cause, "For a red test, what its past says.") \
	F(T, TEXT, since, "With broken-on-base, the commit where that began.") \
	F(T, TEXT, refusal, "With new, why a flake or a failure in its past is no excuse.") \
	F(T, MAYBE_INT, runs, "The runs that it is known to have run in, this one included.") \
	F(T, MAYBE_INT, flaky_runs, "Those in which it was flaky.") \
	F(T, MAYBE_INT, failed_runs, "Those in which it failed.") \
	F(T, REAL, flake_rate, "flaky_runs over runs.") \
	F(T, REAL, flake_rate_low, "The lower end of that rate's 95% interval.") \
	F(T, REAL, flake_rate_high, "The upper end.") \
	F(T, REAL, lost_seconds, "What its flaky runs cost: the bad tries, or the jobs that they failed.") \
	F(T, TEXT, last_flake, "With --top, when its last flaky run started, in RFC 3339 form.") \
	F(T, TEXT, recent, "If it ever went wrong, its latest runs, oldest first: p passed, k flaky, f failed.") \
	F(T, TEXT, recent_by_run, "Where recent passes over runs, a letter for each recent-run record, with - where it did not run.")
RECORD_DECLARE(test, TEST_FIELDS);

#define SUMMARY_FIELDS(F, T) \
	F(T, NEEDED(run_result), result, "fail if a test is red, else incomplete after an error, else pass.") \
	F(T, BOOL, complete, "There was no error-level problem.") \
	F(T, COUNT, tests, "Distinct tests.") \
	F(T, COUNT, passed, "Tests whose verdict is passed.") \
	F(T, COUNT, failed, "Tests whose verdict is failed.") \
	F(T, COUNT, errored, "Tests whose verdict is errored.") \
	F(T, COUNT, crashed, "Tests whose verdict is crashed.") \
	F(T, COUNT, flaky, "Tests whose verdict is flaky.") \
	F(T, COUNT, skipped, "Tests whose verdict is skipped.") \
	F(T, COUNT, cases, "Executions.") \
	F(T, REAL, seconds, "The sum of their times.") \
	F(T, COUNT, red, "Red tests.") \
	F(T, INT, quarantined, "Tests that would be red but for a quarantine entry.") \
	F(T, INT, xfailed, "Skipped tests that were expected failures.") \
	F(T, TEXTS, fail_on, "The gates that were asked for: red, flaky or new.") \
	F(T, INT, past_runs, "The earlier runs that were known.") \
	F(T, TEXT, base_branch, "With a past, the branch that failures were compared with.")
RECORD_DECLARE(summary, SUMMARY_FIELDS);

#define RERUN_FIELDS(F, T) \
	F(T, INT, workflow_id, "The run's id, under PyTorch's name for it.") \
	F(T, INT, workflow_run_attempt, "The run's attempt.") \
	F(T, TEXT, name, "The test's name.") \
	F(T, TEXT, classname, "Its class.") \
	F(T, TEXT, filename, "Its file.") \
	F(T, BOOL, flaky, "It should stay disabled.") \
	F(T, COUNT, num_green, "Passed tries.") \
	F(T, COUNT, num_red, "Bad tries.")
RECORD_DECLARE(rerun, RERUN_FIELDS);

#define CHANGE_FIELDS(F, T) \
	F(T, TEXT, id, "The test's identity.") \
	F(T, NEEDED(test_change), change, "How it differs from the base branch's latest run.")
RECORD_DECLARE(change, CHANGE_FIELDS);

#define RELEASE_FIELDS(F, T) \
	F(T, TEXT, entry, "The quarantine entry's id or glob.") \
	F(T, TEXT, link, "Its link.") \
	F(T, COUNT, green_runs, "The green runs in a row.") \
	F(T, REAL, flake_rate, "The share of the runs before them that went wrong.")
RECORD_DECLARE(release, RELEASE_FIELDS);

#define RECENT_RUN_FIELDS(F, T) \
	F(T, TEXT, repo, "The repository.") \
	F(T, INT, run_id, "The run's id.") \
	F(T, TEXT, sha, "Its commit.") \
	F(T, TEXT, branch, "Its branch.") \
	F(T, TEXT, started, "When it started, or else was first recorded, in RFC 3339 form.") \
	F(T, FLAG, judged, "It is the run being judged.") \
	F(T, FLAG, of_base, "It tested the base branch's own code.") \
	F(T, BOOL, complete, "None of its evidence was missing.") \
	F(T, COUNT, tests, "Distinct tests.") \
	F(T, COUNT, failed, "Tests that failed, errored or crashed.") \
	F(T, COUNT, flaky, "Tests that were flaky.") \
	F(T, REAL, seconds, "The time of all its tests.") \
	F(T, REAL, coverage, "Its covered lines, from 0 to 100.")
RECORD_DECLARE(recent_run, RECENT_RUN_FIELDS);

#define TIE_FIELDS(F, T) \
	F(T, TEXT, config, "The reports' configuration.") \
	F(T, INT, shard, "Their shard, from 1.") \
	F(T, INT, attempt, "Their attempt, from 1.") \
	F(T, TEXT, artifact, "The artifact that holds them.") \
	F(T, TEXT, job, "The name of the job that they came from.") \
	F(T, INT, job_id, "Its id, in that attempt.") \
	F(T, TEXT, url, "Its page.") \
	F(T, NEEDED(tie_evidence), by, "What told.")
RECORD_DECLARE(tie, TIE_FIELDS);
/* clang-format on */

#endif
