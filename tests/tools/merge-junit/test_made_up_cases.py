"""Cases that are not what they seem: hooks, allowed failures, and tests that never ran."""

import json

import pytest

from junit_files import case, merge, pick, suite, tally

FAILURE = '<failure message="no gas">at A.java:3</failure>'
MADE_UP = [
    ('"before each" hook for "heats"', 'kiln "before each" hook for "heats"'),
    ("kiln", 'kiln "after all" hook'), ("x", "Uncaught error outside test suite"),
    ("x", " Test execution failure: could be caused by test hooks like 'afterAll'."),
    ("vitest unhandled errors", "Error: late"), ("Books Suite", "[BeforeSuite]"),
    ("shop.CartTest", "classMethod"), ("shop.CartTest", "executionError"), ("s", "s"),
    ("", "setUpClass (shop.CartTest)"), ("t.bats", "setup_file failed"),
    ("t.bats", "teardown_suite"), ("@setup-script:db", "db"),
]


def quoted(text):
    return text.replace('"', "&quot;")


def test_a_case_that_a_runner_made_up_is_synthetic_and_a_look_alike_is_not():
    alike = [("kiln", "runs the before each hook"), ("C", "testSetUpClass"), ("C", "TestMainly")]
    body = [f'<testcase classname="{quoted(c)}" name="{quoted(n)}">{FAILURE}</testcase>'
            for c, n in MADE_UP + alike]
    found = [each.get("synthetic", False) for each in merge(suite(*body)).of("case")]
    assert found == [True] * len(MADE_UP) + [False] * len(alike)


def test_vitest_names_a_failed_hook_after_its_group_or_file():
    names = ["cart > adds", "cart", "a.test.ts", "other"]
    result = merge(suite(*[case(name, FAILURE, "a.test.ts") for name in names], name="a.test.ts"))
    assert [each["name"] for each in result.of("case") if each.get("synthetic")] == names[1:3]


@pytest.mark.parametrize("skipped, status", [
    ('<skipped type="todo" message="true"/>', "skipped"),
    ('<skipped message="TEST_CASE tagged with !mayfail"/>', "skipped"),
    ('<skipped message="later"/>', "failed")])
def test_only_a_failure_that_is_marked_as_allowed_is_expected(skipped, status):
    for body in (skipped + FAILURE, FAILURE + skipped):
        result = merge(suite(case(body=body), failures=1))
        assert (pick(result.of("case"), "status"), result.status) == ([status], 0)


def test_a_flaky_attribute_forgives_only_where_the_header_counts_flakes():
    flaky = case(body=FAILURE * 2, flaky="true")
    assert pick(tally(merge(suite(flaky, flakes=1))).of("test"), "verdict", "failed") == [
        ("flaky", 2)]
    assert tally(merge(suite(flaky))).one("summary")["result"] == "fail"


def test_a_risky_test_that_also_failed_has_failed():
    risky = '<error type="PHPUnit\\Framework\\RiskyTestError"/>'
    result = merge(suite(case("a", risky), case("b", risky + FAILURE), errors=2))
    assert pick(result.of("case"), "status") == ["passed", "failed"]


def test_a_skip_that_playwright_was_told_of_is_a_finished_run():
    told = '<properties><property name="fixme" value=""/></properties><skipped/>'
    header = '<testsuites id="" name="" tests="1" failures="0" skipped="1" errors="0" time="1">'
    for body, problems in ((told, []), ("<skipped/>", ["unfinished-run"])):
        inner = suite(case(body=body, classname="a.spec.ts"), name="a.spec.ts")
        assert merge(f"{header}{inner}</testsuites>").problems() == problems


def test_a_test_whose_fixture_failed_did_not_run():
    skipped = case(body='<skipped message="Fixture dependency failed"/>', status="notrun")
    assert merge(suite(skipped)).problems() == ["unfinished-run"]


PANIC = "panic: nil map\n\ngoroutine 5 [running]:\ntesting.tRunner.func1.2({0x1})\n"


@pytest.mark.parametrize("output, problems", [
    (PANIC, ["unfinished-run"]), ("    a_test.go:4: want panic: nil map\n", [])])
def test_a_go_panic_ends_its_package(output, problems):
    events = [{"Action": "run", "Test": "TestA"},
              {"Action": "output", "Test": "TestA", "Output": output},
              {"Action": "fail", "Test": "TestA"}, {"Action": "fail"}]
    lines = "".join(json.dumps({**each, "Package": "m"}) + "\n" for each in events)
    converted = suite(case("TestA", f'<failure message="Failed">=== RUN TestA\n{output}</failure>'))
    assert merge(lines).problems() == merge(converted).problems() == problems


@pytest.mark.parametrize("numbers, problems", [
    ((1, 2, 2), ["unfinished-run"]), ((1, 2, 4), ["unfinished-run"]),
    ((3, 1, 2), []), ((0, 1, 2), []), (("", 2, ""), [])])
def test_each_number_of_a_tap_plan_comes_once(numbers, problems):
    assert merge("1..3\n" + "".join(f"ok {n} - t{n}\n" for n in numbers)).problems() == problems


def test_a_bats_test_keeps_its_name_when_it_times_out():
    result = merge("1..2\nnot ok 1 slow in 1003ms # timeout after 1s\nnot ok 2 setup_file failed\n")
    slow, hook = result.of("case")
    assert (slow["name"], slow["message"], hook["synthetic"]) == ("slow", "timeout after 1s", True)


@pytest.mark.parametrize("point, comment, status", [
    ("not ok 1 finds # TODO notes", "(in test file a.bats, line 3)", "failed"),
    ("not ok 1 obeys # skip lines", "(from function `f' in file a.bash, line 1,", "failed"),
    ("not ok 1 finds # TODO later", "  Failed (TODO) test at a.t line 3.", "skipped"),
    ("ok 1 finds # skip", "(in test file a.bats, line 3)", "skipped"),
])
def test_a_directive_in_the_title_of_a_bats_test_allows_no_failure(point, comment, status):
    assert merge(f"1..1\n{point}\n# {comment}\n").one("case")["status"] == status
