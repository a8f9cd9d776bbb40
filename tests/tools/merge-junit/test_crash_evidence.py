"""The folder that a suite keeps for each test: NAME, CRASH_MARKER and error.txt."""

import hashlib
import os
from pathlib import Path

import pytest

from harness import run, shell, write
from junit_files import FAILURE, case, pick, properties, suite, tally, zipped

CLASS = "tests.unit_io.test_net.TestLink"
FLAT = "tests_unit_io_test_net__TestLink__"
ERROR = ("def test_up():\n>       assert link\nE       AssertionError: down\nE       more\n\n"
         "tests/unit_io/test_net.py:3: AssertionError\n"
         "\nSTDERR:\nto stderr\n\nLOG:\nto the log\n\nSTDOUT:\nto stdout\n")
CRASH = {"CRASH_MARKER": ""}
FAILED = {"error.txt": ERROR}


def folder(tree, name, files, called=None):
    """The members of one test's folder."""
    return {f"{tree}/{called or name}/{file}": content
            for file, content in {"NAME": name + "\n", **files}.items()}


def lay_out(*groups):
    for members in groups:
        for path, content in members.items():
            write(path, content)


def report(**bodies):
    return suite(*(case(name, body, CLASS) for name, body in bodies.items()), name="pytest")


def write_source():
    write("tests/unit_io/test_net.py", "class TestLink:\n    def test_up():\n        assert link\n")


def test_a_surviving_marker_is_a_crash_under_pytests_own_id():
    write_source()
    lay_out(folder("out", FLAT + "test_up[a__b]", {**CRASH, "logs/core.txt": "x"}))
    result = run("merge-junit", "out")
    assert pick(result.of("case"), "classname", "name", "status", "file", "line", "config") == [
        (CLASS, "test_up[a__b]", "crashed", "tests/unit_io/test_net.py", 2, "out")]
    assert result.one("case")["attachments"] == [f"out/{FLAT}test_up[a__b]/logs/core.txt"]
    assert (result.status, result.problems()) == (0, [])
    assert pick(tally(result).of("summary"), "result", "crashed") == [("fail", 1)]


@pytest.mark.parametrize("name, wanted", [
    ("test_a__test_b", ("test_a", "test_b")),
    ("test_a__test_b__and_c", ("test_a", "test_b__and_c")),
    ("test_a__TestB__TestC__test_d[x__y]", ("test_a.TestB.TestC", "test_d[x__y]")),
])
def test_without_the_checkout_the_name_is_split_at_its_joints(name, wanted):
    lay_out(folder("out", name, CRASH))
    assert pick(run("merge-junit", "out").of("case"), "classname", "name") == [wanted]


def test_a_hashed_folder_takes_its_name_from_the_file_and_a_bare_marker_from_the_folder():
    long = "test_a__test_b[" + "x" * 300 + "]"
    lay_out(folder("out", long, CRASH, called=hashlib.sha256(long.encode()).hexdigest()),
            {"out/test_a__test_c/CRASH_MARKER": ""})
    assert sorted(pick(run("merge-junit", "out").of("case"), "name")) == [long[8:], "test_c"]


@pytest.mark.parametrize("form", [str, lambda text: text.replace("\n", "\r\n").encode("utf-16")],
                         ids=["plain", "utf16-crlf"])
def test_an_error_file_is_a_failure_with_its_trace_and_its_output(form):
    write_source()
    lay_out({path: form(text) for path, text in folder("out", FLAT + "test_up", FAILED).items()})
    failed = run("merge-junit", "out", "--xml", "all.xml").one("case")
    assert pick([failed], "name", "status", "message", "line") == [
        ("test_up", "failed", "AssertionError: down", 3)]
    assert failed["details"] == ERROR[:ERROR.index("\n\nSTDERR")]
    merged = Path("all.xml").read_text()
    assert "<system-err>to stderr" in merged and "<system-out>to the log\n\nto stdout" in merged


def whole_run(top):
    return {f"{top}/a-junit.xml": report(test_ok="", test_up=FAILURE, test_down="", test_quiet=""),
            **folder(f"{top}/dirs", FLAT + "test_ok",
                     {"A.xml": report(saved=FAILURE), "b.xml": ""}),
            **folder(f"{top}/dirs", FLAT + "test_up", {**FAILED, "dump.bin": "x"}),
            **folder(f"{top}/dirs", FLAT + "test_down", CRASH),
            **folder(f"{top}/dirs", FLAT + "test_quiet", {})}


@pytest.mark.parametrize("script", ["merge-junit out", "merge-junit out.zip",
                                    "unzip-reports out | merge-junit",
                                    "unzip-reports out.zip | merge-junit --jobs 4"])
def test_a_reports_case_takes_its_folder_and_is_counted_once(script):
    lay_out(whole_run("out"))
    write("out.zip", zipped(whole_run("x")))
    result = shell(script)
    cases = result.of("case")
    assert pick(cases, "name", "status") == [("test_ok", "passed"), ("test_up", "failed"),
                                             ("test_down", "crashed"), ("test_quiet", "passed")]
    assert [[Path(path).name for path in each.get("attachments", []) if Path(path).exists()]
            for each in cases] == [["A.xml", "b.xml"], ["error.txt", "dump.bin"], [], []]
    assert pick(cases, "message", "details")[1] == ("boom", "the trace")
    assert (result.status, len(result.of("report")), result.of("file")) == (0, 1, [])


@pytest.mark.parametrize("written, name", [
    (case("test_a[x/y::z.w]", FAILURE, "pkg.test_m"), "pkg_test_m__test_a[x_y__z.w]"),
    (case("test_a", FAILURE, "TestX", file="pkg/test_m.py"), "pkg_test_m__TestX__test_a"),
    (case("test_a", FAILURE, "test_m", file="test_m.py"), "test_m__test_a"),
    (case("test_a", properties(testpipe__node_id="v1.2/test_m.py::test_a") + FAILURE, "prefix.m"),
     "v1.2_test_m__test_a"),
])
def test_each_way_of_naming_a_test_finds_its_folder(written, name):
    lay_out({"out/junit.xml": suite(written)}, folder("out", name, FAILED))
    assert run("merge-junit", "out").one("case")["attachments"] == [f"out/{name}/error.txt"]


def test_names_that_differ_only_in_separators_stay_apart():
    lay_out({"out/junit.xml": report(**{"t[1.5]": "", "t[1_5]": ""})},
            folder("out", FLAT + "t[1_5]", CRASH))
    assert pick(run("merge-junit", "out").of("case"), "status") == ["passed", "crashed"]


def test_folders_that_arrive_after_their_report_add_no_second_test():
    write("junit.zip", zipped({"r.xml": report(test_ok="", test_up=FAILURE)}))
    write("logs.zip", zipped({**folder("d", FLAT + "test_up", FAILED),
                              **folder("d", FLAT + "test_ok", {"plot.png": "x"}),
                              **folder("d", FLAT + "test_last", CRASH)}))
    result = shell("unzip-reports junit.zip logs.zip | merge-junit")
    assert pick(result.of("case"), "name", "status") == [
        ("test_ok", "passed"), ("test_up", "failed"), ("test_last", "crashed")]
    assert [(each["classname"], each["name"], Path(each["path"]).name)
            for each in result.of("attachment")] == [(CLASS, "test_up", "error.txt"),
                                                     (CLASS, "test_ok", "plot.png")]
    assert pick(tally(result).of("summary"), "tests", "cases") == [(3, 3)]
    assert ("test_up", [result.of("attachment")[0]["path"]]) in pick(
        tally(result).of("test"), "name", "attachments")


def test_a_crash_is_not_laid_on_another_platforms_pass():
    lay_out({"mac/junit.xml": report(test_up="")}, folder("linux/dirs", FLAT + "test_up", CRASH),
            {"linux/junit.xml": report(test_other="")})
    test = tally(run("merge-junit", ".")).of("test")[-1]
    assert pick([test], "id", "verdict", "passed", "configs") == [
        (f"{CLASS}::test_up", "crashed", 1, ["linux"])]


def test_each_platforms_failure_takes_the_nearest_folder():
    for platform in ("linux", "mac"):
        lay_out({f"junit-{platform}/r.xml": report(test_up=FAILURE)},
                folder(f"logs-{platform}", FLAT + "test_up", FAILED))
    assert pick(run("merge-junit", ".").of("case"), "config", "attachments") == [
        (f"junit-{each}", [f"./logs-{each}/{FLAT}test_up/error.txt"]) for each in ("linux", "mac")]


def test_a_crash_that_a_later_attempt_passed_is_flaky():
    lay_out(folder("out/attempt-1/dirs", FLAT + "test_up", CRASH),
            {"out/attempt-2/junit.xml": report(test_up="")})
    test = tally(run("merge-junit", "out")).one("test")
    assert (test["verdict"], test.get("red", False)) == ("flaky", False)


def test_a_tests_name_is_no_shard_and_no_attempt():
    lay_out(folder("out", "m__t[1of2]", CRASH), folder("out", "m__t[attempt-1]", CRASH),
            folder("out", "m__t[attempt-2]", CRASH))
    cases = run("merge-junit", "out").of("case")
    assert pick(cases, "config", "shard", "attempt",
                "superseded") == [("out", None, None, None)] * 3


def test_folders_do_not_stand_in_for_a_shards_report():
    lay_out({"unit-1of2/junit.xml": report(test_ok="")},
            folder("unit-2of2", FLAT + "test_up", CRASH))
    result = run("merge-junit", ".", "--expect-reports", 2)
    assert pick(result.of("case"), "config", "shard") == [("unit", 1), ("unit", 2)]
    assert result.problems() == ["missing-shard", "missing-reports"]


def test_a_folder_that_shows_no_outcome_is_no_pass():
    lay_out(folder("out", "m__t", {"plot.png": "x"}))
    result = run("merge-junit", "out")
    assert (result.of("case"), result.one("attachment")["path"]) == ([], "out/m__t/plot.png")
    assert tally(result).one("summary")["result"] == "incomplete"


def test_another_file_called_name_hides_no_report():
    lay_out({"out/NAME": "my project\n", "out/junit.xml": report(test_up=FAILURE)})
    assert run("merge-junit", "out").one("case")["status"] == "failed"


def test_links_in_a_folder_are_not_read():
    lay_out(folder("out", "m__t", CRASH), {"private/note": "E   private"})
    os.symlink(Path("private/note").resolve(), "out/m__t/error.txt")
    os.symlink(Path("private").resolve(), "out/m__t/more")
    assert b"private" not in run("merge-junit", "out").stdout


def test_an_error_file_that_cannot_be_read_is_still_a_failure():
    lay_out(folder("out", "m__t", {"error.txt": b"\x1f\x8b\x08 not gzip after all"}))
    failed = run("merge-junit", "out").one("case")
    assert failed["status"] == "failed" and "error.txt cannot be read" in failed["details"]


def test_the_merged_file_keeps_crashes_and_attachments():
    lay_out(whole_run("out"), folder("out/dirs", "m__alone", CRASH))
    direct = run("merge-junit", "out", "--xml", "all.xml").of("case")
    fields = ("classname", "name", "status", "config", "attachments")
    assert pick(run("merge-junit", "all.xml").of("case"), *fields) == pick(direct, *fields)


def test_many_repeats_and_many_files_are_bounded():
    lay_out({"out/junit.xml": suite(case("t", FAILURE, "m") * 20000)},
            folder("out", "m__t", {**FAILED, **{f"{i}.log": "" for i in range(300)}}))
    listed = [len(each.get("attachments", [])) for each in run("merge-junit", "out").of("case")]
    assert listed == [256] + [0] * 19999
