# GitHub's own runners that actionlint does not know yet.
self-hosted-runner:
  labels: [ubuntu-26.04]
