"""The whole report job, which uses every library, with a real S3 server."""

import gzip
import json
from pathlib import Path

import pytest

import harness
from fetching import report_zip, saved
from github_reports_standin import GitHubWithReports
from github_standin import REPO, REPO_ID
from seaweed import seaweed

pytestmark = pytest.mark.slow

JOB = """fetch-artifacts | unzip-reports | merge-junit |
    flaky-tally --history history.db --record >run.jsonl"""


@pytest.fixture
def github():
    with GitHubWithReports() as server:
        yield server


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with seaweed(tmp_path_factory.mktemp("seaweed")) as variables:
        yield variables


def succeed(script, env):
    result = harness.shell(script, env=env)
    assert result.status == 0, result
    return result


def test_a_run_is_fetched_recorded_commented_on_once_and_uploaded(github, store):
    earlier = github.add_run(attempts=2)
    earlier.add_artifact("test-results", report_zip(steady=True, shaky=False), attempt=1)
    earlier.add_artifact("test-results", report_zip(steady=True, shaky=True), attempt=2)
    succeed(JOB, github.env(earlier))

    run = github.add_run(event="pull_request", head_branch="fix")
    run.add_artifact("test-results", report_zip(steady=True, shaky=False))
    repo = {"id": REPO_ID, "full_name": REPO}
    head = {"sha": run.fields["head_sha"], "ref": "fix", "repo": repo}
    event = {"pull_request": {"number": 7, "head": head, "base": {"repo": repo}}}
    env = {**github.event("pull_request", event), **github.env(run), **store}
    succeed(JOB, env)
    records = [json.loads(line) for line in Path("run.jsonl").read_text().splitlines()]
    assert [each for each in records if each["type"] == "problem"] == []

    (flake,) = succeed("flaky-tally --history history.db --top 9", env).records
    assert (flake["id"], flake["flaky_runs"], flake["runs"]) == ("pkg.T::shaky", 1, 2)

    succeed("publish-report --comment --check tests run.jsonl", env)
    (comment,) = github.comments
    assert "known flake" in comment["body"].lower() and len(github.checks) == 1

    succeed("upload-records --retries 8 --type test 's3://reports/{run_id}/tests.jsonl.gz' "
            "run.jsonl", env)
    fetched = succeed(f"fetch-artifacts --no-github --s3 s3://reports/{run.id}/", env)
    stored = map(json.loads, gzip.decompress(saved(fetched.one("artifact"))).splitlines())
    assert {each["name"]: each["verdict"] for each in stored} == {"steady": "passed",
                                                                  "shaky": "failed"}


@pytest.mark.parametrize("folder, key", [("up", "a/../b"), ("here", "a/./b"), ("empty", "a//b")])
def test_a_key_that_is_no_plain_path_is_signed_as_it_is_sent(store, folder, key):
    """SeaweedFS tidies the key after checking the signature. The stand-in's tests see it kept."""
    harness.write("run.jsonl", harness.stream({"type": "test", "id": key}))
    succeed(f"upload-records --retries 8 --type test s3://reports/{folder}/{key} run.jsonl", store)
    fetched = succeed(f"fetch-artifacts --no-github --s3 s3://reports/{folder}/", store)
    assert json.loads(gzip.decompress(saved(fetched.one("artifact")))) == {"id": key}
