"""The folder that coverage-export writes, and how it fares when data or the machine let it down."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from coverage_files import by_path, cobertura, export, exported, lcov, merged, python_data
from harness import BIN, environment, run, shell, stream, write
from junit_files import passing, pick, zipped

EVERYTHING = ["--out", "out", "--to", "lcov", "--to", "cobertura"]
WORKFLOW = {"GITHUB_ACTIONS": "true", "GITHUB_OUTPUT": "outputs"}
LARGE = "".join(lcov(f"src/{number}.c") for number in range(3000))


def in_out():
    return sorted(os.listdir("out"))


def meta():
    return Path("out/coverage-meta.txt").read_text().splitlines()


def file_record(name, content, **origin):
    return {"type": "file", "path": str(write(name, content)), **origin}


def test_json_is_the_default_and_others_come_by_to():
    merged(lcov(), args=EVERYTHING, env=WORKFLOW)
    assert in_out() == ["coverage-meta.txt", "coverage.json", "coverage.lcov", "coverage.xml"]
    assert Path("outputs").read_text() == "exported=true\n"
    merged(lcov("b.c"), args=["--out", "out"])
    assert in_out() == ["coverage-meta.txt", "coverage.json"]
    assert list(exported()["files"]) == ["b.c"]


def test_the_note_says_what_the_export_is_of():
    result = merged(lcov(), "", env={**WORKFLOW, "GITHUB_SHA": "abc123"}, args=[
        "--out", "out", "--meta", "arch=gfx942", "--meta", "suite=a=b\nsha=forged",
        "--gap", "children of torchrun", "--gap", "native kernels"])
    assert meta() == [
        "meta_version=1", "sha=abc123", "arch=gfx942", "suite=a=b\u240asha=forged", "files=1",
        "covered=1", "lines=2", "percent=50.00", "report=coverage.json", "shard_read=shard-0",
        "shard_without_data=shard-1", "problem=empty-coverage",
        "not_measured=children of torchrun", "not_measured=native kernels"]
    assert result.one("coverage-summary")["gaps"] == ["children of torchrun", "native kernels"]


def test_what_an_export_lacks_is_known_to_later_merges():
    merged(lcov(), lcov("b.c")[:-5], args=["--out", "first", "--gap", "kernels"])
    export("first", write("c.info", lcov("c.c")), "--out", "second", "--gap", "mpirun")
    result = export("second", "--fail-under=10")
    assert (result.status, result.problems()) == (3, ["damaged-coverage"])
    assert "second/coverage-meta.txt" in result.stderr
    assert result.one("coverage-summary")["gaps"] == ["kernels", "mpirun"]
    assert export("second/coverage.json", "--fail-under=10").status == 0


def test_an_export_lacks_a_shard_until_another_input_may_be_it():
    export(write("in/cov-1of2.info", lcov()), "--out", "in/out")
    result = export("in/out", "--fail-under=10")
    assert (result.status, result.problems()) == (3, ["missing-shard"])
    assert export("in/out", "--fail-under=10", "--partial").status == 0
    assert export("in/out", write("rest.info", lcov()), "--fail-under=10").status == 0
    write("in/cov-2of2.info", lcov())
    assert export("in", "--out", "in/out", "--strict").status == 0
    assert export("in/out", "--strict").status == 0


def test_the_note_says_100_percent_only_of_full_coverage():
    merged(lcov(lines={number: int(number > 1) for number in range(1, 30_000)}), args=EVERYTHING)
    assert "percent=99.99" in meta()


def test_the_commit_is_the_options_else_the_inputs_and_is_never_made_up():
    records = stream(file_record("a.info", lcov(), sha="tested"))
    for args, data, sha in ((["--sha", "given"], records, "given"), ([], records, "tested"),
                            (["a.info"], b"", "unknown")):
        export("--out", "out", *args, input=data)
        assert f"sha={sha}" in meta()


def test_earlier_attempts_count_and_other_commits_do_not():
    now = file_record("a.info", lcov(lines={1: 1, 2: 0, 3: 0}), sha="a")
    earlier = file_record("b.info", lcov(lines={2: 1}), sha="a", superseded=True)
    other = file_record("c.info", lcov(lines={3: 1}), sha="b")
    result = export("--strict", input=stream(now, earlier, {**other, "past": True}))
    assert (result.status, by_path(result)) == (0, {"a.c": (2, 3)})
    assert export("--strict", input=stream(now, other)).problems("error") == ["mixed-commits"]


@pytest.mark.parametrize("args", [
    ["absent"], ["folder"], ["empty"], ["junk"], ["no-files"], ["cut"], ["-"], ["idle"],
    ["a.info", "--include", "other"]], ids=" ".join)
def test_without_data_it_warns_and_leaves_neither_a_stub_nor_the_earlier_export(args):
    Path("folder").mkdir()
    python_data("idle")
    for name, content in {"empty": "", "junk": b"\0\1\2", "no-files": cobertura(),
                          "cut": "SF:a.c\n", "a.info": lcov()}.items():
        write(name, content)
    export("a.info", *EVERYTHING)
    result = export(*args, *EVERYTHING, env=WORKFLOW)
    assert (result.status, result.problems("error")) == (0, [])
    assert "no-coverage" in result.problems()
    assert (in_out(), Path("outputs").read_text()) == (["coverage-meta.txt"], "exported=false\n")
    assert export(*args, "--strict").status == export(*args, "--fail-under", "0").status == 3


def test_an_earlier_export_is_no_shard_unless_it_is_named():
    export(write("a.info", lcov("old.c")), *EVERYTHING)
    write("a.info", lcov("new.c"))
    assert list(by_path(export(".", "out/coverage.json", *EVERYTHING))) == ["new.c", "old.c"]
    assert list(by_path(export(".", *EVERYTHING))) == ["new.c"]


def test_an_export_counts_once_in_however_many_formats():
    merged(lcov(lines={1: 1}, rows=["FN:1,f", "FNDA:1,f", "BRDA:1,0,0,1", "BRDA:1,0,1,0"]),
           args=EVERYTHING)
    archive = write("in.zip", zipped({name: Path("out", name).read_bytes() for name in in_out()}))
    for inputs in (["out"], [archive], sorted(Path("out").iterdir())):
        result = export(*inputs, "--out", "again", "--strict")
        assert (result.status, exported("again")) == (0, exported())
    write("out/coverage.json", Path("out/coverage.json").read_text()[:200])
    result = export("out")
    assert (result.problems(), by_path(result)) == (["damaged-coverage"], {"a.c": (1, 1)})


def test_a_runners_own_report_in_the_folder_is_read_and_left():
    theirs = write("out/coverage.xml", lcov())
    assert by_path(export("out", "--out", "out")) == {"a.c": (1, 2)}
    export("absent", "--out", "out")
    assert (in_out(), theirs.read_text()) == (["coverage-meta.txt", "coverage.xml"], lcov())


def test_in_a_pipe_it_takes_the_coverage_and_passes_on_the_rest():
    write("in.zip", zipped({"junit.xml": passing(), "lcov.info": lcov()}))
    for pipe in ("merge-junit | flaky-tally | coverage-export",
                 "coverage-export | merge-junit | flaky-tally"):
        result = shell(f"unzip-reports in.zip | {pipe}")
        assert (result.status, result.of("file"), by_path(result)) == (0, [], {"a.c": (1, 2)})
        assert result.one("summary")["result"] == "pass"


def test_best_effort_does_not_hide_a_stage_that_died():
    cut = stream(file_record("a.info", lcov())).splitlines(True)[:-1]
    result = export(input=b"".join(cut))
    assert (result.status, result.problems("error")) == (3, ["cut-stream"])
    assert export("--best-effort", input=b"".join(cut)).status == 0


def test_allow_empty_excuses_only_a_run_with_no_coverage_and_no_gate():
    assert export("--allow-empty", input=stream()).problems() == []
    assert export("--allow-empty", "--fail-under", "0", input=stream()).status == 3
    assert merged(lcov(), args=["--allow-empty", "--exclude", "*"]).problems() == ["no-coverage"]


@pytest.mark.parametrize("script, words", [
    (None, "was not found"), ("echo noise; echo No module named coverage; exit 1", "No module"),
    ("exit 7", "exited with 7"), ("kill -9 $$", "SIGKILL"), ("true", "Python interpreter")])
def test_an_interpreter_that_fails_costs_only_the_percentage(script, words):
    python_data(".coverage", {"a.py": [[1, 2]]})
    if script:
        write("python", f"#!/bin/sh\n{script}\n").chmod(0o755)
    Path("temporary").mkdir()
    result = export(".coverage", "--python", "./python", env={"TMPDIR": "temporary"})
    assert (result.status, result.problems()) == (0, ["analysis-failed", "no-percentage"])
    assert words in result.stderr and by_path(result) == {"a.py": (2, None)}
    assert os.listdir("temporary") == []


def contents():
    return {name: Path("out", name).read_bytes() for name in in_out()}


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("args, status", [([], 0), (["--strict", "out/coverage.json"], 3)])
def test_a_full_disk_leaves_the_earlier_export_whole_and_says_it_is_not_new(args, status, shared):
    merged(lcov(), args=EVERYTHING)
    if shared:
        write("out/notes.txt", "mine")
    before = contents()
    result = merged(LARGE, args=[*EVERYTHING, *args], env=WORKFLOW,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)))
    assert (result.status, result.problems(), contents()) == (status, ["write-failed"], before)
    assert Path("outputs").read_text() == "exported=false\n"
    assert not list(Path().glob(".testpipe-draft-*"))


def test_an_export_keeps_its_folders_mode_link_and_other_files():
    Path("real").mkdir(0o750)
    Path("out").symlink_to("real")
    merged(lcov(), args=EVERYTHING)
    assert Path("out").is_symlink() and Path("real").stat().st_mode & 0o777 == 0o750
    write("out/html/index.html", "mine")
    merged(lcov("b.c"), args=["--out", "out"])
    assert in_out() == ["coverage-meta.txt", "coverage.json", "html"]
    assert export("out", "--strict").one("coverage")["path"] == "b.c"


def test_a_folder_that_was_replaced_only_in_part_lets_no_gate_pass():
    merged(lcov(), args=["--out", "out"])
    write("out/coverage.xml/in-the-way", "")
    assert merged(lcov("b.c"), args=EVERYTHING).problems() == ["write-failed"]
    assert export("out", "--fail-under=0").problems("error") == ["damaged-coverage"]


def test_an_input_that_the_export_would_replace_is_kept_and_not_read_again():
    write("out/coverage.lcov", lcov("old.c"))
    export("out", *EVERYTHING)
    assert Path("out/coverage.lcov.input").read_text() == lcov("old.c")
    write("out/coverage.lcov", lcov("new.c"))
    assert list(by_path(export("out", *EVERYTHING))) == ["new.c"]
    assert list(by_path(export("out", "--strict"))) == ["new.c"]


def test_an_export_that_is_an_input_is_not_replaced_by_less():
    merged(lcov(), lcov("b.c"), args=["--out", "out"])
    before = contents()
    export("out/coverage.json", "--out", "out", "--include", "nothing", env=WORKFLOW)
    assert (contents(), Path("outputs").read_text()) == (before, "exported=false\n")
    export("out/coverage.json", "--out", "out", "--include", "b.c")
    assert contents()["coverage.json.input"] == before["coverage.json"]


def test_a_folder_that_cannot_be_made_is_named():
    result = merged(lcov(), args=["--out", "shard-0/out"])
    assert (result.status, result.problems()) == (0, ["write-failed"])
    assert "shard-0" in result.stderr and by_path(result) == {"a.c": (1, 2)}


def test_a_closed_pipe_is_quiet_and_the_export_is_whole():
    write("large.info", LARGE)
    assert shell("coverage-export large.info --out out | head -n 1").stderr == ""
    assert len(exported()["files"]) == 3000


def test_a_kill_leaves_the_old_export_or_the_new():
    export(write("large.info", LARGE), *EVERYTHING, "--sha", "0")
    new = contents()
    for seconds in (0.005, 0.01, 0.02, 0.04, 0.08):
        merged(lcov(), args=EVERYTHING)
        old = contents()
        with subprocess.Popen([BIN / "coverage-export", "large.info", *EVERYTHING, "--sha", "0"],
                              stdout=subprocess.PIPE, env=environment()) as tool:
            time.sleep(seconds)
            tool.kill()
        assert contents() in (old, new)


def test_a_file_that_cannot_be_opened_is_named_and_left_for_the_next_tool():
    result = export(input=stream({"type": "file", "path": "gone"}, file_record("a.info", lcov())))
    assert (result.status, result.problems("warning")) == (0, ["unreadable-input"])
    assert pick(result.of("file"), "path") == ["gone"] and by_path(result) == {"a.c": (1, 2)}


@pytest.mark.parametrize("args", [
    ["--to", "lcov"], ["--out", ""], ["--out", "o", "--to", "html"], ["--meta", "arch"],
    ["--meta", "=x"], ["--map", "src"], ["--fail-under", "101"], ["--fail-under-diff", "1"],
    ["--fail-drop", "1"], ["--component", "api"], ["--component", "api="], ["--badge", "-"],
    ["--fail-under", "api=80"], ["--component", "a=a", "--fail-under", "a=most"],
    ["--diff", "-"]], ids=" ".join)
def test_wrong_usage_is_refused_before_any_output(args):
    result = run("coverage-export", *args)
    assert (result.status, result.stdout) == (2, b"") and args[-2] in result.stderr


def test_git_is_heard_though_sigchld_was_left_ignored():
    head = shell("git init -q && git -c user.name=t -c user.email=t@example.invalid "
                 "commit -q --allow-empty -m Begin && git rev-parse HEAD").text.strip()
    merged(lcov(), args=["--out", "out"],
           preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert len(head) >= 40 and f"sha={head}" in meta()


@pytest.mark.parametrize("line_end", ["\r\n", "\r", " \n", None], ids=repr)
def test_a_note_that_was_saved_again_or_emptied_lets_no_gate_pass_on_lost_data(line_end):
    merged(lcov(), "SF:cut.c\n", args=["--out", "out"])
    note = Path("out/coverage-meta.txt")
    write(note, note.read_text().replace("\n", line_end) if line_end else "")
    result = export("out", "--fail-under", "1")
    assert (result.status, result.problems()) == (
        3, ["damaged-coverage" if line_end else "unreadable-input"])
    assert "change" not in merged(lcov(), args=["--base", "out"]).one("coverage-summary")
