"""Adds issues to the stand-in for GitHub."""

from github_reports_standin import DENIED, GitHubWithReports
from github_standin import FIRST_START, timestamp
from standin import Reply

MAX_TITLE, MAX_BODY = 256, 65536
INVALID = Reply(422, {"message": "Validation Failed"})


class GitHubWithIssues(GitHubWithReports):
    """now is its clock. permission is the token's for issues: write, read or none."""

    def __init__(self):
        super().__init__()
        self.issues, self.now = [], FIRST_START
        self.permission, self.has_push_access = "write", True
        self.route("GET", f"/repos/{self.repo}/issues", self._issues)
        self.route("POST", f"/repos/{self.repo}/issues", self._create_issue)
        self.route("PATCH", rf"/repos/{self.repo}/issues/(\d+)", self._edit_issue)

    def add_issue(self, title, body, user, labels=(), **more):
        number = len(self.issues) + 1
        url = f"{self.repo_url}/issues/{number}"
        self.issues.append({
            "id": next(self.ids), "node_id": f"I_{number}", "number": number, "title": title,
            "body": body, "user": user, "labels": list(labels), "state": "open",
            "state_reason": None, "closed_at": None, "created_at": timestamp(self.now),
            "updated_at": timestamp(self.now), "assignee": None, "milestone": None,
            "locked": False, "comments": 0, "url": url, "repository_url": self.repo_url,
            "html_url": f"https://github.com/{self.repo}/issues/{number}",
            **{f"{name}_url": f"{url}/{name}" for name in ("labels", "comments", "events")},
            **more})
        return self.issues[-1]

    def set_state(self, issue, state, reason):
        if state != issue["state"]:
            issue.update(state=state, state_reason=reason,
                         closed_at=timestamp(self.now) if state == "closed" else None)

    def writes(self):
        return [each for each in self.requests if each.method != "GET"]

    def _issues(self, request):
        if self.permission == "none":
            return DENIED
        query = request.query
        found = [dict(each) for each in self.issues
                 if query.get("state", "open") in ("all", each["state"])
                 and query.get("creator") in (None, each["user"]["login"])
                 and query.get("labels") in (None, *each["labels"])]
        return self.page(request, found if query.get("direction") == "asc" else found[::-1])

    def _refusal(self, fields):
        if self.permission != "write":
            return DENIED
        title, body = fields.get("title", ""), fields.get("body", "")
        return INVALID if len(title) > MAX_TITLE or len(body) > MAX_BODY else None

    def _create_issue(self, request):
        fields = request.json
        return self._refusal(fields) or Reply(201, dict(self.add_issue(
            fields["title"], fields["body"], self.user,
            fields["labels"] if self.has_push_access else ())))

    def _edit_issue(self, request, number):
        issue, fields = self.issues[int(number) - 1], request.json
        if refusal := self._refusal(fields):
            return refusal
        issue.update({name: fields[name] for name in ("title", "body", "labels") if name in fields})
        self.set_state(issue, fields.get("state", issue["state"]), fields.get("state_reason"))
        return Reply(200, dict(issue))
