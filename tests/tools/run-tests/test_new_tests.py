"""run-tests --repeat-new, and a plan's order."""

from pathlib import Path

import pytest
from harness import run
from running import REPORT, run_pytest, write_tests
from tallying import HISTORY, by_name, case, ci_run, record

pytestmark = pytest.mark.slow

TESTS = """
    def note(name):
        with open("ran", "a") as ran:
            ran.write(name)
        return open("ran").read().count(name)

    def test_old():
        assert note("o") != int(os.environ.get("OLD_FAILS", 0))

    def test_new():
        assert note("n") != int(os.environ.get("NEW_FAILS", 0))
"""


def run_plan(*options, planning=("--history", HISTORY), args=(), plugins=(), newest=False, **env):
    write_tests(TESTS)
    record(ci_run(1, [case("test_old", classname="test_a")]))
    run("split-tests", "--shards=1", "--save-plan=plan", *planning,
        input="test_a.py::test_old\ntest_a.py::test_new\n")
    options = ["--plan=plan", "--shard=1/1", f"--junit={REPORT}", *options]
    result = run_pytest(*args, options=options, env=env, plugins=plugins, newest=newest)
    return result, Path("ran").read_text()


def judged(run_id=2):
    merged = run("merge-junit", f"--run-id={run_id}", f"--sha=s{run_id}", "--branch=topic", REPORT)
    return by_name(run("flaky-tally", "--history", HISTORY, "--record", input=merged.stdout))


def test_a_sound_new_test_is_repeated_and_an_old_flake_is_still_forgiven():
    result, ran = run_plan("--repeat-new=3", "--retry=1", OLD_FAILS="1")
    assert (result.status, ran) == (0, "ononn")
    assert not any(test["red"] for test in judged().values())


@pytest.mark.parametrize("options, fails", [([], "2"), (["--retry=1"], "1")])
def test_a_new_flake_is_red_and_new_however_often_it_is_pushed(options, fails):
    assert run_plan("--repeat-new=2", *options, NEW_FAILS=fails)[0].status == 1
    for run_id in 2, 3:
        test = judged(run_id)["test_new"]
        assert (test["verdict"], test["red"], test["cause"]) == ("flaky", True, "new")


def test_neither_a_green_attempt_nor_the_retries_option_forgives_it():
    run_plan("--repeat-new=2", NEW_FAILS="1")
    attempts = ""
    for attempt in 1, 2:
        attempts += run("merge-junit", "--run-id=2", "--sha=s2", "--branch=topic",
                        f"--attempt={attempt}", REPORT).text
        if attempt == 1:
            assert run_plan("--repeat-new=2")[0].status == 0
    for options in [], ["--retries"]:
        result = run("flaky-tally", "--history", HISTORY, "--fail-on=new", *options, input=attempts)
        assert (result.status, by_name(result)["test_new"]["refusal"]) == (
            1, "it is flaky, but the base branch lacks it")


def test_the_runners_own_retry_does_not_forgive_it():
    result, _ = run_plan("--repeat-new=2", args=["--reruns=1"], plugins=["reruns"], newest=True,
                         NEW_FAILS="1")
    assert (result.status, judged()["test_new"]["red"]) == (1, True)


def test_the_budget_and_the_order():
    result, ran = run_plan("--repeat-new=9", "--repeat-seconds=0",
                           planning=["--history", HISTORY, "--order=risk"])
    assert (result.status, ran) == (0, "no") and "ran 1 of 9 times" in result.stderr


def test_a_plan_without_a_history_says_so():
    result, ran = run_plan("--repeat-new=2", planning=[])
    assert (result.status, ran) == (0, "on") and "without a history" in result.stderr
    assert run("run-tests", "--repeat-new=2", "--", "true").status == 2
