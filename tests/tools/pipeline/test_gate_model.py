"""The whole gate, on seeded runs whose truth is known: no wrong green, and no wrong red.

TESTPIPE_MODEL_SEEDS tries more seeds than the slow tests do.
"""

import os

import pytest

from gate_model import Model
from harness import shell, write

FAIL_ON = ["red incomplete", "new incomplete", "red flaky incomplete", "incomplete", "red", "new",
           "none"]
QUICK_SEEDS = 12
SEEDS = int(os.environ.get("TESTPIPE_MODEL_SEEDS", 200))


def step_fails(gates):
    """As the action ends its pipeline."""
    options = "".join(f" --fail-on {gate}" for gate in gates if gate in ("red", "new", "flaky"))
    allowed = "" if "incomplete" in gates else "--allow-incomplete"
    result = shell(f"flaky-tally --history history.db --quarantine quarantine.txt {options}"
                   f" <cases.jsonl >tests.jsonl; publish-report {allowed} tests.jsonl")
    assert result.status in (0, 1, 3), result
    return result.status != 0, result


@pytest.mark.parametrize("seed", [
    pytest.param(seed, marks=[pytest.mark.slow] * (seed >= QUICK_SEEDS)) for seed in range(SEEDS)])
def test_the_step_fails_exactly_when_it_should(github, seed):
    model = Model(seed)
    model.add_past(github)
    env = {**github.env(model.add_run(github)), "GITHUB_JOB": "report"}
    write("quarantine.txt", model.quarantine())
    past = shell("fetch-artifacts --reports --last 3 --only-past | merge-junit |"
                 " flaky-tally --history history.db --record", env=env)
    assert past.status == 0, past
    shell(f"fetch-artifacts --reports | merge-junit {model.merge_options()} >cases.jsonl", env=env)
    for gates in map(str.split, FAIL_ON):
        failed, result = step_fails(gates)
        # Artifacts that are only numbered may name no job. The run then says how to make it tell.
        if model.naming == "index" and "incomplete" in gates and "to tell which" in result.text:
            assert failed
            continue
        assert failed == model.must_fail(gates), f"fail-on {gates}\n{model}\n{result.text}"


def test_the_seeds_give_both_sound_and_broken_runs_for_every_gate():
    models = [Model(seed) for seed in range(200)]
    for gates in map(str.split, FAIL_ON[:-1]):
        assert 20 < sum(model.must_fail(gates) for model in models) < 185
    assert sum(model.has_red() and not model.must_fail(["new", "incomplete"])
               for model in models) > 30
