# The first of two workflows for pull requests from forks. It runs their code with a read-only token
# and only uploads reports; fork-report.yml publishes them.
name: Fork tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Install the project
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install --editable . pytest
          echo "$RUNNER_TEMP/venv/bin" >>"$GITHUB_PATH"
      - run: pytest --junitxml junit.xml
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: always()
        with:
          name: test-${{ matrix.runner }}-attempt-${{ github.run_attempt }}
          path: junit.xml
