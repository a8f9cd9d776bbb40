"""Adds pull requests, comments and check runs to the stand-in for GitHub, with their limits."""

import json

from github_standin import FIRST_START, GitHub, timestamp
from harness import write
from standin import Reply

ACTIONS_BOT = {"login": "github-actions[bot]", "type": "Bot"}
DENIED = Reply(403, {"message": "Resource not accessible by integration"})
MAX_TEXT_BYTES = 65535


def valid_annotation(each):
    return (each["path"] and each["message"] and len(each["title"]) <= 255
            and 1 <= each["start_line"] <= each["end_line"] < 2**31
            and each["annotation_level"] in ("notice", "warning", "failure"))


def valid_output(output):
    return (output["title"] and 0 < len(output["summary"].encode()) <= MAX_TEXT_BYTES
            and len(output["annotations"]) <= 50
            and all(map(valid_annotation, output["annotations"])))


class GitHubWithReports(GitHub):
    """user is whom the token belongs to. Like a maintainer's, it may edit anyone's comment."""

    def __init__(self):
        super().__init__()
        self.user = ACTIONS_BOT
        self.pulls, self.comments, self.checks = [], [], []
        repo = f"/repos/{self.repo}"
        self.route("GET", "/user", self._user)
        self.route("GET", repo + "/pulls", self._pulls)
        self.route("GET", repo + r"/issues/(\d+)/comments", self._comments)
        self.route("POST", repo + r"/issues/(\d+)/comments", self._post_comment)
        self.route("PATCH", repo + r"/issues/comments/(\d+)", self._edit_comment)
        self.route("POST", repo + "/check-runs", self._create_check)
        self.route("GET", repo + r"/commits/(\w+)/check-runs", self._checks)
        for method in ("GET", "PATCH"):
            self.route(method, repo + r"/check-runs/(\d+)", self._check)

    def add_pull(self, number, sha, repo=None, branch="fix"):
        self.pulls.append({"id": next(self.ids), "number": number, "head": {
            "sha": sha, "ref": branch, "repo": {"full_name": repo or self.repo}}})
        return self.pulls[-1]

    def add_comment(self, number, body, user):
        self.comments.append({"id": next(self.ids), "number": number, "body": body, "user": user})
        return self.comments[-1]

    def comment_json(self, comment):
        id, number, time = comment["id"], comment["number"], timestamp(FIRST_START)
        return {"id": id, "node_id": f"IC_{id}", "body": comment["body"], "user": comment["user"],
                "url": f"{self.repo_url}/issues/comments/{id}", "created_at": time,
                "html_url": f"https://github.com/{self.repo}/pull/{number}#issuecomment-{id}",
                "issue_url": f"{self.repo_url}/issues/{number}", "updated_at": time}

    def check_json(self, check):
        url, output = f"{self.repo_url}/check-runs/{check['id']}", check["output"]
        return {**{name: check.get(name) for name in (
                    "id", "name", "head_sha", "external_id", "details_url", "status", "conclusion",
                    "started_at", "completed_at", "html_url", "check_suite", "app")},
                "url": url, "node_id": f"CR_{check['id']}", "pull_requests": [],
                "output": {**{name: output.get(name) for name in ("title", "summary", "text")},
                           "annotations_count": len(output["annotations"]),
                           "annotations_url": f"{url}/annotations"}}

    def event(self, name, payload):
        """The environment of a step that this event started."""
        return {**self.env(), "GITHUB_EVENT_NAME": name,
                "GITHUB_EVENT_PATH": write("event.json", json.dumps(payload))}

    def _user(self, request):
        return DENIED if self.user["type"] == "Bot" else Reply(200, self.user)

    def _pulls(self, request):
        def label(head):
            return f"{head['repo']['full_name'].split('/')[0]}:{head['ref']}"

        return self.page(request, [pull for pull in self.pulls
                                   if request.query.get("head") in (None, label(pull["head"]))])

    def _comments(self, request, number):
        return self.page(request, [self.comment_json(each) for each in self.comments
                                   if each["number"] == int(number)])

    def _post_comment(self, request, number):
        if len(request.json["body"].encode()) > MAX_TEXT_BYTES:
            return Reply(422, {"message": "Validation Failed"})
        comment = self.add_comment(int(number), request.json["body"], self.user)
        return Reply(201, self.comment_json(comment))

    def _edit_comment(self, request, id):
        (comment,) = (each for each in self.comments if each["id"] == int(id))
        comment["body"] = request.json["body"]
        return Reply(200, self.comment_json(comment))

    def _create_check(self, request):
        if not valid_output(request.json["output"]):
            return Reply(422, {"message": "Validation Failed"})
        check = {"id": next(self.ids), **request.json}
        self.checks.append(check)
        # GitHub files it under the first run of its commit, whichever run made it.
        for run in self.runs.values():
            if run.fields["head_sha"] == check["head_sha"]:
                run.add_entry(check["name"], check.get("conclusion"), run.attempts, id=check["id"])
                break
        return Reply(201, self.check_json(check))

    def _checks(self, request, sha):
        wanted = (sha, request.query["check_name"])
        return self.page(request, [self.check_json(check) for check in self.checks
                                   if (check["head_sha"], check["name"]) == wanted], "check_runs")

    def _check(self, request, id):
        (check,) = (each for each in self.checks if each["id"] == int(id))
        annotations = check["output"]["annotations"]
        if request.method == "PATCH":
            if not valid_output(request.json["output"]):
                return Reply(422, {"message": "Validation Failed"})
            annotations += request.json["output"]["annotations"]
        return Reply(200, self.check_json(check))
