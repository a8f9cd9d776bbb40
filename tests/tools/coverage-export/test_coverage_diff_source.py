"""The text of the changed lines, which comes from the diff."""

from coverage_files import lcov, merged
from harness import write

HEAD = "--- a/a.c\n+++ b/a.c\n"


def file_with(diff, hits):
    write("pr.diff", diff.encode())
    return merged(lcov("a.c", hits), args=["--diff", "pr.diff"]).one("coverage")


def test_changed_lines_and_their_context_are_marked_run_or_not():
    diff = HEAD + "@@ -1,3 +1,5 @@\n kept();\n-gone();\n+\tran();\n+/* why */\n+missed();\n\n"
    for text in diff, diff.replace("\n", "\r\n"):
        assert file_with(text, {1: 1, 2: 3, 4: 0})["diff_source"] == [
            {"line": 1, "text": "kept();", "ran": True},
            {"line": 2, "text": "\tran();", "changed": True, "ran": True},
            {"line": 3, "text": "/* why */", "changed": True},
            {"line": 4, "text": "missed();", "changed": True, "ran": False},
            {"line": 5}]


def test_no_text_is_given_for_comments_alone_or_for_a_file_patched_twice():
    patch = HEAD + "@@ -0,0 +1 @@\n+new();\n"
    assert "diff_source" not in file_with(patch, {7: 1})
    twice = file_with(patch + patch, {1: 1})
    assert twice["diff_lines"] == 1 and "diff_source" not in twice


def test_a_huge_change_is_cut_and_still_counted():
    file = file_with(HEAD + "@@ -0,0 +1,2001 @@\n+" + "é" * 900 + "\n" + "+x\n" * 2000,
                     {1: 1, 2001: 0})
    assert (len(file["diff_source"]), file["diff_source_cut"]) == (2000, True)
    assert len(file["diff_source"][0]["text"].encode()) <= 400
    assert file["diff_missing"] == "2001"
