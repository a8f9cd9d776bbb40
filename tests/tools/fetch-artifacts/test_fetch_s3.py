"""fetch-artifacts --s3, against a stand-in that is as strict as AWS."""

import gzip
import itertools
from pathlib import Path

import pytest

import harness
import standin
from fetching import (add_artifacts, fetch, junit, own_certificate, report_zip, saved, shown, tally,
                      verdicts)
from github_standin import REPO
from s3_standin import AWKWARD_NAMES, S3, SECRET, listing, refusal
from standin import Reply

PYTORCH_PREFIX = "s3://reports/{repo}/{run_id}/{attempt}/artifact/"


def fetch_s3(s3, prefix="", *args, **env):
    return harness.run("fetch-artifacts", "--no-github", "--s3", "s3://reports/" + prefix, *args,
                       env={**s3.env(), **env})


def put(s3, *keys):
    s3.objects.update({key: key.encode(errors="surrogateescape") for key in keys})


def test_awkward_keys_are_signed_and_paged(s3):
    s3.page_size = 2
    put(s3, *(f"a b+c/{name}" for name in AWKWARD_NAMES), "a b+c/folder/", "elsewhere/a.zip")
    result = fetch_s3(s3, "a b+c/")
    assert (result.status, shown(result, "source")) == (
        0, [(name, "s3") for name in sorted(AWKWARD_NAMES)])
    assert all(saved(each) == s3.objects["a b+c/" + each["name"]] for each in result.of("artifact"))


def test_keys_are_no_local_paths(s3):
    keys = ["p/../../up.zip", "p//double.zip", "p/..", "p/\x1b\n.zip", "p/\udcff.zip"]
    put(s3, *keys, "p/" + "long" * 200)
    artifacts = fetch_s3(s3, "p/", "--dir", "deep/dir").of("artifact")
    assert sorted(map(saved, artifacts)) == sorted(s3.objects.values())
    assert {path.parents[2] for path in Path().rglob("*") if path.is_file()} == {Path("deep/dir")}


def test_keys_are_decoded_only_if_the_listing_says_so(s3):
    put(s3, "a+b%20&.zip")
    s3.fail("list-type", listing(s3.objects, encoded=False))
    assert saved(fetch_s3(s3).one("artifact")) == b"a+b%20&.zip"


def test_an_object_arrives_as_it_is_stored(s3):
    s3.objects["junit.xml"] = gzip.compress(junit(a=False).encode())
    s3.headers["junit.xml"] = {"Content-Encoding": "gzip"}
    assert saved(fetch_s3(s3).one("artifact")) == s3.objects["junit.xml"]
    assert verdicts(tally(s3.env(), "--no-github --s3 s3://reports")) == {"a": "failed"}


def test_names_apply_to_the_last_part_of_a_key(s3):
    put(s3, "p/test-a.zip", "p/deeper/test-b.zip", "p/test-folder/log.txt")
    assert shown(fetch_s3(s3, "p/", "--name", "test-*")) == ["test-a.zip", "test-b.zip"]
    assert shown(fetch_s3(s3, "p/test-a")) == ["test-a.zip"]
    nothing = fetch_s3(s3, "q/")
    assert (nothing.status, nothing.problems()) == (3, ["no-artifacts"])
    assert "s3://reports/q/" in nothing.stderr


@pytest.mark.parametrize("prefix", ["{repo}/{run_id}/{attempt}/", "{repo}/{run_id}/{attempt}"])
@pytest.mark.parametrize("words, artifacts", [
    ("--attempt 2", [("b.zip", 2, None), ("a.zip", 1, None), ("b.zip", 1, True)]),
    ("--attempt 1", [("a.zip", 1, None), ("b.zip", 1, None)]),
    ("--attempt 2 --only-attempt", [("b.zip", 2, None)]),
    ("", [("a.zip", 10, None), ("b.zip", 2, None), ("a.zip", 1, True), ("b.zip", 1, True)]),
])
def test_attempt_stands_for_each_attempt_so_far(s3, prefix, words, artifacts):
    put(s3, "o/r/7/1/a.zip", "o/r/7/1/b.zip", "o/r/7/2/b.zip", "o/r/7/10/a.zip", "o/r/7/notes",
        "o/r/70/1/c.zip")
    result = fetch_s3(s3, prefix, "--repo", "o/r", "--run", 7, *words.split())
    assert shown(result, "attempt", "superseded") == artifacts
    assert {(each["repo"], each["run_id"]) for each in result.of("artifact")} == {("o/r", 7)}


@pytest.mark.parametrize("prefix", ["o/r/{run_id}", "{repo}"])
def test_a_placeholder_does_not_match_a_longer_value(s3, prefix):
    put(s3, "o/r/7/a.zip", "o/r/70/b.zip" if "run_id" in prefix else "o/r2/7/b.zip")
    assert shown(fetch_s3(s3, prefix, "--repo", "o/r", "--run", 7)) == ["a.zip"]


def test_namesakes_in_different_folders_are_different_configurations(s3):
    s3.objects.update({"p/linux/junit.zip": report_zip(a=True),
                       "p/mac/attempt-1/junit.zip": report_zip(a=False),
                       "p/mac/attempt-2/junit.zip": report_zip(a=False)})
    assert shown(fetch_s3(s3, "p/"), "artifact", "superseded") == [
        ("junit.zip", "mac/attempt-2/junit.zip", None),
        ("junit.zip", "mac/attempt-1/junit.zip", True), ("junit.zip", "linux/junit.zip", None)]
    test = tally(s3.env(), "--no-github --s3 s3://reports/p/").one("test")
    assert (test["verdict"], test["configs"]) == ("failed", ["mac/junit"])


@pytest.fixture
def both(github, s3):
    """PyTorch's layout: shard 1 is in both stores, and shard 2 was run again."""
    run = github.add_run(attempts=2)
    for store, attempt, shard, data in (
            ("github s3", 1, 1, report_zip(steady=True)), ("s3", 1, 2, report_zip(shaky=False)),
            ("github", 2, 2, report_zip(shaky=True))):
        suffix = f"test-default-{shard}-2-linux.4xlarge_3123456{attempt}{shard}.zip"
        if "github" in store:
            run.add_artifact(f"test-reports-runattempt{attempt}-{suffix}", data, attempt)
        if "s3" in store:
            s3.objects[f"{REPO}/{run.id}/{attempt}/artifact/test-reports-{suffix}"] = data
    return run


def test_an_archive_in_both_stores_counts_once(both, s3):
    result = fetch(both, "--s3", PYTORCH_PREFIX, env=s3.env())
    assert [each[1:] for each in shown(result, "source", "attempt", "superseded")] == [
        ("github", 2, None), ("github", 1, None), ("s3", 1, True)]
    judged = tally({**both.github.env(both), **s3.env()}, f"--s3 '{PYTORCH_PREFIX}'")
    assert verdicts(judged) == {"steady": "passed", "shaky": "flaky"}
    assert (judged.status, judged.one("summary")["cases"]) == (0, 3)


def test_a_key_with_no_attempt_is_the_twin_of_its_namesake(github, s3):
    run = github.add_run(attempts=2)
    add_artifacts(run, "a")
    put(s3, "a.zip", "b.zip")
    assert shown(fetch(run, "--s3", "s3://reports", env=s3.env()), "source", "attempt") == [
        ("b.zip", "s3", 2), ("a", "github", 1)]


@pytest.mark.parametrize("words", ["", "--list"])
def test_s3_makes_up_for_an_expired_artifact(both, s3, words):
    both.artifacts[0]["expired"] = True
    result = fetch(both, "--s3", PYTORCH_PREFIX, *words.split(), env=s3.env())
    assert (result.status, [each["source"] for each in result.of("artifact")]) == (
        0, ["github", "s3", "s3"])


def test_losing_both_copies_names_both_causes(both, s3):
    both.artifacts[0]["expired"] = True
    s3.fail("312345611", refusal(404, "NoSuchKey"))
    result = fetch(both, "--s3", PYTORCH_PREFIX, env=s3.env())
    assert result.status == 3 and "expired" in result.stderr and "NoSuchKey" in result.stderr


@pytest.mark.parametrize("down, source", [("github", "s3"), ("s3", "github")])
def test_one_store_down_is_an_error_and_the_other_still_arrives(both, s3, down, source):
    {"github": both.github, "s3": s3}[down].fail("", Reply(500), times=None)
    result = fetch(both, "--s3", PYTORCH_PREFIX, env=s3.env())
    assert (result.status, result.problems()) == (3, ["request-failed"])
    assert [each["source"] for each in result.of("artifact")] == [source] * 2


def test_no_github_takes_the_run_from_the_workflow(both, s3):
    result = fetch(both, "--no-github", "--s3", PYTORCH_PREFIX, env=s3.env())
    assert {each["sha"] for each in result.of("artifact")} == {both.fields["head_sha"]}
    assert (len(shown(result)), both.github.requests) == (2, [])


def test_earlier_runs_come_from_s3_too(both, s3):
    result = fetch(both.github.add_run(), "--last", 1, "--only-past", "--s3", PYTORCH_PREFIX,
                   env=s3.env())
    assert [each[1:] for each in shown(result, "source", "past")] == [
        ("github", True), ("github", True), ("s3", True)]


def test_only_a_changed_or_spoiled_object_is_fetched_again(s3):
    put(s3, "changed", "kept", "spoiled")
    harness.write(fetch_s3(s3).of("artifact")[2]["path"], "SPOILED")
    s3.objects["changed"] = b"CHANGED"
    s3.requests.clear()
    assert list(map(saved, fetch_s3(s3).of("artifact"))) == [b"CHANGED", b"kept", b"spoiled"]
    assert not s3.seen("kept")


def test_a_session_token_is_signed_and_never_shown(s3):
    s3.session_token = "session/token+0=="
    put(s3, "a")
    assert shown(fetch_s3(s3)) == ["a"]
    refused = fetch_s3(s3, AWS_SESSION_TOKEN="another0token")
    assert "check AWS_SESSION_TOKEN" in refused.stderr
    assert "another0token" not in refused.stderr + refused.text


def test_a_public_bucket_needs_no_keys(s3):
    put(s3, "a")
    no_keys = {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}
    assert "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY" in fetch_s3(s3, **no_keys).stderr
    s3.public = True
    assert shown(fetch_s3(s3, **no_keys)) == ["a"]


def test_a_wrong_region_is_corrected_once(s3):
    s3.region = "eu-west-2"
    put(s3, "a", "b")
    assert shown(fetch_s3(s3, AWS_REGION="")) == ["a", "b"]
    assert len(s3.requests) == 4


def test_aws_ca_bundle_is_trusted():
    with S3(tls=own_certificate("ca.pem")) as s3:
        put(s3, "a")
        assert fetch_s3(s3).status == 3
        assert shown(fetch_s3(s3, AWS_CA_BUNDLE="ca.pem")) == ["a"]


@pytest.mark.parametrize("env, remedy", [
    ({"AWS_SECRET_ACCESS_KEY": "wrong"}, "check AWS_SECRET_ACCESS_KEY"),
    ({"AWS_ACCESS_KEY_ID": "WRONG"}, "check AWS_ACCESS_KEY_ID"),
    ({"AWS_SECRET_ACCESS_KEY": ""}, "set both"),
])
def test_wrong_keys_are_final(s3, env, remedy):
    result = fetch_s3(s3, **env)
    assert (result.status, result.problems()) == (3, ["request-failed"])
    assert remedy in result.stderr and SECRET not in result.stderr and len(s3.requests) <= 1


@pytest.mark.parametrize("place", ["list-type", "/a.zip"])
@pytest.mark.parametrize("fault", [
    refusal(503, "SlowDown"), refusal(400, "RequestTimeout"), Reply(502, b"<html>"),
    Reply(200, b"<ListBucketResult><Contents>"), standin.cut_short, standin.hang_up,
], ids=["503", "400", "502", "wrong-body", "cut", "hang-up"])
def test_passing_trouble_is_retried(s3, place, fault):
    put(s3, "a.zip")
    s3.fail(place, fault, times=3)
    result = fetch_s3(s3)
    assert (result.status, saved(result.one("artifact"))) == (0, b"a.zip")


def test_an_object_that_is_denied_is_named_and_the_rest_arrives(s3):
    put(s3, "a.zip", "b.zip")
    s3.fail("/a.zip", refusal(403, "AccessDenied"), times=None)
    result = fetch_s3(s3)
    assert (result.status, result.problems(), shown(result)) == (3, ["download-failed"], ["b.zip"])
    assert "s3://reports/a.zip" in result.stderr and "s3:GetObject" in result.stderr


def test_a_redirect_is_not_followed_with_the_session_token(s3):
    with standin.Standin() as other:
        s3.fail("", refusal(307, "TemporaryRedirect", Location=other.url))
        assert (fetch_s3(s3).status, other.requests) == (3, [])


@pytest.mark.parametrize("page, requests", [
    (lambda number: listing({"a": b""}, truncated=True), 1),
    (lambda number: listing({"a": b""}, "again"), 2),
    (lambda number: listing({f"a{number}": b""}, f"token{number}"), 1000),
    (lambda number: listing({f"a{number}-{key}": b"" for key in range(10001)}, f"t{number}"), 5),
], ids=["no-token", "same-token", "new-tokens", "new-keys"])
def test_a_listing_without_end_is_refused(s3, page, requests):
    numbers = itertools.count()
    s3.fail("list-type", lambda request, proceed: page(next(numbers)), times=None)
    result = fetch_s3(s3)
    assert (result.status, result.problems(), shown(result)) == (3, ["request-failed"], [])
    assert len(s3.requests) == requests
