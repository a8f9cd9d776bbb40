"""Hand-written streams for flaky-tally."""

from harness import run, stream


def case(name="t", status="passed", **fields):
    return {"type": "case", "classname": "pkg.C", "name": name, "status": status, **fields}


def problem(kind, level="warning", **fields):
    return {"type": "problem", "level": level, "kind": kind, "message": f"a {kind}", **fields}


def tally(records, *args, **options):
    errors = sum(each.get("level") == "error" for each in records)
    return run("flaky-tally", *args, input=stream(*records, errors=errors), **options)


def by_name(result):
    return {test["name"]: test for test in result.of("test")}


def pick(fields, *keys):
    return tuple(fields.get(key) for key in keys)


def ci_run(run_id, cases, *, branch="main", sha=None, attempt=1, past=False, **origin):
    """The records of one attempt of a run: its cases, then their report."""
    shared = {"run_id": run_id, "attempt": attempt, "sha": sha or f"sha{run_id}", "past": past}
    report = {"type": "report", "token": f"r{run_id}", "cases": len(cases), "complete": True,
              "branch": branch, "event": "push", **shared, **origin}
    return [{**shared, **each} for each in cases] + [report]


def flake(name="t", **fields):
    """A failure that was retried, and the pass that followed."""
    return [case(name, "failed", retried=True, **fields), case(name, **fields)]


HISTORY = "history.db"


def judge(records, *args, **options):
    """Tallies against the history in the working folder."""
    return tally(records, "--history", HISTORY, *args, **options)


def record(*runs, flags=()):
    """Adds each run to that history in turn."""
    for records in runs:
        result = judge(records, "--record", *flags)
        assert result.status == 0, result


def spelled(letters, name="t", first_id=1, **origin):
    """Past runs of one test, oldest first: p passed, k flaky, f failed, s skipped, - absent."""
    cases = {"p": [case(name)], "k": flake(name), "f": [case(name, "failed")],
             "s": [case(name, "skipped")], "-": []}
    return [each for run_id, letter in enumerate(letters, first_id)
            for each in ci_run(run_id, [case("other"), *cases[letter]], past=True, **origin)]
