"""docs/problems.md has a remedy for each kind of problem that the source can raise."""

import re

import manual
from harness import ROOT

# A kind is the first string of a call that raises a problem, or a value given to a "kind".
NAME = r'"([a-z]+(?:-[a-z]+)*)"'
RAISED = rf'\b(?:stage_error|stage_warn|complain\w*|blame|(?:add|past)_problem)\([^";]*{NAME}'
ASSIGNED = r'(?:kind =(?: text_or\(\S+,)?|problem_kind,|#define \w+_MISMATCH) ([^;,\n]*)'
WRITTEN = rf'"type":"problem".*"kind":{NAME}'


def kinds_in(text):
    assigned = [kind for value in re.findall(ASSIGNED, text) for kind in re.findall(NAME, value)]
    return {*re.findall(RAISED, text), *assigned, *re.findall(WRITTEN, text)}


def rows():
    return [line.strip("| ").split(" | ") for line in manual.page("problems").splitlines()
            if line.startswith("| `")]


def test_the_page_lists_exactly_the_kinds_in_the_source():
    sources = [path for pattern in ("cmd/*.c", "common/**/*.[ch]", "scripts/action/*")
               for path in ROOT.glob(pattern)]
    raised = {kind for path in sources for kind in kinds_in(path.read_text())}
    assert sorted(manual.first_cells(manual.page("problems"))) == sorted(raised)


def test_each_kind_has_a_remedy():
    assert rows() and [row[0] for row in rows() if not row[-1].endswith(".")] == []
