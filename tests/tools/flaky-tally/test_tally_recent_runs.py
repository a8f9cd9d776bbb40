"""The totals of the latest runs, and each test's part in them."""

from tallying import by_name, case, ci_run, flake, judge, pick, record, spelled, tally


def test_the_latest_runs_come_oldest_first_with_their_totals():
    coverage = {"type": "coverage-summary", "files": 1, "lines": 8, "covered": 6}
    record([coverage, *ci_run(1, [case("a", seconds=2.0), case("b", "failed", seconds=0.5)],
                              started="2099-03-01T10:00:00Z", repo="octo/widgets")],
           ci_run(2, [case("a"), *flake("b")], branch="other", started="2099-03-02T10:00:00Z"))
    first, second, now = judge(ci_run(3, [case("a")], branch="topic")).of("recent-run")
    assert first == {"type": "recent-run", "repo": "octo/widgets", "run_id": 1, "sha": "sha1",
                     "branch": "main", "started": "2099-03-01T10:00:00Z", "of_base": True,
                     "complete": True, "tests": 2, "failed": 1, "flaky": 0, "seconds": 2.5,
                     "coverage": 75}
    assert pick(second, "branch", "failed", "flaky") == ("other", 0, 1)
    assert not {"of_base", "coverage", "judged"} & set(second)
    assert now["judged"] and "started" not in now


def test_a_run_with_no_past_has_none_and_a_long_past_only_its_end():
    assert judge(ci_run(1, [case()]), "--record").of("recent-run") == []
    runs = tally(spelled("p" * 40) + ci_run(41, [case()])).of("recent-run")
    assert [run["run_id"] for run in runs] == list(range(12, 42))


def test_a_test_that_missed_runs_says_which():
    result = tally(spelled("k-sp") + ci_run(9, [case("t", "failed"), case("other")]))
    assert pick(by_name(result)["t"], "recent", "recent_by_run") == ("kpf", "k--pf")
    assert "recent_by_run" not in by_name(tally(spelled("kp") + ci_run(9, [case()])))["t"]
