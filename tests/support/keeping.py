"""Runs of a repository that restore, judge and save a history, as the action's report step does."""

import contextlib
import json
import sqlite3
from pathlib import Path

import harness
from harness import write

FORK = {"id": 2, "full_name": "fork/widgets"}
PULL_REQUEST = {"event": "pull_request", "head_branch": "topic"}


def junit(seconds=1, **tests):
    """Each test is True if it passes."""
    cases = "".join(f'<testcase classname="shop" name="{name}" time="{seconds}">'
                    + ("" if passes else '<failure message="boom">trace</failure>') + "</testcase>"
                    for name, passes in tests.items())
    return f'<testsuite name="unit">{cases}</testsuite>'


def lcov(*hits):
    lines = "".join(f"DA:{line},{count}\n" for line, count in enumerate(hits, 1))
    return f"SF:src/a.c\n{lines}end_of_record\n"


def read_outputs(path):
    return dict(line.split("=", 1) for line in Path(path).read_text().splitlines())


def upload(run, outputs, **fields):
    """What the action's upload step does with the outputs of keep-history --save."""
    if not outputs.get("history-artifact"):
        return None
    return run.add_artifact(outputs["history-artifact"], Path(outputs["history-path"]).read_bytes(),
                            zipped=False, **fields)


class Step:
    """The report step of one run. With triggered, it is in a second run, under workflow_run."""

    def __init__(self, github, *options, triggered=False, base_branch="main", env=None, **fields):
        self.run = self.own_run = github.add_run(**fields)
        self.options, self.base_branch = (*options, "--base-branch", base_branch), base_branch
        self.folder = Path(f"run-{self.run.id}")
        self.kept = self.folder / "kept"
        event = {"repository": {"default_branch": "main"}}
        if triggered:
            self.own_run = github.add_run(event="workflow_run")
            event.update(workflow_run=self.run.json())
        self.env = {**github.env(self.own_run), "GITHUB_WORKFLOW": "CI", "GITHUB_JOB": "report",
                    "GITHUB_EVENT_PATH": write(self.folder / "event.json", json.dumps(event)),
                    "GITHUB_OUTPUT": write(self.folder / "output", ""), **(env or {})}

    def restore(self, *options):
        result = harness.run("keep-history", *self.options, *options, "--restore", self.kept,
                             env=self.env)
        assert result.status == 0, result
        return result

    def judge(self, report, coverage=None, merge=""):
        """Gives the run's summary record."""
        here = self.folder
        write(here / "in/junit.xml", report)
        export = f"| coverage-export --after-merge --out {here}/coverage - {here}/lcov.info"
        write(here / "lcov.info", coverage or "")
        result = harness.shell(
            f"merge-junit {merge} --config unit {here}/in"
            f"| slow-tally --save-baseline {here}/baseline.json {export if coverage else ''}"
            f"| flaky-tally --history {self.kept}/history.sqlite --record-base"
            f" --base-branch {self.base_branch}", env=self.env)
        self.records = result.stdout
        self.new = sum(test.get("cause") == "new" for test in result.of("test"))
        return result.one("summary")

    def save(self, **fields):
        """Gives the artifact, if one is made."""
        self.saved = harness.run(
            "keep-history", *self.options, "--save", self.kept, "--coverage",
            self.folder / "coverage", "--baseline", self.folder / "baseline.json",
            input=self.records, env=self.env)
        self.outputs = read_outputs(self.env["GITHUB_OUTPUT"])
        self.artifact = upload(self.own_run, self.outputs, **fields)
        return self.artifact

    def play(self, report=junit(pay=False, add=True), coverage=None, merge=""):
        self.restored = self.restore()
        self.summary = self.judge(report, coverage, merge)
        self.save()
        return self

    def remembered(self):
        """The ids of the runs in the folder's history."""
        if not (self.kept / "history.sqlite").exists():
            return []
        with contextlib.closing(sqlite3.connect(self.kept / "history.sqlite")) as history:
            return sorted(id for (id,) in history.execute("SELECT run_id FROM runs"))
