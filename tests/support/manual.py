"""What the tools' --help and their reference pages say."""

import re
from typing import NamedTuple

from harness import ROOT, run

TOOLS = sorted(source.stem for source in (ROOT / "cmd").glob("*.c"))
BUILT_IN = ("--help", "--version")


class Option(NamedTuple):
    name: str
    value: str
    repeats: str
    help: str


def options(tool):
    """The tool's options by name, as its parser knows them."""
    rows = [Option(*line.split("\t")) for line in run(tool, "--help=table").text.splitlines()]
    return {row.name: row for row in rows}


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


def section(text, title):
    """The text under a second-level heading, its subsections included."""
    found = re.search(rf"^## {title}\n(.*?)(?=^## |\Z)", text, re.M | re.S)
    assert found, f"there is no section {title}"
    return found[1]


def first_cells(text):
    """The code spans in the first cell of each table row."""
    cells = re.findall(r"^\| ((?:\\\||[^|\n])*)\|", text, re.M)
    return [span.replace("\\|", "|") for cell in cells for span in re.findall("`(.*?)`", cell)]


def fences(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.M | re.S)
