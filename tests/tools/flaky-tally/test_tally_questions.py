"""flaky-tally --show and --top."""

from types import SimpleNamespace

import pytest
from github_standin import FIRST_START
from harness import run, write
from tallying import HISTORY, case, pick
from tracking import Repository, commit, day, failing, flaking


@pytest.fixture
def repo():
    return Repository(SimpleNamespace(repo="acme/app", now=FIRST_START + 3600))


def ask(*args):
    return run("flaky-tally", "--history", HISTORY, *args)


def test_a_story(repo):
    write("CODEOWNERS", "/db/ @org/db\n")
    write("db/test_a.py", "def test_t(): pass\n")
    where = {"name": "test_t", "classname": "db.test_a"}
    repo.earlier(*[[case(seconds=2, **where)]] * 5, flaking(config="mac", **where),
                 failing(message="TypeError", **where), flaking(config="linux", **where), hours=24)
    repo.earlier(flaking(message="made up", **where), fork=True)
    repo.tally([case(seconds=2, **where)])
    story = ask("--show", "db/test_a.py::test_t").one("story")
    assert [pick(each, "message", "runs", "flaky_runs", "configs") for each in story["errors"]] == [
        ("timed out", 2, 2, ["linux", "mac"]), ("TypeError", 1, 0, None)]
    signatures = [each["signature"] for each in story["errors"]]
    assert ask("--show", "*_t", "--format=text").text == f"""\
db.test_a::test_t
  Owners  @org/db
  Runs    9: 2 flaky, 1 failed; green for the last 1
  Flakes  first on {day(6)}, last on {day(8)}
  Began   probably after {commit(3)[:7]}, and no later than {commit(6)[:7]}
  Time    2.0s to pass; 1m00s lost to flakes
  Error   timed out
          2 runs, 2 flaky; in linux, mac; signature={signatures[0]}
  Error   TypeError
          1 run, 0 flaky; signature={signatures[1]}
"""
    top = ask("--top=1").one("test")
    assert pick(top, "message", "owners", "last_flake") == (
        "timed out", ["@org/db"], story["last_flake"])
    assert ask("--top=1", "--format=text").text.endswith(f"{day(8)}  @org/db  timed out\n")


def test_a_slow_skip_is_no_part_of_the_time_to_pass(repo):
    repo.tally([case(seconds=2, config="linux"), case(status="skipped", seconds=9, config="mac")])
    assert ask("--show=pkg.C::t").one("story")["seconds"] == 2


@pytest.mark.parametrize("letters, after, by", [("kpk", None, 1), ("p-pkpk", 2, 4),
                                                ("pppkpppk", None, 4), ("ppp", None, None)])
def test_where_a_flake_began(repo, letters, after, by):
    repo.tally(letters)
    assert pick(ask("--show=pkg.C::t").one("story"), "began_after", "began_by") == (
        after and commit(after), by and commit(by))


def test_a_glob_and_a_name_that_is_unknown(repo):
    assert ask("--show=*").problems("error") == ["bad-history"]
    repo.tally("k")
    assert [each["id"] for each in ask("--show=pkg.*").of("story")] == ["pkg.C::other", "pkg.C::t"]
    result = ask("--show=t")
    assert (result.status, result.problems()) == (3, ["missing-test"])
    assert ask("--show=t", "--record").status == ask("--show=t", "--top=1").status == 2


@pytest.mark.parametrize("letters, branch, breaks", [
    ("pfpffpfp", "main", 3), ("pfffffpfp", "main", None), ("pfpfpfp", "topic", None),
    ("pfpfpfk", "main", None), ("pfpfpf" + "p" * 49, "main", None)])
def test_tests_that_keep_flipping_are_suspected(repo, letters, branch, breaks):
    repo.tally(letters, branch=branch)
    assert [pick(each, "breaks", "failed_runs", "runs", "message")
            for each in ask("--top=5").of("suspect")] == [(3, 4, 8, "timed out")] * bool(breaks)
    assert ("Suspected" in ask("--top=5", "--format=text").text) == bool(breaks)


def test_suspicion_excuses_nothing(repo):
    repo.tally("pfpfpfp")
    assert repo.tally(failing(), branch="topic").one("test")["cause"] == "new"
