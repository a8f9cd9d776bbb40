"""Adds a real git repository's commits and comparisons to a stand-in for GitHub.

    origin = Repository("server/octo/widgets")
    base = origin.commit({"a.c": "..."})
    head, merge = origin.pull_request(base, {"a.c": "..."})
    serve_commits(github, origin.folder)

git itself reaches the repository where GITHUB_SERVER_URL is origin.server_url.
"""

import subprocess
from pathlib import Path

from harness import environment, need, write
from standin import Reply

MAX_FILES = 300
MAX_PATCH_BYTES = 20000  # GitHub does not say what its own limit is.
STATUSES = {"A": "added", "D": "removed", "M": "modified", "R": "renamed"}


def git(folder, *args, env=None):
    return subprocess.run([need("git"), "-C", folder, "-c", "user.name=t", "-c", "user.email=t@t",
                           *args], check=True, capture_output=True, encoding="utf-8",
                          env=environment({"GIT_CONFIG_GLOBAL": "/dev/null", **(env or {})})).stdout


class Repository:
    def __init__(self, folder="server/octo/widgets"):
        self.folder = Path(folder).resolve()
        self.server_url = self.folder.parents[1].as_uri()
        self.folder.mkdir(parents=True, exist_ok=True)
        git(self.folder, "init", "-q", "-b", "main")
        git(self.folder, "config", "uploadpack.allowFilter", "true")

    def tip(self, name="HEAD"):
        return git(self.folder, "rev-parse", name).strip()

    def commit(self, files, date="2025-12-01T00:00:00Z"):
        """A text of None deletes the file."""
        for name, text in files.items():
            if text is None:
                (self.folder / name).unlink()
            else:
                write(self.folder / name, text)
        git(self.folder, "add", ".")
        git(self.folder, "commit", "-q", "--allow-empty", "-m", "Change",
            env={"GIT_COMMITTER_DATE": date})
        return self.tip()

    def pull_request(self, start, files):
        """Gives the head, made on start, and its merge into main, which is the branch `merge`."""
        git(self.folder, "checkout", "-q", "-B", "topic", start)
        head = self.commit(files)
        git(self.folder, "checkout", "-q", "-B", "merge", "main")
        git(self.folder, "merge", "-q", "--no-ff", "topic", "-m", "Merge")
        git(self.folder, "checkout", "-q", "main")
        return head, self.tip("merge")

    def check_out(self, folder, depth=1, branch="merge"):
        git(".", "clone", "-q", f"--depth={depth}", "-b", branch, self.folder.as_uri(), folder)


def _commits(github, folder, *selection):
    def link(sha):
        return {"sha": sha, "url": f"{github.repo_url}/commits/{sha}"}

    found = []
    for line in git(folder, "log", "--format=%H %cI %T %P", *selection, "--").splitlines():
        sha, date, tree, *parents = line.split()
        person, url = {"name": "t", "email": "t@t", "date": date}, link(sha)["url"]
        found.append({**link(sha), "node_id": f"C_{sha}", "html_url": url, "comments_url": url,
                      "author": None, "committer": None, "parents": list(map(link, parents)),
                      "commit": {"author": person, "committer": person, "comment_count": 0,
                                 "message": "Change", "tree": link(tree), "url": url}})
    return found


def changed_file(name, status, patch="", blob="b" * 40):
    added, removed = patch.count("\n+"), patch.count("\n-")
    return {"filename": name, "status": status, "sha": blob,
            "additions": added, "deletions": removed, "changes": added + removed,
            **dict.fromkeys(("blob_url", "raw_url", "contents_url"), "https://x.invalid"),
            **({"patch": patch} if 0 < len(patch) <= MAX_PATCH_BYTES else {})}


def changed_files(folder, old, new):
    """The files of GitHub's comparison."""
    words = iter(git(folder, "diff", "-z", "--raw", "--no-abbrev", f"{old}...{new}").split("\0"))
    sections = git(folder, "diff", f"{old}...{new}").split("\ndiff --git ")
    files = []
    for section in sections if sections[0] else []:
        *_, blob, status = next(words).split()
        names = [next(words) for _ in range(1 + (status[0] == "R"))]
        patch = section[section.index("\n@@") + 1:].removesuffix("\n") if "\n@@" in section else ""
        files.append({**changed_file(names[-1], STATUSES[status[0]], patch, blob),
                      **({"previous_filename": names[0]} if status[0] == "R" else {})})
    return files[:MAX_FILES]


def serve_commits(github, folder, edit_files=lambda files: files):
    def commits(request):
        until = [f"--until={request.query['until']}"] if "until" in request.query else []
        return Reply(200, _commits(github, folder, f"-{request.query['per_page']}", *until,
                                   request.query["sha"]))

    def compare(request, old, new):
        behind, ahead = map(int, git(folder, "rev-list", "--left-right", "--count",
                                     f"{old}...{new}").split())
        parted = git(folder, "merge-base", old, new).strip()
        return Reply(200, {
            **dict.fromkeys(("url", "html_url", "permalink_url", "diff_url", "patch_url"),
                            github.url + request.path),
            "base_commit": _commits(github, folder, "-1", old)[0],
            "merge_base_commit": _commits(github, folder, "-1", parted)[0],
            "status": [["identical", "ahead"], ["behind", "diverged"]][behind > 0][ahead > 0],
            "ahead_by": ahead, "behind_by": behind, "total_commits": ahead,
            "commits": _commits(github, folder, f"{old}..{new}")[-1:],
            "files": edit_files(changed_files(folder, old, new))})

    github.route("GET", f"/repos/{github.repo}/commits", commits)
    github.route("GET", rf"/repos/{github.repo}/compare/(\w+)\.\.\.(\w+)", compare)


def pull_request_event(run, base):
    """The payload of a pull_request event for a run; base is the commit that it names."""
    own = run.fields["repository"]
    return {"repository": {**own, "default_branch": "main"}, "number": 7, "pull_request": {
        "number": 7, "base": {"ref": "main", "sha": base, "repo": own},
        "head": {"sha": run.fields["head_sha"], "ref": run.fields["head_branch"],
                 "repo": run.fields["head_repository"]}}}
