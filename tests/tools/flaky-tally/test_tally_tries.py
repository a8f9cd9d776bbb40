"""Each try of a test, its output and attachments, and where it ran: from reports to records."""

import zipfile

import pytest
from harness import run, shell, write
from tallying import by_name, case, pick, tally


def junit(*bodies, attributes='classname="pkg.C" name="t"'):
    cases = "".join(f"<testcase {attributes}>{body}</testcase>" for body in bodies)
    return f'<testsuite name="s">{cases}</testsuite>'


def merged(*args):
    return run("flaky-tally", input=run("merge-junit", *args).stdout)


def tries(test, *keys):
    return [pick(each, *keys) for each in test["tries"]]


def test_each_configuration_keeps_its_own_error():
    test = tally([
        case(config="win", seconds=0.25),
        case(status="failed", config="mac", message="no file", details="open()", shard=2),
        case(status="crashed", config="linux", message="SIGSEGV", details="stack", output="hi"),
    ]).one("test")
    assert test["details"] == "stack"
    assert test["tries"] == [
        {"config": "linux", "attempt": 1, "status": "crashed", "message": "SIGSEGV",
         "same_details": True, "output": "hi"},
        {"config": "mac", "shard": 2, "attempt": 1, "status": "failed", "message": "no file",
         "details": "open()"},
        {"config": "win", "attempt": 1, "status": "passed", "seconds": 0.25}]


def test_tries_stand_in_the_order_of_running_and_earlier_runs_have_none():
    test = tally([case(attempt=2, seconds=4), case(status="failed", past=True, run_id=9),
                  case(status="failed", message="z", retried=True, seconds=1),
                  case(status="failed", message="a", retried=True, seconds=2),
                  case(status="errored", message="m", seconds=3)]).one("test")
    assert tries(test, "attempt", "message", "seconds", "retried") == [
        (1, "z", 1, True), (1, "a", 2, True), (1, "m", 3, None), (2, None, 4, None)]


def test_the_text_shows_tries_that_have_no_trace():
    text = tally([case(status="failed", retried=True), case()], "--format", "text").text
    assert "    Tries: failed, passed\n" in text


def test_of_too_many_tries_the_telling_ones_stay():
    failures = [case(status="failed", config="b", retried=True, message=f"m{i}") for i in range(40)]
    test = tally([case(config="a")] * 30 + failures + [
        case(config="b"), case(status="crashed", config="c")]).one("test")
    assert (len(test["tries"]), test["more_tries"]) == (20, 52)
    assert tries(test, "config", "status", "message")[-3:] == [
        ("b", "failed", "m39"), ("b", "passed", None), ("c", "crashed", None)]


def test_tries_come_back_from_the_scratch_files():
    passes = [case(f"t{i}", config="a", seconds=i) for i in range(17000)]
    failures = [case(f"t{i}", "failed", config="b", output=f"{i} " * 700)
                for i in range(0, 17000, 40)]
    tests = [each for each in tally(passes + failures).of("test") if "tries" in each]
    assert len(tests) == len(failures)
    for test in tests:
        number = int(test["name"][1:])
        assert tries(test, "seconds", "output") == [(number, None), (None, f"{number} " * 700)]


def test_a_try_links_to_the_job_of_its_attempt():
    def attempt(number, status, kind):
        origin = {"run_id": 1, "attempt": number}
        return [{"type": kind, "name": "test (linux)", "job_id": number, "runner": f"r{number}",
                 "url": f"https://example.com/{number}", "conclusion": "success", **origin},
                case(status=status, config="linux", batch=f"k{number}.0", **origin),
                {"type": "report", "config": "linux", "token": f"k{number}", "cases": 1,
                 "complete": True, "runner": f"r{number}", **origin}]

    test = tally([*attempt(1, "failed", "earlier-job"), *attempt(2, "passed", "job"),
                  case(config="mac", run_id=1, attempt=2)]).one("test")
    assert tries(test, "job", "url") == [("test (linux)", "https://example.com/1"),
                                         ("test (linux)", "https://example.com/2"), (None, None)]


def test_where_a_test_ran_and_how_long_once():
    tests = by_name(tally([
        case(config="b", seconds=1), case(config="a", seconds=3), case(config="old", past=True),
        case(status="skipped", config="c", message="no GPU", seconds=9),
        case(status="skipped", config="c"), case(status="skipped", config="d"),
        case("once", seconds=2), case("off", "skipped", message="later"),
        case("red", "failed", seconds=1), case("red", "failed", seconds=2)]))
    assert pick(tests["t"], "ran_in", "mean_seconds", "tries") == (["a", "b"], 2, None)
    assert tests["t"]["skips"] == [{"config": "c", "reason": "no GPU"}, {"config": "d"}]
    assert pick(tests["once"], "ran_in", "skips", "mean_seconds") == (None, None, None)
    assert tests["off"]["skips"] == [{"reason": "later"}]
    assert tests["red"]["mean_seconds"] == 1.5


def test_a_passed_test_has_its_file_in_the_checkout():
    write("app/tests/test_a.py", "def t(): pass\n")
    write("r.xml", junit("", attributes='classname="C" name="t" file="tests/test_a.py" line="1"'))
    assert pick(merged("r.xml").one("test"), "id", "file", "line") == (
        "tests/test_a.py::C::t", "app/tests/test_a.py", 1)


def test_the_folder_that_the_tests_ran_in_tells_namesakes_apart():
    for folder in ("", "one/", "two/"):
        write(folder + "tests/test_a.py", "")
    mark = '<properties><property name="testpipe.test_folder" value="two"/></properties><testcase'
    report = junit("", attributes='name="t" file="tests/test_a.py"')
    write("r.xml", report.replace("<testcase", mark))
    assert merged("r.xml").one("test")["file"] == "two/tests/test_a.py"


def test_output_keeps_the_head_and_tail_of_each_stream():
    write("r.xml", junit(
        "<failure>trace</failure><system-out>------ Captured Log ------\n\n"
        f"first{'x' * 9000}last</system-out><system-err>early{'y' * 9000}late</system-err>",
        "<system-out>of a pass</system-out>"))
    failed, passed = run("merge-junit", "r.xml").of("case")
    out, err = failed["output"].split("\n--- standard error ---\n")
    assert (out[:5], out[-4:], err[:5], err[-4:]) == ("first", "last", "early", "late")
    assert len(failed["output"].encode()) <= 4096 and "output" not in passed


GO = """{"Action":"run","Package":"p","Test":"TestA"}
{"Action":"output","Package":"p","Test":"TestA","Output":"s3cret\\n"}
{"Action":"output","Package":"p","Test":"TestA","Output":"    a_test.go:9: got 1\\n"}
{"Action":"output","Package":"p","Test":"TestA","Output":"        want 2\\n"}
{"Action":"output","Package":"p","Test":"TestA","Output":"s3cret again\\n"}
{"Action":"fail","Package":"p","Test":"TestA"}
{"Action":"fail","Package":"p"}
"""


@pytest.mark.parametrize("before, operand", [
    ("", "in"), ("merge-junit in |", ""), ("merge-junit --xml - in |", "")])
def test_one_option_leaves_output_out_everywhere(before, operand):
    report = junit("<failure message='boom'>trace</failure><system-out>s3cret</system-out>")
    write("in/go.json", GO)
    write("in/a.xml", report.replace("</testsuite>", "<system-err>s3cret</system-err></testsuite>"))
    write("in/b.xml", junit("<failure/><system-err>s3cret</system-err>", attributes='name="bare"'))
    assert shell("merge-junit in | flaky-tally").text.count("s3cret") >= 3
    result = shell(f"{before} merge-junit --no-captured-output --xml out.xml {operand} | "
                   "flaky-tally")
    assert "s3cret" not in result.text + open("out.xml").read()
    assert {name: pick(test, "message", "details") for name, test in by_name(result).items()} == {
        "t": ("boom", "trace"), "bare": (None, None),
        "TestA": ("a_test.go:9: got 1", "a_test.go:9: got 1\n        want 2")}


def archive(name, **members):
    with zipfile.ZipFile(name, "w") as packed:
        for member, content in members.items():
            packed.writestr(member, content)
    return name


def saving(*paths):
    return junit("<failure/><system-out>" + "".join(f"[[ATTACHMENT|{path}]]\n" for path in paths)
                 + "</system-out>")


def test_an_attachment_is_found_in_the_artifact_of_its_own_configuration():
    write("private.png", "not an input")
    report = saving("/home/runner/work/a/a/out/t/shot.png", "out\\t\\log.txt", "private.png")
    names = [archive(f"test-results-{config}.zip", **{
        "r.xml": report, "t/shot.png": config, "other/shot.png": "x", **more})
        for config, more in (("linux", {"t/log.txt": "log"}), ("mac", {}))]
    linux, mac = (each["attachments"] for each in merged(*names).one("test")["tries"])
    assert [pick(each, "path", "member", "packed", "bytes") for each in linux + mac] == [
        (names[0], "t/shot.png", True, 5), (names[0], "t/log.txt", True, 3), (None,) * 4,
        (names[1], "t/shot.png", True, 3), (None,) * 4, (None,) * 4]
    assert "test-results-linux" in linux[0]["artifact"] and linux[2] == {"name": "private.png"}


def test_attachments_are_found_while_other_jobs_read_reports():
    members = {}
    for n in range(60):
        members[f"{n}/r.xml"] = saving(f"/ci/{n}/shot.png").replace('name="t"', f'name="t{n}"')
        members.update({f"{n}/{name}.png": "png" for name in ("shot", *"abcdefgh")})
    tests = by_name(merged("--jobs", "4", archive("test-results.zip", **members)))
    assert [tests[f"t{n}"]["tries"][0]["attachments"][0]["member"] for n in range(60)] == [
        f"{n}/shot.png" for n in range(60)]


def test_a_loose_attachment_is_found_unless_two_fit():
    write("in/r.xml", saving("/ci/out/t/shot.png", "twice.png"))
    for path in ("in/t/shot.png", "in/a/twice.png", "in/b/twice.png"):
        write(path, "png")
    assert merged("in").one("test")["tries"][0]["attachments"] == [
        {"name": "/ci/out/t/shot.png", "path": "in/t/shot.png", "bytes": 3}, {"name": "twice.png"}]
