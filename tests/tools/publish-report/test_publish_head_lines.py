"""A pull request's reports count lines in its merge; links and annotations land in its head.

Every line of these repositories has a text of its own, so git can say where a link has landed.
"""

import random
from pathlib import Path
from urllib.parse import unquote

import pytest

import github_openapi
from github_commits_standin import changed_file, git, serve_commits
from github_reports_standin import DENIED, GitHubWithReports
from harness import write
from publishing import commands, judged, links, publish, rendered, verdict_of
from standin import Reply

OWN = {"id": 1, "full_name": "octo/widgets"}
ODD = 'ü "q".py'
NOTE = "annotations may be some lines off"
# Comparisons that do not tell all.
FILES = {
    "picture": [changed_file("a.png", "modified")],
    "no-patch": [changed_file("a.py", "modified")],
    "cut-list": [changed_file(f"{n}.c", "added") for n in range(300)],
    "garbled": [changed_file("a.py", "modified", "@@ -1,9 +1,9 @@\n+x")],
}


def numbered(word, count):
    return [f"{word} {number}" for number in range(1, count + 1)]


class PullRequest:
    """The base branch and the head each change the same files, and are merged as GitHub does."""

    def __init__(self, folder):
        self.folder = folder
        git(folder, "init", "-q", "-b", "main")
        start = {name: numbered(name, 40)
                 for name in ("a.py", "old.py", "moved.py", "same.py", ODD)}
        self.commit(start | {"gone.py": ["gone"], "random.py": numbered("random", 120)})
        git(folder, "checkout", "-q", "-b", "fix")
        a = start["a.py"]
        self.head = self.commit({"a.py": a[:30] + numbered("mine", 3) + a[30:]})
        git(folder, "checkout", "-q", "main")
        git(folder, "mv", "old.py", "new.py")
        git(folder, "mv", "moved.py", "there.py")
        git(folder, "rm", "gone.py")
        choose = random.Random(1).choice
        self.commit({
            "a.py": numbered("import", 5) + a[:9] + ["rewritten"] + a[10:15] + a[17:],
            "new.py": ["top"] + start["old.py"], ODD: start[ODD][4:], "added.py": ["theirs"],
            "random.py": [line for old in numbered("random", 120)
                          for line in choose([[old], [old], [], [old + "!"], [old, old + "+"]])]})
        git(folder, "merge", "-q", "--no-ff", "fix", "-m", "Merge")
        self.merge = git(folder, "rev-parse", "HEAD").strip()
        self.texts = {}

    def commit(self, files):
        for name, lines in files.items():
            write(self.folder / name, "\n".join(lines) + "\n")
        git(self.folder, "add", ".")
        git(self.folder, "commit", "-qm", "Change")
        return git(self.folder, "rev-parse", "HEAD").strip()

    def lines(self, commit, path):
        if (commit, path) not in self.texts:
            self.texts[commit, path] = git(self.folder, "show", f"{commit}:{path}").splitlines()
        return self.texts[commit, path]

    def check_out(self, depth, branch="main"):
        git(".", "clone", "-q", f"--depth={depth}", "-b", branch, self.folder.as_uri(), "checkout")

    def failure_at(self, path, text):
        return verdict_of(text, file=path, line=self.lines(self.merge, path).index(text) + 1)

    def text_at(self, url):
        """The commit of a link, and the lines that it shows."""
        address, _, anchor = url.partition("#L")
        commit, path = address.removeprefix("https://github.com/octo/widgets/blob/").split("/", 1)
        numbers = [int(each) for each in anchor.split("-L")]
        return commit, "\n".join(self.lines(commit, unquote(path))[numbers[0] - 1:numbers[-1]])


@pytest.fixture(scope="module")
def pull(tmp_path_factory):
    return PullRequest(tmp_path_factory.mktemp("origin"))


@pytest.fixture
def github(pull):
    with GitHubWithReports() as server:
        server.edit_files = lambda files: files
        serve_commits(server, pull.folder, lambda files: server.edit_files(files))
        yield server


def report(github, pull, records, *args, event="pull_request", **env):
    payload = {"pull_request": {"number": 7, "base": {"repo": OWN},
                                "head": {"sha": pull.head, "ref": "fix", "repo": OWN}},
               **({"workflow_run": {"id": 5, "head_sha": pull.head, "repository": OWN}}
                  if event == "workflow_run" else {})}
    result = publish(judged(*records), *args, env={
        **github.event(event, payload), "GITHUB_SHA": pull.merge,
        "GITHUB_WORKSPACE": Path("checkout").resolve(), **env})
    assert result.status == 0, result
    return result


def annotated(result):
    return {each.properties["title"]: (each.properties.get("file"), each.properties.get("line"))
            for each in commands(result.text)}


@pytest.fixture(params=[2, 1, 0], ids=["fetch-depth-2", "shallow", "no-checkout"])
def depth(request, pull):
    if request.param:
        pull.check_out(request.param)
    return request.param


def test_links_and_annotations_land_on_the_same_text_in_the_head(github, pull, depth):
    places = [("a.py", "a.py 1"), ("a.py", "a.py 15"), ("a.py", "a.py 18"), ("a.py", "mine 2"),
              ("new.py", "old.py 7"), ("there.py", "moved.py 3"), ("same.py", "same.py 9"),
              (ODD, ODD + " 5")]
    result = report(github, pull, [pull.failure_at(*place) for place in places])
    shown, linked = annotated(result), links(rendered())
    for _, text in places:
        path, line = shown[text]
        assert pull.lines(pull.head, path)[int(line) - 1] == text
        assert pull.text_at(linked[text]) == (pull.head, text)
    assert len(github.seen("/compare/")) == (depth < 2) and result.stderr == ""


def test_a_check_run_places_every_line_that_the_head_has(github, pull, depth):
    head = pull.lines(pull.head, "random.py")
    kept = [text for text in pull.lines(pull.merge, "random.py") if text in head]
    report(github, pull, [pull.failure_at("random.py", text) for text in kept], "--check", "Tests")
    (check,) = github.checks
    assert check["head_sha"] == pull.head and len(kept) > 50
    assert {each["title"]: head[each["start_line"] - 1]
            for each in check["output"]["annotations"]} == {text: text for text in kept}


def test_lines_that_only_the_base_branch_has_link_to_the_merge(github, pull, depth):
    places = [("a.py", "rewritten"), ("a.py", "import 2"), ("added.py", "theirs")]
    result = report(github, pull, [pull.failure_at(*place) for place in places])
    assert annotated(result) == {"rewritten": ("a.py", "10"), "import 2": ("a.py", None),
                                 "theirs": (None, None)}
    assert "At added.py:1 of the merge, which comes from the base branch." in result.text
    linked = links(rendered())
    assert [pull.text_at(linked[text]) for _, text in places] == [
        (pull.merge, text) for _, text in places]


def test_untested_ranges_move_too(github, pull):
    result = report(github, pull, [
        {"type": "coverage", "path": "a.py", "lines": 9, "covered": 6, "diff_lines": 3,
         "diff_covered": 0, "diff_missing": "34-36"},
        {"type": "coverage-summary", "files": 1, "lines": 9, "covered": 6, "diff_lines": 3,
         "diff_covered": 0}])
    (notice,) = commands(result.text)
    assert (notice.properties["line"], notice.properties["endLine"]) == ("31", "33")
    assert pull.text_at(links(rendered())["34-36"]) == (pull.head, "mine 1\nmine 2\nmine 3")


def test_the_page_links_to_the_merge(github, pull):
    report(github, pull, [pull.failure_at("a.py", "mine 2")], "--html", "page.html")
    assert f"/blob/{pull.merge}/" in Path("page.html").read_text().replace("\\/", "/")


def test_a_changed_picture_costs_no_other_file_its_place(github, pull):
    github.edit_files = lambda files: FILES["picture"]
    result = report(github, pull, [pull.failure_at("same.py", "same.py 9")])
    assert pull.text_at(links(rendered())["same.py 9"]) == (pull.head, "same.py 9")
    assert result.stderr == ""


@pytest.mark.parametrize("trouble",
                         ["no-token", "denied", "down", "no-patch", "cut-list", "garbled"])
def test_without_the_changes_links_go_to_the_merge_and_the_run_stays_green(github, pull, trouble):
    pull.check_out(1)
    if trouble in ("denied", "down"):
        github.fail("/compare/", DENIED if trouble == "denied" else Reply(502))
    github.edit_files = lambda files: FILES.get(trouble, files)
    result = report(github, pull, [pull.failure_at("a.py", "mine 2")],
                    **({"GITHUB_TOKEN": ""} if trouble == "no-token" else {}))
    assert NOTE in result.stderr and annotated(result) == {"mine 2": ("a.py", "35")}
    assert pull.text_at(links(rendered())["mine 2"]) == (pull.merge, "mine 2")
    assert len(github.seen("/compare/")) == (trouble != "no-token")


@pytest.mark.slow
def test_each_comparison_is_as_github_describes_it(github, pull):
    for name in ("real", *FILES):
        github.edit_files = lambda files: FILES.get(name, files)
        report(github, pull, [pull.failure_at("a.py", "mine 2")])
    assert len(github.exchanges) == 1 + len(FILES) and github_openapi.departures(github) == []


@pytest.mark.parametrize("how", ["checkout", "option", "pull_request_target", "workflow_run"])
def test_nothing_moves_if_the_head_was_tested(github, pull, how):
    pull.check_out(1, "fix" if how == "checkout" else "main")
    result = report(github, pull, [verdict_of("mine 2", file="a.py", line=32)],
                    *(["--tested-commit", pull.head[:9]] if how == "option" else []),
                    event=how if "_" in how else "pull_request")
    assert annotated(result) == {"mine 2": ("a.py", "32")} and not github.seen("/compare/")
    assert pull.text_at(links(rendered())["mine 2"]) == (pull.head, "mine 2")


def test_under_workflow_run_the_merge_can_be_named(github, pull):
    result = report(github, pull, [pull.failure_at("a.py", "mine 2")],
                    "--tested-commit", pull.merge, event="workflow_run")
    assert annotated(result) == {"mine 2": ("a.py", "32")}


def test_a_run_with_nothing_to_place_asks_nothing(github, pull):
    result = report(github, pull, [verdict_of("fine", "passed", file="a.py", line=1)])
    assert not github.seen("/compare/") and result.stderr == ""


def test_the_tested_commit_is_a_hash():
    result = publish(judged(), "--tested-commit", "main")
    assert result.status == 2 and "give the commit's hash" in result.stderr
