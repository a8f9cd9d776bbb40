"""The steps of actions/plan and actions/run without a runner, and what the report makes of them."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import yaml

import manual
from action_steps import run_report
from github_issues_standin import GitHubWithIssues
from github_standin import zip_of
from harness import BIN, ROOT, Result, environment, need, shell, write

ACTIONS = {name: yaml.safe_load((ROOT / "actions" / name / "action.yml").read_text())
           for name in ("plan", "run")}
STEPS = [(name, step) for name, action in ACTIONS.items() for step in action["runs"]["steps"]
         if "run" in step]
PYTEST = f"{sys.executable} -m pytest -q -p no:cacheprovider"


def script_of(step):
    return (ROOT / re.search(r"scripts/action/[\w-]+", step["run"])[0]).read_text()


@pytest.mark.parametrize("name", ACTIONS)
def test_every_input_reaches_a_script_that_reads_it(name):
    passed = set()
    for step in [step for owner, step in STEPS if owner == name]:
        assert "${{" not in step["run"]
        assert set(re.findall(r"\$\{?(INPUT_\w+)", script_of(step))) == {
            variable for variable in step["env"] if variable.startswith("INPUT_")}
        passed |= {(variable, found[1]) for variable, value in step["env"].items()
                   if (found := re.fullmatch(r"\$\{\{ inputs\.(\S+) }}", value))}
    assert passed == {("GH_TOKEN" if each == "token" else "INPUT_" + each.upper().replace("-", "_"),
                       each) for each in ACTIONS[name]["inputs"]}


def test_the_scripts_give_the_tools_only_options_that_they_have():
    text = "".join(script_of(step) for _, step in STEPS).replace("\\\n", " ")
    text = text.replace("exec_tests", "/run-tests")
    used = {(tool, f"--{name}") for tool, rest in re.findall(
        rf"/({'|'.join(manual.TOOLS)})\b(.*)", text)
        for name in re.findall(r"(?:\(option |--)(\w[\w-]*)", rest)}
    assert len(used) > 20
    assert [(tool, name) for tool, name in used if name not in manual.options(tool)] == []


@pytest.mark.parametrize("part", ["inputs", "outputs"])
@pytest.mark.parametrize("name", ACTIONS)
def test_the_page_lists_exactly_what_the_actions_have(name, part):
    listed = manual.first_cells(
        manual.section(manual.page("plan-and-run"), f"{part.title()} of {name}"))
    assert sorted(listed) == sorted(ACTIONS[name][part])


def test_the_docs_give_the_actions_only_inputs_that_they_have():
    text = "".join(path.read_text() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
    blocks = re.findall(r"uses: \S+/actions/(plan|run)@.*\n(?: +id:.*\n)?( +)with:\n((?:\2 .*\n)+)",
                        text)
    assert blocks
    for name, indent, block in blocks:
        given = re.findall(rf"^{indent}  ([\w-]+):", block, re.M)
        assert set(given) <= set(ACTIONS[name]["inputs"])


class Workflow:
    """Plays the actions' steps as a runner would, in one run of a stand-in."""

    def __init__(self, github):
        self.github, self.run, self.folders = github, github.add_run(), {}
        self.root, self.path = ROOT, f"{BIN}:{os.environ['PATH']}"

    def play(self, action, job, matrix=None, cancel_when=None, **inputs):
        """Gives the result of the last step that failed or else of the last, and the outputs."""
        temp = Path(tempfile.mkdtemp(dir="."), "").resolve()
        values = {"toJSON(matrix)": json.dumps(matrix),
                  "matrix.shard": (matrix or {}).get("shard"), "github.token": self.github.token}

        def expand(text):
            return re.sub(r"\$\{\{ (.*?) }}", lambda found: values.get(found[1]) or "", text)

        given = {name.replace("_", "-"): str(value) for name, value in inputs.items()}
        for name, input in ACTIONS[action]["inputs"].items():
            values[f"inputs.{name}"] = given.get(name, expand(input.get("default", "")))
        results = []
        for step in ACTIONS[action]["runs"]["steps"]:
            condition = step.get("if", "")
            needed = re.search(r"(\S+) != ''", condition)
            if (needed and not values.get(needed[1]) or
                    any(each.status for each in results) and "always()" not in condition):
                continue
            if "uses" in step:
                self.transfer(step["uses"], expand(step["with"]["name"]),
                              Path(expand(step["with"]["path"])))
                continue
            output = write(temp / "output", "")
            env = {**self.github.env(self.run), "GITHUB_JOB": job, "GITHUB_WORKFLOW": "CI",
                   "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1,
                   "GITHUB_ACTION_PATH": self.root / "actions" / action, "GITHUB_OUTPUT": output,
                   "GITHUB_WORKSPACE": Path.cwd(), "RUNNER_TEMP": temp, "PATH": self.path,
                   **{name: expand(value) for name, value in step["env"].items()}}
            del env["GITHUB_TOKEN"]
            results.append(self.start(step["run"], expand(step.get("working-directory", ".")), env,
                                      step.get("id") == "run" and cancel_when))
            values.update({f"steps.{step.get('id')}.outputs.{line.split('=')[0]}":
                           line.split("=", 1)[1] for line in output.read_text().splitlines()})
        outputs = {name: expand(each["value"]) for name, each in ACTIONS[action]["outputs"].items()}
        return next((each for each in results if each.status), results[-1]), outputs

    @staticmethod
    def start(script, folder, env, cancel_when):
        with subprocess.Popen(["sh", "-ec", script], cwd=folder, env=environment(env), bufsize=0,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as step:
            if cancel_when:
                assert cancel_when in step.stdout.readline().decode()
                os.kill(step.pid, signal.SIGINT)
            out, err = step.communicate(timeout=120)
        return Result(subprocess.CompletedProcess(script, step.returncode, out, err))

    def transfer(self, uses, name, path):
        if "download" in uses:
            for member, data in self.folders[name].items():
                write(path / member, data)
            return
        files = [path] if path.is_file() else [each for each in path.rglob("*") if each.is_file()]
        top = path.parent if path.is_file() else path
        self.folders[name] = {str(each.relative_to(top)): each.read_bytes() for each in files}
        self.run.add_artifact(name, zip_of(self.folders[name]), self.run.attempts)

    def plan(self, **inputs):
        result, outputs = self.play("plan", "plan", **inputs)
        assert result.status == 0, result
        assert json.loads(outputs["matrix"]) == {"shard": json.loads(outputs["shards"])}
        return json.loads(outputs["shards"])

    def test(self, shards, status=0, axes=None, job="test", **inputs):
        for shard in shards:
            result, outputs = self.play("run", job, {**(axes or {}), "shard": shard}, **inputs)
            assert result.status == status, result
        return outputs["artifact"]

    def report(self):
        return shell("fetch-artifacts --reports | merge-junit | flaky-tally --fail-on red",
                     env={**self.github.env(self.run), "RUNNER_TEMP": tempfile.mkdtemp(dir=".")})


@pytest.fixture
def workflow(github):
    return Workflow(github)


def errors(result):
    return {each["kind"]: each["message"] for each in result.of("problem")
            if each["level"] == "error"}


@pytest.fixture
def three():
    """The inputs to list three tests, and to run them at no cost: a shell stands in for pytest."""
    for folder in ".", "other":
        write(f"{folder}/test_a.py", "def test_a(): pass\ndef test_b(): pass\ndef test_c(): pass\n")
    command = "set -- {tests}; echo 1..$# >out.tap; printf 'ok - %s\\n' $@ >>out.tap"
    return {"command": f"{PYTEST} test_a.py"}, {"command": command, "reports": "out.tap"}


def test_each_configuration_owes_the_whole_plan_also_after_a_rerun(workflow, three):
    listing, running = three
    shards = workflow.plan(shards=5, **listing)
    assert shards == ["plan:1/3", "plan:2/3", "plan:3/3"]
    assert "the plan 'plan' has 3 shards" in errors(workflow.report())["unfollowed-plan"]
    assert "--allow-empty" not in workflow.report().stderr

    assert workflow.test(shards, axes={"py": "3.12"}, **running) == "test-3.12-3of3-attempt-1"
    workflow.test(shards[:2], axes={"py": "3.13"}, **running)
    assert list(errors(workflow.report()).values())[0].startswith("test-3.13: shard 3 of 3 left no")

    workflow.run.attempts = 2
    assert workflow.test(shards[2:], axes={"py": "3.13"}, **running) == "test-3.13-3of3-attempt-2"
    result = workflow.report()
    assert result.status == 0 and result.problems() == [], result


def test_a_plan_that_is_made_again_may_have_another_size(workflow, three):
    listing, running = three
    workflow.test(workflow.plan(target_seconds=1, **listing), **running)
    workflow.run.attempts = 2
    write("times.json", json.dumps({f"test_a.py::test_{name}": 0.4 for name in "abc"}))
    first, second = workflow.plan(target_seconds=1, durations="times.json", **listing)
    workflow.test([first], **running)
    assert list(errors(workflow.report())) == ["missing-shard"]
    workflow.test([second], **running)
    result = workflow.report()
    assert result.status == 0 and result.problems() == [], result


@pytest.mark.slow
def test_one_packages_shards_do_not_stand_in_for_anothers_with_the_same_ids(workflow, three):
    listing, running = three
    workflow.test(workflow.plan(shards=1, **listing), **running)
    shards = workflow.plan(shards=1, working_directory="./other/", **listing)
    assert "'plan-other'" in errors(workflow.report())["unfollowed-plan"]
    artifact = workflow.test(shards, working_directory="other", **running)
    assert artifact == "test-other-1of1-attempt-1"
    assert workflow.report().status == 0


@pytest.mark.slow
def test_a_file_that_will_not_load_is_named_with_its_error(workflow):
    write("test_a.py", "import no_such_module\n")
    workflow.test(workflow.plan(command=PYTEST, shards=2), status=2, command=PYTEST)
    result = workflow.report()
    assert result.status == 3 and "--allow-empty" not in result.stderr
    assert "test_a.py" in result.one("test")["file"]
    assert "No module named 'no_such_module'" in result.one("test")["details"]


@pytest.mark.slow
def test_a_listing_that_fails_is_quoted_until_a_rerun_mends_it(workflow, three):
    listing, running = three
    write("conftest.py", "import no_such_module\n")
    assert workflow.play("plan", "plan", shards=2, **listing)[0].status == 3
    result = workflow.report()
    assert re.search("conftest.py.*No module named 'no_such_module'", errors(result)["failed-plan"],
                     re.S)
    assert result.status == 3 and "--allow-empty" not in result.stderr

    Path("conftest.py").unlink()
    workflow.run.attempts = 2
    workflow.test(workflow.plan(shards=1, **listing), **running)
    assert workflow.report().status == 0


@pytest.mark.parametrize("text, cause", [
    ("", "it holds no plan"), ('{"type":"shard","ind', "line 1"),
    ('{"type":"problem","level":"error","kind":"no-tests","message":"it lists no tests"}\n',
     "it lists no tests")])
def test_a_plan_that_is_none_makes_the_run_incomplete(text, cause):
    write("out/a.xml", "<testsuite><testcase name='a'/></testsuite>")
    write("out/plan.jsonl", text)
    assert shell("merge-junit out").status == 0
    shutil.move("out/plan.jsonl", "out/testpipe-plan.jsonl")
    assert cause in errors(shell("merge-junit out"))["failed-plan"]


@pytest.mark.parametrize("command, words", [
    ("./show 'a; b' \"$GITHUB_JOB\" s?ow\n", ["a; b", "test", "show"]),
    ("A=1 sh -c './show $A'", ["1"]),
    ("./show a \\\r\n  b # c\r\n", ["a", "b"]),
    ("true && ./show a", ["a"]),
    ("# First this.\nA=b\n./show $A\n", ["b"]),
])
def test_run_works_alone_and_takes_the_command_as_a_shell_would(workflow, command, words):
    write("show", '#!/bin/sh\nprintf "%s\\n" "$@" >shown\n').chmod(0o755)
    result, outputs = workflow.play("run", "test", command=command)
    assert (result.status, outputs) == (0, {"artifact": "test-attempt-1"})
    assert Path("shown").read_text().splitlines() == words
    assert workflow.report().status == 0


@pytest.mark.parametrize("job, matrix, inputs, artifact, config", [
    ("unit", {"node": 20, "gpu": True, "os": {"name": "arm"}}, {}, "test-unit-20-true-arm",
     "unit-20-true-arm"),
    ("unit", {"node": 2, "group": 2}, {"shard": "2/3"}, "test-unit-2-2of3", "unit-2"),
    ("unit", {"node": 20}, {"config": "e2e"}, "test-e2e", "e2e"),
    ("test", {"image": "a/b:1"}, {}, "test-a-b-1-x[0-9a-f]{6}", "test-a/b:1"),
    ("test", {"flags": "x" * 300}, {}, "test-x{115}-x[0-9a-f]{6}", "test-" + "x" * 300),
], ids=range(5))
def test_the_matrix_names_the_configuration(workflow, job, matrix, inputs, artifact, config):
    _, outputs = workflow.play("run", job, matrix, command="true", **inputs)
    assert re.fullmatch(artifact + "-attempt-1", outputs["artifact"])
    assert shell("fetch-artifacts --reports | merge-junit",
                 env=workflow.github.env(workflow.run)).one("report")["config"] == config


@pytest.mark.parametrize("action, inputs, said", [
    ("run", {"command": "true", "shard": "2"}, "The input shard"),
    ("run", {"command": " \n"}, "command is empty"),
    ("run", {"command": "true", "retries": "many"}, "--retry"),
    ("run", {"command": "true", "coverage_source": "shop"}, "needs coverage: true"),
    ("plan", {"command": "true"}, "shards or target-seconds"),
])
def test_a_wrong_input_is_named(workflow, action, inputs, said):
    result, _ = workflow.play(action, "test", **inputs)
    assert result.status == 2 and said in result.text + result.stderr


@pytest.mark.parametrize("how, status, said", [
    ({"cancel_when": "started"}, 143, "cancelled"), ({"timeout_seconds": 0.5}, 124, "timed out"),
    ({"idle_timeout_seconds": 0.5}, 124, "printed nothing")], ids=["cancel", "timeout", "idle"])
def test_a_job_that_is_stopped_still_uploads(workflow, how, status, said):
    write("logs/deep/a:b.log", "text")
    write("a.c", "int a;\n")
    write("lcov.info", "SF:a.c\nDA:1,1\nend_of_record\n")
    result, outputs = workflow.play("run", "test", command="echo started; exec sleep 60", **how,
                                    attachments="logs\nnone/*", coverage_files="*.info")
    assert result.status == status
    assert {"test-results-test.xml", "logs/deep/a_b.log", "merged-coverage/coverage.json"} <= set(
        workflow.folders[outputs["artifact"]])
    assert said in errors(workflow.report())["unfinished-run"]


def test_a_file_that_a_test_names_is_uploaded_and_found(workflow):
    shot = write("web/shots/pay.png", "picture").resolve()
    write("web/own.xml", "<testsuite><testcase name='pay'><failure/><system-out>"
          f"[[ATTACHMENT|{shot}]]</system-out></testcase></testsuite>")
    workflow.play("run", "test", command="cp own.xml {junit}; exit 1", working_directory="web")
    (saved,) = workflow.report().one("test")["tries"][0]["attachments"]
    assert (saved["artifact"], saved["member"]) == ("test-web-attempt-1", "shots/pay.png")


def test_the_quarantine_is_found_from_the_workspace(workflow):
    write("quarantine.txt", "*pay*\n")
    write("web/own.xml", "<testsuite><testcase name='pay'><failure/></testcase></testsuite>")
    inputs = {"command": "cp own.xml {junit}; exit 1", "working_directory": "web"}
    assert workflow.play("run", "test", **inputs)[0].status == 1
    assert workflow.play("run", "other", quarantine="quarantine.txt", **inputs)[0].status == 0


def test_the_issues_quarantine_a_test_job_whose_tests_get_no_token():
    state = {"tests": [{"id": "a.B::t", "status": "flaky", "errors": [{"signature": "none"}]}]}
    write("given.xml", '<testsuite><testcase classname="a.B" name="t"><failure/></testcase>'
                       "</testsuite>")
    running = {"command": 'echo "$GH_TOKEN" >seen; cp given.xml out.xml; exit 1',
               "reports": "out.xml"}
    with GitHubWithIssues() as github:
        github.add_issue("A flake", f"<!-- testpipe-flake v1 {json.dumps(state)} -->", github.user)
        workflow = Workflow(github)
        workflow.test([None], status=1, **running)
        assert not github.requests
        workflow.test([None], quarantine_issues="true", **running)
        assert Path("seen").read_text() == "\n"
        github.permission = "none"
        workflow.test([None], status=1, quarantine_issues="true", **running)


@pytest.mark.slow
def test_new_tests_are_known_from_the_remembered_history(workflow):
    write("test_a.py", "def test_old(): open('ran', 'a').write('o')\n"
                       "def test_new(): open('ran', 'a').write('n')\n")
    write("junit.xml", '<testsuite><testcase classname="test_a" name="test_old"/></testsuite>')
    earlier = workflow.run
    _, outputs = run_report({**workflow.github.env(earlier), "GITHUB_WORKFLOW": "CI",
                             "GITHUB_JOB": "report", "INPUT_FILES": "junit.xml",
                             "INPUT_HISTORY": "true"})
    earlier.add_artifact(outputs["history-artifact"], Path(outputs["history-path"]).read_bytes(),
                         zipped=False)
    workflow.run = workflow.github.add_run(event="pull_request", head_branch="topic")
    shards = workflow.plan(shards=1, order="risk", base_branch="main", command=PYTEST)
    workflow.test(shards, repeat_new=2, command=PYTEST)
    assert Path("ran").read_text() == "non"


@pytest.mark.slow
def test_a_planned_test_that_did_not_run_is_named(workflow, three):
    workflow.test(workflow.plan(shards=1, **three[0]), status=3,
                  command=f"{PYTEST} test_a.py -k 'not test_b'")
    result = workflow.report()
    assert result.status == 3 and "test_a.py::test_b" in errors(result)["unfinished-run"]


@pytest.mark.slow
def test_a_module_that_one_configuration_skips_whole_has_run(workflow):
    write("test_a.py", "import os, pytest\npytest.importorskip(os.environ['NEEDS'])\n"
          "def test_a(): pass\n")
    write("test_b.py", "def test_b(): pass\n")
    workflow.test(workflow.plan(command=f"NEEDS=json {PYTEST}", shards=2),
                  command=f"NEEDS=no_such_module {PYTEST}")
    assert workflow.report().status == 0


@pytest.mark.slow
def test_a_release_tag_needs_only_busybox_and_the_projects_own_python(workflow):
    applets = Path("applets").resolve()
    applets.mkdir()
    subprocess.run([need("busybox"), "--install", "-s", applets], check=True)
    workflow.root, workflow.path = Path("release").resolve(), applets
    for folder in "actions", "scripts/action":
        shutil.copytree(ROOT / folder, workflow.root / folder)
    for tool in [*manual.TOOLS, "testpipe"]:
        write(workflow.root / "dist" / os.uname().machine / "bin" / tool,
              f'#!/bin/sh\nexec "{BIN}/{tool}" "$@"\n').chmod(0o755)
    write("shop/tax.py", "def rate():\n    return 20\n")
    write("test_a.py", "import shop.tax\ndef test_a(): pass\n")
    command = f"{PYTEST} test_a.py"
    artifact = workflow.test(workflow.plan(command=command, shards=1), command=f"true; {command}",
                             coverage="true", coverage_source="./shop")
    coverage = json.loads(workflow.folders[artifact]["merged-coverage/coverage.json"])
    assert {name: each["missing_lines"] for name, each in coverage["files"].items()} == {
        "shop/tax.py": [2]}
    assert workflow.report().status == 0


@pytest.mark.parametrize("first, status", [("true", 0), ("false", 1)])
def test_a_pipe_does_not_hide_the_status_of_the_tests(workflow, first, status):
    assert workflow.play("run", "test", command=f"{first} | tee log")[0].status == status
    assert workflow.report().status == status
