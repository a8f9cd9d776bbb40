"""run-tests with real pytest: the journal, plans and coverage."""

import json
import shlex
import signal
from pathlib import Path

import pytest

from harness import run, write
from running import (NO_AUTOLOAD, REPORT, Report, pytest_command, python, run_pytest, run_script,
                     started, wait_until, with_both_pytests, write_tests)
from timing import AWKWARD_SUITE, AWKWARD_TESTS, write_suite

TWO = "def test_one(): pass\ndef test_two(): pass\n"
EVERY_OUTCOME = """
    @pytest.fixture
    def bad_setup(): raise OSError("no device")
    @pytest.fixture
    def bad_teardown():
        yield
        raise OSError("still locked")
    @pytest.mark.slow
    def test_pass(record_property, record_testsuite_property):
        record_property("loss", 0.25)
        record_testsuite_property("seed", 7)
        print("spoken")
    def test_fail(): assert 1 == 2, "\\x1b[31m\\0 \\udcff"
    def test_setup(bad_setup): pass
    def test_teardown(bad_teardown): pass
    def test_both(bad_teardown): assert 0
    def test_skip(): pytest.skip("not today")
    @pytest.mark.xfail(reason="known")
    def test_xfail(): assert 0
    @pytest.mark.xfail
    def test_xpass(): pass
    @pytest.mark.xfail(strict=True)
    def test_strict(): pass
"""


def in_shell(*args):
    return shlex.join(pytest_command(*args))


@with_both_pytests
def test_the_journal_agrees_with_pytests_own_report(newest):
    write_suite(AWKWARD_SUITE)
    write_tests(EVERY_OUTCOME, "tests/test_outcomes.py")
    write_tests("pytest.importorskip('absent')", "tests/test_skipped.py")
    result = run_pytest("--junitxml=own.xml", "--junit-prefix=p", "-o", "junit_logging=all",
                        "-o", "junit_suite_name=unit", newest=newest)
    ours = Report()

    def verdicts(path):
        tests = run("flaky-tally", input=run("merge-junit", path).stdout).of("test")
        return {test["id"]: test["verdict"] for test in tests}

    assert (result.status, ours.complete, len(ours.cases)) == (1, True, AWKWARD_TESTS + 10)
    assert verdicts(REPORT) == verdicts("own.xml")
    assert ours.case("test_text[x/y.py::z]")["node_id"] == "tests/test_ids.py::test_text[x/y.py::z]"
    assert ours.case("test_pass")["markers"] == ["slow"] and ours.cases[0]["suite"] == "unit"
    assert (ours.values("loss"), set(ours.values("seed"))) == (["0.25"], {"7"})
    assert "spoken" in [(each.text or "").strip() for each in ours.xml.iter("system-out")]
    assert ours.case("test_skip")["message"] == "not today" and ours.case("test_xfail")["xfail"]
    assert ours.case("test_setup")["message"] == 'failed on setup with "OSError: no device"'
    assert "still locked" in ours.case("test_both")["details"]


def test_a_failure_is_located_at_its_statement():
    write_tests("def test_a():\n    pass\n    assert 0\n"
                "def test_b():\n    pytest.fail('no trace', pytrace=False)")
    run_pytest()
    source = Path("test_a.py").read_text().splitlines()
    assert [source[case["line"] - 1] for case in run("merge-junit", REPORT).of("case")] == [
        "    assert 0", "def test_b():"]


@pytest.mark.parametrize("death, status, how", [
    ("os.kill(os.getpid(), signal.SIGSEGV)", 139, "was killed by SIGSEGV"),
    ("os._exit(0)", 3, "exited with 0"),
])
def test_a_death_keeps_earlier_results_and_names_the_test(death, status, how):
    write_tests(f"def test_before(): pass\ndef test_dies(): {death}\ndef test_after(): pass\n")
    result = run_pytest("--junitxml={junit}")
    report = Report()
    assert (result.status, report.complete) == (status, False)
    assert report.results == [("test_before", "passed"), ("test_dies", "crashed")]
    assert report.case("test_dies")["message"] == f"pytest {how} while this test ran"
    assert report.not_run == ["test_a.py::test_after"]


def test_pytest_exit_in_the_last_test_is_no_success():
    write_tests("def test_exits(): pytest.exit('enough', 0)")
    assert run_pytest().status == 3
    report = Report()
    assert (report.results, report.complete) == ([("test_exits", "crashed")], False)


@pytest.mark.parametrize("args, newest", [([], False), (["-n1"], False), (["-n1"], True)])
def test_a_death_during_collection_names_the_module(args, newest):
    write_tests("os._exit(0)")
    result = run_pytest(*args, "--max-worker-restart=0", newest=newest, plugins=["xdist"])
    assert result.status == 3
    report = Report()
    assert (report.results, report.complete) == ([("test_a", "crashed")], False)


@pytest.mark.parametrize("conftest, args, status, results, complete", [
    ("", ["-k", "nothing"], 0, [], True),
    ("", ["--no-such-option"], 4, ["errored"], False),
    ("", ["--collect-only"], 3, [], False),
    ("", ["--setup-plan"], 3, [], False),
    ("import os; os._exit(0)", [], 3, [], False),
    ("def pytest_runtest_call(): assert 0", ["-x"], 1, ["failed"], False),
    ("def pytest_runtestloop(): 1 / 0", [], 3, ["errored"], False),
    ("def pytest_sessionfinish(session): session.exitstatus = 1", [], 1,
     ["passed", "passed", "errored"], True),
], ids=["no tests", "usage", "listing", "set-up only", "conftest dies", "-x", "internal",
        "coverage gate"])
def test_what_a_session_comes_to(conftest, args, status, results, complete):
    write_tests(TWO)
    write("conftest.py", conftest)
    result = run_pytest(*args)
    report = Report()
    assert (result.status, report.complete) == (status, complete)
    assert [case["status"] for case in report.cases] == results


# Without workers, the sharded suite has a flake under each pytest.
@pytest.mark.parametrize("newest, workers", [(False, 0), (True, 1)])
def test_failed_tries_are_recorded(newest, workers):
    write_tests("""
        def tries(name):
            open(name, "a").write("x")
            return len(open(name).read())
        @pytest.fixture
        def shaky_setup(): assert tries("setup") > 1
        @pytest.mark.slow
        def test_flake(): assert tries("flake") == 3
        def test_setup(shaky_setup): pass
        def test_broken(): assert 0
    """)
    result = run_pytest("--reruns", 2, "-n", workers, newest=newest, plugins=["xdist", "reruns"])
    report = Report()

    def tries(name):
        return [(case["status"], "retried" in case) for case in report.cases
                if case["name"] == name]

    assert (result.status, report.complete) == (1, True)
    assert tries("test_flake") == [("failed", True), ("failed", True), ("passed", False)]
    assert tries("test_setup") == [("errored", True), ("passed", False)]
    assert tries("test_broken") == [("failed", True), ("failed", True), ("failed", False)]
    flake = [case for case in report.cases if case["name"] == "test_flake"]
    assert "assert 2 == 3" in flake[1]["message"] and flake[2]["markers"] == ["slow"]


@with_both_pytests
def test_a_dead_worker_crashes_only_its_test(newest):
    write_tests("def test_dies(): os._exit(0)\n" + TWO)
    result = run_pytest("-n", 1, newest=newest, plugins=["xdist"])
    report = Report()
    assert (result.status, report.complete) == (1, True)
    assert sorted(report.results) == [("test_dies", "crashed"), ("test_one", "passed"),
                                      ("test_two", "passed")]


# In short sleeps, since Python would not see a signal that came just before a long one.
HANG = "os.mkdir('{0}'); [time.sleep(0.1) for _ in range(3000)]  # stuck in {0}"


def cancel_once_hung(names, *args, **how):
    with started("run-tests", *pytest_command(*args, **how), env=NO_AUTOLOAD) as process:
        wait_until(lambda: all(Path(name).exists() for name in names))
        process.send_signal(signal.SIGINT)
        process.communicate()
    return Report()


def test_each_worker_tells_where_its_test_hung():
    write_tests(f"def test_a(): {HANG.format('a')}", "test_a.py")
    write_tests(f"def test_b(): {HANG.format('b')}", "test_b.py")
    # The controller makes A and B once it has heard that the tests started.
    write_tests("""
        def pytest_runtest_logstart(nodeid):
            if "PYTEST_XDIST_WORKER" not in os.environ: os.mkdir(nodeid[-1].upper())
    """, "conftest.py")
    report = cancel_once_hung("abAB", "-n2", "--dist=loadfile", plugins=["xdist"])
    for name in "ab":
        case = report.case(f"test_{name}")
        assert (case["status"], case["synthetic"]) == ("crashed", True)
        assert f"stuck in {name}" in case["details"] and "_pytest/" not in case["details"]


@with_both_pytests
def test_a_hang_during_collection_shows_where(newest):
    write_tests(HANG.format("a"))
    case = cancel_once_hung("a", newest=newest).only_case
    assert (case["name"], case["synthetic"]) == ("test_a", True)
    assert "stuck in a" in case["details"]


def test_subtests_are_one_case():
    write_tests("""
        def test_parts(subtests):
            for number in range(3):
                with subtests.test(number=number): assert number != 1
        def test_one_skipped(subtests):
            with subtests.test(): pytest.skip()
    """)
    assert run_pytest(newest=True).status == 1
    assert Report().results == [("test_parts", "failed"), ("test_one_skipped", "passed")]


def test_every_session_of_a_script_counts_but_not_one_inside_a_test():
    write_tests(TWO + f"""def test_nested():
        assert os.system({in_shell("-k", "one")!r}) == 0
    """)
    sessions = [in_shell("--collect-only"), in_shell("-k", "two"), in_shell("-k", "nested")]
    assert run_script(" && ".join(sessions), env=NO_AUTOLOAD).status == 0
    assert Report().results == [("test_two", "passed"), ("test_nested", "passed")]


def test_a_script_cannot_hide_a_death():
    write_tests("def test_dies(): os._exit(1)")
    assert run_script(in_shell() + " || true", env=NO_AUTOLOAD).status == 3
    assert Report().results == [("test_dies", "crashed")]


def test_a_test_that_patches_the_world_does_not_stop_the_journal():
    write_tests("""
        def test_patches(monkeypatch, tmp_path):
            for name in ("os.write", "os.open", "os.getpid", "json.dumps", "time.monotonic"):
                monkeypatch.setattr(name, None)
            monkeypatch.chdir(tmp_path)
        def test_forks():
            if not os.fork(): os._exit(0)
            os.wait()
    """)
    assert run_pytest().status == 0
    assert Report().results == [("test_patches", "passed"), ("test_forks", "passed")]


def test_a_damaged_journal_is_incomplete():
    write_tests(TWO + """def test_damages(pytestconfig):
        with open(pytestconfig.pluginmanager.get_plugin("testpipe-journal").path, "a") as file:
            file.write('{"type": "case", "seconds": []}\\n')
    """)
    result = run_pytest()
    assert (result.status, Report().complete) == (3, False) and "is damaged" in result.stderr


def test_a_pytest_that_the_plugin_cannot_reach_still_runs():
    write_tests(TWO)
    command = pytest_command("--junitxml={junit}", "-k", "nothing")
    result = run("run-tests", "env", "PYTHONPATH=", *command)
    assert (result.status, Report().complete) == (0, True)
    assert "pytest did not load the plugin" in result.stderr


def test_asking_for_pytests_version_draws_no_warning():
    result = run_pytest("--version", newest=True)
    assert result.status == 0 and "warning" not in result.stderr


def run_shards(planned, *args, by="test", **how):
    """Runs each shard of a plan; gives the node ids that each ran."""
    write("plan.jsonl", "".join(
        json.dumps({"type": "shard", "index": index, "by": by, "tests": tests}) + "\n"
        for index, tests in enumerate(planned, 1)))
    ran = []
    for index in range(1, len(planned) + 1):
        options = ["--plan", "plan.jsonl", "--shard", f"{index}/{len(planned)}", "--junit", REPORT]
        assert run_pytest(*args, options=options, **how).status == 0
        ran.append(sorted(case["node_id"] for case in Report().cases))
    return ran


def test_tests_that_the_plan_lacks_run_on_exactly_one_shard():
    write_tests(TWO + "@pytest.mark.parametrize('n', range(20))\ndef test_new(n): pass\n")
    one, two = "test_a.py::test_one", "test_a.py::test_two"
    first, second = run_shards([[two], [one]])
    assert two in first and one in second and min(len(first), len(second)) > 3
    assert len(set(first + second)) == len(first + second) == 22


def test_a_new_test_follows_its_class_and_a_shard_may_be_empty():
    write_tests("class TestA:\n" + "".join(f"    def test_{n}(self): pass\n" for n in range(8)))
    first, second = run_shards([[], ["test_a.py::TestA::test_0"]], by="class")
    assert (len(first), len(second)) == (0, 8)


def test_a_group_that_the_plan_split_stays_whole():
    write_tests("pytestmark = pytest.mark.xdist_group('g')\n" + TWO)
    one, two = "test_a.py::test_one", "test_a.py::test_two"
    assert run_shards([[one], [two]], "-n", 1, "--dist=loadgroup",
                      plugins=["xdist"]) == [[one, two], []]


def test_a_mix_of_plans_is_incomplete():
    for index, ids in enumerate(["a\nb\n", "a\nc\n"], 1):
        write("plan.jsonl", run("split-tests", "--shards", 2, input=ids).stdout)
        run("run-tests", "--plan", "plan.jsonl", "--shard", f"{index}/2", "--name", index, "true",
            "{tests}")
    result = run("merge-junit", *Path().glob("*.xml"))
    assert (result.status, result.problems("error")) == (3, ["mixed-plans"])


PROGRAM = """\
import multiprocessing, subprocess, sys
def forked():
    return "in a fork"
if sys.argv[1:]:
    sys.exit(0)
child = multiprocessing.get_context("fork").Process(target=forked)
child.start()
child.join()
subprocess.run([sys.executable, __file__, "again"], cwd="/")
sys.exit(7)
print("never")
"""


def run_measured(value, *command, **env):
    return run("run-tests", "--coverage-if", "COVER", "--", *command, env={"COVER": value, **env})


@with_both_pytests
def test_coverage_is_measured_in_each_process(newest):
    program = write("program.py", PROGRAM).resolve()
    result = run_measured("1", python(newest), program)
    assert (result.status, "warning" in result.stderr) == (7, False)
    files = list(Path().glob(".coverage.*"))
    exported = run("coverage-export", "--include", "program.py", "--python", python(newest), *files)
    measured = exported.one("coverage")
    assert (len(files), measured["lines"], measured["covered"]) == (3, 11, 10)


def test_coverage_reaches_xdists_workers():
    write_tests("def test_one():\n    import measured")
    write("measured.py", "ran = True\n")
    result = run_pytest("-n1", options=["--coverage-if", "C"], env={"C": "1"}, plugins=["xdist"])
    assert (result.status, result.stderr) == (0, "")
    exported = run("coverage-export", "--include", "measured.py", *Path().glob(".coverage.*"))
    assert exported.one("coverage")["covered"] == 1


def test_coverage_that_reaches_no_process_is_pointed_out():
    result = run_measured("1", python(), "-I", "-c", "pass")
    assert result.status == 0 and "no coverage was measured" in result.stderr


@pytest.mark.parametrize("value", ["", "0", "true"])
def test_coverage_is_off_unless_the_variable_is_1(value):
    code = "import sys; print(sys.orig_argv[1], 'coverage' in sys.modules)"
    assert run_measured(value, python(), "-c", code).text == "-c False\n"
    assert not list(Path().glob(".coverage*"))


@pytest.mark.parametrize("name, content, why", [
    (".coveragerc", "[run\n", "cannot start coverage"),
    ("lib/coverage.py", "raise ImportError('absent')", "cannot start coverage: absent"),
    (".coveragerc", "[run]\ndata_file = .coveragerc/data\n", "coverage"),
])
def test_trouble_with_coverage_never_changes_the_result(name, content, why):
    write(name, content)
    write("lib/sitecustomize.py", "print('the project has its own')")
    result = run_measured("1", python(), write("program.py", "pass"), PYTHONPATH="lib")
    assert (result.status, result.text) == (0, "the project has its own\n")
    assert result.stderr.startswith("run-tests: warning: ") and why in result.stderr
    assert Report().only_case["status"] == "passed"


def test_the_journal_outlives_a_test_that_closes_its_descriptor():
    write_tests("""
        pytestmark = pytest.mark.inherited
        def test_closes():
            os.closerange(100, 2000)
        @pytest.mark.parametrize("text", ["a", "a::b", "a::c"])
        def test_later(text): pass
        def test_dies(): os._exit(0)
    """)
    assert run_pytest().status == 3
    assert Report().results == [
        ("test_closes", "passed"), ("test_later[a]", "passed"), ("test_later[a::b]", "passed"),
        ("test_later[a::c]", "passed"), ("test_dies", "crashed")]
    assert {(case["classname"], *case["markers"]) for case in Report().cases} == {
        ("test_a", "inherited")}
