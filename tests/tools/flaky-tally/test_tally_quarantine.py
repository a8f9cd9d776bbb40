"""flaky-tally --quarantine."""

import json
import time
from fnmatch import fnmatchcase

import pytest
from harness import write
from hypothesis import given
from hypothesis import strategies as st
from tallying import case, ci_run, flake, judge, pick, problem, record, spelled, tally

LINK = "https://example.com/issues/7#top"


def bad(name="t", **fields):
    return case(name, "failed", **fields)


def under(listing, records, *args):
    return tally(records, "--quarantine", write("q.txt", listing), *args)


def test_a_quarantined_test_is_shown_but_is_not_red():
    result = under(f"pkg.C::t {LINK}\npkg.C::u\npkg.C::v\n", [bad(), *flake("u"), case("v")],
                   "--fail-on=red", "--fail-on=flaky", "--fail-on=new")
    assert [pick(test, "verdict", "red", "quarantined", "link", "cause")
            for test in result.of("test")] == [("failed", False, True, LINK, None),
                                               ("flaky", False, True, None, None),
                                               ("passed", False, None, None, None)]
    assert pick(result.one("summary"), "result", "failed", "red", "quarantined") == (
        "pass", 1, 0, 1)
    assert (result.status, result.problems()) == (0, [])


PYTEST = {"classname": "tests.test_a.TestX"}
ENTRIES = [
    ("pkg.C::t", bad(), True),
    ("pkg.C::t", bad("t2"), False),
    ("pkg.c::t", bad(), False),
    ("pkg.*", bad(), True),
    ("*::t?", bad("té"), True),
    ("*::t?", bad(), False),
    ("pkg.C::t[ab]", bad("t[ab]"), True),
    ("pkg.C::t[ab]*", bad("ta"), False),
    ("pkg.C::adds two numbers  # why", bad("adds two numbers"), True),
    ("pkg.C::issue #12", bad("issue #12"), True),
    ("pkg.C::t[on 2020-01-01 ] until=2999-01-01", bad("t[on 2020-01-01 ]"), True),
    (r'"pkg.C::sets config=\"x\"" ' + LINK, bad('sets config="x"'), True),
    ("tests/test_a.py::TestX::t[a/b]", bad("t[a/b]", **PYTEST), True),
    ("tests/test_a.py::*", bad(**PYTEST), True),
    ("tests/test_a.py::*", bad(classname="tests.test_ab"), False),
    ("tests/*", bad(**PYTEST), True),
    ("Bare::t", bad(classname="Bare", file="a.py"), True),
    ("src/a.py::t", bad(classname="prefix.a", node_id="src/a.py::t"), True),
    ("pkg.C::t config=mac*", bad(config="macos"), True),
    ("pkg.C::t config=mac*", bad(config="linux"), False),
    ('pkg.C::t\tconfig=mac config="linux arm"', bad(config="linux arm"), True),
]


@pytest.mark.parametrize("entry, execution, covered", ENTRIES)
def test_entry(entry, execution, covered):
    result = under(entry, [execution])
    assert result.one("test")["red"] != covered
    assert result.problems() == ([] if covered else ["quarantine-unmatched"])


def test_every_red_configuration_must_be_covered():
    cases = [bad(config="mac"), bad(config="win"), *flake(config="linux")]
    assert under("pkg.C::t config=mac", cases).one("test")["red"]
    assert not under("pkg.C::t config=mac\npkg.* config=win", cases).one("test")["red"]


@pytest.mark.parametrize("encoding, newline", [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"),
                                               ("cp1252", "\r")])
def test_a_file_is_read_however_it_was_saved(encoding, newline):
    text = newline.join(["# known", "", "  pkg.C::té  ", "pkg.C::u"])
    assert under(text.encode(encoding), [bad("té"), bad("u")]).one("summary")["quarantined"] == 2


@pytest.mark.parametrize("key", ["until=", "expires=", ""])
def test_an_expired_entry_warns_and_no_longer_applies(key):
    result = under(f"pkg.C::a {key}2020-02-29 {LINK}\npkg.C::b {key}2999-01-01",
                   [bad("a"), bad("b")])
    assert [test["red"] for test in result.of("test")] == [True, False]
    assert pick(result.one("problem"), "level", "kind", "url") == (
        "warning", "quarantine-expired", LINK)
    assert "q.txt: line 1: pkg.C::a expired on 2020-02-29" in result.stderr


def test_an_entry_holds_through_its_last_day():
    today = time.strftime("%Y-%m-%d", time.gmtime(time.time() + 120))
    assert under(f"pkg.C::t until={today}", [bad()]).problems() == []


@pytest.mark.parametrize("line, said", [
    ("pkg.C::t until=01/02/2999", "YYYY-MM-DD"), ("pkg.C::t 2999-02-30", "YYYY-MM-DD"),
    ("pkg.C::t config=", "no value"), ('"pkg.C::t', "not closed"), ('""', "empty"),
    ("pkg.C::t config=* owner=me", "'owner=me' is none of"), ("*" * 9000, "longer than"),
], ids=lambda value: value[:30])
def test_a_bad_line_is_an_error_and_the_others_hold(line, said):
    result = under(f"pkg.C::u\n{line}\n", [bad(), bad("u")])
    assert [test["red"] for test in result.of("test")] == [True, False]
    assert (result.status, result.problems()) == (3, ["bad-quarantine"])
    assert "q.txt: line 2: " in result.stderr and said in result.stderr


@pytest.mark.parametrize("make, said", [
    (lambda: "absent", "No such file"),
    (lambda: write("q", '{"a": '), "line 1"),
    (lambda: write("q", "*\n" * 10_001), "more than 10000 globs"),
    (lambda: write("q", "pkg.C::t\n" * 2_000_000), "16"),
], ids=["absent", "cut JSON", "globs", "bytes"])
def test_a_file_that_cannot_be_read_quarantines_nothing(make, said):
    result = tally([bad()], "--quarantine", make())
    assert (result.status, result.problems()) == (3, ["bad-quarantine"])
    assert result.one("test")["red"] and said in result.stderr


def test_many_entries_and_many_tests_are_not_compared_pair_by_pair():
    listing = "".join(f"pkg.C::t{number}\n" for number in range(200_000))
    result = under(listing, [bad(f"t{number}") for number in range(20_000)], "--format", "text")
    assert "(20000 quarantined)" in result.text
    assert "179900 more entries match no test" in result.stderr


def test_as_many_globs_as_are_allowed_find_their_tests():
    listing = "".join(f"*::t{number}[*\n" for number in range(0, 20_000, 2))
    result = under(listing, [bad(f"t{number}[x]") for number in range(20_000)], "--format", "text")
    assert result.stderr == "" and "(10000 quarantined)" in result.text


WORDS = st.lists(st.sampled_from(["a", "b", "é", "abab"]), min_size=1, max_size=5).map("".join)
GLOBS = st.lists(WORDS | st.sampled_from("**?"), min_size=1, max_size=3).map("".join)


@given(st.lists(GLOBS, max_size=6), st.sets(WORDS, min_size=10))
def test_globs_match_as_fnmatch_does(globs, names):
    result = under("\n".join(globs), [bad(name, classname=None) for name in names])
    assert {test["name"] for test in result.of("test") if not test["red"]} == {
        name for name in names if any(fnmatchcase(name, glob) for glob in globs)}


def torch(name="test_a", classname="TestX", config="linux-x64"):
    return bad(name, classname=classname, file="test_x.py", config=config)


DISABLED = [
    ([], torch(), True),
    ([], torch("test_ab"), False),
    ([], torch(classname="TestY"), False),
    ([], torch("test_a_cuda_float32", "TestXCUDA"), True),
    ([], torch(classname="test.test_x.TestX"), True),
    (["rocm", "Linux"], torch(), True),
    (["macos"], torch(config="mac-arm64"), True),
    (["win"], torch(config="win2022"), True),
    (["win"], torch(config="darwin"), False),
    (["unheard-of"], torch(), True),
]


@pytest.mark.parametrize("platforms, execution, covered", DISABLED)
@pytest.mark.parametrize("number", [["7"], []], ids=["condensed", "the runner's"])
def test_pytorchs_disabled_tests(number, platforms, execution, covered):
    listing = json.dumps({"test_a (__main__.TestX)": [*number, LINK, platforms]}, indent=2)
    assert pick(under(listing, [execution]).one("test"), "red", "link") == (
        (False, LINK) if covered else (True, None))


def test_a_bad_key_in_pytorchs_file_is_named():
    result = under(json.dumps({"test_b": [LINK, []], "test_a (TestX)": [LINK, []]}), [torch()])
    assert (result.problems("error"), result.one("test")["red"]) == (["bad-quarantine"], False)
    assert '"test_b"' in result.stderr


def test_a_quarantined_failure_explains_only_its_own_job():
    job = problem("job-failed")
    assert under("pkg.*", [bad(), job]).status == 0
    assert under("pkg.*", [bad(), job, job]).problems("error") == ["job-failed"] * 2


def releases(listing, past, now):
    record(past)
    result = judge(ci_run(100, now), "--quarantine", write("q.txt", listing))
    return [pick(each, "entry", "green_runs", "flake_rate") for each in result.of("release")]


@pytest.mark.parametrize("letters, green_runs, rate", [
    # Three quarters to the power of 10 is 0.056, and of 11 is 0.042.
    ("pppk" + "p" * 9, None, None), ("pppk" + "p" * 10, 11, 0.25),
    ("pppk" + "ps" * 9, None, None), ("pfpk" + "p" * 4, 5, 0.5),
    ("k", None, None), ("p" * 50, None, None),
])
def test_an_entry_can_go_once_its_flake_would_have_shown(letters, green_runs, rate):
    assert releases("pkg.C::t", spelled(letters), [case()]) == (
        [("pkg.C::t", green_runs, rate)] if green_runs else [])


def test_a_glob_can_go_only_when_all_its_tests_can():
    past = spelled("pk" + "p" * 9, "t1") + spelled("p" * 10 + "k", "t2")
    assert releases("pkg.C::t?\n*1\n", past, [case("t1"), case("t2")]) == [("*1", 10, 0.5)]


def test_an_entry_with_signatures_excuses_only_those_failures():
    slow, lost = ({"message": text} for text in ("timed out", "reset"))
    first, second = (tally([bad(**each)]).one("test")["signature"] for each in (slow, lost))
    listing = f"pkg.C::t signature={first}\npkg.* signature={second} signature=crash-none\n"
    for records, red in [
        ([bad(**slow)], False),
        ([bad(retried=True, **slow), bad(**lost)], False),
        ([case(status="crashed")], False),
        ([bad(message="other", attempt=1, superseded=True), bad(attempt=2, **slow)], False),
        ([bad(message="other")], True),
        ([bad()], True),
        ([case(status="crashed", **slow)], True),
        ([bad(retried=True, message="other"), bad(**slow)], True),
        ([bad(config="a", **slow), bad(config="b", message="other")], True),
    ]:
        assert under(listing, records).one("test")["red"] == red, records


def test_what_only_looks_like_a_signature_or_a_glob():
    assert not under("pkg.C::t signature=RSA", [bad("t signature=RSA")]).one("test")["red"]
    assert "bad-quarantine" in under('"pkg.C::t" signature=RSA', [bad()]).problems()
    tests = under('"pkg.C::t*" exact', [bad("t*"), bad("tu")]).of("test")
    assert [test["red"] for test in tests] == [False, True]


def test_the_issues_hold_beside_a_file_of_any_form_and_are_not_reviewed():
    issues = ["--quarantine-issues", write("issues.txt", "pkg.C::u\npkg.C::absent\n")]
    result = under('{"t (__main__.C)": ["", []]}', [bad(), bad("u"), bad("v")], *issues)
    assert ([test["red"] for test in result.of("test")], result.problems()) == (
        [False, False, True], [])
    result = under("{", [bad("u")], *issues)
    assert (result.one("test")["red"], result.problems()) == (False, ["bad-quarantine"])
