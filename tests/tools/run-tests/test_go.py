"""What is particular to go test. test_every_runner.py has the rest."""

import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from harness import environment, run, write
from runner_projects import go_environment, write_go_tests
from running import Report, started, wait_until

pytestmark = pytest.mark.slow

A = "example.com/shop/a"


@pytest.fixture
def env():
    return {**go_environment(), "RAN": write("ran", "").resolve()}


def run_go(env, options, *args):
    return run("run-tests", *options, "--", "go", "test", *args, env=env)


def bare_go(env, *args):
    return subprocess.run(["go", *args], env=environment(env), capture_output=True,
                          text=True).stdout


def ran():
    return Counter(Path("ran").read_text().split())


def last_tries():
    return {case["name"]: case["status"] for case in Report().cases if "retried" not in case}


def test_output_and_cases_are_those_of_go_itself(env):
    write_go_tests("a", """
        func TestQuiet(t *testing.T) { t.Log("hidden"); os.Stdout.WriteString("printed\\n") }
        func TestSub(t *testing.T) {
            t.Run("a/b (c)", func(t *testing.T) { t.Error("bad\\nmore") })
            t.Run("ok", func(t *testing.T) { t.Log("hidden too") })
        }
    """)

    def timeless(text):
        return re.sub(r"\d+\.\d+s", "", text).removesuffix("FAIL\n")

    for args in (["./a"], ["-v", "./a"], ["./a", "-run", "Quiet", "-count=1"]):
        shown = run_go(env, [], *args).stdout.decode()
        assert timeless(shown) == timeless(bare_go(env, "test", *args))
    shown = run_go(env, [], "-json", "./a")
    fields = ("classname", "name", "status", "details", "by_subtests")
    ours, its = ({tuple(map(case.get, fields)) for case in cases} for cases in
                 (Report().cases, run("merge-junit", write("go.json", shown.stdout)).of("case")))
    assert (shown.status, len(ours), ours) == (1, 4, its)


def test_subtests_are_retried_alone_and_reached_after_a_panic(env):
    write_go_tests("a", """
        func TestWaits(t *testing.T) { t.Parallel(); note("waits") }
        func TestSub(t *testing.T) {
            t.Run("ok", func(t *testing.T) { note("ok") })
            t.Run("a|(b)* $x [", func(t *testing.T) { if note("flake") < 2 { t.Fail() } })
        }
        func TestDies(t *testing.T) {
            t.Run("exits", func(t *testing.T) { if note("exits") < 2 { os.Exit(3) } })
            t.Run("next", func(t *testing.T) { note("next") })
        }
        func TestPanics(t *testing.T) { if note("panics") < 2 { panic("no") } }
        func TestLast(t *testing.T) { note("last") }
    """)
    result = run_go(env, ["--retry", 1], "./...")
    assert (result.status, Report().complete) == (0, True), result
    assert ran() == {"waits": 1, "ok": 1, "flake": 2, "exits": 2, "next": 1, "panics": 2, "last": 1}
    assert list(last_tries().values()) == ["passed"] * 9


def test_a_hang_names_its_test_and_keeps_the_earlier_ones(env):
    write_go_tests("a", """
        func TestFirst(t *testing.T) {}
        func TestHangs(t *testing.T) {
            in, out, _ := os.Pipe(); in.Read(make([]byte, 1)); out.Close()
        }
        func TestLast(t *testing.T) {}
    """)
    assert run_go(env, [], "-timeout=300ms", "./a").status == 1
    assert last_tries() == {"TestFirst": "passed", "TestHangs": "crashed"}
    assert Report().not_run == [A]


def test_a_hang_that_run_tests_ends_is_retried_and_the_rest_is_run(env):
    write_go_tests("a", """
        func TestFirst(t *testing.T) { note("first") }
        func TestHangs(t *testing.T) {
            if note("hang") < 2 { in, out, _ := os.Pipe(); in.Read(make([]byte, 1)); out.Close() }
        }
        func TestLast(t *testing.T) { note("last") }
    """)
    with started("run-tests", "--", "go", "test", "./...", env=env) as process:
        wait_until(lambda: ran()["hang"])
        process.terminate()
        process.communicate()
    assert process.returncode == 143
    assert last_tries() == {"TestFirst": "passed", "TestHangs": "crashed"}
    write("ran", "")
    result = run_go(env, ["--retry", 1, "--idle-timeout", 8], "./...")
    assert (result.status, ran()) == (0, {"first": 1, "hang": 2, "last": 1}), result


@pytest.mark.parametrize("in_variable", [False, True])
def test_failfast_does_not_pass_for_the_whole_run(env, in_variable):
    write_go_tests("a", """
        func TestFlake(t *testing.T) { if note("flake") < 2 { t.Fail() } }
        func TestLast(t *testing.T) { note("last") }
    """)
    write_go_tests("b", 'func TestOther(t *testing.T) { note("other") }')
    env["GOFLAGS"] += " -failfast" * in_variable
    flags = ["-p=1"] if in_variable else ["-p=1", "-failfast"]
    assert run_go(env, ["--retry", 1], *flags, "./...").status == 0
    assert ran() == {"flake": 2, "last": 1, "other": 1}


def test_repeats_are_not_answered_from_the_cache(env):
    write_go_tests("a", 'func TestOne(t *testing.T) { println("it ran") }')
    assert "it ran" in run_go(env, [], "-v", "./a").stdout.decode()
    assert "(cached)" in run_go(env, [], "-v", "./a").stdout.decode()
    result = run_go(env, ["--repeat", 2], "-v", "./a")
    assert (result.status, len(Report().cases)) == (0, 2) and b"(cached)" not in result.stdout


def test_a_long_list_in_a_module_elsewhere_keeps_all_coverage(env, monkeypatch):
    Path(".git").mkdir()
    Path("module").mkdir()
    with monkeypatch.context() as inside:
        inside.chdir("module")
        write("a/a.go", "package a\nfunc First() { print() }\nfunc Last() { print() }\n")
        write_go_tests("a", """
            func TestRows(t *testing.T) {
                for i := 1; i <= 400; i++ {
                    t.Run(strings.Repeat("+", i), func(t *testing.T) {
                        if i := len(t.Name()) - 9; i == 2 { First() } else if i == 400 { Last() }
                    })
                }
            }
        """)
    write("only.txt", "".join(f"{A}::TestRows/{'+' * i}\n" for i in range(2, 401)))
    result = run_go(env, ["--only", "only.txt"], "-C", "module", "-coverprofile", "c.out", "./...")
    assert (result.status, len(last_tries())) == (0, 400), result
    assert Report().merged.one("report")["test_folder"] == "module"
    lines = Path("module/c.out").read_text().splitlines()
    assert [line for line in lines if line.startswith("mode")] == ["mode: set"]
    assert len({line for line in lines if line.endswith(" 1 1")}) == 2


def test_no_retry_forgives_a_failure_outside_the_tests(env):
    write_go_tests("a", """
        func TestMain(m *testing.M) { m.Run(); if note("main") < 2 { os.Exit(1) } }
        func TestOne(t *testing.T) {}
    """)
    assert run_go(env, ["--retry", 1], "./a").status == 1
    assert sorted(last_tries().values()) == ["errored", "passed"]


@pytest.mark.parametrize("ending, option, status, runs", [
    ("", "--retry=1", 0, 1),
    ('println("stopping")', "--retry=1", 0, 2),
    ('if leaked { println("leak"); code = 1 }', "--retry=1", 1, 2),
    ("", "--quarantine=q", 0, 2),
    ("if code == 0 && leaked { code = 1 }", "--quarantine=q", 1, 2),
    (None, "--quarantine=q", 0, 2),
])
def test_a_failed_test_hides_no_failure_of_testmain(env, ending, option, status, runs):
    write("q", "*::TestSub/flake\n")
    main = f"func TestMain(m *testing.M) {{ code := m.Run(); {ending}\nos.Exit(code) }}"
    write_go_tests("a", """
        var leaked bool
        func TestSub(t *testing.T) {
            t.Run("leaks", func(t *testing.T) { note("leaks"); leaked = true })
            t.Run("flake", func(t *testing.T) { if note("flake") < 2 { t.Fail() } })
        }
    """ + main * (ending is not None))
    result = run_go(env, [option], "./a")
    assert (result.status, ran()["leaks"], Report().complete) == (status, runs, True), result
    assert list(last_tries().values()).count("errored") == status


STEPS = """
    func TestSteps(t *testing.T) {
        t.Run("all", func(t *testing.T) {
            t.Run("open", func(t *testing.T) { note("open") })
            if !t.Run("create", func(t *testing.T) { if note("create") < 2 { t.Fail() } }) { %s }
            t.Run("delete", func(t *testing.T) { if note("delete") <= %d { t.Fail() } })
        })
        t.Run("other", func(t *testing.T) { note("other") })
    }
"""


@pytest.mark.parametrize("stop, args, failures, status", [
    ("return", [], 2, 1), ("t.FailNow()", [], 1, 0), ("", ["-failfast"], 2, 1),
    ("", ["-failfast"], 0, 0), ("return", ["-run=Steps/"], 2, 1)])
def test_a_retry_reaches_the_subtests_that_a_flake_kept_from_starting(env, stop, args, failures,
                                                                      status):
    write_go_tests("a", STEPS % (stop, failures))
    result = run_go(env, ["--retry", 1], *args, "./a")
    assert (result.status, ran()["create"], ran()["open"]) == (status, 2, 1), result
    assert ran()["delete"] == min(failures + 1, 2)
    assert set(last_tries().values()) == ({"passed", "failed"} if status else {"passed"})


def test_subtests_behind_a_failure_are_reached_within_a_list_and_past_the_quarantine(env):
    write_go_tests("a", STEPS % ("return", 2))
    write("only.txt", f"{A}::TestSteps/all\n")
    assert run_go(env, ["--retry", 1, "--only", "only.txt"], "./a").status == 1
    assert ran() == {"open": 1, "create": 2, "delete": 2}
    write("ran", "")
    assert run_go(env, ["--quarantine", write("q", "*/create\n")], "./a").status == 1
    assert last_tries()["TestSteps/all/delete"] == "failed"


@pytest.mark.parametrize("flaw", ["t.Log(1); t.Fail()", "panic(1)"])
@pytest.mark.parametrize("flags, args", [("", ["-run", "TestA/one|TestLast"]),
                                         ("'-run=A|Last/one| '", ["-skip=A/net"]),
                                         ("-skip=TestA/net|TestNet", [])])
def test_later_tries_leave_out_what_the_command_does(env, flaw, flags, args):
    write_go_tests("a", f"""
        func TestA(t *testing.T) {{
            t.Log("speaks")
            t.Run("one", func(t *testing.T) {{ if note("one") < 2 {{ {flaw} }} }})
            t.Run("net", func(t *testing.T) {{ note("net") }})
        }}
        func TestNet(t *testing.T) {{ note("net") }}
        func TestLast(t *testing.T) {{ note("last") }}
    """)
    env["GOFLAGS"] += f" {flags}"
    result = run_go(env, ["--retry", 1], *args, "./a")
    assert (result.status, ran()) == (0, {"one": 2, "last": 1}), result


def test_a_listed_package_must_reach_its_tests(env):
    write_go_tests("a", "func TestMain(m *testing.M) { os.Exit(0) }\nfunc TestA(t *testing.T) {}")
    assert run_go(env, ["--only", write("only.txt", A)], "./...").status == 3
    assert Report().reasons == [f"{A} is listed, but exited before it ran its tests"]


def test_a_wrapper_that_drops_its_arguments_is_named(env):
    write_go_tests("a", "func TestA(t *testing.T) {}")
    result = run("run-tests", "--runner", "go", "--", "sh", "-c", "go test ./a", env=env)
    assert result.status == 3 and "if sh is a wrapper, it must pass on" in str(result.stderr)
