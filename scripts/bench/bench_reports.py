"""The benchmarks of the pipeline from reports to verdicts."""

import base64
import dataclasses
import gzip
import importlib.util
import json
import re
import sys
import tempfile
from pathlib import Path

from answers import check_junit, check_python_tally, check_tally, expect
from measure import BenchError, Command, Contender, Track
from results import Result, Target, memory_targets
from workloads import SCRIPTS, Workload, Workloads

CASES = 1_000_000
SMALL_CASES = 100
# Those of 100,000 tests.
PAGE_CASES = 400_400
STREAMING_MIB = 32
TALLY_MIB = 96
# TALLY_MIB over the quarter of a million distinct tests that CASES has.
BYTES_PER_TEST = 400
# What a streaming tool's peak may differ by between runs, with its buffers and threads.
GROWTH_SLACK_MIB = 4


def tally_pipeline(track: Track, workload: Workload, name: str = "testpipe") -> Contender:
    workload.files("zips/*")
    return Contender(name, [track.tool("unzip-reports", workload.folder / "zips"),
                            track.tool("merge-junit"), track.tool("flaky-tally")],
                     lambda out: check_tally(out, workload.truth))


def whole_pipeline(track: Track, workload: Workload, *between: Command) -> Contender:
    return Contender("testpipe", [
        track.tool("unzip-reports", *workload.files("reports.zip")), track.tool("merge-junit"),
        *between, track.tool("flaky-tally"), track.tool("coverage-export"),
        track.tool("publish-report", "--summary", "summary.md", "--format", "json"),
    ], lambda out: check_tally(out, workload.truth))


def xml_merge(track: Track, workload: Workload, source: Path) -> Contender:
    return Contender("merge-junit --xml", [track.tool("merge-junit", "--xml", "all.xml", source)],
                     lambda out: check_junit(out.with_name("all.xml"), workload.truth))


def direct_pipeline(track: Track, workload: Workload, name: str) -> Contender:
    # A member that had to be written to that folder would spoil the answer.
    return Contender(name, [
        track.tool("merge-junit", "--dir", "/dev/null/never", *workload.files("zips/*")),
        track.tool("flaky-tally")], lambda out: check_tally(out, workload.truth))


def python_tally(workload: Workload) -> Contender:
    return Contender("python-tally",
                     [[sys.executable, SCRIPTS / "python-tally", workload.folder / "zips"]],
                     lambda out: check_python_tally(out, workload.truth))


def tally(track: Track, workloads: Workloads) -> Result:
    workload = workloads.junit(workloads.scaled(CASES))
    straight, ours, theirs = track.race(direct_pipeline(track, workload, "from the zips"),
                                        tally_pipeline(track, workload), python_tally(workload))
    title = f"{workload.truth['cases']:,} cases from zips to verdicts"
    return Result(title, [straight, ours, theirs], [
        Target("from the zips: times as fast as python-tally", theirs.wall / straight.wall,
               "at least", 4),
        *(dataclasses.replace(target, measure=f"from the zips: {target.measure}")
          for target in memory_targets(straight, STREAMING_MIB, flaky_tally=TALLY_MIB)),
        Target("times as fast as python-tally", theirs.wall / ours.wall, "at least", 3),
        Target("CPU time over python-tally's", ours.cpu / theirs.cpu, "at most", 0.6),
        *memory_targets(ours, STREAMING_MIB, flaky_tally=TALLY_MIB)])


def static(track: Track, workloads: Workloads) -> Result:
    workload = workloads.junit(workloads.scaled(CASES))
    release, built = track.race(
        direct_pipeline(dataclasses.replace(track, tools=track.static_tools), workload,
                        "the static release"),
        direct_pipeline(track, workload, "the ordinary build"))
    return Result(f"{workload.truth['cases']:,} cases from the zips", [release, built], [
        Target("% slower than the ordinary build", (release.wall / built.wall - 1) * 100,
               "at most", 10),
        *memory_targets(release, STREAMING_MIB, flaky_tally=TALLY_MIB)])


def xml(track: Track, workloads: Workloads) -> Result:
    if not importlib.util.find_spec("junitparser"):
        raise BenchError(f"{sys.executable} has no junitparser; install python3-junitparser")
    workload = workloads.junit(workloads.scaled(CASES))
    ours, theirs = track.race(xml_merge(track, workload, workload.folder / "xml"), Contender(
        "junitparser merge",
        [[sys.executable, "-m", "junitparser", "merge", *workload.files("xml/*/*"), "all.xml"]],
        lambda out: check_junit(out.with_name("all.xml"), workload.truth)))
    return Result(f"{workload.truth['cases']:,} cases into one JUnit file", [ours, theirs], [
        Target("times as fast as junitparser merge", theirs.wall / ours.wall, "at least", 15),
        *memory_targets(ours, STREAMING_MIB)])


def one_file(track: Track, workloads: Workloads) -> Result:
    workload = workloads.one_file(workloads.scaled(CASES))
    piped, merged = track.race(whole_pipeline(track, workload, track.tool("slow-tally")),
                               xml_merge(track, workload, *workload.files("junit.xml")))
    return Result(f"{workload.truth['cases']:,} cases in one report", [piped, merged], [
        *memory_targets(piped, STREAMING_MIB, flaky_tally=TALLY_MIB),
        *(dataclasses.replace(target, measure=f"{target.measure} --xml")
          for target in memory_targets(merged, STREAMING_MIB))])


def tenfold(track: Track, workloads: Workloads) -> Result:
    base = workloads.junit(workloads.scaled(CASES))
    large = workloads.junit(10 * base.truth["cases"], loose=False)
    few, many = track.race(*(tally_pipeline(track, each, f"{each.truth['cases']:,} cases")
                             for each in (base, large)))
    growth = {name: (usage.peak_mib or 0) - (few.programs[name].peak_mib or 0)
              for name, usage in many.programs.items()}
    added_tests = large.truth["distinct_tests"] - base.truth["distinct_tests"]
    return Result(f"{many.name} against {base.truth['cases']:,}", [few, many], [
        Target("times as long", many.wall / few.wall, "at most", 12),
        Target("more bytes of flaky-tally for each further test",
               growth.pop("flaky-tally") * 2**20 / added_tests, "at most", BYTES_PER_TEST),
        *(Target(f"more MiB of {name}", mib, "at most", GROWTH_SLACK_MIB)
          for name, mib in growth.items())])


def tests_in_page(path: Path) -> int:
    [text] = re.findall(r'(?s)<script id="data"[^>]*>(.*?)</script>', path.read_text())
    data = json.loads(text if text[0] == "{" else gzip.decompress(base64.b64decode(text)))
    lists = [*data["groups"], *(section["tests"] for section in data["sections"]), data["quiet"]]
    return sum(map(len, lists))


def page(track: Track, workloads: Workloads) -> Result:
    workload = workloads.junit(workloads.scaled(PAGE_CASES))
    tests = workload.truth["distinct_tests"]
    sizes = []

    def check_page(out: Path) -> None:
        expect("the tests in the page", tests_in_page(out), tests)
        sizes.append(out.stat().st_size)

    tallied = tally_pipeline(track, workload, "from zips to verdicts")
    with tempfile.TemporaryDirectory(dir=track.folder.parent) as kept:
        verdicts = track.run(tallied.commands).rename(Path(kept, "verdicts.jsonl"))
        written, judged = track.race(Contender(
            "publish-report --html", [track.tool("publish-report", "--html", "-", verdicts)],
            check_page), tallied)
    return Result(f"the page of {tests:,} tests", [written, judged], [
        Target("MB in the page", max(sizes) / 1e6, "at most", 4),
        Target("time over that from zips to verdicts", written.wall / judged.wall, "at most", 1)])


def small(track: Track, workloads: Workloads) -> Result:
    workload = workloads.one_file(SMALL_CASES)
    ours, theirs = track.race(whole_pipeline(track, workload), Contender(
        "Python's imports", [[sys.executable, "-c", "import xml.etree.ElementTree, zipfile, json"]],
        lambda out: expect("its output", out.read_text(), "")), brief=True)
    return Result(f"one report of {SMALL_CASES} cases through five tools", [ours, theirs], [
        Target("time over that of Python's imports", ours.wall / theirs.wall, "at most", 0.5)])
