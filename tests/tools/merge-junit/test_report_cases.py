"""Each folder of tests/cases/reports is a run, with the model-labelled answer in expect.json."""

import json

import pytest

from harness import ROOT, run
from junit_files import pick, tally

FOLDERS = sorted((ROOT / "tests/cases/reports").iterdir())
TOTALS = ("result", "complete", "tests", "passed", "failed", "errored", "skipped", "flaky")
each_case = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


@each_case
def test_the_tally_is_the_expected_one(folder):
    expected = json.loads((folder / "expect.json").read_text())
    result = tally(run("merge-junit", ".", cwd=folder))
    summary = result.one("summary")
    missing = [each["shard"] for each in result.of("problem") if each["kind"] == "missing-shard"]
    places = [{"file": test.get("file"), "line": test.get("line")}
              for test in result.of("test") if test.get("red")]
    found = {**{key: summary[key] for key in TOTALS},
             "seconds": round(summary.get("seconds", 0), 3),
             "missing_shards": missing,
             "in_several_shards": result.problems().count("shard-overlap"),
             "annotation": places[0] if places else None}
    wanted = {key: value for key, value in expected.items() if key in found}
    assert {key: found[key] for key in wanted} == wanted
    assert result.status == (0 if expected["complete"] else 3)


@each_case
def test_the_merged_file_gives_the_same_verdicts(folder, tmp_path):
    direct = tally(run("merge-junit", ".", "--xml", tmp_path / "merged.xml", cwd=folder))
    again = tally(run("merge-junit", "merged.xml"))
    fields = ("id", "verdict", "red", "passed", "failed", "skipped", "configs", "message")
    assert pick(again.of("test"), *fields) == pick(direct.of("test"), *fields)
    assert again.one("summary") == direct.one("summary")
    assert again.status == direct.status
