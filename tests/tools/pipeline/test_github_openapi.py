"""The tools' requests and the stand-in's replies, held to GitHub's description of its API."""

import json
import urllib.request

import pytest

import harness
from fetching import add_artifacts, fetch
from github_openapi import departures
from github_reports_standin import GitHubWithReports
from github_standin import REPO, TOKEN
from publishing import judged, publish, verdict_of
from standin import Reply, lose_reply


@pytest.fixture
def github():
    with GitHubWithReports() as server:
        yield server


def test_every_route_is_used_as_described(github):
    """A route that is added to the stand-in needs a use here."""
    add_artifacts(github.add_run(), "test-old")
    run = github.add_run(attempts=3, event="pull_request", head_branch="fix")
    add_artifacts(run, "test-a")
    run.carry_over(run.add_job("test", "failure", uploads=[60]), 2)
    run.add_job("report", None, 3)
    github.add_pull(7, run.fields["head_sha"])
    github.user = {"login": "mona", "type": "User"}
    env = {**github.event("workflow_run", {"workflow_run": run.json()}), "GITHUB_REPOSITORY": REPO}
    records = judged(*(verdict_of(f"a::t{i}", message="boom", file="a.py", line=i + 1)
                       for i in range(60)))
    github.fail("/check-runs", lose_reply, method="POST")
    github.fail("/check-runs", lose_reply, method="PATCH")
    for _ in range(2):
        assert publish(records, "--comment", "--check", "Tests", env=env).status == 0
    assert fetch(run, "--last", 1, "--branch", "main").status == 0
    harness.run("keep-history", "--key", "k", "--restore", "kept", env=github.env(run))
    assert github.unused_routes() == []
    assert departures(github) == []
    made = [reply for _, reply in github.exchanges if reply.status == 201]
    assert [reply.headers["Location"] for reply in made] == [reply.body["url"] for reply in made]
    assert len(made) == 3


@pytest.mark.parametrize("target, body, status, changes, complaint", [
    ("comments", {"body": "a"}, 201, {}, None),
    ("remarks", {"body": "a"}, 201, {}, "no such operation"),
    ("comments?force=1", {"body": "a"}, 201, {}, "no parameter force"),
    ("comments", {"body": "a", "title": "b"}, 201, {}, "'title' was unexpected"),
    ("comments", {}, 201, {}, "'body' is a required"),
    ("comments", {"body": "a"}, 200, {}, "no status 200"),
    ("comments", {"body": "a"}, 201, {"id": "1"}, "reply at /id"),
    ("comments", {"body": "a"}, 201, {"node_id": None}, "reply at /node_id"),
    ("comments", {"body": "a"}, 201, {"user": {"name_": "a"}}, "reply at /user"),
])
def test_a_departure_is_noticed(github, target, body, status, changes, complaint):
    reply = Reply(status, {**github.comment_json(github.add_comment(7, "a", None)), **changes})
    github.route("POST", f"/repos/{REPO}/issues/7/(?:comments|remarks)", lambda request: reply)
    request = urllib.request.Request(f"{github.repo_url}/issues/7/{target}",
                                     json.dumps(body).encode(),
                                     {"Authorization": f"Bearer {TOKEN}"})
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()
    assert [complaint in each for each in departures(github)] == ([True] if complaint else [])
