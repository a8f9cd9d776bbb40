"""A number in an artifact's name is its attempt only where the jobs show that."""

import pytest

import harness
from fetching import fetch, report_zip, shown


def play(run, job, attempt, name, passed, at=60, conclusion=None):
    run.add_job(job, conclusion or ("success" if passed else "failure"), attempt, uploads=[at])
    if name:
        run.add_artifact(name, report_zip(t=passed), attempt, at=at)


def judge(run):
    return harness.shell("fetch-artifacts | merge-junit | flaky-tally --fail-on red",
                         env=run.github.env(run))


@pytest.mark.parametrize("name", ["results-{}", "results-{run}-{}", "test_attempt_{}", "try{}-unit",
                                  "py3.1-{}", "unit-1-{}"])
def test_a_green_rerun_supersedes_the_attempts_before_it(github, name):
    run = github.add_run(attempts=3)
    run.add_job("lint")
    for attempt in (1, 2, 3):
        play(run, "test", attempt, name.format(attempt, run=run.id), passed=attempt == 3)
    result = judge(run)
    assert (result.status, result.problems(), result.one("test")["verdict"]) == (0, [], "flaky")
    assert {each["artifact"] for each in result.of("report")} == {name.format(1, run=run.id)}


def test_each_shard_is_superseded_by_its_own_rerun(github):
    run = github.add_run(attempts=2)
    play(run, "test (1)", 1, "unit-1-1", True, at=40)
    play(run, "test (2)", 1, "unit-2-1", False)
    play(run, "test (2)", 2, "unit-2-2", True)
    assert shown(fetch(run), "artifact", "superseded") == [
        ("unit-2-2", "unit-2-1", None), ("unit-1-1", "unit-1-1", None),
        ("unit-2-1", "unit-2-1", True)]


@pytest.mark.parametrize("at, problems", [(40, []), (60, ["unclear-attempt"])])
def test_another_jobs_number_forgives_nothing(github, at, problems):
    run = github.add_run(attempts=2)
    play(run, "test (1)", 1, "results-1", False, at=at, conclusion="success")
    play(run, "test (2)", 1, None, False)
    play(run, "test (2)", 2, "results-2", True)
    result = judge(run)
    assert (result.status, result.problems()) == (1, problems)


def test_a_name_that_two_attempts_share_holds_no_attempt(github):
    run = github.add_run(attempts=2)
    for attempt in (1, 2):
        play(run, "test (1)", attempt, "results-1", False, at=40)
        play(run, "test (2)", attempt, attempt == 2 and "results-2", attempt == 2)
    result = judge(run)
    assert (result.status, result.one("test")["verdict"]) == (1, "failed")


@pytest.mark.parametrize("name", ["unit-{}of2", "py3.{}"])
def test_a_shard_or_a_version_is_no_attempt(github, name):
    run = github.add_run(attempts=2)
    for attempt in (1, 2):
        play(run, "test", attempt, name.format(attempt), True)
    assert [each.get("superseded") for each in fetch(run).of("artifact")] == [None, None]
