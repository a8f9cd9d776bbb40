"""A failure is excused only by a past that is like it."""

import random
import re

import pytest
from harness import run
from tallying import case, ci_run, judge, pick, record, tally

TIMEOUT, TYPE_ERROR = "timed out after 31 s", "TypeError: total() takes no arguments"


def bad(message=TIMEOUT, status="failed", name="t", **fields):
    return case(name, status, message=message, **fields)


def flaked(message=TIMEOUT, status="failed", name="t", **fields):
    return [bad(message, status, name, retried=True, **fields), case(name, **fields)]


def past(cases, run_id=1, **origin):
    return ci_run(run_id, cases, past=True, **{"started": "2026-01-01T00:00:00Z", **origin})


def now(cases, started="2026-01-02T00:00:00Z"):
    return ci_run(9000, cases, branch="topic", started=started)


def green(count, config=None, **origin):
    return [each for run_id in range(2, 2 + count)
            for each in past([case(config=config)], run_id, **origin)]


def crowd(wrong, fine, **fields):
    """Beside the test itself."""
    return ([each for number in range(wrong) for each in flaked(name=f"w{number}", **fields)]
            + [case(f"f{number}", **fields) for number in range(fine)])


KNOWN, BROKEN = ("known-flaky", None), ("broken-on-base", None)


def not_a_flake(reason):
    return "new", f"known to flake, but {reason}"


def not_on_base(reason):
    return "new", f"fails on the base branch, but {reason}"


OTHER_ERROR = f'with "{TIMEOUT}"; this is "{TYPE_ERROR}"'
LONG_AGO = not_a_flake("not within its last 100 runs and 30 days")
OUTAGE = not_a_flake("only in an outage, when most tests went wrong")
CRASH = 'the crash "SIGSEGV"'
STATUS = "t.py:3: E\n>   assert reply.status_code == 200"

EXCUSES = {
    "the same flake": (past(flaked()), now([bad("timed out after 900ms")]), KNOWN),
    "another error": (past(flaked()), now([bad(TYPE_ERROR)]), not_a_flake(OTHER_ERROR)),
    "another error, hidden by the flake on the last try":
        (past(flaked()), now([bad(TYPE_ERROR, retried=True), bad()]), not_a_flake(OTHER_ERROR)),
    "a test that only its own branch ever had":
        (past([case("other")]) + past(flaked(), 2, branch="topic"), now([bad()]),
         ("new", "it is flaky, but the base branch lacks it")),
    "a test that the base's latest run left out":
        (past(flaked()) + past([case("other")], 2), now([bad()]), KNOWN),
    "the older of two flakes": (past(flaked()) + past(flaked("reset"), 2), now([bad()]), KNOWN),
    "an error that was a failure, not a flake":
        (past([bad(TYPE_ERROR)], branch="b") + past(flaked(), 2), now([bad(TYPE_ERROR)]),
         not_a_flake(OTHER_ERROR)),
    "the same words from other code":
        (past(flaked(details="db.py:3: E")), now([bad(details="cart.py:3: E")]),
         not_a_flake(f'with "{TIMEOUT}" from another place in the code')),
    "another status of a busy server":
        (past(flaked("assert 503 == 200", details=STATUS)),
         now([bad("assert 504 == 200", details=STATUS)]), KNOWN),
    "another status":
        (past(flaked("assert 503 == 200", details=STATUS)),
         now([bad("assert 404 == 200", details=STATUS)]),
         not_a_flake('with "assert 503 == 200"; this is "assert 404 == 200"')),
    "another exit status than the base's":
        (past([bad("exit status 1")]), now([bad("exit status 2")]),
         not_on_base('with "exit status 1"; this is "exit status 2"')),
    "the same code on another line":
        (past(flaked(details="db.py:3: E")), now([bad(details="db.py:41: E")]), KNOWN),
    "a flake without a message": (past(flaked(None)), now([bad(TYPE_ERROR)]), KNOWN),
    "a failure without a message": (past(flaked()), now([bad(None)]), not_a_flake(
        f'with "{TIMEOUT}"; this is a failure with no message')),
    "a crash after a failure": (past(flaked(None)), now([bad("SIGSEGV", "crashed")]),
                                not_a_flake(f"with another failure; this is {CRASH}")),
    "a failure after a crash": (past(flaked("SIGSEGV", "crashed")), now([bad("SIGSEGV")]),
                                not_a_flake(f'with {CRASH}; this is "SIGSEGV"')),
    "the same crash": (past(flaked("SIGSEGV", "crashed")), now([bad("SIGSEGV", "crashed")]), KNOWN),
    "another platform": (past([*flaked(config="linux"), case(config="mac")]),
                         now([bad(config="linux"), bad(config="mac")]), not_a_flake("not in mac")),
    "each platform's own error":
        (past([*flaked(config="linux"), *flaked(TYPE_ERROR, config="mac")]),
         now([bad(TYPE_ERROR, config="linux")]), not_a_flake(OTHER_ERROR)),
    "a flake here while it failed elsewhere":
        (past([*flaked(config="linux"), bad(config="mac")], branch="b"),
         now([bad(config="linux")]), KNOWN),
    "99 runs since": (past(flaked()) + green(99), now([bad()]), KNOWN),
    "100 runs since": (past(flaked()) + green(100), now([bad()]), LONG_AGO),
    "100 runs of another platform": (past(flaked()) + green(100, "mac"), now([bad()]), KNOWN),
    "100 runs of a fork": (past(flaked()) + green(100, fork=True), now([bad()]), KNOWN),
    "30 days since": (past(flaked()), now([bad()], "2026-01-31T00:00:00Z"), KNOWN),
    "31 days since": (past(flaked()), now([bad()], "2026-02-01T00:00:00Z"), LONG_AGO),
    "a comment's run": (past(flaked(), event="issue_comment"), now([bad()]), ("new", None)),
    "11 of 20 went wrong": (past(flaked() + crowd(10, 9)), now([bad()]), OUTAGE),
    "10 of 20 went wrong": (past(flaked() + crowd(9, 10)), now([bad()]), KNOWN),
    "19 of 19 went wrong": (past(flaked() + crowd(18, 0)), now([bad()]), KNOWN),
    "an outage of another platform":
        (past(flaked() + crowd(20, 0, config="mac")), now([bad()]), OUTAGE),
    "a flake apart from the outage":
        (past(flaked()) + past(flaked() + crowd(30, 0), 2), now([bad()]), KNOWN),
    "two attempts": (past(flaked()), now([bad(superseded=True), bad(attempt=2)]),
                     not_a_flake("it failed in two attempts of this run and passed in none")),
    "two tries of one attempt": (past(flaked()), now([bad(retried=True), bad()]), KNOWN),
    "two attempts and a pass":
        (past(flaked()), now([*flaked(superseded=True), bad(attempt=2)]), KNOWN),
    "as on the base": (past([bad()]), now([bad("timed out after 2.5s")]), BROKEN),
    "as on the base, in two attempts":
        (past([bad()]), now([bad("no runner", superseded=True), bad(attempt=2)]), BROKEN),
    "unlike the base": (past([bad()]), now([bad(TYPE_ERROR)]), not_on_base(OTHER_ERROR)),
    "as on the base before": (past([bad(TYPE_ERROR)]) + past([bad()], 2), now([bad(TYPE_ERROR)]),
                              not_on_base(OTHER_ERROR)),
    "a crash where the base fails": (past([bad()]), now([bad("SIGSEGV", "crashed")]),
                                     not_on_base(f'with "{TIMEOUT}"; this is {CRASH}')),
    "where the base passes": (past([bad(config="mac"), case(config="linux")]),
                              now([bad(config="linux")]), not_on_base("not in linux")),
    "unlike the base, on a new platform":
        (past([bad(config="mac")]), now([bad(TYPE_ERROR, config="bsd")]), not_on_base(OTHER_ERROR)),
    "its flake, where the base is broken":
        (past(flaked()) + past([bad(TYPE_ERROR)], 2), now([bad()]), KNOWN),
}


@pytest.mark.parametrize("earlier, judged, expected", EXCUSES.values(), ids=EXCUSES)
def test_excuse(earlier, judged, expected):
    record(earlier)
    for result in (judge(judged, "--fail-on", "new"), tally(earlier + judged, "--fail-on", "new")):
        assert pick(result.one("test"), "cause", "refusal") == expected
        assert result.status == int(expected[0] == "new")


def test_an_attempt_that_only_the_history_has_counts():
    record(past(flaked()), now([bad()]))
    assert "two attempts" in judge(now([bad(attempt=2)])).one("test")["refusal"]


def test_every_report_says_why_an_excuse_was_refused():
    judged = tally(past(flaked()) + now([bad(TYPE_ERROR)])).stdout
    shown = run("publish-report", "--summary", "summary.md", "--html", "page.html", input=judged,
                env={"GITHUB_ACTIONS": "true"}).text
    said = not_a_flake(OTHER_ERROR)[1]
    assert f"New: {said}\n" in shown and f"It is new: {said}." in shown
    with open("summary.md") as summary:
        assert f"New: `{said}`" in summary.read()


FLAKES = [
    lambda r: f"connect ECONNREFUSED {r.choice(['127.0.0.1', '::1'])}:{r.randrange(1024, 65536)}",
    lambda r: "timed out after " + r.choice([f"{r.randrange(999)}ms", f"{r.random() * 9:.2f}s",
                                             f"1m{r.randrange(60)}s", "1 second", "30 seconds"]),
    lambda r: f"<Pool at 0x{r.getrandbits(48):x}> is closed",
    lambda r: f"cannot open '/tmp/pytest-{r.randrange(99)}/{r.getrandbits(40):x}/db'",
    lambda r: f"stale element com.shop.Row@{r.getrandbits(r.choice([8, 31])):x}",
    lambda r: (f"token expired at {r.choice(['Mon', 'Sat'])}, {r.randrange(1, 29)} "
               f"{r.choice(['Jan', 'Dec'])} 2026 {r.randrange(24):02}:{r.randrange(60):02}:00 GMT"),
    lambda r: f"no route to [fe80::{r.getrandbits(16):x}]:{r.randrange(1024, 65536)}",
]


@pytest.mark.slow
def test_200_flaky_tests_are_recognised_and_their_regressions_are_not():
    """Each flake fails its job, which is run again. The first 20 runs are for learning."""
    dice = random.Random(13)
    rates = [dice.uniform(0.03, 0.2) for _ in range(200)]
    causes, regressions, rerun = [], [], []

    def failing(number, other=0):
        return bad(FLAKES[(number + other) % len(FLAKES)](dice), name=f"t{number}")

    for run_id in range(1, 121):
        cases = [failing(number) if dice.random() < rate else case(f"t{number}")
                 for number, rate in enumerate(rates)]
        tests = judge(rerun + ci_run(run_id, cases), "--record").of("test")
        causes += [test["cause"] for test in tests if test["red"] and run_id > 20]
        rerun = ci_run(run_id, [case(each["name"]) for each in cases], attempt=2, past=True)
        if run_id % 20 == 0:
            # Each test gets an error with which other tests flake.
            planted = [failing(number, run_id // 20) for number in range(200)]
            regressions += [test["cause"] for test in
                            judge(rerun + ci_run(9000, planted, branch="topic")).of("test")]
    assert len(causes) > 2000 and causes.count("known-flaky") >= 0.95 * len(causes)
    assert regressions == ["new"] * 1200


JEST = "Error: expect(received).toBe(expected) // Object.is equality"
GOOGLETEST = "Running main() from gtest_main.cc\n[ RUN      ] Db.Load\n"

# The fields of a failure in which WHAT tells one assertion from another and N varies by chance.
SAME_FIRST_LINE = {
    "Jest": dict(message=JEST, details=f'{JEST}\n\nExpected: "WHAT"\nReceived: N\n at a.js:N:3'),
    "Jest's diff": dict(message=JEST, details=f"{JEST}\n\n- Expected  - 1\n+ Received  + 1\n\n"
                        '  Object {\n-   "WHAT": 1,\n+   "id": N,\n  }\n    at a.js:N:3'),
    "Playwright": dict(message="expect(locator).toBeVisible() failed", details=(
        "a.spec.js:2:1 › t\n\n  Error: expect(locator).toBeVisible() failed\n\n"
        "  Locator: getByText('WHAT')\n  Expected: visible\n\n  Call log:\n  - CHATTER")),
    "node:test": dict(message="Expected values to be strictly equal:\n\nN !== 'WHAT'"),
    "AssertJ": dict(message="Expecting actual:\n  N\nto be equal to:\n  WHAT"),
    "Bats": dict(message="(in test file a.bats, line N)",
                 details="(in test file a.bats, line N)\n  `grep WHAT log' failed\nCHATTER"),
    "pytest": dict(message="assert N == 3", details=(
        "    def test_t():\n>       assert len(WHAT) == 3\nE       assert N == 3\n\nt.py:N: E")),
    "a script under CTest": dict(message="starting", details="starting\nCHATTER\nno WHAT in N",
                                 details_are_output=True),
    "GoogleTest under CTest": dict(message=GOOGLETEST.splitlines()[0], details=(
        f"{GOOGLETEST}CHATTER\na.cc:N: Failure\nExpected equality of these values:\n  WHAT\n"
        "    Which is: N\n  3\n[  FAILED  ] Db.Load (N ms)\n 1 FAILED TEST"),
        details_are_output=True),
}


@pytest.mark.parametrize("fields", SAME_FIRST_LINE.values(), ids=SAME_FIRST_LINE)
@pytest.mark.parametrize("what, cause", [("rows", "known-flaky"), ("prices", "new")])
def test_assertions_that_share_their_first_line_are_told_apart(fields, what, cause):
    def filled(what, number, chatter):
        words = {"WHAT": what, "N": number, "CHATTER": chatter}
        return {key: re.sub(r"\b(WHAT|N|CHATTER)\b", lambda found: words[found[0]], value)
                if isinstance(value, str) else value for key, value in fields.items()}

    result = tally(past(flaked(**filled("rows", "7", "warm")))
                   + now([bad(**filled(what, "41", "cold"))]))
    assert result.one("test")["cause"] == cause


CHAI, TO_BE = "expected 'a' to be 'b'", "expect(received).toBe(expected)"
BOTH = "\n\nExpected: b\nReceived: a\n\n"


@pytest.mark.parametrize("in_json, in_junit", [
    ((f"AssertionError: {CHAI}", f"AssertionError: {CHAI}\n    at pay (/w/src/FILE:2:9)"),
     (CHAI, f"AssertionError: {CHAI}{BOTH} ❯ pay src/FILE:2:9\n ❯ a.test.js:7:1")),
    ((f"Error: {TO_BE}{BOTH}", f"Error: {TO_BE}{BOTH}> 2 | check()\n    at /w/FILE:2:9"),
     (TO_BE, f"[desk] › t\n\n    Error: {TO_BE}{BOTH}    > 2 | check()\n      at /w/FILE:2:9")),
], ids=["Vitest", "Playwright"])
@pytest.mark.parametrize("file, cause", [("cart.js", "known-flaky"), ("db.js", "new")])
def test_a_flake_in_a_runners_json_is_known_again_in_its_junit(in_json, in_junit, file, cause):
    result = tally(past(flaked(in_json[0], details=in_json[1].replace("FILE", "cart.js")))
                   + now([bad(in_junit[0], details=in_junit[1].replace("FILE", file))]))
    assert result.one("test")["cause"] == cause
