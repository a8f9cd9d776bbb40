"""The benchmark of flaky-tally's history file."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path

from answers import Truth, check_summary, expect, records
from bench_reports import CASES
from measure import Command, Contender, Track
from results import Result, Target
from workloads import CONFIGS, Workload, Workloads

RUNS = 100
HISTORY = "history.db"


def merge_run(track: Track, workload: Workload, run: int) -> Command:
    """The configurations have the same tests with other outcomes, so they serve as runs in turn."""
    return track.tool("merge-junit", "--config", "unit", "--run-id", run, "--branch", "main",
                      "--sha", hashlib.sha1(str(run).encode()).hexdigest(),
                      workload.configs()[run % CONFIGS])


def restore(path: Path, folder: Path) -> None:
    """Copies all the way to the disk, or the timed commit would have to."""
    with open(shutil.copy(path, folder), "rb") as copy:
        os.fsync(copy.fileno())


def check_past(out: Path, truth: Truth, past_runs: int) -> None:
    expect("the summary's past_runs", check_summary(out, truth)["past_runs"], past_runs)
    for test in records(out, "test"):
        if test["verdict"] == "flaky" or test.get("flaky_runs"):
            expect(f"flaky_runs of {test['id']}", test["flaky_runs"], test["runs"])
            expect(f"whether {test['id']} has every run", test["runs"] >= past_runs, True)


def history(track: Track, workloads: Workloads) -> Result:
    workload = workloads.junit(workloads.scaled(CASES))
    truth = {**workload.truth, "cases": workload.truth["cases"] // CONFIGS}
    with tempfile.TemporaryDirectory(dir=track.folder.parent) as kept:
        earlier, latest = Path(kept, HISTORY), Path(kept, "run.jsonl")
        for run in range(1, RUNS):
            track.run([merge_run(track, workload, run),
                       track.tool("flaky-tally", "--history", earlier, "--record")])
        track.run([merge_run(track, workload, RUNS)]).rename(latest)
        sizes = []

        def check_recorded(out: Path) -> None:
            check_past(out, truth, RUNS - 1)
            sizes.append(sum(path.stat().st_size for path in out.parent.glob(f"{HISTORY}*")))

        def check_plain(out: Path) -> None:
            check_summary(out, truth)

        recorded, plain = track.race(
            Contender("flaky-tally --history --record",
                      [track.tool("flaky-tally", "--history", HISTORY, "--record", latest)],
                      check_recorded, prepare=lambda: restore(earlier, track.folder)),
            Contender("flaky-tally", [track.tool("flaky-tally", latest)], check_plain))
    return Result(f"{RUNS} recorded runs of {truth['distinct_tests']:,} tests", [recorded, plain], [
        Target("MB in the history file", max(sizes) / 1e6, "at most", 100),
        Target("time over a plain tally's", recorded.wall / plain.wall, "at most", 2)])
