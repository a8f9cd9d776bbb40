"""The benchmarks of coverage-export."""

from pathlib import Path

from answers import check_coverage_summary, check_lcov, expect
from measure import Contender, Track, need
from results import Result, Target, memory_targets
from workloads import Workload, Workloads

FILES = 2000
SHARDS = 16
PEAK_MIB = 96


def describe(workload: Workload, form: str) -> str:
    return f"{form} for {workload.truth['files']:,} files in {SHARDS} shards"


def lcov(track: Track, workloads: Workloads) -> Result:
    peer = need("lcov", "lcov")
    workload = workloads.coverage("lcov", workloads.scaled(FILES), SHARDS)
    shards = workload.files("shard-*")

    def check_export(out: Path) -> None:
        check_coverage_summary(out, workload.truth)
        check_lcov(out.parent / "out/coverage.lcov", workload.truth)

    ours, theirs = track.race(
        Contender("coverage-export --to lcov",
                  [track.tool("coverage-export", "--out", "out", "--to", "lcov", *shards)],
                  check_export),
        Contender("lcov -a",
                  [[peer, "-o", "all.info", *(f"--add-tracefile={each}" for each in shards)]],
                  lambda out: check_lcov(out.with_name("all.info"), workload.truth)))
    return Result(describe(workload, "LCOV"), [ours, theirs], [
        Target("times as fast as lcov -a", theirs.wall / ours.wall, "at least", 50),
        *memory_targets(ours, PEAK_MIB)])


def cobertura(track: Track, workloads: Workloads) -> Result:
    peer = need("xmllint", "libxml2-utils")
    workload = workloads.coverage("cobertura", workloads.scaled(FILES), SHARDS)
    shards = workload.files("shard-*")
    ours, theirs = track.race(
        Contender("coverage-export", [track.tool("coverage-export", "--out", "out", *shards)],
                  lambda out: check_coverage_summary(out, workload.truth)),
        Contender("xmllint --stream --noout", [[peer, "--stream", "--noout", *shards]],
                  lambda out: expect("its complaints", out.with_name("stderr").read_text(), "")))
    return Result(describe(workload, "Cobertura"), [ours, theirs], [
        Target("times as fast as xmllint", theirs.wall / ours.wall, "at least", 2),
        *memory_targets(ours, PEAK_MIB)])
