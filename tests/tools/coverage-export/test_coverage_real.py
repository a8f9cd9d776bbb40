"""coverage-export beside the real thing: coverage.py, gcov, lcov, llvm-cov, genhtml, diff-cover."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from coverage_files import branches, by_path, export, exported, functions
from harness import environment, extra_program, found_or_skip, need, write

KILN = '''\
"""A kiln."""


def heat(degrees):
    """Says how hot it is."""
    if degrees > 1000:
        return "white"
    for step in range(degrees):
        if step == 2:
            break
    return (
        "red"
    )


def vent(wide):
    if wide:
        print("wide")


def never():
    return 1


def excluded():  # pragma: no cover
    return 2


class Door:
    def shut(self):
        def latch():
            return 3
        while self:  # pragma: no branch
            return latch
'''
SHARDS = ["heat(2000); vent(True)", "heat(5); Door().shut()", "vent(False)"]
INSTALLED = "venv/lib/python3/site-packages"

GLAZE = """\
#include <stdlib.h>

#define EITHER(a, b) ((a) || (b))

static int dip(int n)
{
    if (n > 1 && n < 5)
        return 1;
    return 0;
}

int never(int n)
{
    return n ? 1 : 2;
}

#if 0
int skipped(void) { return 0; }
#endif

int main(int argc, char **argv)
{
    int n = atoi(argv[argc - 1]), sum = 0;

    for (int i = 0; i < n; i++)
        sum += dip(i);
    if (EITHER(n == 99, n == 98) || EITHER(n == 97, n < 0))
        abort();
    switch (n) {
    case 0:
        return 0;
    case 7:
        sum++;
    }
    return sum > 9;
}
"""


def call(*command, **env):
    done = subprocess.run(list(map(str, command)), env=environment(env), capture_output=True,
                          text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module", params=["this", "extra"])
def python(request):
    """Debian's coverage.py is older than 7.6, which began to report functions."""
    path = sys.executable if request.param == "this" else extra_program("python")
    works = path and subprocess.run([path, "-c", "import coverage"]).returncode == 0
    return found_or_skip(works and path, "coverage.py")


def measure(python, *options, scripts=SHARDS):
    """Runs shards against a copy of the package that is installed outside its source folder."""
    write("src/pottery/kiln.py", KILN)
    write("src/pottery/unused.py", "WHEELS = 1\n")
    write("src/pottery/__init__.py", "")
    shutil.copytree("src/pottery", f"{INSTALLED}/pottery", dirs_exist_ok=True)
    for number, script in enumerate(scripts):
        call(python, "-m", "coverage", "run", "--parallel-mode", "--source=pottery", *options,
             f"--context=shard{number}", write("job.py", f"from pottery.kiln import *\n{script}\n"),
             PYTHONPATH=INSTALLED)
    return {path: path.read_bytes() for path in Path().glob(".coverage.*")}


def report_of(python, kind, name):
    call(python, "-m", "coverage", kind, "-o", name)
    return Path(name)


def assert_holds(ours, theirs, where=""):
    """Ours has all that theirs has."""
    if isinstance(theirs, list):
        # Some versions list a line 0 for an empty file.
        theirs = [item for item in theirs if item != 0]
    if not isinstance(theirs, dict):
        assert ours == (pytest.approx(theirs) if isinstance(theirs, float) else theirs), where
        return
    for key, value in theirs.items():
        assert key in ours, f"{where}/{key}"
        assert_holds(ours[key], value, f"{where}/{key}")


@pytest.mark.parametrize("options", [[], ["--branch"]], ids=["lines", "branches"])
def test_the_export_equals_combine_and_json(python, options):
    shards = measure(python, *options)
    result = export(".", "--python", python, "--out", "out", "--strict")
    assert (result.status, result.stderr) == (0, "")
    assert {path: path.read_bytes() for path in Path().glob(".coverage*")} == shards
    assert [(name, ran) for name, _, ran in functions(result)] == [
        ("heat", True), ("vent", True), ("never", False), ("Door.shut", True),
        ("Door.shut.latch", False)]

    call(python, "-m", "coverage", "combine")
    theirs = json.loads(report_of(python, "json", "theirs.json").read_text())
    theirs["files"] = {path.replace(INSTALLED, "src"): file
                       for path, file in theirs["files"].items()}
    assert exported()["files"].keys() == theirs["files"].keys()
    assert exported()["meta"].keys() >= theirs.pop("meta").keys()
    assert_holds(exported(), theirs)


def test_each_report_of_each_shard_merges_to_the_combined_totals(python):
    shards = [path.rename(f"data-{n}") for n, path in enumerate(measure(python, "--branch"))]
    for number, shard in enumerate(shards):
        shutil.copy(shard, ".coverage")
        for kind in ("json", "xml", "lcov"):
            report_of(python, kind, f"{kind}-{number}")
    call(python, "-m", "coverage", "combine", *shards)
    totals = json.loads(report_of(python, "json", "all").read_text())["totals"]
    for names in (["json-0", "json-1", "json-2"], ["xml-0", "xml-1", "xml-2"],
                  ["json-0", "xml-1", "json-2"]):
        summary = export(*names, "--strict").one("coverage-summary")
        assert (summary["covered"], summary["lines"], *branches(summary)) == (
            totals["covered_lines"], totals["num_statements"], totals["covered_branches"],
            totals["num_branches"], True), names
    assert by_path(export("lcov-0", "lcov-1", "lcov-2")) == by_path(
        export(report_of(python, "lcov", "all.lcov")))


def test_shards_from_another_machine_are_analysed_in_this_checkout(python, monkeypatch):
    write("there/.coveragerc", "")
    monkeypatch.chdir("there")
    measure(python, scripts=SHARDS[:1])
    measure(python, "--branch", scripts=SHARDS[1:])
    expected = by_path(export(".", "--python", python))
    shutil.rmtree("venv")
    write(".coveragerc", "[run]\nparallel = true\n[report]\nfail_under = 100\n")
    result = export(".", "--python", python, "--strict")
    assert (result.status, by_path(result)) == (0, expected)
    assert expected["src/pottery/kiln.py"] == (16, 18)


def test_a_source_that_is_gone_is_named_and_the_rest_is_kept(python):
    measure(python, scripts=SHARDS[:1])
    for folder in ("src", INSTALLED):
        Path(folder, "pottery/unused.py").unlink()
    result = export(".", "--python", python, "--fail-under", "1")
    assert (result.status, result.problems()) == (3, ["analysis-failed"])
    assert "unused.py" in result.stderr and "src/pottery/kiln.py" in by_path(result)


def test_python_runs_only_when_asked(python):
    measure(python, scripts=SHARDS[:1])
    write(".coveragerc", "[run]\nplugins = plugin\n")
    write("plugin.py", "def coverage_init(*_):\n    open('loaded', 'w').close()\n")
    result = export(".", "--out", "out")
    assert (result.status, result.problems("warning")) == (0, ["no-percentage"])
    assert "--python" in result.stderr and "percent" not in result.one("coverage-summary")
    assert {7, 18} <= set(exported()["files"]["src/pottery/kiln.py"]["executed_lines"])
    assert not Path("loaded").exists()
    export(".", "--python", python)
    assert Path("loaded").exists()


def lcov_totals(path):
    """Covered and all, for lines, functions and branches."""
    text = call(need("lcov"), "--rc", "lcov_branch_coverage=1", "--summary", path)
    return [tuple(map(int, pair)) for pair in re.findall(r"\((\d+) of (\d+) ", text)]


def our_totals(result):
    summary = result.one("coverage-summary")
    return [(summary["covered"], summary["lines"]),
            (summary["functions_covered"], summary["functions"]), branches(summary)[:2]]


@pytest.fixture
def gcc_shards():
    """Two runs of a program, each as lcov and as gcov report it."""
    call(need("gcc"), "--coverage", "-c", write("src/glaze.c", GLAZE))
    call("gcc", "--coverage", "glaze.o", "-o", "glaze")
    for shard in ("0", "3"):
        subprocess.run(["./glaze", shard], env={}, check=True)
        call(need("lcov"), "--rc", "lcov_branch_coverage=1", "-c", "-d", ".", "-o", f"{shard}.info")
        call("gcov", "--json-format", "--branch-probabilities", "glaze.o")
        Path("glaze.gcov.json.gz").rename(f"{shard}.gz")
        Path("glaze.gcda").unlink()


def test_gcc_totals_equal_those_of_lcov(gcc_shards):
    call("lcov", "--rc", "lcov_branch_coverage=1", "-a", "0.info", "-a", "3.info", "-o", "all.info")
    theirs = lcov_totals("all.info")
    assert theirs[1] == (2, 3)
    for shards in (["0.info", "3.info"], ["0.gz", "3.gz"], ["0.info", "3.gz"]):
        result = export(*shards, "--strict", "--out", "out", "--to", "lcov")
        assert (result.status, list(by_path(result))) == (0, ["src/glaze.c"])
        assert our_totals(result) == theirs == lcov_totals("out/coverage.lcov"), shards
        assert result.one("coverage-summary")["branches_exact"]
    counts = [re.findall(r"^DA:.*", Path(name).read_text(), re.M)
              for name in ("all.info", "out/coverage.lcov")]
    assert counts[0] == counts[1]


def test_llvm_lines_equal_those_of_llvm_cov():
    call(need("clang"), "-fprofile-instr-generate", "-fcoverage-mapping",
         write("src/glaze.c", GLAZE), "-o", "glaze")

    def llvm_export(name, shards, form):
        call(need("llvm-profdata"), "merge", *shards, "-o", "profile")
        return write(name, call(need("llvm-cov"), "export", f"-format={form}", "glaze",
                                "-instr-profile=profile"))

    for shard in ("0", "3"):
        call("./glaze", shard, LLVM_PROFILE_FILE=f"{shard}.raw")
        llvm_export(f"{shard}.json", [f"{shard}.raw"], "text")
    theirs = llvm_export("all.info", ["0.raw", "3.raw"], "lcov")
    ours = export("0.json", "3.json", "--strict", "--out", "out", "--to", "lcov")
    assert ours.of("coverage") == export(theirs).of("coverage")
    assert our_totals(ours) == lcov_totals(theirs)
    counts = [re.findall(r"^DA:.*", path.read_text(), re.M)
              for path in (theirs, Path("out/coverage.lcov"))]
    assert counts[0] == counts[1]


def test_genhtml_and_diff_cover_read_python_and_c_in_one_export(gcc_shards):
    measure(sys.executable, "--branch")
    git = [need("git"), "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    call(*git, "init", "--initial-branch=main")
    call(*git, "commit", "--allow-empty", "-m", "Begin")
    call(*git, "add", "src")
    result = export(*Path().glob(".coverage.*"), "0.info", "3.gz", "--python", sys.executable,
                    "--out", "out", "--to", "lcov", "--to", "cobertura", "--strict",
                    "--diff", write("changes", call(*git, "diff", "--cached")))
    summary = result.one("coverage-summary")
    assert {"src/glaze.c", "src/pottery/kiln.py"} <= by_path(result).keys()
    assert f"sha={call(*git, 'rev-parse', 'HEAD')}" in Path("out/coverage-meta.txt").read_text()

    page = call(need("genhtml"), "--branch-coverage", "out/coverage.lcov", "-o", "html")
    assert f"({summary['covered']} of {summary['lines']} lines)" in page
    assert f"({summary['functions_covered']} of {summary['functions']} functions)" in page
    for report in ("out/coverage.xml", "out/coverage.lcov"):
        call(need("diff-cover"), report, "--compare-branch=main", "--json-report", "theirs.json")
        theirs = json.loads(Path("theirs.json").read_text())
        assert (theirs["total_num_lines"], theirs["total_num_violations"]) == (
            summary["diff_lines"], summary["diff_lines"] - summary["diff_covered"])
