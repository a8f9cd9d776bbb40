"""slow-tally --save-durations."""

import json
import os
import re
from pathlib import Path

import pytest

from harness import run, shell, write
from timing import (AWKWARD_SUITE, AWKWARD_TESTS, case, node_ids, problem, pytest_output, saved,
                    slow_tally, write_suite)

FILE = ".test_durations"


def save(records, *args, **options):
    return slow_tally(records, "--save-durations", FILE, *args, **options)


@pytest.mark.parametrize("pytest_args", [[], ["-o", "junit_family=xunit1", "--junit-prefix=a.b"]],
                         ids=["default", "files and a prefix"])
def test_real_reports_give_the_ids_that_pytest_collects(pytest_args):
    write_suite(AWKWARD_SUITE)
    listing = write("ids", pytest_output("--collect-only", "-q"))
    pytest_output("--junitxml=junit.xml", *pytest_args)
    os.mkdir("elsewhere")
    for name, args in (("by-checkout", ""), ("by-list", "--ids ids --root elsewhere")):
        result = shell(f"merge-junit junit.xml | slow-tally --save-durations {name} {args}")
        assert sorted(saved(name)) == sorted(node_ids(listing.read_text()))
        assert f"matched {AWKWARD_TESTS} of {AWKWARD_TESTS} tests" in result.stderr
        assert min(saved(name).values()) > 0


@pytest.mark.parametrize("algorithm", ["duration_based_chunks", "least_duration"])
def test_pytest_split_deals_by_the_file(algorithm):
    # The slow test is given its time, so that the deal does not depend on the machine.
    write("tests/v1.2/test_m.py", """\
import pytest

@pytest.mark.parametrize("name", ["a.1", "b/2", "c::3", "d[4"])
def test_it(name):
    pass
""")
    write("conftest.py", """\
import pytest

@pytest.hookimpl(tryfirst=True)
def pytest_runtest_logreport(report):
    report.duration = 3 if "a.1" in report.nodeid else 0
""")
    pytest_output("--junitxml=junit.xml", newest=True)
    assert shell(f"merge-junit junit.xml | slow-tally --save-durations {FILE}").status == 0
    assert list(saved(FILE).values()) == [9, 0.001, 0.001, 0.001]
    groups = [pytest_output("--collect-only", "-q", "--splits=2", f"--group={group}",
                            f"--splitting-algorithm={algorithm}", newest=True) for group in (1, 2)]
    assert [re.findall(r"::test_it\[(.)", group) for group in groups] == [["a"], ["b", "c", "d"]]


def test_the_keys_are_those_of_pytest_split_under_loadgroup():
    write("test_m.py", "import pytest\n" + "".join(
        f"@pytest.mark.xdist_group('{group}')\ndef test_{i}():\n    pass\n"
        for i, group in enumerate(["db", "net", "db"])))
    pytest_output("-n1", "--dist=loadgroup", "--junitxml=junit.xml", "--store-durations",
                  "--durations-path=theirs", newest=True)
    write("ids", pytest_output("--collect-only", "-q", newest=True))
    shell(f"merge-junit junit.xml | slow-tally --save-durations {FILE} --ids ids")
    assert saved(FILE).keys() == saved("theirs").keys()
    assert sorted(shard["tests"] for shard in run("split-tests", "--shards=2", "ids").of("shard")) \
        == [["test_m.py::test_0", "test_m.py::test_2"], ["test_m.py::test_1"]]


@pytest.mark.parametrize("fields, listed, node_id", [
    ({"node_id": "real.py::t"}, "m.py::T::t", "real.py::t"),
    ({"classname": "v1.2.m.T.U", "file": "v1.2/m.py"}, "", "v1.2/m.py::T::U::t"),
    ({"classname": "TestX", "file": "test/m.py"}, "", "test/m.py::TestX::t"),
    ({"classname": "docs.a.rst"}, "docs/a.rst::t", "docs/a.rst::t"),
    ({"classname": "example.com/pkg"}, "t", "t"),
    ({}, "m.T::t", "m.T::t"),
    ({"classname": "sub.m"}, "sub/m.py::t@old\nm.py::t", "sub/m.py::t"),
    ({"classname": "sub.here"}, "here.py::t", "sub/here.py::t"),
    ({"classname": ".ci.here"}, "", ".ci/here.py::t"),
    ({"classname": "m.T", "file": "base.py"}, "", None),
    ({"classname": "sub/../sub/here"}, "", None),
    ({"classname": "a." * 2000}, "", None),
])
def test_node_ids(fields, listed, node_id):
    write_suite({"sub/here.py": "", ".ci/here.py": "", "ids": listed})
    os.symlink(".", "a")
    os.symlink(".", "a.a")
    result = save([case("t", suite="pytest", **fields)], "--ids", "ids")
    if node_id:
        assert saved(FILE) == {node_id: 1}
    else:
        assert (result.problems("error"), os.path.exists(FILE)) == (["unmatched-tests"], False)


def test_the_file_has_the_longest_time_of_every_test_and_never_zero():
    write("checkout/m.py", "")
    result = save([case("a", 1), case("a", 3, config="mac", status="failed"), case("a", 2),
                   case("b", 0, status="skipped"), case("c", None),
                   case("lost", classname="x", suite="pytest"),
                   case("import", status="errored", synthetic=True), case("old", past=True)],
                  env={"GITHUB_WORKSPACE": Path("checkout").resolve()})
    assert Path(FILE).read_text() == json.dumps(
        {"m.py::T::a": 3.0, "m.py::T::b": 0.001, "m.py::T::c": 0.001}, indent=4)
    assert (result.status, result.problems()) == (0, ["unmatched-tests"])
    assert "matched 3 of 4 tests to node ids (75.0%), but not x::lost" in result.stderr


@pytest.mark.parametrize("trouble, args, kept", [
    ([], [], True),
    ([], ["--clean-durations"], False),
    ([problem("missing-shard", config="unit")], ["--clean-durations"], True),
])
def test_earlier_times_are_kept_unless_a_complete_run_cleans_them(trouble, args, kept):
    write(FILE, json.dumps({"m.py::T::a": 7, "m.py::T::a@left": 7, "m.py::T::other": 7}))
    save([case("a", file="m.py"), *trouble], *args)
    assert saved(FILE) == {"m.py::T::a": 1, **({"m.py::T::other": 7} if kept else {})}


def test_unreadable_inputs_are_named():
    write(FILE, "<<<<<<< HEAD\n")
    result = save([case("a", file="m.py")], "--ids", "absent")
    assert [(each["kind"], each["path"]) for each in result.of("problem")] == [
        ("unreadable-input", "absent"), ("bad-durations", FILE)]
    assert (result.status, saved(FILE)) == (3, {"m.py::T::a": 1})


@pytest.mark.parametrize("old, new", [("@db", ""), ("", "@db"), ("@net", "@db")])
def test_a_test_whose_group_changed_loses_its_old_key(old, new):
    write(FILE, json.dumps({f"m.py::t{old}": 90, "m.py::other@net": 5}))
    save([case(f"t{new}", 2, node_id="m.py::t")])
    assert saved(FILE) == {f"m.py::t{new}": 2, "m.py::other@net": 5}


OTHER_RUNNERS = [
    case("a.test.js", None, classname=None, node_id="a.test.js"),
    case("A works", 60, classname="spec.a_spec", file="spec/a_spec.rb"),
    case("A fails", 5, classname="spec.a_spec", file="spec/a_spec.rb"),
    case("adds", 7, classname="com.acme.CartTest"),
    case("adds", 2, classname="com.acme.CartTest$Empty"),
    case("TestA", 20, classname="m/calc"), case("TestA/sub", 19, classname="m/calc"),
    case("TestA", 3, classname="m/calc/deep"),
    case("cart > adds", 11, classname=None, file="a.test.js", node_id="a.test.js::cart > adds"),
]


@pytest.mark.parametrize("listed, seconds", [
    ("spec/a_spec.rb", 65), ("./spec/a_spec.rb", 65), ("spec\\a_spec.rb", 65),
    ("{here}/spec/a_spec.rb", 65), ("spec/", 65), ("spec.a_spec::A fails", 5),
    ("com.acme.CartTest", 9), ("CartTest", 9), ("com.acme.CartTest#adds", 7),
    ("m/calc::TestA", 20), ("m/calc/deep", 3), ("a.test.js", 11),
])
def test_any_runners_unit_weighs_the_sum_of_its_tests(listed, seconds):
    assert save(OTHER_RUNNERS).problems() == []
    shard = run("split-tests", "--shards", 1, input=listed.format(here=Path.cwd())).one("shard")
    assert (shard["seconds"], shard["estimated"]) == (seconds, 0)


def test_a_package_weighs_neither_its_subtests_twice_nor_the_packages_below_it():
    save(OTHER_RUNNERS)
    assert run("split-tests", "--shards", 1, input="m/calc").one("shard")["seconds"] == 20
