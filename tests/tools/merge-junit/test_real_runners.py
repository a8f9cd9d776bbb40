"""Real pytest, CTest and node --test, through a pass, a failure, a skip and a crash."""

import subprocess
import sys
from pathlib import Path

import pytest

from harness import ROOT, environment, need, run, write
from junit_files import tally

PYTHON_TESTS = """\
import os, signal, pytest

def test_passes():
    pass

def test_fails():
    print("on the way")
    assert 1 + 1 == 3

@pytest.mark.skip(reason="not yet")
def test_skips():
    pass

def test_crashes():
    os.kill(os.getpid(), signal.SIGKILL)
"""
CMAKE_LISTS = """\
cmake_minimum_required(VERSION 3.21)
project(shop NONE)
include(CTest)
add_test(NAME passes COMMAND sh -c true)
add_test(NAME fails COMMAND sh -c "echo cart.c:2: wrong; exit 1")
add_test(NAME skips COMMAND sh -c "exit 77")
add_test(NAME crashes COMMAND sh -c "kill -SEGV $$")
add_test(NAME absent COMMAND /no/such/program)
set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(passes PROPERTIES LABELS "quick;cart")
"""
NODE_TESTS = """\
const { describe, test } = require('node:test');
const assert = require('node:assert');
describe('cart', () => {
  test('passes', () => {});
  test('fails', () => {
    assert.strictEqual(1 + 1, 3);
  });
  test('skips', { skip: 'not yet' }, () => {});
});
"""
THREE = {"passes": "passed", "fails": "failed", "skips": "skipped"}


def call(*command, **env):
    return subprocess.run(command, env=environment(env), capture_output=True,
                          timeout=120).returncode


def judge(*operands):
    """The tally, and its tests by their short names."""
    result = tally(run("merge-junit", *operands))
    return result, {Path(test["name"]).name.removeprefix("test_"): test
                    for test in result.of("test")}


def verdicts(tests):
    return {name: test["verdict"] for name, test in tests.items()}


def place(test):
    return test.get("file"), test.get("line")


def run_pytest(*args):
    write("pytest.ini", "[pytest]\n")
    write("unit_tests/test_cart.py", PYTHON_TESTS)
    return call(sys.executable, "-m", "pytest", "--junitxml=out/junit.xml", *args,
                PYTHONPATH=ROOT / "common/runner", PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)


WITH_FOLDERS = ("-p", "pytest_testpipe", "--testpipe-dirs=out/tests")


@pytest.mark.parametrize("family", ["xunit1", "xunit2"])
def test_pytest(family):
    assert run_pytest("-k", "not crashes", "-o", f"junit_family={family}") == 1
    result, tests = judge("out")
    assert (verdicts(tests), result.status) == (THREE, 0)
    assert place(tests["fails"]) == ("unit_tests/test_cart.py", 6 if family == "xunit1" else 8)


def test_pytest_that_is_killed_leaves_only_its_folders():
    assert run_pytest(*WITH_FOLDERS) == -9
    _, tests = judge("out")
    assert verdicts(tests) == {"fails": "failed", "crashes": "crashed"}
    assert tests["crashes"]["id"] == "unit_tests.test_cart::test_crashes"
    assert [place(tests[name])[1] for name in ("fails", "crashes")] == [8, 14]
    assert tests["fails"]["message"] == "assert (1 + 1) == 3"


def test_pytest_that_loses_a_worker_has_the_crash_once():
    assert run_pytest(*WITH_FOLDERS, "-p", "xdist.plugin", "-n1") == 1
    result, tests = judge("out")
    assert verdicts(tests) == {**THREE, "crashes": "crashed"}
    assert result.one("summary")["cases"] == 4
    assert "on the way" in Path(tests["fails"]["attachments"][0]).read_text()


@pytest.mark.parametrize("report", ["build/Testing", "build/junit.xml"])
@pytest.mark.parametrize("complete", [True, False])
def test_ctest(report, complete):
    write("CMakeLists.txt", CMAKE_LISTS)
    write("cart.c", "\n\n")
    assert call(need("cmake"), "-S", ".", "-B", "build") == 0
    assert call(need("ctest"), "--test-dir", "build", "-T", "Test", "--output-junit", "junit.xml",
                "--no-compress-output", *(["-E", "absent"] if complete else []))
    result, tests = judge(report)
    # CTest's JUnit does not tell a signal from any other failure.
    crash = "failed" if report.endswith(".xml") else "crashed"
    assert verdicts(tests) == {**THREE, "crashes": crash,
                               **({} if complete else {"absent": "skipped"})}
    assert result.problems() == ([] if complete else ["unfinished-run"])
    assert place(tests["fails"]) == ("cart.c", 2)


@pytest.mark.parametrize("reporter", ["tap", "junit"])
def test_node(reporter):
    write("test/cart.test.js", NODE_TESTS)
    write("test/crashes.test.js", "process.kill(process.pid, 'SIGKILL');\n")
    assert call(need("node"), "--test", f"--test-reporter={reporter}",
                "--test-reporter-destination=report") == 1
    result, tests = judge("report")
    assert verdicts(tests) == {**THREE, "crashes.test.js": "crashed"}
    assert place(tests["fails"]) == ("test/cart.test.js", 6)
    assert result.problems() == ["unfinished-run"]
