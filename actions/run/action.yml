name: testpipe run
description: Runs the tests, or one shard of them, and uploads what the report needs.

inputs:
  command:
    description: The test command.
    required: true
  shard:
    description: One of the shards of actions/plan; or G/N if the command chooses its own tests.
    default: ${{ matrix.shard }}
  config:
    description: The configuration. By default, the job's id, the folder and the matrix's other values.
  working-directory:
    description: The folder in which the command runs.
    default: .
  runner:
    description: The runner behind a wrapper such as `npm test`.
  reports:
    description: Globs for the reports that an unknown runner writes, one a line.
  retries:
    description: Run each failed test up to this many times more, and go on after a crash.
  quarantine:
    description: A file, from the workspace, that lists the tests that may fail.
  quarantine-issues:
    description: Let tests fail with the errors that their open issues record.
    default: 'false'
  repeat-new:
    description: Run the planned tests that the base branch lacks this many times.
  matrix:
    description: The matrix, as JSON, whose values go into the default configuration.
    default: ${{ toJSON(matrix) }}
  token:
    description: The token that reads the issues. The tests do not get it.
    default: ${{ github.token }}
  timeout-seconds:
    description: Stop a try after this long.
  idle-timeout-seconds:
    description: Stop a try that has printed nothing for this long.
  coverage:
    description: Measure Python with coverage.py.
    default: 'false'
  coverage-source:
    description: The only packages or folders to measure, one a line.
  coverage-python:
    description: The interpreter whose coverage.py analyses the data, if not the one that measured.
  coverage-files:
    description: The coverage that the command writes, as files or globs, one a line.
  attachments:
    description: Globs for files and folders to upload besides those that the tests name, one a line.

outputs:
  artifact:
    description: The name of the artifact.
    value: ${{ steps.run.outputs.artifact }}

runs:
  using: composite
  steps:
    - name: Find the tools
      id: tools
      shell: sh
      run: exec sh "$GITHUB_ACTION_PATH/../../scripts/action/tools"
      env:
        INPUT_INSTALL_ONLY: 'false'

    - name: Read the shard
      id: shard
      shell: sh
      run: exec sh "$GITHUB_ACTION_PATH/../../scripts/action/shard"
      env:
        INPUT_SHARD: ${{ inputs.shard }}

    - name: Fetch the plan
      if: ${{ steps.shard.outputs.plan-artifact != '' }}
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        name: ${{ steps.shard.outputs.plan-artifact }}
        path: ${{ steps.shard.outputs.work }}

    # A step of its own keeps the token from the tests.
    - name: List the flaky tests' issues
      id: issues
      shell: sh
      run: exec sh "$GITHUB_ACTION_PATH/../../scripts/action/run-issues"
      env:
        GH_TOKEN: ${{ inputs.token }}
        JOB_WORK: ${{ steps.shard.outputs.work }}
        TOOLS_BIN: ${{ steps.tools.outputs.bin }}
        INPUT_QUARANTINE_ISSUES: ${{ inputs.quarantine-issues }}

    - name: Run the tests
      id: run
      shell: sh
      working-directory: ${{ inputs.working-directory }}
      run: exec sh "$GITHUB_ACTION_PATH/../../scripts/action/run"
      env:
        JOB_ISSUES: ${{ steps.issues.outputs.file }}
        JOB_PLAN_ARTIFACT: ${{ steps.shard.outputs.plan-artifact }}
        JOB_SHARD: ${{ steps.shard.outputs.shard }}
        TOOLS_BIN: ${{ steps.tools.outputs.bin }}
        JOB_WORK: ${{ steps.shard.outputs.work }}
        INPUT_ATTACHMENTS: ${{ inputs.attachments }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_COVERAGE: ${{ inputs.coverage }}
        INPUT_COVERAGE_SOURCE: ${{ inputs.coverage-source }}
        INPUT_IDLE_TIMEOUT_SECONDS: ${{ inputs.idle-timeout-seconds }}
        INPUT_MATRIX: ${{ inputs.matrix }}
        INPUT_QUARANTINE: ${{ inputs.quarantine }}
        INPUT_REPEAT_NEW: ${{ inputs.repeat-new }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_RETRIES: ${{ inputs.retries }}
        INPUT_RUNNER: ${{ inputs.runner }}
        INPUT_TIMEOUT_SECONDS: ${{ inputs.timeout-seconds }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}

    - name: Export the coverage
      if: ${{ always() && steps.run.outputs.artifact != '' }}
      shell: sh
      working-directory: ${{ inputs.working-directory }}
      run: exec sh "$GITHUB_ACTION_PATH/../../scripts/action/run-coverage"
      env:
        JOB_PYTHON: ${{ steps.run.outputs.python }}
        TOOLS_BIN: ${{ steps.tools.outputs.bin }}
        JOB_WORK: ${{ steps.shard.outputs.work }}
        INPUT_COVERAGE_FILES: ${{ inputs.coverage-files }}
        INPUT_COVERAGE_PYTHON: ${{ inputs.coverage-python }}

    - name: Upload the results
      if: ${{ always() && steps.run.outputs.artifact != '' }}
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ steps.run.outputs.artifact }}
        path: ${{ steps.shard.outputs.work }}/bundle
