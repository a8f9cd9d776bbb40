"""One run that is reported both as JUnit and in its runner's JSON."""

import json

import pytest

from harness import ROOT, run, write
from junit_files import case, pick, suite, tally, zipped

JSON = (ROOT / "tests/cases/formats/jest.json").read_text()
BODIES = {"cart adds café": "", "cart pays": "", "cart totals": "<failure/>",
          "cart later": "<skipped/>"}
VERDICTS = {"cart adds café": "passed", "cart pays": "flaky", "cart totals": "failed",
            "cart later": "skipped", "(outside any test)": "errored"}


def junit(bodies=BODIES, name="jest tests"):
    cases = [case(title, body, title) for title, body in bodies.items()]
    return f'<testsuites name="{name}">{suite(*cases)}</testsuites>'


def verdicts(merged):
    return dict(pick(tally(merged).of("test"), "name", "verdict"))


@pytest.mark.parametrize("json_path, junit_path", [
    ("a.json", "z.xml"), ("z.json", "a.xml"), ("json/run.json", "xml/junit-1of1.xml")])
def test_the_junit_stands_and_the_json_adds_what_it_lacks(json_path, junit_path):
    merged = run("merge-junit", write("web.zip", zipped({json_path: JSON, junit_path: junit()})),
                 "--xml", "all.xml")
    assert (merged.status, len(merged.of("case")), verdicts(merged)) == (0, 6, VERDICTS)
    assert pick(merged.of("report"), "format", "copy") == [("junit", None), ("jest", True)]
    if "/" not in json_path:
        assert verdicts(run("merge-junit", "all.xml")) == VERDICTS


def test_a_copy_does_not_stand_in_for_a_missing_report():
    write("out/run.json", JSON), write("out/junit.xml", junit())
    assert run("merge-junit", "out", "--expect-reports", 2).problems() == ["missing-reports"]


def test_a_failure_in_either_is_kept():
    write("out/run.json", JSON)
    write("out/junit.xml", junit({**BODIES, "cart totals": "", "cart adds café": "<failure/>"}))
    red = {each["name"] for each in tally(run("merge-junit", "out")).of("test") if each["red"]}
    assert red == {"cart adds café", "cart > totals", "(outside any test)"}


@pytest.mark.parametrize("path, name", [("out/junit.xml", "pytest tests"),
                                        ("other/junit.xml", "jest tests")])
def test_another_runners_or_folders_namesakes_are_no_copy(path, name):
    write("out/run.json", JSON), write(path, junit(name=name))
    assert len(run("merge-junit", "out/run.json", path).of("case")) == 10


@pytest.mark.parametrize("root, cases", [("name='jest tests'", 6), ('name = "jest tests"', 6),
                                         ('note="a > b" name="jest tests"', 6),
                                         ('hostname="jest tests"', 10)])
def test_the_runner_is_told_by_the_name_of_the_root_however_it_is_written(root, cases):
    write("out/run.json", JSON), write("out/junit.xml", junit().replace('name="jest tests"', root))
    assert len(run("merge-junit", "out").of("case")) == cases


def test_many_pairs_are_each_matched_whatever_the_jobs():
    for number in range(150):
        write(f"all/p{number}/a.json", JSON), write(f"all/p{number}/junit.xml", junit())
    one, four = (run("merge-junit", "all", "--jobs", jobs) for jobs in (1, 4))
    assert len(one.of("case")) == 6 * 150 and one.stdout == four.stdout


@pytest.mark.parametrize("hook, red", [
    (case("cart", '<failure message="no db"/>', "a.test.js"), ["cart"]),
    ("", ["(outside any test)"])])
def test_a_hook_whose_error_only_the_junit_holds_counts_once(hook, red):
    write("out/run.json", json.dumps({
        "numTotalTestSuites": 2, "numFailedTestSuites": 2, "numTotalTests": 1, "testResults": [
            {"name": "/w/a.test.js", "status": "failed", "message": "", "assertionResults": [
                {"ancestorTitles": ["cart"], "title": "adds", "status": "passed"}]}]}))
    tests = suite(case("cart > adds", "", "a.test.js"), hook, name="a.test.js")
    write("out/junit.xml", f'<testsuites name="vitest tests">{tests}</testsuites>')
    result = tally(run("merge-junit", "out"))
    assert [each["name"] for each in result.of("test") if each["red"]] == red
