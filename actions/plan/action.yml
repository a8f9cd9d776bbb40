name: testpipe plan
description: Deals the tests to shards by their remembered times, and gives the matrix that runs them.

inputs:
  command:
    description: The test command, as actions/run will be given it.
    required: true
  shards:
    description: The number of shards; with target-seconds, the most.
  target-seconds:
    description: Make as many shards as keep each within this time.
  working-directory:
    description: The folder in which the command runs.
    default: .
  runner:
    description: The runner behind a wrapper such as `npm test`.
  by:
    description: What stays in one shard. One of test, class and file.
  order:
    description: The order within a shard. One of list and risk, which puts likely failures first.
  name:
    description: Tells the plan from others in the run. By default, the job's id and the folder.
  history:
    description: Where the report's action keeps the times. One of true, false and s3://BUCKET/PREFIX.
    default: 'true'
  history-key:
    description: The report's history-key. By default, that of this workflow's job `report`.
  base-branch:
    description: The branch that history is recorded on.
    default: ${{ github.event.repository.default_branch || 'main' }}
  durations:
    description: A file of times to use in place of the remembered ones.
  token:
    description: The token for GitHub's API.
    default: ${{ github.token }}

outputs:
  matrix:
    description: The JSON for strategy.matrix, with the one axis `shard`.
    value: ${{ steps.plan.outputs.matrix }}
  shards:
    description: The JSON for that axis alone, for a matrix that has others.
    value: ${{ steps.plan.outputs.shards }}

runs:
  using: composite
  steps:
    - name: Find the tools
      id: tools
      shell: sh
      run: exec sh "$GITHUB_ACTION_PATH/../../scripts/action/tools"
      env:
        INPUT_INSTALL_ONLY: 'false'

    - name: Plan the shards
      id: plan
      shell: sh
      working-directory: ${{ inputs.working-directory }}
      run: exec sh "$GITHUB_ACTION_PATH/../../scripts/action/plan"
      env:
        GH_TOKEN: ${{ inputs.token }}
        TOOLS_BIN: ${{ steps.tools.outputs.bin }}
        INPUT_BASE_BRANCH: ${{ inputs.base-branch }}
        INPUT_BY: ${{ inputs.by }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_DURATIONS: ${{ inputs.durations }}
        INPUT_HISTORY: ${{ inputs.history }}
        INPUT_HISTORY_KEY: ${{ inputs.history-key }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_ORDER: ${{ inputs.order }}
        INPUT_RUNNER: ${{ inputs.runner }}
        INPUT_SHARDS: ${{ inputs.shards }}
        INPUT_TARGET_SECONDS: ${{ inputs.target-seconds }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}

    # In a first attempt, a name that is taken is another plan's, and must not be replaced.
    - name: Upload the plan
      if: ${{ always() && steps.plan.outputs.plan != '' }}
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ steps.plan.outputs.artifact }}
        path: ${{ steps.plan.outputs.plan }}
        overwrite: ${{ github.run_attempt != '1' }}
