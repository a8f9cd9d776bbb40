"""What flaky-tally learns from earlier runs."""

import random

import pytest
from fetching import report_zip
from harness import run, shell, write
from hypothesis import given
from hypothesis import strategies as st
from junit_files import failing, passing
from tallying import (HISTORY, by_name, case, ci_run, flake, judge, pick, problem, record, spelled,
                      tally)


def bad(name="t", **fields):
    return case(name, "failed", **fields)


def branch_run(cases, run_id=100, **origin):
    return ci_run(run_id, cases, branch="topic", **origin)


def in_stream(past, now, *args):
    return tally(past + now, *args)


def in_file(past, now, *args):
    record(past)
    return judge(now, *args)


@pytest.fixture(params=[in_stream, in_file])
def given_past(request):
    """Past records and a history must say the same."""
    return request.param


def earlier(run_id, cases, **origin):
    return ci_run(run_id, cases, past=True, **origin)


NEW, KNOWN = ("new", None), ("known-flaky", None)


def broken(since):
    return "broken-on-base", since


CAUSES = {
    "it always passed": (spelled("ppp"), NEW),
    "it is a new test": (spelled("--"), NEW),
    "it was flaky": (spelled("pkp"), KNOWN),
    "it was flaky on another branch": (spelled("k", branch="other"), KNOWN),
    "it fails on main": (spelled("fpff"), broken("sha3")),
    "a flake that now fails on main": (spelled("kpf"), broken("sha3")),
    "it was fixed on main": (spelled("ffp"), NEW),
    "gaps do not end a series of failures": (spelled("pfs-f"), broken("sha2")),
    "main skips it now": (spelled("fs"), NEW),
    "main has dropped it": (spelled("f-"), NEW),
    "an incomplete run has not dropped it":
        (spelled("f-") + [problem("missing-shard", run_id=2, past=True)], broken("sha1")),
    "it failed on a branch and was fixed": (spelled("ffp", branch="other"), NEW),
    "a fork's main is not the base": (spelled("ff", fork=True), NEW),
    "a fork cannot make up a flake": (spelled("kk", fork=True), NEW),
    "a pull request from main is not the base": (spelled("f", event="pull_request"), NEW),
    "a comment's run is not the base": (spelled("f", event="issue_comment"), NEW),
    "a comment's run does not test the commit that it names":
        (spelled("p", sha="x") + spelled("f", first_id=2, sha="x", event="issue_comment"), NEW),
    "a scheduled run is the base": (spelled("f", event="schedule"), broken("sha1")),
    "one commit failed and passed": (spelled("fp", sha="same"), KNOWN),
    "one commit failed on one platform":
        (earlier(1, [bad(config="mac")], sha="x")
         + earlier(2, [case(config="linux")], sha="x"), NEW),
    "a pull request's merge is not its head":
        (earlier(1, [bad()], sha="x", branch="b", event="pull_request")
         + earlier(2, [case()], sha="x", branch="b"), NEW),
    "main broke after this run started": (spelled("p") + spelled("f", first_id=200), NEW),
    "later runs are all there is": (spelled("f", first_id=200), broken("sha200")),
}


@pytest.mark.parametrize("past, cause", CAUSES.values(), ids=CAUSES)
def test_cause(given_past, past, cause):
    result = given_past(past, branch_run([bad()]), "--fail-on", "new")
    assert pick(result.one("test"), "cause", "since") == cause
    assert (result.status, result.one("summary")["result"]) == (int(cause == NEW), "fail")


@pytest.mark.parametrize("red_in, cause", [
    (["mac"], broken("sha1")), (["linux"], NEW), (["linux", "mac"], NEW), (["bsd"], broken("sha1")),
])
def test_a_failure_on_main_excuses_only_its_own_configuration(given_past, red_in, cause):
    past = earlier(1, [bad(config="mac"), case(config="linux")])
    result = given_past(past, branch_run([bad(config=config) for config in red_in]))
    assert pick(result.one("test"), "cause", "since") == cause


def test_a_module_that_loads_again_is_no_longer_broken(given_past):
    broken_module = [bad("module", synthetic=True)]
    past = earlier(1, broken_module) + earlier(2, [case()]) + earlier(3, broken_module)
    assert pick(given_past(past, branch_run(broken_module)).one("test"), "cause",
                "since") == broken("sha3")


def test_the_base_branch_can_be_named(given_past):
    result = given_past(spelled("pf", branch="dev"), branch_run([bad()]), "--base-branch", "dev")
    assert pick(result.one("test"), "cause", "since") == broken("sha2")
    assert pick(result.one("summary"), "past_runs", "base_branch") == (2, "dev")


def test_rates_count_the_runs_that_ran_the_test(given_past):
    test = given_past(spelled("pkfs-pkpppp"), branch_run([case()])).one("test")
    assert pick(test, "runs", "flaky_runs", "failed_runs", "flake_rate", "recent", "cause") == (
        10, 2, 1, 0.2, "pkfpkppppp", None)
    # Wilson's interval for 2 of 10 is 0.05668 to 0.50984.
    assert pick(test, "flake_rate_low", "flake_rate_high") == (0.0566, 0.5099)


def test_a_test_that_only_skips_has_no_rate(given_past):
    test = given_past(spelled("ss"), branch_run([case(status="skipped")])).one("test")
    assert pick(test, "runs", "flake_rate") == (0, None)


def changes(result):
    return [pick(change, "change", "id") for change in result.of("change")]


def test_added_and_removed_tests_are_told_from_the_latest_whole_run_of_the_base(given_past):
    past = (earlier(1, [case("ancient")]) + earlier(2, [case("kept"), case("gone", "skipped")])
            + earlier(3, [case("kept")]) + [problem("missing-shard", run_id=3, past=True)]
            + earlier(4, [case("elsewhere")], branch="other"))
    result = given_past(past, branch_run([case("kept"), case("young"), bad("m", synthetic=True)]))
    assert changes(result) == [("added", "pkg.C::young"), ("removed", "pkg.C::gone")]


@pytest.mark.parametrize("gap", [problem("missing-shard", "error"),
                                 problem("missing-shard", lowered=True)], ids=["error", "excused"])
def test_an_incomplete_run_removes_no_test(given_past, gap):
    assert changes(given_past(spelled("p"), branch_run([case("other")]) + [gap])) == []


def test_a_configuration_that_was_left_out_removes_no_test(given_past):
    past = earlier(1, [case("a", config="quick"), case("b", config="nightly")])
    assert changes(given_past(past, branch_run([case("a", config="quick")]))) == []


def test_past_records_alone_are_no_run_but_can_fill_a_history():
    assert tally(spelled("pp")).problems("error") == ["no-tests"]
    filled = judge(spelled("pp"), "--record")
    assert (filled.status, filled.problems(), filled.of("summary")) == (0, ["nothing-judged"], [])
    assert not judge(spelled("pp"), "--record", "--format", "text").stdout
    assert by_name(judge(branch_run([case()])))["t"]["runs"] == 3


@pytest.mark.parametrize("present, flags", [
    ([], ["--fail-on", "red"]),
    ([{"type": "job", "name": "test", "conclusion": "success", "run_id": 9}], []),
    ([{"type": "file", "path": "build.log", "run_id": 9}], []),
])
def test_the_past_does_not_stand_in_for_a_run_without_tests(present, flags):
    result = judge(present + spelled("pp"), "--record", *flags)
    assert (result.status, result.problems()) == (3, ["no-tests"])
    assert result.one("summary")["result"] == "incomplete"


def test_a_later_attempt_shows_a_flake_and_erases_nothing():
    record(ci_run(1, [bad(), case("other")]), ci_run(1, [case()], attempt=2))
    tests = by_name(judge(branch_run([bad(), case("other")])))
    assert pick(tests["t"], "cause", "runs", "flaky_runs") == ("known-flaky", 2, 1)
    assert tests["other"]["runs"] == 2


def test_a_recorded_run_is_not_its_own_past():
    now = ci_run(1, [bad(config="a"), *flake(config="b")])
    first, again = judge(now, "--record"), judge(now, "--record")
    assert pick(first.one("test"), "cause", "runs") == ("new", 1)
    assert again.stdout == first.stdout


@pytest.mark.parametrize("flags, flaky_runs", [([], 0), (["--repeats"], 1), (["--retries"], 1)])
def test_a_run_is_recorded_under_the_rules_that_it_was_judged_by(flags, flaky_runs):
    record(ci_run(1, [bad(batch="a.1"), case(batch="b.1")]), flags=flags)
    assert judge(branch_run([case()])).one("test")["flaky_runs"] == flaky_runs


def test_loose_reports_take_their_run_from_flags_or_the_environment():
    write("good/j.xml", passing())
    write("bad/j.xml", failing())
    tail = f"--config c | flaky-tally --history {HISTORY} --record"
    shell(f"merge-junit good --run-id 1 --sha aaa --branch main {tail}")
    shell(f"merge-junit bad {tail}", env={
        "GITHUB_ACTIONS": "true", "GITHUB_RUN_ID": 2, "GITHUB_SHA": "bbb",
        "GITHUB_EVENT_NAME": "push", "GITHUB_REF_NAME": "main", "GITHUB_REF": "refs/heads/main"})
    result = shell(f"merge-junit bad --run-id 3 --sha ccc --branch topic {tail}")
    assert pick(result.one("test"), "cause", "since", "recent") == (*broken("bbb"), "pff")
    nameless = shell(f"merge-junit good {tail}")
    assert (nameless.status, nameless.problems()) == (3, ["unknown-run"])


def test_fetched_runs_fill_a_history(github):
    for passes in (True, False):
        github.add_run().add_artifact("tests", report_zip(a=True, b=passes))
    now = github.add_run(head_branch="topic")
    now.add_artifact("tests", report_zip(a=False, b=False))
    pipeline = ("fetch-artifacts $LAST | unzip-reports | merge-junit | "
                f"flaky-tally --history {HISTORY}")
    first = shell(f"{pipeline} --record",
                  env={**github.env(now), "LAST": "--workflow ci.yml --branch main --last 5"})
    assert [pick(test, "cause", "recent") for test in first.of("test")] == [
        ("new", "ppf"), ("broken-on-base", "pff")]
    assert shell(pipeline, env=github.env(now)).of("test") == first.of("test")


def test_runs_without_ids_go_in_the_order_of_recording():
    record(*(ci_run(0, [case(status=status)], sha=sha)
             for sha, status in [("z", "passed"), ("y", "failed"), ("x", "failed")]))
    assert pick(judge(branch_run([bad()], 0, sha="a")).one("test"), "cause", "since") == broken("y")


def test_top_ranks_flakes_by_runs_and_then_by_time():
    record(earlier(1, [*flake("often", seconds=1), *flake("cheap", seconds=2), bad("broken")])
           + earlier(2, [*flake("often", seconds=1), case("cheap")])
           + earlier(3, [bad("dear", seconds=1, superseded=True),
                         case("bystander", seconds=599, superseded=True)])
           + earlier(3, [case("dear")], attempt=2))
    result = run("flaky-tally", "--history", HISTORY, "--top", 9, input=b"not read")
    assert [pick(test, "name", "flaky_runs", "runs", "lost_seconds")
            for test in result.records] == [("often", 2, 2, 2), ("dear", 1, 1, 600),
                                            ("cheap", 1, 2, 2)]
    text = run("flaky-tally", "--history", HISTORY, "--top", 2, "--format", "text").text
    assert [line.split()[:7] for line in text.splitlines()[1:]] == [
        "pkg.C::often 2 of 2 100.0% 34.2–100.0% 0.0".split(),
        "pkg.C::dear 1 of 1 100.0% 20.6–100.0% 10.0".split()]


def test_top_says_when_nothing_was_flaky():
    record(spelled("pf"))
    result = run("flaky-tally", "--history", HISTORY, "--top", 5, "--format", "text")
    assert (result.status, result.text) == (0, "No test was flaky in 2 runs.\n")


RUNS = st.lists(st.tuples(st.sampled_from(["main", "topic"]), st.sampled_from("xyz"), st.lists(
    st.builds(case, name=st.sampled_from("ab"), config=st.sampled_from("cd"), retried=st.booleans(),
              status=st.sampled_from(["passed", "failed", "skipped"]), attempt=st.integers(1, 2),
              seconds=st.integers(1, 3)), min_size=1, max_size=4)), min_size=1, max_size=4)


@given(RUNS, st.randoms(use_true_random=False))
def test_the_order_of_recording_changes_nothing(tmp_path_factory, runs, shuffler):
    past = [earlier(run_id, cases, branch=branch, sha=sha)
            for run_id, (branch, sha, cases) in enumerate(runs, 1)]
    now = branch_run([bad("a", config="c"), bad("b", config="d")])
    expected = tally(sum(past, now))
    shuffler.shuffle(past)
    folder = tmp_path_factory.mktemp("history")
    for records in past:
        judge(records, "--record", cwd=folder)
    assert judge(now, cwd=folder).of("test") == expected.of("test")


class Simulation:
    """A project's runs, with a ledger of what was planted in them. Every fourth is a branch's."""

    FLAKES = {"retried_often": 0.3, "retried_rarely": 0.03, "rerun": 0.1}
    REGRESSION = range(81, 122)
    OTHERS = ("steady", "regressed", "mac_only", "branch_only")

    def __init__(self):
        self.random = random.Random(7)
        self.letters = dict.fromkeys([*self.FLAKES, *self.OTHERS], "")

    def plant(self, name, run_id):
        """The test's letter in this run, and if it is red, its cause."""
        if name in self.FLAKES:
            if run_id % 40 == 0 and "k" in self.letters[name]:
                return "f", KNOWN
            return "k" if self.random.random() < self.FLAKES[name] else "p", None
        if name == "regressed" and run_id in self.REGRESSION:
            return "f", broken("sha81") if run_id > 81 else NEW
        if name == "mac_only" and run_id >= 150:
            return "f", broken("sha150") if run_id > 150 else NEW
        return ("f", NEW) if name == "branch_only" and run_id % 12 == 0 else ("p", None)

    @staticmethod
    def on_mac(name, letter):
        if letter != "k":
            return [case(name, "failed" if letter == "f" else "passed", config="mac")]
        if name == "rerun":
            return [bad(name, config="mac", superseded=True), case(name, config="mac", attempt=2)]
        return flake(name, config="mac")

    def step(self, run_id):
        """The run's records, and what must be said of each test."""
        cases, expected = [], {}
        for name in self.letters:
            letter, cause = self.plant(name, run_id)
            cases += [case(name, config="linux"), *self.on_mac(name, letter)]
            self.letters[name] += letter
            seen = self.letters[name]
            expected[name] = ({"p": "passed", "k": "flaky", "f": "failed"}[letter],
                              *(cause or (None, None)), run_id, seen.count("k"), seen.count("f"),
                              seen[-30:] if seen.strip("p") else None)
        return ci_run(run_id, cases, branch="main" if run_id % 4 else f"topic{run_id}"), expected


@pytest.mark.slow
def test_200_simulated_runs_are_classified_test_by_test():
    simulation = Simulation()
    for run_id in range(1, 201):
        records, expected = simulation.step(run_id)
        tests = by_name(judge(records, "--record"))
        assert {name: pick(test, "verdict", "cause", "since", "runs", "flaky_runs", "failed_runs",
                           "recent") for name, test in tests.items()} == expected, run_id
    for name, rate in Simulation.FLAKES.items():
        assert tests[name]["flake_rate_low"] < rate < tests[name]["flake_rate_high"]
    top = run("flaky-tally", "--history", HISTORY, "--top", 9)
    assert list(by_name(top)) == ["retried_often", "rerun", "retried_rarely"]
