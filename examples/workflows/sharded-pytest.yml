# One job deals the tests to shards by their recorded times, a matrix runs them, and one job reports.
# Make "report" the required check.
name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash # for pipefail

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.split.outputs.matrix }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: OWNER/testpipe@v0
        with:
          install-only: true
      - name: Install the project
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install --editable . pytest pytest-rerunfailures coverage
          echo "$RUNNER_TEMP/venv/bin" >>"$GITHUB_PATH"
      - uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: .test_durations
          key: durations-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: durations-
      - name: Plan the shards
        id: split
        run: pytest --collect-only -q | split-tests --shards 4 --matrix --save-plan plan.jsonl
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: plan
          path: plan.jsonl
          overwrite: true

  test:
    needs: plan
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: OWNER/testpipe@v0
        with:
          install-only: true
      - name: Install the project
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install --editable . pytest pytest-rerunfailures coverage
          echo "$RUNNER_TEMP/venv/bin" >>"$GITHUB_PATH"
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: plan
      - name: Run this shard
        # With exec, a cancelled job's signal reaches run-tests, which still writes a report.
        run: >-
          exec run-tests --plan plan.jsonl --config unit --shard "$SHARD" --timeout 1800
          --coverage-if COVERAGE -- pytest --reruns 1
        env:
          COVERAGE: '1'
          SHARD: ${{ matrix.shard }}/${{ matrix.shards }}
      - name: Have coverage.py analyse its data where the sources are
        if: always()
        run: coverage-export --python python --out coverage --format text .coverage.*
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: always()
        with:
          name: test-unit-${{ matrix.shard }}of${{ matrix.shards }}-attempt-${{ github.run_attempt }}
          path: |
            test-results-*.xml
            coverage/coverage.json

  report:
    needs: test
    # A required check that is skipped counts as passed, so this runs even after a cancel.
    if: always()
    runs-on: ubuntu-latest
    permissions:
      actions: read # to fetch the artifacts
      contents: read # to place failures in the sources
      pull-requests: write # to comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: OWNER/testpipe@v0
        with:
          history: true
          comment: true
          save-durations: .test_durations
      - uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        if: github.event_name == 'push'
        with:
          path: .test_durations
          key: durations-${{ github.run_id }}-${{ github.run_attempt }}
