"""The scripts that set up, check and release the project."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, ROOT, need, run, shell, write
from manual import TOOLS

SCRIPTS = ROOT / "scripts"


def program(path, script):
    write(path, f"#!/bin/sh\n{script}\n").chmod(0o755)


@pytest.mark.parametrize("file, header, allowed", [
    ("cmd/tool.c", "report/report.h", True),
    ("common/report/a.c", "report/report.h", True),
    ("common/report/a.c", "stream/record.h", True),
    ("common/stream/a.h", "base/buf.h", True),
    ("common/history/a.c", "verdict/tally.h", True),
    ("common/report/formats/a.c", "report/reader.h", True),
    ("common/report/a.c", "coverage/set.h", False),
    ("common/report/a.c", "base/../coverage/set.h", False),
    ("common/verdict/a.c", "history/store.h", False),
    ("common/unlisted/a.c", "base/buf.h", False),
    ("common/stream/a.h", "report/report.h", False),
    ("common/base/a.c", "stream/record.h", False),
])
def test_includes_must_point_one_way(file, header, allowed):
    write(file, f'#include <stdio.h>\n#include "{header}"\n')
    result = run(SCRIPTS / "check-includes", file)
    assert (result.status, f"{file}:2:" in result.stderr) == ((0, False) if allowed else (1, True))


class TestInstallPackages:
    """On a PATH where the package programs are stand-ins, and only make and gcc are missing."""

    @pytest.fixture
    def install(self, tmp_path):
        program("bin/dpkg-query", 'case $4 in make | gcc) exit 1 ;; *) echo installed ;; esac')
        program("bin/id", "echo 0")
        for name in ("awk", "env", "grep"):
            Path("bin", name).symlink_to(shutil.which(name))
        return lambda purpose: run(SCRIPTS / "install-packages", purpose,
                                   env={"PATH": tmp_path / "bin"})

    def test_says_what_it_installs(self, install):
        program("bin/apt-get", 'echo "$*" >>calls')
        result = install("build")
        assert (result.status, result.stderr) == (0, "Installing with apt-get: gcc make\n")
        assert Path("calls").read_text().endswith(" --no-remove gcc make\n")

    def test_is_quiet_when_nothing_is_missing(self, install):
        program("bin/apt-get", "exit 1")
        result = install("lint")
        assert (result.status, result.stderr) == (0, "")

    def test_names_the_packages_without_apt(self, install):
        assert install("build").stderr.endswith("Debian calls: gcc make\n")

    def test_gives_the_command_to_a_user_without_sudo(self, install):
        program("bin/apt-get", "exit 0")
        program("bin/id", "echo 1000")
        result = install("build")
        assert result.status == 1 and "apt-get install gcc make" in result.stderr


class TestOneProgram:
    def test_holds_every_tool(self):
        assert sorted(run(BUILD / "testpipe", "--list").text.split()) == TOOLS

    @pytest.mark.parametrize("tool", TOOLS)
    def test_runs_the_tool_that_its_name_or_first_argument_names(self, tmp_path, tool):
        Path(tool).symlink_to(BUILD / "testpipe")
        expected = run(tool, "--help").text
        assert run(tmp_path / tool, "--help").text == expected
        assert run(BUILD / "testpipe", tool, "--help").text == expected

    @pytest.mark.parametrize("arguments", [[], ["merge"]])
    def test_lists_the_tools_on_wrong_usage(self, arguments):
        result = run(BUILD / "testpipe", *arguments)
        assert (result.status, result.stdout) == (2, b"") and "  merge-junit\n" in result.stderr


class TestReleaseTag:
    @staticmethod
    def git(*arguments):
        return subprocess.check_output(["git", *arguments], text=True,
                                       env={"PATH": os.environ["PATH"]}).strip()

    @staticmethod
    def build(content):
        program("dist/tree/testpipe", content)
        for arch in ("x86_64", "aarch64"):
            archive = f"testpipe-1.2.3-linux-{arch}.tar.gz"
            shell(f"tar -czf {archive} tree && sha256sum {archive} >{archive}.sha256", cwd="dist",
                  check=True)

    @pytest.fixture(autouse=True)
    def checkout(self):
        need("git")
        write("common/base/version.h", '#define TESTPIPE_VERSION "1.2.3"\n')
        write(".gitignore", "/dist/\n/remote/\n")
        shell("git init -q -b main . && git init -q --bare remote && git add . && "
              "git -c user.name=test -c user.email=test@example.com commit -qm source", check=True)
        self.build("first")

    def test_carries_the_programs_and_no_branch_does(self):
        assert run(SCRIPTS / "release/dist-tag", "remote").text == "v1.2.3\n"
        assert self.git("-C", "remote", "for-each-ref", "--format=%(refname)").split() == [
            "refs/tags/v1", "refs/tags/v1.2.3"]
        assert self.git("-C", "remote", "ls-tree", "v1", "dist/aarch64/testpipe")[:6] == "100755"
        assert self.git("-C", "remote", "rev-parse", "v1^") == self.git("rev-parse", "main")
        assert self.git("status", "--porcelain") == ""

    def test_is_never_replaced(self):
        run(SCRIPTS / "release/dist-tag", "remote", check=True)
        self.build("second")
        assert run(SCRIPTS / "release/dist-tag", "remote").status != 0
        assert self.git("-C", "remote", "show", "v1:dist/x86_64/testpipe").endswith("first")

    def test_is_refused_for_a_wrong_checksum(self):
        write("dist/testpipe-1.2.3-linux-aarch64.tar.gz.sha256",
              f"{0:064}  testpipe-1.2.3-linux-aarch64.tar.gz\n")
        assert run(SCRIPTS / "release/dist-tag", "remote").status != 0
        assert self.git("-C", "remote", "tag") == ""
