"""A Go parent that failed only through its subtests."""

import json

import pytest

from harness import run, write
from junit_files import case, merge, suite, tally


def events(failed, said=None):
    """The events of TestA, which fails with the given subtests, of which the deepest say why."""
    lines = [{"Action": "run", "Test": name} for name in ["TestA", *failed]]
    for name in reversed(["TestA", *failed]):
        is_leaf = not any(other.startswith(name + "/") for other in failed)
        output = "    a_test.go:9: wrong\n" if is_leaf else said
        lines += [{"Action": "output", "Test": name, "Output": output}] if output else []
        lines.append({"Action": "fail", "Test": name})
    lines.append({"Action": "fail"})
    return "".join(json.dumps({**each, "Package": "m"}) + "\n" for each in lines)


def result_of(report, *quarantined):
    listed = write("quarantine.txt", "".join(f"m::{name}\n" for name in quarantined))
    return tally(merge(report), "--quarantine", listed).one("summary")["result"]


@pytest.mark.parametrize("failed, said, quarantined, result", [
    (["TestA/x"], None, ["TestA/x"], "pass"),
    (["TestA/x", "TestA/x/deep"], None, ["TestA/x/deep"], "pass"),
    (["TestA/x", "TestA/y"], None, ["TestA/x"], "fail"),
    (["TestA/x"], "    a_test.go:4: wrong too\n", ["TestA/x"], "fail"),
    (["TestA/x"], None, ["TestA"], "fail")])
def test_it_is_excused_if_they_all_are(failed, said, quarantined, result):
    assert result_of(events(failed, said), *quarantined) == result


def test_junit_that_was_made_from_the_events_is_read_alike():
    def report(*names):
        return suite(*[case(name, f'<failure message="Failed">=== RUN   {name}\n{text}</failure>',
                            "m") for name, text in zip(names, ("", "a_test.go:9: wrong"))])
    assert result_of(report("TestA", "TestA/x"), "TestA/x") == "pass"
    assert result_of(report("TestA", "TestAB/x"), "TestAB/x") == "fail"


def test_it_takes_no_annotation_of_its_own():
    published = run("publish-report", input=tally(merge(events(["TestA/x"]))).stdout,
                    env={"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": write("summary", "")})
    errors = [line for line in (published.text + published.stderr).splitlines()
              if line.startswith("::error")]
    assert len(errors) == 1 and "TestA/x" in errors[0]
