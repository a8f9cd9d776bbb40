"""track-flakes against the stand-in."""

import json
import os

import github_openapi
import pytest
from github_issues_standin import GitHubWithIssues
from harness import run, write
from standin import Reply, lose_reply
from tallying import HISTORY, by_name, case, problem, tally
from tracking import Repository, actions, commit, failing, flaking

PERSON = {"login": "ada", "type": "User"}
OPENED = [("opened", 1)]


@pytest.fixture
def github():
    with GitHubWithIssues() as github:
        yield github


@pytest.fixture
def repo(github):
    return Repository(github)


@pytest.fixture
def issue(github, repo):
    """Of a test that flaked in 3 runs of 6, and so is fixed after 5 green ones."""
    assert actions(repo.run("pkpkpk")) == OPENED
    return github.issues[0]


def thrice(repo, cases, *args):
    repo.earlier(cases, cases)
    return repo.run(cases, *args)


def test_an_issue_says_all_that_is_known(github, repo):
    write("CODEOWNERS", "*.py @org/db\n")
    where = {"file": "db/test_t.py", "config": "linux"}
    repo.earlier(*[[case(**where)]] * 4, flaking(**where), flaking(message="refused", **where))
    repo.tally(flaking(**where))
    repo.tallied.stdout = repo.tallied.stdout.replace(
        b'"type":"test",', b'"type":"test","reproduce":"pytest db -k t",')
    result = repo.track()
    (issue,) = github.issues
    assert (issue["title"], issue["labels"]) == ("Flaky test: `pkg.C::t`", ["flaky-test"])
    site = f"https://github.com/{github.repo}"
    for part in ("**Owners:** @org/db\n", "in 2 runs: `timed out`", "in 1 run: `refused`",
                 "flaky in 3 of 7 runs (42.9%)", "**Minutes lost:** 1.5", "`linux`",
                 f"{site}/actions/runs/5)", f"{site}/actions/runs/7)", "\npytest db -k t\n",
                 f"/commit/{commit(2)}), and no later than [`{commit(5)[:7]}`]"):
        assert part in issue["body"]
    assert result.one("test")["issue"] == result.one("issue")["url"] == issue["html_url"]
    passed_on = [{name: value for name, value in each.items() if name != "issue"}
                 for each in result.records if each["type"] != "issue"]
    assert (passed_on, result.status) == (repo.tallied.records, 0)


@pytest.mark.parametrize("letters, hours, args, opens", [
    ("kpk", 1, [], False), ("kpk", 1, ["--min-flakes=2"], True), ("kkkp", 1, [], True),
    ("kkk", 24 * 8, [], False), ("kkk", 24 * 8, ["--days=17"], True),
    ("fpfpfp", 1, [], False), ("kkkffff", 1, [], False), ("kkk-", 1, [], False),
    ("kkkppp", 1, [], False),
])
def test_when_an_issue_is_opened(repo, letters, hours, args, opens):
    assert actions(repo.run(letters, *args, hours=hours)) == OPENED * opens


def test_one_flake_must_be_the_base_branchs_and_a_forks_do_not_count(repo):
    repo.earlier("kkk", branch="topic", event="pull_request")
    assert not actions(repo.run("p"))
    assert actions(repo.run("k")) == OPENED
    os.remove(HISTORY)
    repo.earlier(*[flaking("u")] * 3, fork=True)
    assert ("opened", 2) not in actions(repo.run(flaking("u")))


@pytest.mark.parametrize("origin", [{"branch": "topic"}, {"event": "pull_request"}, {"fork": True},
                                    {"event": "issue_comment"}])
def test_other_runs_only_link_to_issues(github, repo, issue, origin):
    result = repo.run(failing() + failing("u"), **origin)
    assert [test.get("issue") for test in result.of("test")] == [issue["html_url"], None]
    assert len(github.writes()) == 1


def test_an_incomplete_run_and_a_dry_run_change_nothing(github, repo):
    repo.earlier("kkk")
    repo.unrecorded.append(problem("missing-shard", "error"))
    assert repo.run("k").status == 3
    result = repo.run("k", "--dry-run")
    assert (result.one("issue")["dry_run"], github.writes()) == (True, [])
    assert result.stderr == "track-flakes: Would have opened: Flaky test: `pkg.C::t`\n"
    assert repo.track("--dry-run", "--format=text").text == (
        "Would have opened: Flaky test: `pkg.C::t`\n")


def test_records_cannot_make_a_pull_request_the_base_branch(github, repo):
    repo.tally("kkk")
    event = {"pull_request": {"number": 3, "head": {"sha": commit(3), "ref": "main"}}}
    env = {**github.event("pull_request_target", event), "GITHUB_ACTIONS": "true",
           "GITHUB_REPOSITORY": github.repo, "GITHUB_RUN_ID": "3"}
    assert (repo.track(env=env).status, github.writes()) == (0, [])


def test_a_green_pull_request_makes_no_request(github, repo):
    assert (repo.run("p", event="pull_request").status, github.requests) == (0, [])


def test_life_of_an_issue(github, repo, issue):
    assert not actions(repo.track()) and not actions(repo.run("pppp"))
    assert actions(repo.run("p")) == [("closed", 1)]
    assert (issue["state_reason"], repo.list().text) == ("completed", "")
    repo.earlier("k", branch="stale", event="pull_request")
    assert not actions(repo.run("p"))
    assert actions(repo.run("k")) == [("reopened", 1)]
    assert actions(repo.run("k")) == [("updated", 1)]
    assert actions(repo.run("-")) == [("closed", 1)]
    assert "removed from the base branch" in issue["body"]
    assert (len(github.issues), github.comments) == (1, [])


@pytest.mark.slow
def test_requests_and_replies_are_as_github_describes_them(github, repo, issue):
    github.add_issue(issue["title"], issue["body"], issue["user"])
    assert [actions(repo.run(letters)) for letters in ("k", "-", "k")] == [
        [("updated", 1), ("closed", 2)], [("closed", 1)], [("reopened", 1)]]
    assert repo.list().text and github_openapi.departures(github) == []


def test_a_run_without_its_configuration_removes_no_test(repo):
    thrice(repo, flaking(config="gpu"))
    others = [case("u", config="cpu")]
    repo.earlier(*[others] * 8)
    assert not actions(repo.run(others))
    assert actions(repo.run(others)) == [("closed", 1)]


def test_an_issue_outlives_its_history(repo, issue):
    os.remove(HISTORY)
    assert ("closed", 1) not in actions(repo.run("pppp")) and "signature=" in repo.list().text
    assert actions(repo.run("p")) == [("closed", 1)]


def test_a_persons_changes_stay(repo, issue):
    body = f"Mine.\n{issue['body']}\nAlso mine.".replace("\n", "\r\n")
    issue.update(title="The database", labels=["db"], body=body)
    assert not actions(repo.run("p"))
    assert actions(repo.run("k")) == [("updated", 1)]
    assert issue["body"].startswith("Mine.\r\n") and issue["body"].endswith("\r\nAlso mine.")
    assert "4 of 8 runs" in issue["body"]
    issue["body"] = issue["body"].replace("`timed out`", "the usual")
    repo.run("k")
    assert "the usual" in issue["body"] and "4 of 8 runs" in issue["body"]
    assert (issue["title"], issue["labels"]) == ("The database", ["db"])


def test_an_issue_that_was_written_over_is_not_made_again(repo, issue):
    issue["body"] = None
    assert (actions(repo.run("k")), repo.list().text) == ([], "")


@pytest.mark.parametrize("reason, then", [("not_planned", []), ("duplicate", []),
                                          ("completed", [("reopened", 1)])])
def test_a_person_closes_it(github, repo, issue, reason, then):
    github.set_state(issue, "closed", reason)
    assert (actions(repo.run("p")), repo.list().text) == ([], "")
    assert actions(repo.run("k")) == then


def test_a_person_reopens_it(github, repo, issue):
    repo.run("ppppp")
    github.set_state(issue, "open", "reopened")
    assert not actions(repo.run("p"))
    assert actions(repo.run("k" + "p" * 9)) == [("closed", 1)]


WORDS = "ant bee cat dog eel fox gnu".split()


def test_more_than_four_with_one_cause_or_in_one_file_share_an_issue(github, repo):
    cases = [each for word in WORDS[:5] for each in
             flaking(word, "no route", classname=f"net.{word}")
             + flaking(f"t_{word}", word, classname=f"db.{word}", file="db/test_all.py")]
    cases += [each for word in WORDS[:4] for each in flaking(word, "few", classname="pkg.Few")]
    assert thrice(repo, cases).problems() == ["issues-put-off"]
    assert len(github.issues) == 5
    assert actions(repo.track()) == [("opened", 6)]
    assert [each["title"] for each in github.issues[:2]] == [
        "Flaky tests: `db/test_all.py`", "Flaky tests: `no route`"]
    assert len(repo.list().text.splitlines()) == 14


def test_a_shared_issue_releases_its_tests_one_by_one(github, repo):
    thrice(repo, [each for word in WORDS for each in flaking(word)])
    one_left = flaking("ant") + [case(word) for word in WORDS[1:]]
    assert actions(thrice(repo, one_left)) == [("updated", 1)]
    assert [line.split()[0] for line in repo.list().text.splitlines()] == ['"pkg.C::ant"']


def test_the_largest_issues_fit(github, repo):
    long = [each for n in range(60) for each in flaking(f"{n}{'<' * (4000 if n < 2 else 40)}",
                                                        "@" * 500, config="c" * 390)]
    result = thrice(repo, long + [case(f"fine{n}", config="c" * 390) for n in range(60)])
    assert result.problems() == [] and len(repo.list().text.splitlines()) == 60


def test_a_test_that_flakes_with_its_subtest_has_no_issue_of_its_own(repo):
    result = thrice(repo, flaking("TestA", "") + flaking("TestA/b"))
    assert result.one("issue")["tests"] == ["pkg.C::TestA/b"]


def test_a_failure_outside_any_test_has_no_issue(repo):
    result = thrice(repo, flaking(synthetic=True) + flaking("u"))
    assert result.one("issue")["tests"] == ["pkg.C::u"]


def test_a_lost_reply_makes_no_duplicate(github, repo):
    github.fail("/issues", lose_reply, method="POST")
    result = repo.run("kkk")
    assert (result.status, result.problems()) == (0, ["request-failed"])
    assert (actions(repo.track()), len(github.issues)) == ([], 1)


def test_of_two_issues_the_newer_is_closed(github, repo, issue):
    twin = github.add_issue(issue["title"], issue["body"], issue["user"])
    assert (actions(repo.track()), twin["state_reason"]) == ([("closed", 2)], "duplicate")
    assert actions(repo.run("k")) == [("updated", 1)]


@pytest.mark.parametrize("permission", ["read", "none"])
def test_without_permission_it_warns_once_and_the_verdict_stands(github, repo, permission):
    github.permission = permission
    result = thrice(repo, flaking() + flaking("u", "other"))
    assert (result.status, result.problems(), result.one("summary")["result"]) == (
        0, ["no-permission"], "pass")
    repo.tally(failing("v"), "--fail-on=red")
    assert repo.track().status == 1


def test_other_trouble_is_a_warning_too(github, repo):
    repo.tally("kkk")
    assert repo.track(env={"GITHUB_TOKEN": ""}).problems("warning") == ["bad-token"]
    github.fail("/user", Reply(500), times=1)
    assert repo.track("--retries=0").problems("warning") == ["request-failed"]
    os.rename(HISTORY, "kept.db")
    assert repo.track().problems("warning") == ["bad-history"]
    stream = repo.tallied
    repo.tally("kkk")
    repo.tallied = stream
    assert repo.track().problems("warning") == ["unknown-run"]
    assert github.writes() == []
    os.rename("kept.db", HISTORY)
    github.has_push_access = False
    assert "label" in repo.track().one("problem")["message"]


def test_a_persons_token_keeps_that_persons_issues(github, repo):
    github.user = PERSON
    assert (actions(repo.run("kkk")), actions(repo.track())) == (OPENED, [])
    github.user = {"login": "github-actions[bot]", "type": "Bot"}
    assert repo.list().text == "" and repo.list("--account=ada").text


def test_an_apps_token_needs_its_name_and_makes_no_duplicate_without(github, repo):
    github.user = {"login": "helper[bot]", "type": "Bot"}
    assert repo.run("kkk").problems() == repo.track().problems() == ["wrong-account"]
    assert actions(repo.run("k", "--account=helper[bot]")) == [("updated", 1)]
    assert len(github.issues) == 1


def test_a_look_alike_counts_for_nothing(github, repo, issue):
    github.issues.clear()
    github.add_issue(issue["title"], issue["body"], PERSON, ["flaky-test"])
    github.add_issue(issue["title"], issue["body"], issue["user"], pull_request={})
    assert repo.list().text == ""
    assert actions(repo.track()) == [("opened", 3)]


def is_red(repo, cases):
    return [test["red"] for test in tally(cases, repo.quarantine()).of("test")]


def test_an_issue_excuses_only_the_failures_that_it_records(repo):
    thrice(repo, flaking(message="timed out after 3s", config="linux"))
    known = failing(message="timed out after 12s", config="linux")
    result = tally(known, repo.quarantine())
    assert (by_name(result)["t"]["link"], result.one("summary")["result"]) == (
        repo.github.issues[0]["html_url"], "pass")
    regression = failing(message="TypeError", config="linux")
    assert is_red(repo, regression) == is_red(repo, failing(config="mac")) == [True]
    repo.run(regression)
    assert (is_red(repo, regression), is_red(repo, known)) == ([True], [False])


def test_each_error_is_excused_only_where_it_has_flaked(repo):
    thrice(repo, flaking(message="timed out", config="linux")
           + flaking(message="no file", config="mac"))
    assert [is_red(repo, failing(message=message, config=config))
            for message in ("timed out", "no file") for config in ("linux", "mac")] == [
        [False], [True], [True], [False]]


def test_another_branchs_flake_widens_no_quarantine(repo, issue):
    repo.earlier(flaking(message="KeyError"), branch="topic", event="pull_request")
    repo.run("p")
    assert is_red(repo, failing(message="KeyError")) == [True]
    assert "`KeyError` (only on other branches, so not excused)" in issue["body"]
    repo.run(flaking(message="KeyError"))
    assert is_red(repo, failing(message="KeyError")) == [False]


@pytest.mark.parametrize("theirs", [[case("u")], [case(config="mac")], flaking(config="mac")])
def test_another_workflows_history_leaves_an_issue_alone(github, repo, theirs):
    repo.earlier(*[theirs] * 12)
    their_runs, repo.unrecorded = repo.unrecorded, []
    thrice(repo, flaking(config="linux"))
    os.remove(HISTORY)
    repo.unrecorded = their_runs
    assert (repo.run(theirs).problems(), len(github.writes())) == ([], 1)


def test_a_young_history_is_slow_to_call_a_test_removed(repo, issue):
    os.remove(HISTORY)
    assert ("closed", 1) not in actions(repo.run("-" * 9))
    assert actions(repo.run("-")) == [("closed", 1)]


def test_flakes_that_a_retry_mended_do_not_explain_failed_runs(repo):
    repo.run("pkkkkkkkkk")
    repo.run("ff")
    assert is_red(repo, failing()) == [False]
    repo.run("f")
    assert is_red(repo, failing()) == [True]


def test_passes_in_another_configuration_do_not_hide_that_it_is_broken(repo):
    thrice(repo, flaking(config="gpu"))
    repo.earlier(*[failing(config="gpu"), [case(config="cpu")]] * 2)
    repo.run(failing(config="gpu"))
    assert is_red(repo, failing(config="gpu")) == [True]


def subtests(*errors):
    return "\n\n".join(f"Subtest: (n={n})\n>   check(n)\nE   {error}\nE   more\n\nt.py:3: in t"
                       for n, error in enumerate(errors))


@pytest.mark.parametrize("trace", [
    lambda error: subtests("Failure: no", error, "Failure: no"),
    lambda error: f"{error}\n\nThe above exception was the direct cause of the following "
                  "exception:\n\nFailure: no",
    lambda error: f"Failure: no\n\tat a.B.c(B.java:1)\nCaused by: {error}\n\t... 3 more",
], ids=["subtests", "python", "java"])
def test_an_error_behind_the_first_is_not_excused(repo, trace):
    thrice(repo, flaking(message="Failure: no", details=trace("Timeout: 3s")))
    assert [is_red(repo, failing(message="Failure: no", details=trace(error)))
            for error in ("Timeout: 12s", "KeyError: 'a'")] == [[False], [True]]


def test_it_is_one_error_however_many_subtests_have_it(repo):
    thrice(repo, flaking(message="Timeout: 3s", details=subtests("Timeout: 3s")))
    twice = subtests("Timeout: 4s", "Timeout: 15s")
    assert is_red(repo, failing(message="Timeout: 4s", details=twice)) == [False]


def test_a_test_that_fails_every_run_is_not_quarantined(repo, issue):
    repo.run("pff")
    assert is_red(repo, failing()) == [False]
    repo.run("ffff")
    assert is_red(repo, failing()) == [True] and "broken" in issue["body"]
    repo.run("p")
    assert is_red(repo, failing()) == [False]


@pytest.mark.parametrize("name", [
    "a*", "###[x]\x9b\x7f",
    'says "x" \\ y # z config=a', "two\nlines", "--> @all <!-- /testpipe-flake -->",
    "\n<!-- testpipe-flake v1 {} -->\n``` #1 é"])
def test_any_name_is_tracked(github, repo, name):
    assert actions(thrice(repo, flaking(name, name))) == OPENED
    assert not actions(repo.track())
    assert is_red(repo, failing(name, name)) == [False]
    assert is_red(repo, failing("ab", "ab")) == [True]
    hidden = github.issues[0]["body"].partition("\n")[0]
    state = hidden.removeprefix("<!-- testpipe-flake v1 ").removesuffix(" -->")
    assert json.loads(state)["tests"][0]["id"] == f"pkg.C::{name}" and not set("<>@") & set(state)


def test_a_list_that_cannot_be_read_is_empty_and_an_error(github, repo, issue):
    github.permission = "none"
    result = repo.list()
    assert (result.status, result.text) == (3, "") and "issues: read" in result.stderr


@pytest.mark.parametrize("args", [[], ["--list"], ["--list", "--repo=a/b", "--history=h"],
                                  ["--history=h", "--repo=../x"]])
def test_wrong_usage(github, args):
    assert run("track-flakes", *args, env=github.env()).status == 2
