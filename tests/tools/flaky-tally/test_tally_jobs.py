"""Which job a failure explains, when it does not fail the step."""

import random
import time
from pathlib import Path

import pytest

from fetching import junit, report_zip
from github_standin import timestamp, zip_of
from harness import run, shell, write
from running import REPORT
from tallying import tally

QUARANTINE = "pkg.T::shaky\n"


def upload(workflow_run, name, failing=False, **options):
    workflow_run.add_artifact(name, report_zip(fine=True, shaky=not failing), **options)


def judge(workflow_run, options="--quarantine q.txt --fail-on red", fetch=""):
    write("q.txt", QUARANTINE)
    return shell(f"fetch-artifacts {fetch} | merge-junit | flaky-tally {options}",
                 env=workflow_run.github.env(workflow_run))


def unexplained(result):
    return [each["message"].split("'")[1] for each in result.of("problem")
            if (each["kind"], each["level"]) == ("job-failed", "error")]


def ties(result):
    return {each["artifact"]: (each["job"], each["by"]) for each in result.of("tie")}


def lay_out(github, jobs, artifacts):
    """All jobs run at once. A "!" marks one that failed, and an artifact with a failure."""
    workflow_run = github.add_run()
    for name in jobs:
        workflow_run.add_job(name.rstrip("!"), "failure" if name.endswith("!") else "success")
    workflow_run.add_job("report", None, during=(100, 120))
    for name in artifacts:
        upload(workflow_run, name.rstrip("!"), name.endswith("!"))
    return workflow_run


@pytest.mark.parametrize("jobs, artifacts", [
    ("ci!", "junit!"),
    ("test!; lint; build", "test-report!"),
    ("Unit Tests!; Integration Tests", "unit-test-results!"),
    ("test (linux)!; test (gpu)", "test-linux!"),
    ("test (linux)!; test (linux, gpu); build (linux)", "test-linux!"),
    ("test (ubuntu-latest, 3.1)!; test (ubuntu-latest, 3.10)", "junit-ubuntu-latest-py31!"),
    ("test (1)!; test (2)", "test-1of2!; test-2of2"),
    ("test (1, 2); test (2, 2)!", "test-1of2; test-2of2!"),
    ("e2e 1/2 on big; e2e 2/2 on big!", "e2e-1of2; e2e-2of2!"),
    ("test (01)!; test (02)", "results-1!; results-2"),
    ("test (ubuntu-latest)!; test (windows-latest)", "results-Linux!; results-Windows"),
    ("test (linux)!; test (mac); test (win)!", "results-0!; results-1; results-2!"),
    ("test (1)!; test (2)", "results-0!; results-1"),
    ("test (linux)!; test (mac)!", "unit-linux!; e2e-linux; unit-mac; e2e-mac!"),
])
def test_a_quarantined_failure_explains_its_own_job(github, jobs, artifacts):
    result = judge(lay_out(github, jobs.split("; "), artifacts.split("; ")))
    assert (result.status, result.one("summary")["result"]) == (0, "pass"), result


@pytest.mark.parametrize("jobs, artifacts, dead", [
    ("test (linux); test (gpu)!", "test-linux!", "test (gpu)"),
    ("test (linux)!; test (gpu)!", "test-linux!", "test (gpu)"),
    ("test (1)!; test (2)!", "results-0; results-1!", "test (1); test (2)"),
    ("test (linux)!; test (gpu)!", "unit-linux!; e2e-linux!", "test (gpu)"),
    ("test (linux); test (linux, gpu)!", "test-linux!", "test (linux, gpu)"),
    ("test (linux)!; test (mac)!", "test-linux!; test-mac", "test (mac)"),
    ("test (3.1)!; test (3.10)", "test-3.10!", "test (3.1)"),
    ("unit; e2e tests!", "test-results!", "e2e tests"),
    ("unit; e2e (linux)!", "unit-linux!", "e2e (linux)"),
    ("browser; test (2)!", "e2e-results!", "test (2)"),
    ("unit; e2e!", "results-1!; results-2", "e2e"),
    ("test (linux); test (mac)!", "unit!; e2e", "test (mac)"),
    ("test (linux); test (mac)!", "results-0!", "test (mac)"),
    ("test (linux)!; test (mac)!", "results-0!; results-1", "test (linux); test (mac)"),
    ("test (1); test (2)!", "test-shard-1-of-2!", "test (2)"),
    ("test (1)!; test (2)", "test-2-attempt-1!", "test (1)"),
])
def test_it_explains_no_other_job(github, jobs, artifacts, dead):
    result = judge(lay_out(github, jobs.split("; "), artifacts.split("; ")))
    assert (result.status, unexplained(result)) == (3, dead.split("; "))


def test_the_remedy_that_a_doubt_names_works(github):
    workflow_run = lay_out(github, ["ci!", "lint"], ["junit!"])
    result = judge(workflow_run)
    assert (result.one("summary")["result"], result.of("tie")) == ("incomplete", [])
    assert "may be from job 'lint'" in result.stderr and "_${{ job.check_run_id }}" in result.stderr
    for job, status in zip(workflow_run.jobs, (0, 3)):
        workflow_run.artifacts[0]["name"] = f"junit_{job['id']}"
        result = judge(workflow_run)
        assert (result.status, *ties(result).values()) == (status, (job["name"], "job-id"))


@pytest.mark.parametrize("own, status", [("failure", 0), ("success", 3)])
def test_run_tests_ties_a_report_whoever_uploads_it(github, own, status):
    """One runner takes both jobs in turn, and a third merges the artifacts."""
    write("own.xml", junit(shaky=False))
    run("run-tests", "--", "sh", "-c", f"cp own.xml {REPORT}; exit 1", env={"RUNNER_NAME": "box"})
    workflow_run, now = github.add_run(), int(time.time())
    turns = [("a", own, -100), ("b", "failure" if status else "success", 100)]
    for name, conclusion, start in turns:
        workflow_run.add_job(name, conclusion, runner_name="box", started_at=timestamp(now + start),
                             completed_at=timestamp(now + start + 150))
    workflow_run.add_job("merge", uploads=[60])
    workflow_run.add_artifact("test-b", zip_of({REPORT: Path(REPORT).read_bytes()}))
    result = judge(workflow_run)
    assert (result.status, ties(result)) == (status, {"test-b": ("a", "runner")})


@pytest.mark.parametrize("failed, other, status", [
    ({"during": (10, 70)}, {"during": (10, 30)}, 0),
    ({"during": (10, 30)}, {"during": (10, 70)}, 3),
    ({"during": (80, 99)}, {"during": (10, 70)}, 3),
    ({"uploads": [59]}, {"uploads": [30]}, 0),
    ({"uploads": [30]}, {"uploads": [60]}, 3),
    ({}, {"uploads": [60]}, 3),
])
def test_the_time_of_the_upload_comes_before_a_name(github, failed, other, status):
    workflow_run = github.add_run()
    workflow_run.add_job("unit", "failure", **failed)
    workflow_run.add_job("e2e", **other)
    upload(workflow_run, "results-unit" if status else "results", True, at=60)
    result = judge(workflow_run)
    assert result.status == status
    assert [*ties(result).values()] == [("e2e" if status else "unit", "time")]


@pytest.mark.parametrize("step, conclusion, status", [
    ("Save test results", "success", 0), ("Upload", "skipped", 3),
    ("Download artifacts", "success", 3)])
def test_an_upload_step_is_known_by_its_name(github, step, conclusion, status):
    workflow_run = lay_out(github, ["lint"], ["junit!"])
    job = workflow_run.add_job("ci", "failure", uploads=[60])
    job["steps"][-1].update(name=step, conclusion=conclusion)
    assert judge(workflow_run).status == status


def test_a_clock_that_is_wrong_tells_nothing(github):
    workflow_run = lay_out(github, ["test (linux)!", "test (gpu)"], [])
    upload(workflow_run, "test-linux", True, at=98)
    assert judge(workflow_run).status == 0


@pytest.mark.parametrize("conclusion", ["timed_out", "cancelled"])
def test_no_failure_explains_a_job_that_was_cut_short(github, conclusion):
    workflow_run = lay_out(github, [], ["test!"])
    workflow_run.add_job("test", conclusion)
    assert unexplained(judge(workflow_run)) == ["test"]


def test_an_ignored_job_keeps_its_failures_to_itself(github):
    workflow_run = lay_out(github, ["nightly!", "unit!"], ["nightly-results!"])
    assert unexplained(judge(workflow_run, fetch="--ignore-job nightly")) == ["unit"]


@pytest.mark.parametrize("again, status", [("dies", 3), ("fails", 0), ("is left alone", 0)])
def test_a_failure_explains_its_own_attempt(github, again, status):
    workflow_run = github.add_run(attempts=2)
    first = second = workflow_run.add_job("test", "failure")
    upload(workflow_run, "junit", True)
    if again == "is left alone":
        workflow_run.carry_over(first, 2)
    else:
        second = workflow_run.add_job("test", "failure", 2)
    if again == "fails":
        upload(workflow_run, "junit", True, attempt=2)
    result = judge(workflow_run)
    assert result.status == status
    assert {each["attempt"]: each["url"] for each in result.of("tie")} == {
        1: first["html_url"], **({2: second["html_url"]} if again == "fails" else {})}


def test_a_forgiven_failure_explains_nothing_though_the_test_is_red_elsewhere(github):
    workflow_run = lay_out(github, ["test (linux)!", "test (mac)!"], ["test-linux!"])
    workflow_run.add_artifact("test-mac", zip_of({"a.xml": junit(shaky=False),
                                                  "b.xml": junit(shaky=True)}))
    assert unexplained(judge(workflow_run, "--retries --quarantine q.txt")) == ["test (mac)"]


@pytest.mark.parametrize("options, status", [
    ("--fail-on red", 1), ("--fail-on new", 1), ("--fail-on flaky", 3), ("", 3)])
def test_only_a_failure_that_fails_the_step_explains_other_jobs(github, options, status):
    workflow_run = lay_out(github, ["test (linux)!", "test (mac)!"], ["test-linux!"])
    assert judge(workflow_run, options).status == status


@pytest.mark.parametrize("dead, status", [([], 0), (["test (mac)", "test (win)"], 3)])
def test_a_test_that_is_broken_on_main_hides_no_dead_job(github, dead, status):
    on_main = lay_out(github, ["test (linux)!"], ["test-linux!"])
    assert judge(on_main, "--history h.db --record --keep-days 36500").status == 0
    change = lay_out(github, [f"{name}!" for name in ["test (linux)", *dead]], ["test-linux!"])
    change.fields["head_branch"] = "topic"
    result = judge(change, "--history h.db --fail-on new")
    assert [test["cause"] for test in result.of("test") if test["red"]] == ["broken-on-base"]
    assert (result.status, unexplained(result)) == (status, dead)


def test_each_shard_and_attempt_gets_its_job_in_any_order(github):
    workflow_run = lay_out(github, [f"test ({n}, 3, big)" for n in (1, 2, 3)],
                           [f"unit-{n}of3" for n in (1, 2, 3)])
    records = shell("fetch-artifacts | unzip-reports | merge-junit",
                    env=github.env(workflow_run)).records
    found = tally(records).of("tie")
    assert [(each["config"], each["shard"], each["attempt"], each["url"]) for each in found] == [
        ("unit", n, 1, job["html_url"]) for n, job in zip((1, 2, 3), workflow_run.jobs)]
    random.Random(1).shuffle(records)
    assert tally(records).of("tie") == found


@pytest.mark.parametrize("members", [
    {"web/junit.xml": False, "api/junit.xml": True},
    {"db/junit.xml": False, "unit/junit.xml": True},
    {"2of2.xml": False, "1of2.xml": True},
])
def test_the_parts_of_one_artifact_are_not_dealt_out_to_jobs(github, members):
    workflow_run = lay_out(github, ["unit", "web (2)!"], [])
    workflow_run.add_artifact("results", zip_of({
        name: junit(fine=True) if passed else junit(shaky=False)
        for name, passed in members.items()}))
    assert unexplained(judge(workflow_run)) == ["web (2)"]


def test_a_report_follows_the_rest_of_its_artifact(github):
    workflow_run = lay_out(github, ["a", "b!"], [])
    mark = f'<property name="testpipe.runner" value="{workflow_run.jobs[0]["runner_name"]}"/>'
    workflow_run.add_artifact("results", zip_of({
        "marked.xml": junit(fine=True).replace(">", f"><properties>{mark}</properties>", 1),
        "plain.xml": junit(shaky=False)}))
    result = judge(workflow_run)
    assert (unexplained(result), ties(result)) == (["b"], {"results": ("a", "runner")})


@pytest.mark.parametrize("mac, dead", [("test (mac)", []), ("test (mac)!", ["test (mac)"])])
def test_re_enabling_goes_by_the_same_ties(github, mac, dead):
    workflow_run = lay_out(github, ["test (linux)!", mac], ["test-linux!"])
    assert unexplained(judge(workflow_run, "--rerun-disabled")) == dead
