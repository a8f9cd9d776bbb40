/*
 * What testpipe's own writers say in a JUnit file that the format has no place for. Stored reports
 * hold these names, and so does the pytest plugin.
 */
#ifndef REPORT_JUNIT_MARKS_H
#define REPORT_JUNIT_MARKS_H

#define MARK_PREFIX "testpipe."

/* Properties of a <testsuite>. They stand before its cases and hold for the suites inside it. */
#define MARK_CONFIG MARK_PREFIX "config"
#define MARK_SHARD MARK_PREFIX "shard" /* "G/N" */
#define MARK_PLAN MARK_PREFIX "plan"   /* The hash of the plan that the shard followed. */
/* Which runner ran the tests, and when. Together they tell the workflow's job. */
#define MARK_RUNNER MARK_PREFIX "runner"
#define MARK_RAN_AT MARK_PREFIX "ran_at"
/* What it takes to run a test again by its node id. */
#define MARK_TEST_RUNNER MARK_PREFIX "test_runner"
#define MARK_TEST_FOLDER MARK_PREFIX "test_folder"
#define MARK_TEST_TARGET MARK_PREFIX "test_target"
#define MARK_BATCH MARK_PREFIX "batch" /* Suites with the same one are one batch of one report. */
/* The folder that tells its set of shards, and its tests, from namesakes. */
#define MARK_SHARD_FOLDER MARK_PREFIX "shard_folder"
#define MARK_SHARD_SET MARK_PREFIX "shard_set"
#define MARK_FOLDER MARK_PREFIX "folder"
/* The report's origin. */
#define MARK_RUN_ID MARK_PREFIX "run_id"
#define MARK_ATTEMPT MARK_PREFIX "attempt"
#define MARK_SHA MARK_PREFIX "sha"
#define MARK_SUPERSEDED MARK_PREFIX "superseded"
#define MARK_PAST MARK_PREFIX "past"
/* "explicit": retries are Surefire's elements, so repeats are real even in a suite named pytest. */
#define MARK_RETRIES MARK_PREFIX "retries"
/* Why the run did not finish. This one counts wherever it stands. */
#define MARK_INCOMPLETE MARK_PREFIX "incomplete"
/* Beside it, once for each test that was collected and never ran: its node id. */
#define MARK_NOT_RUN MARK_PREFIX "not_run"
/* How some of the run's coverage was lost. It too counts wherever it stands. */
#define MARK_LOST_COVERAGE MARK_PREFIX "lost_coverage"

/* Properties of a <testcase>. The first three may be repeated. */
#define MARK_MARKER "marker"
#define MARK_LABEL MARK_PREFIX "label"
#define MARK_ATTACHMENT MARK_PREFIX "attachment"
#define MARK_NODE_ID MARK_PREFIX "node_id"
#define MARK_PROJECT MARK_PREFIX "project"
/* The class that its first report named, where that told nothing. */
#define MARK_REPORTED_CLASS MARK_PREFIX "reported_class"
/* The value of these is "true". */
#define MARK_SYNTHETIC MARK_PREFIX "synthetic"
#define MARK_BY_SUBTESTS MARK_PREFIX "by_subtests"
#define MARK_NEW_FLAKE MARK_PREFIX "new_flake"
#define MARK_RETRIED MARK_PREFIX "retried" /* A try whose last execution is not in this suite. */
/* A command that chooses it by its id would run another test too. It stays a plain property. */
#define MARK_LOOKALIKE MARK_PREFIX "lookalike"

/* The type of an <error>, <flakyError> or <rerunError> that stands for a crash. */
#define MARK_CRASHED MARK_PREFIX "crashed"

/* In a case's output, the path of an attachment follows this. */
#define MARK_ATTACHMENT_OPENING "[[ATTACHMENT|"

#endif
