"""The action's steps without a runner, and action.yml in step with its scripts and page."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import manual
from coverage_files import adding, lcov
from action_steps import INPUTS, SCRIPTS, run_report, run_step, variable
from github_standin import GitHub, zip_of
from harness import BIN, ROOT, need, write
from workflow import DEFINITION


def test_every_input_reaches_a_script_through_a_variable_of_its_name():
    passed = {(name, found[1]) for step in SCRIPTS.values() for name, value in step["env"].items()
              if (found := re.fullmatch(r"\$\{\{ inputs\.(\S+) }}", value))}
    assert passed == {("GH_TOKEN" if name == "token" else variable(name), name) for name in INPUTS}


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_script_reads_exactly_the_inputs_that_its_step_passes(script):
    text = (ROOT / "scripts/action" / script).read_text()
    read = set(re.findall(r"\$\{?(INPUT_[A-Z0-9_]+)", text))
    assert read == {name for name in SCRIPTS[script]["env"] if name.startswith("INPUT_")}
    assert "${{" not in SCRIPTS[script]["run"]


def test_the_script_gives_the_tools_only_options_that_they_have():
    text = "".join((ROOT / "scripts/action" / script).read_text() for script in SCRIPTS)
    text = text.replace("\\\n", " ")
    calls = re.findall(rf"(?:tool |/)({'|'.join(manual.TOOLS)})\b(.*)", text)
    used = {(tool, f"--{name}") for tool, rest in calls
            for name in re.findall(r"\(option ([\w-]+)", rest)}
    assert len(used) > 20
    assert [(tool, name) for tool, name in used if name not in manual.options(tool)] == []


@pytest.mark.parametrize("part", ["inputs", "outputs"])
def test_the_page_lists_exactly_what_the_action_has(part):
    listed = manual.first_cells(manual.section(manual.page("action"), part.title()))
    assert sorted(listed) == sorted(DEFINITION[part])


def test_the_docs_give_the_action_only_inputs_that_it_has():
    text = "".join(path.read_text() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
    blocks = re.findall(r"uses: \S+/testpipe@.*\n( +)with:\n((?:\1 .*\n)+)", text)
    given = {name for indent, block in blocks
             for name in re.findall(rf"^{indent}  ([\w-]+):", block, re.M)}
    assert given and given <= set(INPUTS)


PUSH = {"GITHUB_EVENT_NAME": "push", "GITHUB_REF": "refs/heads/main", "GITHUB_RUN_ID": 5,
        "GITHUB_RUN_ATTEMPT": 1, "GITHUB_REPOSITORY": "octo/widgets", "GITHUB_WORKFLOW": "CI",
        "GITHUB_JOB": "report", "INPUT_HISTORY": "true"}
TRIGGERED = {"GITHUB_EVENT_NAME": "workflow_run", "TRIGGER_EVENT": "push", "TRIGGER_RUN_ID": 4,
             "TRIGGER_BRANCH": "main", "TRIGGER_REPOSITORY": "octo/widgets"}


@pytest.mark.parametrize("env, recorded", [
    ({}, True),
    ({"GITHUB_EVENT_NAME": "schedule"}, True),
    ({"GITHUB_REF": "refs/heads/topic"}, False),
    ({"GITHUB_REF": "refs/tags/main"}, False),
    ({"GITHUB_EVENT_NAME": "pull_request_target"}, False),
    ({"GITHUB_EVENT_NAME": "issue_comment"}, False),
    (TRIGGERED, True),
    ({**TRIGGERED, "TRIGGER_BRANCH": "topic"}, False),
    ({**TRIGGERED, "TRIGGER_EVENT": "pull_request"}, False),
    ({**TRIGGERED, "TRIGGER_REPOSITORY": "fork/widgets"}, False),
])
def test_history_takes_only_runs_of_the_base_branch(github, env, recorded):
    env = {**PUSH, **github.env(), **env, "GITHUB_SHA": "abc", "INPUT_BASE_BRANCH": "main"}
    env["GITHUB_EVENT_PATH"] = write("event.json", json.dumps({"workflow_run": {
        "id": 4, "event": env.get("TRIGGER_EVENT"), "head_branch": env.get("TRIGGER_BRANCH"),
        "head_repository": {"full_name": env.get("TRIGGER_REPOSITORY")}}}))
    write("junit.xml", '<testsuite><testcase name="t"/></testsuite>')
    result, outputs = run_report({**env, "INPUT_FILES": "junit.xml"})
    assert result.status == 0 and "warning" not in result.stderr
    assert bool(outputs.get("history-artifact")) == Path(outputs["file"]).exists() == recorded


@pytest.mark.parametrize("env, own", [
    ({"INPUT_RUN_ID": 3}, False),
    ({"INPUT_REPOSITORY": "octo/others"}, False),
    ({**TRIGGERED, "INPUT_RUN_ID": 4}, True),
])
def test_history_takes_no_results_from_elsewhere(env, own):
    assert ("record" in run_step("history", {**PUSH, **env})[1]) == own


def test_a_step_that_a_test_gave_no_stand_in_cannot_reach_github():
    with pytest.raises(AssertionError, match="no stand-in"):
        run_report({**PUSH, "INPUT_HISTORY": "false"})


@pytest.fixture
def busybox():
    """The command for its shell, a PATH with nothing else, and the action's folder."""
    if "TESTPIPE_BARE_ROOT" in os.environ:
        return (os.environ["TESTPIPE_BARE_ROOT"], "/bin/sh"), "/bin", ROOT
    applets = Path("applets").resolve()
    applets.mkdir()
    subprocess.run([need("busybox"), "--install", "-s", applets], check=True)
    shutil.copytree(ROOT / "scripts", "action/scripts")
    return (applets / "sh",), f"{applets}:{BIN}", Path("action").resolve()


def test_the_steps_need_only_busybox(busybox):
    command, path, action = busybox
    shutil.copytree(ROOT / "examples/run", "out/run")
    with GitHub() as github:
        run = github.add_run(attempts=2)
        run.add_artifact("test-docs", zip_of({"junit.xml": '<testsuite name="docs">'
                                              '<testcase name="builds"/></testsuite>'}))
        env = {**PUSH, **github.env(run), "PATH": path}
        found = run_step("tools", env, command, action)[1]
        result, outputs = run_report({
            **env, "TOOLS_BIN": found["bin"], "INPUT_HISTORY_DAYS": 36500,
            "INPUT_ARTIFACTS": "test-*", "INPUT_FILES": "out/**/*.xml"}, command, action)
    assert result.status == 1, result
    assert [outputs[name] for name in ("complete", "tests", "failed", "flaky", "exported")] == [
        "true", "15", "1", "2", "true"]
    assert "test_order_arrives_in_two_days" in Path("summary").read_text()
    assert Path(outputs["file"]).exists() and Path(outputs["page"]).exists()


RED = '<testsuite name="unit"><testcase name="pays"><failure/></testcase></testsuite>'
GREEN = '<testsuite name="unit"><testcase name="adds"/></testsuite>'


def report_on(files, **inputs):
    return run_report({"INPUT_FILES": files,
                       **{variable(name): value for name, value in inputs.items()}})


def test_a_glob_finds_a_report_whose_name_is_not_utf8():
    write("out/a.xml", GREEN)
    write(os.fsdecode(b"out/d\xe9p/caf\xe9.xml"), RED)
    result, outputs = report_on("out/**/*.xml")
    assert (result.status, outputs["tests"], outputs["failed"]) == (1, "2", "1")


def test_a_glob_may_match_more_than_a_command_line_holds():
    folder = Path("out", *["d" * 250] * 12)
    first = write(folder / "first.xml", GREEN)
    for number in range(os.sysconf("SC_ARG_MAX") // 3000 + 1):
        os.link(first, folder / f"{number}.xml")
    write(folder / "last.xml", RED)
    result, outputs = report_on("out/**/*.xml")
    assert (result.status, outputs["failed"], outputs["complete"]) == (1, "1", "true")


@pytest.mark.parametrize("report, inputs, status", [
    (GREEN, {"fail_on": "red incomplete"}, 3),
    (GREEN, {"fail_on": "red"}, 0),
    (RED, {"fail_on": "red"}, 1),
    (GREEN, {"fail_on": "none", "expect": "no number"}, 2),
    (GREEN, {"fail_on": "none", "coverage_fail_under": "most"}, 2),
])
def test_the_status_of_an_incomplete_run(report, inputs, status):
    write("junit.xml", report)
    result, outputs = report_on("junit.xml\nlost/*.xml", **inputs)
    assert (result.status, outputs["complete"]) == (status, "false")


@pytest.mark.parametrize("gate", ["fail_under", "fail_under_diff", "fail_drop"])
def test_a_coverage_gate_with_coverage_off_is_wrong_usage(gate):
    write("junit.xml", GREEN)
    result, _ = report_on("junit.xml", coverage="false", **{f"coverage_{gate}": "80"})
    assert result.status == 2 and "coverage is false" in result.text + result.stderr


@pytest.mark.parametrize("drop, status", [("0\napi=50", 0), ("0\napi=10", 1)])
def test_components_configurations_a_drop_and_a_badge(drop, status):
    write("run/junit.xml", GREEN)
    write("base.info", lcov("api/a.c", {1: 1, 2: 1}) + lcov("web/a.c"))
    write("run/lcov.info", lcov("api/a.c") + lcov("web/a.c", {1: 1, 2: 1}))
    result, _ = report_on("run", coverage_components="api=api\nweb=web", coverage_by_config="true",
                          coverage_base="base.info", coverage_fail_drop=drop,
                          coverage_badge="badge.svg")
    summary = Path("summary").read_text()
    assert result.status == status and "75.0%" in Path("badge.svg").read_text()
    assert "| `api` | 50.0% of 2 lines (down 50.0 points) |" in summary
    assert "| `run` | 75.0% of 4 lines |" in summary


@pytest.mark.parametrize("asked, status", [("true", 1), ("false", 0)])
def test_a_changed_file_that_nothing_measured_fails_the_step_if_asked(asked, status):
    write("run/lcov.info", lcov())
    result, _ = report_on("run", coverage_only="true", coverage_fail_on_unmeasured=asked,
                          coverage_diff=write("pr.diff", adding("new.c")))
    assert result.status == status
    assert ("nothing measured 1 changed" in Path("summary").read_text()) == bool(status)


REPORTS = ["pytest", "unittests", "TestResults", "vitest-ubuntu-latest", "scalatest", "JUnit",
           "latest-tests", "coverage-macos-latest"]
OTHERS = ["wheels-ubuntu-latest", "attestation", "buildAttestations", "LATEST", "docs"]


@pytest.mark.parametrize("patterns, taken", [
    ("", REPORTS),
    ("*test*", [name for name in REPORTS + OTHERS if "test" in name]),
])
def test_latest_is_no_test_unless_a_pattern_says_so(github, patterns, taken):
    run = github.add_run()
    for name in REPORTS + OTHERS:
        run.add_artifact(name, zip_of({"r.xml": '<testsuite><testcase name="t"/></testsuite>'}))
    outputs = run_step("report", {**github.env(run), "TOOLS_BIN": BIN,
                                  "INPUT_ARTIFACTS": patterns})[1]
    records = map(json.loads, Path(outputs["records"]).read_text().splitlines())
    assert {each["artifact"] for each in records if each["type"] == "report"} == set(taken)
