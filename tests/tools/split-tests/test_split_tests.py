import heapq
import json
import os
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import run, shell, write
from timing import AWKWARD_SUITE, AWKWARD_TESTS, node_ids, pytest_output, write_suite


def split(ids, *args, durations=None, **options):
    if durations is not None:
        write(".test_durations", json.dumps(durations))
    return run("split-tests", *args, input="".join(f"{id}\n" for id in ids), **options)


def dealt(result):
    return [shard["tests"] for shard in result.of("shard")]


def loads(result):
    return [shard["seconds"] for shard in result.of("shard")]


def named(*seconds):
    return {f"t.py::test_{i}": each for i, each in enumerate(seconds)}


def longest_first(seconds, shards):
    heap = [0] * shards
    for each in sorted(seconds, reverse=True):
        heapq.heapreplace(heap, heap[0] + each)
    return max(heap)


def test_a_plan_has_a_record_for_each_shard():
    result = split(["a", "b", "c", "new"], "--shards", 2, durations={"a": 1, "b": 6, "c": 2})
    common = {"type": "shard", "shards": 2, "plan": "5b9d37eb0c140b34", "by": "test"}
    assert (result.status, result.stderr) == (0, "")
    assert result.records == [
        {**common, "index": 1, "seconds": 6, "count": 1, "estimated": 0, "tests": ["b"]},
        {**common, "index": 2, "seconds": 6, "count": 3, "estimated": 1,
         "tests": ["a", "c", "new"]}]


def test_the_mean_is_of_the_tests_being_dealt():
    result = split("abcd", "--shards", 1, durations={"a": 6, "b": 2, "gone": 100})
    assert loads(result) == [16]


def test_swaps_beat_longest_first():
    durations = named(3, 3, 2, 2, 2)
    assert longest_first(durations.values(), 2) == 7
    assert loads(split(durations, "--shards", 2, durations=durations)) == [6, 6]


@given(st.lists(st.integers(0, 60), min_size=1, max_size=40), st.integers(1, 9), st.randoms())
def test_any_plan_is_whole_balanced_and_free_of_the_order(seconds, shards, rng):
    durations = named(*seconds)
    result = split(durations, "--shards", shards, durations=durations)
    assert sorted(sum(dealt(result), [])) == sorted(durations)
    assert sum(map(bool, dealt(result))) == min(shards, len(seconds))
    assert max(sum(map(durations.get, ids)) for ids in dealt(result)) <= longest_first(seconds,
                                                                                       shards)
    shuffled = split(rng.sample(list(durations), len(durations)), "--shards", shards)
    assert list(map(set, dealt(shuffled))) == list(map(set, dealt(result)))
    assert shuffled.of("shard")[0]["plan"] == result.of("shard")[0]["plan"]


@pytest.mark.parametrize("shards", [7, 500])
def test_long_tailed_times_come_close_to_the_bound(shards):
    rng = random.Random(shards)
    durations = named(*(round(rng.lognormvariate(0, 1), 3) for _ in range(20000)))
    bound = max(sum(durations.values()) / shards, *durations.values())
    assert max(loads(split(durations, "--shards", shards, durations=durations))) < bound * 1.001


def test_the_hash_tells_plans_apart():
    plans = {split(ids, *args, durations=times).of("shard")[0]["plan"] for ids, args, times in [
        ("abc", ["--shards=2"], {}), ("abd", ["--shards=2"], {}), ("abc", ["--shards=3"], {}),
        ("abc", ["--shards=4"], {}), ("abc", ["--shards=2", "--by=file"], {}),
        ("abc", ["--shards=2"], {"a": 1, "b": 1, "c": 5})]}
    assert len(plans) == 6


CLASSES = ["a.py::A::x", "a.py::A::Inner::y", "a.py::AB::x", "a.py::f[p::q]", "a.py::f[r]",
           "b.py::A::x"]


@pytest.mark.parametrize("by, units", [
    ("test", [[0], [1], [2], [3], [4], [5]]),
    ("class", [[0, 1], [2], [3, 4], [5]]),
    ("file", [[0, 1, 2, 3, 4], [5]]),
])
def test_units_stay_whole(by, units):
    shards = dealt(split(CLASSES, "--shards", 6, "--by", by))
    assert sorted([CLASSES.index(id) for id in ids] for ids in shards if ids) == units


@pytest.mark.parametrize("ids, by, durations, units", [
    (["a.py::x@db", "b.py::y[1]@db", "a.py::z@net"], "test", {}, [[0, 1], [2]]),
    (["a.py::x[u@h]", "a.py::y[u@h]", "@s/a.js", "@s/b.js", "a@1", "b@1"], "test", {},
     [[0], [1], [2], [3], [4], [5]]),
    (["a.py::x", "b.py::y", "c.py::z"], "test", {"a.py::x@db": 1, "c.py::z@db": 1}, [[0, 2], [1]]),
    (["a.py::x@1", "c.py::x@2", "b.py::x@1", "b.py::y@2", "c.py::y", "d.py::x"], "file", {},
     [[0, 1, 2, 3, 4], [5]]),
], ids=["in the ids", "no groups", "in the durations", "chained"])
def test_xdist_groups_stay_whole(ids, by, durations, units):
    shards = dealt(split(ids, "--shards", 6, "--by", by, durations=durations))
    assert sorted([ids.index(id) for id in shard] for shard in shards if shard) == units


def test_spare_shards_are_empty_and_told_of():
    result = split("ab", "--shards", 3, durations={"a": 0, "b": 0})
    assert (result.status, dealt(result)) == (0, [["a"], ["b"], []])
    assert result.problems() == ["empty-shard"]


def test_one_shard_is_printed_as_ids():
    durations = named(5, 1, 1, 3)
    plan = split(durations, "--shards", 2, durations=durations)
    for shard in plan.of("shard"):
        which = f"--shard={shard['index']}/2"
        assert split(durations, which).text.splitlines() == shard["tests"]
        assert split(durations, which, "--format=json").records == [shard]


@pytest.mark.parametrize("seconds, args, expected, problems", [
    ([5] * 8, [10], [10] * 4, []),
    ([5] * 8, [9.9], [5] * 8, []),
    ([6] * 9 + [1], [100], [55], []),
    ([50, 5, 5, 5], [10], [50, 15], ["target-missed"]),
    ([5] * 8, [10, "--shards", 2], [20, 20], ["target-missed"]),
])
def test_a_target_picks_the_number_of_shards(seconds, args, expected, problems):
    result = split(named(*seconds), "--target-seconds", *args, durations=named(*seconds))
    assert (loads(result), result.problems("warning")) == (expected, problems)


def test_a_matrix_comes_with_its_plan_and_a_step_output():
    result = split("abc", "--shards", 2, "--matrix", "--save-plan", "out/plan.jsonl",
                   durations={"a": 1}, env={"GITHUB_OUTPUT": write("outputs", "")})
    assert json.loads(result.text) == {"include": [{"shard": 1, "shards": 2},
                                                   {"shard": 2, "shards": 2}]}
    assert result.text in Path("outputs").read_text()
    assert Path("out/plan.jsonl").read_bytes() == split("abc", "--shards", 2).stdout


def test_a_matrix_never_outgrows_github():
    result = split(range(300), "--target-seconds", 1, "--matrix")
    assert len(json.loads(result.text)["include"]) == 256
    assert "there may be no more" in result.stderr


@pytest.mark.parametrize("content, expected, problems", [
    (None, [2, 2], {"no-durations": "warning"}),
    ('{"other": 9}', [2, 2], {"no-durations": "warning"}),
    ('[["a", 9], ["b", 1], ["c", 1.0], ["d", 1e0]]', [9, 3], {}),
    ('\ufeff{\r\n"\\u0061": 9, "b": 1, "c": 1, "d": 1}\r\n', [9, 3], {}),
    ('{"a": 3, "b": NaN, "c": "x", "d": -1, "e": {}, "f": 1e99}', [6, 6],
     {"bad-durations": "warning"}),
    ('{"a": 9, "b": 1', [2, 2], {"bad-durations": "error"}),
    ('{"a": 9} {}', [2, 2], {"bad-durations": "error"}),
    ("a,9\n", [2, 2], {"bad-durations": "error"}),
    ("", [2, 2], {"bad-durations": "error"}),
    ('{"a": ' + "[" * 100000, [2, 2], {"bad-durations": "error"}),
], ids=lambda value: repr(value)[:30])
def test_durations_files(content, expected, problems):
    if content is not None:
        write("times.json", content)
    result = split("abcd", "--shards", 2, "--durations", "times.json")
    assert loads(result) == expected
    assert {each["kind"]: each["level"] for each in result.of("problem")} == problems
    assert result.status == (3 if "error" in problems.values() else 0)
    assert ("times.json" in result.stderr) == bool(problems)


@pytest.mark.parametrize("listing", [
    "a.py::x\n\n# a note\n  a.py::y[1 2]  \na.py::x",
    "a.py::x\r\na.py::y[1 2]\r\n\r\n2/9 tests collected (7 deselected) in 0.01s\r\n",
    "a.py::x\ra.py::y[1 2]\r",
    "a.py::x\na.py::y[1 2]\n".encode("utf-16"),
    "Using --randomly-seed=1\n=== hello ===\na.py::x\na.py::y[1 2]\n\n"
    "\x1b[32m\x1b[32m2 tests collected\x1b[0m\x1b[32m in 0.01s\x1b[0m\n",
    "a.py::x\n\n1 test collected in 0.01s\na.py::y[1 2]\n\n1 test collected in 0.01s\n",
], ids=["typed", "crlf", "cr", "utf-16", "noise and colour", "two runs"])
def test_lists_as_they_come(listing):
    result = run("split-tests", "--shard=1/1", write("ids.txt", listing))
    assert (result.status, result.text) == (0, "a.py::x\na.py::y[1 2]\n")


@pytest.mark.parametrize("newest", [False, True], ids=["pytest", "newest pytest"])
def test_pytest_runs_every_test_of_its_own_list_once(newest):
    write_suite(AWKWARD_SUITE)
    listing = pytest_output("--collect-only", "-q", newest=newest)
    assert "test_in_a_warning" in listing
    shards = dealt(run("split-tests", "--shards", 2, "--by=class", input=listing))
    assert sorted(sum(shards, [])) == sorted(node_ids(listing))
    assert len(node_ids(listing)) == AWKWARD_TESTS
    again = pytest_output("--collect-only", "-q", *shards[1], newest=newest)
    assert node_ids(again) == shards[1]


def test_a_collection_error_leaves_the_plan_incomplete():
    write_suite({"test_good.py": "def test_a():\n    pass\n", "test_bad.py": "import a::b\n"})
    listing = pytest_output("--collect-only", "-q")
    result = run("split-tests", "--shards=1", input=listing)
    assert (result.status, result.problems("error")) == (3, ["collection-error"])
    assert dealt(result) == [["test_good.py::test_a"]]
    assert run("split-tests", "--shards=1", "--best-effort", input=listing).status == 0


@pytest.mark.parametrize("listing, kind, words", [
    ("", "no-tests", "lists no tests"),
    ("\nno tests collected in 0.00s\n", "no-tests", "lists no tests"),
    ("tests/test_a.py: 3\n", "unreadable-input", "--verbosity=-1"),
    ("===== test session starts =====\n<Module a.py>\n", "unreadable-input", "--collect-only -q"),
    ("ImportError while loading conftest '/w/conftest.py'.\nE   ImportError\n", "unreadable-input",
     "pytest failed"),
    ("ERROR: usage: pytest [options]\n  inifile: None\n", "unreadable-input", "pytest failed"),
    ("a.py::t\nINTERNALERROR> Traceback\n", "unreadable-input", "pytest failed"),
    ("Fatal Python error: Segmentation fault\n", "unreadable-input", "pytest failed"),
    ("::group::GPUs\n::endgroup::\nno tests collected in 0.00s\n", "no-tests", "lists no tests"),
    ('{"type":"begin"}\n', "unreadable-input", "not a list of test ids"),
])
def test_what_is_no_list_gives_no_plan(listing, kind, words):
    result = run("split-tests", "--shards=2", input=listing)
    assert (result.status, result.problems(), dealt(result)) == (3, [kind], [])
    assert words in result.stderr


def test_an_unreadable_list_is_named_and_the_others_are_dealt():
    os.mkdir("folder")
    result = run("split-tests", "--shards=1", "folder", "absent", write("ids", "a\n"))
    assert (result.status, dealt(result)) == (3, [["a"]])
    assert [each["path"] for each in result.of("problem")][:2] == ["folder", "absent"]


@pytest.mark.parametrize("args", [
    "", "--shards=0", "--shard=0/2", "--shard=3/2", "--shard=2", "--shard=1/2 --shards=2",
    "--shard=1/2 --matrix", "--target-seconds=0", "--shards=257 --matrix", "--shards=2 --by=dir"])
def test_wrong_usage(args):
    result = split("a", *args.split())
    assert (result.status, result.stdout) == (2, b"")


def test_ids_cannot_drive_a_terminal():
    assert "\x1b" not in split(["a\x1b]0;title\x07"], "--shard=1/1").text


def test_a_full_disk_is_an_error_and_leaves_the_old_plan():
    write("ids", "".join(f"t.py::test_{i}\n" for i in range(50000)))
    write("plan", "old")
    assert shell("split-tests --shard=1/2 ids >/dev/full").status == 3
    result = shell("ulimit -f 1; split-tests --shards=2 --matrix --save-plan plan ids")
    assert (result.status, Path("plan").read_text()) == (3, "old")
    assert sorted(os.listdir()) == ["ids", "plan"]
    assert "error" not in shell("split-tests --shard=1/1 ids | head -n 1").stderr


def test_many_shards_and_one_long_chain_of_groups_are_not_quadratic():
    ids = [f"f{99999 - i // 2:05}.py::t{i}@g{(i + 1) // 2}" for i in range(100000)]
    assert len(split(ids, "--shard=1/2", "--by=file").text.splitlines()) == len(ids)
    assert len(split(range(100000), "--shard=1/40000").text.splitlines()) == 3


def test_a_plain_list_is_never_read_as_pytests_output():
    titles = ["adds", "3 tests collected by the helper", "404 errors in requests are shown",
              "no tests ran in 5s", "--- opens a diff", "pays"]
    shard = run("split-tests", "--shards", 1, input="\n".join(titles)).one("shard")
    assert shard["tests"] == titles
