"""upload-records, to disk and to a strict stand-in for S3."""

import gzip
import json
import os
import resource
import subprocess
from pathlib import Path

import pytest

import harness
import standin
from fetching import files_under
from harness import stream
from s3_standin import AWKWARD_NAMES, refusal

CASE = {"type": "case", "name": "é", "status": "passed", "run_id": 7, "attempt": 1}
TEST = {"type": "test", "id": "a::b", "verdict": "flaky"}
PROBLEM = {"type": "problem", "level": "error", "kind": "missing-shard", "message": "gone"}
WHOLE = stream(CASE, TEST)


def upload(*args, input=WHOLE, **options):
    return harness.run("upload-records", *args, input=input, **options)


def rows(data):
    text = gzip.decompress(data).decode()
    assert not text or text.endswith("\n")
    return [json.loads(line) for line in text.splitlines()]


def rows_at(path):
    return rows(Path(path).read_bytes())


def untyped(record):
    return {name: value for name, value in record.items() if name != "type"}


@pytest.mark.parametrize("words, expected", [
    ("", [CASE, TEST]),
    ("--type case", [untyped(CASE)]),
    ("--type test --type case", [CASE, TEST]),
    ("--type test --type rerun", [TEST]),
    ("--type rerun", []),
])
def test_types_choose_the_records_and_one_type_loses_its_field(words, expected):
    result = upload(*words.split(), "out.gz")
    assert (result.status, result.stderr, rows_at("out.gz")) == (0, "", expected)
    assert result.text.startswith(f"uploaded {len(expected)} record")


def test_all_but_the_type_is_stored_as_it_came():
    lines = [b'{"a": 1.50, "ty\\u0070e": "own", "b": {"type": "\\u00e9"}}\r', b' {"type":"own"} ']
    assert upload("--unframed", "--type", "own", "out", input=b"\n".join(lines)).status == 0
    assert rows_at("out") == [{"a": 1.5, "b": {"type": "é"}}, {}]
    assert b"1.50" in gzip.decompress(Path("out").read_bytes())


def test_a_mistyped_type_does_not_replace_a_file_with_an_empty_one():
    harness.write("out", "earlier")
    result = upload("--type", "cases", "out")
    assert (result.status, Path("out").read_text()) == (3, "earlier")
    assert "'cases'" in result.stderr


def test_equal_input_gives_equal_bytes_and_files_are_joined():
    many = [{**CASE, "name": os.urandom(40).hex()} for _ in range(8000)]
    harness.write("first", stream(*many[:10]))
    upload("one", "first", "-", input=stream(*many[10:]))
    upload("two", input=stream(*many), env={"TZ": "Asia/Tokyo"})
    assert rows_at("one") == many
    assert Path("one").read_bytes() == Path("two").read_bytes()


def test_the_input_is_passed_on_only_as_json():
    result = upload("--format", "json", "--type", "case", "out")
    assert result.stdout.splitlines()[1:-1] == WHOLE.splitlines()[1:-1]
    assert "uploaded 1 record (" in result.stderr


@pytest.mark.parametrize("place", ["made/", "there"])
def test_a_folder_gets_a_file(place):
    os.mkdir("there")
    upload(place)
    assert rows_at(Path(place, "records.jsonl.gz")) == [CASE, TEST]


WORKFLOW = {"GITHUB_REPOSITORY": "env/repo", "GITHUB_RUN_ID": 9, "GITHUB_RUN_ATTEMPT": 3}


@pytest.mark.parametrize("records, words, path", [
    ([TEST], "", "env/repo/9/3"),
    ([CASE], "", "env/repo/7/1"),
    ([{**CASE, "run_id": 6, "past": True}, {**CASE, "attempt": 2}, CASE], "", "env/repo/7/2"),
    ([{"type": "job", "repo": "o/r", "run_id": 7, "attempt": 4}, CASE], "", "o/r/7/4"),
    ([{"type": "rerun", "workflow_id": 5, "workflow_run_attempt": 2}], "", "env/repo/5/2"),
    ([CASE], "--repo a/b --run 8 --attempt 2", "a/b/8/2"),
])
def test_placeholders_come_from_options_then_records_then_the_workflow(records, words, path):
    upload(*words.split(), "out/{repo}/{run_id}/{attempt}", input=stream(*records), env=WORKFLOW)
    assert rows_at(f"out/{path}") == records


def test_an_unreadable_payload_is_named_if_a_placeholder_needs_it():
    env = {"GITHUB_EVENT_NAME": "workflow_run", "GITHUB_REPOSITORY": "o/r", "GITHUB_RUN_ID": 9,
           "GITHUB_EVENT_PATH": harness.write("event.json", "{")}
    result = upload("{run_id}.gz", input=stream(TEST), env=env)
    assert result.status == 3 and "event.json" in result.stderr and "pass --run" in result.stderr
    assert upload("{run_id}.gz", env=env).status == 0
    assert files_under(".") == ["7.gz", "event.json"]


def test_workflow_run_gives_the_run_of_its_payload():
    harness.write("event", json.dumps({"workflow_run": {"id": 4, "run_attempt": 2}}))
    upload("{run_id}-{attempt}", input=stream(TEST),
           env={**WORKFLOW, "GITHUB_EVENT_NAME": "workflow_run", "GITHUB_EVENT_PATH": "event"})
    assert rows_at("4-2") == [TEST]


@pytest.mark.parametrize("record, place, remedy", [
    (TEST, "out/{run_id}", "pass --run"),
    ({"type": "job", "repo": "../.."}, "out/deep/{repo}/file", "pass --repo"),
])
def test_a_placeholder_with_no_value_is_an_error(record, place, remedy):
    result = upload(place, input=stream(record))
    assert (result.status, files_under(".")) == (3, []) and remedy in result.stderr


@pytest.mark.parametrize("input, words", [
    (stream(CASE, PROBLEM, errors=1), ""),
    (stream(CASE, errors=1), ""),
    (stream(CASE, {"type": "summary", "result": "fail", "complete": False}), ""),
    (WHOLE[:WHOLE.rindex(b"{")], ""),
    (WHOLE[:WHOLE.rindex(b"{")], "--best-effort"),
    (WHOLE.replace(b'"flaky"}', b'"flaky"'), ""),
    (json.dumps(CASE).encode(), ""),
], ids=["problem", "filtered", "summary", "cut", "cut-best-effort", "garbled", "unframed"])
def test_an_incomplete_stream_is_refused_unless_allowed(s3, input, words):
    args = [*words.split(), "--type", "case", "s3://reports/key"]
    refused = upload(*args, input=input, env=s3.env())
    assert (refused.status, s3.requests) == (0 if words else 3, [])
    assert "--allow-incomplete" in refused.stderr
    upload(*args, "--allow-incomplete", input=input, env=s3.env())
    assert rows(s3.objects["key"]) == [untyped(CASE)]


@pytest.mark.parametrize("script", ["false | upload-records out", "upload-records out missing"])
def test_no_input_is_no_empty_upload(script):
    assert (harness.shell(script).status, files_under(".")) == (3, [])


def test_warnings_and_gates_do_not_stop_an_upload():
    records = [{**PROBLEM, "level": "warning"}, {"type": "gate", "name": "red", "message": "red"}]
    assert upload("out", input=stream(*records)).status == 1
    assert rows_at("out") == records


@pytest.mark.parametrize("place", ["s3://reports/", "folder/"])
def test_a_dry_run_says_where_and_stores_nothing(s3, place):
    result = upload("--dry-run", place + "{run_id}", env=s3.env())
    assert result.text.startswith("would upload 2 records") and result.text.endswith(place + "7\n")
    assert (result.status, s3.requests, os.listdir()) == (0, [], [])


def test_an_object_has_pytorchs_headers(s3):
    s3.session_token = "session/token+0=="
    assert upload("s3://reports/test_run/{run_id}/{attempt}", env=s3.env()).status == 0
    assert rows(s3.objects["test_run/7/1"]) == [CASE, TEST]
    assert s3.headers["test_run/7/1"] == {"Content-Type": "application/json",
                                          "Content-Encoding": "gzip"}
    assert s3.requests[0].headers["Content-MD5"]


def test_awkward_keys_are_signed(s3):
    for key in [*AWKWARD_NAMES, "a/../b", ""]:
        upload(f"s3://reports/{key}", env=s3.env())
    assert list(s3.objects) == [*AWKWARD_NAMES, "a/../b", "records.jsonl.gz"]


def damage_on_the_way(request, proceed):
    request.body = request.body[::-1]
    return proceed()


@pytest.mark.parametrize("fault", [
    refusal(503, "SlowDown"), refusal(400, "RequestTimeout"), refusal(409, "OperationAborted"),
    standin.hang_up, standin.lose_reply, damage_on_the_way,
], ids=["503", "400", "409", "hang-up", "lost-reply", "damaged"])
def test_each_retry_sends_the_whole_body(s3, fault):
    records = [{**CASE, "name": os.urandom(2**17).hex()}]
    s3.fail("", fault, times=2)
    assert upload("s3://reports/key", input=stream(*records), env=s3.env()).status == 0
    assert (rows(s3.objects["key"]), len(s3.requests)) == (records, 3)


@pytest.mark.parametrize("fault, words, tries", [
    (refusal(500, "InternalError"), "gave up after 2 tries", 2),
    (refusal(403, "AccessDenied"), "the keys need s3:PutObject", 1),
    (refusal(404, "NoSuchBucket"), "check the bucket's name", 1),
])
def test_a_failed_upload_is_an_error(s3, fault, words, tries):
    s3.fail("", fault, times=None)
    result = upload("--retries", 1, "--format", "json", "s3://reports/key", env=s3.env())
    assert (result.status, result.problems(), len(s3.requests)) == (3, ["upload-failed"], tries)
    assert "s3://reports/key" in result.stderr and words in result.stderr


def test_a_stalled_upload_times_out(s3):
    s3.fail("", lambda request, proceed: standin.stall(request, lambda: refusal(500, "Slow")))
    result = upload("--retries", 0, "--timeout", 1, "s3://reports/key", env=s3.env())
    assert result.status == 3 and "timed out" in result.stderr


def test_a_full_disk_leaves_the_earlier_file():
    harness.write("out", "earlier")
    result = upload("out", input=stream({**CASE, "name": os.urandom(2**18).hex()}),
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**17,) * 2))
    assert (result.status, Path("out").read_text(), os.listdir()) == (3, "earlier", ["out"])
    assert "cannot write" in result.stderr


@pytest.mark.parametrize("place", ["/dev/full", "file/out"])
def test_a_place_that_cannot_be_written_is_named(place):
    harness.write("file", "")
    result = upload(place)
    assert result.status == 3 and place.split("/out")[0] in result.stderr


def test_a_kill_leaves_nothing():
    with subprocess.Popen([harness.BIN / "upload-records", "out"], stdin=subprocess.PIPE,
                          env=harness.environment({"TMPDIR": os.getcwd()})) as process:
        # More than a pipe holds, so the tool is at work by the time that this returns.
        process.stdin.write(stream(*[CASE] * 40000))
        process.stdin.flush()
        process.kill()
    assert os.listdir() == []


@pytest.mark.parametrize("args", [[], ["-"], ["gs://bucket/key"], ["s3://"], ["s3://a b/key"],
                                  ["s3:/bucket/key"], ["s3//bucket/key"], ["out/{sha}"],
                                  ["--repo", "name", "out"]])
def test_wrong_usage(s3, args):
    result = upload(*args, env=s3.env())
    assert (result.status, result.stdout, os.listdir()) == (2, b"", [])
