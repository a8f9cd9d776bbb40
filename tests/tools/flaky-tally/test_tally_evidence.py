"""The missing evidence that only flaky-tally can notice, and how it fares under strain."""

import resource
from pathlib import Path

import pytest
from harness import SANITIZED, run, shell, stream, write
from tallying import by_name, case, flake, pick, problem, tally


def bad(name="t", **fields):
    return case(name, "failed", **fields)


def outcome(result):
    return (result.status, *pick(result.one("summary"), "result", "complete"))


INCOMPLETE, PASS = (3, "incomplete", False), (0, "pass", True)


def test_no_test_is_an_error_unless_it_is_allowed():
    assert (outcome(tally([])), tally([]).problems()) == (INCOMPLETE, ["no-tests"])
    assert outcome(tally([], "--allow-empty")) == PASS
    assert outcome(run("flaky-tally", "--allow-empty")) == INCOMPLETE


def test_a_failure_outranks_missing_evidence_but_not_its_status():
    assert outcome(tally([bad(), problem("missing-shard", "error")])) == (3, "fail", False)


@pytest.mark.parametrize("cases, explained", [
    ([case()], False), ([bad()], True), (flake(), False), ([bad(past=True), case()], False),
    ([bad(attempt=1, superseded=True), case(attempt=2)], False),
], ids=["a pass", "a failure", "a retry", "an earlier run", "an earlier attempt"])
def test_a_failed_job_is_an_error_unless_a_test_explains_it(cases, explained):
    result = tally([*cases, problem("job-failed")])
    assert result.problems("error") == ([] if explained else ["job-failed"])


def test_a_failed_job_of_an_earlier_run_is_no_error():
    assert outcome(tally([case(), problem("job-failed", past=True, run_id=1)])) == PASS


@pytest.mark.parametrize("second, overlaps", [
    ({}, True), ({"shard": 1}, False), ({"config": "mac"}, False), ({"status": "skipped"}, False),
    ({"superseded": True}, False), ({"run_id": 2}, False), ({"synthetic": True}, False),
], ids=str)
def test_a_test_in_two_shards_is_a_warning(second, overlaps):
    first = case(config="linux", shard=1)
    result = tally([first, {**first, "shard": 3, **second}])
    assert (result.status, result.problems()) == (0, ["shard-overlap"] * overlaps)
    assert ("pkg.C::t ran in shards 1 and 3 of linux" in result.stderr) == overlaps


def expecting(listing, cases):
    return tally(cases, "--expect-tests", write("ids.txt", listing))


def test_expected_tests_can_be_pytests_whole_collection():
    listing = ("tests/test_a.py::TestX::t[a b/c.py]\r\ntests/test_a.py::grouped\n\n"
               "# ours\npkg.C::t\n"
               "=== warnings summary ===\ntests/test_a.py:3\n\n3 tests collected in 0.01s\n")
    cases = [case("t[a b/c.py]", classname="tests.test_a.TestX"), case(status="skipped"),
             case("grouped@db", classname="tests.test_a"), case("unlisted")]
    assert outcome(expecting(listing, cases)) == PASS


@pytest.mark.parametrize("listed, expected", [
    ("tests/test_a.py", PASS), ("tests/test_a.py::TestX", PASS), ("tests/test_b.py", INCOMPLETE),
    ("tests/test_a.py::TestY", INCOMPLETE), ("tests/test_a.py::TestX::u", INCOMPLETE)])
def test_an_expected_file_or_class_ran_if_one_of_its_tests_did(listed, expected):
    assert outcome(expecting(listed, [case(classname="tests.test_a.TestX")])) == expected


@pytest.mark.parametrize("others", [[], [case("u", superseded=True)], [case("u", past=True)]])
def test_an_expected_test_that_ran_in_no_shard_is_an_error(others):
    result = expecting("pkg.C::t\npkg.C::u\n", [case(), *others])
    assert (outcome(result), result.problems()) == (INCOMPLETE, ["missing-test"])
    assert "pkg.C::u is listed in ids.txt" in result.stderr


@pytest.mark.parametrize("listing", [
    "pkg.C::t\rpkg.C::u\r",
    "pkg.C::t\n\n1 test collected in 0.01s\npkg.C::u\n\n1 test collected in 0.01s\n",
    "#ours\npkg.C::t\n=== slow ones ===\npkg.C::u\n",
    '{"index": 1, "shards": 1, "tests": ["pkg.C::t", "pkg.C::u"], "type": "shard"}\n',
])
def test_the_whole_list_of_expected_tests_is_read(listing):
    assert outcome(expecting(listing, [case(), case("u")])) == PASS
    result = expecting(listing, [case()])
    assert result.problems() == ["missing-test"] and "pkg.C::u is listed" in result.stderr


def test_a_collection_that_failed_is_no_whole_list():
    result = expecting("pkg.C::t\n\n1 test collected, 1 error in 0.01s\n", [case()])
    assert (outcome(result), result.problems()) == (INCOMPLETE, ["missing-test"])


def test_an_empty_or_absent_list_of_expected_tests_is_an_error():
    assert expecting("", [case()]).problems("error") == ["no-input"]
    assert tally([case()], "--expect-tests", "absent").problems("error") == ["unreadable-input"]


def test_only_the_first_problems_of_a_kind_are_named():
    result = expecting("".join(f"absent{number}\n" for number in range(150)),
                       [case(f"t{number}", shard=shard) for number in range(120)
                        for shard in (1, 2)])
    assert result.problems() == ["missing-test"] * 101 + ["shard-overlap"] * 101
    assert "50 more of the 150" in result.stderr and "20 more ran" in result.stderr


def test_an_unreadable_stream_is_named_and_the_others_are_read():
    result = run("flaky-tally", "absent.jsonl", write("a.jsonl", stream(case())))
    assert (outcome(result), len(result.of("test"))) == (INCOMPLETE, 1)
    assert "absent.jsonl" in result.stderr


@pytest.mark.parametrize("args", [
    "--record", "--top 3", "--keep-days 3", "--history -", "--min-runs 3", "--fail-on blue",
    "--rerun-disabled --fail-on red", "--rerun-disabled --history h", "--history h --top 3 a.jsonl",
    "--history h --top 3 --record", "--quarantine -", "--expect-tests - -"])
def test_an_option_that_would_be_ignored_is_wrong_usage(args):
    result = tally([case()], *args.split())
    assert (result.status, result.stdout) == (2, b"")


def test_a_closed_pipe_is_quiet():
    write("in.jsonl", stream(*(case(f"t{number}") for number in range(10_000))))
    result = shell("{ flaky-tally in.jsonl; echo $? >status; } | head -n 1")
    assert (result.stderr, Path("status").read_text()) == ("", "3\n")


@pytest.mark.parametrize("room", [resource.RLIM_INFINITY, 1000], ids=["room", "a full disk"])
def test_more_traces_than_are_held_in_memory_all_arrive(room):
    traces = {f"t{number}": f"{number} " * 4000 for number in range(700)}
    result = tally([bad(name, details=trace) for name, trace in traces.items()],
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert {name: test["details"] for name, test in by_name(result).items()} == traces


@pytest.mark.skipif(SANITIZED, reason="it takes too long")
@pytest.mark.parametrize("field", ["config", "batch", "run_id", "attempt"])
def test_one_test_in_very_many_places_is_not_quadratic(field):
    value = "&" if field in ("run_id", "attempt") else '"&"'
    line = f'{{"type":"case","name":"t","status":"failed","sha":"s","{field}":{value}}}'
    result = shell(f"seq 100000 | sed 's/.*/{line}/' | "
                   "flaky-tally --unframed --history h.db --record --format text", timeout=60)
    assert (result.status, result.text.splitlines()[-1]) == (0, "FAIL  1 test: 1 failed")
