"""make install, and the man pages and completions that it installs."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

import manual
from harness import BUILD, ROOT, Result, need, shell, write
from manual import TOOLS


def make(*arguments):
    """Runs make on the build under test; `all` counts as made, so nothing is compiled."""
    subprocess.run(["make", "--silent", "-C", ROOT, "--old-file=all", f"BUILD={BUILD}", *arguments],
                   env={"PATH": os.environ["PATH"]}, check=True, umask=0o077)


def files_under(folder):
    return {str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install") / "a prefix"
    make("install", f"PREFIX={folder}")
    return folder


def test_the_installed_pipeline_runs(prefix):
    shutil.copytree(ROOT / "examples/run", "run")
    result = shell("unzip-reports run | merge-junit | flaky-tally",
                   env={"PATH": f"{prefix}/bin:/usr/bin:/bin"})
    summary = result.one("summary")
    assert result.status == 0
    assert [summary[count] for count in ("passed", "failed", "flaky", "skipped")] == [9, 1, 2, 2]


def test_each_tool_comes_with_its_manual_and_completions(prefix):
    places = ("bin/{}", "share/man/man1/{}.1", "share/bash-completion/completions/{}",
              "share/zsh/site-functions/_{}", "share/fish/vendor_completions.d/{}.fish")
    expected = {place.format(tool) for place in places for tool in TOOLS}
    expected |= {"bin/check-disabled-tests", "share/testpipe/pytest_testpipe.py",
                 "share/testpipe/records.schema.json", "share/doc/testpipe/LICENSE"}
    assert expected - files_under(prefix) == set()


def test_everyone_can_use_what_was_installed_under_a_strict_umask(prefix):
    for path in prefix.rglob("*"):
        runs = path.is_dir() or path.parent == prefix / "bin"
        assert path.stat().st_mode & 0o777 == (0o755 if runs else 0o644), path


def test_uninstall_takes_away_only_what_was_staged(tmp_path, prefix):
    places = (f"DESTDIR={tmp_path}", "PREFIX=/opt/tools")
    write("opt/tools/bin/another", "")
    make("install", *places)
    assert files_under("opt/tools") == files_under(prefix) | {"bin/another"}
    make("uninstall", *places)
    assert files_under(".") == {"opt/tools/bin/another"}


def typeset(source):
    done = subprocess.run([need("groff"), "-k", "-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=200n"],
                          input=source, capture_output=True, check=True)
    assert done.stderr == b""
    return done.stdout.decode()


@pytest.mark.parametrize("tool", TOOLS)
def test_a_man_page_names_every_option(prefix, tool):
    text = typeset((prefix / f"share/man/man1/{tool}.1").read_bytes())
    assert re.search(rf"^NAME\n +{tool} - \w", text, re.M)
    assert {"SYNOPSIS", "OPTIONS", "EXIT STATUS"} <= set(text.splitlines())
    for name in manual.options(tool).keys() - manual.BUILT_IN:
        assert re.search(rf"^ +{name}\b", text, re.M), name


@pytest.mark.parametrize("markdown, text", [
    ("`a\\b` and **bold `code`**", "a\\b and bold code"),
    (".starts with a dot,\n'goes on", ".starts with a dot, 'goes on"),
    ("see [the records](records.md#case)", "see the records (records.md)"),
    ("- one\n  item\n- two", "• one item • two"),
    ("| Option | Use |\n|---|---|\n| `--to a\\|b` | Which. |", "--to a|b Which."),
    ("| A | B | C |\n|---|---|---|\n| x | 1 | 2 |", "x B: 1 C: 2"),
    ("```sh\n.env | grep '\\n' **x**\n```", ".env | grep '\\n' **x**"),
])
def test_markdown_is_typeset(markdown, text):
    write("page.md", f"# tool\n\nDoes it.\n\n## Part\n\n{markdown}\n")
    source = shell(f"awk -v version=1 -f {shlex.quote(str(ROOT))}/mk/manual.awk page.md").stdout
    assert f"PART {text} SEE ALSO" in " ".join(typeset(source).split())


def complete_in_bash(prefix, words):
    script = """source "$0"; compopt() { :; }; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                "_${1//-/_}"; printf '%s\\n' "${COMPREPLY[@]}" """
    return ["bash", "-c", script, prefix / "share/bash-completion/completions" / words[0], *words]


def complete_in_fish(prefix, words):
    return [need("fish"), "--no-config", "-c", "source $argv[1]; complete -C $argv[2]",
            prefix / f"share/fish/vendor_completions.d/{words[0]}.fish", " ".join(words)]


def complete_in_zsh(prefix, words):
    """zsh completes only at a terminal, so this types the line and a tab into one."""
    write("setup.zsh", f"""fpath=({shlex.quote(str(prefix))}/share/zsh/site-functions $fpath)
        autoload compinit; compinit -u -D
        compadd() {{
            local -a found
            [[ " $* " == *' -'[OAD]' '* ]] && {{ builtin compadd "$@"; return }}
            builtin compadd -O found "$@"; print -rl -- $found >>found
        }}
        comppostfuncs=(exit)""")
    script = """zmodload zsh/zpty; zpty shell zsh -f -i
                zpty -w shell 'source setup.zsh'; zpty -w -n shell "$0"$'\\t'
                while zpty -r shell line; do :; done; cat found"""
    return [need("zsh"), "-f", "-c", script, " ".join(words)]


@pytest.mark.parametrize("command", [complete_in_bash, complete_in_fish, complete_in_zsh])
@pytest.mark.parametrize("words, offered", [
    (["flaky-tally", "--fail-o"], {"--fail-on"}),
    (["merge-junit", "--format", ""], {"json", "text"}),
])
def test_completions_offer_options_and_their_words(prefix, command, words, offered):
    result = Result(subprocess.run(command(prefix, words), capture_output=True, timeout=120))
    assert {line.split("\t")[0] for line in result.text.splitlines() if line} == offered, result


@pytest.mark.parametrize("name, folder", [("bash", "bash-completion"), ("zsh", "zsh"),
                                          ("fish", "fish")])
def test_every_completion_file_parses(prefix, name, folder):
    for file in files_under(prefix / "share" / folder):
        subprocess.run([need(name), "-n", prefix / "share" / folder / file], check=True)
