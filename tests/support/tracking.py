"""A repository whose runs go through flaky-tally and track-flakes."""

import hashlib

from github_standin import FIRST_START, timestamp
from harness import run, write
from tallying import HISTORY, case, ci_run, judge

HOUR, DAY = 3600, 86400


def commit(run_id):
    return hashlib.sha1(str(run_id).encode()).hexdigest()


def flaking(name="t", message="timed out", **fields):
    return [case(name, "failed", retried=True, message=message, seconds=30, **fields),
            case(name, seconds=2, **fields)]


def failing(name="t", message="timed out", **fields):
    return [case(name, "failed", message=message, **fields)]


LETTERS = {"p": lambda: [case(seconds=2)], "k": flaking, "f": failing, "-": list}


class Repository:
    def __init__(self, github):
        self.github, self.runs, self.unrecorded = github, 0, []

    def records(self, cases, hours=1, **origin):
        """Those of the next run, which starts so many hours after the last."""
        self.runs += 1
        self.github.now += hours * HOUR
        return ci_run(self.runs, cases, sha=commit(self.runs), repo=self.github.repo,
                      started=timestamp(self.github.now - 60), **origin)

    def earlier(self, *runs, **origin):
        """Runs that track-flakes does not see. A string has a letter for each run of the test t."""
        for each in runs:
            for cases in ([LETTERS[letter]() + [case("other")] for letter in each]
                          if isinstance(each, str) else [each]):
                self.unrecorded += self.records(cases, past=True, **origin)

    def tally(self, cases, *flags, **origin):
        if isinstance(cases, str):
            self.earlier(cases[:-1], **origin)
            cases = LETTERS[cases[-1]]() + [case("other")]
        records, self.unrecorded = self.unrecorded + self.records(cases, **origin), []
        self.tallied = judge(records, "--record", *flags)
        return self.tallied

    def track(self, *args, env=None):
        return run("track-flakes", "--history", HISTORY, *args, input=self.tallied.stdout,
                   env={**self.github.env(), **(env or {})})

    def run(self, cases, *args, **origin):
        self.tally(cases, **origin)
        return self.track(*args)

    def list(self, *args):
        return run("track-flakes", "--list", "--repo", self.github.repo, *args,
                   env=self.github.env())

    def quarantine(self):
        """flaky-tally's option for the open issues."""
        listed = self.list()
        assert listed.status == 0, listed
        return f"--quarantine-issues={write('issues.txt', listed.stdout)}"


def actions(result):
    return [(each["action"], each.get("number")) for each in result.of("issue")]


def day(number):
    return timestamp(FIRST_START + number * DAY)[:10]
