"""Seeded workflows whose truth is known, held against the ties and the verdict on their jobs."""

import itertools
import random

import pytest

from github_standin import FIRST_START, timestamp
from harness import write
from tallying import case, problem, tally

KEYS = ["test", "unit", "e2e", "Integration Tests", "ci"]
MATRICES = [[], [["linux", "mac", "win"]], [["ubuntu-latest", "macos-latest"], ["3.9", "3.12"]],
            [["1", "2", "3"]]]


class Workflow:
    """Its jobs start and end within seconds of each other, so that times alone tell little."""

    def __init__(self, seed, marked):
        self.random, self.marked = random.Random(seed), marked
        self.records, self.makers, self.broken = [], {}, False
        self.ids = itertools.count(10**10)
        self.add_job("lint", None, [])
        for key in self.random.sample(KEYS, self.random.randint(1, 3)):
            parts = self.random.choice([[""], [""], ["fast", "slow"]])
            pattern = self.random.choice(["{key}-{values}-{part}", "junit-{values}-{key}-{part}"])
            for values in itertools.product(*self.random.choice(MATRICES)):
                names = [pattern.format(key=key, values="-".join(values), part=part)
                         for part in parts]
                self.add_job(f"{key} ({', '.join(values)})" if values else key,
                             self.random.choices(["passes", "fails", "goes on", "dies", "crashes"],
                                                 [20, 8, 3, 1, 1])[0], names)

    def add_job(self, name, fate, artifacts):
        """One that "goes on" has a failure and continue-on-error; one that crashes has none."""
        id, at = next(self.ids), FIRST_START + self.random.randint(60, 75)
        failed = fate in ("fails", "dies", "crashes")
        uploads = [] if fate == "dies" else artifacts
        self.broken |= fate in ("dies", "crashes")
        self.records.append({
            "type": "job", "name": name, "job_id": id, "url": f"https://x.test/{id}", "attempt": 1,
            "conclusion": "failure" if failed else "success", "runner": f"runner {id}",
            "began": timestamp(FIRST_START), "ended": timestamp(at + 3),
            "uploads": [{"began": timestamp(at - 1), "ended": timestamp(at)} for _ in uploads]})
        if failed:
            self.records.append(problem("job-failed", url=f"https://x.test/{id}"))
        for artifact in uploads:
            bad = fate in ("fails", "goes on") and artifact == uploads[0]
            shared = {"config": artifact, "attempt": 1}
            mark = {"runner": f"runner {id}", "ran_at": timestamp(at - 30)} if self.marked else {}
            self.makers[artifact] = id
            self.records += [
                case("t", "failed" if bad else "passed", batch=f"{artifact}.0", **shared),
                {"type": "report", "token": artifact, "artifact": artifact, "cases": 1,
                 "complete": True, "uploaded": timestamp(at), **shared, **mark}]


@pytest.mark.parametrize("marked, seeds", [
    (False, range(60)), (True, range(20)),
    pytest.param(False, range(60, 600), marks=pytest.mark.slow)])
def test_no_broken_run_is_green_and_no_sound_one_is_red(marked, seeds):
    quarantine, outcomes, wrong = write("q.txt", "pkg.*\n"), set(), []
    for seed in seeds:
        workflow = Workflow(seed, marked)
        result = tally(workflow.records, "--quarantine", quarantine, "--fail-on", "red")
        outcomes.add(result.status)
        if result.status != (3 if workflow.broken else 0):
            wrong.append((seed, result.status, result.stderr[-400:]))
        wrong += [(seed, tie["artifact"], tie["job"]) for tie in result.of("tie")
                  if tie["job_id"] != workflow.makers[tie["artifact"]]]
    assert (wrong, outcomes) == ([], {0, 3})
