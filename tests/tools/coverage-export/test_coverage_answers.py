"""coverage-export's table, functions, changed lines, comparison with a base, and gates."""

import pytest

from coverage_files import adding, by_path, export, lcov, merged, python_data
from harness import write
from junit_files import pick

CART = lcov("src/cart.py", {1: 1, 2: 0, 4: 0, 5: 1, 6: 0},
            ["FN:1,add", "FNDA:1,add", "FN:6,clear", "FNDA:0,clear"])


def text(*reports, args=()):
    """The rows of the text for people, with single spaces."""
    result = merged(*reports, args=["--format", "text", *args])
    return [" ".join(row.split()) for row in result.text.splitlines() if row]


def changed(diff, *reports, args=()):
    return merged(*reports or [CART], args=["--diff", write("changes", diff), *args])


def changed_lines(result):
    return {path: count for path, (count,) in by_path(result, "diff_lines").items() if count}


def test_the_table_is_by_folder_with_the_least_covered_first():
    assert text(lcov("a/full.c", {1: 1}), lcov("z/none.c", {1: 0}), CART, lcov("src/b.py"),
                args=["--gap", "kernels"]) == [
        "Folder Files Lines Ran Covered", "z 1 1 0 0.0%", "src 2 7 3 42.9%", "a 1 1 1 100.0%",
        "Coverage: 44.4% of 9 lines", "Functions: 1 of 2 ran (50.0%)", "Not measured: kernels"]


def test_functions_are_listed_by_whether_they_ran():
    assert text(CART, args=["--functions"])[2:6] == [
        "Functions that ran Where", "add src/cart.py:1",
        "Functions that never ran Where", "clear src/cart.py:6"]
    assert "Functions: the data names none" in text(lcov(), args=["--functions"])


def test_missing_lines_run_on_over_those_that_are_not_executable():
    assert merged(CART).one("coverage")["missing"] == "2-4,6"


def test_changed_lines_are_counted_and_the_uncovered_listed():
    diff = ("diff --git a/src/cart.py b/src/cart.py\n--- a/src/cart.py\n+++ b/src/cart.py\n"
            "@@ -1,3 +1,3 @@ def add():\n same\n--- looks like a header\n+++ so does this\n\n"
            "@@ -9 +5,2 @@\n-old\n\\ No newline at end of file\n+new\n+new\n"
            "--- a/gone.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-old\n" + adding("README"))
    result = changed(diff)
    assert by_path(result, "diff_covered", "diff_lines", "diff_missing") == {
        "src/cart.py": (1, 3, "2,6")}
    assert result.one("coverage-summary")["diff_percent"] == pytest.approx(100 / 3)
    rows = text(CART, args=["--diff", "changes"])
    assert "src/cart.py 2,6" in rows and "Changed lines: 1 of 3 ran (33.3%)" in rows
    assert export("shard-0", "--diff", "-", input=diff).stdout == result.stdout


@pytest.mark.parametrize("header, path", [
    ("diff --git b/x.c b/x.c\n--- b/x.c\n+++ b/x.c", "b/x.c"),
    ("diff --git i/old.c w/new.c\n--- i/old.c\n+++ w/new.c", "new.c"),
    ("--- /dev/null\n+++ b/x.c", "x.c"),
    ("--- a/x.c  \r\n+++ b/x.c  \r", "x.c"),
    ("--- old/my x.c\t2024-01-01\n+++ new/my x.c\t2024-01-02", "my x.c"),
    ('--- "a/\\303\\251\\".c"\n+++ "b/\\303\\251\\".c"', 'é".c')])
def test_the_names_in_a_diff_are_read_as_git_and_diff_write_them(header, path):
    result = changed(f"{header}\n@@ -0,0 +1 @@\n+new\n", lcov(path), lcov("other.c"))
    assert changed_lines(result) == {path: 1}


def test_a_line_that_several_patches_change_counts_once():
    series = adding("src/cart.py", 5) + adding("src/cart.py", 1) + adding("src/cart.py", 2, 1)
    assert changed_lines(changed(series)) == {"src/cart.py": 4}


@pytest.mark.parametrize("measured, name", [
    ("/app/src/a.c", "src/a.c"), ("com/shop/A.java", "app/src/main/java/com/shop/A.java"),
    ("example.com/shop/cart/a.go", "cart/a.go")])
def test_a_changed_file_is_found_under_a_longer_or_shorter_path(measured, name):
    result = changed(adding(name), lcov(measured))
    assert (changed_lines(result), result.problems()) == ({measured: 2}, [])


@pytest.mark.parametrize("measured", [["/one/src/a.c", "/two/src/a.c"], ["a.c"], ["/app/a.c"]])
def test_a_changed_file_that_may_be_measured_under_another_path_lets_no_gate_pass(measured):
    result = changed(adding("src/a.c"), *map(lcov, measured))
    assert (result.status, result.problems(), changed_lines(result)) == (0, ["unmatched-path"], {})
    gated = changed(adding("src/a.c"), *map(lcov, measured), args=["--fail-under-diff", "90"])
    assert gated.status == 3 and "--map" in gated.stderr


def test_a_namesake_in_the_checkout_is_another_file():
    write("a.c", "")
    result = changed(adding("tests/a.c"), lcov("a.c"), args=["--fail-under-diff", "90"])
    assert (result.status, result.problems(), changed_lines(result)) == (0, [], {})


@pytest.mark.parametrize("diff, words", [
    ("fatal: bad revision\n", "no unified diff"), (adding("a.c")[:-5], "cut off"),
    (adding("a.c").replace("+new", "?", 1), "line 4"), (adding("a.c", "x"), "damaged"),
    (adding("a.c").replace("@@ -", "@@@ -"), "combined"), (adding("a.c", 10**8), "10,000,000"),
    (f"diff --git a/a.c b/a.c\n{adding('a.c')}".replace("\n", "\r"), "carriage returns"),
    (adding("d/" * 2049), "4,096")], ids=lambda value: value[:12])
def test_a_bad_diff_gives_no_figure_and_lets_no_gate_pass(diff, words):
    result = changed(diff)
    assert (result.status, result.problems()) == (0, ["bad-diff"]) and words in result.stderr
    assert "diff_lines" not in result.one("coverage-summary")
    assert changed(diff, args=["--fail-under-diff", "0"]).status == 3


@pytest.mark.parametrize("base", ["out", "out/coverage.json", "out/coverage.lcov"])
def test_the_base_gives_the_change_by_file_even_as_it_is_replaced(base):
    merged(lcov("up.c"), lcov("down.c"), lcov("same.c"), lcov("gone.c"),
           args=["--out", "out", "--to", "lcov"])
    now = lcov("up.c", {1: 1}), lcov("down.c", {1: 0}), lcov("same.c"), lcov("new.c", {1: 1})
    assert text(*now, args=["--base", base])[2:6] == [
        "File Base Now Change", "down.c 50.0% 0.0% -50.0", "up.c 50.0% 100.0% +50.0",
        "new.c 100.0% new"]
    result = merged(*now, args=["--base", base, "--out", "out"])
    assert by_path(result, "change") == {
        "up.c": (50,), "down.c": (-50,), "same.c": (0,), "new.c": (None,)}
    assert pick(result.of("coverage-summary"), "base_percent", "change") == [(50, 10)]


def test_a_base_that_is_of_no_use_fails_no_gate():
    for base in ("absent", write("junk", "text"), python_data("data", {"a.c": [[1]]})):
        result = merged(lcov(), args=["--base", base, "--fail-under", "50"])
        assert (result.status, result.problems()) == (0, ["bad-base"])
        assert "change" not in result.one("coverage-summary")
    assert merged(lcov(), args=["--base", "absent", "--strict"]).status == 3


def test_a_gate_trips_below_its_figure_and_not_at_it():
    report = lcov(lines={number: int(number <= 57) for number in range(1, 101)})
    assert merged(report, args=["--fail-under", "57"]).status == 0
    result = merged(report, args=["--fail-under", "57.01", "--out", "out"])
    assert (result.status, result.one("gate")["name"]) == (1, "fail-under")
    assert "57.00%" in result.stderr and by_path(export("out")) == {"a.c": (57, 100)}


def test_the_gate_on_changed_lines():
    assert changed(adding("src/cart.py"), args=["--fail-under-diff", "50"]).status == 0
    result = changed(adding("src/cart.py"), args=["--fail-under-diff", "51"])
    assert (result.status, result.one("gate")["name"]) == (1, "fail-under-diff")
    for nothing_to_run in ("\n", adding("README"), adding("src/cart.py", 3, 1)):
        assert changed(nothing_to_run, args=["--fail-under-diff", "100"]).status == 0


@pytest.mark.parametrize("gate", [["--fail-under", "0"],
                                  ["--fail-under-diff", "0", "--diff", "changes"]])
def test_a_gate_without_all_its_data_is_incomplete(gate):
    write("changes", adding("a.c"))
    shards = [write(f"cov-{number}of3.info", lcov()) for number in (1, 3)]
    for inputs, kind in ((shards, "missing-shard"),
                         ([write("cut", lcov() + "SF:b.c\n")], "damaged-coverage"),
                         ([write("no-lines", lcov(lines={}))], "no-coverage"),
                         ([python_data("data", {"a.c": [[1]]})], "no-percentage")):
        result = export(*inputs, *gate, "--best-effort")
        assert (result.status, result.problems("error")) == (3, [kind])
    assert export(*shards).problems("warning") == ["missing-shard"]
    assert export(*shards, *gate, "--partial").status == 0
    assert export(*shards, write("cov-2of3.info", lcov()), *gate).status == 0


def test_a_shard_that_has_test_results_and_no_coverage_is_missing():
    write("run/test-1of2/coverage.lcov", lcov())
    write("run/test-2of2/junit.xml", "<testsuite/>")
    result = export("run", "--fail-under", "0")
    assert result.status == 3
    assert pick(result.of("problem"), "kind", "shard") == [("missing-shard", 2)]


def test_data_files_count_as_shards_by_their_names():
    shards = [python_data(f".coverage.unit-{n}of3", {"a.py": [[1]]}) for n in (1, 2, 3)]
    assert export(*shards).problems() == ["no-percentage"]
    assert export(*shards[:2]).problems() == ["missing-shard", "no-percentage"]


def test_the_many_data_files_of_a_shards_processes_are_one_shard():
    for shard, name in ((1, ".coverage.a.10.X"), (1, ".coverage.a.11.Y"), (2, ".coverage.b.9.Z")):
        python_data(f"run/unit-{shard}of2/{name}", {"a.py": [[1]]})
    assert export("run").problems() == ["no-percentage"]
