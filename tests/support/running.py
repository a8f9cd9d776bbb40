"""What the tests of run-tests, probe-runner and the pytest plugin share."""

import contextlib
import subprocess
import sys
import textwrap
import time
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest

from harness import BIN, SANITIZED, environment, extra_program, found_or_skip, run, stream, write

REPORT = "test-results.xml"
PATIENCE_SECONDS = 60

# The pytest that runs these tests, and conda-forge's, which shows a sanitizer nothing more.
with_both_pytests = pytest.mark.parametrize("newest", [False] if SANITIZED else [False, True],
                                            ids=lambda newest: "newest" if newest else "own")


def python(newest=False):
    if newest:
        return found_or_skip(extra_program("pytest") and extra_program("python"),
                             "conda-forge's pytest")
    return sys.executable


def pytest_command(*args, newest=False, plugins=(), cache=False):
    """pytest less the installed plugins that are not named, which would double its start-up."""
    modules = {"xdist": "xdist.plugin", "reruns": "pytest_rerunfailures"}
    loaded = [word for name in plugins for word in ("-p", modules[name])]
    loaded += [] if cache else ["-p", "no:cacheprovider"]
    return [python(newest), "-m", "pytest", *loaded, *map(str, args)]


NO_AUTOLOAD = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}


def run_pytest(*args, options=(), env=None, **how):
    """Runs pytest through run-tests, which gets the options."""
    return run("run-tests", *options, "--", *pytest_command(*args, **how),
               env={**NO_AUTOLOAD, **(env or {})})


def run_script(script, *options, **how):
    """Runs a shell script through run-tests."""
    return run("run-tests", *options, "--", "sh", "-c", script, **how)


def write_tests(text, name="test_a.py"):
    if not Path("pytest.ini").exists():
        write("pytest.ini", "[pytest]\n")
    return write(name, "import os, signal, time, pytest\n" + textwrap.dedent(text))


def write_program(name, script):
    write(name, f"#!/bin/sh\n{script}\n").chmod(0o755)


class Report:
    """A report that run-tests left, as merge-junit reads it."""

    def __init__(self, path=REPORT):
        self.merged = run("merge-junit", "--partial", path)
        self.xml = ElementTree.parse(path).getroot()
        self.cases = self.merged.of("case")
        self.complete = self.merged.one("report")["complete"]
        assert self.complete == ("unfinished-run" not in self.merged.problems("error")), self.merged

    @property
    def results(self):
        return [(case["name"], case["status"]) for case in self.cases]

    @property
    def only_case(self):
        (case,) = self.cases
        return case

    def case(self, name):
        (case,) = (case for case in self.cases if case["name"] == name)
        return case

    def values(self, name):
        return [each.get("value") for each in self.xml.iter("property") if each.get("name") == name]

    @property
    def not_run(self):
        return self.values("testpipe.not_run")

    @property
    def reasons(self):
        return self.values("testpipe.incomplete")


@contextlib.contextmanager
def started(tool, *args, env=None, **options):
    """A tool in the background, with both its streams in one pipe."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **options}
    with subprocess.Popen([BIN / tool, *map(str, args)], stdin=subprocess.DEVNULL,
                          env=environment(env), **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def wait_for_line(path):
    """Gives the file's text once it holds a whole line."""
    wait_until(lambda: Path(path).exists() and Path(path).read_text().endswith("\n"))
    return Path(path).read_text()


def is_alive(pid):
    try:
        return Path(f"/proc/{int(pid)}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def reproduce(runner, node_id, target="", folder="."):
    """The command that flaky-tally gives a failed test of such a report, or ""."""
    records = [{"type": "case", "status": "failed", "node_id": node_id, "batch": "a.0"},
               {"type": "report", "token": "a", "failed": 1, "test_runner": runner,
                "test_folder": folder, **({"test_target": target} if target else {})}]
    return run("flaky-tally", input=stream(*records)).one("test").get("reproduce", "")
