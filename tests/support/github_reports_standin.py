"""Adds pull requests, comments and check runs to the stand-in for GitHub, with their limits."""

import json

from github_standin import GitHub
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
        return self.page(request, [each for each in self.comments if each["number"] == int(number)])

    def _post_comment(self, request, number):
        if len(request.json["body"].encode()) > MAX_TEXT_BYTES:
            return Reply(422, {"message": "Validation Failed"})
        return Reply(201, self.add_comment(int(number), request.json["body"], self.user))

    def _edit_comment(self, request, id):
        (comment,) = (each for each in self.comments if each["id"] == int(id))
        comment["body"] = request.json["body"]
        return Reply(200, comment)

    def _create_check(self, request):
        if not valid_output(request.json["output"]):
            return Reply(422, {"message": "Validation Failed"})
        self.checks.append({"id": next(self.ids), **request.json})
        return Reply(201, {"id": self.checks[-1]["id"]})

    def _checks(self, request, sha):
        wanted = (sha, request.query["check_name"])
        return self.page(request, [check for check in self.checks
                                   if (check["head_sha"], check["name"]) == wanted], "check_runs")

    def _check(self, request, id):
        (check,) = (each for each in self.checks if each["id"] == int(id))
        annotations = check["output"]["annotations"]
        if request.method == "PATCH":
            if not valid_output(request.json["output"]):
                return Reply(422, {"message": "Validation Failed"})
            annotations += request.json["output"]["annotations"]
        return Reply(200, {"id": check["id"], "output": {"annotations_count": len(annotations)}})
