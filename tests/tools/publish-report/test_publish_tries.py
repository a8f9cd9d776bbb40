"""What the summary, the comment and the text say of a test that went wrong, and of the run."""

from pathlib import Path

import pytest

from github_reports_standin import GitHubWithReports
from github_standin import REPO, REPO_ID
from harness import run
from publishing import (judged, links, outputs, problem, publish, rendered, report, text_of,
                        texts, verdict_of)
from running import REPORT, run_pytest, write_tests
from tallying import case, spelled, ci_run, tally

PASSED = verdict_of("a::ok", "passed")


@pytest.fixture
def github():
    with GitHubWithReports() as server:
        yield server


def on_pull_request(github):
    own = {"id": REPO_ID, "full_name": REPO}
    return github.event("pull_request", {"pull_request": {
        "number": 7, "head": {"sha": "ab" * 20, "ref": "fix", "repo": own}, "base": {"repo": own}}})


def summary_of(records, *args):
    return rendered(publish(records, "--summary", "-", *args).text)


def blocks(tree):
    return ["".join(each.itertext()) for each in tree.iter("pre")]


def tallied(*reports):
    return run("flaky-tally", input=run("merge-junit", *reports).stdout).stdout


def test_a_real_crash_opens_at_its_thread_beside_the_error_of_another_system():
    write_tests("""
import ctypes, os, threading, time
def test_native():
    print("loading")
    assert os.environ["OS"] == "linux", "no such library"
    threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
    ctypes.string_at(0)
""")
    for system in ("linux", "mac"):
        run_pytest(env={"OS": system}, options=["--config", system, "--junit", REPORT])
        Path(REPORT).rename(f"test-results-{system}.xml")
    tree = summary_of(tallied("test-results-linux.xml", "test-results-mac.xml"))
    assert "crashed or failed in linux, macAnother error in mac: AssertionError" in text_of(tree)
    command, crash, hidden, other, printed = blocks(tree)
    assert command.endswith("pytest test_a.py::test_native\n")
    lines = crash.splitlines()
    assert lines[2].startswith("Current thread") and lines[4].endswith("in test_native")
    assert lines[5].endswith("frames of the test runner]") and "other thread" in lines[6]
    assert "_pytest" not in crash and "_pytest" in hidden
    assert "no such library" in other and printed == "loading\n"


def test_a_real_import_error_on_two_shards_is_one_item_under_its_cause():
    write_tests("import absent")
    write_tests("import absent", "test_b.py")
    names = [f"test-results-linux-{shard}of2.xml" for shard in (1, 2)]
    for name in names:
        run_pytest()
        Path(REPORT).rename(name)
    records = tallied(*names)
    tree = summary_of(records)
    assert texts(tree, "h3")[:2] == ["Missing evidence (1)", "Failures (2)"]
    assert texts(tree, "h4") == ["2 tests: ModuleNotFoundError: No module named 'absent'"]
    assert all(text_of(tree).count(name) == 1 for name in names)
    assert run("publish-report", input=records).text.count("could not collect test_a.py") == 1


def test_a_real_subtest_is_named():
    write_tests("""
def test_even(subtests):
    for i in (2, 3):
        with subtests.test("even", i=i):
            assert i % 2 == 0
""")
    run_pytest(newest=True)
    assert "In subtest [even] (i=3)" in text_of(summary_of(tallied(REPORT)))


def test_what_befell_one_file_of_an_item_is_said_of_that_file():
    def unfinished(name, why):
        return problem(f"{name}: it did not finish: {why}", kind="unfinished-run", path=name)

    tree = summary_of(judged(unfinished("a.xml", "no module"), unfinished("b.xml", "no module"),
                             unfinished("b.xml", "it was killed"), unfinished("c.xml", "no disk")))
    assert texts(tree, "li") == [
        "unfinished-run: it did not finish: no moduleit was killed (only in b.xml)In a.xml, b.xml",
        "unfinished-run: c.xml: it did not finish: no disk"]


@pytest.mark.parametrize("trace, shown", [
    ("panic: x\n\ngoroutine 7 [running]:\np.TestA()\n\ta_test.go:3\ntesting.tRunner()\n\tt.go:1\n"
     "created by testing.(*T).Run\n\tt.go:2\n\ngoroutine 1 [chan receive]:\nmain.main()\n\tm.go:1",
     "panic: x\n\ngoroutine 7 [running]:\np.TestA()\n a_test.go:3\n"
     "[2 frames of the test runner]\n\n[1 other thread]\n"),
    ("Boom\n  at org.junit.A.a(A.java:1)\n  at p.T.t(T.java:2)\n  at org.junit.B.b(B.java:1)\n"
     "  at org.gradle.C.c(C.java:1)",
     "Boom\n  at org.junit.A.a(A.java:1)\n  at p.T.t(T.java:2)\n  [2 frames of the test runner]\n"),
    # With no thread that crashed, as after a timeout, any may be the one that hangs.
    ("Thread 0x1 (most recent call first):\n  a\n\nThread 0x2 (most recent call first):\n  b",) * 2,
])
def test_other_runners_traces_are_folded(trace, shown):
    assert blocks(summary_of(judged(verdict_of("a", details=trace))))[0].strip() == shown.strip()


def flake(**fields):
    saved = {"name": "/ci/t/shot.png", "path": "a.zip", "member": "t/shot.png", "packed": True,
             "artifact": "shots"}
    return verdict_of(
        "a::t", "flaky", message="boom", details="trace", owners=["@org/team"], reproduce="go 't'",
        issue="https://example.com/issue", tries=[
            {"config": "mac", "shard": 2, "status": "failed", "seconds": 1.5, "message": "boom",
             "same_details": True, "output": "s3cret", "attachments": [saved],
             "url": "https://example.com/1"},
            {"config": "mac", "shard": 2, "attempt": 2, "status": "passed", "seconds": 0.5}],
        **fields)


def test_a_flake_has_its_story_in_one_fold():
    tree = summary_of(judged(flake()))
    fold = tree.find("ul/li/details")
    assert text_of(fold[0]) == "Trace, output, tries, saved files and command"
    assert blocks(fold) == ["trace\n", "s3cret\n", "go 't'\n"]
    assert [texts(row, "td") for row in fold.iter("tr")][1:] == [
        ["1 in mac, shard 2 (job)", "1.5s", "❌ failed: boom"],
        ["2 in mac, shard 2, attempt 2", "500ms", "✅ passed"]]
    assert texts(fold, "li") == ["Saved t/shot.png in the artifact shots"]
    assert "@org/team" in texts(tree, "code")
    assert (links(tree)["job"], links(tree)["issue"]) == (
        "https://example.com/1", "https://example.com/issue")


def test_the_text_has_it_too():
    assert run("publish-report", input=judged(flake())).text.splitlines()[1:8] == [
        "  a::t  failed 1 of 2 tries  @org/team  https://example.com/issue",
        "    boom",
        "    Tries: [mac, shard 2] failed 1.5s; [mac, shard 2, attempt 2] passed 500ms",
        "    | s3cret",
        "    Saved: t/shot.png in shots",
        "    Job: https://example.com/1",
        "    Reproduce: go 't'"]


@pytest.mark.parametrize("asked", [False, True])
def test_a_comment_and_a_check_run_show_output_only_if_asked(github, asked):
    mixed = {"message": "hunter2", "details_are_output": True}
    go = verdict_of("p::TestA", details="hunter2\n  a_test.go:3: got 1", **mixed, tries=[
        {"status": "failed", "same_details": True, **mixed},
        {"status": "failed", "details": "hunter2\n  a_test.go:4: too slow", **mixed}])
    publish(judged(flake(), go), "--comment", "--check", "Tests", *["--comment-output"] * asked,
            env=on_pull_request(github))
    for text in (github.comments[0]["body"], github.checks[0]["output"]["summary"]):
        assert ("s3cret" in text, "hunter2" in text, "got 1" in text) == (asked, asked, True)
    assert "s3cret" in Path("summary.md").read_text()


def test_on_failure_makes_no_comment_for_a_sound_run_but_updates_one(github):
    def headlines_after(records):
        result = publish(records, "--comment-on-failure", "--allow-incomplete",
                         env=on_pull_request(github))
        assert result.status == 0
        return [each["body"].splitlines()[1] for each in github.comments]

    assert headlines_after(judged(PASSED, flake())) == []
    assert headlines_after(judged(PASSED, problem("gone"))) == [
        "## ⚠️ Incomplete: evidence is missing"]
    assert headlines_after(judged(PASSED)) == ["## ✅ 1 test passed"]
    github.comments.clear()
    assert headlines_after(judged(verdict_of("a"))) == ["## ❌ 1 test failed"]


def test_the_summary_and_the_comment_link_to_the_page(github):
    publish(judged(PASSED), "--comment", "--page-url", "https://example.com/a (1)",
            env=on_pull_request(github))
    for tree in (rendered(), rendered(github.comments[0]["body"])):
        assert links(tree)["full report"] == "https://example.com/a%20%281%29"
    assert publish(judged(PASSED), "--page-url", "report.html").status == 2
    assert "full report" not in links(summary_of(judged(PASSED), "--page-url", ""))


@pytest.mark.parametrize("past, gate, more, headline, status", [
    ("ff", "new", [], "✅ Nothing new failed (1 test is still red)", 0),
    ("ff", "red", [], "❌ 1 test failed", 1),
    ("pp", "new", [], "❌ 1 test failed", 1),
    ("ff", "new", [problem("gone")],
     "⚠️ Nothing new failed (1 test is still red), but evidence is missing", 3),
    ("ff", "new", [{"type": "gate", "name": "slower", "message": "slow"}],
     "❌ Nothing new failed (1 test is still red), but a gate tripped", 1),
])
def test_the_headline_agrees_with_the_step(github, past, gate, more, headline, status):
    now = ci_run(9, [case(status="failed")], branch="fix", event="pull_request")
    records = tally([*spelled(past), *now, *more], "--fail-on", gate, "--base-branch=main").stdout
    assert publish(records, "--check", "Tests", env=on_pull_request(github)).status == status
    assert texts(rendered(), "h2") == [headline] and outputs()["result"] == "fail"
    assert github.checks[0]["conclusion"] == ("failure" if status else "success")
    assert ("New: it went right in 2 earlier runs" in text_of(rendered())) == (past == "pp")


def test_the_totals_own_up_to_leaving_out_earlier_attempts():
    records = [verdict_of("a"), report("linux"), report("mac")]
    assert "Every try is counted." in texts(summary_of(judged(*records)), "p")
    assert "Every try of each job's latest attempt is counted." in texts(
        summary_of(judged(*records, report("mac", superseded=True))), "p")


def test_a_slower_test_counts_once():
    times = {"type": "slow", "seconds": 9.0, "baseline": 1.0}
    config = {**times, "kind": "slower-config", "config": "a"}
    tests = [{**times, "kind": "slower-test", "id": "t", "config": each} for each in "ab"]
    assert texts(summary_of(judged(PASSED, config, *tests)), "h3") == ["Slower tests (1)"]
    assert texts(summary_of(judged(PASSED, config)), "h3") == ["Slower configurations (1)"]


def test_a_quoted_name_is_one_piece_of_code():
    tree = summary_of(judged(problem("job 'test (gpu)' failed, and so did 'it's (x)'; it's over")))
    assert texts(tree.find("ul"), "code") == ["test (gpu)", "it's (x)"]


def test_a_warning_stands_beside_its_figure_and_others_are_folded():
    coverage = {"type": "coverage-summary", "files": 1, "lines": 2, "covered": 1, "percent": 50.0}
    warnings = [problem(word, "warning", kind) for word, kind in (
        ("cut", "damaged-coverage"), ("twice", "shard-overlap"), ("first", "no-history"))]
    parts = [text_of(each) for each in summary_of(judged(PASSED, coverage, *warnings))]
    assert parts[2:] == ["⚠️ shard-overlap: twice", "Coverage", "50.0% of 2 lines",
                         "⚠️ damaged-coverage: cut", "1 warning no-history: first"]


@pytest.mark.parametrize("records, stays", [
    ([verdict_of("a::t", tries=[{"status": "failed", "url": "https://x.test/1"}])], False),
    ([problem("it died", kind="job-failed", url="https://x.test/1")], False),
    ([verdict_of("a::t", tries=[{"status": "failed", "url": "https://x.test/2"},
                                {"status": "passed", "url": "https://x.test/1"}])], True),
    ([verdict_of("a::t", "flaky", tries=[{"status": "failed", "url": "https://x.test/1"}])], True),
], ids=["new failure", "error", "another job's failure", "excused failure"])
def test_a_failed_job_is_no_warning_if_the_report_already_tells_of_it(records, stays):
    warning = problem("its reports may be missing", "warning", "job-failed", url="https://x.test/1")
    publish(judged(PASSED, warning, *records))
    assert ("may be missing" in Path("summary.md").read_text()) == stays


def test_the_terminal_counts_the_owners_that_it_leaves_out():
    records = judged(verdict_of("a::t", owners=[f"@{each}" for each in "abcdef"]))
    assert "@a, @b, @c, @d and 2 more" in publish(records, "--format", "text").text
