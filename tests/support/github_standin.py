"""A stand-in for GitHub's REST API, with artifact storage on a second origin.

    with GitHub(delay=0.05) as github:
        run = github.add_run(attempts=2)
        run.add_artifact("test-1of2", zip_of({"junit.xml": "..."}), attempt=1)
        run.add_job("test (1)", "failure")
        github.route("POST", r"/repos/octo/widgets/check-runs", lambda request: Reply(201, {}))
        github.fail("/zip", Reply(502), times=2)
        harness.run("fetch-artifacts", env=github.env(run))

standin.py has route(), fail(), seen() and the faults. github_openapi.py holds the requests and the
replies to GitHub's description of its API.
"""

import calendar
import hashlib
import io
import itertools
import time
import zipfile
from urllib.parse import quote, urlencode

from standin import Reply, Standin

REPO = "octo/widgets"
TOKEN = "ghs_standin0token"
REPO_ID = 4242
FIRST_RUN_ID = 9912345678
FIRST_START = 1767225600
ATTEMPT_SECONDS = 600
RUN_SECONDS = 86400
# Seconds into an attempt: when a job runs, and when it uploads, unless a test says otherwise.
JOB_SECONDS = (10, 90)
UPLOAD_SECOND = 60


def zip_of(members):
    """The bytes of a zip, from names and their text or bytes."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def timestamp(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def seconds_of(text):
    return calendar.timegm(time.strptime(text, "%Y-%m-%dT%H:%M:%SZ"))


class Run:
    """Keyword arguments that are not named replace fields of what the API shows."""

    def __init__(self, github, id, start, attempts, fields):
        self.github, self.id, self.start, self.attempts = github, id, start, attempts
        self.artifacts, self.jobs, self.needs = [], [], {}
        self.url = f"{github.repo_url}/actions/runs/{id}"
        repository = {"id": REPO_ID, "full_name": github.repo}
        self.fields = {
            "id": id, "workflow_id": 77, "path": ".github/workflows/ci.yml", "event": "push",
            "head_sha": hashlib.sha1(str(id).encode()).hexdigest(), "head_branch": "main",
            "status": "completed", "conclusion": "success", "created_at": timestamp(start),
            "repository": repository, "head_repository": repository, "pull_requests": [],
            "node_id": f"WFR_{id}", "run_number": len(github.runs) + 1, "display_title": "A change",
            "updated_at": timestamp(start), "head_commit": None, "url": self.url,
            "html_url": f"https://github.com/{github.repo}/actions/runs/{id}",
            **{f"{name}_url": f"{self.url}/{name}" for name in (
                "jobs", "logs", "check_suite", "cancel", "rerun", "artifacts", "workflow")},
            **fields}

    def started(self, attempt):
        return self.start + (attempt - 1) * ATTEMPT_SECONDS

    def json(self, attempt=None):
        """The run as the API and a workflow_run event show it."""
        attempt = attempt or self.attempts
        return {"run_attempt": attempt, "run_started_at": timestamp(self.started(attempt)),
                **self.fields}

    def time(self, attempt, second):
        return timestamp(self.started(attempt) + second)

    def add_artifact(self, name, data, attempt=1, zipped=True, at=UPLOAD_SECOND, **fields):
        """zipped=False is an upload with `archive: false`; at is seconds into the attempt."""
        id = next(self.github.ids)
        url = f"{self.github.repo_url}/actions/artifacts/{id}"
        artifact = {"id": id, "name": name, "size_in_bytes": len(data),
                    "digest": "sha256:" + hashlib.sha256(data).hexdigest(), "expired": False,
                    "created_at": self.time(attempt, at), "updated_at": None, "expires_at": None,
                    "node_id": f"A_{id}", "url": url, "archive_download_url": f"{url}/zip",
                    "workflow_run": {
                        "id": self.id, "repository_id": REPO_ID,
                        "head_repository_id": (self.fields["head_repository"] or {}).get("id", 0),
                        "head_branch": self.fields["head_branch"],
                        "head_sha": self.fields["head_sha"]}, **fields}
        self.artifacts.append(artifact)
        self.github.blobs[artifact["id"]] = (artifact, data, zipped)
        return artifact

    def add_job(self, name, conclusion="success", attempt=1, during=None, needs=(), uploads=(),
                **fields):
        """A conclusion of None is a job that still runs.

        during is its first and last second in the attempt, and uploads the seconds of its upload
        steps. A job that needs others, by name, begins after them and is not listed until then.
        """
        id = next(self.github.ids)
        needed = [job for job in self.jobs
                  if job["name"] in needs and job["run_attempt"] == attempt]
        ended = [seconds_of(job["completed_at"]) - self.started(attempt)
                 for job in needed if job["completed_at"]]
        begin, end = during or [max(ended, default=0) + each for each in JOB_SECONDS]
        status = "completed" if conclusion else "in_progress"
        steps = [("Run make test", conclusion, begin, min(uploads, default=end)),
                 *(("Run actions/upload-artifact@v7", "success", at, at) for at in uploads)]
        self.needs[id] = needed
        self.jobs.append({
            "id": id, "name": name, "run_attempt": attempt, "conclusion": conclusion,
            "status": status, "created_at": self.time(attempt, begin),
            "started_at": self.time(attempt, begin),
            "completed_at": conclusion and self.time(attempt, end),
            "steps": [{"number": number, "name": title, "status": status, "conclusion": outcome,
                       "started_at": self.time(attempt, first),
                       "completed_at": outcome and self.time(attempt, last)}
                      for number, (title, outcome, first, last) in enumerate(steps, 1)],
            "labels": ["ubuntu-latest"], "runner_id": id, "runner_name": f"GitHub Actions {id}",
            "runner_group_id": 0, "runner_group_name": "GitHub Actions",
            "html_url": f"https://github.com/{self.github.repo}/actions/runs/{self.id}/job/{id}",
            "url": f"{self.github.repo_url}/actions/jobs/{id}", "node_id": f"CR_{id}",
            "check_run_url": f"{self.github.repo_url}/check-runs/{id}", "run_id": self.id,
            "run_url": self.url, "workflow_name": "CI", "head_sha": self.fields["head_sha"],
            "head_branch": self.fields["head_branch"], **fields})
        return self.jobs[-1]

    def add_entry(self, name, conclusion, attempt=1, **fields):
        """What is listed among the jobs and never had a runner: a check run, or a bare matrix."""
        return self.add_job(name, conclusion, attempt, **{
            "steps": [], "labels": [], "runner_id": None, "runner_name": None,
            "runner_group_id": None, "runner_group_name": None, **fields})

    def carry_over(self, job, attempt):
        """Lists a job again, as a partial re-run does with one that it leaves alone."""
        id = next(self.github.ids)
        self.jobs.append({**job, "id": id, "run_attempt": attempt,
                          "html_url": job["html_url"].replace(str(job["id"]), str(id))})

    def is_listed(self, job):
        return all(each["conclusion"] and self.is_listed(each)
                   for each in self.needs.get(job["id"], ()))


class GitHub(Standin):
    """token=None serves anyone. Every route, added ones too, checks the token."""

    def __init__(self, repo=REPO, token=TOKEN, delay=0.0, tls=None):
        super().__init__(delay, tls)
        self.repo, self.token = repo, token
        self.repo_url = f"{self.url}/repos/{repo}"
        self.runs, self.blobs = {}, {}
        self.ids = itertools.count(10338854604)
        self.storage = Standin(delay, tls)
        self.storage.route("GET", r"/blobs/(\d+)(?:\.zip)?", self._blob)
        self._signatures = itertools.count(1)
        self._unused_signatures = set()
        actions = f"/repos/{repo}/actions"
        self.route("GET", actions + r"/runs/(\d+)(?:/attempts/(\d+))?", self._run)
        self.route("GET", actions + r"/runs/(\d+)/(artifacts|jobs)", self._listing)
        self.route("GET", actions + r"/workflows/([^/]+)/runs", self._workflow_runs)
        self.route("GET", actions + "/artifacts", self._all_artifacts)
        self.route("GET", actions + r"/artifacts/(\d+)/zip", self._redirect)

    def close(self):
        self.storage.close()
        super().close()

    def add_run(self, id=None, attempts=1, **fields):
        """Each run starts a day after the one added before it."""
        id = id or FIRST_RUN_ID + len(self.runs)
        self.runs[id] = Run(self, id, FIRST_START + len(self.runs) * RUN_SECONDS, attempts, fields)
        return self.runs[id]

    def env(self, run=None):
        """What points a tool here, with short retry waits; given a run, as a step of that run."""
        env = {"GITHUB_API_URL": self.url, "GITHUB_TOKEN": self.token or "",
               "TESTPIPE_RETRY_MS": "1"}
        if run:
            env.update(GITHUB_REPOSITORY=self.repo, GITHUB_RUN_ID=str(run.id),
                       GITHUB_RUN_ATTEMPT=str(run.attempts), GITHUB_SHA=run.fields["head_sha"],
                       GITHUB_EVENT_NAME=run.fields["event"],
                       GITHUB_REF="refs/heads/" + run.fields["head_branch"])
        return env

    def page(self, request, items, member=None):
        """The Reply with the page of items that request asks for; a bare array without member."""
        size = min(int(request.query.get("per_page", 30)), 100)
        number = int(request.query.get("page", 1))
        last = max(1, -(-len(items) // size))
        path = request.path.replace(f"/repos/{self.repo}", f"/repositories/{REPO_ID}")
        links = [f'<{self.url}{path}?{urlencode({**request.query, "page": to})}>; rel="{rel}"'
                 for rel, to in (("prev", number - 1), ("next", number + 1)) if 1 <= to <= last]
        shown = items[(number - 1) * size:number * size]
        return Reply(200, {"total_count": len(items), member: shown} if member else shown,
                     {"link": ", ".join(links)} if links else {})

    def dispatch(self, request):
        if not request.headers["User-Agent"]:
            return Reply(403, {"message": "Request forbidden by administrative rules"})
        if self.token and not request.headers["Authorization"]:
            return Reply(404, {"message": "Not Found"})
        if self.token and request.headers["Authorization"] != f"Bearer {self.token}":
            return Reply(401, {"message": "Bad credentials"})
        # Routes are written for /repos/, and later pages are asked for by the repository's id.
        request.target = request.target.replace(f"/repositories/{REPO_ID}", f"/repos/{self.repo}")
        reply = super().dispatch(request)
        if reply and reply.status == 201:
            made = reply.body if isinstance(reply.body, dict) else {}
            reply.headers.setdefault(
                "Location", made.get("url", f"{self.url}{request.path}/{made.get('id', 1)}"))
        return reply

    def _run(self, request, id, attempt):
        run = self.runs.get(int(id))
        if not run or int(attempt or 1) > run.attempts:
            return Reply(404, {"message": "Not Found"})
        return Reply(200, run.json(attempt and int(attempt)))

    def _listing(self, request, id, member):
        run = self.runs.get(int(id))
        if not run:
            return Reply(404, {"message": "Not Found"})
        items = sorted(getattr(run, member), key=lambda each: -each["id"])
        if member == "jobs":
            items = list(filter(run.is_listed, items))
        if member == "jobs" and request.query.get("filter") != "all":
            items = [job for job in items if job["run_attempt"] == run.attempts]
        return self.page(request, items, member)

    def _all_artifacts(self, request):
        items = [each for run in self.runs.values() for each in run.artifacts
                 if request.query.get("name") in (None, each["name"])]
        return self.page(request, sorted(items, key=lambda each: -each["id"]), "artifacts")

    def _workflow_runs(self, request, workflow):
        runs = [run.json() for run in reversed(self.runs.values())
                if workflow in (str(run.fields["workflow_id"]), run.fields["path"].split("/")[-1])]
        if not runs:
            return Reply(404, {"message": "Not Found"})
        for parameter, name in (("branch", "head_branch"), ("status", "status")):
            runs = [run for run in runs if request.query.get(parameter) in (None, run[name])]
        return self.page(request, runs, "workflow_runs")

    def _redirect(self, request, id):
        artifact, _, zipped = self.blobs[int(id)]
        if artifact["expired"]:
            return Reply(410, {"message": "Artifact has expired"})
        signature = f"signed{next(self._signatures)}"
        self._unused_signatures.add(signature)
        location = f"{self.storage.url}/blobs/{id}{'.zip' if zipped else ''}?sig={signature}"
        return Reply(302, headers={"Location": location})

    def _blob(self, request, id):
        """An address serves once, as a real one soon expires."""
        artifact, data, zipped = self.blobs[int(id)]
        signature = request.query.get("sig")
        if request.headers["Authorization"] or signature not in self._unused_signatures:
            return Reply(403, b"<Error><Code>AuthenticationFailed</Code></Error>")
        self._unused_signatures.remove(signature)
        name = quote(artifact["name"] + (".zip" if zipped else ""), safe="")
        return Reply(200, data, {
            "Content-Type": "application/zip" if zipped else "application/octet-stream",
            "Content-Disposition": f"attachment; filename*=UTF-8''{name}"})
