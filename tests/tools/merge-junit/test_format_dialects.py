"""What is peculiar to each format but JUnit: signs of an unfinished run, retries and odd shapes."""

import base64
import json
import zlib

import pytest

from harness import run, write
from junit_files import pick, tally


def read(text):
    return run("merge-junit", write("report", text))


def lines(*events):
    return "".join((each if isinstance(each, str) else json.dumps(each)) + "\n" for each in events)


def go(action, test=None, output=None, package="C"):
    event = {"Action": action, "Package": package, "Test": test, "Output": output}
    return {key: value for key, value in event.items() if value}


def ctrf(*tests, failed=0):
    return json.dumps({"results": {"tool": {"name": "t"},
                                   "summary": {"passed": 0, "failed": failed},
                                   "tests": tests}})


def dart(*events):
    return lines({"type": "start", "protocolVersion": "0.1.1"}, *events)


def dart_start(number, name="a", suite=0):
    return {"type": "testStart", "test": {"id": number, "name": name, "suiteID": suite}}


def dart_done(number, result="success"):
    return {"type": "testDone", "testID": number, "result": result}


def ctest(status, output="", **measured):
    rows = "".join(f'<NamedMeasurement name="{name.replace("_", " ")}"><Value>{value}</Value>'
                   "</NamedMeasurement>" for name, value in measured.items())
    return (f'<Site><Testing><Test Status="{status}"><Name>a</Name><Results>{rows}{output}'
            "</Results></Test></Testing></Site>")


def trx(results, summary=""):
    return f"<TestRun><Results>{results}</Results>{summary}</TestRun>"


def in_testng(*methods):
    return (f'<testng-results><suite><test name="t"><class name="p.C">{"".join(methods)}</class>'
            "</test></suite></testng-results>")


TRX_PASS = '<UnitTestResult testName="a" outcome="Passed"/>'
CLAIMS = "claims failures that no case shows"
UNFINISHED = [
    ('<test-run failed="1"><test-case name="a" result="Passed"/></test-run>', CLAIMS),
    ('<test-results errors="2"/>', CLAIMS),
    ('<test-run result="Failed" label="Cancelled"/>', "cancelled"),
    ('<test-run><test-case name="a"/></test-run>', "a has no result"),
    ('<test-run><test-suite type="Assembly" name="a.dll" runstate="NotRunnable" result="Failed">'
     "<reason><message>no such file</message></reason></test-suite></test-run>", "a.dll could not"),
    ('<assemblies><assembly failed="1"><test name="a" result="Fail"/></assembly>'
     '<assembly failed="1"/></assemblies>', CLAIMS),
    (trx(TRX_PASS, '<ResultSummary outcome="Failed"/>'), CLAIMS),
    (trx(TRX_PASS, '<ResultSummary outcome="Aborted"/>'), "aborted"),
    (trx(TRX_PASS,
         '<ResultSummary outcome="Failed"><RunInfos><RunInfo outcome="Error"><Text>The active '
         "test run was aborted. Reason: crash</Text></RunInfo></RunInfos></ResultSummary>"),
     "crash"),
    ('<testng-results failed="1"/>', CLAIMS),
    (ctest("notrun", Completion_Status="Unable to find executable"), "Unable to find executable"),
    (ctest("notrun", Completion_Status="Required Files Missing"), "Required Files Missing"),
    (lines(go("run", "TestA"), go("pass", "TestA")), "C has no result"),
    (lines(go("start"), go("start"), go("pass")), "C has no result"),
    (lines(go("run", "TestA"), go("fail")), "1 test of C never ended"),
    ("1..2\nok 1\nBail out! no database\n", "no database"),
    ("1..2\nok 1\n", "planned 2 tests and ran 1"),
    ("ok 1\nok 2\n1..1\n", "planned 1 test and ran 2"),
    ("TAP version 13\nok 1\n", "no plan"),
    ("1..1\n# Subtest: s\n    1..2\n    ok 1\nok 1 - s\n", "s planned 2 tests"),
    ("TAP version 14\n# Subtest: s\n    ok 1\n", "s has no result"),
    (ctrf({"name": "a", "status": "passed"}, failed=1.0), CLAIMS),
    (ctrf({"name": "a", "status": "other", "rawStatus": "interrupted"}), "a was interrupted"),
    (json.dumps({"stats": {"passes": 0, "failures": "1"}, "tests": []}), CLAIMS),
    (dart(dart_start(1)), '"a" never ended'),
    (dart(dart_start(1), dart_done(1), {"type": "done", "success": None}), 'no "done" event'),
    (dart(dart_start(1), dart_done(1), {"type": "done", "success": False}), CLAIMS),
    (dart(dart_done(1), {"type": "done", "success": True}), "never started"),
]


@pytest.mark.parametrize("text, why", UNFINISHED, ids=range(len(UNFINISHED)))
def test_a_run_that_did_not_finish_is_incomplete(text, why):
    result = read(text)
    assert (result.status, set(result.problems())) == (3, {"unfinished-run"})
    assert why in result.stderr and not result.one("report")["complete"]


DAMAGED = [
    (lines(go("pass", "TestA"), '{"Action":"fail","Pack', go("pass")), "line 2"),
    ('{"reportFormat": "CTRF", "results": {}}', "no list at results.tests"),
    ('{"reportFormat": "CTRF", "results": {"tests": [3]}}', "not an object"),
    ('{"stats": {"passes": 1}}', "no list of tests"),
    ("1..1\nok 1\n  ---\n  a: b\n", "cut off in a YAML block"),
    ("<test-run/><html/>", "<html> is not the root"),
    ("<test-run>" + "<test-suite>" * 2000, "1024"),
    (ctrf({"name": "a", "status": "passed", "extra": "@"}).replace('"@"', "[" * 5000 + "]" * 5000),
     "depth"),
]


@pytest.mark.parametrize("text, why", DAMAGED, ids=range(len(DAMAGED)))
def test_damage_is_named(text, why):
    result = read(text)
    assert (result.status, result.problems()) == (3, ["damaged-report"])
    assert why in result.stderr.replace(",", "")


OUTCOMES = [
    ('<test-results><test-case name="a" executed="True" success="true"/><test-case name="b" '
     'success="False"/><test-case name="c" executed="False"/></test-results>',
     "passed failed skipped"),
    ('<test-suite name="s"><test-case name="a" result="Failed" label="Error"/>'
     '<test-case name="b" result="Novel"/></test-suite>', "errored errored"),
    ('<assembly total="2"><class name="C"><failure><message>m</message></failure>'
     '<test name="C.a" result="NotRun"/></class></assembly>', "errored skipped"),
    (trx(f'<UnitTestResult testName="p" outcome="Failed"><InnerResults>{TRX_PASS}</InnerResults>'
         '</UnitTestResult><UnitTestResult testName="b" outcome="Timeout"/>'),
     "passed failed failed"),
    (ctest("failed", Exit_Code="Timeout"), "failed"),
    (ctest("notrun", Completion_Status="SKIP_RETURN_CODE=77"), "skipped"),
    (lines(go("run", "BenchmarkA"), go("output", "BenchmarkA", "10 5 ns/op\n"), go("pass")),
     "passed"),
    (lines(go("pass", "TestA"), go("output", None, "leak in TestMain\n"), go("fail")),
     "passed errored"),
    (lines(go("pass"), "q/a.go:3: bad", "FAIL\tq [build failed]"), "errored"),
    ("1..0 # SKIP no database\n", ""),
    ("1..3\nok # skip\nok - a \\# SKIP\nnot ok - b # skipped\n", "skipped passed failed"),
    ("1..1\nok 1 - a # TODO\n", "passed"),
    ("1..1\n    not ok 1 - a\n    1..1\nnot ok 1 - s # TODO\n", "skipped"),
    ("1..1\n    ok 1 - a\n    1..1\nnot ok 1 - s\n", "passed failed"),
    ("1..1\nnot ok 1 - s {\n    not ok 1 - a\n    1..1\n}\n", "failed"),
    ("1..1\nok 1\n  ---\n  log: |\n    not ok 2\n  ...\n", "passed"),
    ("\033[1m1..2\033[0m\n\033[32mok 1\033[0m\n\033[31mnot ok 2\033[0m\n", "passed failed"),
    (ctrf({"name": "a", "status": "other", "rawStatus": "timedOut"},
          {"name": "b", "status": "other"},
          {"name": "c"}), "failed skipped errored"),
    (json.dumps({"stats": {"passes": 0}, "tests": [{"title": "a", "err": {}}], "pending": [],
                 "failures": [{"title": "a", "err": {"message": "m"}}]}), "failed"),
    (dart(dart_start(1, "loading a.dart"), dart_done(1, "error"),
          {"type": "done", "success": False}),
     "errored"),
]


@pytest.mark.parametrize("text, statuses", OUTCOMES, ids=range(len(OUTCOMES)))
def test_outcomes(text, statuses):
    result = read(text)
    assert (result.problems(), pick(result.of("case"), "status")) == ([], statuses.split())


def row(status, value):
    return (f'<test-method name="a" status="{status}"><params><param><value>{value}</value></param>'
            "</params></test-method>")


VERDICTS = [
    (in_testng(row("PASS", 1), row("FAIL", 2)), "failed"),
    ("1..2\nok 1 - a\nnot ok 2 - a\n", "failed"),
    (ctrf({"name": "a", "status": "passed", "browser": "firefox"},
          {"name": "a", "status": "failed", "browser": "webkit"}), "failed"),
    (dart(*({"type": "suite", "suite": {"id": number, "platform": name, "path": "a.dart"}}
            for number, name in enumerate(("vm", "chrome"))),
          dart_start(1), dart_done(1), dart_start(2, suite=1), dart_done(2, "failure"),
          {"type": "done", "success": False}), "failed"),
    (ctrf({"name": "a", "status": "passed", "flaky": True}), "flaky"),
    (ctrf({"name": "a", "status": "passed", "retries": 2.0}), "flaky"),
    (ctrf({"name": "a", "status": "failed", "retries": 2}), "failed"),
    (lines(go("fail", "TestA"), go("fail"), go("pass", "TestA"), go("pass")), "flaky"),
]


@pytest.mark.parametrize("text, verdict", VERDICTS, ids=range(len(VERDICTS)))
def test_only_the_same_thing_run_again_is_flaky(text, verdict):
    assert tally(read(text)).one("test")["verdict"] == verdict


def test_a_go_panic_crashes_the_running_test_and_not_those_that_wait():
    result = read(lines(go("run", "TestWaits"), go("pause", "TestWaits"), go("run", "TestDies"),
                        go("output", "TestDies", "panic: nil map\n"), go("fail")))
    assert pick(result.of("case"), "name", "status") == [("TestWaits", "errored"),
                                                         ("TestDies", "crashed")]
    assert result.of("case")[1]["message"] == "panic: nil map"


def test_durations_in_days_and_in_grouped_milliseconds():
    days = trx('<UnitTestResult testName="a" outcome="Passed" duration="1.02:03:04.5"/>')
    grouped = in_testng('<test-method name="a" status="PASS" duration-ms="1,250" groups="x, y"/>')
    assert read(days).one("case")["seconds"] == 93784.5
    assert pick(read(grouped).of("case"), "seconds", "labels") == [(1.25, ["x", "y"])]


def behave_step(result=None):
    step = {"keyword": "Given", "step_type": "given", "name": "a cart"}
    return {**step, "result": {"status": result, "duration": 0.5}} if result else step


def behave_scenario(status, result):
    return {"type": "scenario", "name": "pays", "tags": ["quick"], "location": "a.feature:5",
            "status": status, "steps": [behave_step(result)]}


@pytest.mark.parametrize("status, elements, cases", [
    ("passed", [{"type": "background", "steps": [behave_step()]},
                behave_scenario("passed", "passed")], [("passed", 5, ["quick"])]),
    ("skipped", [behave_scenario("skipped", None)], [("skipped", 5, ["quick"])]),
    ("failed", [behave_scenario("failed", "failed")], [("failed", 5, ["quick"])]),
    ("failed", [behave_scenario("failed", None)], [("errored", 5, ["quick"])]),
    ("failed", [behave_scenario("failed", "passed")], [("errored", 5, ["quick"])]),
    ("failed", [behave_scenario("passed", "passed")],
     [("passed", 5, ["quick"]), ("errored", None, None)]),
    ("failed", None, [("errored", None, None)]),
], ids=["background", "skipped", "step", "before_scenario", "after_scenario", "after_feature",
        "before_feature"])
def test_behave_shows_a_failed_hook_only_in_a_status(status, elements, cases):
    feature = {"keyword": "Feature", "name": "cart", "location": "a.feature:1", "status": status}
    found = read(json.dumps([{**feature, "elements": elements} if elements else feature]))
    assert pick(found.of("case"), "status", "line", "labels") == cases
    assert set(pick(found.of("case"), "file")) == {"a.feature"}


def test_the_time_that_bats_adds_is_no_part_of_a_name():
    result = read("1..3\nok 1 adds in 27ms\nok 2 - answers in 50ms\nok 3 waits 5ms\n")
    assert pick(result.of("case"), "name", "seconds") == [
        ("adds", 0.027), ("answers in 50ms", None), ("waits 5ms", None)]


def test_ctrf_parameters_of_any_type_become_properties():
    found = read(ctrf({"name": "a", "status": "passed", "parameters": {"p": [1, 2.5, True, "x"]}}))
    assert found.one("case")["properties"] == [{"name": "p", "value": "1, 2.5, true, x"}]


def test_a_claimed_number_of_retries_is_bounded():
    assert len(read(ctrf({"name": "a", "status": "passed", "retries": 10**15})).of("case")) == 101


def test_ctests_compressed_output_is_bounded():
    packed = base64.b64encode(zlib.compress(b"start" + b"x" * 80_000_000, 1)).decode()
    result = read(ctest("failed",
                        f'<Measurement><Value encoding="base64" compression="gzip">{packed}'
                        "</Value></Measurement>"))
    assert result.one("case")["details"].startswith("startx") and len(result.stdout) < 20_000


MANY = 30_000
CROWDS = {
    "trx": lambda: trx("".join(f'<UnitTestResult testName="t{i}" testId="{i}" outcome="Passed"/>'
                               for i in range(MANY)), "<TestDefinitions>" + "".join(
        f'<UnitTest id="{i}"><TestMethod className="C{i}"/></UnitTest>' for i in range(MANY))
        + "</TestDefinitions>"),
    "gojson": lambda: lines(*(go(action, f"t{i}")
                              for action in ("run", "pass") for i in range(MANY)), go("pass")),
    "tap": lambda: "1..1\n" + "".join(f"    ok - t{i}\n" for i in range(MANY)) + "ok - C\n",
}


@pytest.mark.parametrize("name", CROWDS)
def test_many_tests_that_are_open_at_once_all_arrive(name):
    result = run("merge-junit", write("report", CROWDS[name]()), "--xml", "-")
    assert result.status == 0 and result.text.count('<testcase classname="C') == MANY


@pytest.mark.parametrize("name", ["trx", "tap"])
def test_cases_that_find_no_room_on_the_disk_are_missed_aloud(name):
    result = run("merge-junit", write("report", CROWDS[name]()), env={"TMPDIR": "absent"})
    assert result.status == 3 and result.problems() == ["damaged-report"]
    assert "absent" in result.stderr
