"""One small project for each runner that run-tests knows, all with the same tests.

A row of PROJECTS is a function that writes its project into the working directory and describes
it. It skips by harness.need() or npm_package() if the runner is missing.

Each test of a project first appends its role and a newline to the file that $RAN names:

    pass, skip, fail   as they say; a runner that skips without running need not write "skip"
    flake              fails if $RAN held no "flake" before, else passes
    crash              kills its process, as by SIGKILL or abort()
    after              passes, and comes after "crash" in the same process

One more file or package, "unloadable", does not load or build.
"""

import dataclasses
import os
import subprocess

from harness import environment, need, write
from node_projects import node_command, write_node_tests
from running import NO_AUTOLOAD, pytest_command, write_tests


@dataclasses.dataclass
class Project:
    command: list
    # By role, the node id of its case. Leave out "unloadable" only if the runner has no such thing.
    ids: dict
    # Beside the usual ones. PATH must hold the program that `reproduce` names.
    env: dict = dataclasses.field(default_factory=dict)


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


PROJECTS = {
    "go": go_project,
    "pytest": pytest_project,
    "pytest-newest": lambda: pytest_project(newest=True),
    "jest": lambda: node_project("jest"),
    "vitest": lambda: node_project("vitest"),
    "playwright": lambda: node_project("playwright"),
}
