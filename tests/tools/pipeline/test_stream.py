"""The frame around a stream, and the statuses that follow from it."""

import json

import pytest

from harness import run, shell, stream, write
from junit_files import passing

FILTERS = ["unzip-reports", "merge-junit", "slow-tally", "flaky-tally", "coverage-export",
           "track-flakes --history=history.db"]
CASE = {"type": "case", "classname": "pkg.C", "name": "t", "status": "passed"}
ERROR = {"type": "problem", "level": "error", "kind": "made-up", "message": "upstream trouble"}
each_filter = pytest.mark.parametrize("command", FILTERS)


def lines(*texts):
    """A framed stream with exactly these lines in it."""
    begin, end = stream().splitlines(keepends=True)
    return begin + b"".join(text + b"\n" for text in texts) + end


def unframed(*records):
    return b"".join(stream(*records).splitlines(keepends=True)[1:-1])


@each_filter
def test_output_has_one_frame_of_its_own(command):
    tool = command.split()[0]
    output = run(*command.split(), input=stream(CASE) + stream(CASE)).stdout.splitlines()
    markers = [record for record in map(json.loads, output) if record["type"] in ("begin", "end")]
    version = run(tool, "--version").text.split()[-1]
    assert markers == [{"type": "begin", "tool": tool, "version": version, "schema": 1},
                       {"type": "end", "errors": 0}]
    assert all(line.startswith(b'{"type":') for line in output)


@each_filter
def test_other_records_pass_byte_for_byte(command):
    odd = b' { "x" : [1.50, {"y":"\\u00e9"}], "type" : "from-the-future" }\r'
    result = run(*command.split(), input=lines(odd, json.dumps(CASE).encode()))
    assert b"\n" + odd + b"\n" in result.stdout


@each_filter
def test_an_upstream_error_is_counted_but_not_printed_again(command):
    result = run(*command.split(), input=stream(CASE, ERROR, errors=1))
    assert (result.status, result.problems("error")) == (3, ["made-up"])
    assert result.stdout.endswith(b'{"type":"end","errors":1}\n')
    assert "upstream trouble" not in result.stderr


@each_filter
def test_an_upstream_gate_gives_status_1_and_an_error_outranks_it(command):
    gate = {"type": "gate", "name": "red", "message": "1 test is red"}
    assert run(*command.split(), input=stream(CASE, gate)).status == 1
    assert run(*command.split(), input=stream(CASE, gate, ERROR, errors=1)).status == 3


@each_filter
@pytest.mark.parametrize("lost", [1, 5, 35])
def test_a_stream_that_stops_early_is_cut(command, lost):
    result = run(*command.split(), input=stream(CASE, CASE)[:-1 - lost])
    assert (result.status, result.problems("error")) == (3, ["cut-stream"])


def test_a_cut_stream_is_noticed_before_a_whole_one():
    result = run("flaky-tally", input=stream(CASE)[:-30] + b"\n" + stream(CASE))
    assert "cut-stream" in result.problems("error")
    assert result.one("summary")["complete"] is False


def test_a_stage_that_never_ran_leaves_the_run_incomplete():
    result = shell("false | merge-junit | flaky-tally")
    summary = result.one("summary")
    assert (result.status, summary["result"], summary["complete"]) == (3, "incomplete", False)
    assert result.problems()[0] == "no-input"


def test_errors_that_a_filter_dropped_still_count():
    result = run("flaky-tally", input=stream(CASE, errors=2))
    assert (result.status, result.problems()) == (3, ["filtered-errors"])
    assert run("flaky-tally", "--best-effort", input=stream(CASE, errors=2)).status == 3


def test_records_need_a_frame_unless_it_is_waived():
    result = run("flaky-tally", input=unframed(CASE, CASE))
    assert (result.status, result.problems()) == (3, ["unframed"])
    assert "jq -c 'select(" in result.stderr
    assert result.one("summary")["cases"] == 2
    assert run("flaky-tally", "--unframed", input=unframed(CASE)).status == 0


def test_any_valid_json_is_read():
    line = (b'{ "status" : "f\\u0061iled", "extra": {"a": [null, true, -1e-3]}, "line": 3.0,'
            b' "file": "a.py", "message": null, "name": "\\ud83d\\ude00", "type": "case" }')
    data = b"\xef\xbb\xbf" + lines(b"", line).replace(b"\n", b"\r\n").rstrip()
    test = run("flaky-tally", input=data).one("test")
    assert (test["name"], test["verdict"], test["line"]) == ("😀", "failed", 3)


@pytest.mark.parametrize("line, cause", [
    (b"Traceback (most recent call last):", "expected an object at column 1"),
    (b'{"name":"t"}', 'no "type"'),
    (b'{"type":"case","name":"t"}', '"status" is missing'),
    (b'{"type":"case","status":"fine"}', '"status" cannot be "fine"'),
    (b'{"type":"case","status":"passed","line":1.5}', '"line" must be a whole number'),
    (b'{"type":"case","status":"passed","name":7}', '"name" must be a string'),
    (b'{"type":"case","status":"passed","name":"\xff"}', "valid UTF-8"),
    (b'{"type":"case","status":"passed"} trailing', "the end of the line"),
    (b'{"type":"case","status":"passed","type":"test"}', "two types"),
    (b'{"type":"other","x":' + b"[" * 100_000, "nest more than 2048 deep"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_line_is_named_and_the_rest_is_read(line, cause):
    result = run("flaky-tally", write("in.jsonl", lines(line, json.dumps(CASE).encode())))
    assert (result.status, result.problems()) == (3, ["bad-record"])
    assert "in.jsonl: line 2 is no record: " in result.stderr and cause in result.stderr
    assert result.one("summary")["passed"] == 1


def test_many_bad_lines_are_counted():
    result = run("slow-tally", input=lines(*[b"?"] * 1000))
    assert result.problems().count("bad-record") == 11
    assert "990 more lines" in result.stderr


def test_an_endless_line_is_refused():
    result = shell("tr '\\0' x </dev/zero | flaky-tally")
    assert result.status == 3 and "longer than 64 MiB" in result.stderr


def test_a_newer_schema_is_refused():
    result = run("flaky-tally", input=stream(CASE).replace(b'"schema": 1', b'"schema": 2'))
    assert (result.status, result.problems()) == (3, ["newer-schema"])


def test_a_report_given_to_the_wrong_tool_names_the_right_one():
    result = run("flaky-tally", input=passing())
    assert result.status == 3 and "pass it through merge-junit" in result.stderr


def test_operands_are_read_in_place_of_standard_input():
    write("a.jsonl", stream(CASE))
    assert run("flaky-tally", "a.jsonl", input=stream(CASE)).one("summary")["cases"] == 1
    assert run("flaky-tally", "a.jsonl", "-", input=stream(CASE)).one("summary")["cases"] == 2


def test_best_effort_lowers_only_a_tools_own_errors():
    result = run("merge-junit", "--best-effort", "absent.xml")
    assert (result.status, result.problems("error")) == (0, [])
    assert run("merge-junit", "--best-effort", input=stream(ERROR, errors=1)).status == 3
