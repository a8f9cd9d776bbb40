rules:
  unpinned-uses:
    config:
      policies:
        # The examples name these actions by their tag; everything else is pinned to a commit.
        OWNER/testpipe/*: ref-pin
        '*': hash-pin
