"""What flaky-tally prints for people, and how it groups failures by cause."""

import pytest
from harness import run, write
from tallying import case, ci_run, flake, problem, spelled, tally


def bad(name="t", **fields):
    return case(name, "failed", **fields)


def text(records, *args):
    return tally(records, "--format", "text", *args).text


def test_missing_evidence_comes_first_and_the_result_last():
    assert text([
        problem("odd-thing"), problem("missing-shard", "error"), case("fine", seconds=61),
        *flake("a", message="timed out"), *flake("a"), case("a"), case("lazy", "skipped"),
        bad("b", message="1 != 2\nsecond line", file="t.py", line=7, config="mac"),
        case("c", "crashed", details="Traceback (most recent call last):\n  ...\nOSError: gone"),
    ]) == """\
Missing evidence (1)
  a missing-shard

Failures (2)
  OSError: gone
    pkg.C::c  crashed
  1 != 2
    pkg.C::b  t.py:7  mac

Flaky tests (1)
  pkg.C::a  failed 2 of 5 tries
    timed out
    Tries: failed, failed, passed, passed, passed

Warnings (1)
  a odd-thing

2 of 5 tests failed, and evidence is missing
Fix the 2 failures.
Find out why evidence is missing, then run those jobs again.
FAIL, INCOMPLETE  5 tests in 1m01s: 1 crashed, 1 failed, 1 flaky, 1 passed, 1 skipped
"""


def test_a_good_run_is_one_line():
    assert text([case()]) == "PASS  1 test: 1 passed\n"


def test_the_past_and_the_quarantine_are_told():
    past = (spelled("pppppf", "broken") + spelled("pkpppp", "known") + spelled("kppppp", "cured")
            + spelled("pppppp", "gone"))
    now = [bad("broken"), bad("known"), bad("young"), bad("other"), case("cured")]
    write("q.txt", "pkg.C::other https://example.com/7\npkg.C::cured\n")
    assert text(past + ci_run(100, now, branch="topic"), "--quarantine", "q.txt") == """\
New failures (1)
  No message
    pkg.C::young

Known flakes that failed (1)
  pkg.C::known  flaky in 1 of 7 runs

Already failing on the base branch (1)
  pkg.C::broken  since sha6

Quarantined tests (1)
  pkg.C::other  https://example.com/7

Ready to re-enable (1)
  pkg.C::cured

Added since the base branch (1)
  pkg.C::young

Removed since the base branch (1)
  pkg.C::gone

3 of 5 tests failed
Fix the new failure.
1 failure is a known flake, so running it again may pass.
1 failure is already on the base branch and needs a fix there.
1 failure is quarantined and does not count.
FAIL  5 tests: 4 failed, 1 passed (1 quarantined)
"""


@pytest.mark.parametrize("cases, flags, hints", [
    ([bad(config="a"), case(config="b")], [], ["--repeats"]),
    ([bad(batch="a.1"), case(batch="a.1")], [], ["--retries"]),
    ([bad(batch="a.1"), case(batch="b.1")], [], ["--repeats"]),
    ([bad(batch="a.1"), case(batch="b.1")], ["--retries"], []),
    ([bad("u"), *flake()], [], []),
])
def test_a_flag_is_suggested_where_it_would_matter(cases, flags, hints):
    shown = text(cases, *flags)
    assert [flag for flag in ("--repeats", "--retries") if flag in shown] == hints


def test_400_failures_read_as_3_causes():
    messages = ["no answer from 10.0.0.{0}:80{0} after {0}.5 s", "<Pool at 0x7f{0:04x}> is closed",
                "cannot open '/tmp/pytest-{0}/x{0:x}/db'", "<Pool at 0x{0:x}> is closed"]
    shown = text([bad(f"t{number}", message=messages[number % 4].format(number))
                  for number in range(400)]).splitlines()
    assert "Fix the 400 failures, which seem to have 3 causes." in shown and len(shown) < 30
    assert [line for line in shown if "more" in line] == [
        f"    and {count} more" for count in (195, 95, 95)]


def python_trace(outer, inner):
    return f'Traceback (most recent call last):\n  File "{outer}"\n  File "{inner}", line 2\nE'


def java_trace(inner, outer):
    return f"E\n\tat org.junit.Assert.fail(Assert.java:8)\n\tat {inner}(A.java:1)\n\tat {outer}()"


def go_log(name, text):
    return f"=== RUN   {name}\n=== PAUSE {name}\n    {text}\n--- FAIL: {name} (0.00s)"


def by_testify(error):
    return f"a_test.go:9: \n\tError Trace:\ta_test.go:9\n\t\tb.go:3\n\tError:      \t{error}"


def between_logs(*lines):
    lines = ["starting; expect delays", *lines, "server stopped"]
    log = "\n    ".join(f"a_test.go:{9 + n}: {line}" for n, line in enumerate(lines))
    return log.splitlines()[0], log


SIGNATURES = {
    "Go's errors between logs":
        (between_logs("greeting is misspelt"), between_logs("database is corrupt"), False),
    "Go's long errors between logs": (between_logs("Get of the key = a, want b"),
                                      between_logs("Get of the key = a, want c"), False),
    "Go's panics after logs": (("a_test.go:9: go", "a_test.go:9: go\npanic: nil map"),
                               ("a_test.go:9: go", "a_test.go:9: go\npanic: closed"), False),
    "Go's logs that repeat or name things":
        (between_logs("try 1", "made the pod web-qz", "no route"),
         between_logs("try 1", "try 2", "made the pod web-kw", "no route"), True),
    "addresses that pytest cut": (("assert <a.B...x7f2be44c7e90> == <a.B obj...beef>", None),
                                  ("assert <a.B...x7fa99ec5c0b0> == <a.B obj...4c10>", None), True),
    "Go's panics": (("Failed", go_log("TestA", "panic: nil map")),
                    ("Failed", go_log("TestB", "panic: closed channel")), False),
    "Go's equal logs": (("Failed", go_log("TestA/x", "db_test.go:7: port 81 is shut")),
                        ("Failed", go_log("TestB/y", "db_test.go:7: port 93 is shut")), True),
    "testify's errors": (("Failed", go_log("TestA", by_testify("Should be true"))),
                         ("Failed", go_log("TestB", by_testify("Not equal:"))), False),
    "numbers": (("got -1.5e-07", None), ("got 3", None), True),
    "exit statuses": (("exit status 1", None), ("exit status 137", None), False),
    "signals": (("killed by signal 9.", None), ("killed by signal 11.", None), False),
    "HTTP statuses": (("HTTP Error 503", None), ("HTTP Error 404", None), False),
    "statuses of a busy server": (("status: 502", None), ("status: 429", None), True),
    "a number beside a status": (("user 7: status 404", None), ("user 41: status 404", None), True),
    "a time after a status": (("no status: 250 ms", None), ("no status: 31 ms", None), True),
    "an address after HTTP": (("http 10.0.0.1", None), ("http 127.0.0.1", None), True),
    "counts that look like statuses":
        (("assert 404 < 200", "> assert n < 200"), ("assert 417 < 200", "> assert n < 200"), True),
    "times": (("late by 950ms.", None), ("late by 1m2.5s.", None), True),
    "a word that opens like a unit": (("3 sheep", None), ("3 heep", None), False),
    "dates": (("on Fri Dec 25 10:00:01", None), ("on Sat Jan 2 09:15", None), True),
    "IPv6": (("refused: ::1:5432", None), ("refused: 127.0.0.1:81", None), True),
    "C++'s names": (("in Face::add", None), ("in Bead::add", None), False),
    "numbers in a word": (("worker3 died", None), ("worker12 died", None), True),
    "UUIDs": (("no 0d6f2c1e-aaaa-4bcd-9e2f-5a6b7c8d9e0f", None),
              ("no 77aa2c1e-12fe-4000-8abc-ffffffffffff", None), True),
    "Windows' temporary paths": ((r"no C:\Temp\abc\f", None), (r"no C:\Temp\xyz\g", None), True),
    "the test's own name": (("a timed out", None), ("b timed out", None), True),
    "words": (("KeyError: 'face'", None), ("KeyError: 'bead'", None), False),
    "Python's callers":
        (("E", python_trace("p.py", "db.py")), ("E", python_trace("q.py", "db.py")), True),
    "Python's top frame":
        (("E", python_trace("p.py", "x.py")), ("E", python_trace("p.py", "y.py")), False),
    "pytest's top frame": (("E", "C:\\x.py:3: E"), ("E", "C:\\y.py:3: E"), False),
    "Java's callers":
        (("E", java_trace("Db.get", "P.p")), ("E", java_trace("Db.get", "Q.q")), True),
    "Java's top frame": (("E", java_trace("X.x", "P.p")), ("E", java_trace("Y.y", "P.p")), False),
}


@pytest.mark.parametrize("first, second, same", SIGNATURES.values(), ids=SIGNATURES)
def test_signature(first, second, same):
    result = tally([bad(name, message=message, details=details)
                    for name, (message, details) in zip("ab", (first, second))])
    assert len({test["signature"] for test in result.of("test")}) == (1 if same else 2)


def test_a_signature_is_the_same_in_every_release():
    """People and programs keep signatures, so this one was taken from the first release."""
    test = tally([bad(message="no answer from 10.0.0.1", details="db.py:3: OSError")]).one("test")
    assert test["signature"] == "12d9f82ba5842c12"


@pytest.mark.parametrize("details", [None, "=== RUN   TestA\n--- FAIL: TestA (0.00s)"])
def test_failures_that_say_nothing_are_not_one_cause(details):
    cases = [bad(name, message="Failed", details=details) for name in "ab"]
    assert [test.get("signature") for test in tally(cases).of("test")] == [None, None]
    assert text(cases).startswith("Failures (2)\n  Failed\n    pkg.C::a\n")


def test_of_a_go_log_the_line_that_reads_like_an_error_is_shown():
    log = "a_test.go:7: starting\n    a_test.go:8: got 1, want 2\n    a_test.go:9: stopped"
    assert "  a_test.go:8: got 1, want 2\n    pkg.C::t" in text(
        [bad(message="a_test.go:7: starting", details=log)])


def test_a_message_that_says_nothing_gives_way_to_the_log():
    cases = [bad(message="Failed", details=go_log("TestA", "a_test.go:7: no route"))]
    assert "  a_test.go:7: no route\n    pkg.C::t\n" in text(cases)
    judged = tally(cases).stdout
    assert run("publish-report", input=judged).text == text(cases)
    assert "#### `a_test.go:7: no route`" in run("publish-report", "--summary", "-",
                                                 input=judged).text


def test_missing_evidence_is_no_pass():
    assert text([case(), problem("cut-stream", "error")]).endswith("INCOMPLETE  1 test: 1 passed\n")
