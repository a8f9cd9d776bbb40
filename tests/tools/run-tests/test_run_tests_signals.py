"""run-tests under timeouts and cancellations, and when the machine lets it down."""

import os
import pty
import resource
import signal
import time
from pathlib import Path

import pytest

from harness import run, shell, write
from running import (REPORT, Report, is_alive, run_script, started, wait_for_line, wait_until,
                     write_program)

RUNNER_GRACE_SECONDS = 7.5

# A child in the group, and a daemon that left it and ignores all that it can.
FAMILY = """
sleep 300 & echo $! >child
(setsid sh -c 'trap "" INT TERM; echo $$ >daemon; exec sleep 300' &)
echo $$ >leader
"""


def family():
    return [int(wait_for_line(name)) for name in ("child", "daemon", "leader")]


def test_output_is_shown_as_it_comes():
    os.mkfifo("go")
    with started("run-tests", "sh", "-c", "printf early; cat go") as process:
        assert process.stdout.read(5) == b"early"
        Path("go").write_text("late")
        assert (process.stdout.read(), process.wait()) == (b"late", 0)


def test_a_command_sees_a_terminal_where_run_tests_has_one():
    ours, theirs = pty.openpty()
    result = run_script("test -t 1 && ! test -t 2 && echo yes", stdout=theirs)
    assert (result.status, os.read(ours, 100)) == (0, b"yes\r\n")
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP],
                         ids=lambda number: number.name)
def test_a_cancellation_ends_every_process_and_then_runs_the_hook(number):
    hook = "kill -0 $(cat daemon) 2>/dev/null || echo unlocked"
    with started("run-tests", "--grace", "0.1", "--on-cancel", hook, "sh", "-c", FAMILY + "wait",
                 preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)) as process:
        pids = family()
        process.send_signal(number)
        assert process.stdout.read().endswith(b"sh was cancelled\nunlocked\n")
        assert process.wait() == 143
    assert not any(map(is_alive, pids))
    report = Report()
    assert (report.reasons, report.only_case["status"]) == (["sh was cancelled"], "skipped")


def test_a_cancellation_outlasts_a_deaf_command_and_a_hung_hook():
    with started("run-tests", "--grace", "300", "--on-cancel", "echo $$ >hook; exec sleep 300",
                 "sh", "-c", 'trap "" INT TERM' + FAMILY + "wait") as process:
        pids = family()
        process.send_signal(signal.SIGINT)
        deadline = time.monotonic() + RUNNER_GRACE_SECONDS
        pids.append(int(wait_for_line("hook")))
        process.send_signal(signal.SIGTERM)
        assert process.wait(deadline - time.monotonic()) == 143
    assert not any(map(is_alive, pids))
    assert not Report().complete


def test_a_cancellation_does_not_wait_for_a_stalled_reader():
    with started("run-tests", "--on-cancel", "echo >unlocked", "sh", "-c",
                 "echo >ready; exec yes") as process:
        wait_for_line("ready")
        process.terminate()
        wait_for_line("unlocked")
        assert Report().reasons == ["sh was cancelled"]
        process.stdout.close()
        assert process.wait() == 143


def test_a_cancellation_during_the_probes_starts_nothing():
    write_program("bin/mpirun", "echo $$ >probe; exec sleep 300")
    with started("run-tests", "--needs", "mpi", "--on-cancel", "exit 4", "touch", "ran",
                 env={"PATH": f"{Path.cwd()}/bin:{os.environ['PATH']}"}) as process:
        probe = wait_for_line("probe")
        process.terminate()
        assert b"--on-cancel exited with 4" in process.stdout.read() and process.wait() == 143
    assert not (is_alive(probe) or Path("ran").exists() or Report().complete)


def test_a_timeout_escalates_and_runs_no_hook():
    script = "trap 'echo INT' INT; trap 'echo TERM' TERM; while :; do sleep 300 & wait; done"
    result = run_script(FAMILY + script, "--timeout", "1", "--grace", "0.4",
                        "--on-cancel", "touch hook", "--pass-regex", "INT")
    assert (result.status, result.text, Path("hook").exists()) == (124, "INT\nTERM\n", False)
    assert not any(map(is_alive, family()))
    report = Report()
    assert (report.reasons, report.only_case["status"]) == (["sh timed out after 1.0s"], "crashed")


def test_output_puts_the_idle_timeout_off():
    result = run_script("for i in $(seq 12); do echo $i; sleep 0.1; done; exec sleep 300",
                        "--idle-timeout", "1")
    assert (result.status, result.text.split()[-1]) == (124, "12")
    assert Report().reasons == ["sh timed out: it printed nothing for 1.0s"]


def test_after_a_normal_end_the_group_is_stopped_and_daemons_stay():
    result = run_script(FAMILY + "until test -s daemon; do sleep 0.01; done")
    child, daemon, _ = family()
    try:
        assert (result.status, is_alive(child), is_alive(daemon)) == (0, False, True)
    finally:
        os.kill(daemon, signal.SIGKILL)


def test_sigkill_takes_the_command_along_and_leaves_no_old_report():
    write(REPORT, "old")
    with started("run-tests", "sh", "-c", "echo $$ >leader; exec sleep 300",
                 env={"TMPDIR": write("tmp/keep", "").parent}) as process:
        leader = wait_for_line("leader")
        process.kill()
    wait_until(lambda: not is_alive(leader))
    assert sorted(os.listdir()) == ["leader", "tmp"]


def test_nothing_is_left_in_the_temporary_folder():
    os.mkdir("tmp")
    result = run_script("ls tmp", env={"TMPDIR": "tmp"})
    assert result.text.startswith("run-tests-") and os.listdir("tmp") == []


def test_without_a_temporary_folder_the_command_still_runs():
    result = run_script("true", env={"TMPDIR": "absent"})
    assert (result.status, Report().complete) == (0, True)
    assert "TMPDIR" in result.stderr


def test_a_closed_pipe_is_quiet_and_the_command_runs_on():
    result = shell("{ run-tests --name n seq 500000; echo $? >status; } | head -n 1")
    assert (result.text, result.stderr, Path("status").read_text()) == ("1\n", "", "3\n")
    assert Report().results == [("n", "passed")]


def test_output_to_a_full_disk_is_an_error():
    with open("/dev/full", "wb") as full:
        result = run("run-tests", "echo", stdout=full)
    assert result.status == 3 and "No space left on device" in result.stderr


def test_a_report_that_does_not_fit_leaves_none_that_looks_whole():
    room = 100_000
    write("given", '<testsuite><testcase name="a"/></testsuite>')
    result = run_script("cp given '{junit}'; seq 100000", "--fail-regex", "1",
                        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert result.status == 1 and "File too large" in result.stderr
    assert os.listdir() == ["given"]


@pytest.mark.parametrize("path", ["folder", "folder/file/r.xml"])
def test_a_report_that_cannot_be_written_is_found_out_before_the_tests(path):
    write("folder/file", "")
    result = run_script("touch ran", "--junit", path)
    assert (result.status, Path("ran").exists()) == (3, False)
    assert f"cannot write {path}" in result.stderr
