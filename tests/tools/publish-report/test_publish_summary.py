"""publish-report's Markdown, as cmark-gfm renders it."""

import re
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from harness import ROOT, run, shell, stream, write
from publishing import (FILES_URL, HOSTILE, SHA, WORKFLOW, commands, judged, links, of_every_kind,
                        problem, publish, rendered, report, terminal_controls, text_of, texts,
                        verdict_of)

MIB = 1024 * 1024
PASSED = verdict_of("a::ok", "passed")


def summary_of(*records, args=(), env=None, **fields):
    result = publish(judged(*records, **fields), "--summary", "-", *args, env=env)
    assert not commands(result.text) and not terminal_controls(result.text)
    return rendered(result.text)


def left_out(tree, noun):
    counts = re.findall(rf"Left out for lack of space: ([\d,]+) more {noun}", text_of(tree))
    return sum(int(count.replace(",", "")) for count in counts)


def test_a_real_run():
    shell(f"merge-junit '{ROOT}/examples/run' | flaky-tally | publish-report", env=WORKFLOW)
    tree = rendered()
    assert texts(tree, "h2") == ["❌ 1 of 14 tests failed"]
    assert texts(tree, "h3") == ["Failures (1)", "Flaky tests (2)", "Totals by configuration"]
    assert "tests/test_delivery.py:16: AssertionError" in text_of(tree.find("details/pre"))


def test_a_green_run_is_a_few_lines():
    publish(judged(PASSED, report("linux", seconds=1.0), seconds=61.0))
    assert [text_of(each) for each in rendered()] == [
        "✅ 1 test passed", "1 passed · 1m01s of test time · commit 5d3c0ff · run"]


def test_the_verdict_and_advice_come_first_and_then_the_sections_in_order():
    tree = summary_of(*of_every_kind())
    assert text_of(tree[0]) == "❌ 3 of 7 tests failed, and evidence is missing"
    assert texts(tree[1], "li") == [
        "Fix the failure. It shows in only one of the 2 configurations.",
        "Find out why evidence is missing, then run those jobs again.",
        "1 failure is a known flake, so running it again may pass.",
        "1 failure is already on the base branch and needs a fix there."]
    assert texts(tree, "h3") == [
        "Missing evidence (1)", "Gates that tripped (1)", "New failures (1)",
        "Known flakes that failed (1)", "Already failing on the base branch (1)", "Flaky tests (1)",
        "Quarantined tests (1)", "Ready to re-enable (2)", "Slower tests (1)", "Coverage",
        "Totals by configuration"]


def test_what_flaky_tally_knows_of_the_past_and_the_quarantine_is_shown():
    def tally(number, branch, options, **tries):
        outcomes = {"p": "", "f": "<failure/>", "k": "<flakyFailure/>"}
        cases = "".join(f'<testcase classname="a" name="{name}">{outcomes[each]}</testcase>'
                        for name, each in tries.items())
        write("junit.xml", f"<testsuite>{cases}</testsuite>")
        return shell(f"merge-junit junit.xml | flaky-tally --history past.db {options}",
                     env={**WORKFLOW, "GITHUB_RUN_ID": str(number), "GITHUB_SHA": f"{number}" * 40,
                          "GITHUB_REF": f"refs/heads/{branch}", "GITHUB_REF_NAME": branch}).stdout

    for number, (wobbly, old) in enumerate(zip("kpkp", "ppff"), 1):
        tally(number, "main", "--record", new="p", wobbly=wobbly, old=old, fenced="p", fine="p")
    write("quarantine", "a::fenced https://example.com/why\n")
    publish(tally(5, "topic", "--quarantine quarantine",
                  new="f", wobbly="f", old="f", fenced="f", fine="p"))
    tree = rendered()
    assert text_of(tree[0]) == "❌ 3 of 5 tests failed"
    assert texts(tree[1], "li")[-1] == "1 failure is quarantined and does not count."
    assert text_of(tree[2]).startswith("1 passed · 4 failed · 1 failure quarantined")
    assert texts(tree, "h3") == ["New failures (1)", "Known flakes that failed (1)",
                                 "Already failing on the base branch (1)", "Quarantined tests (1)"]
    assert "🟨🟩🟨🟩🟥 flaky in 2 of 5 runs" in text_of(tree)
    assert "failing since 3333333" in text_of(tree)
    assert links(tree)["why"] == "https://example.com/why"


def test_what_the_sections_say():
    tree = summary_of(*of_every_kind())
    for phrase in ("🟩🟩🟨🟩🟥 flaky in 3 of 40 runs", "failing since 0123456",
                   "a::wobbly failed 1 of 2 tries in linux",
                   "test_back (Back) from back.py passed 50 times and never failed",
                   "a::cured can leave quarantine after 30 green runs",
                   "Still flaky: 1 disabled test.", "2.0s → 9.5s (4.8×)",
                   "80.0% of 20 lines (down 10.0 points) · 20.0% of 5 changed lines",
                   "Not measured: CUDA kernels", "src/a.py 60.0% -20.0", "2 of 3 shards █▃",
                   "shard 1 took 30.0s, 1.5× the mean", "removed since the base branch a::gone",
                   "1 warning damaged-report: an old report is cut off"):
        assert phrase in text_of(tree)
    assert links(tree)["a::new"] == FILES_URL + "src/a.py#L1"
    assert links(tree)["3-5"] == FILES_URL + "src/a.py#L3-L5"
    assert links(tree)["why"] == "https://example.com/why"


@pytest.mark.parametrize("records, headline, advice", [
    ([PASSED, problem("gone")], "⚠️ Incomplete: evidence is missing", "this is not a pass"),
    ([PASSED, problem("gone", "warning", lowered=True)],
     "⚠️ 1 test passed, but evidence is missing", "See the warnings"),
    ([PASSED, verdict_of("a", "flaky", red=True)], "❌ 1 of 2 tests failed", "counted as flaky"),
    ([verdict_of("a", "skipped")], "⚠️ Every test was skipped", "Check which tests"),
    ([PASSED, {"type": "gate"}], "❌ 1 test passed, but a gate tripped", "Meet the gate"),
    ([PASSED, verdict_of("a", "flaky")], "✅ 1 test passed, 1 flaky", "1 flaky"),
])
def test_headlines(records, headline, advice):
    tree = summary_of(*records)
    assert text_of(tree[0]) == headline and advice in text_of(tree[1])


def test_failures_are_grouped_by_cause_with_crashes_first_and_then_the_largest():
    tree = summary_of(
        verdict_of("a::alone", message="lonely\nsecond line"),
        *(verdict_of(f"a::t{i}", message=f"port {i} is taken", signature="s", details=f"trace {i}",
                     configs=["gpu"]) for i in range(9)),
        verdict_of("z::crash", "crashed"))
    assert texts(tree, "h4") == ["No message", "9 tests: port 0 is taken", "lonely"]
    assert "Fix the 11 failures, which seem to have 3 causes." in texts(tree, "p")
    assert text_of(tree).count("gpu") == 1
    assert texts(tree, "summary") == ["4 more tests", "Trace of the first", "Trace"]
    assert [text_of(each) for each in tree.findall("details/pre")] == [
        "trace 0", "lonely second line"]


def test_configurations_are_named_unless_they_are_all_of_them():
    tree = summary_of(*map(report, "abc"), verdict_of("x", configs=list("abc")),
                      verdict_of("y", configs=list("abdef")))
    assert texts(tree, "li") == ["x failed in all 3 configurations",
                                 "y failed in a, b, d and 2 more"]


def test_links_go_to_the_tested_commit_on_the_workflows_server():
    tree = summary_of(report("c", repo="o/r", run_id=5, attempt=2, sha="abc"),
                      report("c", run_id=4, sha=SHA, past=True),
                      verdict_of("in", file="a b/(c).py", line=3),
                      verdict_of("out", file="/usr/lib/x.py", line=4),
                      env={"GITHUB_SERVER_URL": "https://git.example"})
    assert links(tree) == {"abc": "https://git.example/o/r/commit/abc",
                           "run, attempt 2": "https://git.example/o/r/actions/runs/5/attempts/2",
                           "in": "https://git.example/o/r/blob/abc/a%20b/%28c%29.py#L3"}
    assert "out at /usr/lib/x.py:4 failed" in texts(tree, "li")


def test_totals_count_the_newest_attempt_of_this_run_alone():
    tree = summary_of(PASSED, report("a", passed=5), report("a", passed=2, complete=False),
                      report("a", passed=90, superseded=True), report("b"), report("c", past=True))
    assert [texts(row, "td")[:2] for row in tree.findall("details/table/tbody/tr")] == [
        ["a (incomplete)", "7"], ["b", "1"]]


def test_colour_codes_are_dropped_from_messages():
    tree = summary_of(verdict_of("a", message="\x1b[31mred\x1b[0m and #x1B[1mbold␛[22m"))
    assert texts(tree, "h4") == ["red and bold"]


@pytest.mark.parametrize("fields, headline, line", [
    ({"lines": 100_000, "covered": 99_999, "percent": 99.999, "branches": 4, "branches_covered": 1,
      "branches_exact": False},
     "✅ Coverage is 99.9%", "99.9% of 100,000 lines · at least 25.0% of 4 branches"),
    ({"covered": 12}, "✅ 12 lines ran", "12 lines ran in 2 files"),
])
def test_coverage_alone(fields, headline, line):
    publish(stream({"type": "coverage-summary", "files": 2, **fields}), "--coverage-only")
    assert texts(rendered(), "h2") == [headline] and line in texts(rendered(), "p")


@pytest.mark.parametrize("causes, held", [(50_000, 0), (7, 700_000)])
def test_fifty_thousand_failures_fit_and_every_one_is_shown_or_counted(causes, held):
    failures = [verdict_of(f"suite.Class::test_{i}_{'é' * 40}", signature=str(i % causes),
                           message=f"boom {i % causes}", file="deep/" * 20 + "a.py", line=i + 1,
                           details="line of ``` trace\n" * (200 if i < 2000 else 1))
                for i in range(50_000)]
    write("summary.md", "x" * held)
    result = publish(judged(*failures, *(each for each in of_every_kind() if not each.get("red"))))
    data, tree = Path("summary.md").read_bytes(), rendered()
    assert result.status == 3 and len(data) < MIB and data.startswith(b"x" * held)
    shown = sum(each.startswith("suite.Class::") for each in texts(tree, "li"))
    assert shown > 100 and shown + left_out(tree, "(?:failure|test)") == 50_000
    assert texts(tree, "h3")[-2:] == ["Coverage", "Totals by configuration"]


@pytest.mark.parametrize("room", [150, 1500, 4000, 20_000])
def test_any_room_that_is_left_gets_whole_markdown(room):
    write("summary.md", "x" * (MIB - room))
    publish(judged(*of_every_kind() * 30))
    tree = rendered(Path("summary.md").read_text().lstrip("x"))
    assert Path("summary.md").stat().st_size < MIB
    assert "failed" in text_of(tree[0]) and "eft out for lack of space" in text_of(tree)


def test_a_full_summary_is_left_as_it_is_with_a_warning():
    write("summary.md", "x" * (MIB - 10))
    result = publish(judged(PASSED), "--format", "json")
    assert (result.status, result.problems("warning")) == (0, ["summary-full"])
    assert Path("summary.md").stat().st_size == MIB - 10


def test_the_order_of_the_records_does_not_matter():
    records = [*of_every_kind(), *(verdict_of(f"t{i}", message=f"m{i % 3}") for i in range(9))]
    first, second = (run("publish-report", "--summary=-", input=judged(*each)).stdout
                     for each in (records, records[::-1]))
    assert first == second and b"t8" in first


def structure(tree):
    """Every element that is not code, and every text that is neither code nor a plain word."""
    found = []
    for each in tree.iter():
        if each.tag not in ("code", "a", "br"):
            found += [each.tag, *sorted(each.attrib)]
        outside = (each.tail or "") + ("" if each.tag == "code" else each.text or "")
        found += re.findall(r"[@#$<>`|*_~\[\]\\&]|:\w+:|://|www\.", outside)
        if each.tag == "a":
            assert each.get("href").startswith("https://github.com/octo/widgets/")
    return found


def assert_stays_text(text):
    def summary_with(part):
        # The second line gives every message a trace, whatever the first holds.
        def word(base):
            return f"w{part}{base}{part}\nw"

        return summary_of(*of_every_kind(word), args=["--title", word("t")])

    assert structure(summary_with(text)) == structure(summary_with(""))


@pytest.mark.parametrize("text", HOSTILE)
def test_hostile_texts_change_no_structure(text):
    assert_stays_text(text)


@given(st.lists(st.sampled_from([*"`|\\[]()<>\"' \n\r*_#:@!&-x", "```", "]:", "<b>"]), max_size=12))
def test_no_mix_of_punctuation_changes_structure(parts):
    assert_stays_text("".join(parts))


@pytest.mark.parametrize("name", ["a|b", "a\\|b", "`a`", "<b>&amp;</details>", "@a", "a]: b"])
def test_a_name_reads_as_it_was_written(name):
    tree = summary_of(verdict_of(name, file="a.py"),
                      {"type": "slow", "kind": "slower-test", "id": name})
    assert texts(tree.find("ul"), "code") == texts(tree.find("table"), "code") == [name]
