"""split-tests --history and --order risk."""

import pytest
from harness import run, write
from tallying import HISTORY, case, ci_run, record, spelled


def plan(ids, *args, shards=1):
    write(".test_durations", '{"%s": 1}' % ids[0])
    return run("split-tests", f"--shards={shards}", "--history", HISTORY, *args,
               input="\n".join(ids))


@pytest.mark.parametrize("fields, old, new", [
    ({"classname": "tests.test_a.TestX", "name": "t[1]"},
     ["tests/test_a.py::TestX::t[1]", "tests/test_a.py::TestX", "./tests/test_a.py"],
     ["tests/test_a.py::TestX::t[2]", "tests/test_a.py::t[1]", "tests/test_b.py"]),
    ({"classname": None, "file": "web/src/a.test.js", "name": "cart > adds"},
     ["src/a.test.js", "src/a.test.js::cart > adds"], ["src/b.test.js"]),
    ({"classname": "example.com/m/db", "name": "TestA"},
     ["example.com/m/db", "example.com/m/db::TestA"], ["example.com/m/web"]),
    ({"classname": "Cart", "file": "cart.cc", "name": "Adds"}, ["Cart.Adds"], ["Cart.Drops"]),
])
def test_ids_that_the_base_branch_lacks_are_marked(fields, old, new):
    record(ci_run(1, [case(**fields)]))
    shard = plan(old + new).one("shard")
    assert (shard["new_tests"], shard["tests"], "order" in shard) == (new, old + new, False)


def test_another_branch_does_not_make_a_test_old():
    record(ci_run(1, [case("a")]), ci_run(2, [case("a"), case("b")], branch="topic"))
    assert plan(["pkg.C::a", "pkg.C::b"]).one("shard")["new_tests"] == ["pkg.C::b"]
    assert "new_tests" not in plan(["pkg.C::a", "pkg.C::b"], "--base-branch=topic").one("shard")


def test_likely_failures_come_first():
    pasts = {"never": "ppppp", "long_ago": "fpppp", "flaked": "ppppk", "just": "ppppf",
             "often": "ppfff", "neither": "ppppp", "skipped_since": "ppfps"}
    record([each for name, letters in pasts.items() for each in spelled(letters, name)])
    ids = [f"pkg.C::{name}" for name in [*pasts, "new"]]
    shard = plan(ids, "--order=risk").one("shard")
    assert [each[7:] for each in shard["tests"]] == [
        "often", "just", "skipped_since", "new", "flaked", "long_ago", "never", "neither"]
    assert (plan(ids, "--order=risk", shards=3).of("shard")[0]["plan"]
            == plan(ids, shards=3).of("shard")[0]["plan"])


def test_a_unit_moves_as_a_whole():
    record(ci_run(1, [case(name, "failed" if (module, name) == ("b", "u") else "passed",
                           classname=module) for module in "ab" for name in "tu"]))
    ids = ["a.py::t", "a.py::u", "b.py::t", "b.py::u"]
    assert plan(ids, "--order=risk", "--by=file").one("shard")["tests"] == ids[2:] + ids[:2]


def test_a_history_that_cannot_tell_marks_nothing():
    for make, kind in [(lambda: None, "no-history"),
                       (lambda: record(ci_run(1, [case()])), "no-history"),
                       (lambda: write(HISTORY, "not a database" * 99), "bad-history")]:
        make()
        result = plan(["a", "b"], "--order=risk")
        assert (result.status, result.problems()) == (0, [kind])
        assert not {"new_tests", "base_branch"} & set(result.one("shard"))
    assert run("split-tests", "--shards=1", "--order=risk", input="a").status == 2
