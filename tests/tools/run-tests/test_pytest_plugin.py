"""The pytest plugin by itself: test folders, capabilities and the sets of options."""

import hashlib
import os
import shlex
import shutil
from pathlib import Path

import pytest

from harness import BIN, ROOT, SANITIZED, run, shell, stream, write
from running import (NO_AUTOLOAD, Report, pytest_command, run_pytest, with_both_pytests,
                     write_tests)

PLUGIN = ROOT / "common/runner/pytest_testpipe.py"

pytestmark = pytest.mark.skipif(SANITIZED, reason="the plugin is not C")


def plain_pytest(*args, env=None, **how):
    """Runs pytest with the plugin, and without run-tests."""
    command = pytest_command("-p", "pytest_testpipe", "--junitxml=own.xml", *args, **how)
    return shell(shlex.join(command),
                 env={**NO_AUTOLOAD, "PYTHONPATH": PLUGIN.parent, **(env or {})})


def statuses():
    return dict(Report("own.xml").results)


def folders(root="out"):
    return {path.name: sorted(os.listdir(path)) for path in Path(root).iterdir()}


@with_both_pytests
def test_folders_are_the_evidence_of_a_crash(newest):
    long = "x" * 300
    write_tests(f"""
        def test_nothing(): assert os.path.isdir(os.environ["OUT"])
        def test_saves(testpipe_dir): (testpipe_dir / "model").touch()
        class TestB:
            def test_fails(self):
                print("spoken")
                assert 1 == 2
        @pytest.mark.parametrize("p", ["{long}", "a/b", "a_b"])
        def test_named(p): open(os.environ["OUT"] + "/" + p[:1], "w")
        def test_dies(): os.kill(os.getpid(), signal.SIGKILL)
    """, "tests/test_a.py")
    write("out/tests_test_a__test_nothing/error.txt", "from an earlier run")
    plain_pytest("--testpipe-dirs=out", "--testpipe-dirs-env=OUT", newest=newest)
    hashed = {hashlib.sha256(f"tests/test_a.py::test_named[{p}]".encode()).hexdigest():
              ["NAME", p[0]] for p in (long, "a/b", "a_b")}
    assert folders() == {"tests_test_a__test_saves": ["NAME", "model"],
                         "tests_test_a__TestB__test_fails": ["NAME", "error.txt"],
                         "tests_test_a__test_dies": ["CRASH_MARKER", "NAME"], **hashed}
    error = Path("out/tests_test_a__TestB__test_fails/error.txt").read_text()
    assert "assert 1 == 2" in error and error.endswith("STDOUT:\nspoken\n")
    bad = {case["name"]: case["status"] for case in run("merge-junit", "out").of("case")
           if case["status"] != "passed"}
    assert bad == {"test_fails": "failed", "test_dies": "crashed"}


def test_a_crash_in_both_the_folders_and_the_journal_counts_once():
    write_tests("def test_fails(): assert 0\ndef test_dies(): os._exit(1)", "tests/test_a.py")
    run_pytest("--testpipe-dirs=out/tests", options=["--junit", "out/r.xml"])
    summary = run("flaky-tally", input=run("merge-junit", "out").stdout).one("summary")
    assert [summary[key] for key in ("tests", "cases", "failed", "crashed")] == [2, 2, 1, 1]


HANDOVER = """
    pytestmark = pytest.mark.xdist_group("model")
    def test_export(testpipe_dir): (testpipe_dir / "model").write_text("weights")
    class TestLoad:
        def test_name(self, testpipe_dir_of):
            assert (testpipe_dir_of("test_export") / "model").read_text() == "weights"
        def test_id(self, testpipe_dir_of):
            assert (testpipe_dir_of("test_a.py::test_export") / "model").exists()
        def test_absent(self, testpipe_dir_of): testpipe_dir_of("test_other")
"""


@pytest.mark.parametrize("args", [[], ["--testpipe-dirs=out", "-n1", "--dist=loadgroup"]],
                         ids=["temporary", "loadgroup"])
def test_a_later_test_finds_an_earlier_ones_folder(args):
    write_tests(HANDOVER)
    result = plain_pytest(*args, plugins=["xdist"])
    assert list(statuses().values()) == ["passed", "passed", "passed", "failed"]
    assert "test_other left no folder" in result.text


def test_under_xdist_it_asks_for_loadgroup():
    write_tests(HANDOVER)
    result = plain_pytest("--testpipe-dirs=out", "-n1", plugins=["xdist"])
    assert statuses()["test_name"] == "errored" and "pass --dist=loadgroup" in result.text


def marked(needs):
    return "".join(f"@pytest.mark.needs({needs[name]})\ndef test_{name}(): pass\n"
                   for name in needs)


NEEDY = marked({"cpu": "'cpus', 'memory >= 1MiB'", "many": "'cpus', 'cpus>=90000'", "tpu": "'tpu'"})


def test_needs_skips_by_what_probe_runner_finds():
    write_tests(NEEDY + marked({"typo": "'gpus'", "bad": "'gpu>2'", "keyword": "gpu=2"}))
    result = plain_pytest("--strict-markers")
    assert statuses() == {"test_cpu": "passed", "test_many": "skipped", "test_tpu": "skipped",
                          "test_typo": "skipped", "test_bad": "errored", "test_keyword": "errored"}
    assert "needs() takes names" in Report("own.xml").case("test_bad")["message"]
    assert [line.rpartition(": ")[2] for line in result.text.splitlines() if "warning" in line] == [
        "there is no probe of that name; did you mean 'gpu'?", "there is no probe of that name"]
    assert Report("own.xml").case("test_many")["message"].startswith("needs cpus>=90000: this mach")


def test_run_tests_brings_probe_runner_and_hands_on_its_capabilities():
    write_tests(NEEDY)
    run_pytest(env={"PATH": "/nowhere"})
    assert [status for _, status in Report().results] == ["passed", "skipped", "skipped"]
    write("c.jsonl", stream({"type": "capability", "name": "tpu", "present": True}))
    run_pytest(options=["--capabilities", "c.jsonl"])
    assert [status for _, status in Report().results] == ["skipped", "skipped", "passed"]


@pytest.mark.parametrize("option, why", [
    ("--testpipe-capabilities=pytest.ini", "cannot read capabilities from pytest.ini"),
    ("--testpipe-dirs=pytest.ini/out", "cannot make the folder"),
], ids=["capabilities", "folder"])
def test_bad_input_is_a_usage_error(option, why):
    write_tests(NEEDY)
    result = plain_pytest(option, "-n1", plugins=["xdist"])
    assert result.status == 4 and why in result.stderr


MARKED = """
    def test_plain(): pass
    @pytest.mark.ci_enable
    class TestCi:
        def test_on(self): pass
        @pytest.mark.ci_disable
        def test_off(self): pass
        @pytest.mark.slow
        def test_slow(self): pass
        @pytest.mark.mpi
        def test_mpi(self): pass
        @pytest.mark.ci_disable("timing")
        def test_check(self, testpipe_check):
            assert testpipe_check("picture") and not testpipe_check("timing")
"""


def test_the_ci_set():
    write_tests(MARKED)
    plain_pytest("--testpipe-ci", "--strict-markers")
    assert statuses() == {"test_on": "passed", "test_check": "passed"}
    plain_pytest("--testpipe-ci", "-o", "testpipe_ci_enable=slow mpi",
                 "-o", "testpipe_ci_disable=mpi")
    assert statuses() == {"test_slow": "passed"}


def test_the_dev_set_runs_all_and_keeps_the_folders():
    write_tests(MARKED)
    result = plain_pytest("--testpipe-dev")
    assert "test_a.py::test_plain PASSED" in result.text and ": in test_check" in result.text
    assert statuses()["test_check"] == "failed" and len(folders(".testpipe/tests")) == 6
    assert Path(".testpipe/.gitignore").read_text() == "*\n"


def test_print_config_runs_nothing():
    write_tests("open('ran', 'w')")
    # Each version manager's shim of a Python would take longer than pytest does.
    result = plain_pytest("--testpipe-print-config", "--testpipe-ci", "-o", "testpipe_dirs_env=OUT",
                          env={"PATH": f"{BIN}:/bin"})
    assert (result.status, Path("ran").exists()) == (0, False)
    for line in ("cpus: yes, ", "dirs_env: OUT\n", "ci: yes\n", "ci_disable: ci_disable slow mpi"):
        assert f"\n  {line}" in result.text


@with_both_pytests
def test_a_projects_own_copy_and_options_get_on_with_run_tests(newest):
    write_tests("def test_one(testpipe_dir): pass")
    shutil.copy(PLUGIN, ".")
    write("conftest.py", "pytest_plugins = ['pytest_testpipe']\n"
                         "def pytest_addoption(parser): parser.addoption('--ci')\n")
    result = run("run-tests", *pytest_command("--ci=1", "-W", "error", newest=newest))
    assert (result.status, Report().results) == (0, [("test_one", "passed")]), result.text
