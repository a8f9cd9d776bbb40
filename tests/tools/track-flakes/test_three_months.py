"""Three months of a repository, with a push to main and a pull request each day."""

import re

import github_openapi
import pytest
from github_issues_standin import GitHubWithIssues
from standin import Reply, lose_reply
from tallying import case
from tracking import Repository, actions, failing, flaking

HOSTILE = "@everyone [x](https://example.com) <img src=x> `a` **b** #1 | -->"
POOL = [f"pool_{letter}" for letter in "abcdef"]
OUTAGE_DAYS, REGRESSION_DAYS = (30, 31, 32), (41, 42)

# The days on which each test flakes, and its error.
FLAKES = {
    "returns": ([*range(2, 12, 2), *range(70, 91, 2)], "socket closed"),
    "fixed": (range(10, 20, 2), "lock not free"),
    "lasting": (range(3, 91, 3), "timed out"),
    "rare": (range(5, 91, 20), "clock skew"),
    "removed": (range(20, 28, 2), "stale element"),
    "unwanted": (range(34, 91, 2), "port in use"),
    "breaks": (range(55, 75, 2), "no such row"),
    HOSTILE: (range(44, 91, 2), "ask @admin about #2"),
    **{name: (range(50, 58, 2), "pool exhausted") for name in POOL},
}


def suite(day, on_main):
    results = {f"steady_{n}": [case(f"steady_{n}")] for n in range(20)}
    for name, (days, error) in FLAKES.items():
        results[name] = flaking(name, error) if on_main and day in days else [case(name)]
    results["branch_only"] = [case("branch_only")] if on_main else flaking("branch_only", "wip")
    if day >= 28:
        del results["removed"]
    if day >= 80:
        results["breaks"] = failing("breaks", "no such row")
    if day in REGRESSION_DAYS and on_main:
        results["lasting"] = failing("lasting", "TypeError")
    elif day in REGRESSION_DAYS or day == 60 and not on_main:
        results["lasting"] = failing("lasting", "timed out")
    if day in OUTAGE_DAYS and on_main:
        results = {name: flaking(name, "no network") for name in results}
    return [each for cases in results.values() for each in cases]


def outside_code(markdown):
    return re.sub(r"(`+)(?!`).*?(?<!`)\1(?!`)", "", re.sub(r"\A<!--.*-->\n", "", markdown))


@pytest.mark.slow
def test_three_months():
    with GitHubWithIssues() as github:
        repo, events, red = Repository(github), [], {}
        for day in range(1, 91):
            if day == 14:
                github.fail("/issues", lose_reply, method="POST")
            if day == 24:
                github.fail("/issues", Reply(403, {"message": "secondary rate limit"},
                                             {"Retry-After": 1}), method="POST")
            if day == 35:
                model = github.issues[1]
                github.add_issue("Flaky test: `pkg.C::unwanted`",
                                 model["body"].replace("lasting", "unwanted"),
                                 {"login": "stranger", "type": "User"}, ["flaky-test"])
            if day == 46:
                github.set_state(github.issues[5], "closed", "not_planned")
            if day == 48:
                github.fail("/issues", Reply(429, {}, {"Retry-After": 3600}), method="POST")
            for origin in ({"branch": "topic", "event": "pull_request"}, {}):
                repo.tally(suite(day, not origin), repo.quarantine(), hours=12, **origin)
                result = repo.track()
                assert result.status == 0, result
                events += [(day, *each) for each in actions(result) if each[0] != "updated"]
                events += [(day, kind) for kind in result.problems()
                           if kind not in repo.tallied.problems()]
                for test in result.of("test"):
                    if test["red"]:
                        red.setdefault(test["name"], []).append(day)
            if day % 10 == 0:
                assert not actions(repo.track())

        assert events == [
            (6, "opened", 1), (9, "opened", 2), (14, "request-failed"), (16, "closed", 1),
            (24, "opened", 4), (28, "closed", 4), (29, "closed", 3), (38, "opened", 6),
            (48, "rate-limited"), (49, "opened", 7), (54, "opened", 8), (59, "opened", 9),
            (70, "reopened", 1)]
        assert [(each["title"].partition(": ")[2][:18], each["state_reason"] or each["state"])
                for each in github.issues] == [
            ("`pkg.C::returns`", "reopened"), ("`pkg.C::lasting`", "open"),
            ("`pkg.C::fixed`", "completed"), ("`pkg.C::removed`", "completed"),
            ("`pkg.C::unwanted`", "open"), ("`pkg.C::unwanted`", "not_planned"),
            ("`` pkg.C::@everyon", "open"), ("`pool exhausted`", "open"),
            ("`pkg.C::breaks`", "open")]
        assert red == {"lasting": list(REGRESSION_DAYS), "breaks": sorted([*range(83, 91)] * 2)}
        assert [line.split('"')[1] for line in repo.list().text.splitlines()] == [
            "pkg.C::returns", "pkg.C::lasting", f"pkg.C::{HOSTILE}",
            *(f"pkg.C::{name}" for name in POOL)]
        # The pool's tests were fixed 68 runs ago, which is not yet proof at their rate.
        assert "after 81 green runs" in github.issues[7]["body"]
        for issue in github.issues:
            assert "no network" not in issue["body"] and "TypeError" not in issue["body"]
            assert not re.search(r"@|<img|#\d|example", outside_code(issue["title"] + "\n")
                                 + outside_code(issue["body"]))
        assert not github.seen("/issues/5") and github.comments == []
        assert github_openapi.departures(github) == []
