"""Whatever a stranger names a test, a file or an artifact, no tool's log obeys it."""

import json
from xml.sax.saxutils import quoteattr

import pytest

from github_issues_standin import GitHubWithIssues
from github_standin import GitHub, zip_of
from harness import run, shell, stream, write
from manual import TOOLS
from publishing import commands, problem, terminal_controls, verdict_of
from standin import Reply
from tracking import Repository, flaking

# "mark" shows that a name did reach the log.
NAMES = ["::error::mark", "\u3000::error::mark", "mark\n::error::x", "mark\r::error::x",
         "mark##[group]x", "mark\x1b[2J\x9b2J\x7f"]
NASTY = "".join(NAMES)
WORKFLOW = {"GITHUB_ACTIONS": "true"}


def assert_inert(result, shown=True):
    for log in (result.text, result.stderr):
        assert not commands(log) and not terminal_controls(log)
    assert not shown or "mark" in result.text + result.stderr


def junit(seconds=100):
    def attribute(text):
        return quoteattr(text).replace("\x1b", "&#27;")

    return "<testsuite name={0}>{1}</testsuite>".format(attribute(NASTY), "".join(
        f"<testcase classname={name} name={name} file={name} time='{seconds}'>"
        f"<failure message={name}>{name[1:-1]}</failure></testcase>"
        for name in map(attribute, NAMES)))


@pytest.fixture
def hostile_run():
    """Archives with a missing shard, a cut-off report and a member that tries to escape."""
    for name in NAMES:
        write(f"run/{name}-1of2.zip", zip_of({
            f"{name}.xml": junit(), f"cut/{name}.xml": junit()[:-40], f"../{name}": "",
            f"{name}.info": f"SF:{name}.c\nDA:1,0\nDA:{name}\nend_of_record\n"}))
        write(f"run/{name}.zip", b"PK\3\4 damaged")
    write("fast.xml", junit(1))
    write("ids", "\n".join(NAMES))
    write("durations", json.dumps({name: 1 for name in NAMES}))


PIPELINES = [
    "unzip-reports run",
    "unzip-reports run | merge-junit",
    "unzip-reports run | merge-junit | flaky-tally --fail-on red --expect-tests ids",
    "merge-junit --config c fast.xml | slow-tally --save-baseline base >/dev/null;"
    "unzip-reports run | merge-junit --config c | slow-tally --baseline base --fail-on slower",
    "unzip-reports run | merge-junit | flaky-tally | publish-report --no-annotations",
    "unzip-reports run | merge-junit | upload-records --allow-incomplete stored",
    "unzip-reports run | coverage-export --strict",
    "split-tests --shards 2 --durations durations ids",
]


@pytest.mark.parametrize("format", ["json", "text"])
@pytest.mark.parametrize("pipeline", PIPELINES)
def test_names_in_reports_and_archives(hostile_run, pipeline, format):
    assert_inert(shell(f"{pipeline} --format {format}", env=WORKFLOW),
                 shown=format == "json" or "split-tests" not in pipeline)


@pytest.mark.parametrize("format", ["json", "text"])
def test_names_and_messages_from_github(format):
    with GitHub() as github:
        workflow_run = github.add_run(head_branch=NASTY)
        for name in NAMES:
            workflow_run.add_artifact(name, zip_of({"a": ""}))
            workflow_run.add_job(name, "failure", html_url=name)
        github.fail("/zip", Reply(403, {"message": NASTY}))
        assert_inert(run("fetch-artifacts", "--format", format,
                         env={**github.env(workflow_run), **WORKFLOW}))


def test_tracking_flakes():
    with GitHubWithIssues() as github:
        repo = Repository(github)
        cases = flaking(NASTY, NASTY, config=NASTY)
        repo.earlier(cases, cases)
        repo.tally(cases)
        for options in ["--dry-run"], ["--dry-run", "--format=text"], ["--format=text"], []:
            assert_inert(repo.track(*options, env=WORKFLOW))
        assert_inert(repo.list())
        garbled = stream({"type": "problem", "level": NASTY}, {"type": NASTY}) + NASTY.encode()
        assert_inert(run("track-flakes", "--history", NASTY, "-", NASTY, input=garbled,
                         env={**github.env(), **WORKFLOW}))


@pytest.mark.parametrize("tool", TOOLS)
def test_a_wrong_option(tool):
    assert_inert(run(tool, f"--{NASTY}"))


FILTERS = [["unzip-reports"], ["merge-junit"], ["slow-tally"], ["flaky-tally"], ["coverage-export"],
           ["publish-report", "--no-annotations"], ["upload-records", "stored"]]


@pytest.mark.parametrize("command", FILTERS, ids=lambda command: command[0])
def test_records_that_another_program_wrote(command):
    """jq, for one, undoes the escapes that the tools write."""
    records = [problem(NASTY, "warning"), {"type": "note", "text": NASTY + "###[[\\##["}]
    result = run(*command, "--format", "json", env=WORKFLOW,
                 input=stream(verdict_of(NASTY), *records))
    assert_inert(result)
    assert all(record in result.records for record in records)


@pytest.mark.parametrize("command", FILTERS, ids=lambda command: command[0])
def test_a_garbled_stream_and_an_absent_file(command):
    garbled = stream({"type": "problem", "level": NASTY}, {"type": NASTY}) + NASTY.encode()
    assert_inert(run(*command, "--format", "json", "-", NASTY, input=garbled, env=WORKFLOW))
