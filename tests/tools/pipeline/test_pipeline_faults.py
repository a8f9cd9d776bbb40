"""unzip-reports and merge-junit when the machine lets them down."""

import os
import resource
import subprocess
from pathlib import Path

import pytest

from harness import BIN, OBEYING_PERMISSIONS, SANITIZED, environment, run, shell, stream, write
from junit_files import case, passing, pick, suite, zipped

LARGE = suite(*(case(f"test_{number}") for number in range(30_000)))
CASE = {"type": "case", "name": "t", "status": "passed"}


def disk_with(room):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))}


def files_in(folder):
    return sorted(path.name for path in Path(folder).rglob("*") if not path.is_dir())


def start(tool, *args):
    return subprocess.Popen([BIN / tool, *args], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                            env=environment())


@pytest.mark.parametrize("tool", ["unzip-reports", "merge-junit", "slow-tally", "flaky-tally",
                                  "coverage-export"])
def test_output_to_a_full_disk_is_an_error(tool):
    with open("/dev/full", "wb") as full:
        result = run(tool, input=stream(CASE), stdout=full)
    assert result.status == 3 and "No space left on device" in result.stderr


def test_a_closed_pipe_is_quiet():
    write("large.xml", LARGE)
    result = shell("{ merge-junit large.xml; echo $? >status; } | head -n 2")
    assert (result.stderr, len(result.stdout.splitlines())) == ("", 2)
    assert Path("status").read_text() == "3\n"


def test_a_member_that_does_not_fit_leaves_no_file():
    write("in.zip", zipped({"small.xml": passing(), "large.xml": LARGE}))
    result = run("unzip-reports", "in.zip", "--dir", "out", **disk_with(100_000))
    assert (result.status, result.problems()) == (3, ["write-failed"])
    assert files_in("out") == pick(result.of("file"), "member") == ["small.xml"]


@pytest.mark.parametrize("report", [passing(), LARGE, LARGE.replace('"s"', '"pytest"')],
                         ids=["small", "large", "held"])
def test_a_merged_file_that_does_not_fit_leaves_the_old_one(report):
    write("in.xml", report)
    write("out/merged.xml", "old")
    result = run("merge-junit", "in.xml", "--xml", "out/merged.xml", **disk_with(200))
    assert result.status == 3 and "write-failed" in result.problems()
    assert (files_in("out"), Path("out/merged.xml").read_text()) == (["merged.xml"], "old")


def test_a_folder_that_cannot_be_made_is_named():
    write("in.zip", zipped({"a.xml": passing()}))
    for result in (run("unzip-reports", "in.zip", "--dir", "in.zip/out"),
                   run("merge-junit", "in.zip", "--xml", "in.zip/out/merged.xml")):
        assert (result.status, result.problems()) == (3, ["write-failed"])
        assert "in.zip" in result.stderr


def test_a_stage_killed_half_way_leaves_no_file_and_an_incomplete_run():
    waiting = stream({"type": "file", "path": str(write("large.xml", LARGE))}).splitlines(True)[:-1]
    with start("merge-junit", "--xml", "out/merged.xml") as tool:
        tool.stdin.writelines(waiting)
        tool.stdin.flush()
        output = tool.stdout.read(500_000)
        tool.kill()
        output += tool.stdout.read()
    result = run("flaky-tally", input=output)
    assert (result.status, result.one("summary")["complete"]) == (3, False)
    assert result.problems("error") == ["cut-stream"]
    assert files_in(".") == ["large.xml"]


def test_a_kill_while_unpacking_leaves_only_whole_files():
    for number in range(8):
        write(f"in/{number}.zip", zipped({f"{each}.xml": LARGE for each in range(2)}))
    with start("unzip-reports", "in", "--dir", "out") as tool:
        tool.stdout.readline()
        tool.stdout.readline()
        tool.kill()
    assert {path.stat().st_size for path in Path("out").rglob("*.xml")} == {len(LARGE)}


@pytest.mark.parametrize("tool, kind", [("unzip-reports", "artifact"), ("merge-junit", "file")])
@pytest.mark.parametrize("jobs", ["1", "4"])
def test_a_stage_hands_on_what_it_has_before_its_input_ends(tool, kind, jobs):
    path = write("j.xml", passing())
    begin, record, _ = stream({"type": kind, "path": str(path)}).splitlines(True)
    with start(tool, "--jobs", jobs) as process:
        process.stdin.write(begin + record)
        process.stdin.flush()
        process.stdout.readline()
        assert process.stdout.readline().startswith((b'{"type":"file"', b'{"type":"case"'))
        process.kill()


def test_pipelines_can_share_a_folder():
    for number in range(20):
        write(f"in/{number}.zip", zipped({f"{each}.xml": passing(f"t{each}") for each in range(9)}))
    shell("for n in 1 2 3 4; do unzip-reports --dir out in | merge-junit >$n.jsonl & done; wait")
    alone = shell("unzip-reports --dir out in | merge-junit")
    assert (alone.status, len(alone.of("case"))) == (0, 180)
    assert {Path(f"{n}.jsonl").read_bytes() for n in (1, 2, 3, 4)} == {alone.stdout}
    assert len(files_in("out")) == 180


def test_a_file_or_folder_without_permission_is_named():
    write("in/secret.xml", passing()).chmod(0)
    write("in/locked/a.xml", passing()).parent.chmod(0)
    result = shell(f"{OBEYING_PERMISSIONS} merge-junit in")
    os.chmod("in/locked", 0o700)
    assert sorted(pick(result.of("problem"), "path")) == ["in/locked", "in/secret.xml"]
    assert result.status == 3 and "Permission denied" in result.stderr


@pytest.mark.skipif(SANITIZED, reason="the sanitizers reserve terabytes")
def test_a_million_repeats_of_one_name_fit_in_little_memory():
    write("j.xml", suite(case() * 1_000_000, name="pytest", tests=1))
    result = shell("ulimit -v 262144; merge-junit --jobs 1 j.xml --xml merged.xml | flaky-tally")
    assert pick(result.of("test"), "verdict", "failed", "passed") == [("flaky", 999_999, 1)]
