# Each night, runs the disabled tests 50 times and lists those that can be enabled again.
# Here they carry @pytest.mark.disabled, and the usual runs leave them out with -m 'not disabled'.
name: Rerun disabled tests

on:
  schedule:
    - cron: '29 3 * * *'
  workflow_dispatch:

permissions:
  contents: read

env:
  TRIES: 50

defaults:
  run:
    shell: bash # for pipefail

jobs:
  rerun:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Install the project
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install --editable . pytest
          echo "$RUNNER_TEMP/venv/bin" >>"$GITHUB_PATH"
      - name: Run each of them many times
        # Failed tests, status 1, are expected, and so is 5 when none is disabled.
        run: |
          for try in $(seq "$TRIES"); do
            pytest -q -m disabled -o junit_family=xunit1 --junitxml "reports/try-$try.xml" ||
              [[ $? == [15] ]]
          done
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: always()
        with:
          name: test-reports-runattempt${{ github.run_attempt }}-rerun_disabled_tests
          path: reports

  check:
    needs: rerun
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      actions: read # to fetch the artifacts
    steps:
      - uses: OWNER/testpipe@v0
        with:
          install-only: true
      - name: List the tests that can come back
        run: >-
          check-disabled-tests --repo "$GITHUB_REPOSITORY" --workflow-run-id "$GITHUB_RUN_ID"
          --workflow-run-attempt "$GITHUB_RUN_ATTEMPT"
        env:
          GH_TOKEN: ${{ github.token }}
