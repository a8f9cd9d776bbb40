"""Nothing is passed over in silence, and what sound runs leave is no error."""

import zipfile
from pathlib import Path

import pytest

from harness import run, shell, write

GREEN = '<testsuite name="unit"><testcase classname="shop.Cart" name="adds"/></testsuite>'
LCOV = "SF:src/a.c\nDA:1,1\nend_of_record\n"
ROBOT = '<robot generator="Robot 7.0 (Python 3.12.1 on linux)"><suite name="Cart"/></robot>'
GRADLE = "<!DOCTYPE html><html><head><title>Test results - Test Summary</title></head></html>"


def pack(name, members):
    with zipfile.ZipFile(name, "w") as archive:
        for member, content in members.items():
            archive.writestr(member, content)


def problems(result):
    return [(each["level"], each["kind"]) for each in result.of("problem")]


ROUTES = ["unzip-reports {0} | merge-junit | coverage-export --allow-empty",
          "merge-junit --mixed {0} | coverage-export --allow-empty --after-merge - {0}"]


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("name, content, expected", [
    ("out.json", "FAIL\tshop/cart [build failed]\n", [("error", "not-a-report")]),
    ("out.json", "", [("error", "empty-report")]),
    ("output.xml", ROBOT, [("error", "not-a-report")]),
    ("lcov.info", LCOV, []),
    ("merged", LCOV, []),
    (".coveragerc", "[run]\n", []),
    ("coverage.xml", "", [("warning", "empty-coverage")]),
])
def test_a_named_file_must_be_a_report_or_coverage(route, name, content, expected):
    write("junit.xml", GREEN)
    write(name, content)
    assert problems(shell(route.format(f"junit.xml {name}"))) == expected


def test_a_glob_may_match_other_files_but_not_those_alone():
    write("out/junit.xml", GREEN)
    write("out/pom.xml", "<project/>")
    write("out/a.json", "FAIL")
    write("out/b.json", "{}")
    assert problems(shell(ROUTES[1].format("'out/*'"))) == []
    assert problems(shell(ROUTES[1].format("'out/*.xml' 'out/*.json' lost.xml 'lost/*'"))) == [
        ("error", "unreadable-input"), ("error", "unreadable-input"), ("error", "not-a-report")]


@pytest.mark.parametrize("name, content, remedy", [
    ("output.xml", ROBOT, "--xunit"),
    ("a.xml", '<Catch2TestRun name="t"/>', "--reporter junit"),
    ("a.xml", '<doctest binary="t"/>', "--reporters=junit"),
    ("a.xml", "<TestLog><TestSuite/></TestLog>", "JUNIT"),
    ("a.xml", "<TestRun><FailedTests/><SuccessfulTests/></TestRun>", "JUnit"),
    ("a.json", '{"tests": 1, "failures": 1, "disabled": 0, "testsuites": []}', "--gtest_output"),
    (".report.json", '{"created": 1.5, "exitcode": 1, "summary": {}}', "--junitxml"),
    ("a.jsonl", '{"pytest_version": "8", "$report_type": "SessionStart"}\n', "--junitxml"),
    ("a.json", '{ "type": "suite", "event": "started", "test_count": 2 }\n', "nextest"),
    ("1f-result.json", '{"name": "a", "status": "failed", "uuid": "1f"}', "JUnit"),
    ("index.html", GRADLE, "build/test-results"),
    ("reports.7z", b"7z\xbc\xaf\x27\x1c", "zip"),
])
def test_a_format_that_is_not_read_is_named_with_a_remedy(name, content, remedy):
    pack("alone.zip", {name: content})
    pack("beside.zip", {name: content, "deep/junit.xml": GREEN})
    result = run("merge-junit", "alone.zip", "beside.zip")
    alone = "warning" if content is GRADLE else "error"
    assert problems(result) == [(alone, "unread-format"), ("warning", "unread-format")]
    assert all(name in each["message"] and remedy in each["message"]
               for each in result.of("problem"))
    assert remedy in run("merge-junit", write(name, content)).one("problem")["message"]


@pytest.mark.parametrize("name, content, expected", [
    ("out/linux/output.xml", ROBOT, ["warning"]),
    ("out/output.xml", ROBOT, ["warning"]),
    ("out/linux/robot/output.xml", ROBOT, ["warning"]),
    ("out/mac/output.xml", ROBOT, ["error"]),
    ("out/reports/index.html", GRADLE, ["warning"]),
    ("out/mac/arm.xml", '<robot name="arm"><link/></robot>', []),
    ("out/mac/package.json", '{"name": "shop", "type": "module"}', []),
])
def test_what_lies_beside_a_loose_file(name, content, expected):
    write("out/linux/junit.xml", GREEN)
    write(name, content)
    assert problems(run("merge-junit", "out")) == [(level, "unread-format") for level in expected]


@pytest.mark.parametrize("route", ["merge-junit d", "unzip-reports d | merge-junit"])
def test_an_artifact_that_gave_nothing_is_named(route):
    write("d/junit.xml", GREEN)
    pack("d/empty.zip", {"folder/": ""})
    pack("d/logs.zip", {"log.txt": "out of memory"})
    pack("d/covered.zip", {"lcov.info": LCOV})
    pack("d/shop.jar", {"Cart.class": "x"})
    pack("d/unit-attempt-1.zip", {"log.txt": "out of memory"})
    pack("d/unit-attempt-2.zip", {"junit.xml": GREEN})
    result = shell(route)
    assert problems(result) == [("warning", "empty-artifact")] * 2
    assert [each["artifact"] for each in result.of("problem")] == ["empty.zip", "logs.zip"]


def test_a_configuration_with_no_test_is_named():
    write("linux/a.xml", GREEN)
    write("linux/no-tests.xml", "<testsuites/>")
    write("mac/a.xml", "<testsuites/>")
    assert problems(run("merge-junit", "linux")) == problems(run("merge-junit", "mac")) == []
    problem = run("merge-junit", "linux", "mac").one("problem")
    assert [problem[key] for key in ("level", "kind", "config")] == [
        "warning", "empty-config", "mac"]


@pytest.mark.parametrize("route", ["merge-junit *.zip", "unzip-reports *.zip | merge-junit"])
@pytest.mark.parametrize("damaged", [GREEN[:-20], ""], ids=["cut", "empty"])
@pytest.mark.parametrize("then, status", [(["a"], 3), (["a", "b"], 0), (["c", "d"], 0), (["b"], 0)])
def test_a_damaged_report_must_be_in_the_next_attempt(route, damaged, then, status):
    pack("unit-attempt-1.zip", {"a.xml": GREEN, "b.xml": damaged})
    pack("unit-attempt-2.zip", {f"{name}.xml": GREEN for name in then})
    result = shell(route)
    assert result.status == status
    assert ("b.xml: it was damaged in attempt 1" in result.stderr) == (status > 0)


@pytest.mark.parametrize("classname, name", [(" hang", " hang"), ("cart", "pays ")])
def test_an_id_with_blanks_around_it_can_be_pasted_into_a_list(classname, name):
    write("j.xml", f'<testsuite><testcase classname="{classname}" name="{name}"><failure/>'
                   "</testcase></testsuite>")
    write("ids.txt", shell("merge-junit j.xml | flaky-tally").one("test")["id"] + "\n")
    result = shell("merge-junit j.xml | flaky-tally --quarantine ids.txt --expect-tests ids.txt")
    assert result.one("summary")["result"] == "pass" and result.problems() == []


@pytest.mark.parametrize("route", ["merge-junit d", "unzip-reports d | merge-junit"])
def test_the_files_of_a_built_package_are_not_taken_for_damaged_reports(route):
    write("d/junit.xml", GREEN)
    pack("d/shop.apk", {"AndroidManifest.xml": b"\3\0\10\0", "kept/junit.xml": GREEN})
    pack("shop.jar", {"META-INF/beans.xml": ""})
    pack("d/unit.zip", {"junit.xml": GREEN, "libs/shop.jar": Path("shop.jar").read_bytes()})
    result = shell(route)
    assert (problems(result), len(result.of("case"))) == ([], 3)


def test_a_page_with_no_report_anywhere_is_an_error():
    pack("test-html.zip", {"index.html": GRADLE})
    assert ("error", "unread-format") in problems(run("merge-junit", "test-html.zip"))


def test_mochawesome_is_not_taken_for_mocha():
    write("out/awesome.json", '{"stats": {"passes": 1, "passPercent": 100}, "results": []}')
    assert run("merge-junit", "out").problems() == ["unread-format"]


@pytest.mark.parametrize("kept_failed, kinds", [(False, ["missing-reports"]), (True, [])])
def test_a_failed_report_that_a_rerun_lacks_is_missed_but_for_a_second_pass(kept_failed, kinds):
    red = GREEN.replace("/>", "><failure/></testcase>")
    pack("test-attempt-1.zip", {"a.xml": red if kept_failed else GREEN, "b.xml": red})
    pack("test-attempt-2.zip", {"a.xml": GREEN})
    assert run("merge-junit", "test-attempt-1.zip", "test-attempt-2.zip").problems() == kinds
