"""Runs the action's scripts without a runner."""

import re
import subprocess
from pathlib import Path

from github_standin import GitHub
from harness import BIN, ROOT, Result, environment, write
from workflow import DEFINITION

INPUTS = DEFINITION["inputs"]
SCRIPTS = {re.search(r"scripts/action/([\w-]+)", step["run"])[1]: step
           for step in DEFINITION["runs"]["steps"] if "run" in step}
# Unless one is set, the tools go to the real service.
ADDRESSES = ("GITHUB_API_URL", "AWS_ENDPOINT_URL", "GITHUB_SERVER_URL")


def variable(input):
    return "INPUT_" + input.upper().replace("-", "_")


def run_step(script, env, command=("sh",), action=ROOT):
    """Gives the step's result and outputs. Inputs that env lacks have their defaults.

    A service for which env names no stand-in is a trap: a request to it fails the test.
    """
    defaults = {variable(name): input.get("default", "") for name, input in INPUTS.items()}
    here = Path.cwd()
    write("output", "")
    with GitHub() as trap:
        env = environment({
            **dict.fromkeys(SCRIPTS[script]["env"], ""), **defaults, "INPUT_BASE_BRANCH": "main",
            "GITHUB_ACTIONS": "true", "RUNNER_TEMP": here, "GITHUB_OUTPUT": here / "output",
            "GITHUB_STEP_SUMMARY": here / "summary", **env,
            **{name: trap.url for name in ADDRESSES if not env.get(name)}})
        assert all(env[name].startswith(("http://127.0.0.1:", "file:///")) for name in ADDRESSES)
        result = Result(subprocess.run([*command, action / "scripts/action" / script], env=env,
                                       timeout=120, stdin=subprocess.DEVNULL, capture_output=True))
    assert not trap.requests, f"the test gave no stand-in for {trap.requests[0].path}"
    return result, dict(line.split("=", 1) for line in Path("output").read_text().splitlines())


def run_report(env, command=("sh",), action=ROOT):
    """Runs the steps from the history's to the one that publishes, but for those of other actions.

    Gives the last result, with all that the steps said on standard error, and all their outputs.
    """
    outputs, said = {}, ""
    write("summary", "")
    for script in "history", "report", "publish":
        passed = {name: outputs.get(found[1], "") for name, value in SCRIPTS[script]["env"].items()
                  if (found := re.search(r"steps\.(?:history|report)\.outputs\.(\S+)", value))}
        result, more = run_step(script, {"TOOLS_BIN": BIN, **passed, **env}, command, action)
        outputs.update(more)
        result.stderr = said = said + result.stderr
        if result.status:
            break
    return result, outputs
