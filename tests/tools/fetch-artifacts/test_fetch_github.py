"""fetch-artifacts against a GitHub that behaves: which run, which artifacts, which jobs."""

import hashlib
import json
from pathlib import Path

import pytest

import harness
from fetching import (add_artifacts, add_example_run, fetch, junit, report_zip, saved, shown,
                      tally, verdicts)
from github_standin import REPO, TOKEN, timestamp
from standin import Reply


def test_a_step_needs_no_options(github):
    run = github.add_run()
    data = report_zip(a=True)
    run.add_artifact("results", data)
    job = run.add_job("test")
    result = fetch(run, env={"RUNNER_TEMP": Path("temp").resolve()})
    origin = {"repo": REPO, "run_id": run.id, "attempt": 1, "sha": run.fields["head_sha"],
              "branch": "main", "event": "push", "started": "2026-01-01T00:00:00Z"}
    path = result.one("artifact")["path"]
    assert (result.status, result.stderr) == (0, "")
    assert result.records == [
        {"type": "job", "name": "test", "job_id": job["id"], "conclusion": "success",
         "url": job["html_url"], "runner": job["runner_name"], "began": job["started_at"],
         "ended": job["completed_at"], **origin},
        {"type": "artifact", "name": "results", "path": path, "source": "github",
         "bytes": len(data), "sha256": hashlib.sha256(data).hexdigest(), "artifact": "results",
         "uploaded": "2026-01-01T00:01:00Z", **origin}]
    assert Path(path).is_relative_to(Path("temp/testpipe").resolve())
    assert (Path(path).name, Path(path).read_bytes()) == ("results.zip", data)


def test_the_api_alone_gets_the_token(github):
    run = github.add_run()
    add_artifacts(run, "a")
    assert fetch(run, env={"GH_TOKEN": TOKEN + "\n", "GITHUB_TOKEN": "other"}).status == 0
    assert {(each.headers["Authorization"], each.headers["X-GitHub-Api-Version"])
            for each in github.requests} == {(f"Bearer {TOKEN}", "2022-11-28")}
    assert [each.headers["Authorization"] for each in github.storage.requests] == [None]


@pytest.mark.parametrize("words, attempt", [
    ("--repo {repo} --run {id}", 2),
    ("--repo {repo} --run {id} --attempt 1", 1),
    ("{url}/{repo}/actions/runs/{id}", 2),
    ("{url}/{repo}/actions/runs/{id}/job/55?pr=3#step:4:1", 2),
    ("{url}/{repo}/actions/runs/{id}/attempts/1", 1),
])
def test_another_run_takes_nothing_from_this_workflow(github, words, attempt):
    other = github.add_run(attempts=2, head_branch="topic")
    add_artifacts(other, "a")
    add_artifacts(other, "a", attempt=2)
    result = fetch(github.add_run(), *words.format(repo=REPO, id=other.id, url=github.url).split())
    assert shown(result, "run_id", "attempt", "sha", "branch")[0] == (
        "a", other.id, attempt, other.fields["head_sha"], "topic")


def test_workflow_run_takes_the_run_of_the_payload(github):
    tested = github.add_run(attempts=3, event="pull_request", head_branch="topic",
                            head_repository={"id": 1, "full_name": "stranger/widgets"})
    for attempt in 1, 2, 3:
        add_artifacts(tested, "a", attempt=attempt)
    harness.write("event.json", json.dumps({"workflow_run": tested.json(2)}))
    result = fetch(github.add_run(event="workflow_run"), env={"GITHUB_EVENT_PATH": "event.json"})
    assert shown(result, "run_id", "attempt", "sha", "event", "fork") == [
        ("a", tested.id, attempt, tested.fields["head_sha"], "pull_request", True)
        for attempt in (2, 1)]


@pytest.mark.parametrize("payload", ["{}", '{"workflow_run": {"id"'])
def test_an_unreadable_payload_never_falls_back_on_this_run(github, payload):
    run = github.add_run(event="workflow_run")
    add_artifacts(run, "a")
    env = {"GITHUB_EVENT_PATH": harness.write("event.json", payload)}
    result = fetch(run, env=env)
    assert (result.status, result.problems(), github.requests) == (3, ["bad-event"], [])
    assert "event.json" in result.stderr
    assert shown(fetch(run, "--run", run.id, env=env)) == ["a"]


def test_an_api_with_a_path_is_appended_to(github):
    def under_prefix(request, proceed):
        assert request.target.startswith("/api/v3/repos/")
        request.target = request.target.removeprefix("/api/v3")
        return proceed()

    run = github.add_run()
    add_artifacts(run, "a", digest=None)
    github.fail("", under_prefix, times=None)
    assert shown(fetch(run, env={"GITHUB_API_URL": github.url + "/api/v3/"})) == ["a"]


def test_a_renamed_repository_is_followed(github):
    def moved(request, proceed):
        return Reply(301, headers={"Location": request.target.replace("octo/old", REPO)})

    run = github.add_run()
    add_artifacts(run, "a")
    github.fail("/octo/old/", moved, times=None)
    assert shown(fetch(run, "--repo", "octo/old", "--run", run.id)) == ["a"]


def test_250_artifacts_come_in_one_order_whatever_the_jobs(github):
    run = github.add_run()
    names = [f"part-{number * 7 % 250:03}" for number in range(250)]
    add_artifacts(run, *names)
    result = fetch(run, "--jobs", 16)
    assert shown(result) == sorted(names)
    assert all(saved(each) == report_zip(**{each["name"]: True}) for each in result.of("artifact"))
    assert len(github.seen(r"/artifacts\?")) == 3
    assert fetch(run, "--jobs", 1).stdout == result.stdout


def test_names_are_globs(github):
    run = github.add_run()
    add_artifacts(run, "test-a", "test-b", "docs", "wheel", "cov [3.12]")
    result = fetch(run, "--name", "test-*", "--name", "cov [3.12]")
    assert shown(result) == ["cov [3.12]", "test-a", "test-b"]
    assert len(github.seen("/zip")) == 3


def test_list_downloads_nothing(github):
    run = github.add_run()
    (artifact,) = add_artifacts(run, "a")
    assert shown(fetch(run, "--list"), "path", "bytes", "sha256") == [
        ("a", None, artifact["size_in_bytes"], artifact["digest"].removeprefix("sha256:"))]
    assert (github.seen("/zip"), list(Path().iterdir())) == ([], [])


@pytest.mark.parametrize("words, remedy", [
    ("--name tests-*", "check --name against what there is: f, e, d, c, b and more"),
    ("--only-attempt", "in attempt 2, though other attempts have 6"),
])
def test_no_match_names_the_remedy(github, words, remedy):
    run = github.add_run(attempts=2)
    add_artifacts(run, *"abcdef")
    result = fetch(run, *words.split())
    assert (result.status, result.problems()) == (3, ["no-artifacts"])
    assert remedy in result.stderr


@pytest.mark.parametrize("names, hint", [("aabbcde", "e, d, c, b, a"),
                                         ("abcdeff", "f, e, d, c, b and more (see --list)")])
def test_no_match_shows_a_few_names_once_each(github, names, hint):
    run = github.add_run()
    add_artifacts(run, *names)
    assert fetch(run, "--name", "z").one("problem")["message"].endswith(f"there is: {hint}")


def test_best_effort_lowers_an_empty_run_to_a_warning(github):
    result = fetch(github.add_run(), "--best-effort")
    assert (result.status, result.problems("warning")) == (0, ["no-artifacts"])
    assert "if: always()" in result.stderr


@pytest.fixture
def rerun(github):
    """Shard 2 ran three times, and its ids do not follow time."""
    run = github.add_run(attempts=3)
    run.add_artifact("unit-1of2", report_zip(steady=True), id=500)
    run.add_artifact("unit-2of2", report_zip(shaky=False, broken=False), id=900)
    run.add_artifact("unit-2of2", report_zip(shaky=False, broken=False), attempt=2, id=100)
    run.add_artifact("unit-2of2", report_zip(shaky=True, broken=False), attempt=3, id=300)
    run.add_job("unit (1)")
    for attempt in 1, 2, 3:
        run.add_job("unit (2)", "failure", attempt)
    return run


@pytest.mark.parametrize("words, artifacts, jobs", [
    ("", [(2, 3, None), (2, 2, True), (1, 1, None), (2, 1, True)], [1, 3]),
    ("--attempt 2", [(2, 2, None), (1, 1, None), (2, 1, True)], [1, 2]),
    ("--attempt 1", [(1, 1, None), (2, 1, None)], [1, 1]),
    ("--attempt 2 --only-attempt", [(2, 2, None)], [2]),
    ("--only-attempt", [(2, 3, None)], [3]),
])
def test_attempts_follow_time_not_ids(rerun, words, artifacts, jobs):
    result = fetch(rerun, *words.split())
    assert shown(result, "attempt", "superseded") == [
        (f"unit-{shard}of2", attempt, superseded) for shard, attempt, superseded in artifacts]
    assert [job["attempt"] for job in result.of("job")] == jobs
    assert len({Path(each["path"]).parent for each in result.of("artifact")}) == len(artifacts)


def test_an_attempt_that_never_was_is_refused(rerun):
    result = fetch(rerun, "--attempt", 4)
    assert (result.status, result.problems(), shown(result)) == (3, ["not-found"], [])
    assert "its latest is 3" in result.stderr


def test_an_attempt_in_the_name_comes_before_the_time(github):
    run = github.add_run(attempts=2)
    add_artifacts(run, "reports-runattempt1-cpu_31234567890", "reports-runattempt2-cpu_31234567999",
                  "retry-attempt-7", attempt=2)
    add_artifacts(run, "on-the-second", created_at=timestamp(run.started(2)))
    add_artifacts(run, "just-before", created_at=timestamp(run.started(2) - 1))
    add_artifacts(run, "undated", created_at=None)
    assert shown(fetch(run, "--list"), "attempt", "superseded") == [
        ("on-the-second", 2, None), ("reports-runattempt2-cpu_31234567999", 2, None),
        ("retry-attempt-7", 2, None), ("just-before", 1, None),
        ("reports-runattempt1-cpu_31234567890", 1, True), ("undated", 1, None)]


def test_attempts_that_cannot_be_told_apart_are_an_error(rerun):
    rerun.github.fail("/attempts/2", Reply(500), times=None)
    result = fetch(rerun)
    assert (result.status, result.problems("error")) == (3, ["request-failed"])
    assert len(shown(result)) == 4


def test_namesakes_of_one_attempt_all_count(github):
    run = github.add_run()
    run.add_artifact("results", report_zip(a=False))
    run.add_artifact("results", report_zip(b=True))
    assert verdicts(tally(github.env(run))) == {"a": "failed", "b": "passed"}


def test_an_artifact_need_not_be_a_zip(github):
    run = github.add_run()
    run.add_artifact("résumé 1.xml", junit(a=False).encode(), zipped=False)
    assert Path(fetch(run).one("artifact")["path"]).name == "résumé 1.xml"
    assert verdicts(tally(github.env(run))) == {"a": "failed"}


@pytest.mark.parametrize("name, disposition, file", [
    ("a", 'attachment; filename="../../out \\"1\\".xml"', 'out "1".xml'),
    ("a", "attachment; filename=plain.xml; filename*=UTF-8''..%2F%C3%A9%FF.xml", "é_.xml"),
    ("a", 'attachment; filename=".."', "_.."),
    ("../../b", "attachment", ".._.._b"),
    ("c", None, "c"),
])
def test_a_served_name_stays_in_its_folder(github, name, disposition, file):
    run = github.add_run()
    run.add_artifact(name, b"data", zipped=False)
    github.storage.fail("", Reply(200, b"data", {"Content-Disposition": disposition or ""}))
    path = Path(fetch(run, "--dir", "deep/dir").one("artifact")["path"])
    assert (path.name, path.read_bytes()) == (file, b"data")
    assert [each for each in Path().rglob("*") if each.is_file()] == [path]
    assert path.is_relative_to("deep/dir")


def test_only_a_verified_file_is_not_fetched_again(github):
    run = github.add_run()
    _, spoiled = add_artifacts(run, "kept", "spoiled")
    (unverifiable,) = add_artifacts(run, "unverifiable", digest=None)
    first = fetch(run)
    harness.write(first.of("artifact")[1]["path"], b"x" * spoiled["size_in_bytes"])
    github.requests.clear()
    second = fetch(run)
    assert second.stdout == first.stdout
    assert saved(second.of("artifact")[1]) == report_zip(spoiled=True)
    assert sorted(int(each.path.split("/")[-2]) for each in github.seen("/zip")) == [
        spoiled["id"], unverifiable["id"]]


def test_the_pipeline_judges_a_partly_rerun_run(rerun):
    result = tally(rerun.github.env(rerun))
    summary = result.one("summary")
    assert verdicts(result) == {"steady": "passed", "shaky": "flaky", "broken": "failed"}
    assert [test["name"] for test in result.of("test") if test["red"]] == ["broken"]
    assert (result.status, summary["result"], summary["complete"]) == (0, "fail", True)


def test_the_pipeline_gives_the_example_run_the_verdicts_of_its_folders(github):
    run = add_example_run(github)
    local = harness.shell("merge-junit . | flaky-tally", cwd=harness.ROOT / "examples/run")
    assert {"flaky", "failed", "passed"} <= set(verdicts(local).values())
    assert tally(github.env(run)).of("test") == local.of("test")


def test_the_pipeline_misses_a_shard_that_left_nothing(github):
    run = github.add_run()
    add_artifacts(run, "unit-1of3", "unit-3of3")
    result = tally(github.env(run))
    assert (result.status, result.problems()) == (3, ["missing-shard"])


@pytest.mark.parametrize("conclusion", ["failure", "timed_out", "cancelled"])
def test_a_job_that_died_before_its_upload_leaves_no_green_report(github, conclusion):
    run = github.add_run()
    add_artifacts(run, "linux")
    run.add_job("test (linux)")
    run.add_job("deploy", "skipped")
    dead = run.add_job("test (mac)", conclusion)
    alone = fetch(run)
    assert (alone.status, alone.problems("warning")) == (0, ["job-failed"])
    assert "test (mac)" in alone.stderr and alone.one("problem")["url"] == dead["html_url"]
    judged = tally(github.env(run))
    assert (judged.status, judged.one("summary")["result"]) == (3, "incomplete")
    ignored = tally(github.env(run), "--ignore-job '*(mac)'")
    assert (ignored.status, ignored.one("summary")["result"]) == (0, "pass")
    assert len(ignored.of("job")) == 3


def test_each_job_counts_by_its_newest_attempt_over_all_pages(github):
    run = github.add_run(attempts=2)
    add_artifacts(run, "a")
    run.add_job("never run again", "failure")
    for number in range(120):
        run.add_job(f"mended {number}", "failure")
        run.add_job(f"mended {number}", "success", attempt=2)
    result = fetch(run)
    assert len(result.of("job")) == 121
    assert "never run again" in result.one("problem")["message"]


def test_unfinished_jobs_are_news_only_from_outside_the_run(github):
    run = github.add_run(status="in_progress", conclusion=None)
    add_artifacts(run, "a")
    run.add_job("report", None)
    inside = fetch(run)
    assert (inside.problems(), "conclusion" in inside.one("job")) == ([], False)
    assert fetch(github.add_run(), "--run", run.id).problems("warning") == ["run-in-progress"]


@pytest.mark.parametrize("words, complaint", [
    ("", "give a run's URL, or --repo and --run"),
    ("--repo octo/widgets", "give a run's URL, or --repo and --run"),
    ("--repo widgets --run 1", "OWNER/NAME"),
    ("--repo octo/.. --run 1", "OWNER/NAME"),
    ("--repo octo/widgets --run 0", "--run"),
    ("test-a test-b", "quote a glob"),
    ("{url}/octo/widgets/pull/3", "is not of the form"),
    ("{url}/octo/widgets/actions/runs/3x", "is not of the form"),
    ("{url}/octo/widgets/actions/runs/3/attempts/0", "is not of the form"),
    ("{url}/octo/widgets/actions/runs/3 --run 4", "different runs"),
    ("--repo octo/widgets --workflow ci.yml", "--last"),
    ("--no-github", "add --s3"),
    ("--no-github --s3 bucket/prefix", "s3://BUCKET/PREFIX"),
    ("--no-github --s3 s3://b/{{run}}", "{run} is no placeholder"),
    ("--no-github --s3 s3://b/{{run_id}}", "pass --run"),
    ("--no-github --s3 s3://b/{{repo}}", "pass --repo"),
    ("--no-github --s3 s3://b --only-attempt", "needs --attempt"),
    ("--no-github --s3 s3://b --last 2", "cannot go with --no-github"),
])
def test_wrong_usage(github, words, complaint):
    result = harness.run("fetch-artifacts", *words.format(url=github.url).split(),
                         env={**github.env(), "AWS_ENDPOINT_URL": github.url})
    assert (result.status, result.stdout, github.requests) == (2, b"", [])
    assert complaint in result.stderr
