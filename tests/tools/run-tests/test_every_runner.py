"""The same job under each real runner. tests/support/runner_projects.py has the table."""

import os
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from harness import environment, run, shell, write
from runner_projects import PROJECTS
from running import Report

pytestmark = pytest.mark.slow

VERDICTS = {"pass": "passed", "skip": "skipped", "flake": "flaky", "fail": "failed",
            "crash": "crashed", "after": "passed", "unloadable": "errored"}


def take_roles_that_ran(path):
    roles = Counter(path.read_text().split())
    path.write_text("")
    del roles["skip"]
    return roles


@pytest.mark.parametrize("name", PROJECTS)
def test_two_shards_with_every_kind_of_test(name, monkeypatch):
    root, ran = Path.cwd(), write("ran", "").resolve()
    os.mkdir(".git")
    os.mkdir("a project")
    monkeypatch.chdir("a project")
    project = PROJECTS[name]()
    env = {**project.env, "RAN": ran}

    listed = run("run-tests", "--list", "--", *project.command, env=env)
    assert (listed.status, take_roles_that_ran(ran)) == (0, {}), listed
    assert run("split-tests", "--shards", 2, "--save-plan", "plan.jsonl",
               input=listed.stdout).status == 0
    shards = [run("run-tests", "--plan", "plan.jsonl", "--shard", f"{index}/2", "--retry", 1,
                  "--", *project.command, env=env) for index in (1, 2)]
    reports = [Report(f"test-results-{index}of2.xml") for index in (1, 2)]

    # Only the bad ones ran again.
    assert take_roles_that_ran(ran) == {"pass": 1, "after": 1, "flake": 2, "fail": 2, "crash": 2}
    # Each is accounted for once, and nothing is missing but what would not load.
    last_tries = [case for report in reports for case in report.cases if "retried" not in case]
    assert sorted(case.get("node_id", "") for case in last_tries) == sorted(project.ids.values())
    for shard, report in zip(shards, reports):
        ids = {case["node_id"] for case in report.cases}
        red = ids & {project.ids.get(role) for role in ("fail", "crash", "unloadable")}
        assert (bool(shard.status), report.not_run) == (bool(red), []), shard
        assert report.complete == (project.ids.get("unloadable") not in ids), report.reasons
    tally = shell("merge-junit test-results-*.xml | flaky-tally --expect-tests plan.jsonl")
    assert not {"missing-test", "unreadable-input", "shard-overlap"} & set(tally.problems()), tally
    assert (Counter(test["verdict"] for test in tally.of("test"))
            == Counter(VERDICTS[role] for role in project.ids))

    write("only.txt", f"{project.ids['pass']}\n{project.ids['after']}\n")
    chosen = run("run-tests", "--only", "only.txt", "--", *project.command, env=env)
    assert (chosen.status, take_roles_that_ran(ran)) == (0, {"pass": 1, "after": 1}), chosen
    assert len(Report().cases) == 2

    red = shell("merge-junit test-results-*of2.xml | flaky-tally --ids red").text.splitlines()
    assert set(red) == {project.ids.get(role) for role in ("fail", "crash", "unloadable")} - {None}

    for role in ("flake", "fail"):
        line, = [test["reproduce"] for test in tally.of("test")
                 if test["verdict"] == VERDICTS[role]]
        done = subprocess.run(["sh", "-c", line], cwd=root, env=environment(env), timeout=120,
                              capture_output=True, stdin=subprocess.DEVNULL)
        assert (done.returncode != 0, take_roles_that_ran(ran)) == (True, {role: 1}), (line, done)

    if project.spoil:
        project.spoil()
        listed = run("run-tests", "--list", "--", *project.command, env=env)
        assert (listed.status, listed.text) == (3, "")
        lost = []
        for index in (1, 2):
            shard = run("run-tests", "--plan", "plan.jsonl", "--shard", f"{index}/2", "--retry", 1,
                        "--", *project.command, env=env)
            report = Report(f"test-results-{index}of2.xml")
            assert shard.status and not report.complete, shard
            assert report.cases and all(case["synthetic"] for case in report.cases)
            lost += report.not_run
        assert (sorted(lost), take_roles_that_ran(ran)) == (sorted(project.ids.values()), {})
