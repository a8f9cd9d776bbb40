/* The records of what test reports hold. */
#ifndef STREAM_RECORDS_REPORTS_H
#define STREAM_RECORDS_REPORTS_H

/* Opens a teardown error's message. In a failure's details, that follows a blank line. */
#define PYTEST_TEARDOWN_MESSAGE "failed on teardown"

/* In the rule of dashes that pytest puts above each kind of output, even if there is none. */
#define PYTEST_OUTPUT_HEADING "--- Captured "

/* Opens a line of a failure's details that names the subtest whose trace follows. */
#define SUBTEST_OPENING "Subtest: "

/* The format in the record of a report that was made of folders. */
#define TEST_FOLDERS_FORMAT "test-folders"

#include "stream/origin.h"

/* From best to worst. */
enum case_status { CASE_SKIPPED = 1, CASE_PASSED, CASE_ERRORED, CASE_FAILED, CASE_CRASHED };
extern const char *const case_status_names[];

static inline bool case_status_is_bad(enum case_status status)
{
	return status >= CASE_ERRORED;
}

/* The length of the report's token that opens a case's batch. */
static inline size_t case_token_len(const char *batch)
{
	const char *dot = strrchr(batch, '.');

	return dot ? (size_t)(dot - batch) : strlen(batch);
}

/* Longer texts lose their middle. */
#define CASE_MAX_NAME_BYTES 4096
#define CASE_MAX_MESSAGE_BYTES 2048
#define CASE_MAX_DETAILS_BYTES 16384
#define CASE_MAX_OUTPUT_BYTES 4096
#define CASE_MAX_SUBTEST_BYTES 256

/* clang-format off */
#define PROPERTY_FIELDS(F, T) \
	F(T, TEXT, name, "The property's name.") \
	F(T, TEXT, value, "Its value.")
ROW_DECLARE(property, PROPERTY_FIELDS);

#define CASE_FIELDS(F, T) \
	F(T, TEXT, name, "The test's name.") \
	F(T, TEXT, classname, "Its class, module or package.") \
	F(T, TEXT, file, "Its source file, relative to the checkout.") \
	F(T, INT, line, "A line in that file, from 1.") \
	F(T, TEXT, suite, "The innermost suite.") \
	F(T, NEEDED(case_status), status, "How this execution ended.") \
	F(T, REAL, seconds, "How long it took.") \
	F(T, TEXT, message, "Why it went wrong or was skipped.") \
	F(T, TEXT, details, "The trace or output of a bad execution.") \
	F(T, FLAG, retried, "It went wrong and the runner tried it again.") \
	F(T, FLAG, synthetic, "It stands for a failure outside any test.") \
	F(T, TEXT, batch, "Shared by the cases of one suite element: the report's token, a dot and a number.") \
	F(T, TEXT, config, "The configuration.") \
	F(T, INT, shard, "The shard, from 1.") \
	F(T, INT, run_id, "The workflow run.") \
	F(T, INT, attempt, "The run's attempt, from 1.") \
	F(T, TEXT, sha, "The commit that was tested.") \
	F(T, FLAG, superseded, "A later attempt holds the same report.") \
	F(T, FLAG, past, "From an earlier run, not the one being judged.") \
	F(T, FLAG, xfail, "It was expected to fail and did; its status is skipped.") \
	F(T, TEXT, project, "Its browser or project, which is a configuration within config.") \
	F(T, TEXT, folder, "Its report's folder in the artifact, that of a loose archive after an @, and its package. Another's is no retry.") \
	F(T, TEXT, reported_class, "The class that the report named, where that told nothing.") \
	F(T, TEXT, node_id, "The runner's own id, such as pytest's node id, where the report records it.") \
	F(T, FLAG, inferred, "The file was worked out from the checkout, and is no part of the identity.") \
	F(T, TEXT, reported_file, "With inferred, the file that the report named, if any.") \
	F(T, TEXTS, markers, "pytest's markers.") \
	F(T, TEXTS, labels, "Labels, categories, groups and tags.") \
	F(T, ROWS(property), properties, "Other properties and traits.") \
	F(T, TEXTS, attachments, "Files that the test saved.") \
	F(T, TEXT, output, "What a bad execution printed: the head and tail of standard output, then of standard error.") \
	F(T, FLAG, details_are_output, "The report had no trace, so details holds what it printed.") \
	F(T, TEXT, subtest, "The subtest or parameter that went wrong, where the name does not say.") \
	F(T, FLAG, new_flake, "It went wrong, and run-tests --repeat-new also saw the test pass; no pass forgives it.") \
	F(T, FLAG, by_subtests, "It failed and said nothing itself, so any failed subtest (NAME/...) is the cause.")
RECORD_DECLARE(case, CASE_FIELDS);

#define REPORT_FIELDS(F, T) \
	F(T, TEXT, path, "The report's file, or the archive that it was read from.") \
	F(T, TEXT, member, "Its name in the archive that it came from.") \
	F(T, TEXT, format, "Its format, such as junit or trx.") \
	F(T, TEXT, config, "The configuration.") \
	F(T, INT, shard, "The shard, from 1.") \
	F(T, INT, shards, "The number of shards in its set.") \
	F(T, COUNT, cases, "The case records that it gave, which come before this record.") \
	F(T, BOOL, complete, "It is whole, and its run finished.") \
	F(T, COUNT, passed, "Passed executions.") \
	F(T, COUNT, failed, "Bad executions.") \
	F(T, COUNT, skipped, "Skipped executions.") \
	F(T, REAL, seconds, "The sum of its cases' times.") \
	F(T, TEXT, token, "What stands before the dot in its cases' batch.") \
	F(T, TEXT, shard_folder, "The folder that may tell its set of shards from another.") \
	F(T, TEXT, shard_set, "The name of the folder with its shard marker, which does tell its set from another.") \
	F(T, TEXT, archive_folder, "The folder of its archive, if that was a loose file.") \
	F(T, FLAG, copy, "A JUnit file holds the same run, and its cases are only those that that lacks.") \
	F(T, TEXT, plan, "The hash of the split-tests plan that its shard followed.") \
	F(T, TEXT, runner, "The workflow's runner on which run-tests made it.") \
	F(T, TEXT, ran_at, "When it did, in RFC 3339 form.") \
	F(T, TEXT, test_runner, "The test runner, such as pytest, where run-tests knew it.") \
	F(T, TEXT, test_folder, "The folder that its node ids are relative to, from the repository's root.") \
	F(T, TEXT, test_target, "The program, build or settings that it ran, from that folder.") \
	F(T, GROUP(origin), origin, "")
RECORD_DECLARE(report, REPORT_FIELDS);

#define ATTACHMENT_FIELDS(F, T) \
	F(T, TEXT, path, "The file.") \
	F(T, TEXT, name, "The name of the test that saved it.") \
	F(T, TEXT, classname, "That test's class.") \
	F(T, TEXT, file, "Its source file, where a report names it.") \
	F(T, TEXT, config, "The configuration.") \
	F(T, INT, shard, "The shard, from 1.") \
	F(T, GROUP(origin), origin, "")
RECORD_DECLARE(attachment, ATTACHMENT_FIELDS);

#define UNRUN_FIELDS(F, T) \
	F(T, TEXT, id, "The test, as its runner knows it.") \
	F(T, TEXT, config, "The configuration.") \
	F(T, INT, shard, "The shard, from 1.") \
	F(T, GROUP(origin), origin, "")
RECORD_DECLARE(unrun, UNRUN_FIELDS);

#define SAVED_FILE_FIELDS(F, T) \
	F(T, TEXT, name, "The file, as the test's report names it.") \
	F(T, TEXT, artifact, "The artifact or archive that holds it; absent if it is loose or was not found.") \
	F(T, TEXT, path, "The file on disk, or the archive that it is in; absent if it was not found.") \
	F(T, TEXT, member, "Its name in the artifact.") \
	F(T, FLAG, packed, "path is the archive, and not the file itself.") \
	F(T, MAYBE_INT, bytes, "Its size.")
ROW_DECLARE(saved_file, SAVED_FILE_FIELDS);

#define FOUND_FILE_FIELDS(F, T) \
	F(T, TEXT, token, "The token of the report that names it.") \
	F(T, GROUP(saved_file_row), file, "")
RECORD_DECLARE(found_file, FOUND_FILE_FIELDS);
/* clang-format on */

/* A report's name in its archive, or else its path. */
static inline const char *report_record_name(const struct report_record *report)
{
	return text_or(report->member, text_or(report->path, ""));
}

#endif
