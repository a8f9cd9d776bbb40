"""run-tests: where the report goes, and what an exit status, a report and a pattern come to."""

import json
import os
from pathlib import Path

import pytest

from harness import BIN, need, run, stream, write
from running import REPORT, Report, pytest_command, run_script, write_program, write_tests

PASSING = '<testsuite name="s" tests="1"><testcase classname="c" name="a"/></testsuite>'
FAILING = PASSING.replace('"a"/>', '"a"><failure message="no"/></testcase>')


def run_reporter(report, then, *options):
    """Runs a command that writes the report that it is asked for."""
    write("given", report)
    return run_script(f"cp given '{{junit}}'; {then}", *options)


@pytest.mark.parametrize("options, path", [
    ([], REPORT),
    (["--config", "cpu-unit"], "test-results-cpu-unit.xml"),
    (["--shard", "2/4"], "test-results-2of4.xml"),
    (["--config", "cpu-unit", "--shard", "2/4"], "test-results-cpu-unit-2of4.xml"),
    (["--junit", "new/folder/r.xml", "--config", "x"], "new/folder/r.xml"),
])
def test_the_report_is_named_by_the_options_and_the_command_is_told(options, path):
    result = run("run-tests", *options, "--", "echo", "{junit}", "--a={junit},{junit}")
    full = Path(path).resolve()
    assert result.text == f"{full} --a={full},{full}\n"
    assert [each.resolve() for each in Path().rglob("*") if each.is_file()] == [full]


def test_the_report_carries_its_configuration_and_shard_under_any_name():
    run("run-tests", "--config", "../gpu/é", "--shard", "2/3", "--", "true")
    (written,) = Path().glob("test-results-*-2of3.xml")
    case = Report(written.rename("other.xml")).only_case
    assert (case["config"], case["shard"]) == ("../gpu/é", 2)
    assert run("merge-junit", "other.xml").problems() == ["missing-shard"] * 2


def test_a_bare_program_is_one_case_and_its_streams_stay_apart():
    result = run_script("cat; echo two >&2; exit 7", "--name", "boot", input="one\n")
    assert (result.status, result.text) == (7, "one\n")
    assert result.stderr == "two\nrun-tests: failed: sh exited with 7\n"
    report = Report()
    assert report.complete and report.results == [("boot", "failed")]
    assert sorted(report.only_case["details"].split()) == ["one", "two"]
    assert "synthetic" not in report.only_case


def test_the_case_is_named_by_the_commands_words():
    assert run("run-tests", "echo", "--junit", "a b").text == "--junit a b\n"
    assert Report().results == [("echo --junit a b", "passed")]


@pytest.mark.parametrize("script, options, status, case, complete", [
    ("exit 0", [], 0, "passed", True),
    ("exit 1", [], 1, "failed", True),
    ("exit 2", [], 2, "failed", True),
    ("exit 3", [], 3, "failed", True),
    ("exit 5", [], 5, "failed", True),
    ("exit 255", [], 255, "failed", True),
    ("exit 8", ["--ok-exit", "5,8"], 0, "passed", True),
    ("exit 2", ["--ok-exit", "1", "--ok-exit", "2"], 0, "passed", True),
    ("exit 139", [], 139, "crashed", False),
    ("exit 141", ["--ok-exit", "141"], 0, "passed", True),
    ("kill -KILL $$", ["--ok-exit", "137"], 137, "crashed", False),
    ("kill -USR1 $$", [], 138, "crashed", False),
    ("echo OK; exit 1", ["--pass-regex", "OK"], 0, "passed", True),
    ("echo OK; exit 2", ["--pass-regex", "no", "--pass-regex", "O+K"], 0, "passed", True),
    ("echo KO", ["--pass-regex", "OK", "--pass-regex", "ok"], 1, "failed", True),
    ("echo OK; echo BAD >&2", ["--pass-regex", "OK", "--fail-regex", "BAD"], 1, "failed", True),
    ("echo BAD; exit 9", ["--fail-regex", "BAD"], 9, "failed", True),
    ("echo BAD SKIP; exit 9", ["--fail-regex", "BAD", "--skip-regex", "SKIP"], 0, "skipped", True),
    ("echo OK; kill -TERM $$", ["--pass-regex", "OK"], 143, "crashed", False),
    ("echo SKIP; kill -TERM $$", ["--skip-regex", "SKIP"], 143, "crashed", False),
    ("echo 42 >f", ["--file-regex", "f=^4[0-9]$"], 0, "passed", True),
    ("echo 42 >f; exit 1", ["--file-regex", "f=42"], 1, "failed", True),
    ("echo a=1 >f; echo b >g", ["--file-regex", "f=a=1", "--file-regex", "g=c"], 1, "failed", True),
    ("true", ["--file-regex", "f=."], 1, "failed", True),
])
def test_what_a_bare_program_comes_to(script, options, status, case, complete):
    result = run_script(script, *options)
    report = Report()
    assert (result.status, report.only_case["status"], report.complete) == (status, case, complete)


@pytest.mark.parametrize("program, status, why", [("./absent", 127, "absent was not found"),
                                                  ("./plain", 126, "Permission denied")])
def test_a_command_that_cannot_start_is_an_error(program, status, why):
    write("plain", "")
    result = run("run-tests", "--", program)
    report = Report()
    assert (result.status, report.only_case["status"]) == (status, "errored")
    assert why in result.stderr and why in report.reasons[0]


@pytest.mark.parametrize("output, pattern, matches", [
    ("a\nb\n", "a.b", True),
    ("a\nb\nc\n", "^b$", True),
    ("a\r\nb\r\nc", "^b$", True),
    ("a\nb", "^b$", True),
    ("a\nbb\n", "^b$", False),
    ("a\0b\xff end", "b.* end", True),
    ("", "^$", True),
    ("a|b", r"a\|b", True),
])
def test_patterns_fit_the_whole_output_or_a_line(output, pattern, matches):
    write("output", output.encode("latin-1"))
    assert run_script("cat output", "--pass-regex", pattern).status == (0 if matches else 1)


@pytest.mark.parametrize("one, other", [(1, 2), (2, 1)])
def test_one_stream_does_not_split_a_line_of_the_other(one, other):
    script = f"printf 'all ' >&{one}; sleep 0.1; echo x >&{other}; sleep 0.1; echo broken >&{one}"
    assert run_script(script, "--fail-regex", "^all broken$").status == 1


def test_long_output_is_all_shown_and_searched_but_kept_in_part():
    filler = b"a" * (5 << 20)
    output = b"HEAD" + filler + b"\x1b[31mMIDDLE\0\xff]]>" + filler + b"TAIL"
    write("output", output)
    result = run_script("cat output", "--fail-regex", "a.*never", "--fail-regex", "MIDDLE")
    assert (result.status, result.stdout == output) == (1, True)
    case = Report().only_case
    assert case["message"] == "the output matches 'MIDDLE'"
    assert case["details"].startswith("HEAD") and case["details"].endswith("TAIL")
    assert Path(REPORT).stat().st_size < 3 << 20


def test_a_file_from_an_earlier_run_does_not_match():
    write("f", "42")
    result = run_script("true", "--file-regex", "f=42")
    assert result.status == 1 and "f is older than this run" in result.stderr
    assert run_script("printf 42 >f", "--file-regex", "f=42").status == 0


def test_a_whole_report_is_left_as_it_is():
    assert run_reporter(FAILING, "exit 1").status == 1
    assert Path(REPORT).read_text() == FAILING


@pytest.mark.parametrize("given, then, options, status, statuses, complete", [
    (PASSING, "exit 0", [], 0, ["passed"], True),
    (PASSING, "exit 1", [], 1, ["passed", "errored"], True),
    (PASSING, "exit 2", [], 2, ["passed", "errored"], True),
    (PASSING, "exit 3", [], 3, ["passed", "errored"], True),
    (PASSING, "kill -KILL $$", [], 137, ["passed"], False),
    (PASSING, "echo LEAK", ["--fail-regex", "LEAK"], 1, ["passed", "failed"], True),
    (FAILING, "exit 8", [], 8, ["failed"], True),
    (FAILING, "echo OK; exit 1", ["--pass-regex", "OK"], 1, ["failed"], True),
    (PASSING[:-5], "exit 0", [], 3, ["passed"], False),
    ("", "exit 0", [], 3, [], False),
    ("<html/>", "exit 0", [], 3, [], False),
    ("1..2\nok 1 - a\nnot ok 2 - b\n", "exit 1", [], 1, ["passed", "failed"], True),
])
def test_what_a_command_with_a_report_comes_to(given, then, options, status, statuses, complete):
    result = run_reporter(given, then, "--config", "c", "--junit", REPORT, *options)
    report = Report()
    assert (result.status, report.complete) == (status, complete)
    assert [case["status"] for case in report.cases] == statuses
    assert all(case["synthetic"] for case in report.cases if case.get("classname") == "run-tests")


@pytest.mark.parametrize("options, status", [
    ([], 0), (["--retry", 1], 1), (["--repeat", 2], 1), (["--quarantine", "q"], 1),
    (["--retry", 1, "--ok-exit", 0], 0)])
def test_success_with_failed_tests_is_pointed_out(options, status):
    write("q", "c::another\n")
    result = run_reporter(FAILING, "exit 0", *options)
    assert result.status == status and "its report has failed tests" in result.stderr
    assert run("flaky-tally", input=Report().merged.stdout).one("summary")["result"] == "fail"


@pytest.mark.parametrize("words", [["{junit}"], ["--junitxml=r.xml"], ["--output-junit", "r.xml"],
                                   ["--gtest_output=xml:r.xml"]])
def test_an_old_report_does_not_stand_in_for_a_promised_one(words):
    write("r.xml", PASSING)
    result = run("run-tests", "--junit", "r.xml", "--", "true", *words)
    report = Report("r.xml")
    assert (result.status, report.complete, report.cases) == (3, False, [])
    assert "did not write the report" in result.stderr


def test_drop_incomplete_removes_only_what_is_incomplete():
    assert run_reporter(PASSING, "exit 137", "--drop-incomplete").status == 137
    assert not Path(REPORT).exists()
    assert run_reporter(FAILING, "exit 1", "--drop-incomplete").status == 1
    assert Report().results == [("a", "failed")]


def test_an_unmet_need_skips_the_command_with_the_reason():
    result = run_script("touch ran", "--needs", "cpus", "--needs", "cpus>=90000")
    case = Report().only_case
    assert (result.status, case["status"], Path("ran").exists()) == (0, "skipped", False)
    assert case["message"].startswith("needs cpus>=90000: this machine has ")
    assert run_script("touch ran", "--needs", "memory>=1M").status == 0 and Path("ran").exists()


@pytest.mark.parametrize("need_, message", [
    ("gpu>=2", None), ("gpu>=3", "needs gpu>=3: this machine has 2"), ("mpi", "needs mpi: none"),
    ("cpus", "needs cpus: nothing of that name was probed")])
def test_needs_are_held_against_saved_capabilities(need_, message):
    write("c.jsonl", stream({"type": "capability", "name": "gpu", "present": True, "count": 2},
                            {"type": "capability", "name": "mpi", "reason": "none"}))
    run_script("true", "--needs", need_, "--capabilities", "c.jsonl")
    assert Report().only_case.get("message") == message
    run_script("true", "--needs", need_, env={"TESTPIPE_CAPABILITIES": "c.jsonl"})
    assert Report().only_case.get("message") == message


@pytest.mark.parametrize("name, ending", [
    ("gpus>=2", "did you mean 'gpu'?"), ("cpu", "did you mean 'cpus'?"),
    ("MPI", "did you mean 'mpi'?"), ("cuda", "did you mean 'nvidia'?"),
    ("tpu", "'tpu', so it counts as absent"), ("python3.999", None)])
def test_a_need_that_nothing_probes_for_is_pointed_out(name, ending):
    result = run_script("true", "--needs", "cpus>=90000", "--needs", name)
    warnings = [line for line in result.stderr.splitlines() if "warning" in line]
    assert (result.status, Report().only_case["status"]) == (0, "skipped")
    assert [line.endswith(ending) for line in warnings] == ([True] if ending else [])


def shard(index, **fields):
    return json.dumps({"type": "shard", "index": index, "tests": ["t"], **fields}) + "\n"


@pytest.mark.parametrize("option, content, why", [
    ("--capabilities", None, "No such file"),
    ("--capabilities", "", "holds no capability records"),
    ("--capabilities", '{"type":"capability"}', "line 1: a capability has no name"),
    ("--plan", None, "No such file"),
    ("--plan", "", "holds no shard records"),
    ("--plan", shard(1), "only 1 of the 2 shards"),
    ("--plan", shard(1) + shard(2)[:-9], "line 2"),
    ("--plan", shard(1, shards=3), "the plan has 3 shards, but --shard says 2"),
    ("--plan", shard(3), "there is no shard 3 of 2"),
    ("--plan", shard(1, by="colour"), "cannot be dealt by 'colour'"),
    ("--plan", shard(1) + shard(1), "more than one plan"),
    ("--plan", shard(1, plan="a") + shard(2, plan="b"), "more than one plan"),
])
def test_a_bad_input_runs_nothing_and_is_not_green(option, content, why):
    if content is not None:
        write("in.jsonl", content)
    result = run_script("touch ran", option, "in.jsonl", "--shard", "1/2", "--junit", REPORT)
    assert (result.status, Report().complete, Path("ran").exists()) == (3, False, False)
    assert "in.jsonl: " in result.stderr and why in result.stderr


def test_a_plan_that_nothing_follows_is_pointed_out():
    write("plan.jsonl", shard(1) + shard(2))
    result = run_script("true", "--plan", "plan.jsonl", "--shard", "1/2")
    assert "the plan was not followed" in result.stderr


@pytest.mark.parametrize("options, why", [
    (["--shard", "0/2"], "--shard takes G/N"),
    (["--shard", "3/2"], "--shard takes G/N"),
    (["--plan", "p"], "--plan needs --shard"),
    (["--junit", "-"], "name of a file"),
    (["--ok-exit", "256"], "from 0 to 255"),
    (["--ok-exit", "1,"], "from 0 to 255"),
    (["--needs", "gpu>"], "not a need"),
    (["--needs", "x" * 65], "not a need"),
    (["--pass-regex", "("], "not a regular expression"),
    (["--fail-regex", "a)|(b"], "not a regular expression"),
    (["--skip-regex", r"\d+"], "write [0-9]"),
    (["--file-regex", "f"], "not PATH=REGEX"),
    (["--timeout", "10000001"], "--timeout"),
])
def test_wrong_usage_touches_nothing(options, why):
    write(REPORT, "old")
    result = run_script("touch ran", *options)
    assert result.status == 2 and why in result.stderr
    assert (os.listdir(), Path(REPORT).read_text()) == ([REPORT], "old")


def test_a_command_is_required():
    result = run("run-tests", "--junit", "r.xml")
    assert result.status == 2 and "give the test command" in result.stderr


def write_ctest_project(text):
    write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\nproject(p NONE)\n"
                            "enable_testing()\n" + text)
    assert run("run-tests", "--junit", "cmake.xml", need("cmake"), "-B", "build").status == 0


def test_ctest_runs_pytest_through_run_tests_and_is_run_by_it():
    write_tests("def test_one(): pass\ndef test_two(): assert 0\n")
    words = " ".join(pytest_command(Path("test_a.py").resolve()))
    write_ctest_project(f"""
        add_test(NAME python COMMAND {BIN}/run-tests --junit python.xml -- {words})
        add_test(NAME direct COMMAND {words} -k one)
        add_test(NAME big COMMAND {BIN}/run-tests --junit big.xml --needs cpus>=90000 -- false)
        set_tests_properties(big PROPERTIES SKIP_REGULAR_EXPRESSION "run-tests: skipped: ")
    """)
    result = run("run-tests", "--config", "native", "--", need("ctest"), "--test-dir", "build",
                 "--output-junit", "{junit}")
    outer = Report("test-results-native.xml")
    assert (result.status, outer.complete) == (8, True)
    assert outer.results == [("python", "failed"), ("direct", "passed"), ("big", "skipped")]
    assert Report("build/python.xml").results == [("test_one", "passed"), ("test_two", "failed")]


def test_patterns_decide_as_ctests_properties_do():
    scripts = ["echo OK", "echo OK; exit 1", "echo KO", "echo OK BAD", "echo BAD SKIP; exit 1",
               "echo OK >&2; exit 4", "echo OK; kill -KILL $$"]
    patterns = {"pass": "O+K", "fail": "B.D", "skip": "SKIP"}
    properties = " ".join(f"{kind.upper()}_REGULAR_EXPRESSION {pattern}"
                          for kind, pattern in patterns.items())
    options = [f"--{kind}-regex={patterns[kind]}" for kind in patterns]
    ours, tests = [], ""
    for number, script in enumerate(scripts):
        write_program(f"t{number}", script)
        tests += (f"add_test(NAME t{number} COMMAND {Path.cwd()}/t{number})\n"
                  f"set_tests_properties(t{number} PROPERTIES {properties})\n")
        run("run-tests", *options, f"./t{number}")
        ours.append(Report().only_case["status"])
    write_ctest_project(tests)
    run("run-tests", need("ctest"), "--test-dir", "build", "--output-junit", "{junit}")
    assert ours == ["passed", "passed", "failed", "failed", "skipped", "passed", "crashed"]
    assert [case["status"] for case in Report().cases][:-1] == ours[:-1]
    assert Report().cases[-1]["status"] in ("failed", "crashed")
