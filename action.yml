name: testpipe
description: >-
  One report on a sharded test run: what failed, what is only flaky, what was covered, and whether
  anything is missing.
branding:
  icon: check-circle
  color: green

inputs:
  artifacts:
    description: >-
      Globs for the names of the artifacts to fetch, one a line. Unless `files` is given, the
      default is those with `test`, `junit` or `coverage` in their names, in any case. `latest`
      and `attestation` do not count.
  files:
    description: Local reports, folders and archives, or globs for them, one a line.
  run-id:
    description: The run to report on, if not this one or the one that triggered this one.
  attempt:
    description: Take the run as it stood after this attempt.
  repository:
    description: The run's repository, as OWNER/NAME, if not this one.
  s3:
    description: Also fetch from this s3://BUCKET/PREFIX, with the step's AWS_* variables.
  s3-only:
    description: Fetch from S3 and not from GitHub.
    default: 'false'
  token:
    description: The token for GitHub's API.
    default: ${{ github.token }}
  ignore-jobs:
    description: Globs for the jobs whose failure says nothing about the tests, one a line.

  expect:
    description: The shards that must have reported, as CONFIG=N, one a line; CONFIG is a glob.
  expect-reports:
    description: The number of reports that there must be.
  expect-tests:
    description: A file with the ids of the tests that must have run, one a line.
  config-from:
    description: An extended regular expression that takes a report's configuration from its name.
  allow-empty:
    description: Accept a run that has no test.
    default: 'false'
  retries:
    description: Repeats of a test within a configuration are retries, as Gradle's and gotestsum's are.
    default: 'false'
  retries-in:
    description: The same, only in the configurations that match one of these globs, one a line.
  repeats:
    description: All reports are the same thing run again, so any mix of results is flaky.
    default: 'false'
  quarantine:
    description: A file that lists the tests that may fail.
  flake-issues:
    description: Keep an issue for each flaky test. It needs history, and the permission to write issues.
    default: 'false'
  quarantine-issues:
    description: Let tests fail with the errors that their open issues record.
    default: 'false'
  fail-on:
    description: What fails the step. Any of red, new, flaky, slower and incomplete; or none.
    default: red incomplete

  history:
    description: >-
      Remember the base branch's results, times and coverage, to tell new failures from known ones,
      slower tests and the change in coverage. true keeps them in artifacts; s3://BUCKET/PREFIX in a
      bucket.
    default: 'false'
  history-key:
    description: Jobs that give the same key share a history. By default each job has its own.
  history-days:
    description: How many days of history to keep.
    default: '90'
  base-branch:
    description: The branch that history is recorded on and compared with.
    default: ${{ github.event.repository.default_branch || 'main' }}

  duration-baseline:
    description: A file of earlier times, against which slower tests are reported.
  save-duration-baseline:
    description: Write the updated baseline to this file.
  save-durations:
    description: Write the times that split-tests and pytest-split read to this file.
  slower-ratio:
    description: A slower test takes at least this multiple of its baseline. The default is 1.2.
  slower-seconds:
    description: It also grew by more than this. The default is 15.
  slower-total-ratio:
    description: A slower configuration takes more than this multiple. The default is 1.2.
  slower-total-seconds:
    description: It also grew by more than this. The default is 300.
  slower-exempt-tests:
    description: Globs for the tests that may get slower, one a line.
  slower-exempt-configs:
    description: Globs for the configurations whose times are not compared, one a line.
  slower-maxtext:
    description: >-
      Apply MaxText's exemptions, such as that of configurations with cpu in their names. The
      default is true only with a baseline of your own.

  coverage:
    description: Report the coverage data that is among the files.
    default: 'true'
  coverage-only:
    description: Report coverage and no tests. Without a coverage gate, every stage is best effort.
    default: 'false'
  coverage-out:
    description: The folder for the merged coverage. By default it is a temporary one.
  coverage-formats:
    description: The formats to write there, one a line.
  coverage-include:
    description: Globs for the only source files to count, one a line.
  coverage-exclude:
    description: Globs for source files to leave out, one a line.
  coverage-map:
    description: Source paths to rewrite, as FROM=TO, one a line.
  coverage-meta:
    description: Facts to store with the export, as KEY=VALUE, one a line.
  coverage-gaps:
    description: What is not measured, one a line.
  coverage-python:
    description: >-
      An interpreter with coverage.py, to analyse its data files. It loads the plugins that the
      checkout names.
  coverage-components:
    description: Parts of the repository with a figure of their own, as NAME=GLOB, one a line.
  coverage-by-config:
    description: Give each configuration's coverage by itself too.
    default: 'false'
  coverage-badge:
    description: The file for an SVG badge of the coverage.
  coverage-base:
    description: An earlier export to compare with.
  coverage-diff:
    description: A unified diff, for the coverage of the changed lines.
  coverage-fail-under:
    description: >-
      Fail the step under this percentage. Further lines may give COMPONENT=PERCENT or
      config:NAME=PERCENT, as they may for the next two inputs.
  coverage-fail-under-diff:
    description: Fail the step under this percentage of the changed lines.
  coverage-fail-drop:
    description: Fail the step if coverage fell by more points than this since coverage-base.
  coverage-fail-on-unmeasured:
    description: Fail the step if nothing measured a changed source file.
    default: 'false'

  title:
    description: A name for this report, where a run has several.
  tested-commit:
    description: The commit that the tests ran on, if not a pull request's merge commit.
  comment:
    description: >-
      Keep one comment with the report up to date on the pull request. With on-failure, it is made
      only if something is wrong.
    default: 'false'
  captured-output:
    description: >-
      Show what failed tests printed, except in the comment and the check run. With comment, there
      too. With false, nowhere, not even in the records.
    default: 'true'
  check:
    description: Make a check run of this name, with every annotation.
  html:
    description: Write the report as one web page to this file.
  upload-html:
    description: Upload that page as an artifact that opens in a browser, and link to it.
    default: 'true'

  install-only:
    description: Only put the tools on PATH for the job's later steps.
    default: 'false'

outputs:
  result:
    description: pass, fail or incomplete.
    value: ${{ steps.publish.outputs.result }}
  complete:
    description: true if no evidence is missing, else false.
    value: ${{ steps.publish.outputs.complete }}
  tests:
    description: The number of distinct tests.
    value: ${{ steps.publish.outputs.tests }}
  passed:
    description: Tests that passed.
    value: ${{ steps.publish.outputs.passed }}
  failed:
    description: Tests that failed.
    value: ${{ steps.publish.outputs.failed }}
  errored:
    description: Tests that ended in an error.
    value: ${{ steps.publish.outputs.errored }}
  crashed:
    description: Tests that crashed.
    value: ${{ steps.publish.outputs.crashed }}
  flaky:
    description: Tests that both passed and failed.
    value: ${{ steps.publish.outputs.flaky }}
  skipped:
    description: Tests that were skipped.
    value: ${{ steps.publish.outputs.skipped }}
  red:
    description: Tests that went wrong and are neither forgiven nor quarantined.
    value: ${{ steps.publish.outputs.red }}
  new:
    description: Red tests that history does not explain.
    value: ${{ steps.publish.outputs.new }}
  quarantined:
    description: Tests that would be red but for a quarantine entry.
    value: ${{ steps.publish.outputs.quarantined }}
  cases:
    description: The number of executions.
    value: ${{ steps.publish.outputs.cases }}
  coverage:
    description: The percentage of lines that ran; empty if it is not known.
    value: ${{ steps.publish.outputs.coverage }}
  exported:
    description: true if merged coverage was written, else false.
    value: ${{ steps.report.outputs.exported }}
  coverage-out:
    description: The folder that it was written to.
    value: ${{ steps.report.outputs.coverage-out }}
  records:
    description: A file with the run's records, for jq or upload-records.
    value: ${{ steps.report.outputs.records }}
  html-url:
    description: The address of the uploaded page; empty if there is none.
    value: ${{ steps.upload-page.outputs.artifact-url }}
  bin:
    description: The folder that holds the tools.
    value: ${{ steps.tools.outputs.bin }}

runs:
  using: composite
  steps:
    - name: Find the tools
      id: tools
      shell: sh
      run: exec sh "$GITHUB_ACTION_PATH/scripts/action/tools"
      env:
        INPUT_INSTALL_ONLY: ${{ inputs.install-only }}

    - name: Name the history
      id: history
      if: ${{ steps.tools.outputs.report == 'true' && inputs.history != 'false' }}
      shell: sh
      run: exec sh "$GITHUB_ACTION_PATH/scripts/action/history"
      env:
        INPUT_HISTORY: ${{ inputs.history }}
        INPUT_HISTORY_KEY: ${{ inputs.history-key }}
        INPUT_REPOSITORY: ${{ inputs.repository }}
        INPUT_RUN_ID: ${{ inputs.run-id }}
        TRIGGER_RUN_ID: ${{ github.event.workflow_run.id }}

    - name: Restore the history from the cache
      if: ${{ steps.history.outputs.file != '' }}
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.history.outputs.file }}
        key: ${{ steps.history.outputs.key }}
        restore-keys: |
          ${{ steps.history.outputs.key-prefix }}
          ${{ steps.history.outputs.former-prefix }}

    - name: Report
      id: report
      if: ${{ steps.tools.outputs.report == 'true' }}
      shell: sh
      run: exec sh "$GITHUB_ACTION_PATH/scripts/action/report"
      env:
        GH_TOKEN: ${{ inputs.token }}
        HISTORY_FILE: ${{ steps.history.outputs.file }}
        HISTORY_RECORD: ${{ steps.history.outputs.record }}
        TOOLS_BIN: ${{ steps.tools.outputs.bin }}
        INPUT_ALLOW_EMPTY: ${{ inputs.allow-empty }}
        INPUT_ARTIFACTS: ${{ inputs.artifacts }}
        INPUT_ATTEMPT: ${{ inputs.attempt }}
        INPUT_BASE_BRANCH: ${{ inputs.base-branch }}
        INPUT_CAPTURED_OUTPUT: ${{ inputs.captured-output }}
        INPUT_CONFIG_FROM: ${{ inputs.config-from }}
        INPUT_COVERAGE: ${{ inputs.coverage }}
        INPUT_COVERAGE_BADGE: ${{ inputs.coverage-badge }}
        INPUT_COVERAGE_BASE: ${{ inputs.coverage-base }}
        INPUT_COVERAGE_BY_CONFIG: ${{ inputs.coverage-by-config }}
        INPUT_COVERAGE_COMPONENTS: ${{ inputs.coverage-components }}
        INPUT_COVERAGE_DIFF: ${{ inputs.coverage-diff }}
        INPUT_COVERAGE_EXCLUDE: ${{ inputs.coverage-exclude }}
        INPUT_COVERAGE_FAIL_DROP: ${{ inputs.coverage-fail-drop }}
        INPUT_COVERAGE_FAIL_ON_UNMEASURED: ${{ inputs.coverage-fail-on-unmeasured }}
        INPUT_COVERAGE_FAIL_UNDER: ${{ inputs.coverage-fail-under }}
        INPUT_COVERAGE_FAIL_UNDER_DIFF: ${{ inputs.coverage-fail-under-diff }}
        INPUT_COVERAGE_FORMATS: ${{ inputs.coverage-formats }}
        INPUT_COVERAGE_GAPS: ${{ inputs.coverage-gaps }}
        INPUT_COVERAGE_INCLUDE: ${{ inputs.coverage-include }}
        INPUT_COVERAGE_MAP: ${{ inputs.coverage-map }}
        INPUT_COVERAGE_META: ${{ inputs.coverage-meta }}
        INPUT_COVERAGE_ONLY: ${{ inputs.coverage-only }}
        INPUT_COVERAGE_OUT: ${{ inputs.coverage-out }}
        INPUT_COVERAGE_PYTHON: ${{ inputs.coverage-python }}
        INPUT_DURATION_BASELINE: ${{ inputs.duration-baseline }}
        INPUT_EXPECT: ${{ inputs.expect }}
        INPUT_EXPECT_REPORTS: ${{ inputs.expect-reports }}
        INPUT_EXPECT_TESTS: ${{ inputs.expect-tests }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FILES: ${{ inputs.files }}
        INPUT_FLAKE_ISSUES: ${{ inputs.flake-issues }}
        INPUT_HISTORY: ${{ inputs.history }}
        INPUT_HISTORY_DAYS: ${{ inputs.history-days }}
        INPUT_HISTORY_KEY: ${{ inputs.history-key }}
        INPUT_IGNORE_JOBS: ${{ inputs.ignore-jobs }}
        INPUT_QUARANTINE: ${{ inputs.quarantine }}
        INPUT_QUARANTINE_ISSUES: ${{ inputs.quarantine-issues }}
        INPUT_REPEATS: ${{ inputs.repeats }}
        INPUT_REPOSITORY: ${{ inputs.repository }}
        INPUT_RETRIES: ${{ inputs.retries }}
        INPUT_RETRIES_IN: ${{ inputs.retries-in }}
        INPUT_RUN_ID: ${{ inputs.run-id }}
        INPUT_S3: ${{ inputs.s3 }}
        INPUT_S3_ONLY: ${{ inputs.s3-only }}
        INPUT_SAVE_DURATION_BASELINE: ${{ inputs.save-duration-baseline }}
        INPUT_SAVE_DURATIONS: ${{ inputs.save-durations }}
        INPUT_SLOWER_EXEMPT_CONFIGS: ${{ inputs.slower-exempt-configs }}
        INPUT_SLOWER_EXEMPT_TESTS: ${{ inputs.slower-exempt-tests }}
        INPUT_SLOWER_MAXTEXT: ${{ inputs.slower-maxtext }}
        INPUT_SLOWER_RATIO: ${{ inputs.slower-ratio }}
        INPUT_SLOWER_SECONDS: ${{ inputs.slower-seconds }}
        INPUT_SLOWER_TOTAL_RATIO: ${{ inputs.slower-total-ratio }}
        INPUT_SLOWER_TOTAL_SECONDS: ${{ inputs.slower-total-seconds }}
        INPUT_TESTED_COMMIT: ${{ inputs.tested-commit }}
        INPUT_TITLE: ${{ inputs.title }}
        INPUT_UPLOAD_HTML: ${{ inputs.upload-html }}

    - name: Upload the history
      id: upload-history
      if: ${{ !cancelled() && steps.report.outputs.history-artifact != '' }}
      continue-on-error: true
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ steps.report.outputs.history-artifact }}
        path: ${{ steps.report.outputs.history-path }}
        archive: false
        overwrite: true
        retention-days: ${{ steps.report.outputs.history-retention-days }}

    # The cache needs no permission. Under workflow_run GitHub may refuse the save, with a warning.
    - name: Save the history in the cache
      if: >-
        ${{ !cancelled() && steps.report.outputs.history-cache == 'true' &&
        (github.event_name != 'workflow_run' || steps.upload-history.outcome != 'success') }}
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.history.outputs.file }}
        key: ${{ steps.history.outputs.key }}

    - name: Upload the page
      id: upload-page
      if: ${{ steps.report.outputs.page != '' }}
      continue-on-error: true
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        path: ${{ steps.report.outputs.page }}
        archive: false

    - name: Publish
      id: publish
      if: ${{ steps.report.outputs.records != '' }}
      shell: sh
      run: exec sh "$GITHUB_ACTION_PATH/scripts/action/publish"
      env:
        GH_TOKEN: ${{ inputs.token }}
        HISTORY_UPLOAD: ${{ steps.upload-history.outcome }}
        PAGE_UPLOAD: ${{ steps.upload-page.outcome }}
        PAGE_URL: ${{ steps.upload-page.outputs.artifact-url }}
        PUBLISH_FLAGS: ${{ steps.report.outputs.publish-flags }}
        RECORDS: ${{ steps.report.outputs.records }}
        TOOLS_BIN: ${{ steps.tools.outputs.bin }}
        INPUT_CAPTURED_OUTPUT: ${{ inputs.captured-output }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_HTML: ${{ inputs.html }}
        INPUT_TESTED_COMMIT: ${{ inputs.tested-commit }}
        INPUT_TITLE: ${{ inputs.title }}
