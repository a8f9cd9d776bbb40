"""Hand-written streams for flaky-tally."""

from harness import run, stream


def case(name="t", status="passed", **fields):
    return {"type": "case", "classname": "pkg.C", "name": name, "status": status, **fields}


def problem(kind, level="warning", **fields):
    return {"type": "problem", "level": level, "kind": kind, "message": f"a {kind}", **fields}


def tally(records, *args, **options):
    errors = sum(record.get("level") == "error" for record in records)
    return run("flaky-tally", *args, input=stream(*records, errors=errors), **options)


def by_name(result):
    return {test["name"]: test for test in result.of("test")}


def pick(record, *keys):
    return tuple(record.get(key) for key in keys)


def ci_run(run_id, cases, *, branch="main", sha=None, attempt=1, past=False, **origin):
    """The records of one attempt of a run: its cases, then their report."""
    shared = {"run_id": run_id, "attempt": attempt, "sha": sha or f"sha{run_id}", "past": past}
    report = {"type": "report", "token": f"r{run_id}", "cases": len(cases), "complete": True,
              "branch": branch, "event": "push", **shared, **origin}
    return [{**shared, **each} for each in cases] + [report]


def flake(name="t", **fields):
    """A failure that was retried, and the pass that followed."""
    return [case(name, "failed", retried=True, **fields), case(name, **fields)]
