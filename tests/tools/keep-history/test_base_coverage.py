"""Which commit's coverage a pull request is compared with."""

import json
import re

import pytest

from github_commits_standin import Repository, pull_request_event, serve_commits
from harness import write
from keeping import PULL_REQUEST, Step, lcov
from standin import Reply


@pytest.fixture
def origin(github):
    origin = Repository()
    serve_commits(github, origin.folder)
    return origin


def push(github, origin, **play):
    sha = origin.commit({})
    return sha, Step(github, head_sha=sha).play(coverage=lcov(1), **play)


def open_pull(github, origin, *options, **env):
    """The event's own base is out of date, as it may be."""
    first = origin.tip("main")
    head, merge = origin.pull_request(first, {"a": "mine"})
    step = Step(github, *options, **PULL_REQUEST, head_sha=head, env={"GITHUB_SHA": merge, **env})
    write(step.env["GITHUB_EVENT_PATH"], json.dumps(pull_request_event(step.run, "0" * 40)))
    return step


def compared(step):
    result = step.restore("--base-coverage")
    note = (step.kept / "coverage/coverage-meta.txt").read_text()
    return re.search("^sha=(.*)", note, re.M)[1], [each["message"] for each in result.of("problem")]


def test_it_is_the_one_that_it_was_merged_with_though_the_branch_moved_on(github, origin):
    push(github, origin)
    base, kept = push(github, origin)
    pull = open_pull(github, origin)
    assert compared(pull) == (base, [])
    later, _ = push(github, origin)
    assert compared(pull) == (base, []) and len(pull.remembered()) == 3
    github.fail(f"/{kept.artifact['id']}/zip", Reply(500), times=None)
    commit, (said,) = compared(pull)
    assert commit == later and later[:7] in said and "500" in said


def test_a_bucket_has_it_too(github, s3, origin):
    bucket, base = ("--s3", "s3://reports"), origin.commit({})
    pull = open_pull(github, origin, *bucket, **s3.env())
    for sha in base, origin.commit({}):
        Step(github, *bucket, head_sha=sha, env=s3.env()).play(coverage=lcov(1))
    assert compared(pull) == (base, [])


def test_else_it_is_the_nearest_ancestor_and_says_so(github, origin):
    push(github, origin)
    nearest, _ = push(github, origin)
    base, _ = push(github, origin, merge="--expect-reports 2")
    pull = open_pull(github, origin)
    push(github, origin)
    commit, (said,) = compared(pull)
    assert commit == nearest and nearest[:7] in said and base[:7] in said


def test_a_base_that_is_older_than_all_gets_the_earliest(github, origin):
    origin.commit({})
    pull = open_pull(github, origin)
    earliest, _ = push(github, origin)
    push(github, origin)
    commit, said = compared(pull)
    assert (commit, len(said)) == (earliest, 1)


def test_where_the_base_is_unknown_it_is_the_latest_and_says_so(github, origin):
    latest, _ = push(github, origin)
    github.fail("/commits", Reply(403, {"message": "Resource not accessible"}), times=None)
    commit, (said,) = compared(open_pull(github, origin))
    assert commit == latest and "base is unknown" in said


def test_a_push_is_compared_only_on_the_base_branch(github, origin):
    latest, _ = push(github, origin)
    topic = Step(github, head_branch="topic")
    topic.restore("--base-coverage")
    assert compared(Step(github)) == (latest, []) and not (topic.kept / "coverage").exists()
