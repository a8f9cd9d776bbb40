"""What to run again: `reproduce` for pytest's own report, and --ids."""

import subprocess
import sys

import pytest

from harness import environment, run, shell, write
from junit_files import case, merge, properties, suite, tally

TESTS = """\
import pytest

class TestCart:
    @pytest.mark.parametrize("item", ["it's $HOME", "a.b"])
    def test_adds(self, item):
        assert item == "a.b"

def test_pays():
    pass
"""


def test_a_bare_pytest_report_gives_a_command_and_a_list_that_run_just_the_failure():
    write("my api/pytest.ini", ""), write("my api/tests/test_cart.py", TESTS)
    subprocess.run([sys.executable, "-m", "pytest", "--junitxml=../junit.xml"], cwd="my api",
                   env=environment(), capture_output=True)
    failed, = [test for test in tally(run("merge-junit", "junit.xml")).of("test") if test["red"]]
    pasted = shell(failed["reproduce"].replace("python3", sys.executable))
    assert " 1 failed in " in pasted.text, pasted
    again = shell("merge-junit junit.xml | flaky-tally --ids red |"
                  f" (cd 'my api' && run-tests --only - -- {sys.executable} -m pytest)")
    assert " 1 failed" in again.text and "passed" not in again.text, again


@pytest.mark.parametrize("name, file", [("other", "test_a.py"), ("pytest", "test_b.py")])
def test_there_is_no_command_where_runner_or_file_is_unsure(name, file):
    report = suite(case("test_x", "<failure/>", "test_a", file=file), name=name)
    assert "reproduce" not in tally(merge(report)).one("test")


@pytest.mark.parametrize("lists, ids", [
    (["red"], ["pkg.C::red"]), (["flaky"], ["a.py::shaky"]),
    (["unrun"], ["a.py::left", "pkg.C::planned"]),
    (["red", "flaky"], ["pkg.C::red", "a.py::shaky"])])
def test_ids_lists_what_is_asked_for(lists, ids):
    marks = '<properties><property name="testpipe.not_run" value="a.py::left"/></properties>'
    shaky = properties(testpipe__node_id="a.py::shaky") + "<flakyFailure/>"
    report = suite(marks, case("fine"), case("red", "<failure/>"), case("shaky", shaky), "<error/>")
    result = tally(merge(report), *[f"--ids={each}" for each in lists], "--expect-tests",
                   write("expected.txt", "pkg.C::fine\npkg.C::planned\n"))
    assert (result.text.splitlines(), result.status) == (ids, 3)
