"""What is particular to the real Jest, Vitest and Playwright; see also test_every_runner.py."""

import json
import shlex
import signal
from collections import Counter
from pathlib import Path

import pytest

from harness import npm_package, run, write
from node_projects import node_command, write_node_tests
from running import Report, reproduce, started, wait_until

pytestmark = pytest.mark.slow


def variables():
    return {"RAN": Path("ran").resolve(), "npm_config_offline": "true"}


def run_tests(*args):
    return run("run-tests", *args, env=variables(), timeout=300)


def ran():
    return Counter(Path("ran").read_text().split())


def tries(report):
    found = {}
    for case in report.cases:
        found.setdefault(case.get("node_id"), []).append(case["status"])
    return found


@pytest.mark.parametrize("runner", ["jest", "vitest"])
def test_hooks_own_retries_and_coverage_over_two_tries(runner):
    write("sum.js", "%s = (n) => {\n  if (n > 1)\n    return 'late';\n  return 'early';\n};\n"
          % {"jest": "exports.sum", "vitest": "export const sum"}[runner])
    head, again, fails = {
        "jest": ('const { sum } = require("./sum.js");', "", "failing"),
        "vitest": ('import { sum } from "./sum.js";', "{ retry: 1 },", "fails"),
    }[runner]
    write_node_tests(runner, head + """
        test("early", () => { note("early"); sum(1); });
        test("flake", () => { expect(note("flake")).toBe(2); sum(2); });
        test("twin", () => { note("twin"); });
        test("twin", () => { if (note("second") < 2) throw new Error("\\0 \\ud800"); });
        test.%s("known", () => { throw new Error("known"); });
        test.%s("shaky", () => { if (note("shaky") > 1) throw new Error("known"); });
        test.todo("later");
        describe("group", () => {
            beforeAll(() => { if (note("before") < 2) throw new Error("no database"); });
            test("behind", () => {});
        });
    """ % (fails, fails))
    write_node_tests(runner, """
        typeof jest === "object" && jest.retryTimes(1);
        afterAll(() => { if (note("after") < 2) throw new Error("no way out"); });
        test("own", %s () => { expect(note("own")).not.toBe(1); });
    """ % again, "b.test.js")
    if runner == "jest":
        command = node_command(runner, collectCoverage=True, coverageReporters=["json-summary"],
                               coverageThreshold={"global": {"lines": 100}})
    else:
        npm_package("@vitest/coverage-v8")
        command = node_command(runner, reporters=["verbose"], coverage={
            "enabled": True, "reporter": ["json-summary"], "thresholds": {"lines": 100}})
    done = run_tests("--retry", 1, "--", *command)
    report = Report()

    assert (done.status, report.complete) == (0, True), (done, report.reasons)
    assert tries(report) == {
        "a.test.js::early": ["passed"], "a.test.js::flake": ["failed", "passed"],
        "a.test.js::twin": ["passed"], "a.test.js::twin (namesake 2)": ["failed", "passed"],
        "a.test.js::shaky": ["failed", "passed"],
        "a.test.js::known": ["skipped"], "a.test.js::later": ["skipped"],
        "a.test.js::group > behind": ["failed" if runner == "jest" else "errored", "passed"],
        "b.test.js": ["errored", "passed"], "b.test.js::own": ["failed", "passed"]}
    assert (ran()["early"], ran()["twin"]) == (1, 1)
    failures = {case["node_id"]: case for case in report.cases if "retried" in case}
    assert "a.test.js:4:" in failures["a.test.js::flake"]["details"]
    assert "no database" in failures["a.test.js::group > behind"]["message"]
    assert "no way out" in failures["b.test.js"]["details"]
    assert json.loads(Path("coverage/coverage-summary.json").read_text())[
        "total"]["lines"]["pct"] == 100
    # Of Vitest's reporters, only the one in the settings names a test that passed.
    assert runner == "jest" or "early" in done.text


def test_a_retry_does_not_forgive_a_missed_threshold():
    write("sum.js", "exports.sum = () => {\n  return 1;\n};\n")
    write_node_tests("jest", 'require("./sum.js"); test("a", () => expect(note("a")).toBe(2));')
    command = node_command("jest", collectCoverage=True, coverageProvider="v8",
                           coverageThreshold={"global": {"lines": 100}})
    assert run_tests("--retry", 1, "--", *command).status == 1
    assert tries(Report())["a.test.js::a"] == ["failed", "passed"]


def test_jest_workers_projects_and_a_list_too_long_for_a_command_line():
    write_node_tests("jest", """
        test("dies", () => { if (note("dies") < 2) process.kill(process.pid, "SIGKILL"); });
        for (let i = 0; i < 301; i++) test(`${i} ${"x".repeat(500)}`, () => { note(`n${i}`); });
    """)
    write_node_tests("jest", 'test("both", () => { expect(process.env.NODE_OPTIONS).toBe(); });',
                     "b.test.js")
    command = node_command("jest", projects=[
        {"displayName": "all", "transform": {}, "cacheDirectory": "<rootDir>/node_modules/.cache"},
        {"displayName": "b", "transform": {}, "cacheDirectory": "<rootDir>/node_modules/.cache",
         "testMatch": ["**/b.test.js"]}])
    ids = [f"a.test.js::{i} {'x' * 500}" for i in range(300)]
    write("only", "\n".join(["a.test.js::dies", "./b.test.js", *ids]))
    done = run_tests("--only", "only", "--retry", 1, "--", *command, "-w", 2)
    report = Report()
    assert (done.status, report.complete) == (0, True), (done, report.reasons)
    assert tries(report) == {"a.test.js::dies": ["crashed", "passed"], **dict.fromkeys(
        [*ids, "b.test.js::all::both", "b.test.js::b::both"], ["passed"])}
    assert "SIGKILL" in next(case for case in report.cases if "retried" in case)["message"]
    assert "n300" not in ran()


def test_a_script_that_stopped_at_its_first_package_goes_on_to_the_second():
    jest = shlex.join(map(str, node_command("jest")))
    for name, test in ("a", 'expect(note("a")).toBe(2)'), ("b", 'note("b")'):
        write(f"{name}/package.json",
              json.dumps({"jest": {"transform": {}, "cacheDirectory": "../node_modules/.cache"}}))
        write_node_tests("jest", f'test("it", () => {{ {test}; }});', f"{name}/x.test.js")
    done = run_tests("--runner", "jest", "--retry", 1, "--", "sh", "-c",
                     f"cd a && {jest} && cd ../b && {jest} $({jest} --listTests)")
    assert done.status == 0, done
    assert tries(Report()) == {"a/x.test.js::it": ["failed", "passed"],
                               "b/x.test.js::it": ["passed"]}


def test_vitest_unhandled_error_in_its_own_shard():
    for name in "ab":
        write_node_tests("vitest", """
            test("leaks", async () => {
                if (note("leaks") < 2) Promise.reject(new Error("stray"));
                await new Promise((done) => setTimeout(done, 10));
            });
            test("opts out", ({ skip }) => skip("not today"));
        """, f"{name}.test.js")
    done = run_tests("--retry", 1, "--", *node_command("vitest"), "--shard=2/2")
    report = Report()
    (file,) = {case["file"] for case in report.cases}
    assert (done.status, ran()) == (0, {"leaks": 2}), done
    assert tries(report) == {file: ["errored", "passed"], f"{file}::leaks": ["passed"],
                             f"{file}::opts out": ["skipped"]}
    assert report.case("opts out")["message"] == "not today"


def test_vitest_fails_an_empty_group_or_file_in_every_try_of_a_list():
    write_node_tests("vitest", 'describe("none", () => {}); test("ok", () => {});')
    write_node_tests("vitest", "", "b.test.js")
    write_node_tests("vitest", """
        test("shy", { retry: 1 }, ({ skip }) => { skip(note("shy") % 2 === 0); throw 1; });
    """, "c.test.js")
    done = run_tests("--only", write("only", "a.test.js\nb.test.js\nc.test.js\n"), "--retry", 1,
                     "--", *node_command("vitest"), "--shard=1/1")
    assert (done.status, tries(Report())) == (1, {
        "a.test.js::ok": ["passed"], "a.test.js": ["errored"] * 2, "b.test.js": ["errored"] * 2,
        "c.test.js::shy": ["failed"] * 4})


@pytest.mark.parametrize("runner", ["jest", "vitest"])
def test_ids_of_projects_hold_whichever_projects_the_command_chooses(runner):
    for name in "abc":
        write_node_tests(runner, 'test("%s", () => {});' % ("t" if name < "c" else "other"),
                         f"{name}.test.js")
    files = {"one": ["a"], "two": ["a", "b", "c"]}
    command = node_command(runner, projects=[
        {"test": {"name": name, "include": [f"{each}.test.js" for each in own]}}
        if runner == "vitest" else
        {"displayName": name, "transform": {}, "cacheDirectory": "<rootDir>/node_modules/.cache",
         "testMatch": [f"**/{each}.test.js" for each in own]} for name, own in files.items()])
    option = {"jest": "--selectProjects=two", "vitest": "--project=two"}[runner]
    write("only", "a.test.js::two::t\nb.test.js::t\n")
    assert run_tests("--only", "only", "--", *command, option).status == 0
    assert set(tries(Report())) == {"a.test.js::two::t", "b.test.js::two::t"}

    write("only", "a.test.js::two::t\nb.test.js::two::t\nc.test.js\n")
    assert run_tests("--only", "only", "--", *command, "-t", "^t$").status == 3
    assert (set(tries(Report())), Report().not_run) == (
        {"a.test.js::two::t", "b.test.js::t"}, ["c.test.js"])


def test_playwright_retries_forgive_no_teardown_and_no_skip():
    write_node_tests("playwright", """
        let leaked = false;
        afterAll("check", () => { expect(leaked).toBe(false); });
        test("leaks", () => { leaked = true; });
        test("last", () => {});
    """)
    write_node_tests("playwright", """
        test("shy", ({}, info) => { test.skip(info.retry > 0); throw new Error("always"); });
        test("shaky", () => { test.fail(); expect(note("shaky")).toBeLessThan(3); });
        const own = test.extend({ db: [async ({}, use) => {
            await use(1);
            if (note("db") < 2) throw new Error("still open");
        }, { scope: "worker" }] });
        own("uses", ({ db }) => {});
        own("flake", () => { expect(note("flake")).toBe(2); });
    """, "b.test.js")
    done = run_tests("--retry", 1, "--", *node_command("playwright", retries=1))
    last = {name.rpartition("::")[2]: found[-1] for name, found in tries(Report()).items() if name}
    assert (done.status, last) == (1, {
        "leaks": "passed", "last": "passed", "one": "errored", "shy": "failed", "shaky": "passed",
        "uses": "passed", "flake": "passed"})
    assert "still open" in Report().case("error outside any test")["message"]


def test_playwrights_own_shard_may_not_halve_a_listed_file():
    write_node_tests("playwright", 'test("a", () => {}); test("b", () => {});')
    done = run_tests("--only", write("only", "a.test.js\n"), "--", *node_command("playwright"),
                     "--shard=1/2", "--fully-parallel")
    assert (done.status, "own --shard" in done.stderr) == (3, True), done


def test_vitest_under_the_projects_own_test_runner():
    write("runner.mjs", 'export { TestRunner as default } from "vitest";\n')
    write_node_tests("vitest", """
        test("own", { retry: 1 }, () => { expect(note("own")).toBe(2); });
        test("fails", () => { expect(1).toBe(2); });
    """)
    command = node_command("vitest")
    write("vitest.config.mjs", 'export default { test: { runner: "./runner.mjs" } };\n')
    assert run_tests("--", *command).status == 1
    report = Report()
    assert (tries(report), report.complete) == (
        {"a.test.js::own": ["failed", "passed"], "a.test.js::fails": ["failed"]}, True)


def test_playwright_projects_serial_groups_and_traces():
    write_node_tests("playwright", 'test("login", () => { note("login"); });', "setup.js")
    write_node_tests("playwright", """
        describe.serial("steps", () => {
            test("first", () => {});
            test("second", ({}, info) => {
                fs.writeFileSync(info.outputPath("trace.txt"), "");
                expect(note(info.project.name) > 2 || info.project.name === "one").toBe(true);
            });
            test("third", () => {});
        });
    """)
    command = node_command("playwright", retries=1, reporter=[["json", {"outputFile": "own.json"}]],
                           projects=[{"name": "setup", "testMatch": "setup.js"}, {"name": "one"},
                                     {"name": "two", "dependencies": ["setup"]}])
    done = run_tests("--retry", 1, "--", *command)
    report = Report()
    assert (done.status, report.complete) == (0, True), (done, report.reasons)
    assert (ran()["one"], ran()["two"], ran()["login"]) == (1, 3, 2)
    assert tries(report)["a.test.js::two::steps › second"] == ["failed", "failed", "passed"]
    assert tries(report)["a.test.js::two::steps › third"] == ["passed"]
    assert {case["project"] for case in report.cases} == {"setup", "one", "two"}
    assert len(list(Path("test-results").rglob("trace.txt"))) == 4
    assert json.loads(Path("own.json").read_text())["suites"]


@pytest.mark.parametrize("runner", ["jest", "vitest", "playwright"])
def test_a_cancel_keeps_results_and_names_the_running_test(runner):
    write_node_tests(runner, """
        test("done", () => {});
        // A worker tells the runner that a test has begun, and does not wait for an answer.
        test("hangs", async () => {
            setTimeout(() => note("hangs"), 1000);
            await new Promise(() => {});
        });
        test("never", () => {});
    """)
    with started("run-tests", "--", *node_command(runner), env=variables()) as job:
        wait_until(Path("ran").exists)
        job.send_signal(signal.SIGTERM)
        job.communicate()
    report = Report()
    assert (report.results, report.complete) == ([("done", "passed"), ("hangs", "crashed")], False)
    assert [each.rpartition("::")[2] for each in report.not_run] == ["never"]


def test_a_runner_that_is_not_reached_cannot_follow_a_list():
    write("only", "a.test.js\n")
    assert run_tests("--runner", "jest", "--only", "only", "--", "true").status == 3
    assert "NODE_OPTIONS" in Report().reasons[0]
    plain = run_tests("--runner", "jest", "--", "true")
    assert (plain.status, "NODE_OPTIONS" in plain.stderr) == (0, True)
    assert "NODE_OPTIONS" in run_tests("--runner", "jest", "--list", "--", "true").stderr


def test_a_report_that_the_command_writes_keeps_its_names():
    write_node_tests("playwright", 'test("a", () => {});')
    command = node_command("playwright", reporter=[["junit", {"outputFile": "test-results.xml"}]])
    assert run_tests("--", *command).status == 0
    assert "node_id" not in Report().case("a")


@pytest.mark.parametrize("runner, target, node_id, words", [
    ("jest", "web/./unit.js", "web/a.js::b::c", [
        "env", "-C", "web", "npx", "jest", "--config=unit.js", "--runTestsByPath", "a.js", "-t",
        "^c$", "--selectProjects=b"]),
    ("vitest", "", "a.js", ["npx", "vitest", "run", "a.js"]),
    ("jest", "", "a.js::b (namesake 2)", []),
    ("jest", "", "a.js::#2::b", []),
    ("jest", "web/./", "web/--version", []),
    ("jest", "web/./", "api/a.js", []),
    ("jest", '{"globalSetup":"x"}', "a.js", []),
])
def test_reproduce(runner, target, node_id, words):
    assert shlex.split(reproduce(runner, node_id, target)) == words


@pytest.mark.parametrize("runner", ["jest", "vitest", "playwright"])
def test_no_command_is_given_that_would_run_a_lookalike_too(runner):
    write_node_tests(runner, """
        const fail = () => { throw new Error("no"); };
        for (const title of ["alone", "Case", "a b", "x\\ny"]) test(title, fail);
        for (const title of ["case", "x-y"]) test(title, () => {});
        describe("a", () => { test("b", () => {}); });
    """)
    write_node_tests(runner, 'test("twin", () => { throw new Error("no"); });', "b.test.js")
    write_node_tests(runner, 'test("twin", () => {});', "sub/b.test.js")
    assert run_tests("--", *node_command(runner)).status == 1
    tests = run("flaky-tally", input=Report().merged.stdout).of("test")
    assert {test["id"].rpartition("::")[2] for test in tests if "reproduce" in test} == (
        {"alone", "twin"} if runner == "jest" else {"alone"})


KNOWN = 'test("known", () => { note("known"); throw new Error("known"); });'


def quarantine():
    return ["--quarantine", write("quarantine.txt", "*known\n")]


@pytest.mark.parametrize("runner", ["jest", "vitest", "playwright"])
def test_a_script_goes_on_past_a_quarantined_failure(runner):
    write_node_tests(runner, KNOWN)
    script = shlex.join(map(str, node_command(runner))) + ' && echo later >>"$RAN"'
    done = run_tests(*quarantine(), "--runner", runner, "--", "sh", "-c", script)
    assert (done.status, ran(), len(Report().cases)) == (0, {"known": 1, "later": 1}, 1), done


@pytest.mark.parametrize("runner, settings, status", [
    ("jest", {"collectCoverage": True, "coverageThreshold": {"global": {"lines": 100}}}, 1),
    ("jest", {"globalTeardown": "./teardown.js"}, 1),
    ("vitest", {"coverage": {"enabled": True, "thresholds": {"lines": 100}}}, 1),
    ("vitest", {"coverage": {"enabled": True, "thresholds": {"lines": 10}}}, 0),
])
def test_the_quarantine_hides_no_other_failure_of_the_runner(runner, settings, status):
    write("teardown.js", "module.exports = () => { throw new Error('leak'); };")
    write("sum.js", "%s = (n) => {\n  return n;\n};\n"
          % {"jest": "exports.sum", "vitest": "export const sum"}[runner])
    head = {"jest": 'require("./sum.js");', "vitest": 'import "./sum.js";'}[runner]
    write_node_tests(runner, head + KNOWN)
    done = run_tests(*quarantine(), "--", *node_command(runner, **settings))
    assert (done.status, len(Report().cases)) == (status, 1 + status), done
