"""The benchmark of the action's own scripts, against the tests' stand-in for GitHub on loopback."""

import importlib
import re
import shutil
import tempfile
from pathlib import Path

from answers import check_coverage_summary, check_tally, expect, only
from bench_coverage import FILES, SHARDS
from bench_fetch import load_standin
from bench_reports import CASES, python_tally
from measure import Command, Contender, Track
from results import Result, Target
from workloads import SCRIPTS, Workloads

ROOT = SCRIPTS.parents[1]
# slow-tally holds the old and the new baseline of each test in each configuration.
PEAK_MIB = 384
# The steps Report and Publish, joined as action.yml joins them.
STEPS = """sh "$0/report" && RECORDS=$(sed -n 's/^records=//p' "$GITHUB_OUTPUT") sh "$0/publish" """


def default_variables() -> dict[str, str]:
    """What the steps get from action.yml when a workflow gives no input."""
    action = importlib.import_module("yaml").safe_load((ROOT / "action.yml").read_text())
    empty = {name: "" for step in action["runs"]["steps"] for name in step.get("env", {})}
    return empty | {"INPUT_" + name.upper().replace("-", "_"): each.get("default", "")
                    for name, each in action["inputs"].items()}


def action(track: Track, workloads: Workloads) -> Result:
    reports = workloads.junit(workloads.scaled(CASES))
    coverage = workloads.coverage("lcov", workloads.scaled(FILES), SHARDS)
    standin = load_standin()
    artifacts = {path.stem: path.read_bytes() for path in reports.files("zips/*")} | {
        f"coverage-{number}of{SHARDS}": standin.zip_of({"lcov.info": path.read_bytes()})
        for number, path in enumerate(coverage.files("shard-*"), 1)}
    command: Command = ["sh", "-c", STEPS, ROOT / "scripts/action"]
    cache = track.folder / "cache"

    def step_output(name: str) -> Path:
        return Path(dict(re.findall(r"^([\w-]+)=(.*)", (track.folder / "output").read_text(),
                                    re.M))[name])

    def check(out: Path) -> None:
        records = step_output("records")
        check_tally(records, reports.truth)
        check_coverage_summary(records, coverage.truth)
        expect("the summary's past_runs", only(records, "summary")["past_runs"], 1)
        for path in step_output("page"), step_output("history-path"), out.with_name("summary"):
            expect(f"whether {path.name} is written", path.stat().st_size > 0, True)

    with standin.GitHub() as github, tempfile.TemporaryDirectory(dir=track.folder.parent) as kept:
        def next_run() -> dict[str, str]:
            run = github.add_run()
            for name, data in artifacts.items():
                run.add_artifact(name, data)
            return {
                **default_variables(), **github.env(run),
                "INPUT_BASE_BRANCH": "main", "INPUT_FAIL_ON": "incomplete", "INPUT_HISTORY": "true",
                "INPUT_HISTORY_DAYS": "36500", "HISTORY_FILE": str(cache), "HISTORY_RECORD": "true",
                "GITHUB_ACTIONS": "true", "GITHUB_WORKFLOW": "CI", "GITHUB_JOB": "report",
                "GITHUB_SERVER_URL": github.url, "GITHUB_OUTPUT": str(track.folder / "output"),
                "GITHUB_STEP_SUMMARY": str(track.folder / "summary"),
                "RUNNER_TEMP": str(track.folder), "TOOLS_BIN": str(track.tools)}

        track.run([command], next_run())
        earlier = shutil.move(cache, kept)
        ours, theirs = track.race(
            Contender("the action", [command], check, lambda: shutil.copy(earlier, cache),
                      next_run()),
            python_tally(reports))
    title = f"{reports.truth['cases']:,} cases with history, coverage and the page"
    return Result(title, [ours, theirs], [
        Target("time over python-tally's", ours.wall / theirs.wall, "at most", 2),
        Target("peak MiB of the largest tool", ours.programs["sh"].peak_mib or 0, "at most",
               PEAK_MIB)])
