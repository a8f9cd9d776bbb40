"""Runs a job's steps under act, against the stand-in for GitHub.

act looks for an outward address whatever it is told, so it only ever starts in a network namespace
that has nothing but loopback. The stand-in must listen there too: run_job() starts this file as a
program in such a namespace, and main() starts both.
"""

import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from github_commits_standin import pull_request_event, serve_commits
from github_reports_standin import DENIED, GitHubWithReports
from github_standin import zip_of
from harness import ROOT, environment, found_or_skip, need, write

ACTION = "OWNER/testpipe@v0"
DEFINITION = yaml.safe_load((ROOT / "action.yml").read_text())

# GitHub's own actions need its services. These keep their rules. A cache entry is never replaced,
# is found only by the path that it was saved from, and the newest of the first prefix that has any
# is restored. cache/ holds the entries; a test empties it for a quiet week.
CACHE_SCRIPTS = {
    "restore": 'for prefix in $PREFIX; do entry=$(ls "$CACHE/$prefix"*"@${FILE##*/}" 2>/dev/null '
               '| tail -n 1); [ -z "$entry" ] || exec cp "$entry" "$FILE"; done',
    "save": 'mkdir -p "$CACHE"; [ ! -e "$FILE" ] || cp -n "$FILE" "$CACHE/$KEY@${FILE##*/}"',
}
# With `archive: false` one file is stored under its own name; otherwise a file or a folder is.
UPLOAD_SCRIPT = """
[ -z "${UPLOADS_FAIL:-}" ]
if [ "$ARCHIVE" = false ]; then
  [ -f "$FILE" ]; NAME=${FILE##*/}; cp "$FILE" "$UPLOADS/$NAME"
else
  mkdir "$UPLOADS/$NAME"; [ ! -d "$FILE" ] || FILE=$FILE/.; cp -R "$FILE" "$UPLOADS/$NAME"
fi
echo "url=https://github.com/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID/artifacts/1" \\
  >>"$GITHUB_OUTPUT"
"""
# Each job's run and uploads, which the later jobs of a test find in the stand-in.
EARLIER_RUNS = Path("earlier-runs.pickle")


@dataclass
class Job:
    """What the run holds when the job starts, and the job itself."""

    steps: list
    artifacts: list = field(default_factory=list)  # (name, {member: text}, attempt)
    jobs: list = field(default_factory=list)  # (name, conclusion)
    run: dict = field(default_factory=dict)  # Arguments of GitHub.add_run().
    env: dict = field(default_factory=dict)
    triggered: bool = False  # The job is in another run, which this one's end started.
    denied: list = field(default_factory=list)  # Patterns of requests that lack permission.
    origin: object = None  # A github_commits_standin.Repository to serve.

    @property
    def event(self):
        return "workflow_run" if self.triggered else self.run.get("event", "push")


@dataclass
class Outcome:
    events: list  # act's log.
    requests: list  # (method, path, body) of each request to the API.
    uploads: dict  # From each artifact that the job made to its bytes, and whether they are a zip.

    def _of(self, step):
        return [each for each in self.events if each.get("stepID", [None])[0] == step]

    def failed(self, step):
        (result,) = [each["stepResult"] for each in self._of(step)
                     if "stepResult" in each and each["stepID"] == [step]
                     and each["stage"] == "Main"]
        return result == "failure"

    def log(self, step):
        return "".join(each["msg"] for each in self._of(step) if each.get("raw_output"))

    def commands(self, step, name):
        """The workflow commands of that name that the runner obeyed."""
        return [each for each in self._of(step) if each.get("command") == name]

    def summary(self, step):
        return next((each["content"] for each in self.commands(step, "summary")), "")

    def outputs(self, step):
        return {each["name"]: each["arg"] for each in self.commands(step, "set-output")
                if each["stepID"] == [step]}


def use_action(id, **inputs):
    """A step that runs the action; an input's hyphens are written as underscores."""
    return {"id": id, "uses": ACTION, "if": "always()",
            "with": {name.replace("_", "-"): value for name, value in inputs.items()}}


def lay_out_actions():
    """Gives act's arguments for the actions. A test may have put files in action/."""
    Path("action/scripts/action").mkdir(parents=True, exist_ok=True)
    for path in [ROOT / "action.yml", *ROOT.glob("scripts/action/*")]:
        shutil.copy(path, "action" / path.relative_to(ROOT))
    for name, script in CACHE_SCRIPTS.items():
        env = {"CACHE": str(Path("cache").resolve()), "FILE": "${{ inputs.path }}",
               "KEY": "${{ inputs.key }}", "PREFIX": "${{ inputs.restore-keys }}"}
        write(f"cache-action/{name}/action.yml", yaml.safe_dump({
            "name": name, "inputs": {"path": {}, "key": {}, "restore-keys": {}},
            "runs": {"using": "composite", "steps": [{"shell": "sh", "run": script, "env": env}]}}))
    env = {"UPLOADS": str(Path("uploads").resolve()), "FILE": "${{ inputs.path }}",
           "NAME": "${{ inputs.name }}", "ARCHIVE": "${{ inputs.archive }}"}
    write("upload-action/action.yml", yaml.safe_dump({
        "name": "upload", "outputs": {"artifact-url": {"value": "${{ steps.up.outputs.url }}"}},
        "inputs": {name: {} for name in ("name", "path", "archive", "overwrite", "retention-days")},
        "runs": {"using": "composite",
                 "steps": [{"id": "up", "shell": "sh", "run": UPLOAD_SCRIPT, "env": env}]}}))
    pin = re.search(r"actions/cache/\w+@(\w+)", (ROOT / "action.yml").read_text())[1]
    upload = re.search(r"actions/upload-artifact@\w+", (ROOT / "action.yml").read_text())[0]
    return [f"--local-repository={ACTION}={Path('action').resolve()}",
            f"--local-repository={upload}={Path('upload-action').resolve()}",
            f"--local-repository=actions/cache@{pin}={Path('cache-action').resolve()}"]


def _isolation():
    for flags in ("-n", "-rn"):
        command = [need("unshare"), flags]
        if subprocess.run([*command, "true"], capture_output=True).returncode == 0:
            return command
    return found_or_skip(None, "a kernel that lets this user make a network namespace")


def act_command(event, workflow):
    return [need("act"), event, f"--workflows={workflow}", "--json",
            "--platform=ubuntu-latest=-self-hosted", "--container-daemon-socket=-",
            "--no-cache-server", "--cache-server-addr=127.0.0.1",
            "--artifact-server-addr=127.0.0.1", "--action-offline-mode"]


def run_isolated(program, task, path=None):
    """Starts a program that calls enter_namespace(), and gives what it pickled."""
    env = environment({"HOME": Path("home").resolve(), "ACT_DISABLE_VERSION_CHECK": 1,
                       **({"PATH": path} if path else {})})
    ip = shutil.which("ip", path=f"{os.environ['PATH']}:/usr/sbin:/sbin")
    done = subprocess.run([*_isolation(), sys.executable, "-B", program], timeout=600,
                          input=pickle.dumps((task, env, found_or_skip(ip, "ip"))),
                          stdout=subprocess.PIPE, check=True)
    return pickle.loads(done.stdout)


def enter_namespace():
    """Gives the task of run_isolated(), and the environment for act."""
    task, env, ip = pickle.load(sys.stdin.buffer)
    subprocess.run([ip, "link", "set", "lo", "up"], check=True)
    routed = {line.split()[0] for line in Path("/proc/net/route").read_text().splitlines()[1:]}
    assert routed <= {"lo"}, "this is not a namespace of our own"
    return task, env


def run_job(job, path=None):
    """The job's workspace is copied from workspace/ and back. path replaces its PATH."""
    Path("workspace").mkdir(exist_ok=True)
    copy = {"if": "always()", "shell": "sh", "env": {"OURS": str(Path("workspace").resolve())}}
    steps = [{**copy, "run": 'cp -R "$OURS/." .'}, *job.steps, {**copy, "run": 'cp -R . "$OURS"'}]
    write("workflow.yml", yaml.safe_dump({
        "name": "CI", "on": [job.event],
        "jobs": {"report": {"runs-on": "ubuntu-latest", "steps": steps}}}))
    act = [*act_command(job.event, "workflow.yml"), *lay_out_actions()]
    log, requests, uploads = run_isolated(__file__, (vars(job), act), path)
    events = [json.loads(line) for line in log.split("\n") if line.startswith("{")]
    print("".join(each["msg"] for each in events if each.get("raw_output")) or log)
    assert "Sanitizer" not in log and "runtime error:" not in log
    return Outcome(events, requests, uploads)


def add_earlier_run(fields, uploads):
    """fields are arguments of GitHub.add_run(), and uploads is as in an Outcome."""
    EARLIER_RUNS.write_bytes(pickle.dumps([*_earlier_runs(), (fields, uploads)]))


def _earlier_runs():
    return pickle.loads(EARLIER_RUNS.read_bytes()) if EARLIER_RUNS.exists() else []


def _take_uploads():
    def members(folder):
        return {str(path.relative_to(folder)): path.read_bytes()
                for path in folder.rglob("*") if path.is_file()}

    uploads = {path.name: (zip_of(members(path)), True) if path.is_dir()
               else (path.read_bytes(), False) for path in Path("uploads").iterdir()}
    shutil.rmtree("uploads")
    return uploads


def _serve(github, job):
    """An earlier job of the same run has made its uploads in that run's first attempt."""
    for fields, uploads in _earlier_runs():
        earlier = github.runs.get(fields["id"]) or github.add_run(**fields)
        for name, (data, zipped) in uploads.items():
            earlier.add_artifact(name, data, zipped=zipped)
    before = github.runs.get(job.run.get("id"))
    run = github.add_run(**job.run)
    if before:
        run.artifacts = before.artifacts
    if job.origin:
        serve_commits(github, job.origin.folder)
    for pattern in job.denied:
        github.fail(pattern, DENIED, times=None)
    for name, members, attempt in job.artifacts:
        run.add_artifact(name, zip_of(members), attempt)
    for name, conclusion in job.jobs:
        run.add_job(name, conclusion)
    if job.triggered:
        github.add_pull(7, run.fields["head_sha"], run.fields["head_repository"]["full_name"],
                        run.fields["head_branch"])
    return run


def event_of(run, name, origin):
    repository = {**run.fields["repository"], "default_branch": "main"}
    event = {"repository": repository}
    if name == "workflow_run":
        event.update(workflow_run=run.json())
    elif name == "pull_request":
        event.update(pull_request_event(run, origin.tip("main") if origin else "b" * 40))
    else:
        event.update(ref="refs/heads/" + run.fields["head_branch"], after=run.fields["head_sha"])
    return event


def main():
    (fields, act), env = enter_namespace()
    job = Job(**fields)
    with GitHubWithReports() as github:
        run = _serve(github, job)
        write("event.json", json.dumps(event_of(run, job.event, job.origin)))
        variables = {**github.env(run), **job.env}
        Path("uploads").mkdir()
        if job.triggered:
            variables.update(GITHUB_EVENT_NAME=job.event, GITHUB_RUN_ID=run.id + 1,
                             GITHUB_SHA="f" * 40)
        variables["SHA_REF"] = variables["GITHUB_SHA"]  # act takes the commit from there.
        token = variables.pop("GITHUB_TOKEN")
        done = subprocess.run(
            [*act, "--eventpath=event.json", f"--secret=GITHUB_TOKEN={token}",
             *[f"--env={name}={value}" for name, value in variables.items()]],
            env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        requests = [(each.method, each.path, each.body) for each in github.requests]
    uploads = _take_uploads()
    add_earlier_run({"id": run.id + 1, "event": job.event} if job.triggered
                    else {**job.run, "id": run.id}, uploads)
    pickle.dump((done.stdout.decode(errors="replace"), requests, uploads), sys.stdout.buffer)


if __name__ == "__main__":
    main()
