"""docs/warehouse.md as it stands: its pipeline stores real output, and DuckDB runs its SQL."""

import json
import re
import subprocess

import pytest

import harness
import manual
from fetching import add_example_run, junit, report_zip, tally
from github_standin import zip_of

PAGE = manual.page("warehouse")
(STORE,) = manual.fences(manual.section(PAGE, "Storing"), "sh")
DUCKDB_TABLE, CLICKHOUSE_TABLE = manual.fences(manual.section(PAGE, "The table"), "sql")
FLAKIEST, FAILING, COSTLIEST = manual.fences(manual.section(PAGE, "Queries"), "sql")
# DuckDB would download an extension that it lacks.
OFFLINE = "SET autoinstall_known_extensions = false;"


@pytest.fixture
def store(github, s3):
    """Gives a function that stores each attempt of its runs, and copies the bucket here."""
    def store_runs(*runs):
        for run in runs:
            for attempt in range(1, run.attempts + 1):
                env = {**github.env(run), **s3.env(), "GITHUB_RUN_ATTEMPT": attempt}
                assert harness.shell(STORE, env=env).status == 0
        for key, data in s3.objects.items():
            harness.write(key, data)
    return store_runs


def ask(query, *columns):
    command = [harness.need("duckdb"), "-init", "/dev/null", "-json", "-c",
               OFFLINE + DUCKDB_TABLE + query]
    rows = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return [tuple(row[column] for column in columns) for row in rows]


def test_the_example_run_gives_the_answers_of_flaky_tally(github, store):
    run = add_example_run(github)
    store(run)
    judged = tally(github.env(run))
    assert ask("SELECT count(*) AS n FROM cases", "n") == [(judged.one("summary")["cases"],)]
    assert ask(FLAKIEST, "name") == [("test_charge",), ("test_price_in_euros",)]
    assert ask(FAILING, "name", "config", "last_good_run", "last_run") == [
        ("test_order_arrives_in_two_days", "test-tokyo", 0, run.id)]
    costs = ask(COSTLIEST, "name", "executions", "total_seconds")
    assert [cost[2] for cost in costs] == sorted((cost[2] for cost in costs), reverse=True)
    assert sorted(costs) == sorted(
        (test["name"], test["passed"] + test["failed"] + test["skipped"], round(test["seconds"], 3))
        for test in judged.of("test"))


def test_only_the_same_thing_run_again_is_a_flake(github, store):
    first, second, again = github.add_run(), github.add_run(), github.add_run()
    again.fields["head_sha"] = second.fields["head_sha"]
    first.add_artifact("linux", report_zip(platform=True, mended=False, broken=True, rerun=True))
    first.add_artifact("mac", report_zip(platform=False))
    first.add_artifact("pythons", zip_of({"py311.xml": junit(version=True),
                                          "py312.xml": junit(version=False)}))
    first.add_artifact("go", zip_of({"junit.xml": junit(count=True, twin=False)
                                     .replace("twin", "count")}))
    second.add_artifact("linux", report_zip(mended=True, broken=False, rerun=False))
    again.add_artifact("linux", report_zip(mended=True, broken=False, rerun=True))
    store(first, second, again)
    assert ask(FLAKIEST, "name", "flaky_commits", "commits") == [("count", 1, 1), ("rerun", 1, 2)]
    assert ask(FAILING, "name", "config", "last_good_run") == [
        ("platform", "mac", 0), ("broken", "linux", first.id)]


def test_both_tables_have_the_described_fields_of_a_case(github, store):
    described = manual.first_cells(manual.section(PAGE, "The table"))
    assert set(re.findall(r"(\w+) (?:UInt|Float|String)", CLICKHOUSE_TABLE)) == set(described)
    store(add_example_run(github))
    (filled,) = ask("SELECT count(COLUMNS(*)) FROM cases", *described)
    assert all(filled)
