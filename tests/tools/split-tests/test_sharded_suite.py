"""A real suite is planned, run in three shards through every kind of trouble, and tallied."""

import json
import shlex
import signal
from collections import Counter
from pathlib import Path

from harness import shell, write
from running import (NO_AUTOLOAD, Report, pytest_command, started, wait_for_line,
                     with_both_pytests, write_tests)

TROUBLE = {
    "segfault": "import ctypes; ctypes.string_at(0)",
    "hang": "time.sleep(300)",
    "cancelled": "open('waiting', 'w').write('now\\n'); time.sleep(300)",
}
FLAKE = """
    def test_flake():
        tried = os.path.exists("tried")
        open("tried", "w")
        assert tried
"""


def fillers(name, count):
    return f"@pytest.mark.parametrize('n', range({count}))\ndef test_{name}(n): pass\n"


def run_shard(index, attempt, newest, trouble=None):
    """Gives the exit status. Only a shard that is meant to hang has a timeout to trip."""
    command = pytest_command("--reruns=1", "--continue-on-collection-errors", newest=newest,
                             plugins=["xdist", "reruns"])
    with started("run-tests", "--plan", "plan.jsonl", "--config", "unit", "--shard", f"{index}/3",
                 "--junit", f"results/attempt-{attempt}/{index}.xml", "--on-cancel", "touch freed",
                 "--idle-timeout", 4 if trouble == "hang" else 0, "--", *command,
                 env=NO_AUTOLOAD) as process:
        if trouble == "cancelled":
            wait_for_line("waiting")
            process.send_signal(signal.SIGINT)
        process.communicate()
    return process.returncode


def tally():
    result = shell("merge-junit results | slow-tally --save-durations saved | flaky-tally")
    return result, {test["name"]: test["verdict"] for test in result.of("test")}


@with_both_pytests
def test_every_test_is_accounted_for_exactly_once(newest):
    write_tests(FLAKE + "    def test_skip(): pytest.skip()\n", "tests/test_a.py")
    write_tests(fillers("early", 9), "tests/test_b.py")
    write_tests("".join(f"def test_{name}(): {TROUBLE[name]}\n" for name in TROUBLE),
                "tests/test_c.py")
    write_tests(fillers("late", 6), "tests/test_d.py")
    # The three long tests each get a shard of their own.
    write(".test_durations", json.dumps({
        "tests/test_a.py::test_flake": 1,
        **{f"tests/test_c.py::test_{name}": 100 for name in TROUBLE},
        **{f"tests/test_b.py::test_early[{n}]": 1 for n in range(9)}}))
    listing = shlex.join(pytest_command("--collect-only", "-q", newest=newest))
    shards = shell(f"{listing} | split-tests --shards 3 --save-plan plan.jsonl").of("shard")
    planned = [test for shard in shards for test in shard["tests"]]
    shard_of = {name: shard["index"] for shard in shards for name in TROUBLE
                if f"tests/test_c.py::test_{name}" in shard["tests"]}
    assert len(planned) == 20 and sorted(shard_of.values()) == [1, 2, 3]

    # The suite changes after it was planned.
    write_tests(fillers("new", 4), "tests/test_b_new.py")
    write_tests("import absent", "tests/test_broken.py")
    everything = planned + [f"tests/test_b_new.py::test_new[{n}]" for n in range(4)]
    statuses = {name: run_shard(index, 1, newest, name) for name, index in shard_of.items()}
    assert statuses == {"segfault": 139, "hang": 124, "cancelled": 143} and Path("freed").exists()

    reports = [Report(path) for path in Path("results").rglob("*.xml")]
    ended = [case["node_id"] for report in reports for case in report.cases
             if "retried" not in case]
    not_run = [node_id for report in reports for node_id in report.not_run]
    assert Counter(ended + not_run) == Counter(everything + 3 * ["tests/test_broken.py"])
    assert sorted(not_run) == [f"tests/test_d.py::test_late[{n}]" for n in range(6)]
    assert not any(report.complete for report in reports)

    result, verdicts = tally()
    assert verdicts == {
        "test_flake": "flaky", "test_skip": "skipped", "tests.test_broken": "errored",
        **{f"test_{name}": "crashed" for name in TROUBLE},
        **{f"test_early[{n}]": "passed" for n in range(9)},
        **{f"test_new[{n}]": "passed" for n in range(4)}}
    summary = result.one("summary")
    assert (result.status, summary["result"], summary["complete"]) == (3, "fail", False)
    details = {test["name"]: test.get("details") for test in result.of("test")}
    assert "Segmentation fault" in details["test_segfault"] and "sleep" in details["test_hang"]

    # With the troubles mended, a second attempt runs every test and is green.
    Path("tests/test_broken.py").unlink()
    write_tests("".join(f"def test_{name}(): pass\n" for name in TROUBLE), "tests/test_c.py")
    assert [run_shard(index, 2, newest) for index in (1, 2, 3)] == [0, 0, 0]
    result, verdicts = tally()
    summary = result.one("summary")
    assert (result.status, summary["result"], summary["tests"]) == (0, "pass", len(everything))
    assert sorted(name for name in verdicts if verdicts[name] == "flaky") == [
        "test_flake", "test_hang", "test_segfault"]
    saved = set(json.loads(Path("saved").read_text()))
    assert saved | {"tests/test_a.py::test_skip"} == set(everything)
