"""Which entries of GitHub's list of jobs count."""

import pytest

from fetching import add_artifacts, fetch, tally
from github_reports_standin import GitHubWithReports
from publishing import judged, publish, verdict_of


def blamed(result):
    return [each["message"].split("'")[1] for each in result.of("problem")
            if each["kind"] == "job-failed"]


def roles(result):
    return {job["name"]: job["role"] for job in result.of("job") if "role" in job}


def add_attempt(run, attempt, tests, report, gate="failure"):
    for name, conclusion in tests.items():
        run.add_job(name, conclusion, attempt)
    job = run.add_job("Test report", report, attempt, needs=tests, during=(100, 120))
    run.add_job("all green", gate, attempt, needs=["Test report"])
    return job


@pytest.fixture
def rerun(github):
    run = github.add_run(attempts=2, status="in_progress", conclusion=None)
    add_artifacts(run, "test-linux", attempt=2)
    return run


def test_a_green_rerun_passes_though_its_gate_is_not_listed_yet(rerun):
    add_attempt(rerun, 1, {"test": "failure"}, "failure")
    add_attempt(rerun, 2, {"test": "success"}, None, None)
    result = tally(rerun.github.env(rerun))
    assert (result.status, result.problems(), result.one("summary")["result"]) == (0, [], "pass")
    assert [(job["name"], job["attempt"]) for job in result.of("job")] == [
        ("Test report", 2), ("all green", 1), ("test", 2)]
    assert roles(result) == {"Test report": "report", "all green": "after-report"}
    assert [job["name"] for job in result.of("earlier-job")] == ["Test report", "test"]


@pytest.mark.parametrize("listed_again", [False, True])
def test_a_job_that_died_and_was_not_run_again_still_counts(rerun, listed_again):
    add_attempt(rerun, 1, {"test (mac)": "failure", "test (linux)": "failure"}, "failure")
    dead = rerun.jobs[0]
    if listed_again:
        rerun.carry_over(dead, 2)
    add_attempt(rerun, 2, {"test (linux)": "success"}, None, None)
    result = fetch(rerun)
    assert blamed(result) == ["test (mac)"]
    assert [result.one("problem")[name] for name in ("attempt", "url")] == [1, dead["html_url"]]


def test_the_report_job_is_told_from_others_that_run(rerun):
    add_attempt(rerun, 1, {"test": "success"}, "failure")
    rerun.add_job("docs", "failure", during=(1, 5))
    rerun.add_job("slow test", "failure", during=(10, 500))
    report = add_attempt(rerun, 2, {}, None, None)
    rerun.add_job("docs", None, 2)
    assert blamed(fetch(rerun, env={"RUNNER_NAME": report["runner_name"]})) == ["slow test"]
    assert blamed(fetch(rerun, env={"GITHUB_JOB": "Test report"})) == ["slow test"]
    assert blamed(fetch(rerun)) == ["all green", "slow test"]


def test_a_gate_that_was_run_again_by_itself_is_still_a_gate(github):
    run = github.add_run(attempts=3)
    run.carry_over(add_attempt(run, 1, {"test": "failure"}, "failure"), 2)
    run.add_job("all green", "failure", 2)
    add_attempt(run, 3, {"test": "success"}, None, None)
    assert blamed(fetch(run)) == []


def test_a_job_cancelled_in_the_same_second_as_the_report_counts(rerun):
    for name in ("test", "report"):
        rerun.add_entry(name, "cancelled", during=(30, 30))
    rerun.add_job("report", None, 2)
    assert blamed(fetch(rerun)) == ["test"]


def test_our_own_check_run_is_no_failed_job():
    with GitHubWithReports() as github:
        run = github.add_run()
        add_artifacts(run, "test")
        env = github.event("workflow_run", {"workflow_run": run.json()})
        assert publish(judged(verdict_of("a::bad")), "--check", "Tests", env=env).status == 0
        result = fetch(run)
    assert (result.problems(), result.one("job")["conclusion"]) == ([], "failure")
    assert roles(result) == {"Tests": "check-run"}


def test_a_check_run_hides_no_job_and_a_job_that_got_no_runner_is_none(rerun):
    rerun.add_job("test", "failure")
    rerun.add_entry("test", "success", 2)
    rerun.add_entry("eslint", "failure", 2)
    rerun.add_entry("gpu", "failure", 2, labels=["self-hosted"])
    assert blamed(fetch(rerun)) == ["gpu", "test"]


@pytest.mark.parametrize("matrix, later, conclusion, counts", [
    ("test", "test (linux, 3.12)", "success", False),
    ("test", "test / unit", "success", False),
    ("test [${{ matrix.os }}] ${{ matrix.n }}", "test [mac] 2", "success", False),
    ("${{ matrix.name }}", "linux", "success", False),
    ("test", "test (linux)", "skipped", True),
    ("test", "test-docs (linux)", "success", True),
    ("test (mac)", "test (linux)", "success", True),
    ("${{ matrix.name }}", "build", "success", True),
])
def test_a_cancelled_matrix_counts_until_it_has_run(rerun, matrix, later, conclusion, counts):
    rerun.add_job("build")
    rerun.add_entry(matrix, "cancelled")
    rerun.add_job(later, conclusion, 2)
    rerun.add_job("report", None, 2)
    assert blamed(fetch(rerun)) == ([matrix] if counts else [])


@pytest.mark.parametrize("matrices, legs, left", [
    (["Test ${{ matrix.os }}", "Test e2e ${{ matrix.browser }}"], ["Test e2e chrome"], 1),
    (["Test ${{ matrix.os }}", "Test e2e ${{ matrix.browser }}"], ["Test e2e x", "Test mac"], 0),
    (["${{ matrix.name }}", "unit"], ["unit (a)", "unit (b)"], 1),
    (["${{ matrix.name }}", "${{ matrix.os }}"], ["docs", "linux"], 0),
])
def test_a_job_is_a_leg_of_one_matrix(rerun, matrices, legs, left):
    for name in matrices:
        rerun.add_entry(name, "cancelled")
    for name in legs:
        rerun.add_job(name, "success", 2)
    rerun.add_job("report", None, 2)
    assert blamed(fetch(rerun)) == matrices[:left]


@pytest.mark.parametrize("has_run_since", [False, True])
def test_a_matrix_that_failed_to_expand_is_no_check_run(rerun, has_run_since):
    rerun.add_entry("test (${{ matrix.os }})", "failure")
    rerun.add_job("test (mac)" if has_run_since else "build", "success", 2)
    rerun.add_job("report", None, 2)
    assert blamed(fetch(rerun)) == ([] if has_run_since else ["test (${{ matrix.os }})"])


def test_a_job_that_only_waited_for_a_runner_is_no_gate(rerun):
    add_attempt(rerun, 1, {"test": "success"}, "failure")
    rerun.add_job("e2e", "failure", during=(200, 300), created_at=rerun.time(1, 1))
    add_attempt(rerun, 2, {}, None, None)
    assert blamed(fetch(rerun)) == ["e2e"]
