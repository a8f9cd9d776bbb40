"""Holds what the programs wrote to a workload's truth."""

import json
import mmap
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from measure import BenchError

Record = dict[str, Any]
Truth = Mapping[str, int]


def expect(what: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise BenchError(f"{what} is {actual!r}, not {expected!r}")


def records(path: Path, *types: str) -> Iterator[Record]:
    """The records of these types, from a stream that must end well."""
    openings = tuple(f'{{"type":"{each}"'.encode() for each in types)
    line = b""
    with open(path, "rb") as stream:
        for line in stream:
            if line.startswith(openings):
                yield json.loads(line)
    expect("the last line", line, b'{"type":"end","errors":0}\n')


def only(path: Path, type: str) -> Record:
    found = list(records(path, type))
    expect(f"the number of {type} records", len(found), 1)
    return found[0]


def check_summary(path: Path, truth: Truth) -> Record:
    summary = only(path, "summary")
    for field, key in (("cases", "cases"), ("tests", "distinct_tests"), ("flaky", "flaky_tests")):
        expect(f"the summary's {field}", summary[field], truth[key])
    return summary


def check_tally(path: Path, truth: Truth) -> None:
    """flaky-tally's summary, and the sums of its tests."""
    summary = check_summary(path, truth)
    expect("the time in ms", round(summary["seconds"] * 1000), truth["time_ms"])
    sums = Counter[str]()
    for test in records(path, "test"):
        sums["distinct_tests"] += 1
        sums["flaky_tests"] += test["verdict"] == "flaky"
        for status in ("passed", "failed", "skipped"):
            sums[status] += test[status]
    for key in ("distinct_tests", "flaky_tests", "passed", "failed", "skipped"):
        expect(f"the test records' {key}", sums[key], truth[key])


def check_python_tally(path: Path, truth: Truth) -> None:
    expect("its output", path.read_text(),
           f"{truth['cases']} cases, {truth['flaky_tests']} flaky\n")


def check_junit(path: Path, truth: Truth) -> None:
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as text:
        tags = Counter(re.findall(rb"<(testcase|failure|skipped|/testsuites)\b", text))
    for tag, expected in (("testcase", truth["cases"]), ("failure", truth["failed"]),
                          ("skipped", truth["skipped"]), ("/testsuites", 1)):
        expect(f"the number of <{tag}>", tags[tag.encode()], expected)


def check_line_counts(files: int, lines: int, covered: int, truth: Truth) -> None:
    expect("files, lines and covered lines", (files, lines, covered),
           (truth["files"], truth["total_lines"], truth["covered_lines"]))


def check_coverage_summary(path: Path, truth: Truth) -> None:
    summary = only(path, "coverage-summary")
    check_line_counts(summary["files"], summary["lines"], summary["covered"], truth)


def check_lcov(path: Path, truth: Truth) -> None:
    text = path.read_bytes()
    hits = list(map(int, re.findall(rb"^DA:\d+,(\d+)", text, re.M)))
    check_line_counts(text.count(b"\nend_of_record"), len(hits), sum(map(bool, hits)), truth)
