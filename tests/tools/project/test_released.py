"""What worked with a release keeps working, and what it stored still opens whole.

scripts/release/keep-release wrote the files in tests/cases/released. Do not edit them to make a
test pass, unless the release's answer was wrong.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import released
from harness import BIN, ROOT, SCHEMA, environment, write

RELEASES = ROOT / "tests/cases/released"
FIRST = RELEASES / "fecc955"


def answer_changes(path, damage=None):
    """How today's answer differs from the kept one: in status, lost records and extra ones."""
    stored = shutil.copytree(path.parents[1] / "stored", Path("stored").resolve())
    with closing(sqlite3.connect(stored / "history.db")) as history, history:
        # A flake excuses for 30 days, and the answers were taken on the day of the runs.
        history.execute("UPDATE runs SET started = strftime('%s', 'now')")
    if damage:
        damage(stored)
    command, old_status, old = released.read_answer(path)
    status, new = released.answer(command, stored, environment())
    lost, extra = released.differences(old, new)
    changes = {"status": status != old_status and (old_status, status),
               "lost": lost, "extra": extra}
    return {name: change for name, change in changes.items() if change}


def test_every_option_input_output_and_field_is_still_there():
    promised = {fact for path in RELEASES.glob("*/interface.txt")
                for fact in path.read_text().splitlines()}
    kinds = {fact.split()[0] for fact in promised}
    assert kinds == {"tool", "option", "action", "plugin", "record"}
    tools = [BIN / fact.split()[1] for fact in promised if fact.startswith("tool ")]
    assert sorted(promised - released.interface(ROOT, tools, SCHEMA)) == []


@pytest.mark.parametrize("path", sorted(RELEASES.glob("*/answers/*.jsonl")),
                         ids=lambda path: f"{path.parents[1].name}-{path.stem}")
def test_a_stored_file_opens_with_the_same_content(path):
    assert answer_changes(path) == {}


def forget_a_run(stored):
    with closing(sqlite3.connect(stored / "history.db")) as history, history:
        history.execute("DELETE FROM rounds WHERE run = 1")
        history.execute("DELETE FROM runs WHERE id = 1")


def replacing(name, old, new):
    def damage(stored):
        text = (stored / name).read_text()
        assert old in text
        write(stored / name, text.replace(old, new, 1))
    return damage


@pytest.mark.parametrize("name, damage", [
    ("history-top", forget_a_run),
    ("baseline-updated", replacing("baseline.json", "test_broken", "test_other")),
    ("durations", replacing("durations.json", "1.25", "1.5")),
    ("quarantine", replacing("quarantine.txt", "config=lin*", "config=mac*")),
    ("export-lcov", replacing("export/coverage.lcov", "DA:9,0", "DA:9,1")),
    ("merged-report", replacing("merged.xml", "test_steady", "test_other")),
    ("stream", replacing("cases.jsonl", '"skipped"', '"passed"')),
])
def test_a_changed_content_is_noticed(name, damage):
    assert "lost" in answer_changes(FIRST / f"answers/{name}.jsonl", damage)


def test_only_additions_are_allowed():
    old = {"type": "test", "red": False, "tries": [{"seconds": 1}]}
    grown = {**old, "owner": "a", "tries": [{"seconds": 1.0, "cpu": 2}]}
    error = {"type": "problem", "level": "error"}
    assert released.differences([old], [grown, {"type": "novel"}]) == ([], [])
    assert released.differences([old], [old, old, error]) == ([], [old, error])
    assert released.differences([old, old], [old]) == ([old], [])
    for changed in ({**old, "red": 0}, {**old, "tries": []}, {"type": "test", "red": False}):
        assert released.differences([old], [changed]) == ([old], [changed])
