"""SimpleCov, OpenCover, and the formats that are only recognized."""

import json

import pytest

from coverage_files import branches, by_path, export, functions, lcov, merged
from harness import ROOT, shell, stream, write
from junit_files import passing, zipped

OPENCOVER = (ROOT / "tests/fuzz/seeds/coverage_opencover/opencover").read_text()


def resultset(*suites):
    return json.dumps({f"suite {n}": {"coverage": {"/__w/r/r/a.rb": file}, "timestamp": 1}
                       for n, file in enumerate(suites)})


def test_the_suites_of_a_resultset_add_up_in_its_old_form_and_its_new():
    arms = {"[:if, 0, 1, 0, 4, 3]": {"[:then, 1, 2, 2, 2, 5]": 1, "[:else, 2, 4, 2, 4, 5]": 0}}
    result = merged(resultset({"lines": [1, 1, None, 0, 0], "branches": arms}, [1, 0, None, 1, 0]))
    assert (by_path(result), branches(result.one("coverage"))) == ({"a.rb": (3, 4)}, (1, 2, True))


def test_a_resultset_is_known_in_any_order_of_keys_and_missed_if_it_is_empty():
    reordered = json.dumps({"RSpec": {"timestamp": 1, "coverage": {"a.rb": [1, 0]}}})
    assert by_path(merged(reordered)) == {"a.rb": (1, 2)}
    write("run/.resultset.json", "")
    assert export("run", "shard-0", "--strict").problems("error") == ["empty-coverage"]


def test_simplecovs_guess_at_a_file_that_was_not_loaded_yields_to_a_shard_that_loaded_it():
    assert by_path(merged(resultset([0, 0, 0]))) == {"a.rb": (0, 3)}
    assert by_path(merged(resultset([0, 0, 0]), resultset([1, 0, None]))) == {"a.rb": (1, 2)}


def test_simplecovs_reports_leave_out_what_is_ignored():
    own = json.dumps({"meta": {"simplecov_version": "0.22.0"},
                      "coverage": {"a.rb": {"lines": [1, "ignored", 0], "branches": []}}})
    gem = json.dumps({"command_name": "RSpec", "files": [
        {"filename": "a.rb", "covered_percent": 50, "coverage": {"lines": [1, None, 0]}}]})
    for reports in ([own], [gem], [own, resultset([1, 0, 0])]):
        assert by_path(merged(*reports)) == {"a.rb": (1, 2)}


def test_opencover_gives_lines_branches_and_methods():
    result = merged(OPENCOVER, args=["--strict"])
    assert (result.status, by_path(result)) == (0, {"src/Cart.cs": (3, 4), "src/Tax.cs": (0, 1)})
    assert branches(result.of("coverage")[0]) == (1, 2, True)
    assert functions(result) == [("Cart.Add", 5, True), ("Tax.Rate", 3, False)]


@pytest.mark.parametrize("report, kind", [
    (OPENCOVER[:-60], "damaged-coverage"),
    (OPENCOVER.replace('vc="0"', 'vc="x"'), "damaged-coverage"),
    ('<CoverageSession><Summary numSequencePoints="2"/></CoverageSession>', "summary-only"),
    (resultset([1, 0])[:-9], "damaged-coverage"), (resultset([1, "x"]), "damaged-coverage")],
    ids=["cut", "garbled", "summary", "cut json", "garbled json"])
def test_damage_is_named(report, kind):
    result = merged(report, lcov(), args=["--strict"])
    assert (result.status, result.problems()) == (3, [kind]) and "shard-0" in result.stderr


@pytest.mark.parametrize("name, content, title, source", [
    ("out.xml", '<results><modules><module block_coverage="5"/></modules></results>',
     "Visual Studio", "A.cs"),
    ("coverage.xml", '<coverage profilerVersion="1"><module/></coverage>', "NCover", "A.cs"),
    ("jacoco.exec", b"\x01\xc0\xc0\x10\x07", "JaCoCo", "shop/A.kt"),
    ("cov.json", '{"executableLines": 4, "lineCoverage": 0.5}', "xccov", "A.swift"),
    ("coverage-summary.json", '{"total": {"lines": {"total": 4, "skipped": 0, "pct": 50}}}',
     "Istanbul", "a.ts"),
    ("default.profraw", b"\x81rforpl\xff", "LLVM", "a.rs")], ids=lambda value: str(value)[:12])
def test_unread_coverage_is_named_unless_its_report_is_there(name, content, title, source):
    write(f"run/{name}", content)
    write("run/lcov.info", lcov("a.py", {1: 1}))
    result = export("run", "--out", "out")
    assert (result.status, result.problems()) == (0, ["unread-coverage"])
    assert name in result.stderr and title in result.stderr
    for args in (["run", "--strict"], ["run", "--fail-under=1"], ["out", "--strict"]):
        assert export(*args).problems("error") == ["unread-coverage"]
    assert export("run", "--strict", "--exclude", name).status == 0
    write("run/made.info", lcov(source))
    assert export("run", "--strict").status == 0


def istanbul_summary(path):
    figures = {"lines": {"total": 4, "skipped": 0, "pct": 50}}
    return json.dumps({"total": figures, path: figures})


@pytest.mark.parametrize("content, other, own", [
    (istanbul_summary("/__w/r/r/ui/charts/a.js"), "ui/forms/a.js", "ui/charts/a.js"),
    (istanbul_summary("D:\\a\\r\\r\\ui\\charts\\a.js"), "ui/forms/a.js", "a.js"),
    (istanbul_summary("/app/pie.js"), "ui/forms/a.js", "ui/charts/pie.js"),
    (json.dumps({"Tax.dll": {"/_/Tax/A.cs": {"Lines": {}, "Branches": []}}}),
     "Cart/A.cs", "Tax/A.cs"),
    ('<coverage version="1"><file path="ios/A.swift"><lineToCover/></file></coverage>',
     "a.py", "ios/A.swift")], ids=["istanbul", "windows", "container", "coverlet", "sonar"])
def test_another_packages_report_does_not_stand_in_for_unread_coverage(content, other, own):
    write("run/one/coverage.txt", content)
    write("run/two/lcov.info", lcov(other))
    assert export("run", "--fail-under=1").problems("error") == ["unread-coverage"]
    write("run/one/lcov.info", lcov(own))
    assert export("run", "--fail-under=1").status == 0
    assert export("run", "--fail-under=1", "--include", other).status == 0


def test_a_file_that_a_report_only_mentions_does_not_hide_unread_coverage():
    write("run/one/coverage.json",
          json.dumps({"A.dll": {"/app/A.cs": {"Lines": {}, "Branches": []}}}))
    write("run/two/coverage.xml",
          OPENCOVER.replace("<Files>", '<Files><File uid="9" fullPath="I.cs"/>'))
    assert export("run", "--strict").problems("error") == ["unread-coverage"]


@pytest.mark.parametrize("pipe", ["coverage-export --strict <in",
                                  "merge-junit <in | coverage-export --strict"])
def test_unread_coverage_is_seen_inside_an_artifact(pipe):
    write("a.zip", zipped({"junit.xml": passing(), "lcov.info": lcov(), "jacoco.exec": b"\1\xc0"}))
    write("in", stream({"type": "artifact", "name": "tests", "path": "a.zip"}))
    assert shell(pipe).problems("error") == ["unread-coverage"]


@pytest.mark.parametrize("pipeline", [
    "merge-junit run/jest.json | coverage-export --after-merge - run/jest.json",
    "merge-junit run | coverage-export --after-merge - run",
    "unzip-reports run.zip | merge-junit | coverage-export",
    "merge-junit < artifacts | coverage-export",
])
def test_jests_json_is_both_a_report_and_coverage(pipeline):
    text = json.dumps({
        "numFailedTestSuites": 0, "numTotalTests": 1, "success": True,
        "testResults": [{"name": "a.test.js", "status": "passed",
                         "assertionResults": [{"title": "adds", "status": "passed"}]}],
        "coverageMap": {"a.js": {"statementMap": {"0": {"start": {"line": 1}}}, "s": {"0": 1}}}})
    write("run/jest.json", text)
    write("run.zip", zipped({"jest.json": text}))
    write("artifacts", stream({"type": "artifact", "name": "run", "path": "run.zip"}))
    result = shell(pipeline)
    assert (result.problems(), result.one("case")["name"]) == ([], "adds")
    assert by_path(result) == {"a.js": (1, 1)}
