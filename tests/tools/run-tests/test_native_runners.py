"""What is particular to CTest, GoogleTest and nextest. test_every_runner.py has the rest."""

import subprocess
from collections import Counter
from pathlib import Path

import pytest

from harness import environment, run, shell, write
from runner_projects import (CTEST_FLAKE, build_gtest_program, nextest_environment,
                             write_ctest_tests, write_rust_tests)
from running import Report, is_alive, started, wait_until, write_program

pytestmark = pytest.mark.slow

CTEST = ["ctest", "--test-dir", "build"]
NEXTEST = ["cargo", "nextest", "run"]


@pytest.fixture
def env():
    return {"RAN": write("ran", "").resolve()}


def take_ran():
    roles = Counter(Path("ran").read_text().split())
    write("ran", "")
    return roles


def tries():
    return [(case["name"], case["status"], "retried" in case) for case in Report().cases]


def ids_in(path):
    """What a test's id is made from."""
    return {(case.get("file"), case["classname"], case["name"])
            for case in run("merge-junit", "--partial", path).of("case")}


def cancel_at_hang(command, env):
    with started("run-tests", "--", *command, env=env) as process:
        wait_until(lambda: "hang" in Path("ran").read_text())
        process.terminate()
        process.communicate()
    assert process.returncode == 143
    return take_ran()


def test_ctest_keeps_its_own_tries_its_report_and_its_ids(env):
    write_ctest_tests({"flake": f"echo said; {CTEST_FLAKE}", "fail": "echo why; false"})
    result = run("run-tests", "--retry", 1, "--", *CTEST, "--repeat", "until-pass:2",
                 "--output-junit", "own.xml", "--output-on-failure", env=env)
    assert result.status == 8
    assert tries() == [("flake", "failed", True), ("flake", "passed", False),
                       *[("fail", "failed", True)] * 3, ("fail", "failed", False)]
    assert [case["details"] for case in Report().cases[0::5]] == ["said", "why"]
    assert ids_in("test-results.xml") == ids_in("build/own.xml")


@pytest.mark.parametrize("option", ["--stop-on-failure", "--quiet"])
def test_ctest_goes_on_once_a_fixture_has_passed(env, option):
    write_ctest_tests({"setup": CTEST_FLAKE, "user": "note user"}, """
        set_tests_properties(setup PROPERTIES FIXTURES_SETUP data)
        set_tests_properties(user PROPERTIES FIXTURES_REQUIRED data)
    """)
    result = run("run-tests", "--retry", 1, "--", *CTEST, option, env=env)
    assert (result.status, take_ran()["user"]) == (0, 1), result
    assert tries() == [("setup", "failed", True), ("setup", "passed", False),
                       ("user", "passed", False)]


def test_ctest_takes_a_list_that_no_one_pattern_holds(env):
    names = [f"{'long.' * 200}{number}" for number in range(80)]
    write_ctest_tests(dict.fromkeys(names, "true"))
    write("only.txt", "\n".join(names[1:]))
    assert run("run-tests", "--only", "only.txt", "--", *CTEST, "-R", "absent").status == 0
    assert [case["node_id"] for case in Report().cases] == names[1:]


def test_ctest_names_the_test_that_was_cancelled(env):
    write_ctest_tests({"first": "true", "hangs": "note hang; exec sleep 60", "last": "true"})
    cancel_at_hang(CTEST, env)
    assert Report().results == [("first", "passed"), ("hangs", "crashed")]
    assert Report().not_run == ["last"]


def test_a_ctest_that_was_killed_has_refused_nothing(env):
    write_ctest_tests({"kills": '[ "$TESTPIPE_TRY" != 1 ] || kill -KILL $PPID', "last": "true"})
    result = run("run-tests", "--retry", 1, "--", *CTEST, env=env)
    assert (result.status, tries()) == (0, [("kills", "crashed", True), ("kills", "passed", False),
                                            ("last", "passed", False)]), result


def test_gtest_after_a_crash_a_cancellation_and_an_early_stop(env):
    build_gtest_program("""
        struct Shop : testing::Test {
            static void TearDownTestSuite() { if (getenv("SPOIL")) FAIL(); }
        };
        TEST_F(Shop, Opens) {}
        TEST(Cart, First) { note("first"); }
        TEST(Cart, Flake) { if (note("flake") < 2) FAIL() << "why"; }
        TEST(Cart, Exits) { if (getenv("EXIT") && note("exits") < 2) exit(0); }
        TEST(Cart, Hangs) { if (getenv("HANG")) { note("hang"); pause(); } }
        TEST(Cart, Last) { note("last"); }
    """)
    subprocess.run(["./cart_test", "--gtest_output=xml:own.xml"], env=environment(env),
                   capture_output=True)
    take_ran()

    result = run("run-tests", "--retry", 1, "--", "./cart_test", "--gtest_output=xml:{junit}",
                 env={**env, "EXIT": 1})
    assert result.status == 0, result
    assert take_ran() == {"first": 1, "flake": 2, "exits": 2, "last": 1}
    assert "why" in Report().cases[2]["details"]
    assert ids_in("test-results.xml") == ids_in("own.xml")

    retry = ["run-tests", "--runner", "gtest", "--retry", 1, "--", "./cart_test"]
    result = run(*retry, "--gtest_fail_fast", env=env)
    assert (result.status, take_ran()) == (0, {"first": 1, "flake": 2, "last": 1}), result
    for ending in ({}, {"EXIT": 1}):
        assert run(*retry, env={**env, "SPOIL": 1, **ending}).status == 1
        assert take_ran()["flake"] == 2
    write_program("script", './cart_test "$@" || exit 7')
    assert (run(*retry[:-1], "./script", env=env).status, take_ran()["flake"]) == (7, 2)
    result = run(*retry, env={**env, "GTEST_TOTAL_SHARDS": 2, "GTEST_SHARD_INDEX": 0})
    assert (result.status, take_ran()) == (0, {"flake": 2}), result

    cancel_at_hang(["./cart_test", "--gtest_filter=-*Flake"], {**env, "HANG": 1})
    assert Report().results == [("Opens", "passed"), ("First", "passed"), ("Exits", "passed"),
                                ("Hangs", "crashed")]
    assert Report().not_run == ["Cart.Last"]
    assert "cart_test was cancelled" in Report().case("Hangs")["message"]


def test_nextest_with_its_own_tries_report_and_early_stop(env):
    env.update(nextest_environment())
    write_rust_tests("""
        #[test] fn a_first() { note("first"); }
        #[test] fn b_flake() { assert!(note("flake") > 1); }
        #[test] fn c_hangs() {
            if std::env::var("HANG").is_ok() { note("hang"); loop { std::thread::park(); } }
        }
        #[test] fn d_kills() {
            if std::env::var("KILL").is_ok() && note("kills") < 2 {
                let kill = format!("echo $PPID >pid; kill -KILL {}; exec sleep 60",
                                   std::os::unix::process::parent_id());
                std::process::Command::new("sh").args(["-c", &kill]).status().unwrap();
            }
        }
    """)
    command = [*NEXTEST, "-j1"]
    expected = [("a_first", "passed", False), ("b_flake", "failed", True),
                ("b_flake", "passed", False), ("c_hangs", "passed", False),
                ("d_kills", "passed", False)]
    assert run("run-tests", "--", *command, env=env).status == 100
    assert Report().not_run == ["shop c_hangs", "shop d_kills"]
    take_ran()
    result = run("run-tests", "--retry", 1, "--", *command, env=env)
    assert (result.status, tries(), take_ran()) == (0, expected, {"first": 1, "flake": 2}), result

    assert run("run-tests", "--", *command, "--retries=1", env={**env, "KILL": 1}).status == 137
    assert (tries(), Report().complete) == ([*expected[:-1], ("d_kills", "crashed", False)], False)
    assert not is_alive(Path("pid").read_text())
    take_ran()
    result = run("run-tests", "--retry", 1, "--", *command, "--retries=1", env={**env, "KILL": 1})
    assert (result.status, Report().results[-1]) == (0, ("d_kills", "passed")), result
    cancel_at_hang(command, {**env, "HANG": 1})
    assert Report().results[-1] == ("c_hangs", "crashed") and len(Report().results) == 3

    write(".config/nextest.toml", '[profile.ci]\nretries = 1\njunit.path = "own.xml"\n')
    assert run("run-tests", "--", *command, "-P", "ci", env=env).status == 0
    assert tries() == expected and "assertion failed" in Report().cases[1]["details"]
    assert ids_in("test-results.xml") == ids_in("target/nextest/ci/own.xml")

    write("only.txt", "".join(f"shop {'x' * 100}{n}\n" for n in range(500)) + "shop a_first\n")
    assert run("run-tests", "--only", "only.txt", "--", *command, env=env).status == 3
    assert (Report().results, len(Report().not_run)) == ([("a_first", "passed")], 500)

    write_rust_tests("#[test] fn parse() {} mod parse { #[test] fn empty() {} }")
    write("only.txt", "shop parse\nshop parse::empty\n")
    assert run("run-tests", "--only", "only.txt", "--", *command, "empty", env=env).status == 3
    assert Report().not_run == ["shop parse"]

    write("src/lib.rs", "absent!{}\n")
    assert run("run-tests", "--retry", 1, "--", *command, env=env).status == 101
    assert not Report().complete and "absent" in Report().only_case["details"]


@pytest.mark.parametrize("args", [["-R", "absent"], ["--test-dir", "."]])
def test_a_ctest_that_finds_no_test_is_no_passed_test(env, args):
    write_ctest_tests({"one": "true"})
    assert run("run-tests", "--", *CTEST, *args, env=env).status == 0
    assert (Report().cases, Report().complete) == ([], True)


@pytest.mark.parametrize("script, status", [(CTEST_FLAKE, 0), ("false", 8)])
def test_a_ctest_namesake_is_not_a_second_try(env, script, status):
    write_ctest_tests({"twin": script}, "add_test(twin true)")
    assert run("run-tests", "--retry", 1, "--", *CTEST, env=env).status == status
    assert {case["name"] for case in Report().cases} == {"twin"}


def test_what_would_not_run_is_told_in_the_runners_terms(env):
    write_ctest_tests({}, "add_test(unbuilt ./absent)")
    run("run-tests", "--", *CTEST, env=env)
    assert Report().reasons == ["ctest could not start unbuilt"]


def test_gtest_leaks_skipped_environments_and_wrappers(env):
    build_gtest_program("""
        struct Skips : testing::Environment {
            void SetUp() override { if (getenv("SKIP")) GTEST_SKIP(); }
        };
        static auto *skips = testing::AddGlobalTestEnvironment(new Skips);
        TEST(Cart, Leaks) {
            note("leaks");
            for (int i = 0; getenv("LEAK") && i < 9; i++) { int *volatile lost = new int[99]; }
        }
        TEST(Cart, Flake) { if (note("flake") < 2) FAIL(); }
    """, "-fsanitize=address")
    command = ["--runner", "gtest", "--", "./cart_test"]
    write("q", "*Flake\n")
    # The harness takes a sanitizer's status, or its words on standard error, for a tool's own.
    write_program("leaky", 'unset ASAN_OPTIONS LSAN_OPTIONS; LEAK=1 exec ./cart_test "$@" 2>&1')
    for option in ("--retry=1", "--quarantine=q"):
        result = run("run-tests", option, *command[:-1], "./leaky", env=env)
        assert (result.status, Report().cases[-1]["status"]) == (1, "errored"), result
        take_ran()
    result = run("run-tests", "--retry=1", *command, env=env)
    assert (result.status, take_ran()) == (0, {"leaks": 1, "flake": 2}), result

    for flags in ([], ["--gtest_brief=1"], ["--gtest_output=xml:own.xml"]):
        assert run("run-tests", *command, *flags, env={**env, "SKIP": 1}).status == 0
        assert Report().results == [("Leaks", "skipped"), ("Flake", "skipped")]
    assert {case["status"] for case in run("merge-junit", "own.xml").of("case")} == {"skipped"}

    write_program("drops", "exec ./cart_test")
    assert run("run-tests", *command[:-1], "./drops", env=env).status == 3
    assert take_ran() == {"leaks": 1, "flake": 1}
    assert "drops does not pass on to gtest the arguments" in Report().reasons[0]


@pytest.mark.parametrize("script, status, runs", [
    (["ctest --test-dir build"], 3, 1), (["ctest --test-dir build -Q"], 3, 1),
    (['ctest --test-dir build "$@"'], 3, 1),
    (['echo building; ctest --test-dir build "$@" && echo done', "sh"], 0, 2)])
def test_a_wrapper_must_pass_on_its_arguments_to_ctest(env, script, status, runs):
    write_ctest_tests({"flake": CTEST_FLAKE})
    result = run("run-tests", "--runner=ctest", "--retry=1", "--", "sh", "-c", *script, env=env)
    assert (result.status, take_ran()) == (status, {"flake": runs}), result
    assert any("sh does not pass on" in why for why in Report().reasons) == bool(status)


@pytest.mark.parametrize("selection", [[], ["--only", "only.txt"]])
@pytest.mark.parametrize("spoilers, check, status", [(1, "", 8), (1, f"{CTEST_FLAKE} ||", 0),
                                                     (20, "", 8)])
def test_a_cleanup_is_retried_with_the_tests_that_it_checks(env, selection, spoilers, check,
                                                            status):
    names = [f"{'dirty' * 200}{number}" for number in range(spoilers)]
    write_ctest_tests({**dict.fromkeys(names, "touch dirt"), "other": "note other",
                       "check": f"{check} ! rm dirt"}, f"""
        set_tests_properties({" ".join(names)} PROPERTIES FIXTURES_REQUIRED room)
        set_tests_properties(check PROPERTIES FIXTURES_CLEANUP room)
    """)
    write("only.txt", "\n".join([*names, "other"]))
    result = run("run-tests", "--retry", 1, *selection, "--", *CTEST, "-V", env=env)
    assert (result.status, Report().complete) == (status, True), result
    assert take_ran()["other"] == (1 if spoilers == 1 else 2)


def test_a_listed_ctest_runs_after_those_that_it_depends_on(env):
    write_ctest_tests({"make": "touch a", "copy": "cp a b", "read": "cat b", "other": "false"}, """
        set_tests_properties(copy PROPERTIES DEPENDS make)
        set_tests_properties(read PROPERTIES DEPENDS "copy;absent")
    """)
    assert run("run-tests", "--only", write("only.txt", "read"), "--", *CTEST, env=env).status == 0
    assert Report().results == [("read", "passed")]


def test_a_longer_name_does_not_stand_for_a_listed_ctest(env):
    write_ctest_tests({"cart": CTEST_FLAKE, "cart::add": "true"},
                      "set_tests_properties(cart PROPERTIES LABELS slow)")
    only = ["run-tests", "--retry", 1, "--only", write("only.txt", "cart\ncart::add\n"), "--"]
    assert run(*only, *CTEST, "-LE", "slow", env=env).status == 3
    assert Report().not_run == ["cart"]
    assert (run(*only, *CTEST, env=env).status, take_ran()) == (0, {"flake": 2})


def test_odd_ctest_names_go_through_lists_and_plans(env):
    names = ["# of items", "=== unit ===", "x (Disabled)", "trail ", " lead", '"quoted"',
             '"# both"', "a.py: 1"]
    write_ctest_tests({**dict.fromkeys(names, "note ran; false"), "off": "false"},
                      "set_tests_properties(off PROPERTIES DISABLED ON)")
    listed = run("run-tests", "--list", "--", *CTEST, env=env).stdout
    assert run("split-tests", "--shards", 1, "--save-plan", "plan", input=listed).status == 0
    result = run("run-tests", "--plan", "plan", "--shard", "1/1", "--junit", "test-results.xml",
                 "--", *CTEST, env=env)
    assert (result.status, take_ran(), Report().complete) == (8, {"ran": len(names)}, True), result
    assert len(Report().cases) == len(names) + 1
    tally = "merge-junit test-results.xml | flaky-tally --expect-tests plan"
    assert "missing-test" not in shell(tally).problems()
    write("only.txt", shell(f"{tally} --ids red").text)
    result = run("run-tests", "--only", "only.txt", "--", *CTEST, env=env)
    assert (take_ran(), Report().complete) == ({"ran": len(names)}, True), result
