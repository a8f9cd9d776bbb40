"""What `history` remembers with no further input."""

import json
import re
import sqlite3
from pathlib import Path

import pytest

import harness
from action_steps import run_report, variable
from github_commits_standin import Repository
from harness import write
from keeping import FORK, PULL_REQUEST, junit, lcov, upload
from workflow import Job, add_earlier_run, run_job, use_action


def report(github, files, env=None, run=None, **inputs):
    """The steps of one run, on files of its own; its summary is in summary."""
    run = github.add_run(**(run or {}))
    for name, text in files.items():
        write(f"{run.id}/{name}", text)
    Path(f"{run.id}-temp").mkdir()
    inputs = {"history": "true", "history_days": 36500, "files": run.id, **inputs}
    result, outputs = run_report({
        **github.env(run), "GITHUB_WORKFLOW": "CI", "GITHUB_JOB": "report", **(env or {}),
        "RUNNER_TEMP": Path(f"{run.id}-temp").resolve(),
        **{variable(name): value for name, value in inputs.items()}})
    upload(run, outputs)
    return result, outputs


def timed(seconds):
    return {"cpu.xml": junit(seconds, pay=True)}


@pytest.mark.parametrize("inputs, status", [
    ({}, 1), ({"slower_maxtext": "true"}, 0), ({"slower_exempt_configs": "c*"}, 0),
    ({"slower_exempt_tests": "shop::pay", "slower_total_seconds": 900}, 0),
    ({"slower_ratio": 50, "slower_total_ratio": 50}, 0), ({"slower_ratio": 50}, 1),
    ({"slower_seconds": 900, "slower_total_seconds": 900}, 0),
    ({"duration_baseline": "own.json"}, 0),
    ({"duration_baseline": "own.json", "slower_maxtext": "false"}, 1),
], ids=str)
def test_a_slower_test_is_exempt_only_if_that_is_asked_for(github, inputs, status):
    write("own.json", '{"cpu::shop.pay": 20}')
    always = {"config_from": "cpu", "fail_on": "slower incomplete", "upload_html": "false"}
    assert report(github, timed(20), **always)[0].status == 0
    assert report(github, timed(900), run=PULL_REQUEST, **always, **inputs)[0].status == status


def test_durations_are_kept_for_the_next_plan_and_tests_without_ids_are_no_problem(github):
    unplaced = junit(test_pay=True).replace("shop", "test_shop")
    result, _ = report(github, {"a.xml": unplaced}, history_key="other")
    assert result.status == 0 and "warning" not in result.stderr
    write("shop.py", "")
    report(github, {"a.xml": junit(3, pay=True)})
    report(github, {"a.xml": junit(4, add=True)})
    report(github, {"a.xml": junit(900, add=True)}, expect_reports=2)
    harness.run("keep-history", "--key", "CI/report", "--restore", "kept",
                env=github.env(github.add_run()))
    assert json.loads(Path("kept/durations.json").read_text()) == {
        "shop.py::pay": 3, "shop.py::add": 4}


def test_coverage_reaches_the_history_and_a_base_that_is_given_wins(github):
    _, outputs = report(github, {**timed(1), "lcov.info": lcov(1, 1, 1, 0)})
    kept = Path(outputs["history-path"]).with_name("history.sqlite")
    with sqlite3.connect(kept) as history:
        assert history.execute("SELECT lines, covered FROM facts").fetchall() == [(4, 3)]
    half = {**timed(1), "lcov.info": lcov(1, 1, 0, 0)}
    assert report(github, half, coverage_fail_drop=1,
                  coverage_base=write("base.info", lcov(1, 0, 0, 0)))[0].status == 0
    half["lcov.info"] = lcov(1, 0, 0, 0)
    assert report(github, half, coverage_fail_drop=1)[0].status == 1


def test_a_first_run_with_every_gate_and_an_empty_run_stay_green(github):
    result, _ = report(github, {**timed(1), "lcov.info": lcov(1)}, coverage_fail_drop=0,
                       coverage_fail_under_diff=100, fail_on="new slower incomplete")
    assert result.status == 0, result
    result, _ = report(github, {"a.xml": junit()}, allow_empty="true", history_key="empty")
    assert result.status == 0 and "no case records" not in result.stderr


def test_a_bucket_keeps_it_and_the_report_says_when_it_cannot_be_read(github, s3):
    red = {"a.xml": junit(pay=False, add=True)}
    inputs = {"history": "s3://reports/ci", "fail_on": "new incomplete"}
    _, outputs = report(github, red, s3.env(), **inputs)
    assert (len(s3.objects), "history-cache" in outputs) == (1, False)
    assert report(github, red, s3.env(), PULL_REQUEST, **inputs)[0].status == 0
    result, outputs = report(github, red, {**s3.env(), "AWS_SECRET_ACCESS_KEY": "wrong"},
                             PULL_REQUEST, **inputs)
    assert (result.status, outputs["new"], outputs["complete"]) == (1, "1", "true")
    assert "every red test counts as new" in Path("summary").read_text()


RED = {"junit.xml": junit(pay=False, add=True)}


def under_act(id, files=RED, run=None, inputs=None, **job):
    step = use_action("report", history=True, history_days=36500, fail_on="new incomplete",
                      **(inputs or {}))
    return run_job(Job([step], [("test-unit", files, 1)], run={"id": id, **(run or {})}, **job))


def histories(outcome):
    return {name: made for name, made in outcome.uploads.items() if "history" in name}


def empty_the_cache():
    for entry in Path("cache").glob("*"):
        entry.unlink()


@pytest.mark.slow
def test_a_pull_request_gets_everything_after_a_quiet_week():
    origin = Repository()
    base = origin.commit({"src/a.c": "1\n2\n3\n"})
    under_act(10, {"junit.xml": junit(20, pay=False, add=True), "lcov.info": lcov(1, 1, 1)},
              {"head_sha": base}, origin=origin)
    empty_the_cache()
    head, merge = origin.pull_request(base, {"src/a.c": "1\n2\n3\n4\n"})
    outcome = under_act(20, {"junit.xml": junit(90, pay=False, add=True),
                             "lcov.info": lcov(1, 1, 1, 0)}, {**PULL_REQUEST, "head_sha": head},
                        origin=origin, env={"GITHUB_SHA": merge})
    assert not outcome.failed("report") and histories(outcome) == {}
    summary = outcome.summary("report")
    assert "warning:" not in outcome.log("report")
    assert "20.0s → 1m30s" in summary and "0.0% of 1 changed line" in summary
    assert re.search(r"[-−]25\.0", summary), summary


@pytest.mark.slow
def test_it_is_written_under_workflow_run_and_a_forks_upload_is_ignored():
    green = under_act(10, {"junit.xml": junit(pay=True, add=True)}, triggered=True)
    red = under_act(20, triggered=True)
    assert len(histories(green)) == 1 and list(Path("cache").glob("*")) == []
    assert not under_act(30, run=PULL_REQUEST, triggered=True).failed("report")
    Path("earlier-runs.pickle").unlink()
    add_earlier_run({"id": 11, "event": "workflow_run"}, histories(green))
    add_earlier_run({"id": 21, "event": "pull_request", "head_repository": FORK}, histories(red))
    assert under_act(30, run=PULL_REQUEST, triggered=True).failed("report")


@pytest.mark.slow
def test_files_with_history_need_no_permission():
    write("workspace/junit.xml", RED["junit.xml"])
    local = {"inputs": {"files": "junit.xml"}, "denied": [""]}
    assert histories(under_act(10, **local)) == {}
    outcome = under_act(20, run=PULL_REQUEST, **local)
    assert not outcome.failed("report") and "warning:" not in outcome.log("report")


@pytest.mark.slow
def test_the_history_that_the_first_release_left_in_the_cache_is_taken_over():
    name = "testpipe-history-" + harness.shell("printf CI/report | sha256sum").text[:16]
    Path("cache").mkdir()
    write("junit.xml", RED["junit.xml"])
    harness.shell("merge-junit --config test-unit --run-id 5 --sha abc --branch main junit.xml |"
                  f"flaky-tally --record --history cache/{name}-5-1@{name}.sqlite")
    outcome = under_act(10)
    ((copy, _),) = histories(outcome).values()
    harness.shell("tail -n +2 | tar xz", input=copy)
    with sqlite3.connect("history.sqlite") as history:
        assert sorted(history.execute("SELECT run_id FROM runs")) == [(5,), (10,)]
    assert not outcome.failed("report")


@pytest.mark.slow
def test_the_page_is_uploaded_unless_that_fails_or_is_turned_off():
    steps = [use_action("on", comment=True), use_action("off", upload_html=False),
             {**use_action("failing"), "env": {"UPLOADS_FAIL": "yes"}}]
    outcome = run_job(Job(steps, [("test-unit", {"junit.xml": junit(pay=True)}, 1)],
                          run=PULL_REQUEST))
    ((name, (page, zipped)),) = outcome.uploads.items()
    assert name.endswith(".html") and not zipped and b"pay" in page
    url = outcome.outputs("on")["html-url"]
    (comment,) = [body for method, _, body in outcome.requests if method == "POST"]
    assert "/artifacts/" in url and url in json.loads(comment)["body"]
    assert [url in outcome.summary(step["id"]) for step in steps] == [True, False, False]
    assert not any(outcome.failed(step["id"]) for step in steps)
    assert [len(outcome.commands(step["id"], "warning")) for step in steps] == [0, 0, 1]


@pytest.mark.slow
def test_where_uploads_fail_the_cache_carries_the_history():
    failed = under_act(10, env={"UPLOADS_FAIL": "yes"}, inputs={"upload_html": False})
    (warning,) = failed.commands("report", "warning")
    assert "history was not uploaded" in warning["arg"]
    assert not under_act(20, run=PULL_REQUEST).failed("report")
