"""How merge-junit reads what JUnit's many producers write."""

import pytest

from harness import run, write
from junit_files import FAILURE, case, merge, passing, pick, properties, suite

TEARDOWN = '<error message="failed on teardown with &quot;OSError&quot;">cleanup</error>'


def read(content, *keys):
    return pick(merge(content).of("case"), *keys)


def test_a_case_has_its_fields_and_no_unknown_ones():
    result = merge(suite(case("a", FAILURE, file="src/a.py", line=7, time=0.25), case("b")))
    batch = result.of("case")[0]["batch"]
    shared = {"type": "case", "classname": "pkg.C", "suite": "s", "batch": batch}
    assert result.of("case") == [
        {**shared, "name": "a", "status": "failed", "file": "src/a.py", "line": 7, "seconds": 0.25,
         "message": "boom", "details": "the trace"},
        {**shared, "name": "b", "status": "passed"}]
    assert pick(result.of("report"), "path", "format", "cases", "complete") == [
        ("report.xml", "junit", 2, True)]
    assert result.status == 0


@pytest.mark.parametrize("body, attributes, status", [
    ("<failure/>", {}, "failed"),
    ("<error/>", {}, "errored"),
    ("<failure/><error>x</error>", {}, "failed"),
    (FAILURE * 3, {}, "failed"),
    ("<skipped/><failure/>", {}, "failed"),
    ("<error/><skipped/>", {}, "errored"),
    ("<skipped/>", {}, "skipped"),
    ("<skipped/>", {"status": "fail"}, "failed"),
    ("", {"status": "errored"}, "errored"),
    ("", {"status": "run"}, "passed"),
    ("", {"status": "run", "result": "skipped"}, "skipped"),
    ("", {"status": "notrun", "result": "suppressed"}, "skipped"),
    ("", {"status": "disabled"}, "skipped"),
    ("<system-out><![CDATA[<failure/>]]></system-out>", {}, "passed"),
    ('<error type="testpipe.crashed"/>', {}, "crashed"),
])
def test_a_case_has_one_status(body, attributes, status):
    assert read(suite(case("t", body, **attributes)), "status") == [status]


@pytest.mark.parametrize("body, message, details", [
    ('<failure message="m"/>', "m", None),
    ("<failure>\n first\nsecond\n</failure>", "first", "first\nsecond"),
    ("<failure>Traceback (most recent call last):\n  x\nKeyError: 1</failure>", "KeyError: 1",
     "Traceback (most recent call last):\n  x\nKeyError: 1"),
    ('<failure message="Failed"/><system-out>why</system-out>', "Failed", "why"),
    ('<failure message="#x1B[31mred#x1B[0m &amp; &lt;"/>', "red & <", None),
    ('<skipped message="no GPU">a.py:3: no GPU</skipped>', "no GPU", None),
])
def test_message_and_details_come_from_wherever_they_are(body, message, details):
    assert read(suite(case("t", body)), "message", "details") == [(message, details)]


def test_long_texts_keep_head_and_tail():
    text = "head" + "é" * 100_000 + "tail"
    (message, details), = read(suite(case("t", f'<failure message="{text}">{text}</failure>')),
                               "message", "details")
    for cut, limit in ((message, 2048), (details, 16384)):
        assert cut.startswith("head") and cut.endswith("tail")
        assert limit - 8 <= len(cut.encode()) <= limit


def test_long_names_that_differ_in_the_middle_stay_apart():
    names = read(suite(*(case("a" * 5000 + middle + "z" * 5000) for middle in "12")), "name")
    assert len(set(names)) == 2 and max(len(name.encode()) for name in names) <= 4096


@pytest.mark.parametrize("time, seconds", [
    ("1,234.56", 1234.56), ("1.234,56", 1234.56), ("0,288", 0.288), ("1.7e-05", 1.7e-05),
    ("0", 0), ("-1", None), ("", None), ("NaN", None), (None, None)])
def test_times(time, seconds):
    assert read(suite(case(time=time)), "seconds") == [seconds]


def test_elements_are_counted_and_headers_are_not():
    nested = suite(case("a"), suite(case("b"), suite(name="empty"), name="inner"), case("c"),
                   name="outer", tests=99, skipped=5)
    cases = merge(f"<testsuites tests='0'>{nested}</testsuites>").of("case")
    assert pick(cases, "name", "suite") == [("a", "outer"), ("b", "inner"), ("c", "outer")]
    assert cases[0]["batch"] == cases[2]["batch"] != cases[1]["batch"]


def test_namespaces_are_ignored():
    assert read('<j:testsuite xmlns:j="urn:x"><j:testcase name="t"><j:failure/></j:testcase>'
                "</j:testsuite>", "status") == ["failed"]


@pytest.mark.parametrize("report, place", [
    (suite(case(file="t/a.py", line=0), name="pytest"), ("t/a.py", 1)),
    (suite(case(file="t/a.py", line=4), name="own", hostname="h", timestamp="x"), ("t/a.py", 5)),
    (suite(case(file="t/a.php", line=4)), ("t/a.php", 4)),
    (suite(case(file="t/a.rb", lineno=4)), ("t/a.rb", 4)),
    (suite(case(), filepath="t/a.js"), ("t/a.js", None)),
    (suite(case("t", '<failure file="a.cc" line="9"/>')), ("a.cc", 9)),
    (f"<testsuites>{suite(name='Root Suite', file='e2e/a.js')}{passing()}</testsuites>",
     ("e2e/a.js", None)),
    (suite(case(file="/home/runner/work/r/r/t/a.py")), ("t/a.py", None)),
    (suite(case(file="D:\\a\\r\\r\\t\\a.py")), ("t/a.py", None)),
    (suite(case(file="./t/../t/a.py")), ("t/a.py", None)),
])
def test_file_and_line(report, place):
    assert read(report, "file", "line") == [place]


def test_paths_are_relative_to_the_checkout(tmp_path):
    write("sub/x", "")
    report = suite(case(file=f"{tmp_path}/sub/a.py"))
    assert read(report, "file") == ["sub/a.py"]
    assert merge(report, "--root", "sub").one("case")["file"] == "a.py"


def test_markers_labels_properties_and_attachments_are_kept():
    body = (properties(marker="slow", cmake_labels="gpu;mpi", owner="ml")
            + '<properties><property name="note"> in text </property></properties>'
            + '<skipped type="pytest.xfail"/><system-out>[[ATTACHMENT|shot.png]]</system-out>')
    assert read(suite(case("t", body)), "markers", "labels", "properties", "attachments", "xfail") \
        == [(["slow"], ["gpu", "mpi"], [{"name": "owner", "value": "ml"},
                                        {"name": "note", "value": "in text"}], ["shot.png"], True)]


@pytest.mark.parametrize("report", [
    suite('<error message="no device"/>'),
    suite(case("Test suite failed to run", FAILURE), tests=0),
    suite(case("[build failed]", FAILURE)),
    suite(case("TestMain", FAILURE, classname="")),
])
def test_a_failure_outside_any_test_is_synthetic(report):
    assert read(report, "synthetic") == [True]


PASSED, FAILED, ERRORED = ("passed", None), ("failed", None), ("errored", None)
FAILED_TRY, ERRORED_TRY = ("failed", True), ("errored", True)


@pytest.mark.parametrize("body, executions", [
    ("<flakyFailure/><flakyError/>", [FAILED_TRY, ERRORED_TRY, PASSED]),
    (FAILURE + "<rerunFailure/><rerunError/>", [FAILED_TRY, ERRORED_TRY, FAILED]),
    (FAILURE + "<flakyFailure/>", [FAILED_TRY, FAILED]),
    ("<rerun/>", [FAILED_TRY, PASSED]),
])
def test_children_that_are_tries(body, executions):
    assert read(suite(case("t", body)), "status", "retried") == executions


def test_a_try_keeps_its_own_trace_and_output():
    body = ('<flakyFailure message="m"><stackTrace>at A</stackTrace></flakyFailure>'
            "<rerunError><system-out>theirs</system-out></rerunError><failure/>")
    assert read(suite(case("t", body)), "details") == ["at A", "theirs", None]


@pytest.mark.parametrize("bodies, counted, executions", [
    (["", "", ""], 1, [FAILED_TRY, FAILED_TRY, PASSED]),
    (["", "", FAILURE], 1, [FAILED_TRY, FAILED_TRY, FAILED]),
    (["", "<error/>"], 1, [ERRORED_TRY, ERRORED]),
    (["", "<skipped/>"], 1, [FAILED_TRY, ("skipped", None)]),
    (["", ""], 2, [PASSED, PASSED]),
    (["", FAILURE, ""], 1, [PASSED, FAILED, PASSED]),
    ([FAILURE, TEARDOWN], 2, [FAILED]),
    ([TEARDOWN], 1, [ERRORED]),
    (["", FAILURE, TEARDOWN], 1, [FAILED_TRY, FAILED]),
    (["<rerun/>", ""], 1, [FAILED_TRY, PASSED]),
])
def test_repeats_in_a_pytest_suite(bodies, counted, executions):
    report = suite(*(case("t", body) for body in bodies), name="pytest", tests=counted)
    assert read(report, "status", "retried") == executions


def test_a_teardown_error_joins_its_failure():
    (details,) = read(suite(case("t", FAILURE), case("t", TEARDOWN), name="pytest"), "details")
    assert details == 'the trace\n\nfailed on teardown with "OSError"\ncleanup'


def test_repeats_elsewhere_are_not_retries():
    assert read(suite(case(), case("t", FAILURE), case(), tests=1), "status", "retried") == [
        PASSED, FAILED, PASSED]


def test_tries_are_found_far_apart_in_a_suite_too_large_to_hold():
    others = [case(f"test_{number}") for number in range(40_000)]
    cases = merge(suite(case("far"), *others, case("far"), name="pytest", tests=40_001)).of("case")
    assert len(cases) == 40_002
    assert [(at, each["name"]) for at, each in enumerate(cases) if each.get("retried")] == [
        (0, "far")]


def test_a_report_is_read_from_standard_input():
    assert pick(run("merge-junit", input=passing()).of("report"), "path", "cases") == [("-", 1)]


def test_the_same_file_named_twice_is_read_once():
    write("d/a.xml", passing())
    assert len(run("merge-junit", "d", "d/a.xml", "./d/../d").of("case")) == 1


def test_output_does_not_depend_on_jobs_locale_or_time_zone():
    for number in range(24):
        cases = (case(f"t{each}", time="0.5") for each in range(9000 if number % 8 == 1 else 3))
        write(f"in/{number}.xml", suite(*cases)[:-3 if number % 5 == 2 else None])
    one = run("merge-junit", "in", "--jobs", 1, "--xml", "one.xml")
    many = run("merge-junit", "in", "--jobs", 8, "--xml", "many.xml",
               env={"LC_ALL": "de_DE.UTF-8", "TZ": "Asia/Tokyo"})
    assert (one.stdout, one.stderr) == (many.stdout, many.stderr)
    assert open("one.xml").read() == open("many.xml").read()
    assert one.stdout.count(b'"type":"case"') == 3 * 9000 + 21 * 3
