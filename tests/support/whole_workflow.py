"""Runs a whole workflow file under act, run after run, against the stand-in for GitHub.

The stand-in learns of jobs from act's log, and of artifacts from the actions that stand in for
GitHub's own. As in workflow.py, both start in a network namespace that has nothing but loopback.
"""

import io
import json
import pickle
import re
import shutil
import subprocess
import sys
import tarfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from github_commits_standin import serve_commits
from github_reports_standin import DENIED, GitHubWithReports
from github_standin import timestamp, zip_of
from harness import ROOT, write
from standin import Reply, Standin
from workflow import act_command, enter_namespace, event_of, lay_out_actions, run_isolated

DAY = 86400
# The job's checkout is as shallow as GitHub's. A runner's name is told to the stand-in by the log.
CHECKOUT_SCRIPT = """
git init -q .; git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
git fetch -q --depth=1 origin "$GITHUB_SHA"; git checkout -q FETCH_HEAD
echo "RUNNER_NAME=runner-$$" | tee -a "$GITHUB_ENV"
"""
UPLOAD_SCRIPT = """
[ "$ARCHIVE" != false ] || NAME=${FILE##*/}
[ ! -d "$FILE" ] || FILE=$FILE/.
tar -c -C "${FILE%/*}" "${FILE##*/}" | curl -sSf --data-binary @- \\
  "$ARTIFACT_SERVICE/$NAME?archive=$ARCHIVE&overwrite=$OVERWRITE"
echo "url=https://github.com/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID/artifacts/1" \\
  >>"$GITHUB_OUTPUT"
"""
DOWNLOAD_SCRIPT = 'curl -sSf "$ARTIFACT_SERVICE/$NAME" | tar -x -C "$FILE"'


@dataclass
class Upload:
    name: str
    tar: bytes
    zipped: bool
    attempt: int
    time: float

    def files(self):
        with tarfile.open(fileobj=io.BytesIO(self.tar)) as archive:
            return {each.name.removeprefix("./"): archive.extractfile(each).read()
                    for each in archive if each.isfile()}


@dataclass
class RanJob:
    id: str  # As in the workflow file.
    name: str
    matrix: dict
    attempt: int
    began: float
    ended: float = None
    conclusion: str = None
    has_failed_step: bool = False
    runner: str = None
    log: str = ""
    summary: str = ""
    outputs: dict = field(default_factory=dict)  # Of all its steps.


@dataclass
class Run:
    fields: dict  # Arguments of GitHub.add_run().
    checked_out: str
    workflow: dict
    starts: list = field(default_factory=list)  # Of each attempt.
    jobs: list = field(default_factory=list)
    uploads: list = field(default_factory=list)
    downloads: list = field(default_factory=list)  # (run id, name), in the last attempt.

    def job(self, name):
        return [each for each in self.jobs if each.name == name][-1]

    def conclusions(self):
        """Of the jobs that ran in the last attempt."""
        return {each.name: each.conclusion for each in self.jobs
                if each.attempt == len(self.starts)}

    def files(self, artifact):
        return [each for each in self.uploads if each.name == artifact][-1].files()


def _stand_in(name, script, inputs, outputs=None):
    env = {variable: "${{ inputs.%s }}" % input for input, variable in inputs.items() if variable}
    write(f"{name}-stand-in/action.yml", yaml.safe_dump({
        "name": name, "inputs": {input: {} for input in inputs}, "outputs": outputs or {},
        "runs": {"using": "composite",
                 "steps": [{"id": "it", "shell": "bash", "run": script, "env": env}]}}))
    texts = "".join(path.read_text() for path in [*ROOT.glob("actions/*/action.yml"),
                                                  *ROOT.glob("examples/workflows/*.yml")])
    (pin,) = set(re.findall(rf"actions/{name}@\w+", texts))
    return f"--local-repository={pin}={Path(f'{name}-stand-in').resolve()}"


class Project:
    """A repository with one workflow, and all that GitHub keeps for it.

    origin is a github_commits_standin.Repository. The jobs get env.
    """

    def __init__(self, origin, workflow_file, env):
        self.origin, self.file, self.env = origin, workflow_file, env
        self.runs, self.comments = [], []

    def push(self, files):
        sha = self.origin.commit(files)
        return self._start({"head_sha": sha}, sha)

    def pull_request(self, files, edit=None, **fields):
        """edit changes the workflow, as a pull request may."""
        head, merge = self.origin.pull_request(self.origin.tip("main"), files)
        return self._start({"event": "pull_request", "head_branch": "topic", "head_sha": head,
                            **fields}, merge, edit)

    def wait(self, days):
        """What happened moves into the past, and the cache drops what was not used for a week."""
        for run in self.runs:
            run.starts = [each - days * DAY for each in run.starts]
            for upload in run.uploads:
                upload.time -= days * DAY
            for job in run.jobs:
                job.began, job.ended = job.began - days * DAY, job.ended - days * DAY
        if days > 7:
            shutil.rmtree("cache")

    def rerun_failed_jobs(self, run):
        """act has no such button, so it is given what GitHub would run, with the outputs kept."""
        newest = {job.name: job for job in run.jobs}.values()
        jobs = {}
        for id, job in run.workflow["jobs"].items():
            own = [each for each in newest if each.id == id]
            failed = [each.matrix for each in own if each.conclusion != "success"]
            needs = [job["needs"]] if isinstance(job.get("needs"), str) else job.get("needs", [])
            needs = [each for each in needs if each in jobs]
            if needs or failed:
                jobs[id] = {**job, "needs": needs}
            if failed and failed[0] and not needs:
                jobs[id]["strategy"] = {**job["strategy"], "matrix": {"include": failed}}
        write("changed.yml", yaml.safe_dump({**run.workflow, "jobs": jobs}))
        return self._play(run, "changed.yml")

    def _start(self, fields, checked_out, edit=None):
        workflow = yaml.safe_load(self.file.read_text())
        workflow["on"] = workflow.pop(True)
        if edit:
            edit(workflow)
            write("changed.yml", yaml.safe_dump(workflow))
        self.runs.append(Run({"id": 7001 + len(self.runs), **fields}, checked_out, workflow))
        return self._play(self.runs[-1], "changed.yml" if edit else self.file)

    def _play(self, run, file):
        shutil.copytree(ROOT / "actions", "action/actions", dirs_exist_ok=True)
        names = {"name": "NAME", "path": "FILE"}
        act = [*act_command(run.fields.get("event", "push"), file), "--no-skip-checkout",
               *[f"--platform=ubuntu-24.04{arm}=-self-hosted" for arm in ("", "-arm")],
               *[each for each in lay_out_actions() if "upload-artifact" not in each],
               _stand_in("checkout", CHECKOUT_SCRIPT, {"persist-credentials": None}),
               _stand_in("download-artifact", DOWNLOAD_SCRIPT, names),
               _stand_in("upload-artifact", UPLOAD_SCRIPT,
                         {**names, "archive": "ARCHIVE", "overwrite": "OVERWRITE",
                          "retention-days": None},
                         {"artifact-url": {"value": "${{ steps.it.outputs.url }}"}})]
        # act looks for actions on the repository's server, which is a folder here.
        act = [each.replace("-repository=", f"-repository={self.origin.server_url}/")
               for each in act]
        run.starts.append(time.time())
        played, self.comments, log = run_isolated(__file__, (self, self.runs.index(run), act))
        vars(run).update(vars(played))
        print("".join(f"==== {job.name}: {job.conclusion}\n{job.log}" for job in run.jobs
                      if job.attempt == len(run.starts)), log)
        assert not any("Sanitizer" in job.log or "runtime error:" in job.log for job in run.jobs)
        return run


class Hub(GitHubWithReports):
    """GitHub with a project's runs, while one of them goes on."""

    def __init__(self, project, run):
        super().__init__()
        self.project, self.run, self.listed = project, run, {}
        for each in project.runs:
            shown = self.add_run(attempts=len(each.starts), **each.fields,
                                 created_at=timestamp(each.starts[0]))
            shown.started = lambda attempt, starts=each.starts: starts[attempt - 1]
            for upload in each.uploads:
                self._list_upload(shown, upload)
        self.shown = self.runs[run.fields["id"]]
        for job in run.jobs:
            self._list_job(job)
        serve_commits(self, project.origin.folder)
        self.comments = project.comments
        if "head_repository" in run.fields:
            for method in ("POST", "PATCH"):
                self.fail("/comments", DENIED, times=None, method=method)
        self.service = Standin()
        self.service.route("POST", "/(.+)", self._upload)
        self.service.route("GET", "/(.+)", self._download)

    def close(self):
        self.service.close()
        super().close()

    def _list_upload(self, shown, upload):
        files = upload.files()
        shown.add_artifact(upload.name, zip_of(files) if upload.zipped else files[upload.name],
                           upload.attempt, upload.zipped, created_at=timestamp(upload.time))

    def _upload(self, request, name):
        run, attempt = self.run, len(self.run.starts)
        if request.query.get("overwrite") == "true":
            run.uploads = [each for each in run.uploads if each.name != name]
            self.shown.artifacts = [each for each in self.shown.artifacts if each["name"] != name]
        if any((each.name, each.attempt) == (name, attempt) for each in run.uploads):
            return Reply(409, b"an artifact with this name already exists")
        upload = Upload(name, request.body, request.query.get("archive") != "false", attempt,
                        time.time())
        run.uploads.append(upload)
        self._list_upload(self.shown, upload)
        return Reply(200, b"")

    def _download(self, request, name):
        found = [each.tar for each in self.run.uploads if each.name == name]
        return Reply(200, found[-1]) if found else Reply(404, b"")

    def _list_job(self, job):
        start = self.shown.started(job.attempt)
        listed = self.shown.add_job(job.name, job.conclusion, job.attempt, runner_name=job.runner,
                                    during=(job.began - start, (job.ended or job.began) - start))
        earlier = self.listed.get((job.name, job.attempt))
        if earlier:
            self.shown.jobs.remove(earlier)
        self.listed[job.name, job.attempt] = listed

    def follow(self, event):
        """Takes one line of act's log."""
        matrix, attempt = event.get("matrix") or {}, len(self.run.starts)
        name = event["jobID"] + (f" ({', '.join(map(str, matrix.values()))})" if matrix else "")
        if (name, attempt) not in self.listed:
            self.run.jobs.append(RanJob(event["jobID"], name, matrix, attempt, time.time()))
            self._list_job(self.run.jobs[-1])
        job = self.run.job(name)
        if event.get("raw_output") or event["level"] == "error":
            job.log += event["msg"]
        if event.get("command") == "summary":
            job.summary += event["content"]
        elif event.get("command") == "set-output":
            job.outputs[event["name"]] = event["arg"]
        elif event["msg"].startswith("RUNNER_NAME="):
            job.runner = event["msg"].strip().split("=")[1]
            self._list_job(job)
        elif event.get("stepResult") == "failure" and len(event.get("stepID", "")) == 1:
            job.has_failed_step = True
        elif "jobResult" in event:
            # act's own result is that of the whole matrix so far.
            failed = job.has_failed_step if matrix else event["jobResult"] == "failure"
            job.conclusion, job.ended = "failure" if failed else "success", time.time()
            self._list_job(job)


def main():
    (project, index, act), env = enter_namespace()
    run, origin, other_lines = project.runs[index], project.origin, ""
    with Hub(project, run) as hub:
        event = run.fields.get("event", "push")
        write("event.json", json.dumps(event_of(hub.shown, event, origin)))
        variables = {**hub.env(hub.shown),
                     "GITHUB_SHA": run.checked_out, "SHA_REF": run.checked_out,
                     "GITHUB_SERVER_URL": origin.server_url, "ARTIFACT_SERVICE": hub.service.url,
                     **({"GITHUB_REF": "refs/pull/7/merge"} if event == "pull_request" else {}),
                     **project.env}
        token = variables.pop("GITHUB_TOKEN")
        with subprocess.Popen([*act, "--eventpath=event.json", f"--secret=GITHUB_TOKEN={token}",
                               *[f"--env={name}={value}" for name, value in variables.items()]],
                              env={**env, "PATH": variables.get("PATH", env["PATH"])}, text=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT) as playing:
            for line in playing.stdout:
                if line.startswith("{") and "jobID" in (logged := json.loads(line)):
                    hub.follow(logged)
                else:
                    other_lines += line
        fetched = [hub.blobs[int(found[1])][0] for each in hub.requests
                   if (found := re.search(r"/artifacts/(\d+)/zip", each.path))]
        run.downloads = [(each["workflow_run"]["id"], each["name"]) for each in fetched]
    pickle.dump((run, project.comments, other_lines), sys.stdout.buffer)


if __name__ == "__main__":
    # What is pickled must be of this module under its own name.
    import whole_workflow
    whole_workflow.main()
