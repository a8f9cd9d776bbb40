"""Copies of a history that grew apart are joined run by run."""

import os
import shutil
from pathlib import Path

from harness import ROOT, run, write
from hypothesis import given, settings
from hypothesis import strategies as st
from tallying import HISTORY, case, ci_run, flake, judge, pick, record, spelled, tally


def join(*others, **options):
    return run("flaky-tally", "--history", HISTORY, "--join", *others, **options)


PLACES = st.sampled_from(["both", HISTORY, "other.db"])
RUNS = st.lists(st.tuples(PLACES, st.integers(1, 3), st.lists(
    st.builds(case, name=st.sampled_from("abc"), config=st.sampled_from("cd"),
              status=st.sampled_from(["passed", "failed", "crashed"]), attempt=st.integers(1, 2),
              message=st.sampled_from("xy")), min_size=1, max_size=4)), min_size=1, max_size=4)


@settings(max_examples=8)
@given(RUNS)
def test_joined_copies_say_what_one_history_would(tmp_path_factory, runs):
    folder = tmp_path_factory.mktemp("join")
    shared = ci_run(9, [case(f"t{number}") for number in range(100)], branch="old")
    for place, run_id, cases in [("both", None, None), *runs]:
        for path in ["whole.db", *([HISTORY, "other.db"] if place == "both" else [place])]:
            tally(ci_run(run_id, cases) if cases else shared, "--history", path, "--record",
                  cwd=folder)
    assert join("other.db", cwd=folder).status == 0
    red = [case(name, "failed", config="c", message="x") for name in "abc"]
    now = ci_run(100, [case("t3"), case("t99"), *red], branch="topic")
    # A run with no start is dated by its recording, which differs between the files.
    joined, whole = ([{**each, "started": None} for each in result.records] for result in (
        judge(now, cwd=folder), tally(now, "--history", "whole.db", cwd=folder)))
    assert joined == whole


def test_joining_again_changes_no_byte_and_the_other_is_only_read():
    other = Path(shutil.copy(ROOT / "tests/cases/history/version-1.db", "other.db"))
    untouched = other.read_bytes()
    record(ci_run(50, flake("own")))
    assert join(other).status == 0
    joined = Path(HISTORY).read_bytes()
    assert join(other, HISTORY).status == 0
    assert (Path(HISTORY).read_bytes(), other.read_bytes()) == (joined, untouched)
    top = run("flaky-tally", "--history", HISTORY, "--top", 9).of("test")
    assert {test["name"] for test in top} == {"own", "retried", "rerun", "same_commit", "forked"}


def test_runs_without_ids_keep_their_order():
    for sha, status in [("z", "passed"), ("y", "failed"), ("x", "failed")]:
        tally(ci_run(0, [case(status=status)], sha=sha), "--history", "other.db", "--record")
    join("other.db")
    test = judge(ci_run(0, [case(status="failed")], sha="a", branch="topic")).one("test")
    assert pick(test, "since", "recent") == ("y", "pfff")


def test_a_bad_history_joins_nothing():
    tally(spelled("k"), "--history", "good.db", "--record")
    write("junk.db", "junk\n" * 200)
    for bad in ("junk.db", "absent.db"):
        result = join("good.db", bad)
        assert (result.status, result.problems()) == (3, ["bad-history"]) and bad in result.stderr
    assert sorted(os.listdir()) == ["good.db", "junk.db"]
