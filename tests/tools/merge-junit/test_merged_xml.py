"""merge-junit --xml."""

import xml.etree.ElementTree as ElementTree
from pathlib import Path

import junitparser
from hypothesis import given, strategies

from harness import run, shell, stream, write
from junit_files import FAILURE, case, merge, passing, pick, properties, suite, tally

TOTALS = ("tests", "failures", "errors", "skipped")


def merged(content):
    merge(content, "--xml", "merged.xml")
    return ElementTree.parse("merged.xml").getroot()


def verdicts(result):
    counted = tally(result)
    fields = ("id", "verdict", "red", "passed", "failed", "skipped", "seconds", "configs")
    return pick(counted.of("test"), *fields), counted.one("summary"), counted.status


def test_junitparser_reads_it_and_finds_the_totals_right():
    write("in/a.xml", suite(case("p", time=1.5), case("f", FAILURE, time="1e-6"), tests=99))
    write("in/b.xml", suite(case("e", "<error/>"), case("s", "<skipped/>", time="1,000.25")))
    assert run("merge-junit", "in", "--xml", "out/merged.xml").status == 0
    parsed = junitparser.JUnitXml.fromfile("out/merged.xml")
    written = [getattr(parsed, name) for name in TOTALS]
    assert parsed.time == 1001.750001
    parsed.update_statistics()
    assert written == [getattr(parsed, name) for name in TOTALS] == [4, 1, 1, 1]


def test_tries_become_surefires_elements():
    root = merged(suite(case("flaky"), case("flaky"), case("bad"), case("bad", "<error/>"),
                        name="pytest", tests=2))
    assert [(each.get("name"), [child.tag for child in each]) for each in root.iter("testcase")] \
        == [("flaky", ["flakyFailure"]), ("bad", ["error", "rerunError"])]
    assert [root.get(name) for name in TOTALS] == ["2", "0", "1", "0"]


def test_properties_and_output_are_kept():
    body = properties(owner="ml")
    body += "<system-out>a &lt;b&gt;\n</system-out><system-err>c</system-err>"
    root = merged(suite(properties(seed="7"), case("t", body), "<system-out>all</system-out>"))
    assert root.find("testsuite/properties/property[@name='seed']").get("value") == "7"
    assert root.find(".//testcase//property[@name='owner']").get("value") == "ml"
    assert [root.findtext(f".//testcase/system-{each}").strip() for each in ("out", "err")] == [
        "a <b>", "c"]
    assert root.findtext("testsuite/system-out") == "all"


def test_a_dump_of_the_jvms_properties_is_not_echoed():
    merged(suite(properties(java__version="17", env__TOKEN="hidden"), case()))
    assert "hidden" not in Path("merged.xml").read_text()


def test_any_text_stays_text():
    text = "]]> <a> & \" ' \t \x01 \ufffe é\nnext"
    record = {"type": "case", "name": text, "status": "failed", "message": text, "details": text}
    root = ElementTree.fromstring(run("merge-junit", "--xml", "-", input=stream(record)).stdout)
    shown = text.replace("\x01", "␁").replace("\ufffe", "\ufffd")
    failure = root.find(".//failure")
    assert (root.find(".//testcase").get("name"), failure.get("message"), failure.text) == (
        shown,) * 3


def test_an_incomplete_run_stays_incomplete():
    write("in/j-1of2.xml", passing())
    run("merge-junit", "in", "--xml", "merged.xml")
    assert tally(run("merge-junit", "merged.xml")).one("summary")["result"] == "incomplete"


def test_parts_merged_apart_make_a_whole():
    for shard in (1, 2):
        write(f"in/j-{shard}of2.xml", passing(f"t{shard}"))
        run("merge-junit", "--partial", f"in/j-{shard}of2.xml", "--xml", f"parts/{shard}.xml")
    assert verdicts(run("merge-junit", "parts")) == verdicts(run("merge-junit", "in"))
    assert run("merge-junit", "parts/1.xml").problems() == ["missing-shard"]


def test_its_own_output_is_not_read_again():
    write("a.xml", passing())
    for _ in range(2):
        assert len(run("merge-junit", ".", "--xml", "merged.xml").of("case")) == 1


def test_a_long_suite_is_split_but_stays_one_batch():
    others = [case(f"test_{number}", file="a.py", line=number) for number in range(30_000)]
    report = suite(case("t", FAILURE), *others, case("t"), name="pytest")
    assert len(merged(report).findall("testsuite")) > 1
    again = run("merge-junit", "merged.xml")
    assert verdicts(again) == verdicts(merge(report))
    assert pick(again.of("case"), "line") == pick(merge(report).of("case"), "line")


BODIES = ["", "", FAILURE, "<error/>", "<skipped/>", "<flakyFailure/>", FAILURE + "<rerunError/>",
          '<error type="testpipe.crashed"/>', '<error message="failed on teardown"/>']
cases = strategies.builds(case, strategies.sampled_from("ab"), strategies.sampled_from(BODIES),
                          strategies.sampled_from(["pkg.C", "Bare", None]),
                          file=strategies.sampled_from([None, "a.py"]),
                          time=strategies.sampled_from([None, "0.25"]))
suites = strategies.builds(lambda children, name: suite(*children, name=name),
                           strategies.lists(cases | strategies.just("<error/>"), max_size=6),
                           strategies.sampled_from(["pytest", "s", None]))
PATHS = [f"{config}/attempt-{attempt}/{name}.xml" for config in ("linux", "mac")
         for attempt in (1, 2) for name in ("a", "j-1of2", "j-2of2")]


@given(strategies.dictionaries(strategies.sampled_from(PATHS), strategies.lists(suites, max_size=3),
                               min_size=1))
def test_reading_it_back_gives_the_same_verdicts(files):
    shell("rm -rf in")
    for path, children in files.items():
        write(f"in/{path}", f"<testsuites>{''.join(children)}</testsuites>")
    direct = run("merge-junit", "in", "--xml", "merged.xml")
    assert verdicts(run("merge-junit", "merged.xml")) == verdicts(direct)
    run("merge-junit", "--xml", "relayed.xml", input=direct.stdout)
    assert verdicts(run("merge-junit", "relayed.xml")) == verdicts(direct)


def test_a_large_file_has_its_totals_first_and_is_the_same_in_a_pipe():
    for part in "abc":
        write(f"in/{part}.xml",
              suite(*(case(f"{part}{n}", FAILURE * (n % 2)) for n in range(4000))))
    assert run("merge-junit", "in", "--xml", "merged.xml").status == 0
    root = ElementTree.parse("merged.xml").getroot()
    assert [root.get(total) for total in TOTALS] == ["12000", "6000", "0", "0"]
    assert len(root.findall("*/testcase")) == 12000
    assert run("merge-junit", "in", "--xml", "-").stdout == Path("merged.xml").read_bytes()
