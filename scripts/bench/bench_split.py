"""The benchmark of split-tests."""

import heapq
import json
from collections.abc import Iterable
from pathlib import Path

from answers import expect, records
from measure import Contender, Track
from results import Result, Target
from workloads import Workloads

TESTS = 100_000
SHARD_COUNTS = (16, 256)


def longest_first(millis: Iterable[int], shards: int) -> int:
    loads = [0] * shards
    for each in sorted(millis, reverse=True):
        heapq.heapreplace(loads, loads[0] + each)
    return max(loads)


def split(track: Track, workloads: Workloads) -> Result:
    workload = workloads.durations(workloads.scaled(TESTS))
    durations, ids = *workload.files("durations.json"), *workload.files("ids")
    millis = {id: round(each * 1000) for id, each in json.loads(durations.read_text()).items()}
    longest = dict.fromkeys(SHARD_COUNTS, 0)

    def planner(shards: int) -> Contender:
        def check(out: Path) -> None:
            dealt = [shard["tests"] for shard in records(out, "shard")]
            expect("the number of shards", len(dealt), shards)
            expect("whether each test is in one shard",
                   sorted(id for tests in dealt for id in tests) == sorted(millis), True)
            longest[shards] = max(sum(millis[id] for id in tests) for tests in dealt)

        return Contender(
            f"split-tests --shards {shards}",
            [track.tool("split-tests", "--shards", shards, "--durations", durations, ids)], check)

    timings = track.race(*map(planner, SHARD_COUNTS))
    targets = []
    for shards, timing in zip(SHARD_COUNTS, timings):
        bound = max(workload.truth["time_ms"] / shards, *millis.values())
        targets += [
            Target(f"{shards} shards: seconds", timing.wall, "under", 1),
            Target(f"{shards} shards: ms by which longest-first is worse",
                   longest_first(millis.values(), shards) - longest[shards], "at least", 0),
            Target(f"{shards} shards: % above the lower bound",
                   (longest[shards] / bound - 1) * 100, "at most", 0.1)]
    return Result(f"{len(millis):,} long-tailed durations", timings, targets)
