"""An issue's quarantine, applied by run-tests to a real pytest."""

import json

import pytest
from github_issues_standin import GitHubWithIssues
from harness import shell, write
from running import run_pytest, run_script, write_tests

TESTS = """
    def test_a():
        if os.environ.get("BUG"):
            raise TypeError("a regression")
        assert os.environ["TESTPIPE_TRY"] != "1", f"timed out in {os.getpid()}"
"""


@pytest.mark.slow
def test_a_job_succeeds_only_with_the_failure_that_the_issue_records():
    write_tests(TESTS)
    report = ["--junit=junit.xml", "--config=linux"]
    assert run_pytest(options=[*report, "--retry=1"]).status == 0
    with GitHubWithIssues() as github:
        result = shell("merge-junit --run-id 1 --sha abc --branch main junit.xml |"
                       "flaky-tally --history h.db --record |"
                       f"track-flakes --history h.db --min-flakes 1 --repo {github.repo} &&"
                       f"track-flakes --list --repo {github.repo} > issues.txt", env=github.env())
    assert result.one("issue")["tests"] == ["test_a::test_a"]
    assert f"\n{result.one('test')['reproduce']}\n" in github.issues[0]["body"]
    options = [*report, "--quarantine-issues=issues.txt", "--quarantine", write("own", "{}")]
    assert run_pytest(options=options).status == 0
    assert run_pytest(options=options, env={"BUG": "1"}).status == 1


def test_a_parent_that_failed_through_a_quarantined_subtest():
    events = [("run", "TestA"), ("run", "TestA/b"), ("fail", "TestA/b"), ("fail", "TestA")]
    write("go.json", "".join(json.dumps({"Action": action, "Package": "m", "Test": test}) + "\n"
                             for action, test in events) + '{"Action":"fail","Package":"m"}\n')
    for entry, status in ("m::TestA/b signature=none", 0), ("m::TestA/c", 1):
        assert run_script("cp go.json {junit}; exit 1", "--quarantine",
                          write("issues.txt", entry)).status == status
