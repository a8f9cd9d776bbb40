"""The example workflows' own commands, run on examples/project.

Shell steps run as they are written, and the action runs under act. Only GitHub's own actions and
the installation with pip are stood in for.
"""

import glob
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from github_standin import zip_of
from harness import BIN, ROOT, Result, environment, write
from workflow import ACTION, Job, run_job


def jobs_of(name):
    return yaml.safe_load((ROOT / "examples/workflows" / name).read_text())["jobs"]


def test_the_whole_set_up_takes_50_lines_and_no_glue():
    text = (ROOT / "examples/workflows/sharded-pytest.yml").read_text()
    lines = [line for line in text.splitlines() if line.strip()[:1] not in ("", "#")]
    assert len(lines) <= 50 and max(map(len, lines)) <= 100


@pytest.mark.parametrize("name", ["sharded-pytest.yml", "monorepo.yml"])
def test_a_sharded_example_only_checks_out_and_installs_by_itself(name):
    steps = [step for job in jobs_of(name).values() for step in job["steps"]]
    assert {step["uses"].split("@")[0] for step in steps if "uses" in step} == {
        "actions/checkout", "OWNER/testpipe", "OWNER/testpipe/actions/plan",
        "OWNER/testpipe/actions/run"}
    for step in steps:
        assert re.fullmatch(r"(pip install|npm ci) [\w. -]+", step.get("run", "npm ci ."))
    assert steps[-1]["with"].items() >= {"history": True, "comment": True}.items()
    assert all("quarantine" in step["with"] for step in steps
               if step.get("uses") in (ACTION, "OWNER/testpipe/actions/run@v0"))


def check_out(folder):
    return shutil.copytree(ROOT / "examples/project", Path(folder).resolve())


def upload(checkout, patterns):
    """An artifact's members; a folder that is given alone is its root."""
    if (checkout / patterns).is_dir():
        checkout, patterns = checkout / patterns, "*"
    found = [glob.glob(pattern, root_dir=checkout) for pattern in patterns.split()]
    assert all(found), patterns
    return {path: (checkout / path).read_text() for paths in found for path in paths}


def play(job, checkout, artifacts, context=None, env=None):
    """Adds what the job uploads to artifacts. Gives its shell steps' results, and their outputs."""
    def expand(text):
        values = {"github.run_attempt": 1, **(context or {})}
        return re.sub(r"\$\{\{ (\S+) }}", lambda found: str(values[found[1]]), text)

    for name, arguments in ("python", ""), ("pytest", "-m pytest"):
        write(f"venv/{name}", f'#!/bin/sh\nexec "{sys.executable}" {arguments} "$@"\n').chmod(0o755)
    output = write(Path("output").resolve(), "")
    env = {"PATH": f"{Path('venv').resolve()}:{BIN}:{ROOT}/scripts:{os.environ['PATH']}",
           "GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": checkout, "GITHUB_OUTPUT": output,
           "RUNNER_TEMP": Path.cwd(), **(env or {})}
    results = []
    for step in job["steps"]:
        uses, given = step.get("uses", "").split("@")[0], step.get("with", {})
        if uses == "actions/upload-artifact":
            artifacts[expand(given["name"])] = upload(checkout, given["path"])
        elif "run" in step and step.get("name") != "Install the project":
            own = {name: expand(value) for name, value in step.get("env", {}).items()}
            results.append(Result(subprocess.run(
                ["bash", "-eo", "pipefail", "-c", step["run"]], cwd=checkout, timeout=300,
                env=environment({**env, **own}), stdin=subprocess.DEVNULL, capture_output=True)))
    return results, dict(line.split("=", 1) for line in output.read_text().splitlines())


def report(job, artifacts, **settings):
    (step,) = [step for step in job["steps"] if step["uses"] == ACTION]
    return run_job(Job([{**step, "id": "report"}],
                       [(name, members, 1) for name, members in artifacts.items()], **settings))


@pytest.mark.slow
def test_a_forks_pull_request_is_reported_by_the_second_workflow():
    job, artifacts = jobs_of("fork-tests.yml")["test"], {}
    for runner in job["strategy"]["matrix"]["runner"]:
        play(job, check_out(runner), artifacts, {"matrix.runner": runner}, {"TZ": "UTC0"})
    outcome = report(jobs_of("fork-report.yml")["report"], artifacts, triggered=True, run={
        "event": "pull_request", "head_repository": {"id": 2, "full_name": "fork/widgets"}})
    assert [outcome.outputs("report")[name] for name in ("result", "complete")] == ["fail", "true"]
    posted = {path.split("/", 4)[4]: json.loads(body)
              for method, path, body in outcome.requests if method == "POST"}
    assert "test_charge" in posted["issues/7/comments"]["body"]
    assert posted["check-runs"]["conclusion"] == "failure"
    assert list(Path("cache").glob("*")) == []


def test_the_nightly_rerun_lists_what_can_come_back(github):
    jobs, artifacts, checkout = jobs_of("rerun-disabled.yml"), {}, check_out("rerun")
    write(checkout / "tests/test_off.py", """if True:
    import os, pytest
    pytestmark = pytest.mark.disabled
    def test_mended(): pass
    def test_fails_once(): assert os.path.exists("reports")
""")
    (result,), _ = play(jobs["rerun"], checkout, artifacts, env={"TRIES": 3})
    assert result.status == 0, result

    run = github.add_run()
    for name, members in artifacts.items():
        run.add_artifact(name, zip_of(members))
    (result,), _ = play(jobs["check"], Path.cwd(), {}, {"github.token": github.token},
                        github.env(run))
    assert result.status == 0, result
    assert re.search(r"re-enabled:\n  test_mended .*\n.*flaky:\n  test_fails_once .* 1/3\n\Z",
                     result.text)


def test_the_nightly_run_passes_when_nothing_is_disabled(github):
    jobs, artifacts = jobs_of("rerun-disabled.yml"), {}
    (result,), _ = play(jobs["rerun"], check_out("rerun"), artifacts, env={"TRIES": 1})
    assert result.status == 0, result
    for uploaded, status in ((artifacts, 0), ({}, 3)):
        run = github.add_run()
        for name, members in uploaded.items():
            run.add_artifact(name, zip_of(members))
        (result,), _ = play(jobs["check"], Path.cwd(), {}, {"github.token": github.token},
                            github.env(run))
        assert result.status == status, result
