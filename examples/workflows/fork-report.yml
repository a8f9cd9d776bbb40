# The second of two workflows for pull requests from forks; it must be on the default branch. It has
# a token that can write, so it never checks out or runs the fork's code: it only reads the reports.
name: Fork report

on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [Fork tests]
    types: [completed]

permissions: {}

jobs:
  report:
    runs-on: ubuntu-latest
    permissions:
      actions: read # to fetch the artifacts
      checks: write # to make the check run
      pull-requests: write # to comment
    steps:
      - uses: OWNER/testpipe@v0
        with:
          expect-reports: 2
          history: true
          comment: true
          check: Test report
