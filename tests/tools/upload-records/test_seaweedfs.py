"""upload-records, fetch-artifacts and keep-history against a real S3 server."""

import gzip
import json

import pytest

import harness
from fetching import junit, saved, shown, tally, verdicts
from keeping import Step
from s3_standin import AWKWARD_NAMES
from seaweed import put, seaweed

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    with seaweed(tmp_path_factory.mktemp("seaweed")) as variables:
        yield variables


def upload(env, url, name):
    records = harness.stream({"type": "test", "id": name})
    return harness.run("upload-records", "--retries", 8, "--type", "test", url, input=records,
                       env=env)


def fetch(env, url, *args):
    return harness.run("fetch-artifacts", "--no-github", "--s3", url, *args, env=env)


def test_what_is_uploaded_comes_back(env):
    for name in AWKWARD_NAMES:
        assert upload(env, f"s3://reports/a b+c/{name}", name).status == 0
    result = fetch(env, "s3://reports/a b+c/")
    assert (result.status, shown(result)) == (0, sorted(AWKWARD_NAMES))
    for artifact in result.of("artifact"):
        assert json.loads(gzip.decompress(saved(artifact))) == {"id": artifact["name"]}


def test_the_pipeline_reads_the_attempts_of_a_run(env):
    reports = {"7/1/unit-1of2.xml": junit(steady=True), "7/1/unit-2of2.xml": junit(shaky=False),
               "7/2/unit-2of2.xml": junit(shaky=True), "70/1/unit-1of2.xml": junit(other=False)}
    for key, report in reports.items():
        put(env, f"/reports/o/r/{key}", report.encode())
    prefix = "s3://reports/{repo}/{run_id}/{attempt}"
    result = tally(env, f"--no-github --repo o/r --run 7 --s3 '{prefix}'")
    assert (result.status, verdicts(result)) == (0, {"steady": "passed", "shaky": "flaky"})


def test_a_listing_of_several_pages(env):
    names = [f"{number:04} +.zip" for number in range(1005)]
    for name in names:
        put(env, f"/reports/pages/{name}", b"")
    assert shown(fetch(env, "s3://reports/pages/", "--list")) == names


def test_a_wrong_secret_is_refused(env):
    wrong = {**env, "AWS_SECRET_ACCESS_KEY": "wrong"}
    for result in upload(wrong, "s3://reports/refused", "a"), fetch(wrong, "s3://reports"):
        assert result.status == 3 and "check AWS_SECRET_ACCESS_KEY" in result.stderr


def test_a_history_is_carried(env, github):
    steps = [Step(github, "--retries", 8, "--s3", "s3://reports/kept+é", env=env).play()
             for _ in range(3)]
    assert steps[-1].remembered() == [step.run.id for step in steps]
