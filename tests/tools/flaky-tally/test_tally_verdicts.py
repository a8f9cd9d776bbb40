"""flaky-tally's verdict rules."""

from itertools import product

import pytest
from harness import run, stream
from hypothesis import given, settings
from hypothesis import strategies as st
from tallying import by_name, case, flake, pick, problem, tally


def bad(**fields):
    return case(status="failed", **fields)


def skip(**fields):
    return case(status="skipped", **fields)


RULES = {
    "a pass": ([case()], [], "passed", False),
    "a skip": ([skip()], [], "skipped", False),
    "skipped here and passed there": ([skip(config="a"), case(config="b")], [], "passed", False),
    "retried and passed": (flake(), [], "flaky", False),
    "retried and failed": ([bad(retried=True), bad()], [], "failed", True),
    "retried and skipped": ([bad(retried=True), skip()], [], "skipped", False),
    "the last try decides the status":
        ([case(status="crashed", retried=True), case(status="errored")], [], "errored", True),
    "one platform fails": ([bad(config="mac"), case(config="linux")], [], "failed", True),
    "another commit passes":
        ([bad(sha="a", run_id=1), case(sha="b", run_id=2)], [], "failed", True),
    "another report passes": ([bad(batch="a.1"), case(batch="b.1")], [], "failed", True),
    "no batch is not one batch": ([bad(), case()], [], "failed", True),
    "repeated in one batch": ([bad(batch="a.1"), case(batch="a.1")], [], "flaky", True),
    "another run passes": ([bad(run_id=1), case(run_id=2)], [], "flaky", True),
    "a later attempt passes":
        ([bad(attempt=1, superseded=True), case(attempt=2)], [], "flaky", False),
    "a later attempt passes elsewhere": ([bad(attempt=1), case(attempt=2)], [], "flaky", True),
    "a later attempt fails":
        ([case(attempt=1, superseded=True), bad(attempt=2)], [], "flaky", True),
    "a later attempt skips":
        ([bad(attempt=1, superseded=True), skip(attempt=2)], [], "failed", True),
    "a failure outranks a flake": ([*flake(config="a"), bad(config="b")], [], "failed", True),
    "a crash outranks a failure": ([case(status="crashed"), bad()], [], "crashed", True),
    "a failure outranks an error": ([case(status="errored"), bad()], [], "failed", True),
    "the past is not judged": ([bad(past=True, run_id=1), case(run_id=2)], [], "passed", False),
    "a superseded synthetic case is dropped":
        ([bad(synthetic=True, superseded=True), case()], [], "passed", False),
    "--repeats joins configurations":
        ([bad(config="a"), case(config="b")], ["--repeats"], "flaky", True),
    "--retries forgives": ([bad(batch="a.1"), case(batch="b.1")], ["--retries"], "flaky", False),
    "--retries stays within a configuration":
        ([bad(config="a"), case(config="b")], ["--retries"], "failed", True),
    "--retries does not look back":
        ([case(attempt=1), bad(attempt=2)], ["--retries"], "flaky", True),
}


@pytest.mark.parametrize("cases, flags, verdict, red", RULES.values(), ids=RULES)
def test_rule(cases, flags, verdict, red):
    result = tally(cases, *flags)
    assert pick(result.one("test"), "verdict", "red") == (verdict, red)
    assert result.one("summary")["result"] == ("fail" if red else "pass")
    assert result.status == 0


BAD = ("errored", "failed", "crashed")
WORST_LAST = ("skipped", "passed", "flaky", *BAD)


def model(cases, repeats, retries):
    """The verdict and redness of one test, worked out pair by pair."""
    def same(a, b, *keys):
        return pick(a, *keys) == pick(b, *keys)

    def run_again(failed, passed):
        return (failed["retried"] or retries or not same(failed, passed, "run_id", "attempt")
                or (failed["batch"] and same(failed, passed, "batch")))

    def forgives(passed, failed):
        later = passed["attempt"] - failed["attempt"]
        return (same(failed, passed, *alike, "run_id")
                and (later >= 0 if retries else later > 0 and failed["superseded"]))

    def verdict_of(group):
        pairs = product(failures, passes)
        if any(a in group and b in group and run_again(a, b) for a, b in pairs):
            return "flaky"
        last = [each for each in group if not (each["retried"] and each in failures)]
        return max((each["status"] for each in last or group), key=WORST_LAST.index)

    several_files = len({each["file"] for each in cases} - {None}) > 1
    alike = ["sha", "config"] + ["file"] * several_files
    passes = [each for each in cases if each["status"] == "passed"]
    failures = [each for each in cases if each["status"] in BAD]
    groups = [[other for other in cases if same(each, other, *alike)] for each in cases]
    verdict = max(map(verdict_of, groups), key=WORST_LAST.index)
    red = any(not failed["retried"] and not any(forgives(passed, failed) for passed in passes)
              for failed in failures)
    return "flaky" if repeats and passes and failures else verdict, red


CASES = st.lists(st.builds(
    case, name=st.sampled_from("ab"), status=st.sampled_from(("passed", "passed", "skipped", *BAD)),
    retried=st.booleans(), superseded=st.booleans(), past=st.sampled_from((False,) * 5 + (True,)),
    config=st.sampled_from("xxy"), sha=st.sampled_from("sssst"), run_id=st.sampled_from((1, 1, 2)),
    attempt=st.integers(1, 2), batch=st.sampled_from((None, "p.1", "q.1")), shard=st.integers(0, 2),
    seconds=st.sampled_from((None, 0.1, 0.7, 1e6)), message=st.sampled_from((None, "m", "n")),
    file=st.sampled_from((None, "f.py", "g.py")), line=st.integers(0, 2),
), min_size=1, max_size=14)


def unordered(result):
    """Its records, less the order of tries, which only the order of the input can tell."""
    return [{**each, "tries": sorted(map(str, each.get("tries", [])))} for each in result.records]


@settings(max_examples=150)
@given(CASES, st.booleans(), st.booleans(), st.randoms(use_true_random=False))
def test_any_order_gives_the_verdicts_of_the_model(cases, repeats, retries, random):
    flags = ["--repeats"] * repeats + ["--retries"] * retries
    result = tally(cases, *flags)
    judged = [each for each in cases if not each["past"]]
    expected = {name: model([each for each in judged if each["name"] == name], repeats, retries)
                for name in {each["name"] for each in judged}}
    assert {name: pick(test, "verdict", "red")
            for name, test in by_name(result).items()} == expected

    random.shuffle(cases)
    cut = random.randint(0, len(cases))
    joined = stream(*cases[:cut]) + stream(*cases[cut:])
    assert unordered(run("flaky-tally", *flags, input=joined)) == unordered(result)


def test_a_test_record_tells_of_the_failure_that_stands():
    result = tally([
        bad(config="mac", retried=True, message="first try", seconds=0.1, attachments=["b.png"]),
        bad(config="mac", message="last try", details="trace", file="t.py", line=9, seconds=0.2,
            attachments=["b.png", "a.png"]),
        case(config="linux", file="t.py", line=3, seconds=0.4),
        skip(config="win", message="not here"),
    ])
    test = result.one("test")
    assert test.pop("signature") and test.pop("tries")
    assert test == {
        "type": "test", "id": "pkg.C::t", "name": "t", "classname": "pkg.C", "file": "t.py",
        "line": 9, "verdict": "failed", "red": True, "passed": 1, "failed": 2, "skipped": 1,
        "seconds": 0.7, "message": "last try", "details": "trace", "configs": ["mac"],
        "attachments": ["a.png", "b.png"], "cause": "new",
        "mean_seconds": 0.4, "ran_in": ["linux", "mac"],
        "skips": [{"config": "win", "reason": "not here"}],
    }


def test_the_summary_counts_distinct_tests():
    result = tally([case("a"), case("a"), case("b", "failed"), case("c", "errored"), *flake("d"),
                    case("e", "crashed"), case("f", "skipped", xfail=True, seconds=2)])
    assert result.one("summary") == {
        "type": "summary", "result": "fail", "complete": True, "tests": 6, "passed": 1, "failed": 1,
        "errored": 1, "crashed": 1, "flaky": 1, "skipped": 1, "cases": 8, "seconds": 2.0, "red": 3,
        "xfailed": 1,
    }


def test_the_file_tells_tests_apart_only_under_a_bare_class():
    result = tally([case(classname="Bare", file="b.py"), case(classname="Bare", file="a.py"),
                    case(file="a.py"), case(), case(classname=None, suite="a.suite"),
                    case(classname=None)])
    assert [test["id"] for test in result.of("test")] == [
        "t", "a.py::Bare::t", "a.suite::t", "b.py::Bare::t", "pkg.C::t"]


GATES = {
    "red": ([bad()], ["red"], ["red"], 1),
    "without a past every red test is new": ([bad()], ["new"], ["new"], 1),
    "a forgiven flake is not red": (flake(), ["red", "new"], [], 0),
    "flaky": (flake(), ["flaky"], ["flaky"], 1),
    "a failure is not flaky": ([bad()], ["flaky"], [], 0),
    "both": ([bad(), *flake("u")], ["flaky", "red"], ["red", "flaky"], 1),
    "incomplete outranks a gate": ([bad(), problem("missing-shard", "error")], ["red"], ["red"], 3),
}


@pytest.mark.parametrize("records, asked, tripped, status", GATES.values(), ids=GATES)
def test_gate(records, asked, tripped, status):
    result = tally(records, *(f"--fail-on={gate}" for gate in asked))
    assert [gate["name"] for gate in result.of("gate")] == tripped
    assert result.status == status
