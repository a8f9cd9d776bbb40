"""The docs tell the truth: their examples run, and they name the options that the tools have."""

import re
import shutil

import pytest

import manual
from harness import ROOT, shell, write
from manual import BUILT_IN, TOOLS

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.md")])
SEPARATOR = "\x1e"


def page_name(path):
    return str(path.relative_to(ROOT))


def examples(text):
    """Each command of the console fences, with the output that is shown for it."""
    command = r"^\$ ((?:.*(?:\\|\||&&)\n)*.*)\n"
    for fence in manual.fences(text, "console"):
        before, *parts = re.split(command, fence, flags=re.M)
        assert not before, "a console fence starts with a command"
        yield from zip(parts[::2], parts[1::2])


def shows(expected, output):
    """A line "..." stands for any lines. Blanks at the end of a line or the output do not count."""
    pattern = "".join(r"(?:.*\n)*" if line.strip() == "..." else re.escape(line.rstrip()) + r" *\n"
                      for line in expected.rstrip().splitlines())
    return re.fullmatch(pattern, output.rstrip() + "\n" if output.strip() else "")


def wrong_examples(text):
    """Runs a page's commands in one shell, and gives those whose output is not what it shows."""
    shown = list(examples(text))
    # Each command sees the status of the one before it.
    between = f"\nstatus=$?; printf '{SEPARATOR}'; (exit $status)\n"
    write("../page.sh", "exec 2>&1\n" + "".join(command + between for command, _ in shown))
    outputs = shell("sh ../page.sh").text.split(SEPARATOR)[:-1]
    assert len(outputs) == len(shown), "the shell stopped early"
    return [f"$ {command}\n{output}" for (command, expected), output in zip(shown, outputs)
            if not shows(expected, output)]


@pytest.fixture
def beside_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "work/examples")
    monkeypatch.chdir(tmp_path / "work")


@pytest.mark.parametrize("page", [page for page in PAGES if "```console" in page.read_text()],
                         ids=page_name)
def test_examples_print_what_the_page_shows(page, beside_examples):
    wrong = wrong_examples(page.read_text())
    assert not wrong, "\n".join(wrong)


def test_a_wrong_example_is_noticed(beside_examples):
    page = "```console\n$ seq 4\n1\n...\n4\n$ false\n$ echo $? |\n  cat\n1\n$ seq 2\n1\n```\n"
    assert wrong_examples(page) == ["$ seq 2\n1\n2\n"]


@pytest.mark.parametrize("tool", TOOLS)
def test_a_page_lists_exactly_the_options_of_its_tool(tool):
    listed = manual.first_cells(manual.section(manual.page(tool), "Options"))
    actual = [f"{option.name} {option.value}".strip() for option in manual.options(tool).values()
              if option.name not in BUILT_IN]
    assert sorted(cell.removesuffix("...") for cell in listed) == sorted(actual)


@pytest.mark.parametrize("tool", TOOLS)
def test_a_page_has_the_usual_parts(tool):
    text = manual.page(tool)
    assert text.startswith(f"# {tool}\n\n")
    assert tool in manual.section(text, "Usage")
    assert "```" in manual.section(text, "Examples")
    assert "0" in manual.section(text, "Exit status")


def test_every_command_in_the_docs_and_workflows_uses_real_options():
    known = {tool: manual.options(tool) for tool in TOOLS}
    # A command ends where its line, its code span or its own words end.
    command = re.compile(rf"(?<![\w/.-])({'|'.join(TOOLS)}) ((?:\\\n|(?!-- )[^|;`\n])*)")
    unknown = []
    for path in [*PAGES, *ROOT.glob("examples/workflows/*.yml")]:
        text = path.read_text()
        if path.suffix == ".md":
            text = "\n".join(re.findall(r"^```.*?^```|`[^`\n]*`", text, re.M | re.S))
        unknown += [f"{page_name(path)}: {tool} {name}" for tool, words in command.findall(text)
                    for name in re.findall(r"(?<!\S)--[a-z][a-z0-9-]*", words)
                    if name not in known[tool]]
    assert not unknown


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_to_files(page):
    prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text(), flags=re.M | re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_to_headings(page):
    def anchors(path):
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
                for title in re.findall(r"^#+ (.*)", path.read_text(), re.M)}

    links = re.findall(r"\]\(([\w./-]*)#([^)]+)\)", page.read_text())
    assert [f"{path}#{anchor}" for path, anchor in links
            if anchor not in anchors(page.parent / path if path else page)] == []
