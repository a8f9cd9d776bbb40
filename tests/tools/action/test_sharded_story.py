"""The sharded examples, run as whole workflows under act through some weeks of a project's life."""

import json
import os
import sys
from pathlib import Path

import pytest

from action_steps import run_report
from github_commits_standin import Repository
from harness import BIN, ROOT, need, npm_package, write
from keeping import FORK, PULL_REQUEST, upload
from runner_projects import go_environment
from whole_workflow import Project

pytestmark = pytest.mark.slow

SHOP = """\
def total(prices):
    return sum(prices)


def tax(amount):
    return amount // 5
"""
# The regression is in line 6, and line 10 is untested.
CHANGED_SHOP = SHOP.replace("// 5", "// 4") + "\n\ndef refund(amount):\n    return -amount\n"
# A test says how long it took, so that none has to wait.
CONFTEST = """\
import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    if call.when == "call":
        report.duration = getattr(item.module, "SECONDS", {}).get(item.name, 10)
"""
TESTS = """\
import os
import shop
SECONDS = {"test_import": 100, "test_search": 60}
def test_import(): assert shop.total([]) == 0
def test_search(): assert shop.total([1]) == 1
def test_total(): assert shop.total([1, 2]) == 3
def test_tax(): assert shop.tax(100) == 20
def test_mail(): pass
def test_printer(): assert False, "out of paper"
"""
CHANGED_TESTS = TESTS.replace(": 60", ": 600").replace(
    "test_mail(): pass", 'test_mail(): assert os.environ["TESTPIPE_TRY"] != "1"')
GO_TEST = """
import "testing"

func TestRate(t *testing.T) {
    if Rate() != 20 {
        t.Fatal("wrong rate")
    }
}
"""
SHARDS = [f"test (plan:{index}/3)" for index in (1, 2, 3)]


def start_project(example, programs, **env):
    """programs are scripts that stand in for those of the runner's image."""
    for name, script in programs.items():
        write(f"image/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
    for program in "curl", "tar", "bash":
        need(program)
    return Project(Repository(), ROOT / "examples/workflows" / example,
                   {"PATH": f"{Path('image').resolve()}:{BIN}:{os.environ['PATH']}", **env})


def start_pytest_project():
    return start_project("sharded-pytest.yml",
                         {"pip": "", "python3": f'exec "{sys.executable}" "$@"'},
                         PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)


def shards_of(run, plan="plan"):
    lines = run.files(f"testpipe-plan-{plan}")["testpipe-plan.jsonl"].splitlines()
    return [[id.split("::")[-1] for id in record["tests"]] for record in map(json.loads, lines)
            if record["type"] == "shard"]


def verdict(run, *names):
    return [run.job("report").outputs[name] for name in ("result", *names)]


def warnings(run):
    return [line for job in run.jobs if job.attempt == len(run.starts)
            for line in job.log.splitlines() if "warning" in line.lower()]


def forge_history(github, run):
    """A copy in which the base branch fails as that run did. Gives its name and its file."""
    def report(**fields):
        shown = github.add_run(**fields)
        Path(f"{shown.id}-temp").mkdir()
        _, outputs = run_report({
            **github.env(shown), "GITHUB_WORKFLOW": "Tests", "GITHUB_JOB": "report",
            "RUNNER_TEMP": Path(f"{shown.id}-temp").resolve(), "INPUT_HISTORY": "true",
            "INPUT_FILES": "results", "INPUT_COVERAGE": "false", "INPUT_HISTORY_DAYS": 36500})
        upload(shown, outputs)
        return outputs

    for each in run.uploads:
        for name, data in each.files().items():
            if name.endswith(".xml") and each.attempt == 1:
                write(f"results/{name}", data)
    forged = report()
    assert report(**PULL_REQUEST)["new"] == "0", "if it were believed, it would excuse the failure"
    return forged["history-artifact"], forged["history-path"]


def test_the_pytest_example_through_a_projects_weeks(github):
    project = start_pytest_project()
    green = dict.fromkeys(["plan", *SHARDS, "report"], "success")

    first = project.push({
        "shop.py": SHOP, "conftest.py": CONFTEST, "test_shop.py": TESTS,
        ".coveragerc": "[run]\ninclude = shop.py\n", ".github/quarantine.txt": "*test_printer\n"})
    assert first.conclusions() == green
    assert verdict(first, "tests", "quarantined", "coverage") == ["pass", "6", "1", "100.0"]
    assert list(map(len, shards_of(first))) == [2, 2, 2]

    second = project.push({"README.md": "A shop.\n"})
    assert second.conclusions() == green and warnings(second) == []
    by_time = [["test_import"], ["test_search"],
               ["test_total", "test_tax", "test_mail", "test_printer"]]
    assert shards_of(second) == by_time

    project.wait(days=8)
    change = {"shop.py": CHANGED_SHOP, "test_shop.py": CHANGED_TESTS}
    pull = project.pull_request(change)
    assert shards_of(pull) == by_time
    assert pull.conclusions() == {**green, SHARDS[2]: "failure", "report": "failure"}
    counts = ("complete", "red", "new", "flaky", "quarantined", "coverage")
    expected = ["fail", "true", "1", "1", "1", "1", "83.33"]
    assert verdict(pull, *counts) == expected
    (comment,) = project.comments
    for text in comment["body"], pull.job("report").summary:
        sections = {each.split(" (")[0].split("\n")[0]: each for each in text.split("\n### ")}
        assert "test_tax` at `test_shop.py:7`" in sections["New failures"]
        assert "test_mail" in sections["Flaky tests"]
        assert "test_printer" in sections["Quarantined tests"]
        assert "test_search` | 1m00s → 10m00s" in sections["Slower tests"]
        assert "(down 16.7 points) · 66.7% of 3 changed lines" in sections["Coverage"]
        assert "| `shop.py` | 10 |" in sections["Coverage"]
        assert "warning" not in text

    project.rerun_failed_jobs(pull)
    assert pull.conclusions() == {SHARDS[2]: "failure", "report": "failure"}
    assert "test-3of3-attempt-2" in [each.name for each in pull.uploads]
    assert verdict(pull, *counts) == expected and len(project.comments) == 1
    assert "warning" not in project.comments[0]["body"]

    name, path = forge_history(github, pull)
    assert name in [each.name for each in second.uploads]
    assert name not in [each.name for each in pull.uploads]

    def upload_it(workflow):
        steps = workflow["jobs"]["plan"]["steps"]
        pin = next(line.split()[1] for line in (ROOT / "action.yml").read_text().splitlines()
                   if "uses: actions/upload-artifact" in line)
        steps.insert(1, {"uses": pin, "with": {"path": path, "archive": False}})

    fork = project.pull_request(change, upload_it, head_branch="main",
                                head_repository=FORK)
    assert name in [each.name for each in fork.uploads]
    project.rerun_failed_jobs(pull)
    for run in fork, pull:
        assert verdict(run, *counts) == expected
        assert {id for id, artifact in run.downloads if artifact == name} == {second.fields["id"]}


def test_the_pytest_example_names_the_file_that_keeps_it_from_planning():
    run = start_pytest_project().push({"conftest.py": "import no_such_module\n",
                                       ".github/quarantine.txt": ""})
    assert verdict(run) == ["incomplete"] and run.job("report").conclusion == "failure"
    summary = run.job("report").summary
    assert "conftest.py" in summary and "no_such_module" in summary
    assert "allow-empty" not in summary


def test_the_monorepo_example_plans_jest_and_go_apart_and_reports_on_both():
    modules, here = npm_package("jest"), Path.cwd()
    project = start_project("monorepo.yml", {
        "npm": f'mkdir web/node_modules && ln -s "{modules}/.bin" web/node_modules',
        "npx": 'program=$1; shift; exec "node_modules/.bin/$program" "$@"',
        "go": f'exec "{need("go")}" "$@"', "node": f'exec "{need("node")}" "$@"'},
        **{name: value for name, value in go_environment().items() if name != "PATH"})
    files = {".github/quarantine.txt": "", "api/go.mod": "module example.com/api\n\ngo 1.19\n",
             "web/package.json": json.dumps({"jest": {"cacheDirectory": str(here / "jest")}}),
             "web/cart.js": "exports.add = (a, b) => a + b;\n",
             "web/cart.test.js": 'test("adds", () => expect(require("./cart").add(1, 2)).toBe(3))'}
    for name in "tax", "mail":
        files[f"api/{name}/{name}.go"] = f"package {name}\n\nfunc Rate() int {{\n\treturn 20\n}}\n"
        files[f"api/{name}/{name}_test.go"] = f"package {name}\n{GO_TEST}"
    main = project.push(files)
    assert list(main.conclusions().values()) == ["success"] * 7
    assert verdict(main, "tests", "cases", "coverage") == ["pass", "3", "5", "100.0"]

    pull = project.pull_request({
        "api/tax/tax.go": files["api/tax/tax.go"].replace("20", "25"),
        "web/cart.js": files["web/cart.js"] + "exports.drop = () => {\n  return 0;\n};\n"})
    assert verdict(pull, "complete", "red", "new") == ["fail", "true", "1", "1"]
    (comment,) = project.comments
    print(comment["body"])
    for said in "`api/tax/tax_test.go:7`", "| `web/cart.js` | 3 |":
        assert said in comment["body"]
    assert "warning" not in comment["body"]
