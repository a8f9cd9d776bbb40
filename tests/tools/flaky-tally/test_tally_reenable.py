"""flaky-tally --rerun-disabled, and check-disabled-tests around it."""

import gzip
import json
import os
import shlex
from pathlib import Path

import pytest
from github_standin import REPO
from harness import ROOT, shell, write
from junit_files import FAILURE, attributes, case, suite, zipped
from s3_standin import BUCKET
from tallying import pick, problem, tally
from tallying import case as execution

TEXT = """\
The following 1 tests should be re-enabled:
  test_a (__main__.TestX) from test_x.py
The following 1 are still flaky:
  test_b (__main__.TestX) from test_x.py, failing 3/50
"""


def tries(name="test_a", body="", times=1, file="test_x.py"):
    return case(name, body, "TestX", file=file) * times


def skipped(message):
    return f"<skipped{attributes({'message': message})}/>"


def counts(green, red):
    return skipped(json.dumps({"flaky": bool(red), "num_green": green, "num_red": red}))


REPORT = suite(tries("test_b", times=47), tries("test_b", FAILURE, 3), tries(body=counts(50, 0)),
               tries("test_c", skipped("not disabled, and --rerun-disabled-tests is set")))


def rerun(reports, flags="", merging=""):
    for path, content in reports.items():
        write(f"in/{path}", content)
    return shell(f"merge-junit in {merging} | flaky-tally --rerun-disabled {flags}")


def tallies(result):
    return {each["name"]: pick(each, "num_green", "num_red", "flaky")
            for each in result.of("rerun")}


def test_the_text_is_pytorchs():
    result = rerun({"a.xml": REPORT}, "--format text")
    assert (result.status, result.text, result.stderr) == (0, TEXT, "")


def test_the_record_has_pytorchs_fields_in_order():
    result = rerun({"a.xml": REPORT}, merging="--run-id 77 --attempt 2")
    assert list(result.of("rerun")[0].items()) == [
        ("type", "rerun"), ("workflow_id", 77), ("workflow_run_attempt", 2), ("name", "test_a"),
        ("classname", "TestX"), ("filename", "test_x.py"), ("flaky", False), ("num_green", 50),
        ("num_red", 0)]
    assert result.of("test") == result.of("summary") == []


@pytest.mark.parametrize("body, green, red", [
    ("", 1, 0), (FAILURE, 0, 1), ("<failure/>", 0, 1), ('<error message="e"/>', 0, 1),
    ('<rerun message="r">trace</rerun>', 1, 1), ("<skipped/>", 0, 0), (skipped("123"), 0, 0),
    (counts(4, 2), 4, 2), (skipped('{"num_red": 2}'), 0, 2), (skipped("{num_red: 2"), 0, 0),
    (counts(5, -1), 0, 0), (counts("5", 0), 0, 0),
])
def test_what_one_element_adds(body, green, red):
    result = rerun({"a.xml": suite(tries(times=10), tries(body=body))})
    assert tallies(result) == {"test_a": (10 + green, red, red > 0)}


def test_a_test_that_was_never_green_stays_disabled():
    report = suite(tries(body=skipped("num_red?")), tries("test_b", FAILURE))
    assert tallies(rerun({"rerun_disabled_tests/a.xml": report})) == {
        "test_a": (0, 0, True), "test_b": (0, 1, True)}


def test_odd_names_and_tests_without_a_file_count():
    report = suite(tries("test[a;b]", times=10, file=None), tries("123", times=10))
    assert rerun({"a.xml": report}, "--format text").text.splitlines()[1:3] == [
        "  test[a;b] (__main__.TestX)", "  123 (__main__.TestX) from test_x.py"]


def test_rerun_reports_are_summed_and_ordinary_ones_are_passed_over():
    result = rerun({"linux/a.xml": suite(tries(times=10)), "mac/a.xml": suite(tries(times=15)),
                    "plain/a.xml": suite(tries(body=FAILURE, times=9), tries("test_z"))})
    assert (tallies(result), result.problems()) == ({"test_a": (25, 0, False)}, [])


def test_a_report_left_out_for_a_short_test_is_named():
    reports = {"mixed.xml": suite(tries(times=50), tries("test_b", times=9))}
    result = rerun(reports)
    assert (result.status, tallies(result), result.problems()) == (0, {}, ["report-left-out"])
    assert "mixed.xml is left out, as 1 of its 2 tests" in result.stderr
    assert list(tallies(rerun(reports, "--min-runs 9"))) == ["test_a", "test_b"]


@pytest.mark.parametrize("reports, flags, merging, status", [
    ({"cut.xml": REPORT[:200]}, "", "", 3), ({"b-1of2.xml": REPORT}, "", "", 3),
    ({"cut.xml": REPORT[:200]}, "", "--best-effort", 0),
    ({}, "--best-effort - absent.jsonl", "", 0),
], ids=["a cut report", "a missing shard", "excused upstream", "excused here"])
def test_nothing_is_re_enabled_on_incomplete_input(reports, flags, merging, status):
    result = rerun({"a.xml": REPORT, **reports}, flags, merging)
    assert {flaky for _, _, flaky in tallies(result).values()} == {True}
    assert (result.status, result.problems()[-1]) == (status, "nothing-re-enabled")


def test_a_failed_job_needs_a_failure_to_explain_it():
    counted = execution(status="skipped", message='{"num_green": 9, "num_red": 1}')
    records = [counted, *[execution("u")] * 10, problem("job-failed")]
    assert tallies(tally(records, "--rerun-disabled"))["u"] == (10, 0, True)
    records.append(execution(status="failed"))
    assert tallies(tally(records, "--rerun-disabled"))["u"] == (10, 0, False)


def test_superseded_past_and_synthetic_cases_do_not_count():
    records = [*[execution()] * 10, execution(status="failed", superseded=True),
               execution(status="failed", past=True), execution("m", "errored", synthetic=True)]
    assert tallies(tally(records, "--rerun-disabled")) == {"t": (10, 0, False)}


def test_no_test_at_all_is_an_error():
    assert tally([], "--rerun-disabled").problems("error") == ["no-tests"]
    assert tally([], "--rerun-disabled", "--allow-empty").status == 0


def script(*args, env=None):
    """Its temporary folder must be gone afterwards."""
    os.makedirs("tmp", exist_ok=True)
    result = shell(shlex.join([str(ROOT / "scripts/check-disabled-tests"), *map(str, args)]),
                   env={**(env or {}), "TMPDIR": Path("tmp").absolute()})
    assert os.listdir("tmp") == []
    return result


def check(run, *args, attempt=1, env=None):
    return script("--repo", REPO, "--workflow-run-id", run.id, f"--workflow-run-attempt={attempt}",
                  *args, env={**run.github.env(), **(env or {})})


def add_reports(run, report, attempt=1, suffix="default-1-1-linux_31234567890"):
    run.add_artifact(f"test-reports-runattempt{attempt}-test-{suffix}.zip",
                     zipped({"test/a.xml": report}), attempt)


def test_the_script_prints_the_text_of_one_attempt_alone(github):
    run = github.add_run(attempts=2)
    add_reports(run, REPORT)
    add_reports(run, suite(tries("test_b", times=50)), 2, "default-2-3-linux_31234567891")
    run.add_artifact("logs", zipped({"a.xml": suite(tries(body=FAILURE, times=10))}))
    first, second = check(run), check(run, attempt=2)
    assert (first.status, first.text) == (0, TEXT)
    assert (second.status, second.text.splitlines()[1:]) == (0, [
        "  test_b (__main__.TestX) from test_x.py", "The following 0 are still flaky:"])


def test_the_name_of_its_job_makes_a_report_count(github):
    run = github.add_run()
    job = run.add_job("linux / test (default, 1, 1, linux, rerun_disabled_tests)")
    add_reports(run, suite(tries(times=3)), suffix=f"default-1-1-linux_{job['id']}")
    assert "1 tests should be re-enabled" in check(run).text


@pytest.mark.parametrize("stores", [[], ["--no-github"]], ids=["both", "S3 alone"])
def test_the_script_reads_from_s3_and_uploads_there(github, s3, stores):
    run = github.add_run()
    add_reports(run, REPORT)
    key = f"{REPO}/{run.id}/1/artifact/test-reports-test-default-1-1-linux_31234567890.zip"
    s3.objects[key] = zipped({"test/a.xml": REPORT})
    result = check(run, "--s3", f"s3://{BUCKET}/{{repo}}/{{run_id}}/{{attempt}}/artifact/", *stores,
                   "--upload", f"s3://{BUCKET}/rerun/{{run_id}}/{{attempt}}", env=s3.env())
    assert (result.status, result.text) == (0, TEXT)
    rows = gzip.decompress(s3.objects[f"rerun/{run.id}/1"]).splitlines()
    assert json.loads(rows[1]) == {
        "workflow_id": run.id, "workflow_run_attempt": 1, "name": "test_b", "classname": "TestX",
        "filename": "test_x.py", "flaky": True, "num_green": 47, "num_red": 3}


def test_the_script_re_enables_and_uploads_nothing_if_a_shard_is_missing(github):
    run = github.add_run()
    add_reports(run, REPORT, suffix="default-1-2-linux_31234567890")
    result = check(run, "--upload", "rows.gz")
    assert (result.status, os.listdir()) == (3, ["tmp"])
    assert result.text.startswith("The following 0 tests should be re-enabled:\n")


def test_the_script_passes_its_options_on(github):
    run = github.add_run()
    run.add_artifact("my reports", zipped({"a.xml": suite(tries(times=3))}))
    run.add_job("lint", "failure")
    options = ["--name", "my *", "--min-runs", 3]
    assert check(run, *options).status == 3
    result = check(run, *options, "--ignore-job", "lint")
    assert result.status == 0 and "1 tests should be re-enabled" in result.text


@pytest.mark.parametrize("args", [["--repo"], ["--repo="], ["--min-runs", "x"], ["--bucket", "b"],
                                  ["operand"], ["--s3", "ftp://x"], ["--no-github=no"]], ids=str)
def test_the_script_refuses_wrong_usage(github, args):
    result = check(github.add_run(), *args)
    assert (result.status, result.text) == (2, "") and "--help" in result.stderr


def test_the_script_tells_its_version_and_names_an_unknown_option():
    assert script("--version").text.startswith("check-disabled-tests (testpipe) ")
    assert "unknown argument '--dry-run'" in script("--dry-run").stderr


def test_the_scripts_page_lists_its_options():
    options = {word for word in script("--help").text.split() if word.startswith("--")}
    page = (ROOT / "docs/check-disabled-tests.md").read_text()
    assert len(options) == 9 and [each for each in options if f"| `{each}" not in page] == []
