"""The composite action, run by act against the stand-in for GitHub."""

import json
import os
import re
from pathlib import Path

import pytest

from harness import BIN, write
from manual import TOOLS
from workflow import DEFINITION, Job, run_job, use_action

pytestmark = pytest.mark.slow

FAILURE = '<failure message="boom">trace</failure>'
LCOV = "SF:src/a.c\nDA:1,1\nDA:2,1\nDA:3,1\nDA:4,0\nend_of_record\n"


def junit(seconds=1, **tests):
    cases = "".join(f'<testcase classname="shop.Cart" name="{name}" time="{seconds}">{body}'
                    "</testcase>" for name, body in tests.items())
    return f'<testsuite name="unit">{cases}</testsuite>'


def shard(number, attempt=1, **tests):
    return (f"test-unit-{number}of2", {"junit.xml": junit(**tests)}, attempt)


GREEN = [shard(1, add=""), shard(2, pay="", ship="<skipped/>")]
RED = [shard(1, add=""), shard(2, pay=FAILURE)]
FLAKY = [shard(1, add=""), shard(2, pay=FAILURE), shard(2, attempt=2, pay="")]
INCOMPLETE = [shard(1, add="")]


def pick(outputs, *names):
    return [outputs[name] for name in names]


def gates(outcome):
    """The steps that failed, of those that have an id."""
    steps = {each["stepID"][0] for each in outcome.events if "stepID" in each}
    return {step for step in steps if not step.isdigit() and outcome.failed(step)}


def run_with_each_gate(artifacts, **run):
    steps = [use_action(word, fail_on=word) for word in ("red", "flaky", "incomplete", "none")]
    return run_job(Job([use_action("plain"), *steps], artifacts, run=run))


def test_a_green_run_passes_with_a_short_report():
    wheel = ("wheel", {"junit.xml": junit(unwanted=FAILURE)}, 1)
    outcome = run_with_each_gate([*GREEN, wheel])
    assert gates(outcome) == set()
    assert pick(outcome.outputs("plain"), "result", "complete", "tests", "passed", "skipped",
                "coverage", "exported") == ["pass", "true", "3", "2", "1", "", "false"]
    assert "passed" in outcome.summary("plain") and len(outcome.summary("plain")) < 1000
    assert outcome.commands("plain", "error") + outcome.commands("plain", "warning") == []
    assert "warning" not in (outcome.summary("plain") + outcome.log("plain")).lower()


def test_a_red_run_fails_after_it_is_published():
    outcome = run_with_each_gate(RED)
    assert gates(outcome) == {"plain", "red"}
    assert pick(outcome.outputs("plain"), "result", "failed", "red") == ["fail", "1", "1"]
    assert "pay" in outcome.summary("plain") and "gate" not in outcome.summary("plain").lower()
    for step in ("plain", "none"):
        assert ["boom" in each["arg"] for each in outcome.commands(step, "error")] == [True]


def test_a_run_that_passed_when_run_again_is_flaky():
    outcome = run_with_each_gate(FLAKY, attempts=2)
    assert gates(outcome) == {"flaky"}
    assert pick(outcome.outputs("plain"), "result", "flaky", "red") == ["pass", "1", "0"]
    assert "pay" in outcome.summary("plain")


@pytest.mark.parametrize("artifacts, said", [(INCOMPLETE, "shard 2"), ([], "artifact")],
                         ids=["a shard is missing", "nothing was uploaded"])
def test_an_incomplete_run_fails_after_it_is_published(artifacts, said):
    outcome = run_with_each_gate(artifacts)
    assert gates(outcome) == {"plain", "incomplete"}
    assert pick(outcome.outputs("plain"), "result", "complete") == ["incomplete", "false"]
    assert said in outcome.summary("plain")


def test_a_red_test_fails_the_step_also_where_an_incomplete_run_may_pass():
    assert gates(run_with_each_gate([shard(1, add=FAILURE)])) == {"plain", "red", "incomplete"}


def test_a_job_that_died_is_missing_evidence_unless_it_is_ignored():
    steps = [use_action("plain"), use_action("ignoring", ignore_jobs="docs\n  lint *  \n")]
    assert gates(run_job(Job(steps, GREEN, [("lint (c)", "failure")]))) == {"plain"}


def test_local_files_need_no_request():
    write("workspace/out/a b/deep/junit.xml", junit(add=""))
    write("workspace/out/junit.xml", junit(pay=""))
    write("workspace/-other.xml", junit(ship=""))
    outcome = run_job(Job([
        use_action("globs", files="out/**/*.xml\r\n\n-oth*"),
        use_action("folder", files="out/a b"),
        use_action("absent", files="out\nnowhere/*.xml"),
    ]))
    assert [outcome.outputs(step)["tests"] for step in ("globs", "folder")] == ["3", "1"]
    assert gates(outcome) == {"absent"} and "nowhere" in outcome.summary("absent")
    assert outcome.requests == []


def test_files_and_artifacts_make_one_report():
    write("workspace/local.xml", junit(lint=""))
    outcome = run_job(Job([use_action("both", files="local.xml", artifacts="test-*")], GREEN))
    assert pick(outcome.outputs("both"), "result", "tests") == ["pass", "4"]


def test_inputs_that_change_the_verdict():
    write("workspace/quarantine.txt", "shop.Cart::pay\n")
    write("workspace/ids.txt", "shop.Cart::add\nshop.Cart::lost\n")
    write("workspace/empty.xml", junit())
    write("workspace/again/1.xml", junit(pay=FAILURE))
    write("workspace/again/2.xml", junit(pay=""))
    outcome = run_job(Job([
        use_action("quarantine", quarantine="quarantine.txt"),
        use_action("expect", expect="test-unit=2\nmac*=1", fail_on="incomplete"),
        use_action("reports", expect_reports=3, fail_on="incomplete"),
        use_action("ids", expect_tests="ids.txt", fail_on="incomplete"),
        use_action("empty", files="empty.xml"),
        use_action("allowed", files="empty.xml", allow_empty=True),
        use_action("retries", files="again", retries=True),
        use_action("repeats", files="again", repeats=True, fail_on="none"),
        use_action("configs", files="again", retries=True, config_from=r"([0-9])\.xml"),
    ], RED))
    assert gates(outcome) == {"expect", "reports", "ids", "empty", "configs"}
    assert pick(outcome.outputs("quarantine"), "failed", "quarantined") == ["1", "1"]
    assert outcome.outputs("repeats")["flaky"] == "1"


def test_another_run_as_it_stood_after_an_attempt():
    step = use_action("first", repository="octo/widgets", run_id=77, attempt=1)
    outcome = run_job(Job([step], FLAKY, run={"id": 77, "attempts": 2},
                          env={"GITHUB_RUN_ID": 78, "GITHUB_REPOSITORY": "octo/reports"}))
    assert pick(outcome.outputs("first"), "result", "failed") == ["fail", "1"]


def test_a_wrong_token_is_never_a_pass_and_never_printed():
    outcome = run_job(Job([use_action("report", token="ghs_wrong0token")], GREEN))
    assert outcome.failed("report") and outcome.outputs("report")["result"] == "incomplete"
    assert "ghs_wrong0token" not in outcome.log("report") + outcome.summary("report")


def test_a_test_that_got_slower_than_its_baseline():
    write("workspace/shop.py", "")
    write("workspace/before/gpu.xml", junit(seconds=10, pay=""))
    write("workspace/after/gpu.xml", junit(seconds=60, pay=""))
    after = {"files": "after", "config_from": "gpu", "duration_baseline": "times.json"}
    outcome = run_job(Job([
        use_action("save", files="before", config_from="gpu", save_duration_baseline="times.json",
                   save_durations="durations.json"),
        use_action("shown", **after),
        use_action("gated", **after, fail_on="red, slower"),
    ]))
    assert gates(outcome) == {"gated"} and "pay" in outcome.summary("shown")
    assert json.loads(Path("workspace/durations.json").read_text()) == {"shop.py::Cart::pay": 10}


def test_coverage_is_merged_exported_and_gated():
    write("workspace/change.diff", "--- a/src/a.c\n+++ b/src/a.c\n@@ -3,0 +4 @@\n+new\n")
    others = LCOV.replace("src/a.c", "/build/vendor/b.c") + LCOV.replace("a.c", "made.c")
    outcome = run_job(Job([
        use_action("export", coverage_out="cov", coverage_formats="json\nlcov",
                   coverage_include="src/*", coverage_exclude="*/made.c", coverage_meta="arch=x y",
                   coverage_gaps="GPU kernels", coverage_map="/build/vendor=src"),
        use_action("off", coverage=False),
        use_action("enough", coverage_fail_under=75, coverage_base="cov/coverage.json"),
        use_action("short", coverage_fail_under=76),
        use_action("changed", coverage_diff="change.diff", coverage_fail_under_diff=50),
    ], [*GREEN, ("coverage", {"lcov.info": LCOV + others}, 1)]))
    assert gates(outcome) == {"short", "changed"}
    assert pick(outcome.outputs("export"), "coverage", "exported", "coverage-out") == [
        "75.0", "true", "cov"]
    assert outcome.outputs("off")["coverage"] == ""
    exported = json.loads(Path("workspace/cov/coverage.json").read_text())
    assert sorted(exported["files"]) == ["src/a.c", "src/b.c"]
    meta = Path("workspace/cov/coverage-meta.txt").read_text()
    assert "x y" in meta and "GPU kernels" in meta


def test_coverage_only_never_fails_unless_it_has_a_gate():
    outcome = run_job(Job([
        use_action("some", coverage_only=True),
        use_action("none", coverage_only=True, artifacts="absent"),
        use_action("gated", coverage_only=True, artifacts="absent", coverage_fail_under=1),
        use_action("part", coverage_only=True, artifacts="coverage", files="absent.info",
                   coverage_fail_under=1),
    ], [*RED, ("coverage", {"lcov.info": LCOV}, 1)]))
    assert gates(outcome) == {"gated", "part"}
    assert [outcome.outputs(step)["exported"] for step in ("some", "none")] == ["true", "false"]


def test_a_pull_request_gets_a_comment_a_check_and_a_page():
    step = use_action("report", comment=True, check="Unit tests", html="out/report.html",
                      title="Shop")
    outcome = run_job(Job([step], RED, run={"event": "pull_request", "head_branch": "topic"}))
    posted = {path.rsplit("/", 1)[1]: json.loads(body)
              for method, path, body in outcome.requests if method == "POST"}
    assert "pay" in posted["comments"]["body"] and "Shop" in posted["comments"]["body"]
    assert posted["check-runs"]["name"] == "Unit tests"
    assert "pay" in Path("workspace/out/report.html").read_text()


def test_a_comment_on_failure_and_what_tests_printed():
    printed = [shard(1, add=""), shard(2, pay=FAILURE + "<system-out>s3cret</system-out>")]

    def comments(artifacts, captured):
        step = use_action("report", comment="on-failure", captured_output=captured)
        outcome = run_job(Job([step], artifacts, run={"event": "pull_request", "head_branch": "a"}))
        assert outcome.failed("report") == (artifacts is printed)
        assert ("s3cret" in outcome.log("report")) == (captured == "comment")
        return ["s3cret" in json.loads(body)["body"] for method, path, body in outcome.requests
                if method == "POST" and path.endswith("/comments")]

    assert comments(GREEN, True) == []
    assert comments(printed, "comment") == [True]
    assert comments(printed, False) == [False]


def test_history_is_recorded_on_the_base_branch_alone():
    def report(id, artifacts, **run):
        step = use_action("report", history=True, history_key="unit", history_days=36500,
                          base_branch="trunk", fail_on="new")
        outcome = run_job(Job([step], artifacts, run={"id": id, "head_branch": "trunk", **run}))
        return outcome.failed("report"), len(list(Path("cache").glob("*")))

    pull_request = {"event": "pull_request", "head_branch": "topic"}
    assert report(1, RED, **pull_request) == (True, 0)
    assert report(2, RED) == (True, 1)
    assert report(3, RED, **pull_request) == (False, 1)
    assert report(4, [shard(1, add=FAILURE), shard(2, pay="")], **pull_request) == (True, 1)


HOSTILE = [
    '"; touch "$GITHUB_WORKSPACE/planted"; "',
    "$(touch planted) `touch planted` ' * \\",
    "x\n::error::planted\nresult=planted\r::error::planted ##[error]planted",
    "--html=planted",
]
SWITCHES = [name for name, input in DEFINITION["inputs"].items()
            if input.get("default") in ("true", "false")]


@pytest.mark.parametrize("text", HOSTILE)
def test_no_input_can_run_or_forge_anything(text):
    # Each of these stops the step, or a tool, before the other inputs are used.
    alone = ["fail-on", "install-only", "history", "comment", "run-id", "repository", "attempt",
             "s3", "token", "expect", "expect-reports", "history-days", "config-from",
             "coverage-formats", "coverage-map", "coverage-meta", "coverage-fail-under",
             "tested-commit", "slower-maxtext", "slower-ratio", "slower-seconds",
             "slower-total-ratio", "slower-total-seconds", "coverage-fail-under-diff"]
    together = {name: text for name in DEFINITION["inputs"] if name not in alone + SWITCHES}
    steps = [use_action("together", history=True, **together),
             *[use_action(name, **{"history": name == "history-days", name: text})
               for name in alone]]
    # A colour at the start of a line would hide a forged command.
    outcome = run_job(Job(steps, GREEN, env={"NO_COLOR": 1}))
    assert outcome.outputs("together")["result"] == "incomplete"
    assert {"fail-on", "history", "run-id", "expect-reports", "token"} <= gates(outcome)
    assert list(Path().rglob("planted")) == []
    lines = [line.strip() for each in outcome.events for line in
             re.split("[\r\n]", each.get("raw", each["msg"] if each.get("raw_output") else ""))]
    assert any(line.startswith("::error title=") for line in lines)
    assert [line for line in lines if line.startswith("::error::")] == []
    assert not any("##[error]" in outcome.log(step["id"]) for step in steps)


def test_an_empty_fail_on_is_refused():
    outcome = run_job(Job([use_action("report", fail_on=" ")], RED))
    assert outcome.failed("report") and "fail-on" in outcome.commands("report", "error")[0]["arg"]


def test_install_only_puts_the_released_tools_on_path():
    released = Path("action/dist", os.uname().machine, "bin")
    for tool in [*TOOLS, "testpipe"]:
        write(released / tool, f'#!/bin/sh\nexec "{BIN}/{tool}" "$@"\n').chmod(0o755)
    later = {"id": "later", "shell": "sh", "run": "merge-junit --version; command -v flaky-tally"}
    outcome = run_job(Job([use_action("install", install_only=True), later]), path="/usr/bin:/bin")
    assert gates(outcome) == set() and outcome.requests == []
    assert outcome.outputs("install")["bin"] + "/flaky-tally" in outcome.log("later")
    assert "/dist/" in outcome.log("later")


@pytest.mark.parametrize("recipe, works", [
    (f'mkdir -p "$(PREFIX)" && ln -s "{BIN}" "$(PREFIX)/bin"', True), ("false", False)])
def test_without_tools_it_builds_them_and_says_so(recipe, works):
    write("action/scripts/install-packages", "")
    write("action/Makefile", f"install:\n\t{recipe}\n")
    outcome = run_job(Job([use_action("first"), use_action("second")], GREEN), path="/usr/bin:/bin")
    assert gates(outcome) == (set() if works else {"first", "second"})
    assert "Building from source" in outcome.commands("first", "notice")[0]["arg"]
    assert bool(outcome.commands("second", "notice")) != works
