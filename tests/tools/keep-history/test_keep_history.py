"""What the base branch's runs remember reaches later runs, and nothing else does."""

import json
import shutil
from pathlib import Path

import pytest

import github_openapi
import harness
from harness import write
from keeping import FORK, PULL_REQUEST, Step, junit, lcov
from s3_standin import refusal
from standin import Reply

REFUSED = Reply(403, {"message": "Resource not accessible by integration"})


def ids(*steps):
    return [step.run.id for step in steps]


def restored(github, *options, **fields):
    step = Step(github, *options, **{**PULL_REQUEST, **fields})
    step.restored = step.restore()
    return step


@pytest.mark.parametrize("triggered", [False, True])
def test_a_pull_request_gets_the_base_branchs_runs_in_three_requests(github, triggered):
    pushes = [Step(github, triggered=triggered).play() for _ in range(3)]
    github.requests.clear()
    pull = Step(github, triggered=triggered, **PULL_REQUEST).play()
    assert pull.remembered() == ids(*pushes) and pull.restored.problems() == []
    assert (pull.summary["red"], pull.new, pull.artifact) == (1, 0, None)
    assert len(github.requests) == 3
    assert json.loads((pull.kept / "baseline.json").read_text()) == {"unit::shop.add": 1}


@pytest.mark.slow
def test_its_requests_are_as_github_describes_them(github):
    Step(github).play(), restored(github)
    assert len(github.exchanges) == 4 and github_openapi.departures(github) == []


def test_overlapping_runs_are_joined_once_and_the_later_ones_times_stand(github):
    first = Step(github).play()
    slow, quick = Step(github), Step(github)
    for step, seconds in (slow, 2), (quick, 3):
        step.restore()
        step.judge(junit(seconds, add=True))
    quick.save()
    slow.save(created_at=quick.run.time(1, 500))
    after = restored(github)
    assert after.remembered() == ids(first, slow, quick)
    assert json.loads((after.kept / "baseline.json").read_text()) == {"unit::shop.add": 3}
    Step(github).play()
    github.requests.clear()
    assert len(restored(github).remembered()) == 4 and len(github.seen("/zip")) == 1


@pytest.mark.parametrize("fields", [
    {"event": "pull_request", "head_repository": FORK},
    {"event": "pull_request"},
    {"event": "pull_request_target"},
    {"event": "issue_comment"},
    {"event": "workflow_run", "head_repository": FORK},
    {"head_repository": FORK},
    {"head_branch": "topic"},
], ids=str)
def test_an_upload_of_any_other_run_is_never_downloaded(github, fields):
    forged = Step(github).play()
    forged.run.artifacts.clear()
    true = Step(github).play(junit(pay=True))
    github.add_run(**fields).add_artifact(forged.artifact["name"], zipped=False,
                                          data=Path(forged.outputs["history-path"]).read_bytes())
    pull = Step(github, **PULL_REQUEST).play()
    assert (pull.remembered(), pull.new) == (ids(true), 1)
    assert pull.restored.problems() == [] and len(github.seen("/zip")) == 1


def test_pages_of_a_forks_uploads_do_not_hide_the_history(github):
    push = Step(github).play()
    fork = github.add_run(event="pull_request", head_repository=FORK)
    for _ in range(250):
        fork.add_artifact(push.artifact["name"], b"forged", zipped=False)
    assert restored(github).remembered() == ids(push)


def test_each_key_and_base_branch_has_its_own(github):
    Step(github).play()
    release = Step(github, base_branch="release", head_branch="release", triggered=True).play()
    assert restored(github, base_branch="release").remembered() == ids(release)
    assert restored(github, "--key", "other").remembered() == []
    assert len(restored(github, "--key", "CI/report").remembered()) == 1


@pytest.mark.parametrize("pattern", ["name=", "/runs/", "/zip"])
def test_an_outage_excuses_nothing_and_loses_nothing(github, pattern):
    before = Step(github).play()
    github.fail(pattern, Reply(500), times=10)
    pull, during = Step(github, **PULL_REQUEST).play(), Step(github).play()
    assert pull.new == 1 and during.outputs["history-cache"] == "false"
    assert pull.restored.problems("warning") == ["unread-history"]
    assert "every red test counts as new" in pull.restored.stderr
    assert restored(github).remembered() == ids(before, during)


@pytest.mark.parametrize("damage", [
    lambda data: data[:len(data) // 2], lambda data: data.replace(b"y 1\n", b"y 2\n", 1),
    lambda data: b""], ids=["cut", "of a later release", "empty"])
def test_a_damaged_copy_is_passed_over_once_the_base_branch_has_run_again(github, damage):
    before = Step(github).play()
    github.add_run().add_artifact(before.artifact["name"], zipped=False,
                                  data=damage(Path(before.outputs["history-path"]).read_bytes()))
    pull = restored(github)
    assert (pull.restored.problems(), pull.remembered()) == (["unread-history"], [])
    after = Step(github).play()
    pull = restored(github)
    assert (pull.restored.problems(), pull.remembered()) == ([], ids(before, after))


def test_one_copy_a_day_is_kept_long_and_expired_ones_are_no_trouble(github):
    first, second = Step(github).play(), Step(github).play()
    brief = Step(github, env={"GITHUB_RETENTION_DAYS": 7}).play()
    assert [step.outputs["history-retention-days"] for step in (first, second, brief)] == [
        "0", "14", "0"]
    second.artifact["expired"] = brief.artifact["expired"] = True
    pull = restored(github)
    assert (pull.restored.problems(), pull.remembered()) == ([], ids(first))


def test_an_incomplete_run_is_recorded_and_spoils_no_baseline(github):
    whole = Step(github).play(junit(5, add=True), lcov(1, 1))
    part = Step(github).play(junit(900, add=True), lcov(1, 0), merge="--expect-reports 2")
    after = Step(github)
    after.restore()
    assert after.remembered() == ids(whole, part)
    assert json.loads((after.kept / "baseline.json").read_text()) == {"unit::shop.add": 5}
    assert "percent=100.00" in (after.kept / "coverage/coverage-meta.txt").read_text()


def test_damaged_coverage_is_not_kept_though_the_run_is_complete(github):
    Step(github).play(coverage=lcov(1, 1))
    cut = Step(github).play(coverage=lcov(1, 0) + "SF:src/b.c\nDA:1,")
    after = Step(github)
    after.restore()
    assert cut.summary["complete"]
    assert "percent=100.00" in (after.kept / "coverage/coverage-meta.txt").read_text()


def test_a_bare_history_in_the_cache_is_taken_over(github):
    old = Step(github).play()
    old.run.artifacts.clear()
    step = Step(github)
    step.restore("--cache-file", old.kept / "history.sqlite")
    step.judge(junit(add=True))
    step.save()
    assert restored(github).remembered() == ids(old, step)


def test_the_first_releases_history_gives_the_same_flakes_afterwards(github):
    def flakes(history):
        return harness.run("flaky-tally", "--history", history, "--top", 10).of("test")

    stored = shutil.copy(harness.ROOT / "tests/cases/released/fecc955/stored/history.db", "old")
    step = Step(github)
    assert step.restore("--cache-file", stored).problems() == []
    assert flakes(step.kept / "history.sqlite") == flakes(stored) != []


def test_more_overlapping_runs_than_one_restore_joins_are_joined_by_the_next(github):
    steps = [Step(github) for _ in range(9)]
    for step in steps:
        step.restore()
    for step in steps:
        step.judge(junit(add=True))
        step.save()
    later = Step(github).play()
    assert later.remembered() == ids(*steps[1:], later)
    assert restored(github).remembered() == ids(*steps, later)


def test_without_permission_the_cache_carries_everything(github):
    github.fail("/artifacts", REFUSED, times=None)
    first = Step(github).play(coverage=lcov(1))
    assert "actions: read" in first.restored.stderr
    assert (first.artifact, first.outputs["history-cache"]) == (None, "true")
    pull = Step(github, **PULL_REQUEST)
    assert pull.restore("--cache-file", first.outputs["history-path"]).problems() == []
    assert pull.remembered() == ids(first) and (pull.kept / "baseline.json").exists()


def test_the_cache_adds_a_run_whose_upload_failed_and_may_be_damaged(github):
    first, lost = Step(github).play(), Step(github).play()
    pull = Step(github, **PULL_REQUEST)
    assert "from 1 copy" in pull.restore("--cache-file", lost.outputs["history-path"]).stderr
    lost.run.artifacts.clear()
    pull.restore("--cache-file", lost.outputs["history-path"])
    assert pull.remembered() == ids(first, lost)
    assert pull.restore("--cache-file", write("bad", "no history")).problems() == []
    assert pull.remembered() == ids(first)


def test_a_bucket_carries_it_and_github_is_not_asked(github, s3):
    def step(**fields):
        return Step(github, "--s3", "s3://reports/ci", env=s3.env(), **fields)

    one, other = step(), step()
    for each in one, other:
        each.restore()
        each.judge(junit(pay=False, add=True))
    assert (one.save(), other.save(), len(s3.objects)) == (None, None, 2)
    pull = step(**PULL_REQUEST).play()
    assert (pull.remembered(), pull.new, len(s3.objects)) == (ids(one, other), 0, 2)
    assert github.requests == []
    s3.fail("", refusal(403, "AccessDenied"), times=None)
    refused = step().play()
    assert refused.restored.problems() + refused.saved.problems() == [
        "unread-history", "unsaved-history"]
    assert refused.saved.status == 0


def test_no_tool_takes_a_copy_for_the_runs_own_data(github):
    step = Step(github).play(coverage=lcov(1))
    shutil.copy(step.outputs["history-path"], write("all/junit.xml", junit(add=True)).parent)
    result = harness.shell("merge-junit --mixed all | coverage-export --after-merge --allow-empty"
                           " - all")
    assert result.problems() == [] and result.of("coverage") == []
    step.run.add_artifact("run-history-linux", b"a user's own")
    for glob, names in ("*", 1), ("run-history-*", 2):
        listed = harness.run("fetch-artifacts", "--list", "--name", glob, env=step.env)
        assert len(listed.of("artifact")) == names


@pytest.mark.parametrize("arguments, complaint", [
    ("", "either"), ("--restore a --save a", "either"), ("--restore a b", "takes no input"),
    ("--restore a --s3 bucket", "s3://"), ("--restore a", "--key"),
    ("--save a --cache-file b", "needs --restore")])
def test_wrong_usage(github, arguments, complaint):
    result = harness.run("keep-history", *arguments.split(), env=github.env())
    assert result.status == 2 and complaint in result.stderr
