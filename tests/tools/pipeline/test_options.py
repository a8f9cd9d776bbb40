"""What the command lines of all tools share."""

import os
import pty
import subprocess

import pytest

from harness import BIN, environment, run, write
from junit_files import failing, passing
from manual import TOOLS, options

each_tool = pytest.mark.parametrize("tool", TOOLS)


def at_terminal(*command, env=None):
    """Gives the status and all that a terminal shows."""
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen([BIN / command[0], *command[1:]], stdin=theirs, stdout=theirs,
                          stderr=theirs, env=environment({"TERM": "xterm", **(env or {})})) as tool:
        os.close(theirs)
        with pytest.raises(OSError):
            while True:
                shown += os.read(ours, 65536)
    os.close(ours)
    return tool.returncode, shown.decode()


@each_tool
def test_help_names_every_option(tool):
    result = run(tool, "--help")
    assert (result.status, result.stderr) == (0, "")
    assert result.text.startswith(f"Usage: {tool} ")
    assert [name for name in options(tool) if name not in result.text] == []


@each_tool
def test_a_mistyped_option_gets_a_suggestion(tool):
    result = run(tool, "--verison")
    assert (result.status, result.stdout) == (2, b"")
    assert result.stderr == (f"{tool}: unknown option '--verison'; did you mean '--version'?\n"
                             f"Try '{tool} --help'.\n")


@pytest.mark.parametrize("words, message", [
    (["--max-dept=3"], "unknown option '--max-dept'; did you mean '--max-depth'?"),
    (["--inc"], "unknown option '--inc'; did you mean '--include'?"),
    (["-dir"], "unknown option '-dir'; did you mean '--dir'?"),
    (["--zebra"], "unknown option '--zebra'"),
    (["--dir"], "--dir needs a value: DIR"),
    (["--dir", ""], "--dir needs a value: DIR"),
    (["--unframed=yes"], "--unframed takes no value"),
    (["--jobs", "0"], "--jobs takes a whole number from 1 to 64, not '0'"),
    (["--jobs=two"], "--jobs takes a whole number from 1 to 64, not 'two'"),
    (["--max-bytes", "lots"], "--max-bytes takes a size such as 4096, 512M or 2G, not 'lots'"),
    (["--format", "xml"], "--format takes json|text, not 'xml'"),
])
def test_wrong_usage_says_what_is_wrong(words, message):
    result = run("unzip-reports", *words)
    assert (result.status, result.stdout) == (2, b"")
    assert result.stderr.splitlines()[0] == f"unzip-reports: {message}"


def test_options_may_follow_operands_until_two_dashes():
    write("a.xml", passing())
    write("--b.xml", passing())
    result = run("merge-junit", "a.xml", "--config=x", "--", "--b.xml")
    assert [report["config"] for report in result.of("report")] == ["x", "x"]


@pytest.mark.parametrize("tool", ["unzip-reports", "merge-junit", "flaky-tally", "slow-tally",
                                  "coverage-export", "publish-report"])
def test_a_tool_does_not_wait_at_a_terminal(tool):
    status, shown = at_terminal(tool)
    assert status == 2 and shown.startswith(f"Usage: {tool} ")


def test_a_terminal_gets_a_table_in_colour_unless_told_otherwise():
    write("linux/a.xml", failing())
    _, coloured = at_terminal("merge-junit", "linux")
    _, plain = at_terminal("merge-junit", "linux", env={"NO_COLOR": "1"})
    assert "\033[" in coloured and "\033" not in plain
    assert plain.splitlines()[1].split() == ["linux", "0", "1", "0", "linux/a.xml"]
    assert at_terminal("merge-junit", "linux", "--format", "json")[1].startswith('{"type":"begin"')
