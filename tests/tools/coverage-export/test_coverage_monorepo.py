"""Real producers in shards, in a repository whose packages have files of like names."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from coverage_files import by_path, export
from harness import environment, found_or_skip, need, npm_package, write
from junit_files import pick

pytestmark = pytest.mark.slow

JS = """\
exports.sign = function sign(n) {
  if (n < 0) {
    return -1;
  }
  return n ? 1 : 0;
};
"""
GO = """\
package src

func Sign(n int) int {
\tif n < 0 {
\t\treturn -1
\t}
\treturn 1
}
"""
PYTHON = """\
def sign(n):
    if n < 0:
        return -1
    return 1
"""
C = """\
int sign(int n)
{
    if (n < 0)
        return -1;
    return 1;
}
"""
RUBY = """\
def sign(n)
  if n < 0
    -1
  else
    n.zero? ? 0 : 1
  end
end
"""
SOURCES = {"packages/web/src/index.js": JS, "packages/api/src/index.js": JS,
           "services/pay/src/index.go": GO, "python/src/index.py": PYTHON, "native/src/index.c": C}
NEW_JS = "exports.fresh = function fresh() {\n  return 3;\n};\n"
CHANGES = {"packages/web/src/index.js": NEW_JS, "packages/api/src/index.js": NEW_JS,
           "services/pay/src/index.go": "\nfunc Fresh() int { return 3 }\n",
           "python/src/index.py": "\n\ndef fresh():\n    return 3\n",
           "native/src/index.c": "int fresh(void)\n{\n    return 3;\n}\n"}
SHARDS = {1: -1, 2: 1}  # What each gives to sign().
COMPONENTS = {"web": "packages/web", "api": "packages/api", "go": "services/pay",
              "python": "python", "c": "native"}


def call(*command, cwd=".", **env):
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=environment(env), text=True,
                          capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def git(*args):
    return call(need("git"), "-c", "user.name=test", "-c", "user.email=test@example.invalid", *args)


def upload(report, part, shard):
    """As an artifact holds it: away from its package."""
    folder = Path(f"artifacts/coverage-{part}-{shard}of2")
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(report, folder)


def run_jest(name):
    """Gives Jest's own totals, and leaves its LCOV of all tests for diff-cover."""
    package = Path("packages", name)
    write(package / "package.json", "{}")
    for shard, n in SHARDS.items():
        more = "m.fresh();" if name == "web" and shard == 2 else ""
        write(package / f"{shard}.test.js",
              f"const m = require('./src'); test('it', () => {{ m.sign({n}); {more} }});")
    jest = [need("node"), npm_package("jest") / "jest/bin/jest.js", "--coverage", "--runInBand",
            f"--cacheDirectory={Path('cache').resolve()}"]
    for shard in SHARDS:
        # One package leaves Jest's default reports, and the other only paths that are relative.
        call(*jest, f"--shard={shard}/2", cwd=package)
        for report in ["lcov.info"] + ["clover.xml", "coverage-final.json"] * (name == "web"):
            upload(package / "coverage" / report, "front" if name == "web" else name, shard)
    call(*jest, "--coverageReporters=json-summary", "--coverageReporters=cobertura", cwd=package)
    total = json.loads((package / "coverage/coverage-summary.json").read_text())["total"]
    return {kind: (total[kind]["covered"], total[kind]["total"]) for kind in ("lines", "branches")}


def run_go():
    module = Path("services/pay")
    write(module / "go.mod", "module example.com/billing\n\ngo 1.18\n")
    write(module / "src/index_test.go", 'package src\n\nimport "testing"\n' + "".join(
        f"func Test{shard}(t *testing.T) {{ Sign({n}) }}\n" for shard, n in SHARDS.items()))
    test = [need("go"), "test", "-vet=off", "-coverprofile=cover.out", "./..."]
    env = {"GOFLAGS": "-buildvcs=false", "GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": 0}
    for shard in SHARDS:
        call(*test, "-run", f"Test{shard}", cwd=module, **env)
        upload(module / "cover.out", "go", shard)
    return float(re.search(r"coverage: ([\d.]+)%", call(*test, cwd=module, **env))[1])


def run_python():
    coverage = [sys.executable, "-m", "coverage"]
    for shard, n in SHARDS.items():
        write(f"python/shard{shard}.py", f"from src.index import sign\nsign({n})\n")
        data = {"COVERAGE_FILE": f".coverage.{shard}"}
        call(*coverage, "run", "--branch", "--include=src/*", f"shard{shard}.py", cwd="python",
             **data)
        call(*coverage, "json", cwd="python", **data)
        upload("python/coverage.json", "py", shard)
    for step in ("combine", "json", "xml"):
        call(*coverage, step, cwd="python")
    totals = json.loads(Path("python/coverage.json").read_text())["totals"]
    return {"lines": (totals["covered_lines"], totals["num_statements"]),
            "branches": (totals["covered_branches"], totals["num_branches"])}


def run_c():
    lcov = [need("lcov"), "--rc", "lcov_branch_coverage=1"]
    write("native/main.c", "int sign(int);\nint main(int n, char **v) { sign(n - 2); return 0; }\n")
    call(need("gcc"), "--coverage", "-c", "src/index.c", cwd="native")
    call("gcc", "main.c", "index.o", "-lgcov", cwd="native")
    for shard in SHARDS:
        Path("native/index.gcda").unlink(missing_ok=True)
        call("./a.out", *["x"] * 2 * (shard - 1), cwd="native")
        call(*lcov, "--capture", "-d", ".", "-o", f"{shard}.info", cwd="native")
        upload(f"native/{shard}.info", "c", shard)
    text = call(*lcov, "-a", "1.info", "-a", "2.info", "-o", "all.info", cwd="native")
    return {kind: tuple(map(int, re.search(rf"(\d+) of (\d+) {kind}", text).groups()))
            for kind in ("lines", "branches")}


def test_a_monorepo_gives_each_tools_own_totals_and_diff_covers_lines_with_no_map():
    for path, text in SOURCES.items():
        write(path, text)
    git("init", "--initial-branch=main")
    git("add", ".")
    git("commit", "-m", "Begin")
    for path, text in CHANGES.items():
        write(path, SOURCES[path] + text)
    write("pr.diff", git("diff"))
    theirs = {"packages/web/src/index.js": run_jest("web"), "native/src/index.c": run_c(),
              "packages/api/src/index.js": run_jest("api"), "python/src/index.py": run_python()}
    go_percent = run_go()

    result = export("artifacts", "--diff", "pr.diff", "--out", "out", "--to", "lcov",
                    *(f"--component={name}={glob}" for name, glob in COMPONENTS.items()),
                    "--fail-under-diff=*=80")
    assert result.problems() == [] and by_path(result).keys() == SOURCES.keys()
    for path, totals in theirs.items():
        assert by_path(result)[path] == totals["lines"], path
        assert by_path(result, "branches_covered", "branches")[path] == totals["branches"], path
    summary = result.one("coverage-summary")
    assert round(100 * summary["statements_covered"] / summary["statements"], 1) == go_percent
    assert [name for name, percent in pick(summary["components"], "name", "diff_percent")
            if percent >= 80] == ["web"]
    assert (result.status, len(result.of("gate"))) == (1, 4)

    # diff-cover reads each tool's own report of all its tests; Go's only through the export.
    ours = by_path(result, "diff_lines", "diff_covered")
    reports = {f"packages/{name}/coverage/cobertura-coverage.xml": [f"packages/{name}/src/index.js"]
               for name in ("web", "api")}
    reports.update({"python/coverage.xml": ["python/src/index.py"],
                    "native/all.info": ["native/src/index.c"], "out/coverage.lcov": SOURCES})
    for report, paths in reports.items():
        call(need("diff-cover"), report, "--compare-branch=main", "--json-report", "theirs.json")
        stats = json.loads(Path("theirs.json").read_text())["src_stats"]
        for path in paths:
            lines, ran = ours[path]
            assert (lines - ran, 100 * ran / lines) == pytest.approx(
                (len(stats[path]["violation_lines"]), stats[path]["percent_covered"])), report


def test_c8s_shards_give_the_lines_of_its_own_merge_and_no_lower_share_of_branches():
    c8 = [need("node"), npm_package("c8") / "c8/bin/c8.js", "--include=index.js"]
    write("index.js", JS + NEW_JS)
    shares = []
    for shard, code in enumerate(("m.sign(-1); m.fresh()", "m.sign(1)"), 1):
        write("main.js", f"const m = require('./index.js'); {code}")
        call(*c8, "-r", "json", "-r", "lcovonly", "-o", f"run/cov-{shard}of2", "node", "main.js")
        shutil.copytree(f"run/cov-{shard}of2/tmp", "raw", dirs_exist_ok=True)
        alone = export(f"run/cov-{shard}of2", "--partial", "--strict").one("coverage-summary")
        shares.append(alone["branches_covered"] / alone["branches"])
        assert alone["branches_exact"]
    call(*c8, "report", "--temp-directory=raw", "-r", "json-summary", "-o", "all")
    theirs = json.loads(Path("all/coverage-summary.json").read_text())["total"]
    result = export("run", "--strict")
    ours = result.one("coverage-summary")
    assert (result.status, ours["covered"], ours["lines"]) == (
        0, theirs["lines"]["covered"], theirs["lines"]["total"])
    assert ours["branches_covered"] / ours["branches"] > max(shares) and not ours["branches_exact"]
    assert (ours["branches"] - ours["branches_covered"]
            == theirs["branches"]["total"] - theirs["branches"]["covered"])


def test_simplecovs_shards_give_its_own_totals():
    ruby = need("ruby")
    found_or_skip(not subprocess.run([ruby, "-rsimplecov", "-e", ""]).returncode, "SimpleCov")
    write("lib/sign.rb", RUBY)
    write("lib/unloaded.rb", RUBY)
    setup = ("enable_coverage :branch; track_files 'lib/*.rb'; "
             "formatter SimpleCov::Formatter::SimpleFormatter")
    start = [ruby, "-rsimplecov", "-e"]
    for shard, n in SHARDS.items():
        call(*start, f"SimpleCov.start {{ {setup}; command_name '{shard}'; "
                     f"coverage_dir 'run/cov-{shard}of2' }}; require './lib/sign'; sign({n})")
    text = call(*start, f"SimpleCov.collate(Dir['run/*/.resultset.json']) {{ {setup} }}; "
                        "SimpleCov.result.then { |r| p [r.covered_lines, r.total_lines, "
                        "r.covered_branches, r.total_branches] }")
    theirs = tuple(json.loads(re.search(r"^\[.*\]$", text, re.M)[0]))
    result = export("run", "--strict")
    assert (result.status, pick(result.of("coverage-summary"), "covered", "lines",
                                "branches_covered", "branches")) == (0, [theirs])
