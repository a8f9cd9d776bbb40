"""One small project for each runner that run-tests knows, all with the same tests.

A row of PROJECTS is a function that writes its project into the working directory and describes
it. It skips by harness.need() or npm_package() if the runner is missing.

Each test of a project first appends its role and a newline to the file that $RAN names:

    pass, skip, fail   as they say; a runner that skips without running need not write "skip"
    flake              fails if $RAN held no "flake" before, else passes
    crash              kills its process, as by SIGKILL or abort()
    after              passes, and comes after "crash" in the same process

One more file or package, "unloadable", does not load or build. Where that keeps every test from
running, the project gets it later, from its spoil().
"""

import dataclasses
import os
import pwd
import subprocess

from harness import environment, found_or_skip, need, write
from node_projects import node_command, write_node_tests
from running import NO_AUTOLOAD, pytest_command, write_tests


@dataclasses.dataclass
class Project:
    command: list
    # By role, the node id of its case. It has "unloadable" unless there is a spoil().
    ids: dict
    # Beside the usual ones. PATH must hold the program that `reproduce` names.
    env: dict = dataclasses.field(default_factory=dict)
    spoil: object = None


def on_path(folder):
    return {"PATH": f"{folder}:{environment()['PATH']}"}


def pytest_project(newest=False):
    note = """
        def note(role):
            with open(os.environ["RAN"], "a+") as file:
                file.write(role + "\\n")
                file.seek(0)
                return file.read().split().count(role)
    """
    write_tests(note + """
        @pytest.mark.parametrize("text", ["a (b|c)* $x 'y'"])
        def test_pass(text): note("pass")
        def test_skip(): pytest.skip()
        @pytest.mark.parametrize("text", ["a::[b] \\"$(c)\\" 'd'"])
        def test_flake(text): assert note("flake") > 1
        class TestCart:
            def test_fail(self): assert not note("fail")
    """, "tests/test_a.py")
    write_tests(note + """
        def test_crash(): note("crash"); os.kill(os.getpid(), signal.SIGKILL)
        def test_after(): note("after")
    """, "tests/test_b.py")
    write("tests/test_c.py", "import absent\n")
    command = pytest_command(newest=newest)
    return Project(command, env={**NO_AUTOLOAD, **on_path(os.path.dirname(command[0]))}, ids={
        "pass": "tests/test_a.py::test_pass[a (b|c)* $x 'y']",
        "skip": "tests/test_a.py::test_skip",
        "flake": "tests/test_a.py::test_flake[a::[b] \"$(c)\" 'd']",
        "fail": "tests/test_a.py::TestCart::test_fail",
        "crash": "tests/test_b.py::test_crash",
        "after": "tests/test_b.py::test_after",
        "unloadable": "tests/test_c.py",
    })


def node_project(runner):
    joint, scope = (" › ", "one::") if runner == "playwright" else (" > ", "")
    write_node_tests(runner, """
        test("a (b|c)* $x 'y'", () => { note("pass"); });
        test.skip("skip", () => {});
        describe("cart > [1]", () => {
            test('a::b "$(c)"\\n', () => { expect(note("flake")).toBe(2); });
            test("fail", () => { expect(note("fail")).toBe(0); });
        });
    """, "tests/a (1).test.js")
    write_node_tests(runner, """
        test("crash", () => { note("crash"); process.kill(process.pid, "SIGKILL"); });
        test("after", () => { note("after"); });
    """, "tests/b.test.js")
    write_node_tests(runner, "absent();", "tests/c.test.js")
    return Project(node_command(runner), ids={
        "pass": f"tests/a (1).test.js::{scope}a (b|c)* $x 'y'",
        "skip": f"tests/a (1).test.js::{scope}skip",
        "flake": f'tests/a (1).test.js::{scope}cart > [1]{joint}a:␣b "$(c)"␣',
        "fail": f"tests/a (1).test.js::{scope}cart > [1]{joint}fail",
        "crash": f"tests/b.test.js::{scope}crash",
        "after": f"tests/b.test.js::{scope}after",
        "unloadable": "tests/c.test.js",
    }, env={"npm_config_offline": "true", "npm_config_update_notifier": "false"})


def go_environment():
    """Go compiles its own library once for each cache, so all tests share the user's."""
    go = need("go")
    cache = subprocess.run([go, "env", "GOCACHE"], check=True, capture_output=True, text=True)
    return {**on_path(os.path.dirname(go)), "GOCACHE": cache.stdout.strip(), "GOPROXY": "off",
            "GOFLAGS": "-mod=mod -vet=off", "GOTOOLCHAIN": "local", "CGO_ENABLED": 0}


def write_go_tests(package, text):
    """note(ROLE) writes to $RAN, and tells how often it has."""
    write("go.mod", "module example.com/shop\n\ngo 1.20\n")
    write(f"{package}/{package}_test.go", f"""package {package}
        import ("os"; "strings"; "testing")
        func note(role string) int {{
            file, _ := os.OpenFile(os.Getenv("RAN"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0600)
            file.WriteString(role + "\\n")
            all, _ := os.ReadFile(file.Name())
            return strings.Count(string(all), role + "\\n")
        }}
        {text}""")


def go_project():
    write_go_tests("a", """
        func TestPass(t *testing.T) { note("pass") }
        func TestSkip(t *testing.T) { t.Skip() }
        func TestFlake(t *testing.T) { if note("flake") < 2 { t.Fail() } }
        func TestFlakeNot(t *testing.T) { note("fail"); t.Fail() }
    """)
    write_go_tests("b", """
        func TestCrash(t *testing.T) { note("crash"); os.Exit(9) }
        func TestFlake(t *testing.T) { note("after") }
    """)
    write("c/c_test.go", "package c\nvar x = absent\n")
    write("d/d.go", "package d\n")
    names = {"pass": "a::TestPass", "skip": "a::TestSkip", "flake": "a::TestFlake",
             "fail": "a::TestFlakeNot", "crash": "b::TestCrash", "after": "b::TestFlake",
             "unloadable": "c"}
    return Project(["go", "test", "./..."], env=go_environment(),
                   ids={role: f"example.com/shop/{name}" for role, name in names.items()})


def nextest_environment():
    """rustup finds its compilers through the user's own home."""
    folders = [os.path.dirname(need(program)) for program in ("cargo", "cargo-nextest")]
    home = pwd.getpwuid(os.getuid()).pw_dir
    return {**on_path(":".join(folders)), "CARGO_NET_OFFLINE": "true", "CARGO_INCREMENTAL": 0,
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", f"{home}/.rustup"),
            "CARGO_PROFILE_DEV_DEBUG": 0}


def write_rust_tests(text):
    write("Cargo.toml", '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n')
    write("src/lib.rs", """#![cfg(test)]
        fn note(role: &str) -> usize {
            let path = std::env::var("RAN").unwrap();
            let mut file = std::fs::OpenOptions::new().append(true).open(&path).unwrap();
            std::io::Write::write_all(&mut file, format!("{role}\\n").as_bytes()).unwrap();
            std::fs::read_to_string(path).unwrap().lines().filter(|line| *line == role).count()
        }""" + text)


def nextest_project():
    write_rust_tests("""
        #[test] fn pass() { note("pass"); }
        #[test] #[ignore] fn skip() {}
        #[test] fn flake() { assert!(note("flake") > 1); }
        mod cart { #[test] fn flake() { crate::note("fail"); panic!("no"); } }
        #[test] fn crash() { note("crash"); std::process::abort(); }
        #[test] fn crash_not() { note("after"); }
    """)
    names = {"pass": "pass", "skip": "skip", "flake": "flake", "fail": "cart::flake",
             "crash": "crash", "after": "crash_not"}
    return Project(["cargo", "nextest", "run", "--no-fail-fast"], env=nextest_environment(),
                   ids={role: f"shop {name}" for role, name in names.items()},
                   spoil=lambda: write("tests/unloadable.rs", "absent!{}\n"))


def write_ctest_tests(scripts, more=""):
    """Each test is a shell script, in which `note ROLE` is at hand."""
    need("ctest")
    note = 'note() { echo "$1" >> "$RAN"; }'
    write("build/CTestTestfile.cmake",
          "".join(f"add_test([=[{name}]=] sh -c [=[{note}; {script}]=])\n"
                  for name, script in scripts.items()) + more)


CTEST_FLAKE = 'note flake; test "$(grep -c flake "$RAN")" -gt 1'


def ctest_project():
    ids = {"pass": "a (b|c)* $x 'y'", "skip": "skip", "flake": 'c++::[d] "$(e)" \\.',
           "fail": "a", "crash": "crash", "after": "crash.not", "unloadable": "unbuilt"}
    scripts = {"pass": "note pass", "skip": "exit 77", "flake": CTEST_FLAKE,
               "fail": "note fail; false", "crash": "note crash; kill -KILL $$",
               "after": "note after"}
    write_ctest_tests({ids[role]: script for role, script in scripts.items()}, """
        set_tests_properties(skip PROPERTIES SKIP_RETURN_CODE 77)
        add_test(unbuilt ./absent)
    """)
    return Project(["ctest", "--test-dir", "build"], ids)


def build_gtest_program(text, *flags):
    """Makes ./cart_test."""
    found_or_skip(os.path.exists("/usr/include/gtest/gtest.h"), "libgtest-dev")
    write("cart_test.cc", """#include <gtest/gtest.h>
        static int note(const char *role) {
            FILE *file = fopen(getenv("RAN"), "a+");
            char line[16];
            int count = 0;
            fprintf(file, "%s\\n", role);
            for (rewind(file); fscanf(file, "%15s", line) == 1;) count += !strcmp(line, role);
            fclose(file);
            return count;
        }""" + text)
    subprocess.run([need("g++"), "cart_test.cc", "-o", "cart_test", "-lgtest", "-lgtest_main",
                    "-pthread", *flags], check=True)


def gtest_project():
    build_gtest_program("""
        static bool loaded = access("unloadable", F_OK) || (throw "no fixture", false);
        TEST(Cart, Crash) { note("crash"); abort(); }
        TEST(Cart, CrashNot) { note("after"); }
        TEST(Cart, Pass) { note("pass"); printf("no newline"); }
        TEST(Cart, DISABLED_Skip) {}
        TEST(Cart, Fail) { note("fail"); FAIL(); }
        struct Rows : testing::TestWithParam<int> {};
        TEST_P(Rows, Flake) { if (note("flake") < 2) FAIL(); }
        INSTANTIATE_TEST_SUITE_P(Some, Rows, testing::Values(7));
    """)
    return Project(["./cart_test", "--gtest_color=yes"], ids={
        "pass": "Cart.Pass", "skip": "Cart.DISABLED_Skip", "flake": "Some/Rows.Flake/0",
        "fail": "Cart.Fail", "crash": "Cart.Crash", "after": "Cart.CrashNot"},
        spoil=lambda: write("unloadable", ""))


PROJECTS = {
    "nextest": nextest_project,
    "ctest": ctest_project,
    "gtest": gtest_project,
    "go": go_project,
    "pytest": pytest_project,
    "pytest-newest": lambda: pytest_project(newest=True),
    "jest": lambda: node_project("jest"),
    "vitest": lambda: node_project("vitest"),
    "playwright": lambda: node_project("playwright"),
}
