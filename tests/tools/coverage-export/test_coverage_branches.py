"""Branches that reports number differently, V8's above all."""

import json

import pytest

from coverage_files import branches, cobertura, export, functions, lcov, merged, xml_class, xml_line
from harness import write

ADD, SIGN, THEN, ELSE = (1, 0, 3, 1), (4, 0, 9, 1), (5, 13, 7, 3), (7, 2, 8, 18)


def location(place):
    return {"start": {"line": place[0], "column": place[1]},
            "end": {"line": place[2], "column": place[3]}}


def v8(ranges, named={"add": ADD, "sign": SIGN}):
    """Istanbul's JSON as c8 writes it: a function that never ran is no branch."""
    return json.dumps({"a.js": {
        "statementMap": {"0": location(ADD)}, "s": {"0": 1},
        "branchMap": {n: {"type": "branch", "loc": location(at)} for n, at in enumerate(ranges)},
        "b": {n: [hits] for n, hits in enumerate(ranges.values())},
        "fnMap": {n: {"name": name, "loc": location(named[name])} for n, name in enumerate(named)},
        "f": {n: ranges.get(at, 0) for n, at in enumerate(named.values())}}})


def v8_lcov(ranges, ran):
    return lcov("a.js", {line: int(line in ran) for line in range(1, 10)},
                [f"BRDA:{at[0]},{n},0,{hits}" for n, (at, hits) in enumerate(ranges.items())])


def figure(*reports):
    return branches(merged(*reports).one("coverage-summary"))


def test_a_range_that_another_shard_does_not_list_ran_if_the_code_around_it_did():
    one, two = {ADD: 1, SIGN: 1, THEN: 0}, {SIGN: 1, ELSE: 0}
    assert figure(v8(one)) == figure(v8(one), v8(one)) == (2, 3, True)
    assert figure(v8(one), v8(two)) == figure(v8(two), v8(one)) == (4, 4, False)
    assert figure(v8({ADD: 1}), v8(two)) == (2, 3, False)


def test_v8s_lcov_is_matched_by_line_and_counts_once_beside_its_json():
    one, two = {ADD: 1, SIGN: 1, THEN: 0}, {SIGN: 1, ELSE: 0}
    first, second = v8_lcov(one, [1, 2, 3, 4, 5, 8, 9]), v8_lcov(two, [4, 5, 6, 7, 9])
    assert figure(first) == figure(first, v8(one)) == (2, 3, True)
    assert figure(first, second) == (3, 4, False)
    assert figure(first, second, v8(one), v8(two)) == (4, 4, False)


def test_the_exports_of_v8_shards_merge_as_the_shards_do():
    shards = [v8({ADD: 1}), v8({SIGN: 1, THEN: 0}), v8({SIGN: 1, ELSE: 0})]
    merged(*shards[:2], args=["--out", "one"])
    merged(shards[2], args=["--out", "two"])
    assert branches(export("one").one("coverage")) == figure(*shards[:2])
    assert branches(export("one", "two").one("coverage")) == figure(*shards) == (4, 4, False)


def test_a_shard_that_never_loaded_a_file_adds_no_branch_and_no_function():
    whole = (1, 0, 9, 1)
    unloaded = v8({whole: 0}, {"(empty-report)": whole})
    assert figure(unloaded) == (0, 1, True)
    result = merged(unloaded, v8({ADD: 1}))
    assert branches(result.one("coverage")) == (1, 1, True)
    assert functions(result) == [("add", 1, True), ("sign", 4, False)]


def test_numbers_that_run_through_a_file_are_matched_by_line():
    def shard(block, taken):
        return lcov(rows=[f"BRDA:1,{block},{arm},{int(arm == taken)}" for arm in range(3)])

    assert figure(shard(0, 0), shard(17, 1)) == (2, 3, True)


@pytest.mark.parametrize("first, second", [
    (lcov(rows=["BRDA:1,0,0,1", "BRDA:1,0,1,0"]), lcov(rows=[f"BRDA:1,0,{n},0" for n in range(4)])),
    (cobertura(xml_class("a.js", xml_line(1, 1, 0, 1), xml_line(2, 1))),
     cobertura(xml_class("a.js", xml_line(1, 1), xml_line(2, 1, 0, 1))))], ids=["lcov", "counts"])
def test_reports_that_disagree_on_the_branches_give_no_exact_figure(first, second):
    assert figure(first, first)[2] and not figure(first, second)[2]
    export(write("a", first), write("b", second), "--out", "out")
    assert not export("out").one("coverage")["branches_exact"]
