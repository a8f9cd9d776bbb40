"""publish-report --comment and --check."""

from pathlib import Path

import pytest

from github_reports_standin import DENIED, GitHubWithReports
from github_standin import REPO, REPO_ID, TOKEN
from harness import run, stream
from publishing import (HOSTILE, SHA, commands, judged, of_every_kind, outputs, problem, publish,
                        rendered, report, texts, verdict_of)
from standin import Reply, hang_up, lose_reply, stall

GREEN = judged(verdict_of("a::ok", "passed"))
RED = judged(verdict_of("a::bad", message="boom", file="a.py", line=3))
HEAD = "abcdef0123" * 4
OWN = {"id": REPO_ID, "full_name": REPO}
FORK = {"id": 1, "full_name": "stranger/widgets"}
PERSON = {"login": "mona", "type": "User"}


@pytest.fixture
def github():
    with GitHubWithReports() as server:
        yield server


def on_pull_request(github, sha=HEAD, repo=OWN, **env):
    return {**github.event("pull_request", {"pull_request": {
        "number": 7, "head": {"sha": sha, "ref": "fix", "repo": repo}, "base": {"repo": OWN}}}),
        **env}


def on_workflow_run(github, repo=FORK, pull_requests=()):
    return github.event("workflow_run", {"workflow_run": {
        "id": 55, "head_sha": HEAD, "head_branch": "fix", "event": "pull_request",
        "repository": OWN, "head_repository": repo, "pull_requests": pull_requests}})


def failures(count):
    return judged(*(verdict_of(f"a::t{i}", message=f"é {i} " * 20, file="a.py", line=i + 1)
                    for i in range(count)))


def headlines(github):
    return [(each["number"], each["body"].splitlines()[1]) for each in github.comments]


def test_one_comment_is_kept_up_to_date_however_many_others_there_are(github):
    for i in range(120):
        github.add_comment(7, f"remark {i}", PERSON)
    assert publish(RED, "--comment", env=on_pull_request(github)).status == 0
    assert github.comments[-1]["body"].partition("\n")[2] == Path("summary.md").read_text()
    assert publish(GREEN, "--comment", env=on_pull_request(github)).status == 0
    (comment,) = github.comments[120:]
    assert texts(rendered(comment["body"]), "h2") == ["✅ 1 test passed"]


def test_the_marker_of_a_comment_never_changes(github):
    publish(GREEN, "--comment", env=on_pull_request(github))
    assert github.comments[0]["body"].startswith(
        "<!-- testpipe-report v1 key=3312c51ea2b7c700 run=9912345678 commit=96e48a3e7a03ae86 -->\n")


def test_each_title_has_a_comment_of_its_own(github):
    for title, records in (("GPU", GREEN), ("CPU -->", GREEN), ("GPU", RED)):
        publish(records, "--comment", "--title", title, env=on_pull_request(github))
    assert headlines(github) == [(7, "## ❌ GPU: 1 test failed"),
                                 (7, "## ✅ CPU `-->`: 1 test passed")]


@pytest.mark.parametrize("owner", [None, PERSON, {"login": "reports[bot]", "type": "Bot"}])
def test_a_copy_of_the_marker_in_a_strangers_comment_is_left_alone(github, owner):
    github.user = owner or github.user
    publish(RED, "--comment", env=on_pull_request(github))
    github.comments[0]["user"] = {"login": "stranger", "type": "User"}
    for _ in range(2):
        publish(GREEN, "--comment", env=on_pull_request(github))
    assert headlines(github) == [(7, "## ❌ 1 test failed"), (7, "## ✅ 1 test passed")]


def test_a_slow_run_of_an_earlier_commit_does_not_replace_a_later_report(github):
    publish(RED, "--comment", env=on_pull_request(github, GITHUB_RUN_ID=20))
    late = publish(GREEN, "--comment", env=on_pull_request(github, SHA, GITHUB_RUN_ID=19))
    assert (late.status, headlines(github)) == (0, [(7, "## ❌ 1 test failed")])
    assert "later commit" in late.stderr
    publish(GREEN, "--comment", env=on_pull_request(github, GITHUB_RUN_ID=19))
    assert headlines(github) == [(7, "## ✅ 1 test passed")]


def test_a_comment_that_was_just_deleted_is_made_again(github):
    def deleted(request, proceed):
        github.comments.clear()
        return Reply(404, {"message": "Not Found"})

    publish(RED, "--comment", env=on_pull_request(github))
    github.fail("/comments", deleted, method="PATCH")
    assert publish(GREEN, "--comment", env=on_pull_request(github)).status == 0
    assert headlines(github) == [(7, "## ✅ 1 test passed")]


@pytest.mark.parametrize("branch", ["fix", "renamed"])
def test_a_forks_pull_request_is_found_by_its_repository_and_commit(github, branch):
    github.add_pull(1, HEAD, "copycat/widgets")
    for number in range(2, 150):
        github.add_pull(number, SHA, FORK["full_name"])
    github.add_pull(150, HEAD, FORK["full_name"], branch)
    assert publish(RED, "--comment", "--check", "Tests", env=on_workflow_run(github)).status == 0
    assert headlines(github) == [(150, "## ❌ 1 test failed")]
    assert f"/blob/{HEAD}/a.py#L3" in github.comments[0]["body"]
    assert github.checks[0]["head_sha"] == HEAD
    assert github.checks[0]["details_url"].endswith("/actions/runs/55")


def test_a_workflow_run_may_name_its_pull_request_beside_those_of_other_repositories(github):
    named = [{"number": number, "head": {"sha": HEAD}, "base": {"repo": repo}}
             for number, repo in ((3, FORK), (4, OWN))]
    publish(RED, "--comment", env=on_workflow_run(github, OWN, named))
    assert [each["number"] for each in github.comments] == [4]


def test_records_cannot_steer_the_token_to_another_commit(github):
    github.add_pull(1, SHA)
    github.add_pull(2, HEAD, FORK["full_name"])
    forged = judged(report("c", repo="octo/secrets", run_id=55, sha=SHA, branch="fix"))
    publish(forged, "--comment", "--check", "Tests", env=on_workflow_run(github))
    assert [each["number"] for each in github.comments] == [2]
    assert [each["head_sha"] for each in github.checks] == [HEAD]


def test_a_push_comments_on_its_pull_request_and_is_content_without_one(github):
    env = {**github.env(), "GITHUB_REF": "refs/heads/fix"}
    alone = publish(RED, "--comment", env=env)
    assert (alone.status, github.comments, len(github.requests)) == (0, [], 1)
    assert "no open pull request" in alone.stderr
    github.add_pull(9, SHA)
    publish(RED, "--comment", env=env)
    assert [each["number"] for each in github.comments] == [9]


def test_a_comment_on_a_pull_request_is_answered_there(github):
    env = github.event("issue_comment", {"issue": {"number": 8, "pull_request": {}}})
    publish(RED, "--comment", env=env)
    assert [each["number"] for each in github.comments] == [8]


def test_outside_a_workflow_the_records_say_where(github):
    github.add_pull(9, HEAD)
    records = judged(report("c", repo=REPO, run_id=5, sha=HEAD, branch="fix"))
    run("publish-report", "--comment", "--check", "Tests", input=records, env=github.env())
    assert (github.comments[0]["number"], github.checks[0]["head_sha"]) == (9, HEAD)


@pytest.mark.parametrize("env, remedy", [({"GITHUB_REPOSITORY": "a/../b"}, "GITHUB_REPOSITORY"),
                                         ({"GITHUB_SHA": ""}, "GITHUB_SHA")])
def test_a_check_needs_a_repository_and_a_commit(github, env, remedy):
    result = publish(GREEN, "--check", "Tests", env={**github.env(), **env})
    assert (result.status, github.requests) == (3, [])
    assert remedy in result.stderr


@pytest.mark.parametrize("count, batches", [(0, [0]), (50, [50]), (123, [50, 50, 23])])
def test_a_check_gets_every_annotation_fifty_a_request(github, count, batches):
    assert publish(failures(count), "--check", "Tests", env=on_pull_request(github)).status == 0
    (check,) = github.checks
    assert (check["name"], check["head_sha"], check["status"]) == ("Tests", HEAD, "completed")
    sent = github.seen("/check-runs")
    assert [len(each.json["output"]["annotations"]) for each in sent] == batches
    assert sorted((each["start_line"], each["title"]) for each in check["output"]["annotations"]
                  ) == [(i + 1, f"a::t{i}") for i in range(count)]


def test_a_check_has_all_levels_and_a_path_for_each_annotation(github):
    publish(judged(*of_every_kind()), "--check", "Tests", env=github.env())
    placed = {each["title"]: (each["annotation_level"], each["path"], each["end_line"])
              for each in reversed(github.checks[0]["output"]["annotations"])}
    assert placed["Missing evidence"] == ("failure", ".github", 1)
    assert placed["a::wobbly"] == ("warning", "src/a.py", 4)
    assert placed["Not covered"] == ("notice", "src/a.py", 5)


@pytest.mark.parametrize("records, conclusion", [
    (GREEN, "success"), (judged(verdict_of("a", "flaky")), "success"), (RED, "failure"),
    (judged(verdict_of("a", "passed"), problem("gone")), "failure"), (stream(), "failure"),
    (judged(verdict_of("a", "passed"), {"type": "gate", "name": "flaky"}), "failure"),
    (judged(verdict_of("a", "skipped")), "neutral"),
], ids=["pass", "flaky", "fail", "incomplete", "no-summary", "gate", "all-skipped"])
def test_a_checks_conclusion(github, records, conclusion):
    publish(records, "--check", "Tests", env=github.env())
    assert github.checks[0]["conclusion"] == conclusion


def test_a_huge_run_fits_githubs_limits_and_says_what_is_left_out(github):
    result = publish(failures(10_020), "--comment", "--check", "T", env=on_pull_request(github))
    output = github.checks[0]["output"]
    assert (result.status, len(output["annotations"])) == (0, 10_000)
    assert "20 more annotations" in output["text"]
    for markdown in (github.comments[0]["body"], output["summary"]):
        assert any("Left out" in each for each in texts(rendered(markdown), "em"))


@pytest.mark.parametrize("fault", [lose_reply, hang_up, Reply(502)])
def test_nothing_is_made_twice_or_lost_when_a_request_fails(github, fault):
    for path, method in (("/comments", "POST"), ("/check-runs", "POST"), ("/check-runs", "PATCH")):
        github.fail(path, fault, method=method)
    result = publish(failures(120), "--comment", "--check", "A & b", env=on_pull_request(github))
    assert (result.status, len(github.comments), len(github.checks)) == (0, 1, 1)
    assert sorted(each["start_line"] for each in github.checks[0]["output"]["annotations"]
                  ) == list(range(1, 121))


def test_a_read_only_token_gives_warnings_and_the_rest_appears(github):
    github.fail("", DENIED, times=None, method="POST")
    result = publish(RED, "--comment", "--check", "Tests", env=on_pull_request(github, repo=FORK))
    assert (result.status, result.stderr.count("warning: cannot publish")) == (0, 2)
    for remedy in ("pull-requests: write", "checks: write", "workflow_run"):
        assert remedy in result.stderr
    assert [each.name for each in commands(result.text)] == ["error", "warning", "warning"]
    assert (outputs()["result"], texts(rendered(), "h2")) == ("fail", ["❌ 1 test failed"])


def test_no_token_gives_a_warning(github):
    result = publish(GREEN, "--comment", "--format", "json",
                     env=on_pull_request(github, GITHUB_TOKEN=""))
    assert (result.status, result.problems("warning"), github.requests) == (0, ["no-token"], [])


@pytest.mark.parametrize("option", ["--comment", "--check=Tests"])
@pytest.mark.parametrize("method", [None, "POST"])
def test_a_server_that_stays_down_is_an_error_that_leaves_the_result_alone(github, option, method):
    github.fail("", Reply(500, {"message": f"{TOKEN}\n::error::x"}), times=None, method=method)
    result = publish(GREEN, option, env=on_pull_request(github))
    assert (result.status, outputs()["result"]) == (3, "pass")
    assert "500" in result.stderr and TOKEN not in result.stderr + result.text
    assert not commands(result.stderr)
    assert len(github.seen(method="POST")) <= 3


def test_a_check_that_breaks_off_says_how_far_it_got(github):
    github.fail("", Reply(422, {"message": "Validation Failed"}), method="PATCH")
    result = publish(failures(60), "--check", "Tests", env=github.env())
    assert result.status == 3 and "only 50 of its 60 annotations" in result.stderr


def test_a_server_that_stalls_is_given_up(github):
    github.fail("", stall, times=None)
    result = publish(RED, "--comment", "--timeout=1", "--retries=0", env=on_pull_request(github))
    assert (result.status, outputs()["result"]) == (3, "fail")


def test_hostile_texts_give_the_comment_and_check_the_same_inert_summary(github):
    tests = [verdict_of(text, message=text, file=text, line=2**40) for text in HOSTILE]
    result = publish(judged(*tests), "--comment", "--check", "T", env=on_pull_request(github))
    summary = Path("summary.md").read_text()
    assert result.status == 0
    assert github.comments[0]["body"].partition("\n")[2] == summary
    assert github.checks[0]["output"]["summary"] == summary
    assert len(github.checks[0]["output"]["annotations"]) == len(HOSTILE)
