"""slow-tally: the slowest tests, regressions, the baseline and the benchmark file."""

import json
import os
import random
import signal
import subprocess
from pathlib import Path

import pytest

from harness import BIN, environment, run, shell, stream, write
from timing import case, problem, report, saved, slow_tally


def found(result, kind):
    return [record for record in result.of("slow") if record["kind"] == kind]


def test_every_record_is_passed_on_as_it_came():
    lines = [b'{ "name":"a", "type":"case","status":"passed","seconds":1e0, "x":[1] }',
             b'{"type":"report","cases":1,"complete":true}', b'{"type":"later-kind"}']
    begin, end = stream().splitlines()
    result = run("slow-tally", input=b"\n".join([begin, *lines, end]))
    assert (result.status, result.stdout.splitlines()[1:4]) == (0, lines)


def test_the_slowest_are_distinct_tests_that_passed_in_this_run():
    result = slow_tally([
        case("b", 5), case("a", 5, file="m.py", line=3), case("b", 9, config="mac"), case("c", 1),
        case("failed", 99, status="failed"), case("old", 99, superseded=True),
        case("past", 99, past=True), case("untimed", None)], "--top", 2)
    assert result.of("slow") == [
        {"type": "slow", "kind": "slowest", "id": "m.T::b", "config": "mac", "seconds": 9},
        {"type": "slow", "kind": "slowest", "id": "m.T::a", "config": "unit", "file": "m.py",
         "line": 3, "seconds": 5}]
    assert slow_tally([case()], "--top", 0).of("slow") == []


@pytest.mark.parametrize("order", ["rising", "falling", "shuffled"])
def test_the_slowest_of_many_do_not_depend_on_their_order(order):
    times = [(i // 7, f"t{i % 900:03}") for i in range(3000)]
    best = sorted((-seconds, name) for name, seconds in {n: s for s, n in times}.items())[:10]
    if order == "shuffled":
        random.Random(1).shuffle(times)
    records = [case(name, seconds) for seconds, name in times[::-1 if order == "falling" else 1]]
    assert [(-each["seconds"], each["id"][5:]) for each in slow_tally(records).of("slow")] == best


def test_a_regression_is_a_record_and_trips_the_gate_only_if_asked():
    records, baseline = [case(seconds=40), case(seconds=50)], {"unit::m.T.test_a": 20}
    result = slow_tally(records, baseline=baseline)
    assert (result.status, result.stderr) == (0, "")
    assert found(result, "slower-test") == [
        {"type": "slow", "kind": "slower-test", "id": "m.T::test_a", "config": "unit",
         "seconds": 50, "baseline": 20, "ratio": 2.5}]
    gated = slow_tally(records, "--fail-on", "slower", baseline=baseline)
    assert (gated.status, gated.one("gate")["name"]) == (1, "slower")
    assert "m.T::test_a took 50 s, up from 20 s" in gated.stderr


@pytest.mark.parametrize("before, now, fields, args, outcome", [
    (100, 120, {}, "", "slower"),
    (100, 119.9, {}, "", None),
    (10.1, 25.1, {}, "", None),
    (10, 25.001, {}, "", "slower"),
    (0, 99, {}, "", None),
    (10, 99, {"status": "failed"}, "", None),
    (10, 99, {"superseded": True}, "", None),
    (10, 40, {"markers": ["integration_test"]}, "", None),
    (10, 40.1, {"markers": ["integration_test"]}, "", "slower"),
    (10, 40, {"markers": ["integration_test"]}, "--marker integration_test=5", "slower"),
    (10, 99, {"labels": ["gpu"]}, "--marker gpu=100", None),
    (10, 11, {}, "--ratio 1.1 --increase 0.5", "slower"),
    (10, 99, {"config": "Linux-CPU"}, "", None),
    (10, 99, {"config": "Linux-CPU"}, "--no-default-exemptions", "slower"),
    (10, 99, {}, "--exempt-config un*", None),
    (10, 99, {"classname": "tests.unit.moe_test.T"}, "", "exempt"),
    (10, 99, {"classname": "tests.unit.moe_test2.T"}, "", "slower"),
    (10, 99, {}, "--exempt-test m", "exempt"),
    (10, 99, {}, "--exempt-test *::test_?", "exempt"),
    (10, 99, {}, "--exempt-test m.py::T::test_a", "exempt"),
    (10, 99, {}, "--exempt-test m.py::T", "exempt"),
    (10, 99, {}, "--exempt-test m.py", "exempt"),
    (10, 99, {}, "--exempt-test other", "slower"),
])
def test_when_a_test_is_slower(before, now, fields, args, outcome):
    record = case(seconds=now, **fields)
    result = slow_tally([record, case("other")], "--fail-on=slower", *args.split(),
                        baseline={f"{record['config']}::{record['classname']}.test_a": before})
    assert ["exempt" if each.get("exempt") else "slower"
            for each in found(result, "slower-test")] == ([outcome] if outcome else [])
    assert result.status == (outcome == "slower")


HUNDRED = {f"unit::m.T.t{i}": 10 for i in range(100)}


def hundred(seconds, config="unit"):
    return [case(f"t{i}", seconds, config=config) for i in range(100)]


@pytest.mark.parametrize("records, args, total", [
    (hundred(13), "", None),
    (hundred(13.1), "", 1310),
    (hundred(12), "--total-increase 1", None),
    (hundred(12), "--total-increase 1 --total-ratio 1.1", 1200),
    (hundred(10) + [case("new", 301)], "", 1301),
    (hundred(10) + [case("new", 301, status="failed")], "", None),
    (hundred(10) + [case("new", 301, markers=["scheduled_only"])], "", None),
    (hundred(10) + [case("new", 301, markers=["nightly"])], "--exempt-new nightly", None),
    (hundred(20), "--exempt-total unit", None),
    (hundred(20) + [report(shard=1, shards=2)], "", None),
    ([case("new", 999)], "", None),
])
def test_when_a_configuration_is_slower(records, args, total):
    result = slow_tally(records, "--fail-on=slower", *args.split(), baseline=HUNDRED)
    slower = [(each["config"], each["seconds"], each["baseline"])
              for each in found(result, "slower-config")]
    assert slower == ([("unit", total, 1000)] if total else [])
    assert result.status == bool(total)


def test_a_slower_configuration_names_its_causes():
    records = [*hundred(10), *(case(f"new{i}", 30 + i) for i in range(12)), case("t7", 12.5)]
    (slower,) = found(slow_tally(records, baseline=HUNDRED), "slower-config")
    assert slower["added"] == [{"name": f"m.T.new{i}", "increase": 30 + i}
                               for i in range(11, 1, -1)]
    assert slower["increased"] == [{"name": "m.T.t7", "increase": 2.5, "baseline": 10}]


def test_text_shows_all_three_tables_and_obeys_no_name():
    hostile = case("\x1b[2J\n::error::x ##[error]y", 400)
    result = slow_tally([*hundred(10), case("t1", 30), hostile], "--format=text", "--top=1",
                        baseline=HUNDRED)
    rows = [line.split() for line in result.text.splitlines()]
    assert ["30.0s", "10.0s", "3.00", "m.T::t1", "unit"] in rows
    assert ["23m40s", "16m40s", "1.42", "all", "tests", "unit"] in rows
    assert ["+20.0s", "10.0s", "m.T.t1", "unit"] in rows
    assert not any(text in result.text for text in ("\x1b", "\n::", "##["))


@pytest.mark.parametrize("config, flavor", [
    ("test-results-tpu-unit", "tpu-unit"), ("out/test-results-tpu-unit", "tpu-unit"),
    ("mac/junit", "mac/junit"), ("my-test-results-x", "my-test-results-x"), (None, "unknown")])
def test_the_baseline_is_keyed_by_flavor(config, flavor):
    slow_tally([case(config=config)], "--save-baseline", "new.json")
    assert saved("new.json") == {f"{flavor}::m.T.test_a": 1}


def test_the_baseline_is_updated_and_pruned():
    names = ["passed", "failed", "skipped", "gone"]
    baseline = {**{f"unit::m.T.{name}": 5 for name in names}, "other::m.T.x": 5,
                "no-flavor": 5, "unit::MODULE::m": 5, "other::bad": "5", "other::negative": -1}
    result = slow_tally([case("passed", 2), case("failed", status="failed"), case("é𝛑\"", None),
                         case("skipped", status="skipped"), case("new-bad", status="errored")],
                        "--save-baseline", "baseline.json", baseline=baseline)
    expected = {"unit::m.T.passed": 2.0, "unit::m.T.failed": 5.0, "other::m.T.x": 5.0,
                "unit::m.T.é𝛑\"": 0.0}
    assert Path("baseline.json").read_text() == json.dumps(expected, indent=2, sort_keys=True)
    assert (result.status, result.problems()) == (0, ["bad-baseline"])


@pytest.mark.parametrize("trouble, complete", [
    ([], "mac unit"),
    ([report(shard=1, shards=2), report(shard=2, shards=2)], "mac unit"),
    ([problem("missing-shard", "warning", config="unit", past=True),
      report(complete=False, superseded=True), problem("other", "warning")], "mac unit"),
    ([problem("missing-shard", config="unit")], "mac"),
    ([problem("damaged-report", "warning", config="unit", lowered=True)], "mac"),
    ([report(complete=False)], "mac"),
    ([report(shard=1, shards=2), report(shard=1, shards=2)], "mac"),
    ([case("collect", status="errored", synthetic=True)], "mac"),
    ([problem("download-failed")], ""),
    ([problem("job-failed", "warning"), report(shard=1, shards=1)], "unit"),
    ([{"type": "begin", "tool": "cut", "schema": 1}], ""),
])
def test_only_a_complete_configuration_is_pruned_and_totalled(trouble, complete):
    write("b.json", json.dumps({"unit::m.T.gone": 5, "mac::m.T.gone": 5}))
    slow_tally([case(), case(config="mac"), *trouble], "--save-baseline", "b.json",
               "--benchmark", "bench.json")
    assert saved("b.json") == {
        "unit::m.T.test_a": 1, "mac::m.T.test_a": 1,
        **{f"{name}::m.T.gone": 5 for name in ("unit", "mac") if name not in complete}}
    totals = saved("bench.json")[::2] if os.path.exists("bench.json") else []
    assert [each["name"].split()[1].lower() for each in totals] == complete.split()


def test_a_configuration_in_which_nothing_ran_keeps_its_entries():
    result = slow_tally([case(status="skipped")], "--save-baseline", "new.json",
                        baseline={"unit::m.T.test_a": 5})
    assert saved("new.json") == {"unit::m.T.test_a": 5}
    assert "empty-results" in result.problems("warning")


def test_the_benchmark_file_totals_all_cases():
    config = "test-results-tpu-unit"
    slow_tally([case("a", 0.1, config=config), case("b", 0.2, config=config, status="failed"),
                case("c", 0, config=config, status="skipped"), case(config="cpu-unit"),
                case(config="decoupled")], "--benchmark", "bench.json")
    assert saved("bench.json") == [
        {"name": "Total TPU-UNIT Tests Duration", "unit": "sec", "value": 0.3},
        {"name": "Total TPU-UNIT Tests Count", "unit": "count", "value": 3}]


@pytest.mark.parametrize("content, args, status, kind", [
    (None, ["--fail-on=slower"], 0, "no-baseline"),
    ('{"unit::m.T.test_a": 1, ', [], 0, "bad-baseline"),
    ('{"unit::m.T.test_a": 1, ', ["--fail-on=slower"], 3, "bad-baseline"),
    ('{"mac::m.T.test_a": 1}', ["--fail-on=slower"], 0, "nothing-compared"),
])
def test_a_baseline_that_is_of_no_use_is_named(content, args, status, kind):
    if content:
        write("b.json", content)
    result = slow_tally([case(seconds=99)], "--baseline=b.json", "--save-baseline=b.json", *args)
    assert (result.status, result.problems(), found(result, "slower-test")) == (status, [kind], [])
    assert "b.json" in result.stderr
    assert (Path("b.json").read_text() == content) == (status == 3)


def test_a_gate_does_not_pass_without_cases():
    assert slow_tally([], baseline={}).problems("warning") == ["no-tests"]
    assert slow_tally([], "--fail-on=slower", baseline={}).status == 3


@pytest.mark.parametrize("args", ["--fail-on=slower", "--ids=x", "--marker=x", "--marker=x=-1",
                                  "--ratio=0.5", "--top=-1"])
def test_wrong_usage(args):
    assert slow_tally([case()], args).status == 2


@pytest.mark.parametrize("option", ["--save-baseline", "--save-durations", "--benchmark"])
def test_a_full_disk_leaves_the_old_file(option):
    write("in", stream(*(case(f"t{i}", config=f"c{i}", file="m.py") for i in range(200))))
    write("out.json", "{}")
    result = shell(f"ulimit -f 1; slow-tally {option} out.json in")
    assert (result.status, result.problems()) == (3, ["write-failed"])
    assert (saved("out.json"), sorted(os.listdir())) == ({}, ["in", "out.json"])


def test_a_closed_pipe_is_quiet_and_a_full_one_is_not():
    write("in", stream(*(case(f"t{i}") for i in range(30000))))
    assert shell("slow-tally in | head -c 1").stderr == ""
    assert shell("slow-tally in >/dev/full").status == 3


def test_a_kill_leaves_the_baseline_as_it_was():
    write("b.json", "{}")
    with subprocess.Popen([BIN / "slow-tally", "--save-baseline=b.json"], env=environment(),
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as tool:
        tool.stdin.writelines(stream(case()).splitlines(keepends=True)[:-1])
        tool.stdin.flush()
        tool.stdout.readline()
        assert b"test_a" in tool.stdout.readline()
        tool.send_signal(signal.SIGKILL)
    assert (saved("b.json"), os.listdir()) == ({}, ["b.json"])


def write_maxtext_report(name, test, seconds, marker="unit"):
    write(f"results/test-results-{name}.xml",
          f'<testsuite name="pytest"><testcase classname="tests.a_test.T" name="{test}" '
          f'time="{seconds}"><properties><property name="marker" value="{marker}"/></properties>'
          '</testcase></testsuite>')


def test_maxtext_reports_go_through_the_pipeline():
    write_maxtext_report("tpu-unit-1of2", "slower", 35)
    write_maxtext_report("tpu-unit-2of2", "marked", 35, "integration_test")
    keys = [f"tpu-unit::tests.a_test.T.{name}" for name in ("slower", "marked", "gone")]
    write("b.json", json.dumps(dict.fromkeys(keys, 10)))
    result = shell("merge-junit results | slow-tally --baseline b.json --save-baseline b.json "
                   "--fail-on slower | flaky-tally")
    assert (result.status, result.one("summary")["passed"]) == (1, 2)
    assert [each["id"] for each in found(result, "slower-test")] == ["tests.a_test.T::slower"]
    assert saved("b.json") == dict.fromkeys(keys[:2], 35)


def test_a_pattern_names_the_flavors_of_reports_that_have_no_shard_marker():
    write_maxtext_report("tpu-unit-1", "a", 1)
    write_maxtext_report("decoupled-targeted", "b", 2)
    shell("merge-junit --config-from 'test-results-([^/]*)-[^/]*$' results | "
          "slow-tally --save-baseline b.json")
    assert saved("b.json") == {"tpu-unit::tests.a_test.T.a": 1, "decoupled::tests.a_test.T.b": 2}


@pytest.mark.parametrize("lenience", ["", "--best-effort", "--partial"])
@pytest.mark.parametrize("second", [None, "", "<testsuite><testcase name='a'/>"],
                         ids=["missing", "empty", "cut off"])
def test_a_lost_shard_never_prunes_the_baseline(second, lenience):
    write_maxtext_report("tpu-1of2", "a", 1)
    if second is not None:
        write("results/test-results-tpu-2of2.xml", second)
    write("b.json", json.dumps({"tpu::other": 5}))
    shell(f"merge-junit {lenience} results | slow-tally --save-baseline b.json --benchmark m.json")
    assert (saved("b.json")["tpu::other"], os.path.exists("m.json")) == (5, False)


def test_a_lost_artifact_prunes_nothing_even_as_a_warning():
    write_maxtext_report("tpu-1of1", "a", 1)
    write("b.json", json.dumps({"tpu::other": 5}))
    result = shell("merge-junit --best-effort --expect-reports 2 results | "
                   "slow-tally --save-baseline b.json")
    assert (result.status, saved("b.json")["tpu::other"]) == (0, 5)


@pytest.mark.parametrize("pattern, status", [("m.T::t[*]", 0), ("m.T::[st]*", 1)])
def test_brackets_in_an_exempt_test_are_plain(pattern, status):
    record = case("t[x]", seconds=99)
    result = slow_tally([record], "--fail-on=slower", "--exempt-test", pattern,
                        baseline={f"{record['config']}::m.T.t[x]": 10})
    assert len(found(result, "slower-test")) == 1 and result.status == status
