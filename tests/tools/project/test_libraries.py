"""The oldest libraries that work: what make checks, what the docs say and what is tested."""

import os
import re
import subprocess

import pytest

from harness import ROOT, need, run, write

# The name of each in pkg-config, and in docs/install.md.
NAMES = {"libcurl": "libcurl", "libarchive": "libarchive", "libxml-2.0": "libxml2",
         "jansson": "jansson", "sqlite3": "SQLite", "libcrypto": "OpenSSL", "zlib": "zlib"}


def stated():
    table = dict(re.findall(r"^\| (\w+) \| ([\d.]+) \|", (ROOT / "docs/install.md").read_text(),
                            re.MULTILINE))
    return {package: table[name] for package, name in NAMES.items()}


def check_packages(versions):
    for package, version in versions.items():
        write(f"pc/{package}.pc", f"Name: {package}\nDescription: -\nVersion: {version}\n")
    need("pkg-config")
    return subprocess.run([need("make"), "-C", ROOT, "BUILD=" + os.path.abspath("b"), "packages"],
                          env={"PATH": os.environ["PATH"],
                               "PKG_CONFIG_LIBDIR": os.path.abspath("pc")},
                          capture_output=True, text=True)


def test_make_takes_the_versions_that_the_docs_state():
    assert check_packages(stated()).returncode == 0


@pytest.mark.parametrize("package", NAMES)
def test_make_names_a_library_that_is_older(package):
    numbers = [int(each) for each in re.sub(r"(\.0)+$", "", stated()[package]).split(".")]
    older = ".".join(map(str, [*numbers[:-1], numbers[-1] - 1, 99]))
    result = check_packages({**stated(), package: older})
    assert result.returncode != 0 and f"{package} >= {stated()[package]}" in result.stderr


def test_the_stated_versions_are_the_tested_ones():
    pins = run(ROOT / "scripts/install-packages", "--list", "oldest").text.split()
    assert dict(pin.split("=") for pin in pins) == {
        NAMES[package].lower(): version for package, version in stated().items()
        if package != "jansson"}
