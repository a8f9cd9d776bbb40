"""The benchmark measures what it says, and gives no figure for a wrong answer."""

import re
import sys
from pathlib import Path

from harness import BIN, ROOT, need, shell, write


def bench(args, tools=BIN):
    need("time")
    return shell(f"'{sys.executable}' '{ROOT}/scripts/bench' --bin '{tools}' "
                 f"--workloads kept --rounds 1 --scale 0.01 {args}")


def with_splitter(script):
    write("bin/split-tests", f"#!/bin/sh\n{script}\n").chmod(0o755)
    return bench("split", Path("bin").resolve())


def test_it_prints_markdown_and_keeps_its_workloads():
    first, second = bench("--markdown split"), bench("split")
    assert (first.status, second.status) == (0, 0)
    assert re.search(r"^\|  \| 256 shards: % above the lower bound \| 0 \| at most 0.1 \| yes \|$",
                     first.text, re.M)
    assert re.search(r"^\| `split`: .* \| split-tests --shards 16 \(median of 1\) \| [\d.]+ s, "
                     r"[\d.]+ CPU s, [\d.]+ MiB \|  \|  \|$", first.text, re.M)
    assert ("making" in first.stderr, "making" in second.stderr) == (True, False)


def test_a_poor_plan_misses_its_targets():
    result = with_splitter(f"""exec '{BIN}/split-tests' "$1" "$2" "$5" """)
    assert re.search(r"16 shards: ms by which longest-first is worse +-\d+ +at least 0 +NO",
                     result.text)


def test_a_wrong_answer_gives_no_figure():
    result = with_splitter(f"""sed 1d "$5" | '{BIN}/split-tests' "$1" "$2" "$3" "$4" """)
    assert (result.status, "Figure" in result.text) == (3, False)
    assert "wrong answer from split-tests --shards 16" in result.stderr


def test_a_failing_tool_is_quoted():
    result = with_splitter("echo out of luck >&2; exit 7")
    assert result.status == 3
    assert "exited with 7\nout of luck" in result.stderr


def test_the_pipeline_gives_the_true_totals_of_a_workload():
    result = bench("tally")
    assert (result.status, "python-tally" in result.text) == (0, True), result.stderr


def test_a_missing_tool_is_named_and_the_rest_runs():
    write("bin/split-tests", f"#!/bin/sh\nexec '{BIN}/split-tests' \"$@\"\n").chmod(0o755)
    result = bench("tally split", Path("bin").resolve())
    assert (result.status, "long-tailed" in result.text) == (3, True)
    assert "merge-junit" in result.stderr
    assert bench("tallies").status == 2
