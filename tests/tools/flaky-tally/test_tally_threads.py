"""Threads share the writing of a large run's tests."""

import json

import pytest

from harness import shell, write


@pytest.mark.parametrize("padding", [0, 1500])
def test_every_test_is_written_once_and_in_order_with_its_past(padding):
    names = [f"t{number:04}{'x' * padding}" for number in range(1600)]
    for run, failing in enumerate([names[::7], names[::100]], 1):
        write("a.xml", "<testsuite>" + "".join(
            f'<testcase classname="a.B" name="{name}">{"<failure/>" * (name in failing)}</testcase>'
            for name in reversed(names)) + "</testsuite>")
        result = shell(f"merge-junit --run-id {run} --sha {run:040} --branch main a.xml | "
                       "flaky-tally --history h.sqlite --record")
    records = [json.loads(line) for line in result.text.splitlines()]
    assert [(each["name"], each["failed"], each["runs"], each["failed_runs"])
            for each in records if each["type"] == "test"] == [
        (name, int(at % 100 == 0), 2, (at % 100 == 0) + (at % 7 == 0))
        for at, name in enumerate(names)]
    assert (records[-2]["passed"], records[-2]["failed"]) == (1584, 16)
