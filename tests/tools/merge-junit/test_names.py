"""Configuration, shard, attempt and origin, from names, options and the environment."""

import json

import pytest

from harness import run, shell, stream, write
from junit_files import case, failing, passing, pick, properties, suite, tally, zipped

PLACE = ("config", "shard", "shards", "attempt")


def places(result):
    return pick(result.of("report"), *PLACE)


def from_artifact(name, member, **origin):
    record = {"type": "artifact", "name": name, "artifact": name, **origin,
              "path": str(write("download", zipped({member: passing()})))}
    return shell("unzip-reports | merge-junit --partial", input=stream(record))


@pytest.mark.parametrize("artifact, member, place", [
    ("test-results-cpu-unit-2-9912345678", "test-results-cpu-unit-2of4.xml",
     ("test-results-cpu-unit", 2, 4, None)),
    ("mac", "junit-1of3.xml", ("mac/junit", 1, 3, None)),
    ("test-reports-runattempt2-test-default-1-5-linux.4xlarge_31234567890.zip", "a/b.xml",
     ("test-reports-test-default-linux.4xlarge", 1, 5, 2)),
    ("py-3-12", "junit.xml", ("py-3-12", None, None, None)),
    ("node-20", "junit.xml", ("node-20", None, None, None)),
    ("py-3-12", "junit-3of4.xml", ("py-3-12/junit", 3, 4, None)),
    ("unit-go-1-21", "junit-1of4.xml", ("unit-go-1-21/junit", 1, 4, None)),
    ("py-2-3.12", "junit-2of4.xml", ("py-3.12/junit", 2, 4, None)),
    ("unit-2-4", "junit-2of4.xml", ("unit-4/junit", 2, 4, None)),
    ("unit-2-20", "junit-2of4.xml", ("unit-20/junit", 2, 4, None)),
    ("py3.12-2of2", "junit.xml", ("py3.12", 2, 2, None)),
    ("gpu-2-2of4", "junit.xml", ("gpu-2", 2, 4, None)),
    ("results_1234567", "junit.xml", ("results_1234567", None, None, None)),
    ("results_12345678", "junit.xml", ("results", None, None, None)),
    ("5of3", "junit.xml", ("5of3", None, None, None)),
    ("unit-attempt-3", "deep/er/junit.xml", ("unit", None, None, 3)),
    ("unit", "shard-2of3/junit.xml", ("unit", 2, 3, None)),
])
def test_an_artifacts_names_give_the_place(artifact, member, place):
    assert places(from_artifact(artifact, member, run_id=9912345678)) == [place]


@pytest.mark.parametrize("path, place", [
    ("out/attempt-2/junit.xml", ("out", None, None, 2)),
    ("linux/junit.xml", ("linux", None, None, None)),
    ("linux/py-3-12/junit.xml", ("linux/py-3-12", None, None, None)),
    ("junit.xml", (None, None, None, None)),
    ("junit-2of3.xml", ("junit", 2, 3, None)),
    ("unit-2of3/junit.xml", ("unit", 2, 3, None)),
    ("unit/unit-2of3.XML", ("unit", 2, 3, None)),
])
@pytest.mark.parametrize("command", ["merge-junit --partial .", "merge-junit --partial $P",
                                     'merge-junit --partial "$PWD/$P"',
                                     "unzip-reports . | merge-junit --partial"])
def test_a_loose_files_folder_gives_the_place(path, place, command):
    write(path, passing())
    assert places(shell(command, env={"P": path})) == [place]


def test_folders_outside_the_working_folder_lose_what_they_share(tmp_path):
    for system in ("linux", "mac"):
        write(f"far/away/{system}/junit.xml", passing())
    elsewhere = write("elsewhere/x", "").parent
    result = run("merge-junit", tmp_path / "far/away", cwd=elsewhere)
    assert pick(result.of("report"), "config") == ["linux", "mac"]


def test_the_apis_attempt_outranks_the_name():
    assert places(from_artifact("unit-attempt-3", "j.xml", attempt=1)) == [("unit", None, None, 1)]


def test_options_and_marks_override_the_configuration():
    write("a/py311-junit.xml", passing())
    write("a/marked.xml", suite(properties(testpipe__config="gpu", testpipe__shard="1/1"), case()))
    assert places(run("merge-junit", "a")) == [("gpu", 1, 1, None), ("a", None, None, None)]
    for args, configs in [(["--config", "all"], ["all", "all"]),
                          (["--config-from", "py[0-9]+"], ["gpu", "py311"]),
                          (["--config-from", "py([0-9]+)"], ["gpu", "311"])]:
        assert pick(run("merge-junit", "a", *args).of("case"), "config") == configs


@pytest.mark.parametrize("args", [["--config-from", "("], ["--config=a", "--config-from=b"],
                                  ["--root", "absent"], ["--expect", "linux"], ["--expect", "=2"]])
def test_wrong_usage_writes_no_stream(args):
    result = run("merge-junit", ".", *args)
    assert (result.status, result.stdout) == (2, b"")
    assert args[0].split("=")[0] in result.stderr


def test_a_later_attempt_supersedes_the_same_file_and_the_rest_carries_over():
    write("attempt-1/unit-1of2.xml", passing("a"))
    write("attempt-1/unit-2of2.xml", failing("b"))
    write("attempt-10/unit-2of2.xml", passing("b"))
    merged = run("merge-junit", ".")
    assert pick(merged.of("case"), "name", "attempt", "superseded") == [
        ("b", 10, None), ("a", 1, None), ("b", 1, True)]
    assert pick(tally(merged).of("summary"), "result", "flaky") == [("pass", 1)]


def test_job_ids_do_not_keep_attempts_apart():
    for attempt, job in ((1, 31234567890), (2, 31234567999)):
        write(f"test-reports-runattempt{attempt}-test-default-1-1-linux_{job}.zip",
              zipped({"a.xml": passing()}))
    result = shell("unzip-reports . | merge-junit")
    assert pick(result.of("report"), "attempt", "superseded") == [(2, None), (1, True)]


def test_what_is_superseded_only_warns_and_loses_its_synthetic_cases():
    write("attempt-1/j.xml", suite("<error message='no device'/>", case())[:-5])
    write("attempt-2/j.xml", passing())
    result = run("merge-junit", ".")
    assert (result.status, result.problems("warning")) == (0, ["damaged-report"])
    assert pick(result.of("case"), "status") == ["passed", "passed"]


WORKFLOW = {"GITHUB_ACTIONS": "true", "GITHUB_REPOSITORY": "o/r", "GITHUB_RUN_ID": 7,
            "GITHUB_RUN_ATTEMPT": 2, "GITHUB_SHA": "own", "GITHUB_REF": "refs/heads/main",
            "GITHUB_EVENT_NAME": "push", "GITHUB_EVENT_PATH": "event.json"}
ORIGIN = ("repo", "run_id", "attempt", "sha", "branch", "event", "fork")


def origin_in_workflow(*args, payload=None, **variables):
    write("event.json", json.dumps(payload or {}))
    result = run("merge-junit", write("j.xml", passing()), *args, env={**WORKFLOW, **variables})
    return pick(result.of("report"), *ORIGIN)[0]


def test_loose_reports_take_the_workflows_origin_unless_options_give_one():
    assert origin_in_workflow() == ("o/r", 7, 2, "own", "main", "push", None)
    assert origin_in_workflow("--sha=x", "--branch=b") == ("o/r", 7, 2, "x", "b", "push", None)
    assert origin_in_workflow("--run-id=8") == (None, 8, None, None, None, None, None)
    assert origin_in_workflow(GITHUB_REF="refs/tags/v1")[4] is None


def test_a_pull_request_is_known_by_its_head():
    request = {"head": {"sha": "head", "ref": "fix", "repo": {"id": 2}},
               "base": {"repo": {"id": 1}}}
    assert origin_in_workflow(payload={"pull_request": request}, GITHUB_EVENT_NAME="pull_request") \
        == ("o/r", 7, 2, "head", "fix", "pull_request", True)


def test_under_workflow_run_the_origin_is_the_payloads():
    other = {"id": 5, "run_attempt": 1, "head_sha": "theirs", "head_branch": "main",
             "event": "pull_request", "repository": {"full_name": "o/r"},
             "head_repository": {"full_name": "stranger/r"}}
    assert origin_in_workflow(payload={"workflow_run": other}, GITHUB_EVENT_NAME="workflow_run") \
        == ("o/r", 5, 1, "theirs", "main", "pull_request", True)
    assert origin_in_workflow(GITHUB_EVENT_NAME="workflow_run") == (None,) * len(ORIGIN)
