# One job deals the tests to shards by their remembered times, a matrix runs them, and one job
# reports. Make "report" the required check, and start .github/quarantine.txt as an empty file.
name: Tests

on:
  push: { branches: [main] }
  pull_request:

permissions: { actions: read, contents: read }

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: pip install --editable . pytest
      - uses: OWNER/testpipe/actions/plan@v0
        id: plan
        with:
          command: python3 -m pytest
          shards: 3 # Or target-seconds, for as many as that takes.

  test:
    needs: plan
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: pip install --editable . pytest coverage
      - uses: OWNER/testpipe/actions/run@v0
        with:
          command: python3 -m pytest
          retries: 1
          quarantine: .github/quarantine.txt
          timeout-seconds: 1800
          coverage: true

  report:
    needs: test
    # A required check that is skipped counts as passed, so this runs even after a cancel.
    if: always()
    runs-on: ubuntu-latest
    permissions: { actions: read, contents: read, pull-requests: write }
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - uses: OWNER/testpipe@v0
        with:
          # Remembers main's results, times and coverage. A pull request then gets its new failures,
          # its slower tests, the change in coverage, and the coverage of its changed lines.
          history: true
          quarantine: .github/quarantine.txt
          comment: true
