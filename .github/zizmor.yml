rules:
  unpinned-uses:
    config:
      policies:
        # The examples name this action by its tag; everything else is pinned to a commit.
        OWNER/testpipe: ref-pin
        '*': hash-pin
