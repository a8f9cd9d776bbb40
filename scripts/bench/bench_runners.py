"""The benchmarks of run-tests, beside the bare runner."""

import json
import os
import shlex
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from answers import expect
from measure import BenchError, Command, Contender, Track
from results import Result, Target
from workloads import Workloads

TESTS = 2000
TESTS_IN_FILE = 20
# The first test fails if this variable names a file that is not there yet, and makes that file.
FLAKE = "BENCH_FLAKE"

PYTEST_FLAKE = f"""import os
def test_flake():
    mark = os.environ.get("{FLAKE}")
    if mark and not os.path.exists(mark):
        open(mark, "w").close()
        assert False
"""
JEST_FLAKE = f"""test("flake", () => {{
  const mark = process.env.{FLAKE}, fs = require("fs");
  if (mark && !fs.existsSync(mark)) {{
    fs.writeFileSync(mark, "");
    throw new Error("flake");
  }}
}});
"""


def write_project(workloads: Workloads, runner: str, name: str, flake: str, test: str) -> Path:
    """name and test are formats for a number. The tests are trivial, which is the worst case."""
    count = workloads.scaled(TESTS)
    folder = workloads.folder / f"{runner}-{count}"
    tests = [flake, *(test.format(number) for number in range(1, count))]
    folder.mkdir(exist_ok=True)
    for at in range(0, count, TESTS_IN_FILE):
        (folder / name.format(at)).write_text("".join(tests[at:at + TESTS_IN_FILE]))
    return folder


def compare(track: Track, runner: str, command: Command, count: int) -> Result:
    flaky = {FLAKE: str(track.folder / "flaked")}
    line = shlex.join(map(str, command))

    def check_output(out: Path) -> None:
        printed = out.read_text() + (track.folder / "stderr").read_text()
        expect(f"whether {count} tests passed", f" {count} passed" in printed, True)

    def check_rerun(out: Path) -> None:
        check_output(out)
        expect("whether the test flaked", Path(flaky[FLAKE]).exists(), True)

    def check_report(failures: int) -> None:
        report = ElementTree.parse(track.folder / "test-results.xml")
        tags = Counter(element.tag for element in report.iter())
        expect("the number of tests", len({
            (case.get("classname"), case.get("name")) for case in report.iter("testcase")}), count)
        expect("the number of failed tries", tags["failure"] + tags["flakyFailure"], failures)

    bare = Contender(runner, [command], check_output)
    # This fills the runner's caches.
    track.time(bare, memory=False)
    timings, ratio = track.close_race(
        bare,
        Contender(f"run-tests -- {runner}", [track.tool("run-tests", "--", *command)],
                  lambda out: check_report(0)))
    twice, retried = track.race(
        Contender(f"one flake: {runner} twice", [["sh", "-c", f"{line} || {line}"]], check_rerun,
                  env=flaky),
        Contender("one flake: run-tests --retry 1",
                  [track.tool("run-tests", "--retry", 1, "--", *command)],
                  lambda out: check_report(1), env=flaky))
    return Result(f"{count:,} trivial tests under {runner}", [*timings, twice, retried], [
        Target("% slower than the bare runner", (ratio - 1) * 100, "at most", 5),
        Target("time to green, over that of a second run", retried.wall / twice.wall, "under", 1)])


def pytest(track: Track, workloads: Workloads) -> Result:
    folder = write_project(workloads, "pytest", "test_{}.py", PYTEST_FLAKE,
                           "def test_{0}():\n    assert {0} > 0\n")
    (folder / "pytest.ini").write_text("[pytest]\n")
    return compare(track, "pytest", [sys.executable, "-m", "pytest", folder],
                   workloads.scaled(TESTS))


def jest(track: Track, workloads: Workloads) -> Result:
    program = Path(os.environ.get("TESTPIPE_NPM", ""), "node_modules/.bin/jest").absolute()
    if not program.exists():
        raise BenchError("jest is not installed; name the folder that npm put it in with "
                         "TESTPIPE_NPM")
    folder = write_project(workloads, "jest", "{}.test.js", JEST_FLAKE,
                           'test("case {0}", () => expect({0}).toBeGreaterThan(0));\n')
    (folder / "jest.config.json").write_text(json.dumps({"cacheDirectory": "cache"}))
    return compare(track, "jest", [program, "--projects", folder],
                   workloads.scaled(TESTS))
