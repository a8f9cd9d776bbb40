"""Makes workflow runs whose truth is known, from a seed. It shares no logic with the tools."""

import random
from dataclasses import dataclass, field

from github_standin import zip_of

USUAL, OTHER = "TimeoutError: no reply from port {} in {} ms", "TypeError: {} of {} is None"
CHARACTERS = ["steady"] * 5 + ["flaky", "flaky", "broken", "quarantined", "skipped"]
DEATHS = ("failure", "timed_out", "cancelled")
# What may befall a job besides its tests. Each leaves the run without evidence that it should have.
ACCIDENTS = ("died", "stopped late", "lost", "renamed", "expired", "cut report", "cut zip", "empty")
NAMINGS = {
    "matrix": "test-{os}-{shard}of{shards}",
    "attempt": "junit-{os}-{shard}of{shards}-attempt-{attempt}",
    "job id": "test-results-{position}-{shard}of{shards}_{job_id}",
    "index": "test-results-{index}",
}


@dataclass
class Test:
    name: str
    shard: int
    character: str
    systems: list  # Where a flaky or broken test is so.


@dataclass
class Attempt:
    number: int
    endings: dict  # From a test's name to pass, skip, retried, usual, other or crash.
    accident: str = None

    def failed(self, name):
        return self.endings[name] in ("usual", "other", "crash")

    @property
    def readable(self):
        return self.accident in (None, "stopped late")

    @property
    def job_failed(self):
        return self.accident in ("died", "stopped late") or any(map(self.failed, self.endings))


@dataclass
class Job:
    os: str
    shard: int
    attempts: list = field(default_factory=list)


class Model:
    def __init__(self, seed):
        chance = self.chance = random.Random(seed)
        self.systems = ["linux", "mac", "win"][:chance.randint(1, 3)]
        self.shards = chance.randint(1, 3)
        self.naming = chance.choice(list(NAMINGS))
        self.tests = [Test(f"test_{i}", i % self.shards + 1, chance.choice(CHARACTERS),
                           chance.sample(self.systems, chance.randint(1, len(self.systems))))
                      for i in range(9)]
        self.regression_rate = chance.choice([0, 0, 0.06])
        self.accident_rate = chance.choice([0, 0, 0.25])
        self.jobs = [Job(os, shard) for os in self.systems for shard in range(1, self.shards + 1)]
        self.attempts = chance.choice([1, 1, 2, 3])
        for job in self.jobs:
            for number in range(1, self.attempts + 1):
                if number == 1 or chance.random() < (0.9 if job.attempts[-1].job_failed else 0.1):
                    job.attempts.append(self.run_job(job, number))

    def __repr__(self):
        return "\n".join(map(str, [self.naming, *self.tests, *self.jobs]))

    def tests_of(self, job):
        return [test for test in self.tests if test.shard == job.shard]

    def ending(self, test, os):
        chance = self.chance
        if test.character == "skipped":
            return "skip"
        if chance.random() < self.regression_rate:
            return chance.choice(["usual", "other", "crash"])
        if test.character == "quarantined":
            return chance.choice(["pass", "retried", "usual", "other"])
        if test.character == "flaky" and os in test.systems:
            return chance.choice(["pass"] * 5 + ["retried", "usual"])
        return "usual" if test.character == "broken" and os in test.systems else "pass"

    def run_job(self, job, number):
        unlucky = self.chance.random() < self.accident_rate
        endings = {test.name: self.ending(test, job.os) for test in self.tests_of(job)}
        return Attempt(number, endings, self.chance.choice(ACCIDENTS) if unlucky else None)

    # The truth.

    def sightings(self):
        """Each test that no quarantine covers, with each job's attempts that can be read."""
        for job in self.jobs:
            seen = [attempt for attempt in job.attempts if attempt.readable]
            for test in self.tests_of(job):
                if seen and test.character != "quarantined":
                    yield test, job, seen

    def has_red(self):
        return any(seen[-1].failed(test.name) for test, _, seen in self.sightings())

    def has_new(self):
        for test, job, seen in self.sightings():
            is_usual = seen[-1].endings[test.name] == "usual" and job.os in test.systems
            never_passed = len(seen) > 1 and all(each.failed(test.name) for each in seen)
            excused = is_usual and (test.character == "broken"
                                    or test.character == "flaky" and not never_passed)
            if seen[-1].failed(test.name) and not excused:
                return True
        return False

    def has_bad_try(self):
        return any(each.endings[test.name] not in ("pass", "skip")
                   for test, _, seen in self.sightings() for each in seen)

    def lacks_evidence(self):
        """A job that passed when run again and then uploaded nothing still has its older report."""
        return any(job.attempts[-1].accident for job in self.jobs)

    def must_fail(self, gates):
        truths = {"red": self.has_red, "new": self.has_new, "incomplete": self.lacks_evidence,
                  "flaky": self.has_bad_try, "none": bool}
        return any(truths[gate]() for gate in gates)

    # What GitHub shows of it.

    def quarantine(self):
        return "".join(f"shop.Cart::{test.name}\n" for test in self.tests
                       if test.character == "quarantined")

    def report(self, endings):
        def error(tag, text):
            numbers = self.chance.sample(range(1000, 60000), 2)
            return f'<{tag} message="{text.format(*numbers)}"/>'

        bodies = {"pass": str, "skip": lambda: "<skipped/>",
                  "retried": lambda: error("flakyFailure", USUAL),
                  "usual": lambda: error("failure", USUAL),
                  "other": lambda: error("failure", OTHER),
                  "crash": lambda: error('error type="testpipe.crashed"', USUAL)}
        cases = [f'<testcase classname="shop.Cart" name="{name}">{bodies[ending]()}</testcase>'
                 for name, ending in endings.items()]
        return f'<testsuite name="shop">{"".join(cases)}</testsuite>'

    def add_attempt(self, run, job, attempt):
        accident, chance = attempt.accident, self.chance
        conclusion = "failure" if attempt.job_failed else "success"
        if accident in ("died", "stopped late"):
            conclusion = chance.choice(DEATHS if accident == "died" else DEATHS[1:])
        end = chance.randint(40, 80)
        listed = run.add_job(f"test ({job.os}, {job.shard})", conclusion, attempt.number,
                             during=(chance.randint(1, 20), end + 3),
                             uploads=[] if accident == "died" else [end])
        if accident in ("died", "lost"):
            return listed
        text = self.report(attempt.endings)
        data = zip_of({"junit.xml": {"cut report": text[:40], "empty": ""}.get(accident, text)})
        name = NAMINGS[self.naming].format(
            os=job.os, shard=job.shard, shards=self.shards, attempt=attempt.number,
            job_id=listed["id"], position="abc"[self.systems.index(job.os)],
            index=self.jobs.index(job))
        run.add_artifact("logs" if accident == "renamed" else name,
                         data[:60] if accident == "cut zip" else data, attempt.number, at=end,
                         expired=accident == "expired")
        return listed

    def add_past(self, github):
        """Runs of the base branch, in one of which each flaky test flakes."""
        for flaking in self.chance.sample([True, False, False], 3):
            run = github.add_run()
            for job in self.jobs:
                troubles = {"flaky": "retried" if flaking else "pass", "broken": "usual"}
                endings = {test.name: troubles.get(test.character, "pass")
                           if job.os in test.systems else "pass" for test in self.tests_of(job)}
                self.add_attempt(run, job, Attempt(1, endings))

    def add_run(self, github):
        """The pull request's run, as its report job sees it in the last attempt."""
        run = github.add_run(attempts=self.attempts, event="pull_request", head_branch="change")
        newest = {}
        for number in range(1, self.attempts + 1):
            for index, job in enumerate(self.jobs):
                attempt = next((each for each in job.attempts if each.number == number), None)
                if attempt:
                    newest[index] = self.add_attempt(run, job, attempt)
                else:
                    run.carry_over(newest[index], number)
            is_last = number == self.attempts
            run.add_job("report", None if is_last else "failure", number, during=(100, 120))
            if not is_last:
                run.add_job("all green", "failure", number, needs=["report"])
        return run

    def merge_options(self):
        """Without a set of shards in the names, nothing but the user knows what to expect."""
        if self.shards > 1 and self.naming != "index" and len(self.systems) == 1:
            return ""
        return f"--expect-reports {len(self.jobs)}"
