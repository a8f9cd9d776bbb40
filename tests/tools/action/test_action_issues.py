"""The action's inputs flake-issues and quarantine-issues."""

from pathlib import Path

import pytest

from action_steps import run_report
from github_issues_standin import GitHubWithIssues
from harness import write

INPUTS = {"INPUT_FILES": "junit.xml", "INPUT_HISTORY": "true", "INPUT_FLAKE_ISSUES": "true",
          "INPUT_QUARANTINE_ISSUES": "true", "GITHUB_WORKFLOW": "CI", "GITHUB_JOB": "report"}


@pytest.fixture
def github():
    with GitHubWithIssues() as github:
        yield github


def report(github, element, **inputs):
    write("junit.xml", f'<testsuite><testcase classname="a.B" name="t">{element}</testcase>'
                       "</testsuite>")
    return run_report({**github.env(github.add_run()), **INPUTS, **inputs})[0]


def test_a_flake_gets_an_issue_that_quarantines_it(github):
    for _ in range(3):
        assert report(github, '<flakyFailure message="timed out"/>').status == 0
    (issue,) = github.issues
    assert issue["html_url"] in Path("summary").read_text()
    known = '<failure message="timed out"/>'
    assert report(github, known).status == 0
    assert report(github, '<failure message="TypeError"/>').status == 1
    github.permission = "none"
    assert report(github, known).status == 1
    assert report(github, "").status == 0


def test_issues_need_a_history(github):
    result = report(github, "", INPUT_HISTORY="false")
    assert result.status == 2 and "needs the input history" in result.text
