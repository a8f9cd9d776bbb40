"""What run-tests writes so that a report can be tied to its job."""

import time
from pathlib import Path

import pytest

from fetching import junit
from github_standin import seconds_of
from harness import run, write
from running import REPORT


@pytest.mark.parametrize("passed, runner, marked", [
    (False, "GitHub Actions 7", True), (True, "GitHub Actions 7", False), (False, "", False)])
def test_a_report_with_a_failure_names_its_runner(passed, runner, marked):
    own, before = write("own.xml", junit(t=passed)), int(time.time())
    run("run-tests", "--", "sh", "-c", f"cp {own} {REPORT}; exit {int(not passed)}",
        env={"RUNNER_NAME": runner})
    assert (Path(REPORT).read_text() != own.read_text()) == marked
    if marked:
        run("merge-junit", "--xml", "merged.xml", REPORT)
        report = run("merge-junit", "merged.xml").one("report")
        assert report["runner"] == runner and before <= seconds_of(report["ran_at"]) <= time.time()
