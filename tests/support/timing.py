"""What the tests of split-tests and slow-tally share."""

import json
import subprocess
import sys
from pathlib import Path

from harness import environment, extra_program, found_or_skip, run, stream, write

# Ids that cannot be rebuilt from a report's class and name alone.
AWKWARD_SUITE = {
    "pytest.ini": "[pytest]\n",
    "tests/v1.2/test_dot.py": "def test_in_dotted_folder():\n    pass\n",
    "tests/shapes.py": "class Base:\n    def test_inherited(self):\n        pass\n",
    "tests/shapes/test_beside_module.py": "def test_beside():\n    pass\n",
    "tests/test_ids.py": """\
import warnings

import pytest
from shapes import Base

@pytest.mark.parametrize("text", ["a::b", "x/y.py::z", "1.5", "[", "é", "me@host", "two words"])
def test_text(text):
    pass

@pytest.mark.skip
def test_skipped():
    pass

class TestOuter(Base):
    class TestInner:
        def test_nested(self):
            pass

warnings.warn("tests/test_ids.py::test_in_a_warning")
""",
}
AWKWARD_TESTS = 12


def write_suite(files):
    for name, text in files.items():
        write(name, text)


def pytest_output(*args, newest=False):
    """Runs the pytest that runs these tests, or conda-forge's, which has pytest-split."""
    command = [sys.executable, "-m", "pytest"]
    if newest:
        command = [found_or_skip(extra_program("pytest"), "conda-forge's pytest")]
    return subprocess.run([*command, "-p", "no:cacheprovider", *args], env=environment(),
                          capture_output=True, text=True, timeout=120).stdout


def node_ids(listing):
    return listing.split("\n\n")[0].splitlines()


def case(name="test_a", seconds=1.0, **fields):
    record = {"type": "case", "name": name, "classname": "m.T", "status": "passed",
              "seconds": seconds, "config": "unit", **fields}
    return {key: value for key, value in record.items() if value is not None}


def report(config="unit", **fields):
    return {"type": "report", "config": config, "cases": 1, "complete": True, **fields}


def problem(kind, level="error", **fields):
    return {"type": "problem", "level": level, "kind": kind, "message": kind, **fields}


def slow_tally(records, *args, baseline=None, **options):
    if baseline is not None:
        args = ("--baseline", write("baseline.json", json.dumps(baseline)), *args)
    return run("slow-tally", *args, input=stream(*records), **options)


def saved(path):
    return json.loads(Path(path).read_text())
