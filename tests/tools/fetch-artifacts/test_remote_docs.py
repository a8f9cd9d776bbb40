"""The examples that need a server, run against the stand-ins."""

import gzip

import pytest

import harness
import manual
from fetching import add_artifacts, add_example_run, report_zip, shown, verdicts
from github_standin import REPO


def example(page, words):
    (command,) = (each for each in manual.fences(manual.page(page), "sh") if words in each)
    return command


@pytest.fixture
def run(github):
    return add_example_run(github)


def test_a_run_is_judged_by_its_url(github, run):
    result = harness.shell(example("fetch-artifacts", "https://"), env=github.env())
    summary = result.one("summary")
    assert (result.status, summary["tests"], summary["failed"], summary["flaky"]) == (0, 14, 1, 2)


def test_the_first_attempt_is_listed(github, run):
    result = harness.shell(example("fetch-artifacts", "--list"), env=github.env())
    assert shown(result, "attempt", "path") == [
        (f"test-{zone}-{shard}of2", 1, None) for zone in ("tokyo", "utc") for shard in (1, 2)]


def test_a_bucket_adds_its_reports(github, run, s3):
    s3.objects[f"{REPO}/{run.id}/1/gpu.zip"] = report_zip(on_gpu=True)
    result = harness.shell(example("fetch-artifacts", "--s3"), env={**github.env(run), **s3.env()})
    assert (result.status, result.one("summary")["tests"]) == (0, 15)
    assert verdicts(result)["on_gpu"] == "passed"


def test_earlier_runs_come_along(github, run):
    judged = github.add_run()
    add_artifacts(judged, "today")
    result = harness.shell(example("fetch-artifacts", "--last"), env=github.env(judged))
    assert (result.status, verdicts(result)) == (0, {"today": "passed"})
    assert {each["run_id"] for each in result.of("report") if each.get("past")} == {run.id}


def test_cases_are_stored_on_their_way_to_the_verdicts(github, run, s3):
    result = harness.shell(example("upload-records", "s3://"), env={**github.env(run), **s3.env()})
    rows = gzip.decompress(s3.objects[f"cases/{REPO}/{run.id}.jsonl.gz"]).splitlines()
    assert (result.status, result.one("summary")["flaky"]) == (0, 2)
    assert len(rows) == result.one("summary")["cases"]
