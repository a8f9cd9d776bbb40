"""The JSON of the real Jest, Vitest, Playwright, RSpec and Cucumber, alone and beside its JUnit."""

import os
import subprocess

import pytest

from harness import environment, need, npm_package, run, write
from junit_files import tally

pytestmark = pytest.mark.slow

SCRIPT = """
let tries = 0;
describe('cart', () => {
  test('passes', () => {});
  test('flakes', () => { if (!tries++) throw new Error('reset'); });
  test('fails', () => { throw new Error('wrong'); });
  test.skip('skips', () => {});
});
"""
PLAYWRIGHT = """
const { test, expect } = require('@playwright/test');
test.describe('cart', () => {
  test('passes', () => {});
  test('flakes', ({}, info) => { if (!info.retry) throw new Error('reset'); });
  test('fails', () => { expect(1).toBe(2); });
  test.skip('skips', () => {});
});
"""
FOUR = {"passes": "passed", "flakes": "flaky", "fails": "failed", "skips": "skipped"}
NODE_RUNNERS = {
    "jest": ("jest", {"cart.test.js": "jest.retryTimes(1);" + SCRIPT},
             "-i --json --outputFile=out/run.json --reporters=jest-junit"),
    "vitest": ("vitest", {"cart.test.js": SCRIPT},
               "run --globals --retry=1 --reporter=json --reporter=junit"
               " --outputFile.json=out/run.json --outputFile.junit=out/junit.xml"),
    "playwright": ("@playwright/test", {
        "cart.spec.js": PLAYWRIGHT,
        "playwright.config.js": "module.exports = {retries: 1, workers: 1,"
        " projects: [{name: 'desk'}], reporter: [['json', {outputFile: 'out/run.json'}],"
        " ['junit', {outputFile: 'out/junit.xml'}]]};"}, "test"),
}


def call(*command):
    env = environment({"JEST_JUNIT_OUTPUT_FILE": "out/junit.xml"})
    return subprocess.run(command, env=env, capture_output=True, timeout=240).returncode


def judged(*operands):
    result = tally(run("merge-junit", *operands))
    assert result.problems() == []
    return result


def verdicts(result):
    tests = result.of("test")
    found = {test["name"].split()[-1]: test["verdict"] for test in tests}
    assert len(found) == len(tests)
    return found


@pytest.mark.parametrize("runner", NODE_RUNNERS)
def test_the_json_holds_the_retries_that_the_junit_lacks(runner):
    package, files, arguments = NODE_RUNNERS[runner]
    os.symlink(npm_package(package), "node_modules")
    for path, text in {"package.json": "{}", "out/log": "", **files}.items():
        write(path, text)
    assert call(need("node"), f"node_modules/.bin/{runner}", *arguments.split()) == 1
    alone, junit, both = judged("out/run.json"), judged("out/junit.xml"), judged("out")
    assert verdicts(alone) == verdicts(both) == FOUR
    assert verdicts(junit) == {**FOUR, "flakes": "passed"}
    assert both.one("summary")["cases"] == alone.one("summary")["cases"]
    assert [each["id"] for each in both.of("test")] == [each["id"] for each in junit.of("test")]


def test_rspec():
    write("spec/cart_spec.rb", "describe 'cart' do\n it('passes') {}\n xit('skips') {}\n"
          " it('fails') { raise 'wrong' }\n after(:all) { raise 'late' }\nend\n")
    assert call(need("rspec"), "--format", "json", "--out", "run.json") == 1
    result = judged("run.json")
    assert verdicts(result) == {"passes": "passed", "skips": "skipped", "fails": "failed",
                                "test)": "errored"}
    assert [each["line"] for each in result.of("test") if each["verdict"] == "failed"] == [4]


def test_cucumber():
    write("features/cart.feature", "Feature: cart\n Background:\n  Given fine\n"
          " Scenario: passes\n  Given fine\n Scenario: fails\n  Given wrong\n")
    write("features/steps.rb", "Given('fine') {}\nGiven('wrong') { raise 'wrong' }\n")
    assert call(need("cucumber"), "--format", "json", "--out", "run.json") == 1
    assert verdicts(judged("run.json")) == {"passes": "passed", "fails": "failed"}
