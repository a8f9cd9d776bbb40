"""What coverage-export reads of each format, and what it says of a file that it cannot read."""

import gzip
import json
import re
import sqlite3
from pathlib import Path

import pytest

from coverage_files import (branches, by_path, cobertura, export, exported, functions, lcov, listed,
                            merged, python_data, python_json, xml_class, xml_line)
from harness import SANITIZED, shell, write
from junit_files import passing, zipped


def place(first, last=None):
    return {"start": {"line": first, "column": 0}, "end": {"line": last or first, "column": None}}


ISTANBUL = {
    "path": "p/a.x",
    "statementMap": {"0": place(1, 3), "1": place(1), "2": place(2), "3": place(5)},
    "s": {"0": 0, "1": 4, "2": 1, "3": 0},
    "fnMap": {"0": {"name": "f", "decl": place(1), "loc": place(1, 3)},
              "1": {"name": "g", "line": 5}}, "f": {"0": 4, "1": 0},
    "branchMap": {"0": {"loc": place(2)}}, "b": {"0": [1, 0]}}
GCOV = {"files": [{
    "file": "../p/a.x",
    "functions": [{"name": "_Z1f", "demangled_name": "f", "start_line": 1, "execution_count": 4},
                  {"name": "g", "start_line": 5, "end_line": 5, "execution_count": 0}],
    "lines": [{"line_number": 1, "count": 4}, {"line_number": 1, "count": 0},
              {"line_number": 2, "count": 1, "branches": [{"count": 1}, {"count": 0}]},
              {"line_number": 5, "count": 0}]}], "current_working_directory": "/__w/r/r/build"}

# In each, lines 1 and 2 of p/a.x ran, in f, and took one of two branches; line 5, in g, did not.
REPORTS = {
    "lcov": "TN:\n" + lcov("p/a.x", {1: "4,checksum", 2: "1.0e+0", 5: "-1"}, [
        "FN:1,f", "FN:5,6,g", "FNDA:4,f", "a stray line", "DA:9", "BRDA:2,0,0,1", "BRDA:2,0,1,-",
        "LF:99"]),
    "lcov-2": "# A comment.\n" + lcov("p/a.x", {1: 4, 2: 1, 5: 0}, [
        "FNL:0,1,3", "FNA:0,4,f", "FNL:1,5", "FNA:1,0,g", "BRDA:2,e0,f(a, b) == true,1",
        "BRDA:2,0,f(a, b) == false,0"]),
    "cobertura": '<?xml version="1.0"?><!DOCTYPE coverage SYSTEM "coverage-04.dtd">' + cobertura(
        xml_class("a.x", xml_line(1, 4), xml_line(2, 1, 1, 2), name="a_x",
                  methods=f'<method name="f"><lines>{xml_line(1, 4)}{xml_line(3, 1)}</lines>'
                          '</method>'),
        xml_class("a.x", xml_line(1, 0), xml_line(5, 0),
                  methods=f'<method name="g" hits="0"><lines>{xml_line(5, 1)}</lines></method>'),
        sources=["D:\\a\\r\\r\\p"], claims=7),
    "jacoco": """<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd">
        <report><group name="m"><package name="p"><class name="p/A" sourcefilename="a.x">
        <method name="f" line="1"><counter type="LINE" missed="0" covered="2"/></method>
        <method name="g" line="5"><counter type="LINE" missed="1" covered="0"/></method>
        <counter type="LINE" missed="1" covered="2"/></class><sourcefile name="a.x">
        <line nr="1" mi="0" ci="3"/><line nr="2" mi="1" ci="2" mb="1" cb="1"/>
        <line nr="5" mi="2" ci="0"/></sourcefile></package></group></report>""",
    "clover": """<coverage><project><package name="p"><file name="a.x">
        <line num="1" type="method" name="f" count="4"/><line num="1" type="stmt" count="4"/>
        <line num="2" type="cond" truecount="1" falsecount="0"/>
        <line num="5" type="stmt" count="0"/>
        <line num="5" type="method" signature="g" count="0"/></file></package></project>
        <testproject><file name="t.x"><line num="1" type="stmt" count="1"/></file></testproject>
        </coverage>""",
    "istanbul": json.dumps({"p/a.x": ISTANBUL}, indent=1),
    "jest": json.dumps({"success": True, "coverageMap": {"key": {"data": ISTANBUL}}}),
    "gcov": json.dumps(GCOV),
    "llvm": json.dumps({"data": [{
        "files": [{"filename": "p/a.x", "branches": [[2, 1, 2, 5, 1, 0, 0, 0, 4]],
                   "segments": [[1, 1, 4, True, True, False], [2, 9, 0, False, False, False],
                                [3, 1, 0, False, True, False], [4, 9, 0, False, False, False],
                                [5, 1, 0, 1, 1], [5, 9, 0, 0, 0]]}],
        "functions": [{"name": name, "count": count, "filenames": ["p/a.x"],
                       "regions": [[line, 1, line, 9, count, 0, 0, 0]]}
                      for name, line, count in (("f", 1, 4), ("g", 5, 0))]}]}),
    "coverage.py": python_json({"p/a.x": {
        **listed({1: 1, 2: 1, 5: 0}), "executed_branches": [[2, -1]], "missing_branches": [[2, 3]],
        "functions": {"f": listed({1: 1, 2: 1}), "g": listed({5: 0}), "": listed({})}}}),
}
GO = "mode: count\np/a.go:1.9,2.5 2 4\np/a.go:2.5,3.2 1 0\nmode: count\np/a.go:1.9,2.5 2 0\n"
each_report = pytest.mark.parametrize("report", REPORTS.values(), ids=REPORTS)


def assert_is_the_usual(result):
    file = result.one("coverage")
    assert (result.status, result.problems()) == (0, [])
    assert (file["path"], file["covered"], file["lines"], file["missing"]) == ("p/a.x", 2, 3, "5")
    assert branches(file) == (1, 2, True)
    # JaCoCo names the class too, and only JSON keeps a demangled name.
    assert [(re.sub(r"^(A\.|_Z1)", "", name), *rest) for name, *rest in functions(result)] == [
        ("f", 1, True), ("g", 5, False)]


@each_report
def test_a_format_is_told_by_its_content_and_survives_each_export(report):
    assert_is_the_usual(merged(report, args=["--out", "out", "--to", "lcov", "--to", "cobertura"]))
    for name in ("json", "lcov", "xml"):
        assert_is_the_usual(export(f"out/coverage.{name}"))


@each_report
def test_a_report_is_read_however_it_was_saved(report):
    windows = "\ufeff" + report.replace("\n", "\r\n")
    for data in (windows.encode(), windows.encode("utf-16-le"), gzip.compress(report.encode())):
        assert_is_the_usual(export(input=data))


@each_report
def test_a_report_that_is_cut_off_is_named_and_the_others_are_kept(report):
    result = merged(report.rstrip()[:-3], lcov(), args=["--strict"])
    assert (result.status, result.problems()) == (3, ["damaged-coverage"])
    assert "shard-0" in result.stderr and by_path(result)["a.c"] == (1, 2)


@pytest.mark.parametrize("name", ["istanbul", "gcov", "llvm", "coverage.py"])
def test_numbers_may_be_strings(name):
    assert_is_the_usual(merged(json.dumps(json.loads(REPORTS[name], parse_int=str))))


@pytest.mark.parametrize("name, sound, garbled", [
    ("lcov", "DA:5,", "DA:undefined,"), ("lcov", "DA:5,-1", "DA:5,SF:b.c"),
    ("lcov", "BRDA:2,0,1", "BRDA:x,0,1"), ("lcov", "BRDA:2,0,1,-", "BRDA:2,0"),
    ("cobertura", 'number="5" hits="0"', 'hits="0"'),
    ("cobertura", 'number="5" hits="0"', 'number="5" hits="many"'),
    ("jacoco", 'nr="5"', 'nr=""'), ("clover", 'num="5" type="stmt"', 'num="V" type="stmt"'),
    ("jest", '"3": {"start": {"line": 5', '"3": {"start": {"line": null'),
    ("jest", '"3": 0', '"3": null'), ("jest", '"statementMap"', '"statements"'),
    ("jest", '"loc": {"start": {"line": 2', '"loc": {"start": {"line": "two"'),
    ("gcov", '"line_number": 5', '"line_number": null'), ("gcov", '"lines"', '"lines": 3, "x"'),
    ("llvm", "[5, 1, 0, 1, 1]", "[null, 1, 0, 1, 1]"), ("llvm", "[[2, 1, 2,", '[["x", 1, 2,'),
    ("coverage.py", '[5], "executed_b', '[null], "executed_b'),
    ("coverage.py", '[5], "executed_b', '"5", "executed_b'), ("coverage.py", "[2, 3]", "[{}, 3]"),
])
def test_a_line_that_cannot_be_read_passes_no_gate(name, sound, garbled):
    assert sound in REPORTS[name]
    result = merged(REPORTS[name].replace(sound, garbled), lcov(), args=["--fail-under=10"])
    assert (result.status, result.problems()[0]) == (3, "damaged-coverage")
    assert re.search(r"shard-0: .* no number in p/a\.x", result.stderr)
    assert by_path(result)["a.c"] == (1, 2)


def test_a_line_below_one_stands_for_none():
    result = merged(lcov(lines={0: 1, -1: 0, 1: 1}), python_json({"a.c": listed({0: 1, 2: 0})}))
    assert (result.problems(), by_path(result)) == ([], {"a.c": (1, 2)})


@pytest.mark.parametrize("report, words", [
    (lcov(""), "without the name"), ("TN:\nDA:1,0\n", "without the name"),
    (cobertura(xml_class(None, xml_line(1, 0))), "without the name"),
    (REPORTS["gcov"].replace('"file"', '"name"'), "without the name"),
    ("SF:b.c\nDA:1,1\n" + lcov("c.c"), "cut off"),
], ids=["lcov", "lcov-head", "cobertura", "gcov", "lcov-joined"])
def test_lines_are_not_lost_in_silence(report, words):
    result = merged(report, lcov(), args=["--strict"])
    assert (result.status, result.problems()) == (3, ["damaged-coverage"])
    assert words in result.stderr and by_path(result)["a.c"] == (1, 2)


def test_reports_that_were_joined_with_cat_are_all_read():
    other = {**GCOV, "current_working_directory": "/other/build"}
    assert list(by_path(merged(f"{json.dumps(GCOV)}\n{json.dumps(other)}"))) == [
        "/other/p/a.x", "p/a.x"]
    assert list(by_path(merged(lcov("a.c").rstrip() + lcov("b.c")))) == ["a.c", "b.c"]


def test_go_counts_statements_and_a_line_ran_if_any_block_on_it_did():
    result = merged(GO, args=["--out", "out"])
    for summary in (result.one("coverage-summary"), export("out").one("coverage-summary")):
        assert (summary["statements_covered"], summary["statements"]) == (2, 3)
        assert (summary["covered"], summary["lines"]) == (2, 3)
    assert "line 6" in merged(GO + "p/a.go:7.1,").stderr


def test_two_jacoco_groups_keep_their_own_files():
    groups = "".join(f'<group name="{name}"><package name="p"><sourcefile name="A.java">'
                     '<line nr="1" ci="1"/></sourcefile></package></group>' for name in "ab")
    assert len(by_path(merged(f"<report>{groups}</report>"))) == 2


def test_istanbuls_clover_counts_branches():
    report = ('<coverage><project><file name="a.js" path="src/a.js"><line num="1" count="7" '
              'type="cond" truecount="3" falsecount="1"/></file></project></coverage>')
    assert by_path(merged(report), "branches_covered", "branches") == {"src/a.js": (3, 4)}


def test_a_function_is_named_for_people():
    merged(REPORTS["gcov"], args=["--out", "out"])
    assert functions(export("out"))[0] == ("f", 1, True)
    method = f'<method name="Add"><lines>{xml_line(3, 1)}</lines></method>'
    report = cobertura(xml_class("Cart.cs", xml_line(3, 1), name="Shop.Cart", methods=method))
    assert functions(merged(report)) == [("Cart.Add", 3, True)]


def test_docstrings_and_excluded_lines_that_are_listed_as_executed_do_not_count():
    report = {"executed_lines": [1, 2, 3], "missing_lines": [4], "excluded_lines": [3],
              "summary": {"covered_lines": 1}}
    assert by_path(merged(python_json({"a.py": report}))) == {"a.py": (1, 2)}


def test_a_data_file_gives_the_lines_that_ran_in_any_context_and_no_percentage():
    python_data("in/.coverage.host.1.X", lines={"a.py": [[0, 1, 8], [1, 300]], "idle.py": []})
    python_data("in/.coverage", arcs={"a.py": [[(-1, 2), (2, 4)], [(4, -1)]]})
    result = export("in", "--out", "out", "--to", "lcov", "--strict")
    assert (result.status, result.problems("warning")) == (0, ["no-percentage"])
    assert by_path(result) == by_path(export("out")) == {"a.py": (5, None), "idle.py": (0, None)}
    assert exported()["files"]["a.py"]["executed_lines"] == [1, 2, 4, 8, 300]
    assert exported()["totals"] == {"covered_lines": 5} and not Path("out/coverage.lcov").exists()


def test_a_data_file_is_read_from_a_pipe_an_archive_and_gzip():
    data = python_data("a ?#%.db", {"a.py": [[1, 2]]}).read_bytes()
    for result in (export("a ?#%.db"), export(input=data), export(write("z", gzip.compress(data))),
                   export(write("in.zip", zipped({".coverage": data})))):
        assert by_path(result) == {"a.py": (2, None)}


def test_a_data_file_that_is_damaged_or_holds_a_program_is_refused():
    data = python_data("endless", {"a.py": [[1]]}).read_bytes()
    sqlite3.connect("endless").executescript("""
        DROP TABLE arc;
        CREATE VIEW arc (file_id, fromno, tono) AS
        WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT n, n, n FROM r""")
    for path in ("endless", write("cut", data[:5000]), write("old", "!coverage.py: private {}")):
        assert export(path).problems()[0] == "damaged-coverage"


@pytest.mark.parametrize("report", [
    lcov(lines={}, rows=["LF:9", "LH:3"]), cobertura(claims=9),
    '<report><counter type="LINE" missed="1" covered="1"/></report>',
    '{"data":[{"files":[{"filename":"a.c","summary":{"instantiations":{}}}]}]}'])
def test_totals_without_lines_cannot_be_merged(report):
    result = merged(report)
    assert result.problems() == ["summary-only", "no-coverage"] and "--exclude" not in result.stderr


def test_a_stranger_is_a_problem_only_if_it_was_named_or_its_name_promises_coverage():
    strangers = {"junit.xml": passing(), "coverage.json": '{"total": 80}', "notes.info": "Hello",
                 ".coveragerc": "[run]", ".coverage.1-journal": "x", "._.coverage": "x"}
    for name, content in {**strangers, "a.info": lcov()}.items():
        write(f"in/{name}", content)
    result = export("in", "--strict")
    assert (result.status, result.problems(), by_path(result)) == (0, [], {"a.c": (1, 2)})
    assert export("in/a.info", "in/.coveragerc").problems() == []
    assert export("in/a.info", "in/junit.xml").problems() == ["not-coverage"]
    for name, content, kind in [(".coverage.2", "text", "not-coverage"),
                                ("lcov.info", "", "empty-coverage"),
                                ("coverage.xml", "<?xml ver", "damaged-coverage"),
                                ("coverage.json", '{"meta": {"ver', "damaged-coverage"),
                                ("cobertura.xml", cobertura(), "empty-coverage")]:
        path = write(f"in/{name}", content)
        assert export("in").problems() == [kind]
        path.unlink()


@pytest.mark.parametrize("report, words", [
    (lcov(lines={10_000_001: 1}), "10,000,000"),
    (lcov("d/" * 2049), "4,096"),
    (cobertura(xml_class("b.c", xml_line(1, 1, 0, 65_536))), "65,535"),
    (cobertura(sources=range(257)), "256"),
    ("mode: set\n" + "a.go:1.1,900000.1 1 1\n" * 1000, "span"),
    ('{"files":{"a":{"executed_lines":' + "[" * 100_000, "shard-0"),
    ("<coverage>" + "<a>" * 100_000, "shard-0"),
], ids=["line", "path", "branches", "sources", "spans", "json-depth", "xml-depth"])
def test_a_report_past_a_limit_is_refused(report, words):
    result = merged(report, lcov("sound.c"), args=["--strict"])
    assert (result.status, result.problems()) == (3, ["damaged-coverage"])
    assert words in result.stderr and by_path(result)["sound.c"] == (1, 2)


MANY = range(100_000, 0, -1)


@pytest.mark.skipif(SANITIZED, reason="the sanitizers reserve terabytes")
@pytest.mark.parametrize("make, files, lines", [
    (lambda: lcov(lines={1: 1}) * 1_000_000, 1, 1),
    (lambda: "".join(lcov(lines={n: 1}) for n in MANY), 1, len(MANY)),
    (lambda: "".join(lcov(f"{n}/a.c", {1: 1}) for n in MANY[::4]), len(MANY) // 4, len(MANY) // 4),
    (lambda: lcov(lines={1: 1}, rows=(f"BRDA:1,{n},0,1" for n in MANY)), 1, 1),
    (lambda: lcov(lines={1: 1}, rows=(f"FN:{n},f" for n in MANY[::4])), 1, 1),
    (lambda: lcov(lines=dict.fromkeys(range(1, 10_001), 1),
                  rows=(f"FN:1,10000,f{n}" for n in range(10_000))), 1, 10_000),
], ids=["repeats", "lines", "files", "branches", "one-name", "overlapping-functions"])
def test_nothing_is_quadratic(make, files, lines):
    write("in", make())
    result = shell("ulimit -v 524288 && ulimit -t 30 && coverage-export in --jobs 1 --strict "
                   "--out out --to lcov --to cobertura >records; echo $?; tail -n 2 records")
    status, summary, _ = map(json.loads, result.text.splitlines())
    assert (status, summary["files"], summary["lines"]) == (0, files, lines)


def test_an_empty_body_in_go_has_no_line_to_cover():
    result = merged("mode: set\np/a.go:3.14,5.2 1 1\np/a.go:7.20,7.21 0 0\np/a.go:9.19,11.2 0 0\n",
                    args=["--fail-under", "100"])
    assert (result.status, by_path(result)) == (0, {"p/a.go": (3, 3)})


def test_spaces_at_the_end_of_lcovs_lines_make_no_second_function():
    report = lcov(rows=["FN:1,heat", "FNDA:1,heat"])
    result = merged(report, report.replace("\n", " \n"))
    assert (by_path(result), functions(result)) == ({"a.c": (1, 2)}, [("heat", 1, True)])


def test_lcov_with_carriage_returns_for_line_ends_is_refused_for_that_and_nothing_else():
    result = merged("TN:\r" + lcov().replace("\n", "\r"))
    assert result.problems() == ["damaged-coverage", "no-coverage"]
    assert "carriage returns" in result.stderr and "hidden" not in result.stderr
