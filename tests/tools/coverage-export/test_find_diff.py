"""--find-diff gives a pull request's changed lines, whatever the checkout and the API lack."""

import base64
import json
from pathlib import Path

import pytest

import github_openapi
import harness
from coverage_files import lcov
from github_commits_standin import Repository, git, pull_request_event, serve_commits
from github_reports_standin import DENIED
from harness import write
from keeping import PULL_REQUEST
from standin import Standin


def text(*parts):
    return "".join(f"{word} {number}\n" for word, count in parts for number in range(count))


class Pull:
    """It adds lines 21 and 22 to a.c, which are 26 and 27 of the merge; and all of new.c."""

    def __init__(self, folder, extra):
        self.origin = Repository(folder / "octo/widgets")
        self.start = self.origin.commit({"a.c": text(("old", 20))})
        self.origin.commit({"a.c": text(("theirs", 5), ("old", 20))})
        self.head, self.merge = self.origin.pull_request(self.start, {
            "a.c": text(("old", 20), ("mine", 2)), "new.c": "int x;\n", "empty.c": "", **extra})


@pytest.fixture(scope="module")
def pull(tmp_path_factory):
    return Pull(tmp_path_factory.mktemp("server"), {})


def export(github, pull, *args, event="pull_request", mine=(26, 27), **env):
    """Every line has run but for the pull request's last."""
    serve_commits(github, pull.origin.folder)
    run = github.add_run(**PULL_REQUEST, head_sha=pull.head)
    payload = pull_request_event(run, pull.start)
    if event == "workflow_run":
        payload = {"repository": payload["repository"], "workflow_run": run.json()}
    lines = "".join(f"DA:{line},{int(line != mine[1])}\n" for line in range(1, mine[1] + 1))
    write("lcov.info", f"SF:new.c\nDA:1,1\nend_of_record\nSF:a.c\n{lines}end_of_record\n")
    return harness.run("coverage-export", "--find-diff", *args, "lcov.info", env={
        **github.env(run), "GITHUB_EVENT_NAME": event, "GITHUB_SHA": pull.merge,
        "GITHUB_EVENT_PATH": write("event.json", json.dumps(payload)),
        "GITHUB_SERVER_URL": pull.origin.server_url,
        "GITHUB_WORKSPACE": Path("checkout").resolve(), **env})


def changed(result):
    assert result.problems() == [], result
    return round(result.one("coverage-summary")["diff_percent"])


@pytest.mark.parametrize("depth, requests", [(2, 0), (1, 1), (0, 2)])
def test_the_lines_are_those_of_the_merge(github, pull, depth, requests):
    if depth:
        pull.origin.check_out("checkout", depth)
    assert changed(export(github, pull)) == 67
    assert len(github.requests) == requests


def test_where_the_head_is_tested_they_are_the_heads(github, pull):
    pull.origin.check_out("checkout", branch="topic")
    assert changed(export(github, pull, mine=(21, 22))) == 67


@pytest.mark.parametrize("extra", [{f"0/{n}.txt": f"{n}\n" for n in range(300)},
                                   {"new.c": text(("long", 3000))}], ids=["files", "lines"])
def test_past_the_apis_limits_git_fetches_and_leaves_the_checkout_alone(github, tmp_path, extra):
    pull = Pull(tmp_path / "server", extra)
    pull.origin.check_out("checkout")
    Path("scratch").mkdir()
    assert changed(export(github, pull, TMPDIR=Path("scratch").resolve())) == 67
    assert git("checkout", "rev-list", "--all").split() == [pull.merge]
    assert list(Path("scratch").iterdir()) == []
    result = export(github, pull, "--fail-under-diff", 1, GITHUB_SERVER_URL=tmp_path.as_uri())
    assert (result.status, result.problems("error")) == (3, ["no-diff"])
    assert "GitHub's API" in result.stderr and github.token not in result.stderr


@pytest.mark.parametrize("depth", [2, 1], ids=["git", "api"])
def test_a_deleted_package_is_not_missed(github, tmp_path, depth):
    pull = Pull(tmp_path / "server", {})
    pull.start = pull.origin.commit({"maps/b.c": "int b;\n"})
    pull.head, pull.merge = pull.origin.pull_request(pull.start, {"maps/b.c": None})
    pull.origin.check_out("checkout", depth)
    unit = write("unit/lcov.info", lcov("a.c"))
    harness.run("coverage-export", unit, write("maps/lcov.info", lcov("maps/b.c")), "--out", "base",
                env={"GITHUB_WORKSPACE": pull.origin.folder})
    result = export(github, pull, unit, "--base", "base", "--fail-drop", 0)
    assert (result.status, result.problems()) == (0, [])


def test_under_workflow_run_deletions_of_different_files_do_not_clash(github, tmp_path):
    pull = Pull(tmp_path / "server", {})
    pull.start = pull.origin.commit({"mine.c": "int a;\n", "theirs.c": "long b;\n"})
    pull.origin.commit({"theirs.c": None})
    pull.head, pull.merge = pull.origin.pull_request(pull.start, {"mine.c": None})
    assert export(github, pull, event="workflow_run").problems() == []


def test_git_is_given_the_token(github, pull):
    github.fail("/compare/", DENIED)
    with Standin() as server:
        result = export(github, pull, GITHUB_SERVER_URL=server.url, GH_TOKEN="\n")
    login = base64.b64encode(f"x-access-token:{github.token}".encode()).decode()
    assert [(each.path, each.headers["Authorization"]) for each in server.requests] == [
        ("/octo/widgets/info/refs", f"Basic {login}")]
    assert result.problems() == ["no-diff"] and login not in result.stderr


def test_under_workflow_run_the_merge_must_be_named_if_the_base_changed_the_file(github, pull):
    assert changed(export(github, pull, "--tested-commit", pull.merge, event="workflow_run")) == 67
    assert export(github, pull, event="workflow_run").problems("warning") == ["shifted-diff"]


def test_under_workflow_run_other_changes_of_the_base_do_not_matter(github, tmp_path):
    pull = Pull(tmp_path / "server", {})
    pull.origin.commit({"a.c": text(("old", 20)), "b.c": "theirs\n"})
    pull.origin.commit({"a.c": "after the run began\n"}, date="2026-06-01T00:00:00Z")
    assert changed(export(github, pull, event="workflow_run", mine=(21, 22))) == 67


@pytest.mark.slow
def test_its_requests_are_as_github_describes_them(github, pull):
    export(github, pull), export(github, pull, event="workflow_run")
    assert len(github.seen("/compare/")) == 4 and github_openapi.departures(github) == []


def test_without_permission_it_warns_and_gives_no_figure(github, pull):
    github.fail("", DENIED, times=None)
    result = export(github, pull)
    assert (result.status, result.problems("warning")) == (0, ["no-diff"])
    assert "contents: read" in result.stderr
    assert "diff_percent" not in result.one("coverage-summary")


def test_a_push_and_a_run_without_coverage_need_no_diff(github, pull):
    push = export(github, pull, "--fail-under-diff", 100, event="push")
    bare = export(github, pull, "--exclude", "*")
    assert (push.status, push.problems(), bare.problems()) == (0, [], ["no-coverage"])
    assert github.requests == []


def test_a_diff_that_is_given_wins(github, pull):
    write("own.diff", "--- a/a.c\n+++ b/a.c\n@@ -0,0 +1 @@\n+x\n")
    assert changed(export(github, pull, "--diff", "own.diff")) == 100 and github.requests == []
