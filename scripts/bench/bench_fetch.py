"""The benchmark of downloads, from the tests' stand-in for GitHub on loopback."""

import importlib
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from types import ModuleType

from answers import check_tally
from measure import BenchError, Contender, Track
from results import Result, Target
from workloads import CONFIGS, Workload, Workloads

SUPPORT = Path(__file__).resolve().parents[2] / "tests/support"
ARTIFACTS = 200
CASES = 120_000
DELAY_MS = 50


def load_standin() -> ModuleType:
    sys.path.append(str(SUPPORT))
    return importlib.import_module("github_standin")


def artifacts(workload: Workload, wanted: int) -> Iterator[tuple[str, dict[str, bytes]]]:
    """Deals each configuration's reports to shards, and gives their names and members."""
    for config in workload.configs():
        reports = sorted(config.iterdir())
        shards = min(len(reports), max(1, wanted // CONFIGS))
        for shard in range(shards):
            yield (f"test-reports-{config.name}-{shard + 1}of{shards}",
                   {path.name: path.read_bytes() for path in reports[shard::shards]})


def downloads_at_first_case(track: Track, env: Mapping[str, str], begun: Callable[[], int]) -> int:
    commands = [track.tool(name) for name in ("fetch-artifacts", "unzip-reports", "merge-junit")]
    track.clear()
    before, at_first_case = begun(), None
    processes = track.start(commands, env, subprocess.PIPE)
    assert processes[-1].stdout
    with processes[-1].stdout as stream:
        for line in stream:
            if at_first_case is None and line.startswith(b'{"type":"case"'):
                at_first_case = begun()
    track.finish(commands, processes)
    if at_first_case is None:
        raise BenchError("merge-junit wrote no case")
    return at_first_case - before


def fetch(track: Track, workloads: Workloads) -> Result:
    workload = workloads.junit(workloads.scaled(CASES))
    standin = load_standin()
    with standin.GitHub(delay=DELAY_MS / 1000) as github:
        run = github.add_run()
        for name, members in artifacts(workload, workloads.scaled(ARTIFACTS)):
            run.add_artifact(name, standin.zip_of(members))

        def pipeline(name: str, *args: str) -> Contender:
            return Contender(name, [track.tool("fetch-artifacts", *args),
                                    *map(track.tool, ("unzip-reports", "merge-junit",
                                                      "flaky-tally"))],
                             lambda out: check_tally(out, workload.truth), env=github.env(run))

        ours, serial = track.race(pipeline("testpipe"),
                                  pipeline("fetch-artifacts --jobs 1", "--jobs", "1"))
        begun = downloads_at_first_case(track, github.env(run), lambda: len(github.storage.seen()))
    count = len(run.artifacts)
    return Result(f"{count} artifacts, each reply {DELAY_MS} ms late", [ours, serial], [
        Target("times as fast as --jobs 1", serial.wall / ours.wall, "at least", 6),
        Target("downloads begun when the first case is out", begun, "under", count)])
