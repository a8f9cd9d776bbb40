"""Plans, lists, retries and the quarantine, with a runner that run-tests does not know."""

import json
from pathlib import Path

import pytest

from harness import need, run, shell, write
from running import Report, run_script, write_program

# Runs the classes that it is given. A name tells what its test does in each try: "flake" fails
# in the first, "fail" always, "shy" fails and then skips, "gone" fails and then is not found.
RUNNER = """
    mkdir -p out; status=0; echo "$*" >>calls
    [ $# -gt 0 ] || set -- $ALL
    {
        echo '<testsuite name="s">'
        for name; do
            case $name:$TESTPIPE_TRY in
            lost*|gone:[2-9]) continue ;;
            fail*|flake*:1|shy:1|gone:1) body='<failure message="no"/>' status=1 ;;
            shy:*) body='<skipped/>' ;;
            *) body= ;;
            esac
            echo "<testcase classname='shop.$name' name='t'>$body</testcase>"
        done
        echo '</testsuite>'
    } >out/TEST-shop.xml
    exit $status
"""


def run_listed(names, *options, **how):
    write_program("runner", RUNNER)
    write("only.txt", "".join(f"{name}\n" for name in names))
    return run("run-tests", "--only", "only.txt", "--reports", "out/*.xml", *options, "--",
               "./runner", "{tests}", **how)


def calls():
    return Path("calls").read_text().splitlines()


def verdicts(*options):
    tests = run("flaky-tally", *options, input=Report().merged.stdout).of("test")
    return {test["id"][len("shop."):-len("::t")]: test["verdict"] for test in tests}


def test_a_retry_runs_only_what_failed_and_needs_no_flag_to_be_a_flake():
    result = run_listed(["ok", "flake"], "--retry", 3)
    assert (result.status, calls()) == (0, ["ok flake", "flake"])
    assert verdicts() == {"ok": "passed", "flake": "flaky"}
    assert [each.tag for each in Report().xml.iter() if "ailure" in each.tag] == ["flakyFailure"]


@pytest.mark.parametrize("name", ["fail", "shy", "gone"])
def test_only_a_pass_forgives(name):
    result = run_listed([name, "flake"], "--retry", 2)
    assert (result.status, calls()) == (1, [f"{name} flake", f"{name} flake", name])
    assert verdicts() == {name: "failed", "flake": "flaky"}


@pytest.mark.parametrize("flakes, passes, options, retried", [
    (50, 0, [], True), (51, 0, [], False), (51, 459, [], True), (51, 458, [], False),
    (2, 0, ["--retry-max", 1], False), (51, 0, ["--retry-max", 51], True),
])
def test_a_mass_failure_is_not_retried(flakes, passes, options, retried):
    names = [f"flake{n}" for n in range(flakes)] + [f"ok{n}" for n in range(passes)]
    result = run_listed(names, "--retry", 1, *options)
    assert (result.status, len(calls())) == ((0, 2) if retried else (1, 1))
    assert ("so none is retried" in result.stderr) != retried


def test_without_ids_the_whole_command_runs_again_and_a_pass_is_reported_once():
    write_program("runner", RUNNER)
    result = run("run-tests", "--retry", 1, "--reports", "out", "./runner", "{tests}",
                 env={"ALL": "ok flake"})
    assert (result.status, calls()) == (0, ["", ""])
    assert [case["status"] for case in Report().cases] == ["passed", "failed", "passed"]


def test_repeats_all_count():
    result = run_listed(["ok", "flake"], "--repeat", 3)
    assert (result.status, len(calls()), len(Report().cases)) == (1, 3, 6)
    assert verdicts() == {"ok": "passed", "flake": "flaky"}
    assert run_listed(["ok"], "--repeat", 2).status == 0


@pytest.mark.parametrize("names", [["ok", "lost"], ["lost"]])
def test_a_listed_test_that_did_not_run_makes_the_run_incomplete(names):
    assert (run_listed(names).status, Report().not_run) == (3, ["lost"])


def test_ids_that_no_case_has_make_the_run_incomplete():
    write("only.txt", "7\n")
    result = run_script("echo '<testsuite><testcase name=\"a\"/></testsuite>' >{junit} # {tests}",
                        "--only", "only.txt")
    assert (result.status, Report().complete) == (3, False)
    assert "no case shows that 7 ran" in result.stderr


def test_a_listed_file_is_known_by_its_absolute_path_too():
    write("only.txt", "test/a.js\ntest/b.js\n")
    report = f'<testsuite><testcase name="a" file="{Path.cwd()}/test/a.js"/></testsuite>'
    result = run_script(f"echo '{report}' >{{junit}} # {{tests}}", "--only", "only.txt")
    assert (result.status, Report().not_run) == (3, ["test/b.js"])


def test_an_empty_list_or_shard_runs_nothing():
    assert (run_listed([]).status, Report().cases, Report().complete) == (0, [], True)
    write("plan.jsonl", run("split-tests", "--shards", 2, input="a").stdout)
    assert run("run-tests", "--plan", "plan.jsonl", "--shard", "2/2", "./runner",
               "{tests}").status == 0
    assert not Path("calls").exists()


@pytest.mark.parametrize("option", [["--plan", "plan.jsonl", "--shard", "1/1"], ["--only", "ids"]])
def test_a_command_that_cannot_follow_a_selection_does_not_pass(option):
    write("plan.jsonl", run("split-tests", "--shards", 1, write("ids", "a\n")).stdout)
    result = run("run-tests", "--junit", "r.xml", *option, "true")
    assert (result.status, Report("r.xml").complete) == (3, False)
    assert "was not followed" in result.stderr and "{tests}" in result.stderr


@pytest.mark.parametrize("command", ["mvn test", "npx mocha", "bundle exec rspec",
                                     "go test -bench .", "ctest -T Test"])
def test_what_is_known_not_to_follow_a_list_is_not_run(command):
    write_program(command.split()[0], "touch ran")
    result = run("run-tests", "--only", write("ids", "a\n"), "--", *f"./{command}".split())
    assert (result.status, Report().complete, Path("ran").exists()) == (3, False, False)
    assert "cannot follow the list" in result.stderr


AWKWARD = ["a b", "it's $(touch hacked) *", "{junit} {tests-file} \\ é"]


@pytest.mark.parametrize("command, shown", [
    (["printf", "%s\\n", "{tests}"], AWKWARD),
    (["sh", "-c", "printf '%s\\n' {tests}"], AWKWARD),
    (["cat", "{tests-file}"], AWKWARD),
    (["printf", "%s\\n", "-Dtest={tests}"], ["-Dtest=" + ",".join(AWKWARD)]),
])
def test_placeholders(command, shown):
    listed = "\ufeff" + "\r\n".join(AWKWARD)
    result = run("run-tests", "--only", "-", "--", *command, input=listed)
    assert (result.status, result.text.splitlines()) == (0, shown)


def test_a_list_too_long_for_a_command_line_is_spread():
    names = [f"{n:0200}" for n in range(1000)]
    result = run_script("printf '%s\\n' {tests}", "--only", "-", input="\n".join(names))
    assert (result.status, result.text.split()) == (0, names)


def test_a_promised_report_must_be_written_by_this_run():
    run_listed(["ok"])
    result = run("run-tests", "--reports", "out/*.xml", "true")
    assert (result.status, Report().complete, Report().cases) == (3, False, [])
    assert "wrote no report that matches out/*.xml" in result.stderr


def test_every_promised_report_is_read_once_and_other_files_are_passed_over():
    write("r.xml", '<testsuite><testcase name="a"/></testsuite>')
    script = "mkdir -p a/out b/out; cp r.xml a/out; cp r.xml b/out; echo log >a/out/log.txt"
    assert run_script(script, "--reports", "**/out/*", "--reports", "a").status == 0
    assert len(Report().cases) == 2
    assert run_script(script, "--reports", "a", "--reports", "c").status == 3
    assert run_script(script + "; : >b/out/r.xml", "--reports", "*/out").status == 3


@pytest.mark.parametrize("entries, names, status", [
    ("shop.fail::t", ["ok", "fail"], 0),
    ("shop.f*", ["fail", "flake"], 0),
    ("shop.fail::t", ["fail", "flake"], 1),
    ("shop.fail::t", ["fail", "lost"], 1),
    ("shop.fail::t until=2001-01-01", ["fail"], 1),
    ("shop.fail::t config=linux*", ["fail"], 0),
    ("shop.fail::t config=mac", ["fail"], 1),
])
def test_the_quarantine_sets_the_status_and_leaves_the_report(entries, names, status):
    write("quarantine.txt", entries)
    result = run_listed(names, "--quarantine", "quarantine.txt", "--config", "linux", "--junit",
                        "test-results.xml")
    assert (result.status, verdicts()["fail"]) == (status, "failed"), result


@pytest.mark.parametrize("script, status", [("exit 1", 0), ("kill -9 $$", 137)])
def test_the_quarantine_does_not_excuse_an_incomplete_run(script, status):
    assert run_script(script, "--quarantine", write("q", "*")).status == status


@pytest.mark.parametrize("script, names, status", [
    ("./runner {tests} && touch later", ["fail", "ok"], 0),
    ("./runner {tests} && exit 7", ["fail", "ok"], 7),
    ("./runner {tests}; false", ["fail", "ok"], 1),
    ("./runner {tests} && touch later", ["fail"], 1),
    ("./runner {tests} || true\ntouch later", ["fail"], 0),
    ("mkdir a && A='b; c' ./runner {tests} \\\n>log; s=$?\n# done\nexit $s", ["fail"], 0),
])
def test_the_quarantine_hides_no_later_step_of_a_script(script, names, status):
    write_program("runner", RUNNER)
    result = run_script(script, "--only", write("ids", "\n".join(names)), "--reports", "out",
                        "--quarantine", write("q", "shop.fail::t"))
    assert (result.status, Path("later").exists()) == (status, "later" in script and not status)
    assert {case["status"] for case in Report().cases} & {"failed", "errored"} == (
        {"failed", "errored"} if status else {"failed"})


@pytest.mark.parametrize("option, status", [
    ("--bail", 1), ("--fail-fast=2", 1), ("--bail=false", 0), ("--no-fail-fast", 0), ("-b", 0),
])
def test_the_quarantine_does_not_excuse_a_stop_that_may_have_lost_tests(option, status):
    write_program("runner", "shift\n" + RUNNER)
    result = run("run-tests", "--only", write("ids", "fail\n"), "--reports", "out", "--quarantine",
                 write("q", "shop.fail::t"), "--", "./runner", option, "{tests}")
    assert (result.status, "remove that option" in result.stderr) == (status, bool(status)), result


@pytest.mark.slow
def test_rspec_shared_examples_belong_to_their_spec_and_fail_fast_is_not_excused():
    write("spec/shared.rb", "RSpec.shared_examples('x') { it('t') { raise if ENV['BAD'] } }")
    write("spec/v1.0/a_spec.rb", """require_relative '../shared'
        RSpec.describe('a') { it_behaves_like 'x'; it_behaves_like 'x' }""")
    command = ["--", need("rspec"), "--format", "json", "--out", "{junit}", "{tests}"]
    for listed in "spec/v1.0", "spec/v1.0/a_spec.rb":
        assert run("run-tests", "--only", write("ids", listed), *command).status == 0
    for options, status in ([], 0), (["--fail-fast"], 1):
        assert run("run-tests", "--only", "ids", "--quarantine", write("q", "*"), *command,
                   *options, env={"BAD": "1"}).status == status


@pytest.mark.parametrize("options", [[], ["--only", "ids"]])
@pytest.mark.parametrize("second, status", [("passes", 0), ("hook", 1), ("elsewhere", 1)])
def test_a_failed_hook_of_mocha_is_retried_with_its_file(options, second, status):
    def entry(title, file="a.js", **error):
        return {"title": title, "fullTitle": f"a {title}", "file": str(Path(file).resolve()),
                "duration": 1, "err": error}

    for name, tests, failures in [("hook", [], [entry('"before all" hook for "t"', message="no")]),
                                  ("passes", [entry("t")], []),
                                  ("elsewhere", [entry("t", "b.js")], [])]:
        write(name, json.dumps({"stats": {"suites": 1, "passes": len(tests)}, "tests": tests,
                                "pending": [], "failures": failures, "passes": tests}))
    write("ids", "a.js\n")
    result = run_script(f"r={second}; [ $TESTPIPE_TRY = 2 ] || r=hook; cp $r {{junit}}; "
                        "[ $r != hook ] # {tests}", "--retry", 1, *options)
    assert (result.status, "try 2" in result.stderr) == (status, True), result


def test_the_quarantine_does_not_hide_that_a_fork_of_maven_died():
    write_program("mvn", 'echo "[ERROR] The forked VM terminated without properly saying goodbye."'
                  + RUNNER)
    result = run("run-tests", "--quarantine", write("q", "*"), "--reports", "out", "./mvn", "fail")
    assert (result.status, Report().complete) == (1, False) and "System.exit" in result.stderr


def test_without_its_quarantine_file_the_job_runs_and_fails():
    result = run_listed(["ok"], "--quarantine", "absent")
    assert (result.status, verdicts()) == (3, {"ok": "passed"}) and "absent: " in result.stderr


@pytest.mark.parametrize("first, options, status", [
    ("kill -9 $$", [], 0), ("sleep 60", ["--timeout", 0.5], 0),
    ("echo ERROR", ["--fail-regex", "ERROR"], 0), ("kill -INT $PPID; sleep 60", [], 143),
])
def test_a_command_that_is_one_test_is_retried(first, options, status):
    result = run_script(f'[ "$TESTPIPE_TRY" = 2 ] || {{ {first}; }}', "--retry", 1, *options)
    assert (result.status, Report().complete) == (status, not status)


def test_no_retry_forgives_a_failure_that_no_test_explains():
    write("r.xml", '<testsuite><testcase name="a"/></testsuite>')
    result = run_script('cp r.xml {junit}; [ "$TESTPIPE_TRY" = 2 ]', "--retry", 1)
    assert (result.status, "try 2" in result.stderr) == (1, False)


def test_pytests_statuses_are_pytests_alone():
    write_program("wrapper", "exit 5")
    assert run("run-tests", "./wrapper", "--runner", "pytest").status == 5


@pytest.mark.parametrize("plan, missing", [
    (["shop.ok", "ok2"], []), (["shop.ok", "shop.lost"], ["missing-test"]),
])
def test_expect_tests_takes_a_plan(plan, missing):
    run_listed(["ok", "ok2"])
    write("plan.jsonl", run("split-tests", "--shards", 2, input="\n".join(plan)).stdout)
    tally = "merge-junit test-results.xml | flaky-tally --expect-tests plan.jsonl"
    assert shell(tally).problems() == missing
    write("plan.jsonl", json.dumps({"type": "shard", "shards": 2, "tests": ["shop.ok"]}))
    assert shell(tally).problems() == ["unreadable-input"]


@pytest.mark.parametrize("options, status", [
    (["--list"], 3), (["--only", "absent"], 3), (["--runner", "nose"], 2),
    (["--retry", 1, "--repeat", 2], 2), (["--keep-order"], 2), (["--list", "--only", "a"], 2),
])
def test_what_is_refused(options, status):
    assert run("run-tests", *options, "touch", "ran").status == status
    assert not Path("ran").exists()


@pytest.mark.parametrize("second, status", [("", 0), ("<skipped/>", 1)])
def test_the_pass_of_a_namesake_forgives_no_skip(second, status):
    cases = "".join(f"<testcase name='t'>{each}</testcase>" for each in ("$own", "", "<skipped/>"))
    result = run_script(f"""own='{second}'; [ $TESTPIPE_TRY = 2 ] || own='<failure/>'
        echo "<testsuite>{cases}</testsuite>" >'{{junit}}'; [ $TESTPIPE_TRY = 2 ]""", "--retry", 1)
    assert result.status == status, result
