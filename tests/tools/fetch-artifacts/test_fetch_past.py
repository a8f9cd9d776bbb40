"""fetch-artifacts --last: the runs before the one being judged."""

import pytest

import harness
from fetching import add_artifacts, fetch, report_zip, shown, tally, verdicts
from github_standin import REPO, timestamp
from standin import Reply

FORK = {"id": 1, "full_name": "stranger/widgets"}


def add_run(github, name, **fields):
    """A run with one artifact, by whose name it is known."""
    run = github.add_run(**fields)
    add_artifacts(run, name)
    return run


def fetch_outside(github, *args):
    return harness.run("fetch-artifacts", "--repo", REPO, *args, env=github.env())


def test_earlier_runs_follow_the_judged_one_and_are_marked(github):
    runs = [add_run(github, f"run{number}") for number in range(6)]
    runs[3].add_job("test", "failure")
    result = fetch(runs[4], "--last", 2)
    assert shown(result, "past", "run_id", "sha") == [
        (f"run{number}", past, runs[number].id, runs[number].fields["head_sha"])
        for number, past in ((4, None), (3, True), (2, True))]
    assert (result.status, result.problems()) == (0, [])
    assert shown(fetch(runs[4], "--last", 9, "--only-past")) == ["run3", "run2", "run1", "run0"]
    assert f"run {runs[3].id}, attempt 1" in fetch(runs[4], "--last", 1, "--format", "text").text


def test_only_the_branchs_own_finished_runs_are_its_past(github):
    add_run(github, "pushed")
    add_run(github, "nightly", event="schedule", conclusion="failure")
    add_run(github, "fork", head_repository=FORK)
    add_run(github, "deleted-fork", head_repository=None)
    add_run(github, "pull", event="pull_request")
    add_run(github, "topic", head_branch="a/b&c")
    add_run(github, "running", status="in_progress")
    add_run(github, "never-ran", conclusion="action_required")
    add_run(github, "elsewhere", workflow_id=78, path=".github/workflows/docs.yml")

    def past(*args):
        return shown(fetch_outside(github, "--last", 9, "--workflow", *args))

    assert past("ci.yml", "--branch", "main") == ["nightly", "pushed"]
    assert past("ci.yml", "--branch", "a/b&c") == ["topic"]
    assert past(".github/workflows/ci.yml") == ["topic", "pull", "nightly", "pushed"]


def test_the_order_of_the_listing_is_not_trusted(github):
    add_run(github, "latest", created_at=timestamp(2 * 10**9))
    for number in range(150):
        add_run(github, f"run{number}")
    result = fetch_outside(github, "--workflow", "ci.yml", "--last", 2)
    assert shown(result) == ["latest", "run149"]


def test_a_long_history_is_not_read_to_its_end(github):
    for number in range(450):
        add_run(github, f"run{number}")
    assert shown(fetch_outside(github, "--workflow", "ci.yml", "--last", 1)) == ["run449"]
    assert len(github.seen("/workflows/")) == 2


def test_an_earlier_run_keeps_all_its_attempts(github):
    earlier = add_run(github, "a", attempts=2)
    add_artifacts(earlier, "a", "other", attempt=2)
    result = fetch(add_run(github, "a"), "--last", 1, "--only-attempt", "--name", "a")
    assert shown(result, "past", "attempt", "superseded") == [
        ("a", None, 1, None), ("a", True, 2, None), ("a", True, 1, True)]


@pytest.mark.parametrize("budget, runs", [(1, 0), (4, 0), (5, 1), (12, 2), (13, 3)])
def test_only_whole_runs_are_fetched_within_the_budget(github, budget, runs):
    for _ in range(5):
        add_artifacts(github.add_run(), "a", "b", "c")
    result = fetch_outside(github, "--workflow", "ci.yml", "--last", 5, "--max-requests", budget)
    assert shown(result) == ["a", "b", "c"] * runs
    assert len(github.requests) <= budget
    assert (result.status, result.problems()) == (0 if runs else 3, ["request-budget"])
    assert f"only {runs} of 5 earlier runs" in result.stderr


def test_trouble_with_the_past_is_a_warning(github):
    add_artifacts(github.add_run(), "old1", "old2", "old3", expired=True)
    unlisted, damaged = add_run(github, "unlisted"), add_run(github, "damaged")
    github.fail(f"/runs/{unlisted.id}/", Reply(500), times=None)
    damaged.artifacts[0]["digest"] = "sha256:00"
    result = fetch(add_run(github, "now"), "--last", 5)
    assert (result.status, shown(result)) == (0, ["now"])
    assert result.problems() == ["request-failed", "expired-artifact", "digest-mismatch"]
    assert "3 artifacts of the earlier run" in result.stderr


@pytest.mark.parametrize("words, kind", [("--workflow gone.yml", "not-found"), ("", "no-past")])
def test_no_past_is_an_error_only_where_it_is_all_that_was_asked_for(github, words, kind):
    run = add_run(github, "now")
    beside = fetch(run, "--last", 5, *words.split())
    assert (beside.status, beside.problems("warning")) == (0, [kind])
    alone = fetch(run, "--last", 5, "--only-past", *words.split())
    assert (alone.status, alone.problems("error")) == (3, [kind])


def test_a_run_with_no_artifacts_is_told_of_only_past(github):
    add_run(github, "earlier")
    result = fetch(github.add_run(), "--last", 1)
    assert (result.status, shown(result)) == (3, ["earlier"])
    assert "--only-past" in result.stderr


def test_a_failure_of_the_past_does_not_fail_this_run(github):
    github.add_run().add_artifact("unit-1of2", report_zip(mended=False))
    run = github.add_run()
    run.add_artifact("unit", report_zip(mended=True))
    result = tally(github.env(run), "--workflow ci.yml --branch main --last 1")
    assert (result.status, result.one("summary")["result"]) == (0, "pass")
    assert verdicts(result) == {"mended": "passed"}
