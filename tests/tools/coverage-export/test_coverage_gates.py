"""The change since a base, components, configurations, lost lines and the badge."""

import shutil
import subprocess
import sys
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest

from coverage_files import adding, by_path, export, lcov, merged
from harness import run, stream, write
from junit_files import pick

COMPONENTS = ["--component", "api=packages/api", "--component", "web=packages/web",
              "--component", "api=lib"]


def ten(path, ran):
    return lcov(path, {line: int(line <= ran) for line in range(1, 11)})


def packages(api, web):
    return ten("packages/api/a.js", api) + ten("lib/b.js", api) + ten("packages/web/a.js", web)


def make_run(folder, **configs):
    for name, ran in configs.items():
        write(f"{folder}/{name.replace('_', '-')}/lcov.info", ten("a.c", ran))
    return folder


def summary(result):
    return result.one("coverage-summary")


@pytest.mark.parametrize("ran, points, status", [(7, 0, 0), (8, 0, 0), (6, 10, 0), (6, 9.99, 1)])
def test_a_drop_trips_past_its_points_and_not_at_them(ran, points, status):
    merged(ten("a.c", 7), args=["--out", "base"])
    result = merged(ten("a.c", ran), args=["--base", "base", "--fail-drop", points])
    assert (result.status, pick(result.of("gate"), "name")) == (status, ["fail-drop"] * status)


def test_a_first_run_says_that_the_drop_was_not_judged():
    result = merged(lcov(), args=["--base", "absent", "--fail-drop", "0"])
    assert (result.status, result.problems()) == (0, ["bad-base"]) and "not judged" in result.stderr


@pytest.mark.parametrize("lacking, words", [
    ({"unit_1of2": 2, "e2e": 1}, "lacks data (missing-shard)"),
    ({"unit_1of2": 2, "unit_2of2": 8}, "has no coverage of")])
def test_a_change_is_given_only_between_like_runs(lacking, words):
    export(make_run("all", unit_1of2=2, unit_2of2=8, e2e=9), "--out", "whole")
    export(make_run("some", **lacking), "--out", "part")
    for inputs, base, who, status in (("all", "part", "the base", 0),
                                      ("some", "whole", "this run", 3),
                                      ("all", "part/coverage.json", "the base", 0),
                                      ("part", "whole", "this run", 3)):
        result = export(inputs, "--base", base, "--fail-drop", "0")
        assert (result.status, result.of("gate")) == (status, [])
        assert "unlike-runs" in result.problems()
        assert summary(result)["not_compared"].startswith(f"{who} {words}")
        assert "base_percent" not in summary(result) and "change" not in result.one("coverage")
    text = export("some", "--base", "whole", "--format", "text")
    assert text.status == 0 and "Not compared: this run" in text.text and "points" not in text.text


def test_runs_are_alike_though_their_folders_and_numbers_of_shards_differ():
    export(make_run("main", unit_1of2=2, unit_2of2=8, e2e=1), "--out", "base")
    make_run("pr", unit_1of3=2, unit_2of3=8, unit_3of3=0)
    for guid in "12":
        write(f"pr/e2e/{guid * 8}-aaaa-bbbb-cccc-dddddddddddd/lcov.info", ten("a.c", 1))
    export("pr", "--out", "now")
    for inputs in ("pr", "now"):
        result = export(inputs, "--base", "base", "--fail-drop", "0")
        assert (result.status, result.problems(), summary(result)["change"]) == (0, [], 0)


def run_of_packages(folder, **ran):
    for name, lines in ran.items():
        write(f"{folder}/coverage-{name}/lcov.info", ten(f"ui/{name}/a.js", lines))
    return folder


def deleting(path, prefix="a/"):
    return (f"diff --git {prefix}{path} {prefix and 'b/'}{path}\n"
            f"--- {prefix}{path}\n+++ /dev/null\n@@ -1 +0,0 @@\n-old\n")


CREATING = "--- /dev/null\n+++ b/ui/maps/a.js\n@@ -0,0 +1 @@\n+new\n"
MOVING = ("diff --git a/ui/charts/a.js b/ui/maps/a.js\n"
          "rename from ui/charts/a.js\nrename to ui/maps/a.js\n")


@pytest.mark.parametrize("now, diff, status, change", [
    ({"forms": 8}, deleting("ui/charts/a.js"), 0, 20),
    ({"forms": 8}, deleting("ui/charts/a.js", ""), 0, 20),
    ({"forms": 8}, deleting("ui/charts/other.js"), 3, None),
    ({"charts": 4}, deleting("ui/charts/b.js"), 3, None),
    ({"forms": 8, "charts": 4, "maps": 0}, CREATING, 1, -20),
    ({"forms": 8, "charts": 4, "maps": 0}, adding("ui/maps/a.js"), 0, None),
    ({"forms": 8, "maps": 9}, CREATING, 3, None),
    ({"forms": 8, "maps": 4}, MOVING, 0, 0)],
    ids=["deleted", "no prefix", "lost", "other lost", "new", "not new", "new and lost", "moved"])
def test_a_configuration_comes_and_goes_with_its_package(now, diff, status, change):
    export(run_of_packages("run", forms=8, charts=4), "--out", "base")
    shutil.rmtree("run")
    result = export(run_of_packages("run", **now), "--base", "base", "--fail-drop", "0",
                    "--diff", write("pr.diff", diff))
    assert (result.status, summary(result).get("change")) == (status, change)


def test_another_configuration_does_not_make_up_for_a_package_that_the_checkout_has():
    export(run_of_packages("main", forms=8, charts=4), "--out", "base")
    args = [run_of_packages("pr", forms=8, maps=9), "--base", "base", "--fail-drop", "0"]
    assert export(*args).status == 0
    write("ui/charts/a.js", "")
    assert export(*args).problems("error") == ["unlike-runs"]


def test_a_run_whose_tests_were_incomplete_is_no_base():
    report = {"type": "file", "path": str(write("a.info", lcov()))}
    crash = {"type": "problem", "level": "error", "kind": "damaged-report", "message": "cut"}
    export("--out", "base", input=stream(report, crash, errors=1))
    assert "damaged-report" in summary(export("a.info", "--base", "base"))["not_compared"]


def test_components_have_their_own_figures():
    merged(packages(9, 2), args=["--out", "base"])
    args = [*COMPONENTS, "--base", "base", "--diff", write("pr.diff", adding("lib/b.js", 8))]
    rows = summary(merged(packages(8, 6), args=args))["components"]
    assert pick(rows, "name", "files", "lines", "percent", "change", "diff_lines",
                "diff_covered") == [("api", 2, 20, 80, -10, 2, 1), ("web", 1, 10, 60, 40, 0, 0)]
    assert "80.0% of 20 lines (down 10.0 points)" in merged(
        packages(8, 6), args=[*args, "--format", "text"]).text


@pytest.mark.parametrize("gates, tripped", [
    ("--fail-drop=0 --fail-under=api=80 --fail-under-diff=web=100", []),
    ("--fail-drop=*=5", ["api"]), ("--fail-under=*=70", ["web"]),
    ("--fail-under=*=90 --fail-under=web=60", ["api"]), ("--fail-under-diff=api=51", ["api"])])
def test_components_have_their_own_gates(gates, tripped):
    merged(packages(9, 2), args=["--out", "base"])
    result = merged(packages(8, 6), args=[*COMPONENTS, "--base", "base", *gates.split(), "--diff",
                                          write("pr.diff", adding("lib/b.js", 8))])
    assert result.status == len(tripped) == len(result.of("gate"))
    assert all(f"component {name}" in result.stderr for name in tripped)


def test_a_part_with_nothing_measured_lets_no_gate_of_its_own_pass():
    args = [write("a.info", lcov()), "--component", "api=packages/api"]
    assert export(*args, "--fail-under=1").problems("warning") == ["empty-part"]
    assert export(*args, "--fail-under=api=1").problems("error") == ["empty-part"]
    assert export("a.info", "--fail-under=config:e2e=1").problems("error") == ["empty-part"]


def test_configurations_have_their_own_figures_and_gates():
    export(make_run("run", unit_1of2=2, unit_2of2=8, e2e=5), "--by-config", "--out", "base")
    export("run", "--out", "plain")
    make_run("run", e2e=3)
    result = export("run", "--base", "base", "--fail-drop=0", "--fail-drop=config:*e2e=10",
                    "--diff", write("pr.diff", adding("a.c", 3)))
    assert pick(summary(result)["configs"], "name", "percent", "change", "diff_covered") == [
        ("run/e2e", 30, -20, 1), ("run/unit", 80, 0, 2)]
    assert (result.status, summary(result)["percent"], len(result.of("gate"))) == (1, 80, 1)
    result = export("run", "--base", "plain", "--fail-drop=config:*e2e=10")
    assert result.problems() == ["bad-base"] and "--by-config" in result.stderr


def test_untouched_lines_that_lost_their_coverage_are_followed_through_the_diff():
    merged(lcov("a.c", {1: 1, 3: 1, 4: 1, 5: 0, 7: 1}), lcov("old.c", {1: 1}),
           lcov("far.c", {1: 1}), lcov("stale.c", {1: 1, 2: 1}), args=["--out", "base"])
    write("pr.diff", "--- a/a.c\n+++ b/a.c\n@@ -1,0 +2,2 @@\n+new\n+new\n@@ -6 +7,0 @@\n-old\n"
                     "diff --git a/old.c b/new.c\nrename from old.c\nrename to new.c\n")
    result = merged(lcov("a.c", {1: 1, 2: 0, 5: 0, 6: 0, 7: 0, 8: 0}), lcov("new.c", {1: 0}),
                    lcov("far.c", {1: 0}), lcov("stale.c", {2: 0, 9: 0}),
                    args=["--base", "base", "--diff", "pr.diff"])
    assert by_path(result, "lost") == {
        "a.c": ("5-6,8",), "far.c": ("1",), "new.c": ("1",), "stale.c": (None,)}
    assert summary(result)["lost_lines"] == 5


def test_no_line_is_called_lost_after_a_series_of_patches():
    merged(lcov("a.c", {n: int(n != 3) for n in range(1, 9)}), args=["--out", "base"])
    write("pr.diff", adding("a.c", 7, 1).replace("-0,0", "-6,0") + adding("a.c", 1, 1))
    result = merged(lcov("a.c", {n: int(n != 4) for n in range(2, 8)}),
                    args=["--base", "base", "--diff", "pr.diff"])
    assert by_path(result, "lost") == {"a.c": (None,)}


@pytest.mark.parametrize("reports, words", [
    ([lcov()], "50.0%"), ([lcov(), ""], "incomplete"), ([""], "unknown")])
def test_the_badge_shows_no_figure_that_would_mislead(reports, words):
    merged(*reports, args=["--badge", "site/coverage.svg"])
    svg = ElementTree.parse("site/coverage.svg").getroot()
    assert [text.text for text in svg.iterfind("{http://www.w3.org/2000/svg}text")] == [
        "coverage", words]


@pytest.mark.parametrize("name", ["a.info", "base.info", "pr.diff"])
def test_the_badge_never_replaces_an_input(name):
    args = [write("a.info", lcov()), "--base", write("base.info", lcov()),
            "--diff", write("pr.diff", adding("a.c"))]
    before = Path(name).read_text()
    assert export(*args, "--badge", name).problems() == ["write-failed"]
    assert Path(name).read_text() == before


def test_publish_report_shows_the_new_figures():
    export(write("run/unit/lcov.info", packages(9, 2)), "--by-config", "--out", "base")
    write("run/unit/lcov.info", packages(8, 2))
    args = ["run", *COMPONENTS, "--by-config", "--base", "base", "--fail-drop=api=1", "--diff",
            write("pr.diff", adding("lib/new.js"))]

    def published():
        result = run("publish-report", "--coverage-only", "--html", "page.html",
                     input=export(*args).stdout, env={"GITHUB_STEP_SUMMARY": write("summary", "")})
        return result.text + result.stderr, Path("summary").read_text()

    terminal, markdown = published()
    for words in ("api  80.0% of 20 lines (down 10.0 points)", "run/unit  60.0%",
                  "lib/new.js  changed but not measured",
                  "lib/b.js  untouched but no longer run: 9"):
        assert words in terminal
    for words in ("| `api` | 80.0% of 20 lines (down 10.0 points) |", "| `run/unit` | 60.0%",
                  "nothing measured |\n|:--|\n| `lib/new.js` |", "| `lib/b.js` | 9 |",
                  "fell by 10.00 points"):
        assert words in markdown
    write("run/e2e/lcov.info", lcov())
    assert all("Not compared: the base has no coverage of" in text for text in published())


def test_coverage_py_analyses_each_configuration_by_itself():
    source = str(write("a.py", "a = 1\nb = 2\nc = 3\nd = 4\n").resolve())
    for name, lines in (("unit", "1, 2"), ("e2e", "3")):
        Path(name).mkdir()
        subprocess.run([sys.executable, "-c", "import coverage\n"
                        f"data = coverage.CoverageData('{name}/.coverage')\n"
                        f"data.add_lines({{{source!r}: [{lines}]}}); data.write()"], check=True)
    found = summary(export("unit", "e2e", "--by-config", "--python", sys.executable))
    assert pick(found["configs"], "name", "percent") == [("e2e", 25), ("unit", 50)]
    assert found["percent"] == 75
    found = summary(export("unit", "e2e", "--by-config", "--python", "false"))
    assert (found["covered"], pick(found["configs"], "covered")) == (3, [1, 2])
