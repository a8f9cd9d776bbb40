"""The owners of red and flaky tests, from CODEOWNERS."""

from pathlib import Path

import pytest
from harness import write
from tallying import case, flake, tally


def owners(file="lib/sub/test_a.py"):
    return tally([case("t", "failed", file=file)]).one("test").get("owners")


PATTERNS = {
    "*": ("a.c lib/x/a.c", ""),
    "*.c": ("a.c lib/x/a.c", "a.cc A.C"),
    "lib/": ("lib/a.c src/lib/x/a.c", "lib src/lib glib/a.c Lib/a.c"),
    "lib": ("lib lib/a.c src/lib/a.c", "libs/a.c"),
    "/lib/": ("lib/a.c lib/x/a.c", "src/lib/a.c"),
    "lib/x": ("lib/x lib/x/a.c", "src/lib/x/a.c lib/xy"),
    "lib/*": ("lib/a.c", "lib/x/a.c src/lib/a.c"),
    "/*": ("a.c", "lib/a.c"),
    "**/lib": ("lib/a.c a/b/lib/x/a.c", "a/libs/a.c"),
    "lib/**": ("lib/a.c lib/x/a.c", "lib src/lib/a.c"),
    "a/**/t?.c": ("a/t1.c a/b/c/t2.c", "a/t.c b/a/t1.c"),
    "/app/[id]/": ("app/[id]/a.c", "app/i/a.c"),
    "!lib": ("", "lib/a.c a.c !lib"),
}


@pytest.mark.parametrize("pattern", PATTERNS)
def test_patterns_are_githubs(pattern):
    owned, others = (paths.split() for paths in PATTERNS[pattern])
    write("CODEOWNERS", f"{pattern} @a\n")
    tests = tally([case(path, "failed", file=path) for path in owned + others]).of("test")
    assert sorted(test["file"] for test in tests if "owners" in test) == sorted(owned)


@pytest.mark.parametrize("text, expected", [
    ("* @a\nlib/ @org/b c@example.com # @d\n", ["@org/b", "c@example.com"]),
    ("lib/ @b\n* @a", ["@a"]),
    ("* @a\nlib/sub/\n", None),
    ("* @a\nlib/ nobody\nlib/ @b <b>\n# lib/ @c\n", ["@a"]),
])
def test_the_last_good_line_that_matches_wins(text, expected):
    write("CODEOWNERS", text)
    assert owners() == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(encoding):
    Path("CODEOWNERS").write_bytes("my\\ tests/\t@a \r\n\r\n".encode(encoding))
    assert owners("my tests/a.py") == ["@a"]


def test_only_the_first_file_counts():
    for path, owner in ("docs/", "@docs"), ("", "@root"), (".github/", "@github"):
        write(path + "CODEOWNERS", f"* {owner}\n")
        assert owners() == [owner]


def test_only_red_and_flaky_tests_of_the_checkout_have_owners():
    write("CODEOWNERS", "* @a\n")
    write("pkg/test_b.py", "def test_u(): pass\n")
    tests = tally([case("passes", file="a.py"), *flake("test_u", classname="pkg.test_b"),
                   case("elsewhere", "failed", file="/usr/lib/a.py"),
                   case("nowhere", "failed")]).of("test")
    assert [test["name"] for test in tests if "owners" in test] == ["test_u"]


def test_a_file_that_github_would_ignore_is_named():
    write("CODEOWNERS", "* @a\n" + "#" * 3 * 1024 * 1024)
    result = tally([case("t", "failed", file="a.py")])
    assert "owners" not in result.one("test") and result.status == 0
    assert "CODEOWNERS" in result.one("problem")["message"]
