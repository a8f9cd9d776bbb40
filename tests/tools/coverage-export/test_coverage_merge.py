"""How shards merge: lines, branches, functions, and the names of source files."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coverage_files import (branches, by_path, cobertura, export, functions, lcov, listed, merged,
                            python_data, python_json, xml_class, xml_line)
from harness import ROOT, write
from junit_files import zipped

CASES = sorted((ROOT / "tests/cases/coverage").iterdir())
REPORTS = ("coverage.json", "coverage.lcov", "coverage.xml")
ALL_FORMATS = ("--to", "lcov", "--to", "cobertura")


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_a_case_gives_its_model_labelled_answer(folder):
    expected = json.loads((folder / "expect.json").read_text())
    result = export(".", "--strict", cwd=folder)
    summary = result.one("coverage-summary")
    found = {**summary, "total": summary["lines"], "branches_total": summary.get("branches"),
             "path": result.one("coverage")["path"], "complete": result.status == 0}
    if expected.pop("unit", None):
        found.update(total=summary["statements"], covered=summary["statements_covered"])
    del expected["kind"], expected["why"]
    assert {key: found[key] for key in expected} == expected


# Each of these says which branches of line 1 were taken, of those to lines 2, 3 and the exit.

def arcs(*taken):
    return python_json({"a.py": {
        **listed({1: 1}), "executed_branches": [[1, to] for to in taken],
        "missing_branches": [[1, to] for to in (2, 3, -9) if to not in taken]}})


def missed(*taken):
    targets = ",".join("exit" if to < 0 else str(to) for to in (2, 3, -9) if to not in taken)
    return cobertura(xml_class("a.py", xml_line(1, 1, len(taken), 3, targets or None)))


def worded(*taken):
    words = {2: "jump to line 2", 3: "jump to line 3", -9: "return from function 'f'"}
    return lcov("a.py", {1: 1}, [f"BRDA:1,0,{words[to]},{int(to in taken)}" for to in words])


def numbered(*taken):
    return lcov("a.py", {1: 1}, [f"BRDA:1,0,{number},{int(to in taken)}"
                                 for number, to in enumerate((2, 3, -9))])


def counted(*taken):
    return cobertura(xml_class("a.py", xml_line(1, 1, len(taken), 3)))


@pytest.mark.parametrize("first, second", [
    (arcs, arcs), (missed, missed), (worded, worded), (numbered, numbered), (arcs, missed),
    (arcs, worded), (worded, missed)])
def test_branches_that_are_identified_merge_exactly(first, second):
    for ours, theirs in (([2], [-9]), ([2], [2]), ([2, 3], [-9]), ([], [3])):
        file = merged(first(*ours), second(*theirs)).one("coverage")
        assert branches(file) == (len({*ours, *theirs}), 3, True)
        assert (file["covered"], file["lines"]) == (1, 1)


@pytest.mark.parametrize("other", [counted, numbered, arcs, missed])
def test_branches_that_are_only_counted_give_a_lower_bound(other):
    assert branches(merged(counted(2), other(3, -9)).one("coverage-summary")) == (2, 3, False)
    assert branches(merged(counted(), other(3)).one("coverage-summary")) == (1, 3, True)
    assert branches(merged(counted(2, 3, -9), other(3)).one("coverage-summary")) == (3, 3, True)


def test_a_lower_bound_stays_marked_in_text_and_in_every_export():
    text = merged(counted(2), counted(3), args=["--format", "text", "--out", "out", *ALL_FORMATS])
    assert "≥33.3%" in text.text
    for name in REPORTS:
        assert branches(export(f"out/{name}").one("coverage")) == (1, 3, False)


def test_hits_add_up_in_64_bits_and_never_wrap():
    most = 2**63 - 1
    merged(lcov(lines={1: 2**32, 2: most}), lcov(lines={1: 2**32, 2: most, 3: 0}),
           args=["--out", "out", "--to", "lcov"])
    assert f"DA:1,{2**33}\nDA:2,{most}\nDA:3,0\n" in Path("out/coverage.lcov").read_text()


def test_a_function_ran_if_any_shard_ran_it_and_overloads_stay_apart():
    def shard(*hits):
        return lcov(lines={1: 1}, rows=["FN:1,f", "FN:5,f", "FN:9,g",
                                        *(f"FNDA:{n},{name}" for n, name in zip(hits, "ffg"))])

    result = merged(shard(0, 1, 0), shard(0, 0, 3), args=["--out", "out", *ALL_FORMATS])
    assert functions(result) == [("f", 1, False), ("f", 5, True), ("g", 9, True)]
    for name in REPORTS:
        assert functions(export(f"out/{name}")) == functions(result)


def test_executed_lines_add_to_another_shards_analysis():
    python_data(".coverage", {"a.py": [[1, 3, 7]]})
    result = export(".coverage", write("a.info", lcov("a.py", {1: 0, 2: 0, 3: 0})))
    assert (by_path(result), result.problems()) == ({"a.py": (2, 3)}, [])


def as_lcov(path, lines, forks):
    rows = [f"BRDA:{line},0,{to},{hit}" for line, fork in forks.items() for to, hit in fork.items()]
    rows += [f"FN:{line},f{line}\nFNDA:{hits},f{line}" for line, hits in lines.items() if line < 3]
    return lcov(path, lines, rows)


def as_json(path, lines, forks):
    pairs = {(line, to): hit for line, fork in forks.items() for to, hit in fork.items()}
    return python_json({path: {**listed(lines),
                               "executed_branches": [arc for arc in pairs if pairs[arc]],
                               "missing_branches": [arc for arc in pairs if not pairs[arc]]}})


def as_cobertura(path, lines, forks, named=True):
    def line(number):
        fork = forks.get(number)
        if not fork:
            return xml_line(number, lines[number])
        targets = ",".join(str(to) for to, hit in fork.items() if named and not hit)
        return xml_line(number, lines[number], sum(fork.values()), len(fork), targets or None)

    return cobertura(xml_class(path, *map(line, lines)))


def as_counts(*shard):
    return as_cobertura(*shard, named=False)


@st.composite
def shards_of(draw, writers):
    """Up to six shards, each of one source file, in which every third line has three branches."""
    shards = []
    for _ in range(draw(st.integers(2, 6))):
        lines = draw(st.dictionaries(st.integers(1, 7), st.integers(0, 3), min_size=1))
        forks = {line: {to: draw(st.integers(0, min(hits, 1))) for to in (10, 11, 12)}
                 for line, hits in lines.items() if line % 3 == 0}
        shards.append((draw(st.sampled_from(writers)), draw(st.sampled_from(["a.c", "b/é &.c"])),
                       lines, forks))
    return shards


def contents(shards):
    return [writer(*rest) for writer, *rest in shards]


ANY_SHARDS = shards_of([as_lcov, as_json, as_cobertura, as_counts])


@given(ANY_SHARDS, st.randoms(use_true_random=False))
def test_the_order_of_shards_and_the_number_of_jobs_change_no_byte(shards, chance):
    outputs = []
    for jobs in (1, 4):
        result = merged(*contents(chance.sample(shards, len(shards))),
                        args=["--out", "out", *ALL_FORMATS, "--jobs", jobs, "--sha", "0"])
        outputs.append([result.stdout, *(Path("out", name).read_bytes() for name in REPORTS)])
    assert outputs[0] == outputs[1]


def in_two_groups(shards, cut, report):
    cut = 1 + cut % (len(shards) - 1)
    for name, group in (("one", shards[:cut]), ("two", shards[cut:])):
        merged(*contents(group), args=["--out", name, *ALL_FORMATS, "--sha", "0"])
    return export(f"one/{report}", f"two/{report}")


@given(st.sampled_from([as_lcov, as_json, as_cobertura, as_counts]).flatmap(
    lambda writer: shards_of([writer])), st.integers(0, 4))
def test_the_grouping_of_shards_changes_no_record(shards, cut):
    assert in_two_groups(shards, cut, "coverage.json").stdout == merged(*contents(shards)).stdout


@given(ANY_SHARDS, st.integers(0, 4), st.sampled_from(REPORTS))
def test_any_mix_and_grouping_gives_the_true_lines_and_never_too_many_branches(shards, cut, report):
    for result in (merged(*contents(shards)), in_two_groups(shards, cut, report)):
        assert by_path(result).keys() == {path for _, path, _, _ in shards}
        for file in result.of("coverage"):
            own = [(lines, forks) for _, path, lines, forks in shards if path == file["path"]]
            every = {line for lines, _ in own for line in lines}
            ran = {line for lines, _ in own for line in lines if lines[line]}
            taken = {(line, to) for _, forks in own for line in forks
                     for to in forks[line] if forks[line][to]}
            assert (file["covered"], file["lines"]) == (len(ran), len(every))
            assert file.get("branches", 0) == 3 * sum(line % 3 == 0 for line in every)
            assert file.get("branches_covered", 0) <= len(taken)
            assert file.get("branches_covered", 0) == len(taken) or not file["branches_exact"]


def essence(result):
    """A file with no branches need not say whether they were measured."""
    return [{key: value for key, value in file.items()
             if file.get("branches") or not key.startswith("branches")}
            for file in result.of("coverage")]


@given(ANY_SHARDS)
def test_every_export_reads_back_the_same(shards):
    result = merged(*contents(shards), args=["--out", "out", *ALL_FORMATS, "--sha", "0"])
    for name in REPORTS:
        again = export(f"out/{name}", "--strict", "--out", "again", *ALL_FORMATS, "--sha", "0")
        assert (again.status, essence(again)) == (0, essence(result)), name
        # Cobertura cannot say that branches were measured and there are none.
        if name != "coverage.xml":
            assert Path("again", name).read_text() == Path("out", name).read_text()


def names(*paths, args=(), **options):
    """What source files are called, each with the number of shards that were merged into it."""
    reports = [lcov(path, {number + 1: 1}) for number, path in enumerate(paths)]
    return {path: count for path, (count, _) in
            by_path(merged(*reports, args=args, **options)).items()}


def test_one_file_is_one_entry_wherever_a_shard_knew_it():
    places = ["", "./", "tests/../", f"{Path.cwd()}/", "/home/runner/work/shop/shop/",
              "/Users/runner/work/shop/shop/", "D:\\a\\shop\\shop\\", "/d/a/shop/shop/",
              "/__w/shop/shop/", "/github/workspace/", "/opt/runner/_work/shop/shop/",
              "file:///home/runner/work/shop/shop/"]
    installed = ["/opt/venv/lib/python3.12/site-packages/shop/cart.py",
                 "C:\\Python\\Lib\\site-packages\\shop\\cart.py",
                 "/usr/lib/python3/dist-packages/shop/cart.py",
                 ".tox/py/lib/python3.9/site-packages/shop/cart.py"]
    assert names(*(f"{place}src/shop/cart.py" for place in places), *installed) == {
        "src/shop/cart.py": len(places) + len(installed)}


@pytest.mark.parametrize("paths", [
    ["a/util.py", "b/util.py", "util.py"], ["Cart.py", "cart.py"], ["/one/src/a.c", "/two/src/a.c"],
    ["../a.c", "a.c"], ["/usr/include/a.h", "include/a.h"], ["a\x01.c", "a\x02.c"]])
def test_different_files_stay_apart(paths):
    assert list(names(*paths).values()) == [1] * len(paths)


def test_an_installed_file_joins_a_source_only_if_it_can_be_no_other():
    installed = "/venv/site-packages/shop/cart.py"
    assert names(installed) == {"shop/cart.py": 1}
    assert names(installed, "libs/one/src/shop/cart.py") == {"libs/one/src/shop/cart.py": 2}
    assert len(names(installed, "one/src/shop/cart.py", "two/src/shop/cart.py")) == 3
    assert len(names(installed, "tests/data/src/shop/cart.py")) == 2
    assert len(names(installed, "vendor/shop/cart.py")) == 2
    write("src/shop/cart.py", "")
    assert names(installed) == {"src/shop/cart.py": 1}


def test_an_installed_file_that_fits_two_sources_joins_neither():
    installed = "/venv/site-packages/shop/cart.py"
    assert names(installed, "src/shop/cart.py", "shop/cart.py") == {
        "shop/cart.py": 1, "site-packages/shop/cart.py": 1, "src/shop/cart.py": 1}
    write("src/shop/cart.py", "")
    write("lib/shop/cart.py", "")
    assert names(installed) == {"site-packages/shop/cart.py": 1}
    assert names(installed, args=["--map", "shop=lib/shop"]) == {"lib/shop/cart.py": 1}


def test_maps_cover_the_rest():
    maps = ["--map", "/app=src", "--map", "c:\\build\\*=src", "--map", "shop=src", "--map", "gen/="]
    assert names("/app/a.c", "C:\\build\\17\\a.c", "/venv/site-packages/shop/a.c", "gen/src/a.c",
                 "/apple/a.c", args=maps) == {"src/a.c": 4, "/apple/a.c": 1}
    assert names("a.c", "/b.c", args=["--map", "=web"]) == {"web/a.c": 1, "/b.c": 1}


@pytest.mark.parametrize("archived", [False, True])
def test_the_packages_of_a_monorepo_keep_their_own_files(archived):
    reports = {f"packages/{name}/coverage/lcov.info": lcov("src/index.js") for name in "ab"}
    for name in "ab":
        write(f"packages/{name}/src/index.js", "")
    inputs = ([write("all.zip", zipped(reports))] if archived
              else [write(*report) for report in reports.items()])
    assert list(by_path(export(*inputs))) == ["packages/a/src/index.js", "packages/b/src/index.js"]


def test_go_import_paths_become_paths_in_the_checkout():
    write("go.mod", "// A shop.\nmodule example.com/shop\n")
    profile = "mode: set\nexample.com/shop/a.go:1.1,1.9 1 1\nexample.com/shops/a.go:1.1,1.9 1 1\n"
    assert list(by_path(merged(profile))) == ["a.go", "example.com/shops/a.go"]


def test_a_file_under_one_of_several_sources_is_not_guessed():
    report = cobertura(xml_class("a.py", xml_line(1, 1)), sources=["/__w/r/r/one", "/__w/r/r/two"])
    assert by_path(merged(report, lcov("a.py"))) == {"a.py": (1, 2), "{one,two}/a.py": (1, 1)}
    assert by_path(merged(report, lcov("two/a.py", {1: 0}))) == {"two/a.py": (1, 1)}
    write("one/a.py", "")
    assert by_path(merged(report)) == {"one/a.py": (1, 1)}


@pytest.mark.parametrize("args, kept", [
    (["--include", "src"], ["src/a.c", "src/gen/b.c"]),
    (["--include", "*.c", "--exclude", "gen", "--exclude", "test*"], ["src/a.c"]),
    (["--exclude", "/usr/*", "--exclude", "*/site-packages/*"],
     ["src/a.c", "src/gen/b.c", "tests/t.c"]),
    (["--include", "*/site-packages/*"], ["six.py"])])
def test_include_and_exclude_choose_source_files(args, kept):
    assert list(names("/__w/testing/testing/src/a.c", "src/gen/b.c", "tests/t.c",
                      "/usr/include/c.h", "/venv/site-packages/six.py", args=args)) == kept
