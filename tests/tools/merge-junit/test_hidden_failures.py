"""Runs that went wrong though every case reads as passed, and reports that are easy to miss."""

import json
import os
import subprocess

import pytest

from harness import environment, need, npm_package, run, write
from junit_files import FAILURE, case, failing, merge, passing, pick, suite

UNFINISHED = ["unfinished-run"]


def node(body="", **totals):
    comments = "".join(f"<!-- {name} {count} -->" for name, count in totals.items())
    return f"<testsuites>{suite(case('child', body))}{comments}</testsuites>"


def vitest(time, *cases, root="vitest tests"):
    return f'<testsuites name="{root}">{suite(*cases, name="a.test.js", time=time)}</testsuites>'


def bats(executed, expected, name="a.bats"):
    warning = f"bats warning: Executed {executed} instead of expected {expected} tests"
    return suite(case("a"), case("b", f"<system-out>{warning}</system-out>"), name=name)


@pytest.mark.parametrize("report, problems", [
    (node(fail=1, cancelled=0), UNFINISHED),
    (node(fail=0, cancelled=1), UNFINISHED),
    (node(tests=2, fail=0, cancelled=0, todo=1), []),
    (node(FAILURE, fail=2), []),
    (node(fail="2 times before"), []),
    (vitest("0", case("a", time="0.002"), case("b", time="0")), UNFINISHED),
    (vitest("0.001", case(time="0")), []),
    (vitest("0", case(body="<skipped/>", time="0")), []),
    (vitest("0", case(time="0"), root="jest tests"), []),
    (bats(2, 3), UNFINISHED),
    (bats(3, 2), []),
    (bats(2, 3, name="tests of a Bats helper"), []),
])
def test_a_sign_outside_the_cases_makes_the_run_unfinished(report, problems):
    assert merge(report, "--xml", "merged.xml").problems() == problems
    assert run("merge-junit", "merged.xml").problems() == problems


def status_of(*command, output=os.devnull):
    with open(output, "w") as out:
        return subprocess.run(command, env=environment({}), stdout=out, stderr=subprocess.DEVNULL,
                              timeout=120).returncode


@pytest.mark.slow
def test_a_real_node_parent_that_fails_after_its_subtests():
    write("a.test.js", "require('node:test')('parent', async t => {"
          " await t.test('child', () => {}); throw new Error('wrong'); });")
    assert status_of(need("node"), "--test", "--test-reporter=junit", output="report") == 1
    assert run("merge-junit", "report").problems() == UNFINISHED


@pytest.mark.slow
def test_a_real_vitest_worker_that_dies():
    os.symlink(npm_package("vitest"), "node_modules")
    write("package.json", "{}")
    write("a.test.js", "test('dies', () => { process.kill(process.pid, 'SIGKILL'); });")
    assert status_of(need("node"), "node_modules/.bin/vitest", "run", "--globals",
                     "--reporter=junit", "--outputFile=report") == 1
    assert run("merge-junit", "report").problems() == UNFINISHED


def beside_a_report(name, content):
    write("out/junit.xml", passing())
    write(f"out/{name}", content)
    return run("merge-junit", "out")


RSPEC = json.dumps({"version": "3.12.0", "examples": [
    {"id": "./a_spec.rb[1:1]", "description": "a", "full_description": "a", "status": "failed",
     "file_path": "./a_spec.rb"}], "summary": {"example_count": 1}}, separators=(",", ":"))


@pytest.mark.parametrize("before", ["..F", 'got {"a": 1}\nloading... ', "a log line\n" * 30000,
                                    "[info] a log line\n" * 30000 + ".F"],
                         ids=["dots", "printed", "long log", "both"])
def test_json_is_found_behind_what_the_tests_printed(before):
    result = beside_a_report("run.json", before + RSPEC + "Coverage report generated\n")
    assert (pick(result.of("case"), "status"), result.problems()) == (["passed", "failed"], [])


@pytest.mark.parametrize("name, content, problems", [
    ("run.json", '{"numFailedTestSuites":1,"numFai', ["damaged-report"]),
    ("run.json", '{\n  "config": {\n    "argv": [\n "node"', ["damaged-report"]),
    ("run.tar.lz4", b"\x04\x22\x4d\x18data", ["unread-format"]),
    ("run.xml.lzma", b"\x5d\0\0\x80\0data", ["unread-format"]),
    ("run.xml", f"<results>{failing()}</results>", ["unread-format"]),
    ("phpunit.xml", '<phpunit><testsuites><testsuite name="a"/></testsuites></phpunit>', []),
    ("server.log", 'started {"version":"1.2"}\n', []),
    ("notes.md", "It prints " + RSPEC, []),
    ("core.lz4", b"\x04\x22\x4d\x18data", []),
])
def test_only_what_is_plainly_a_report_is_named(name, content, problems):
    result = beside_a_report(name, content)
    assert (len(result.of("case")), result.problems()) == (1, problems)
