"""fetch-artifacts when GitHub, the network or the machine misbehaves."""

import contextlib
import itertools
import json
import os
import pty
import resource
import subprocess
import threading
import time
from pathlib import Path

import pytest

import harness
import standin
from fetching import (add_artifacts, fetch, files_under, own_certificate, report_zip, saved, shown,
                      start, tally)
from github_standin import TOKEN, GitHub
from standin import Reply, Standin

# How long a test waits for what must happen, before it fails.
PATIENCE = 60


@pytest.fixture
def run(github):
    run = github.add_run()
    add_artifacts(run, "a", "b", "c")
    return run


def url_of(run, name):
    """A pattern for an artifact's addresses, at the API and in storage."""
    return next(f"/{each['id']}" for each in run.artifacts if each["name"] == name)


def assert_whole(result):
    assert (result.status, result.problems(), shown(result)) == (0, [], ["a", "b", "c"])
    assert all(saved(each) == report_zip(**{each["name"]: True}) for each in result.of("artifact"))


def assert_lost_b(result, kind, *words):
    assert (result.status, result.problems(), shown(result)) == (3, [kind], ["a", "c"])
    assert result.one("problem")["artifact"] == "b"
    assert all(word in result.stderr for word in ("'b'", *words)), result.stderr
    assert files_under(".testpipe/artifacts") == ["a.zip", "c.zip"]
    assert "signed" not in result.stderr + result.text


@pytest.mark.parametrize("place", [r"/runs/\d+$", "/jobs", r"/artifacts\?", "/zip"])
@pytest.mark.parametrize("fault", [Reply(502), Reply(429), standin.hang_up],
                         ids=["502", "429", "hang-up"])
def test_passing_trouble_at_the_api_is_retried(run, place, fault):
    run.github.fail(place, fault, times=3)
    assert_whole(fetch(run))


@pytest.mark.parametrize("fault", [standin.cut_short, Reply(200, b"<html>proxy</html>")],
                         ids=["cut", "not-json"])
def test_a_damaged_listing_is_read_again(run, fault):
    run.github.fail(r"/artifacts\?", fault, times=2)
    assert_whole(fetch(run))


STORAGE_FAULTS = {
    "502": (Reply(502), "download-failed", "502"),
    "stale-address": (Reply(403), "download-failed", "403"),
    "cut": (standin.cut_short, "download-failed", "127.0.0.1"),
    "corrupt": (standin.corrupt, "digest-mismatch", "run its job again"),
    "empty": (Reply(200), "digest-mismatch", "SHA-256"),
}


@pytest.mark.parametrize("name", STORAGE_FAULTS)
def test_each_retry_asks_for_a_new_address(run, name):
    run.github.storage.fail(url_of(run, "b"), STORAGE_FAULTS[name][0], times=2)
    assert_whole(fetch(run))
    assert len(run.github.seen(url_of(run, "b"))) == 3


@pytest.mark.parametrize("name", STORAGE_FAULTS)
def test_retries_are_bounded_and_the_rest_arrives(run, name):
    fault, kind, word = STORAGE_FAULTS[name]
    run.github.storage.fail(url_of(run, "b"), fault, times=None)
    assert_lost_b(fetch(run, "--retries", 2), kind, word, "3 tries", "try again")
    assert len(run.github.storage.seen(url_of(run, "b"))) == 3


def test_the_pipeline_is_incomplete_without_an_artifact(run):
    run.artifacts[1]["digest"] = "sha256:" + "0" * 64
    result = tally(run.github.env(run))
    summary = result.one("summary")
    assert (result.status, summary["result"], summary["passed"]) == (3, "incomplete", 2)


def test_waits_between_tries_grow(run):
    times = []

    def note_time(request, proceed):
        times.append(time.monotonic())
        return Reply(503)

    run.github.fail("/jobs", note_time, times=4)
    assert_whole(fetch(run, env={"TESTPIPE_RETRY_MS": 40}))
    waits = [later - earlier for earlier, later in zip(times, times[1:])]
    assert all(wait >= least for wait, least in zip(waits, (0.019, 0.039, 0.079))), waits


def test_an_outage_is_not_retried_for_every_artifact(github):
    run = github.add_run()
    add_artifacts(run, *map(str, range(60)))
    github.fail("/zip", Reply(503), times=None)
    assert fetch(run, "--jobs", 1).problems("error") == ["download-failed"] * 60
    assert len(github.seen("/zip")) == 32 * 5 + 28


@pytest.mark.parametrize("listed", [True, False], ids=["listed", "410"])
def test_an_expired_artifact_names_the_remedy(run, listed):
    run.artifacts[1]["expired"] = listed
    run.github.fail(url_of(run, "b"), Reply(410), times=None)
    assert_lost_b(fetch(run), "expired-artifact", "retention-days")
    assert len(run.github.seen(url_of(run, "b"))) == (0 if listed else 1)
    assert fetch(run, "--list").problems() == ["expired-artifact"] * listed


def test_losing_a_superseded_artifact_is_a_warning(github):
    run = github.add_run(attempts=2)
    add_artifacts(run, "a", expired=True)
    add_artifacts(run, "a", attempt=2)
    result = fetch(run)
    assert (result.status, result.problems("warning")) == (0, ["expired-artifact"])


@pytest.mark.parametrize("token, kind, remedy", [
    ("ghs_wrong0token", "bad-token", "is wrong or has expired"),
    ("", "not-found", "set GH_TOKEN or GITHUB_TOKEN"),
])
def test_a_bad_token_is_final(run, token, kind, remedy):
    result = fetch(run, env={"GITHUB_TOKEN": token})
    assert (result.status, result.problems(), len(run.github.requests)) == (3, [kind], 1)
    assert remedy in result.stderr and "ghs_" not in result.stderr + result.text


def test_a_token_with_a_line_break_is_neither_sent_nor_shown(run):
    result = fetch(run, env={"GITHUB_TOKEN": "ghs_one\nghs_two"})
    assert (result.status, run.github.requests) == (3, [])
    assert "line break" in result.stderr and "ghs_" not in result.stderr


def test_a_missing_permission_is_named(run):
    run.github.fail(url_of(run, "b"), Reply(403, {"message": "Resource not accessible"}), None)
    assert_lost_b(fetch(run), "no-permission", "actions: read")
    assert len(run.github.seen(url_of(run, "b"))) == 1


def test_an_unknown_run_is_named(run):
    result = fetch(run, "--run", 5)
    assert (result.status, result.problems()) == (3, ["not-found"])
    assert "run 5 of octo/widgets" in result.stderr and "actions: read" in result.stderr


def test_jobs_that_cannot_be_listed_are_missing_evidence(run):
    run.github.fail("/jobs", Reply(200, {"message": "no list"}), times=None)
    result = fetch(run)
    assert (result.status, shown(result)) == (3, ["a", "b", "c"])


def test_what_a_server_says_stays_text(run):
    run.github.fail("", Reply(422, {"message": f"{TOKEN}\n::error::x ##[error]\x1b[2J"}))
    result = fetch(run)
    assert result.status == 3 and len(result.stderr.splitlines()) == 1
    assert not any(bad in result.stderr + result.text for bad in (TOKEN, "##[", "\x1b"))


def limited(status=403, message="API rate limit exceeded", **headers):
    return Reply(status, {"message": message},
                 {name.replace("_", "-"): value for name, value in headers.items()})


@pytest.mark.parametrize("reply, least_seconds", [
    (lambda: limited(429, retry_after=1), 1),
    (lambda: limited(retry_after="Thu, 01 Jan 2026 00:00:00 GMT"), 0),
    (lambda: limited(x_ratelimit_remaining=0, x_ratelimit_reset=int(time.time()) + 2), 1),
    (lambda: limited(message="You have exceeded a secondary rate limit"), 0.1),
], ids=["seconds", "date", "reset", "secondary"])
def test_a_rate_limit_is_waited_out(run, reply, least_seconds):
    run.github.fail("/zip", reply(), times=2)
    began = time.monotonic()
    result = fetch(run, "--retries", 0)
    assert time.monotonic() - began >= least_seconds - 0.01
    assert_whole(result)
    assert "a rate limit; waiting" in result.stderr


@pytest.mark.parametrize("reply, words, remedy", [
    (limited(429, retry_after=30), ["--max-wait", 10], "30 s would go past --max-wait 10"),
    (limited(x_ratelimit_remaining=0, x_ratelimit_reset=2**62), [], "--max-wait 300"),
    (limited(retry_after=0), [], "gave up after waiting 10 times"),
], ids=["too-long", "default", "for-ever"])
def test_waiting_has_an_end(run, reply, words, remedy):
    run.github.fail(url_of(run, "b"), reply, times=None)
    assert_lost_b(fetch(run, *words), "rate-limited", remedy)


def drip(request, proceed):
    return Reply(200, (time.sleep(0.05) or b"x" for _ in itertools.count()))


def say_nothing(request, proceed):
    time.sleep(PATIENCE)


@pytest.mark.parametrize("fault", [standin.stall, drip, say_nothing])
def test_a_stall_times_out(run, fault):
    run.github.storage.fail(url_of(run, "b"), fault, times=None)
    result = fetch(run, "--timeout", 1, "--retries", 0, "--name", "b")
    assert (result.status, result.problems()) == (3, ["download-failed"])
    assert "timed out after 1 s" in result.stderr and files_under(".testpipe/artifacts") == []


def flood(request, proceed):
    return Reply(200, itertools.repeat(b" " * 2**20))


def test_a_body_without_end_is_cut_off(run):
    run.github.storage.fail(url_of(run, "b"), flood, times=None)
    assert_lost_b(fetch(run), "download-failed", "far past its listed size")


@pytest.mark.parametrize("fault, words", [
    (flood, "over 32 MiB"),
    (Reply(200, {}, {f"x-{number}": "x" * 8000 for number in range(35)}), "over 256 KiB"),
    (lambda request, proceed: Reply(302, headers={"Location": request.target}), "5 times"),
], ids=["body", "headers", "redirects"])
def test_a_reply_without_end_is_refused(run, fault, words):
    run.github.fail("", fault, times=None)
    result = fetch(run)
    assert result.status == 3 and words in result.stderr


def endless(github, items_of, total, same_link=False):
    def answer(request, proceed):
        page = int(request.query.get("page", 1))
        link = f"{github.url}{request.path}?page={2 if same_link else page + 1}"
        return Reply(200, {"total_count": total, "artifacts": items_of(page)},
                     {"Link": f'<{link}>; rel="next"'})

    github.fail(r"/artifacts\?", answer, times=None)


@pytest.mark.parametrize("same_link, pages", [(True, 2), (False, 11)])
def test_pages_that_go_round_are_left_and_their_artifacts_kept(run, same_link, pages):
    endless(run.github, lambda page: run.artifacts, 3, same_link)
    result = fetch(run)
    assert (result.status, result.problems()) == (3, ["endless-listing"])
    assert (shown(result), len(run.github.seen(r"/artifacts\?"))) == (["a", "b", "c"], pages)


@pytest.mark.parametrize("total, pages", [(3, 104), (10**9, 500)])
def test_pages_that_never_stop_are_refused(run, total, pages):
    endless(run.github, lambda page: [{"id": page, "name": f"made-up-{page}"}], total)
    result = fetch(run)
    assert (result.status, result.problems(), shown(result)) == (3, ["endless-listing"], [])
    assert len(run.github.seen(r"/artifacts\?")) == pages


@pytest.mark.parametrize("times, problems, names", [
    (2, [], "abc"), (None, ["short-listing"], "ab")])
def test_a_listing_is_held_to_its_total_count(run, times, problems, names):
    run.github.fail(r"/artifacts\?", Reply(200, {"total_count": 3, "artifacts": run.artifacts[:2]}),
                    times)
    result = fetch(run)
    assert (result.problems("error"), shown(result)) == (problems, list(names))


@pytest.mark.parametrize("header", ["Link", "Location"])
def test_the_api_cannot_send_the_token_to_another_origin(run, header):
    with Standin() as other:
        reply = {"Link": Reply(200, {"artifacts": []}, {"Link": f'<{other.url}/>; rel="next"'}),
                 "Location": Reply(301, headers={"Location": other.url})}[header]
        run.github.fail(r"/artifacts\?", reply, times=None)
        result = fetch(run)
    assert (result.status, other.requests) == (3, [])
    assert "GITHUB_API_URL" in result.stderr


def test_a_redirect_back_from_storage_has_no_token(run):
    run.github.storage.fail("", Reply(302, headers={"Location": run.github.url + "/back"}))
    assert_whole(fetch(run))
    assert [each.headers["Authorization"] for each in run.github.seen("/back")] == [None]


def test_a_pasted_url_does_not_choose_the_server(run):
    with Standin() as proxy:
        result = fetch(run, f"{run.github.url}/octo/widgets/actions/runs/{run.id}",
                       env={"GITHUB_API_URL": "", "all_proxy": proxy.url})
    assert (result.status, run.github.requests) == (2, [])
    assert "set GITHUB_API_URL" in result.stderr


def test_a_proxy_is_taken_from_the_environment(run):
    def forward(request, proceed):
        server = run.github.storage if "/blobs/" in request.target else run.github
        request.target = request.target.removeprefix(server.url)
        return server.dispatch(request)

    with Standin() as proxy:
        proxy.fail("", forward, times=None)
        assert_whole(fetch(run, env={"http_proxy": proxy.url}))
        assert run.github.requests == run.github.storage.requests == []
        proxy.requests.clear()
        assert_whole(fetch(run, env={"http_proxy": proxy.url, "no_proxy": "127.0.0.1"}))
        assert proxy.requests == []


def test_certificates_are_checked_against_the_chosen_bundle():
    with GitHub(tls=own_certificate("ca.pem")) as github, Standin() as plain:
        run = github.add_run()
        add_artifacts(run, "a", "b", "c")
        distrusted = fetch(run)
        assert (distrusted.status, github.requests) == (3, [])
        assert "SSL_CERT_FILE" in distrusted.stderr and "gave up" not in distrusted.stderr
        github.fail(url_of(run, "b"), Reply(302, headers={"Location": plain.url}))
        assert_lost_b(fetch(run, env={"CURL_CA_BUNDLE": "ca.pem"}), "download-failed", "insecure")
        assert_whole(fetch(run, env={"SSL_CERT_FILE": "ca.pem"}))


@pytest.mark.parametrize("jobs", [16, 5])
def test_jobs_downloads_run_at_once(github, jobs):
    together = threading.Barrier(jobs, timeout=PATIENCE)

    def meet(request, proceed):
        together.wait()
        return proceed()

    run = github.add_run()
    add_artifacts(run, *map(str, range(2 * jobs)))
    github.storage.fail("", meet, times=None)
    result = fetch(run, "--retries", 0, *([] if jobs == 16 else ["--jobs", jobs]))
    assert (result.status, len(shown(result))) == (0, 2 * jobs)


def hold_halfway(run, name):
    """Sends half of an artifact, and the rest once the event that this gives is set."""
    released = threading.Event()

    def halves(data):
        yield data[:len(data) // 2]
        released.wait(PATIENCE)
        yield data[len(data) // 2:]

    def hold(request, proceed):
        reply = proceed()
        reply.body = halves(reply.body)
        return reply

    run.github.storage.fail(url_of(run, name), hold)
    return released


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def next_record(process):
    record = json.loads(process.stdout.readline())
    return record.get("name", record["type"])


def test_jobs_hand_on_each_record_once_those_before_it_are_whole(run):
    released = hold_halfway(run, "b")
    with start(run) as process:
        assert [next_record(process), next_record(process)] == ["begin", "a"]
        wait_until(lambda: "c.zip" in files_under(".testpipe"))
        assert "b.zip" not in files_under(".testpipe")
        released.set()
        assert [next_record(process) for _ in range(3)] == ["b", "c", "end"]
    assert process.returncode == 0


def test_a_kill_leaves_no_half_file_and_no_whole_stream(github):
    run = github.add_run()
    add_artifacts(run, "a")
    data = os.urandom(2**20)
    run.add_artifact("b", data)
    released = hold_halfway(run, "b")
    with start(run, "--dir", "dir", "--jobs", "1") as process:
        wait_until(lambda: len(list(Path("dir").glob("*/*"))) == 2)
        process.kill()
        judged = harness.shell("unzip-reports | merge-junit | flaky-tally",
                               input=process.stdout.read())
    released.set()
    assert [name for name in files_under("dir") if not name.startswith(".")] == ["a.zip"]
    assert (judged.status, judged.problems()) == (3, ["cut-stream"])
    assert saved(fetch(run, "--dir", "dir").of("artifact")[1]) == data


def test_jobs_of_two_pipelines_share_a_dir(run):
    released = hold_halfway(run, "b")
    with start(run, "--dir", "dir") as overtaken:
        wait_until(lambda: run.github.storage.seen(url_of(run, "b")))
        result = fetch(run, "--dir", "dir")
        released.set()
        assert overtaken.communicate() == (result.stdout, b"")
    assert_whole(result)
    assert files_under("dir") == ["a.zip", "b.zip", "c.zip"]


def test_a_closed_pipe_is_quiet(run):
    released = hold_halfway(run, "a")
    with start(run) as process:
        assert next_record(process) == "begin"
        process.stdout.close()
        released.set()
        assert process.stderr.read() == b""
    assert process.returncode == 3


def test_a_full_disk_is_not_retried_and_leaves_no_half_file(github):
    run = github.add_run()
    add_artifacts(run, "a", "c")
    run.add_artifact("b", bytes(2**22))
    result = fetch(run, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**20,) * 2))
    assert_lost_b(result, "write-failed", "--dir")
    assert len(github.storage.seen(url_of(run, "b"))) == 1


def test_output_that_cannot_be_written_is_an_error(run):
    with open("/dev/full", "wb") as full:
        result = fetch(run, stdout=full)
    assert result.status == 3 and "standard output" in result.stderr


def test_a_dir_that_cannot_be_made_is_one_error(run):
    result = fetch(run, "--dir", harness.write("file", "") / "dir")
    assert (result.status, result.problems()) == (3, ["write-failed"])


@pytest.mark.skipif(harness.SANITIZED, reason="sanitizers reserve terabytes of address space")
def test_a_download_is_streamed_to_disk(github):
    size = 160 * 2**20
    run = github.add_run()
    run.add_artifact("big", b"", size_in_bytes=size, digest=None)
    github.storage.fail("", Reply(200, itertools.repeat(bytes(2**20), size // 2**20)))
    artifact = fetch(run, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (size,) * 2)
                     ).one("artifact")
    assert artifact["bytes"] == os.path.getsize(artifact["path"]) == size
    os.remove(artifact["path"])


def test_a_terminal_gets_progress_and_a_table(run):
    ours, theirs = pty.openpty()
    env = harness.environment({**run.github.env(run), "TERM": "xterm"})
    screen = b""
    with subprocess.Popen([harness.BIN / "fetch-artifacts"], stdout=theirs, stderr=theirs,
                          env=env) as tool:
        os.close(theirs)
        # Reading fails once the other end is closed.
        with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while piece := terminal.read(4096):
                screen += piece
    assert tool.returncode == 0
    assert b"of 3 artifacts" in screen and b"Saved as" in screen and b'"type"' not in screen
