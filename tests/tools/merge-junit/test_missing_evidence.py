"""Whatever is missing makes the run incomplete, and says what it is."""

import os

import pytest

from harness import run, shell, stream, write
from junit_files import FAILURE, case, merge, passing, pick, properties, suite, tally, zipped


def reports(*paths):
    for path in paths:
        write(path, passing(path))


def errors(result):
    assert result.status == (3 if result.problems("error") else 0)
    return result.problems("error")


def test_each_configuration_needs_all_its_shards():
    reports("linux/j-1of3.xml", "linux/j-3of3.xml", "mac/j-2of3.xml", "win/j-1of1.xml")
    merged = run("merge-junit", ".")
    assert pick(merged.of("problem"), "kind", "config", "shard") == [
        ("missing-shard", "linux/j", 2), ("missing-shard", "mac/j", 1),
        ("missing-shard", "mac/j", 3)]
    assert pick(tally(merged).of("summary"), "result", "passed") == [("incomplete", 4)]


def test_shards_must_agree_on_their_number_and_plan():
    reports("n/j-1of2.xml", "n/j-2of3.xml", "n/j-3of3.xml")
    assert errors(run("merge-junit", "n")) == ["shard-count-mismatch"]
    for shard in (1, 2):
        write(f"p/j-{shard}of2.xml", suite(properties(testpipe__plan=f"plan{shard}"), case()))
    assert errors(run("merge-junit", "p")) == ["mixed-plans"]


def test_a_great_many_missing_shards_are_summed_up():
    reports("j-1of99999.xml")
    assert len(errors(run("merge-junit", "."))) == 101


def test_an_empty_shard_has_reported():
    reports("j-1of2.xml")
    write("j-2of2.xml", f"<testsuites>{suite(name='pytest', tests=0)}</testsuites>")
    assert tally(run("merge-junit", ".")).one("summary")["result"] == "pass"


@pytest.mark.parametrize("shard", [{}, {"member": "j-1of1.xml"}])
def test_a_superseded_report_does_not_stand_in_for_a_rerun_that_left_none(shard):
    file = {"type": "file", "path": str(write("j.xml", passing())), "artifact": "unit",
            "attempt": 1, "superseded": True, **shard}
    assert errors(run("merge-junit", input=stream(file))) == [
        "missing-shard" if shard else "missing-config"]


def test_parts_are_checked_when_they_are_joined():
    reports("j-1of3.xml", "j-2of3.xml", "j-3of3.xml")
    parts = [run("merge-junit", "--partial", f"j-{shard}of3.xml") for shard in (1, 2, 3)]
    assert [part.status for part in parts] == [0, 0, 0]
    whole = run("merge-junit", input=b"".join(part.stdout for part in parts))
    assert whole.stdout == run("merge-junit", "j-1of3.xml", "j-2of3.xml", "j-3of3.xml").stdout
    assert errors(run("merge-junit", input=parts[0].stdout + parts[2].stdout)) == ["missing-shard"]


@pytest.mark.parametrize("args, expected", [
    (["--expect", "gpu=2", "--expect", "linux=2", "--expect", "*=4"], []),
    (["--expect", "gpu=3"], ["missing-config"]),
    (["--expect", "windows*=1", "--expect", "arm=1"], ["missing-config"] * 2),
    (["--expect", "*=5"], ["missing-config"]),
    (["--expect-reports", "5"], []),
    (["--expect-reports", "6"], ["missing-reports"]),
])
def test_expectations(args, expected):
    reports("gpu-1of2/j.xml", "gpu-2of2/j.xml", "linux/a.xml", "linux/b.xml", "mac/a.xml")
    assert errors(run("merge-junit", ".", *args)) == expected


def test_a_missing_configuration_names_those_that_arrived():
    reports("linux/a.xml", "mac/a.xml")
    assert "'linux', 'mac'" in run("merge-junit", ".", "--expect", "windows=1").stderr


def test_a_report_cut_anywhere_keeps_its_closed_cases():
    first = '<?xml version="1.0"?>\n<testsuites><testsuite name="pytest">' + case("a")
    second = first + case("b", "<failure><![CDATA[é]]></failure>")
    whole = (second + "</testsuite></testsuites>").encode()
    for length in range(1, len(whole)):
        write(f"in/{length:03}.xml", whole[:length])
    result = run("merge-junit", "in")
    kept = {report["path"]: report["cases"] for report in result.of("report")}
    assert pick(result.of("problem"), "kind", "path") == [
        ("damaged-report", f"in/{length:03}.xml") for length in range(1, len(whole))]
    assert [kept.get(f"in/{length:03}.xml", 0) for length in range(1, len(whole))] == [
        (length >= len(first)) + (length >= len(second.encode()))
        for length in range(1, len(whole))]
    assert not any(pick(result.of("report"), "complete"))


@pytest.mark.parametrize("name, content, as_operand, in_folder", [
    ("j.xml", "", "empty-report", "empty-report"),
    ("j.xml", " \n", "empty-report", "empty-report"),
    ("j.xml", "Segmentation fault", "damaged-report", "damaged-report"),
    ("j.xml", "\0" * 4096, "damaged-report", "damaged-report"),
    ("j.xml", "<testsuite><a></b></testsuite>", "damaged-report", "damaged-report"),
    ("pom.xml", "<project/>", "not-a-report", None),
    ("pom.xml", "<project><cut", "not-a-report", None),
    ("failsafe-summary.xml", "<failsafe-summary/>", "not-a-report", None),
    ("notes.md", "Reports look like\n<testsuite/>", None, None),
    ("log.txt", "all good", "not-a-report", None),
    ("empty.log", "", "empty-report", None),
    ("._j.xml", "\0\5\26\7", "not-a-report", None),
])
def test_what_is_no_whole_report(name, content, as_operand, in_folder):
    write("good.xml", passing())
    write(f"in/{name}", content)
    write("in.zip", zipped({name: content}))
    for operand, kind in ((f"in/{name}", as_operand), ("in", in_folder), ("in.zip", in_folder)):
        result = run("merge-junit", operand, "good.xml")
        assert errors(result) == ([kind] if kind else [])
        assert (name in result.stderr) == bool(kind)
        assert len(result.of("case")) == 1


def test_what_is_no_report_is_passed_on_for_the_next_tool():
    write("in.zip", zipped({"j.xml": passing(), "coverage.xml": "<coverage/>"}))
    assert shell("unzip-reports in.zip | merge-junit").one("file")["member"] == "coverage.xml"


def test_inputs_that_cannot_be_read_are_named():
    reports("in/good.xml")
    os.symlink("nowhere", "in/dead.xml")
    os.mkfifo("in/pipe.xml")
    gone = stream({"type": "file", "path": "gone.xml"}, {"type": "file"})
    result = run("merge-junit", "absent.xml", "in", "-", input=gone)
    assert errors(result) == ["unreadable-input"] * 4
    assert pick(result.of("problem"), "path")[:3] == ["absent.xml", "in/dead.xml", "gone.xml"]
    assert len(result.of("case")) == 1


@pytest.mark.parametrize("report, reason", [
    (suite(case(), '<testcase time="0.000"/>', name="pytest"), "a case with no name"),
    (suite(case("t.a", '<error message="collection failure"/>', classname="")), "collect t.a"),
    (suite(case("internal", "<error/>", classname="pytest")), "an internal error"),
    (suite(case(), failures=2), "claims 2 failures that no case shows"),
    (f'<testsuites errors="1">{passing()}</testsuites>', "claims 1 failure that"),
    (suite(case("t", '<skipped message="Unable to find executable"/>')), "Unable to find"),
    (suite(case(), properties(testpipe__incomplete="it timed out")), "it timed out"),
])
def test_signs_of_a_run_that_did_not_finish(report, reason):
    result = merge(report)
    assert errors(result) == ["unfinished-run"] and reason in result.stderr
    assert result.one("report")["complete"] is False


@pytest.mark.parametrize("body", [FAILURE, "<flakyFailure/>"])
def test_a_header_may_count_failures_in_its_own_way(body):
    inner = suite(case("t", body), errors=3)
    assert errors(merge(f'<testsuites failures="9">{inner}</testsuites>')) \
        == []


def test_no_report_at_all_is_not_a_pass():
    os.mkdir("in")
    merged = run("merge-junit", "in")
    assert merged.problems() == ["no-reports"]
    assert errors(tally(merged)) == ["no-tests"]


@pytest.mark.parametrize("name, content, expected", [
    ("b.tap", "Segmentation fault\n", ["damaged-report"]),
    ("._b.tap", "\0\5\26\7", []),
    ("b.xml.gz", "", ["empty-report"]),
    ("b.json", '{\n  "stats": {\n    "suites": 1,\n', ["damaged-report"]),
    ("b.json", '{"results": {"tool": {"name": "jest"}', ["damaged-report"]),
    ("b.json", '{"Time":"2024-01-01T00:00:00Z","Action":"start","Pack', ["damaged-report"]),
    ("b.jsonl", '{"protocolVers', ["damaged-report"]),
    ("b.json", '{"Time":"noon"}\n{"Time":"', []),
    ("b.json", '{"name": "shop", ', []),
])
def test_a_report_in_a_folder_that_ends_before_its_format_shows(name, content, expected):
    reports("in/a.xml")
    write(f"in/{name}", content)
    assert errors(run("merge-junit", "in")) == expected
    assert errors(shell("unzip-reports in | merge-junit")) == expected
