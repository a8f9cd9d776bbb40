# A Jest package in web/ and a Go module in api/, each with a plan of its own, and one report on both.
# Make "report" the required check, and start .github/quarantine.txt as an empty file.
name: Tests

on:
  push: { branches: [main] }
  pull_request:

permissions: { actions: read, contents: read }

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      web: ${{ steps.web.outputs.matrix }}
      api: ${{ steps.api.outputs.shards }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: npm ci --prefix web
      - uses: OWNER/testpipe/actions/plan@v0
        id: web
        with: { working-directory: web, command: npx jest, target-seconds: 300 }
      - uses: OWNER/testpipe/actions/plan@v0
        id: api
        with: { working-directory: api, command: go test ./..., shards: 2 }

  web:
    needs: plan
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.web) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: npm ci --prefix web
      - uses: OWNER/testpipe/actions/run@v0
        with:
          working-directory: web
          command: npx jest --coverage
          coverage-files: coverage/coverage-final.json
          retries: 1
          quarantine: .github/quarantine.txt

  # Each runner is a configuration, and runs the whole plan.
  api:
    needs: plan
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        shard: ${{ fromJSON(needs.plan.outputs.api) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - uses: OWNER/testpipe/actions/run@v0
        with:
          working-directory: api
          command: go test -coverprofile=cover.out ./...
          coverage-files: cover.out
          retries: 1
          quarantine: .github/quarantine.txt

  report:
    needs: [web, api]
    if: always()
    runs-on: ubuntu-latest
    permissions: { actions: read, contents: read, pull-requests: write }
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - uses: OWNER/testpipe@v0
        with:
          history: true
          quarantine: .github/quarantine.txt
          comment: true
          coverage-components: |
            web=web
            api=api
