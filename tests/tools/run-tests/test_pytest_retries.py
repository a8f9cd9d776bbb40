"""Lists, retries and coverage over several tries, with real pytest."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from harness import run, shell, write
from running import (NO_AUTOLOAD, Report, pytest_command, python, reproduce, run_pytest,
                     run_script, write_tests)

slow = pytest.mark.slow
FIRST = "FIRST = os.environ['TESTPIPE_TRY'] == '1'\n"
FLAKE = FIRST + "def test_flake(): assert not FIRST\n"
AFTER = "def test_after(): pass\n"


def last_tries():
    return [(case["name"], case["status"]) for case in Report().cases if "retried" not in case]


@pytest.mark.parametrize("trouble, options, args", [
    ("os._exit(0)", [], []),
    pytest.param("time.sleep(60)", ["--timeout", 6], [], marks=slow),
    pytest.param("pytest.fail()", [], ["-x"], marks=slow),
    pytest.param("os._exit(0)", [], ["-n1"], marks=slow),
])
def test_it_goes_on_and_is_green_if_all_pass_in_the_end(trouble, options, args):
    write_tests(f"{FIRST}def test_once(): FIRST and {trouble}\n{AFTER}")
    result = run_pytest(*args, options=["--retry", 1, *options], plugins=["xdist"] * len(args))
    assert (result.status, Report().complete, len(Report().cases)) == (0, True, 3), result
    assert sorted(last_tries()) == [("test_after", "passed"), ("test_once", "passed")]


@pytest.mark.parametrize("args, newest, last", [
    ("--sw", False, "passed"),
    *[pytest.param(*row, marks=slow) for row in [
        ("--sw", True, "failed"), ("--sw-skip", False, "passed"), ("--sw-skip", True, "passed"),
        ("--maxfail=2", True, "failed"), ("--lf -x", True, "passed"), ("-x -n1", False, "passed"),
        ("-x -n1", True, "passed")]]])
def test_a_stop_at_a_flake_is_green_only_once_all_have_passed(args, newest, last):
    write_tests(f"{AFTER}{FLAKE}def test_flake2(): assert not FIRST\n")
    write_tests(f"def test_last(): assert {last == 'passed'}", "test_b.py")
    result = run_pytest(*args.split(), options=["--retry", 1], newest=newest, cache=True,
                        plugins=["xdist"] * ("-n1" in args))
    assert (bool(result.status), Report().complete) == (last == "failed", True), result
    assert sorted(last_tries()) == [("test_after", "passed"), ("test_flake", "passed"),
                                    ("test_flake2", "passed"), ("test_last", last)]


@slow
@pytest.mark.parametrize("newest", [False, True])
def test_last_failed_loses_none_of_the_tests_that_it_chose(newest):
    write_tests(f"{FLAKE}{AFTER}def test_not_chosen(): assert 0")
    write(".pytest_cache/v/cache/lastfailed",
          '{"test_a.py::test_flake": true, "test_a.py::test_after": true}')
    result = run_pytest("--lf", "-x", options=["--retry", 1], newest=newest, cache=True)
    assert (result.status, Report().complete) == (0, True), result
    assert last_tries() == [("test_flake", "passed"), ("test_after", "passed")]


@slow
def test_last_failed_does_not_hide_what_a_dead_worker_left():
    write_tests(f"{FLAKE}def test_crash(): FIRST and os._exit(1)\n{AFTER}")
    result = run_pytest("--lf", "-n1", "--max-worker-restart=0", options=["--retry", 1],
                        cache=True, plugins=["xdist"])
    assert (result.status, Report().complete, len(last_tries())) == (0, True, 3), result


@slow
def test_a_test_that_always_crashes_costs_no_other_its_retry():
    write_tests(f"{FIRST}def test_crash(): os._exit(1)\n"
                "def test_flake(): assert os.environ['TESTPIPE_TRY'] > '2'\n")
    assert (run_pytest(options=["--retry", 1]).status, Report().complete) == (1, True)
    assert last_tries() == [("test_crash", "crashed"), ("test_flake", "passed")]


@slow
def test_a_crash_outside_any_test_stands():
    write_tests(FLAKE)
    write_tests(FIRST + "def pytest_sessionfinish(): FIRST and os.abort()", "conftest.py")
    assert (run_pytest(options=["--retry", 1]).status, Report().complete) == (134, False)


@slow
@pytest.mark.parametrize("trouble", ["assert not FIRST", "FIRST and os._exit(1)"])
def test_a_file_that_loads_in_a_later_try_is_run(trouble):
    write_tests(f"{FIRST}{trouble}\ndef test_late(): pass\n")
    write_tests(AFTER, "test_b.py")
    result = run_pytest(options=["--retry", 1])
    assert (result.status, Report().complete) == (0, True), result
    assert {("test_late", "passed"), ("test_after", "passed")} <= set(last_tries())
    assert Report().cases[0]["synthetic"] and Report().cases[0]["retried"]
    assert shell("merge-junit test-results.xml | flaky-tally").one("summary")["result"] == "pass"


@slow
@pytest.mark.parametrize("trouble, args", [("os._exit(1)", []),
                                           ("import absent", ["test_a.py", "test_b.py"])])
def test_a_file_that_never_loads_keeps_no_other_from_running(trouble, args):
    write_tests(trouble)
    write_tests(AFTER, "test_b.py")
    assert run_pytest(*args, options=["--retry", 1]).status == 1
    report = Report()
    assert (report.reasons, report.not_run) == (["pytest could not collect test_a.py"], [])
    assert report.case("test_after")["status"] == "passed"


@slow
@pytest.mark.parametrize("second, status", [("test_b.py", 0), ("test_a.py -v", 1)])
def test_a_retry_reaches_the_sessions_that_a_script_did_not(second, status):
    write_tests(FLAKE + "def test_mode(pytestconfig): assert not pytestconfig.option.verbose")
    write_tests(AFTER, "test_b.py")
    start = shlex.join(pytest_command())
    result = run_script(f"{start} test_a.py && {start} {second} || exit 2", "--retry", 1,
                        env=NO_AUTOLOAD)
    assert (result.status, Report().complete) == (2 * status, True), result
    assert (("test_mode", "failed") if status else ("test_after", "passed")) in last_tries()


def test_only_takes_folders_files_classes_and_functions_and_can_keep_their_order():
    write_tests("def test_in_folder(): pass", "sub/test_s.py")
    write_tests("import absent", "test_unlisted.py")
    write_tests(AFTER, "test_b.py")
    write_tests("""
        class TestA:
            def test_method(self): pass
        @pytest.mark.parametrize("n", [1, 2])
        def test_f(n): pass
        def test_f_other(): pass
    """)
    write("only", "./test_b.py\ntest_a.py::test_f\nsub\ntest_a.py::TestA\ntest_a.py::test_typo\n")
    assert run_pytest(options=["--only", "only", "--keep-order"]).status == 3
    assert [name for name, _ in Report().results] == [
        "test_after", "test_f[1]", "test_f[2]", "test_in_folder", "test_method"]
    assert Report().not_run == ["test_a.py::test_typo"]


@pytest.mark.parametrize("code, status", [
    ("@pytest.mark.parametrize('n', [1], ids=lambda n: str(os.getpid()))\ndef test_a(n): pass", 3),
    pytest.param("if 'SHARD' not in os.environ:\n    def test_a(): pass", 3, marks=slow),
    pytest.param("if 'SHARD' in os.environ: pytest.importorskip('absent')\n" + AFTER, 0,
                 marks=slow),
], ids=["ids that change", "not collected", "skipped as a whole"])
def test_a_shard_is_held_to_its_plan(code, status):
    write_tests(code)
    run("split-tests", "--shards", 1, "--save-plan", "plan",
        input=run_pytest(options=["--list"]).stdout)
    result = run_pytest(options=["--plan", "plan", "--shard", "1/1"], env={"SHARD": 1})
    assert (result.status, "1 planned test never ran" in result.stderr) == (status, bool(status))


def test_a_listing_has_the_plugins_options_and_ci_disable_all_turns_a_test_off():
    write_tests("""
        pytestmark = pytest.mark.ci_enable
        @pytest.mark.ci_disable("timing", "all")
        def test_off(): pass
        @pytest.mark.ci_disable("timing")
        def test_on(): pass
    """)
    result = run_pytest("--testpipe-ci", "--strict-markers", "-v", options=["--list"])
    assert (result.status, result.text, result.stderr) == (0, "test_a.py::test_on\n", "")


@slow
@pytest.mark.parametrize("code, name", [("import absent", "conftest.py"),
                                        ("os._exit(0)", "test_z.py"),
                                        ("raise KeyboardInterrupt", "test_z.py")])
def test_a_listing_that_broke_off_prints_nothing(code, name):
    write_tests(AFTER)
    write_tests(code, name)
    result = run_pytest(options=["--list"], newest=True)
    assert (result.status, result.text) == (3, ""), result


@slow
@pytest.mark.parametrize("options, words", [
    (["--coverage-if", "C"], ["-m", "pytest"]),
    ([], ["-m", "coverage", "run", "-m", "pytest"]),
    ([], ["-m", "pytest", "-p", "pytest_cov.plugin", "--cov=measured", "--cov-fail-under=100"]),
], ids=["--coverage-if", "coverage run", "pytest-cov"])
def test_coverage_of_all_tries_is_kept(options, words):
    write("measured.py", "def first():\n    return 1\ndef second():\n    return 2\n")
    write_tests(f"import measured\n{FIRST}def test_a(): measured.first()\n"
                "def test_flake(): assert not FIRST and measured.second()\n")
    result = run("run-tests", "--retry", 1, *options, python(), *words, env={"C": 1, **NO_AUTOLOAD})
    assert result.status == 0, result.text
    exported = run("coverage-export", "--include", "measured.py", "--python", python(),
                   *Path().glob(".coverage*"))
    assert exported.one("coverage")["covered"] == 4


def test_coverage_that_a_killed_process_lost_is_reported():
    result = run("run-tests", "--coverage-if", "C", "--retry", 1, python(), "-c",
                 f"import os\n{FIRST}FIRST and os.abort()", env={"C": 1})
    assert result.status == 0 and "may have lost the coverage" in result.stderr
    tally = shell("merge-junit test-results.xml | flaky-tally")
    assert (tally.status, tally.problems("warning")) == (0, ["lost-coverage"])


@slow
def test_an_installed_package_is_measured_and_the_plugin_can_be_installed():
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", "env"],
                   check=True)
    (packages,) = Path("env").glob("lib/*/site-packages")
    for folder in (packages, Path("source")):
        write(folder / "shop/__init__.py", "def used():\n    pass\ndef unused():\n    pass\n")
    write_tests("import shop\n@pytest.mark.ci_enable\ndef test_a(): shop.used()")
    command = ["env/bin/python", "-m", "pytest", "--testpipe-ci", "--strict-markers", "test_a.py"]
    assert run("run-tests", "--install-plugin", "env/bin/python").status == 0
    assert shell(shlex.join(command)).status == 0
    assert run("run-tests", "--coverage-if", "C", "--coverage-source", "shop", *command).status == 0
    assert not list(Path().glob(".coverage.*"))
    assert run("run-tests", "--coverage-source", "shop", *command).status == 0
    measured = run("coverage-export", "--python", python(), *Path().glob(".coverage.*"))
    assert (measured.one("coverage")["lines"], measured.one("coverage")["covered"]) == (4, 3)


@pytest.mark.parametrize("words, line", [
    (["pytest", ".", "", "a.py::t[it's]"], "python3 -m pytest 'a.py::t[it'\\''s]'"),
    (["pytest", "my app", "", "a.py::t"], "(cd 'my app' && python3 -m pytest a.py::t)"),
    *[(["pytest", ".", "", node_id], "") for node_id in
      ("-pevil", "@args", "/etc/a.py::t", "../a.py::t", "a.py::t\nls", "a.py::\x1b[2J", "::t")],
    *[(["pytest", folder, "", "a.py::t"], "") for folder in ("", "-", "/", "a/../..")],
    (["other", ".", "", "a"], ""), (["nose", ".", "", "a"], ""),
])
def test_reproduce_is_quoted_or_not_given(words, line):
    runner, folder, target, node_id = words
    assert reproduce(runner, node_id, target, folder) == line


QUARANTINED = "def test_known(): assert 0\n"


def quarantine():
    return ["--quarantine", write("quarantine.txt", "*::test_known\n")]


@slow
@pytest.mark.parametrize("last_step, status", [("true", 0), ("exit 7", 7)])
def test_a_script_goes_on_past_quarantined_failures(last_step, status):
    write_tests(QUARANTINED + AFTER)
    write_tests(QUARANTINED + "def test_later(): pass\n", "test_b.py")
    command = shlex.join(pytest_command())
    result = run_script(f"{command} --junitxml=own.xml test_a.py && {command} test_b.py && "
                        + last_step, *quarantine(), env=NO_AUTOLOAD)
    assert (result.status, Report().complete) == (status, True), result
    assert [case["status"] for case in Report().cases] == [
        "failed", "passed", "failed", "passed", *["errored"] * bool(status)]
    assert len(Report("own.xml").cases) == 2


@slow
@pytest.mark.parametrize("least, status", [(10, 0), (100, 1)])
def test_the_quarantine_does_not_hide_a_coverage_threshold(least, status):
    pytest.importorskip("pytest_cov")
    write_tests(QUARANTINED + "def unused():\n    pass\n")
    result = run_pytest("-p", "pytest_cov.plugin", "--cov=.", f"--cov-fail-under={least}",
                        options=quarantine())
    assert (result.status, len(Report().cases)) == (status, 1 + status), result


@slow
@pytest.mark.parametrize("scope, newest, args, status", [
    ("function", False, [], 0), ("session", False, ["-n1"], 1), ("module", True, [], 1)])
def test_no_retry_forgives_the_teardown_of_a_shared_fixture(scope, newest, args, status):
    write_tests(f"""{FIRST}
@pytest.fixture(scope="{scope}", autouse=True)
def pool():
    yield
    assert not FIRST, "leak"
{AFTER}""")
    result = run_pytest(*args, options=["--retry", 1], newest=newest, plugins=["xdist"] * len(args))
    assert result.status == status, result
    assert sorted(last_tries()) == [("teardown of pool", "errored")] * status + [
        ("test_after", "passed")]


@pytest.mark.parametrize("hook, action, newest, excuse, status", [
    ("sessionfinish", "session.exitstatus = 1", False, "quarantine", 1),
    *[pytest.param(*row, marks=slow) for row in [
        ("sessionfinish", "session.exitstatus = pytest.ExitCode.TESTS_FAILED", True, "retry", 1),
        ("sessionfinish", "session.exitstatus = 7", False, "retry", 7),
        ("sessionfinish", "session.exitstatus |= exitstatus | 1", True, "quarantine", 1),
        ("sessionfinish", "pytest.exit('leak', 1)", True, "quarantine", 1),
        ("sessionfinish", "assert 0, 'leak'", False, "retry", 1),
        ("sessionfinish", "pytest.fail('leak')", True, "retry", 1),
        ("unconfigure", "session.exitstatus = 1", True, "retry", 1),
        ("sessionfinish", "session.exitstatus |= exitstatus | 0", True, "retry", 0),
        ("sessionfinish", "session.exitstatus = 0 if exitstatus == 5 else exitstatus", False,
         "quarantine", 0),
        ("sessionfinish", "assert exitstatus.name == 'TESTS_FAILED'", False, "quarantine", 0)]]])
def test_a_session_that_a_conftest_fails_is_not_forgiven(hook, action, newest, excuse, status):
    write_tests(f"{FIRST}def test_known(): assert not FIRST\n{AFTER}")
    write_tests(f"""{FIRST}
def pytest_sessionstart(session): globals().update(session=session)
def pytest_{hook}({"exitstatus" * (hook == "sessionfinish")}):
    if FIRST: {action}
""", "conftest.py")
    result = run_pytest(options=quarantine() if excuse == "quarantine" else ["--retry", 1],
                        newest=newest)
    assert result.status == status, result
    assert (("session", "errored") in last_tries()) == bool(status)


@slow
@pytest.mark.parametrize("unused, args, status", [
    ("def unused():\n    pass\n", [], 1), ("def unused():\n    pass\n", ["-x"], 1),
    ("", ["-x"], 0)], ids=["missed", "missed after a stop", "met after a stop"])
def test_a_coverage_threshold_is_held_against_all_tries(unused, args, status):
    write("measured.py", f"def late():\n    pass\n{unused}")
    write_tests(f"import measured\n{FLAKE}def test_late(): measured.late()")
    result = run_pytest("-p", "pytest_cov.plugin", "--cov=measured", "--cov-fail-under=100", *args,
                        options=["--retry", 1])
    assert (result.status, Report().complete) == (status, True), result
    assert {("test_flake", "passed"), ("test_late", "passed")} <= set(last_tries())
