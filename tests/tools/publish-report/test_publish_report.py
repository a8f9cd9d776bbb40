"""publish-report's result, outputs, annotations, text and faults."""

import os
import resource
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from harness import BIN, environment, run, stream, write
from publishing import (HOSTILE, commands, judged, of_every_kind, outputs, problem, publish,
                        rendered, terminal_controls, texts, verdict_of)

PASSED = verdict_of("a::ok", "passed")
GREEN, RED = judged(PASSED), judged(verdict_of("a::bad"))
COVERAGE = {"type": "coverage-summary", "files": 1, "lines": 8, "covered": 7, "percent": 87.5}
ONLY = ["--coverage-only"]

RESULTS = {
    "green": (GREEN, [], "pass", "true", 0),
    "red": (RED, [], "fail", "true", 0),
    "warning": (judged(PASSED, problem("odd", "warning")), [], "pass", "true", 0),
    "gate": (judged(PASSED, {"type": "gate", "name": "flaky"}), [], "pass", "true", 1),
    "red before green": (RED + GREEN, [], "fail", "true", 0),
    "red, its tests filtered out": (judged(result="fail"), [], "fail", "true", 0),
    "error after the summary": (GREEN + stream(problem("gone"), errors=1), [],
                                "incomplete", "false", 3),
    "error filtered out": (judged(result="incomplete", complete=False), [],
                           "incomplete", "false", 3),
    "red and incomplete": (judged(verdict_of("a"), problem("gone")), [], "fail", "false", 3),
    "no input": (b"", [], "incomplete", "false", 3),
    "cut stream": (GREEN[:GREEN.rindex(b"{")], [], "incomplete", "false", 3),
    "no summary": (stream(PASSED, COVERAGE), [], "incomplete", "false", 3),
    "no summary, best effort": (stream(), ["--best-effort"], "incomplete", "false", 0),
    "coverage only": (stream(COVERAGE), ONLY, "pass", "true", 0),
    "coverage only, and none": (stream(), ONLY, "pass", "true", 0),
    "coverage only, with an error": (stream(COVERAGE, problem("gone"), errors=1), ONLY,
                                     "incomplete", "false", 3),
}


@pytest.mark.parametrize("case", RESULTS)
def test_the_result_follows_from_every_summary_and_problem(case):
    records, args, result, complete, status = RESULTS[case]
    assert publish(records, *args).status == status
    assert (outputs()["result"], outputs()["complete"]) == (result, complete)
    assert result == "pass" or "✅" not in Path("summary.md").read_text()


def test_outputs_are_appended_and_add_up_the_summaries():
    write("outputs", "earlier=kept\n")
    verdicts = ["passed", "failed", "errored", "crashed", "flaky", "skipped"]
    publish(judged(*(verdict_of(each, each) for each in verdicts), COVERAGE) + GREEN)
    assert outputs() == {
        "earlier": "kept", "result": "fail", "complete": "true", "tests": "7", "passed": "2",
        "failed": "1", "errored": "1", "crashed": "1", "flaky": "1", "skipped": "1", "cases": "7",
        "red": "3", "new": "3", "quarantined": "0", "coverage": "87.5"}


@pytest.mark.parametrize("percent, shown", [(800 / 9, "88.88"), (99.999, "99.99"), (0.29, "0.29"),
                                            (100, "100.0")])
def test_the_coverage_output_is_rounded_down(percent, shown):
    publish(stream({**COVERAGE, "percent": percent}), *ONLY)
    assert outputs()["coverage"] == shown


def test_outside_a_workflow_it_only_prints():
    result = run("publish-report", input=judged(*of_every_kind()))
    assert not commands(result.text) and not os.listdir()
    assert "  flaky in 3 of 40 runs  @org/team" in result.text
    for line in ("  shard 3 of 3 left no report", "    a::new  src/a.py:1",
                 "  a::known  ", "  test_back (Back) from back.py",
                 "  src/a.py  changed but not run: 3-5,9",
                 "3 of 7 tests failed, and evidence is missing"):
        assert any(each.startswith(line) for each in result.text.splitlines()), line


def test_each_default_can_be_turned_off_or_sent_elsewhere():
    result = publish(RED, "--no-summary", "--no-annotations")
    assert not commands(result.text) and os.listdir() == ["outputs"]
    publish(RED, "--summary", "new/report.md")
    assert sorted(os.listdir()) == ["new", "outputs"]
    assert texts(rendered(Path("new/report.md").read_text()), "h2") == ["❌ 1 test failed"]


def test_with_json_it_passes_records_on_and_annotates_on_standard_error():
    records = judged(verdict_of("a::bad"), {"type": "unheard-of", "x": [1]})
    result = publish(records, "--format", "json")
    assert result.stdout.splitlines()[1:-1] == records.splitlines()[1:-1]
    assert [each.properties["title"] for each in commands(result.stderr)] == ["a::bad"]


def test_a_page_on_standard_output_has_it_to_itself():
    page = publish(RED, "--html", "-").text
    assert page.startswith("<!DOCTYPE html>") and page.endswith("</html>\n")


@pytest.mark.parametrize("args", [["--summary=-", "--format=json"], ["--summary=-", "--html=-"],
                                  ["--check", "\udcff"]])
def test_wrong_usage(args):
    assert run("publish-report", *args, input=GREEN).status == 2


def test_an_annotation_names_its_place_and_keeps_its_text():
    test = verdict_of("a::b[1,2]", file="dir,x/a:b.py", line=7, message="100% off\n%0A",
                      details="the trace", configs=["linux"])
    (command,) = commands(run("publish-report", "--annotations", input=judged(test)).text)
    assert command == ("error", {"file": "dir,x/a:b.py", "line": "7", "title": "a::b[1,2]"},
                       "100% off\n%0A\n\nThis test failed in linux.\n\nthe trace")


def test_ten_annotations_of_each_level_show_every_cause_before_any_twice():
    result = publish(judged(
        *(problem(f"gone {i}") for i in range(20)),
        *(verdict_of(f"a::known{i}", cause="known-flaky") for i in range(20)),
        *(verdict_of(f"a::flood{i}", message="flood", details="x" * 9000) for i in range(40)),
        *(verdict_of(f"z::rare{i}", message=f"rare {i}") for i in range(6)),
        *(verdict_of(f"a::flaky{i}", "flaky", flake_rate=i / 100) for i in range(30)),
        {"type": "coverage", "path": "a.py", "diff_missing": ",".join(map(str, range(1, 60, 2)))}))
    found = commands(result.text)
    assert Counter(each.name for each in found) == {"error": 10, "warning": 10, "notice": 10}
    assert [each.properties["title"] for each in found[:11]] == [
        *["Missing evidence"] * 3, "a::flood0", *(f"z::rare{i}" for i in range(6)), "a::flaky29"]
    assert max(len(each.message) for each in found) <= 4096


@pytest.mark.parametrize("text", HOSTILE)
def test_hostile_texts_add_no_command_and_no_output(text):
    plain = publish(judged(*of_every_kind()))
    expected = Path("outputs").read_text()
    result = publish(judged(*of_every_kind(lambda base: text + base)), "--title", text)
    log = result.text + result.stderr
    assert "##[" not in log and not terminal_controls(log)
    assert ([(each.name, each.properties.get("line")) for each in commands(log)]
            == [(each.name, each.properties.get("line")) for each in commands(plain.text)])
    assert Path("outputs").read_text() == expected * 2


def test_extreme_numbers_and_empty_records_do_no_harm():
    def stretched(record, number):
        return {key: type(value)(number) if type(value) in (int, float) else value
                for key, value in record.items()}

    records = [stretched(each, number) for each in of_every_kind()
               for number in (2**63 - 1, 1 - 2**63, 0)]
    bare = [{"type": kind} for kind in ("report", "rerun", "release", "coverage", "gate", "job")]
    result = publish(judged(*records, *bare), "--html", "page.html")
    assert (result.status, result.stderr) == (3, "")
    assert "failed" in texts(rendered(), "h2")[0]


@pytest.mark.parametrize("args, env", [(["--summary", "/dev/full"], {}),
                                       (["--html", "/dev/full"], {}),
                                       ([], {"GITHUB_OUTPUT": "/dev/full"})])
def test_a_full_disk_is_an_error_and_the_rest_appears(args, env):
    result = publish(RED, *args, env=env)
    assert result.status == 3 and "/dev/full" in result.stderr
    assert len(commands(result.text)) == 1


def test_a_write_that_fails_half_way_leaves_the_files_as_they_were():
    before = {name: write(name, "before\n") for name in ("summary.md", "page.html")}
    result = run("publish-report", "--summary=summary.md", "--html=page.html",
                 input=judged(*of_every_kind()),
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)))
    assert result.status == 3 and sorted(os.listdir()) == sorted(before)
    assert [path.read_text() for path in before.values()] == ["before\n"] * 2


def test_a_killed_run_leaves_nothing():
    with subprocess.Popen([BIN / "publish-report", "--summary=s.md", "--html=p.html"],
                          stdin=subprocess.PIPE, env=environment()) as tool:
        # More than a pipe holds, so the tool is reading by the time that this returns.
        tool.stdin.write(judged(*[PASSED] * 20_000)[:-10])
        tool.send_signal(signal.SIGKILL)
        tool.stdin.raw.close()
    assert (tool.returncode, os.listdir()) == (-signal.SIGKILL, [])


def test_a_closed_pipe_is_quiet_and_the_files_are_written():
    reader, writer = os.pipe()
    os.close(reader)
    result = run("publish-report", "--summary=s.md", "--html=p.html", input=RED, stdout=writer)
    os.close(writer)
    assert (result.status, result.stderr, sorted(os.listdir())) == (3, "", ["p.html", "s.md"])


def test_an_unreadable_input_is_missing_evidence_beside_the_rest():
    result = publish(b"", "absent.jsonl", write("green.jsonl", GREEN))
    assert (result.status, outputs()["result"], outputs()["passed"]) == (3, "incomplete", "1")
    assert "absent.jsonl" in texts(rendered(), "li")[0]
