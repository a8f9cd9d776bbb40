"""Only the same thing run again forgives a failure or stands in for a shard."""

import zipfile

import pytest

from harness import run, write
from junit_files import case, suite

BAD = '<failure message="wrong"/>'
PASS, FAIL = suite(case("t", "", "a.B")), suite(case("t", BAD, "a.B"))


def artifact(name, files):
    with zipfile.ZipFile(name, "w") as archive:
        for member, text in files.items():
            archive.writestr(member, text)
    return name


def cases(*args):
    return run("merge-junit", *args).stdout


def judge(stream, *flags):
    return run("flaky-tally", *flags, input=stream)


def result(stream, *flags):
    return judge(stream, *flags).of("summary")[0]["result"]


def both_ways(*args):
    """The records as read, and as read back from a merged file."""
    return cases(*args, "--xml", "merged.xml"), cases("merged.xml")


@pytest.mark.parametrize("failing, passing, forgiven", [
    ("mac", "linux", False), ("packages/one", "packages/two", False), ("py3.11", "py3.12", False),
    ("try-1/mac", "try-2/linux", False), (".", "linux", False), ("entry-1", "entry-2", False),
    ("try-1", "try-2", True), ("mac/run1", "mac/run2", True), ("results", "results-rerun", True),
    (".", "retry", True), ("out/2026-01-02T10-00-00", "out/2026-01-02T10-05-00", True),
])
def test_folders_of_an_artifact(failing, passing, forgiven):
    name = artifact("unit.zip", {f"{failing}/r.xml": FAIL, f"{passing}/r.xml": PASS})
    for stream in both_ways(name):
        assert result(stream, "--retries") == ("pass" if forgiven else "fail")


def test_packages_of_one_scope_stay_apart_under_a_given_configuration():
    name = artifact("unit.zip", {"packages/@shop/api/r.xml": FAIL,
                                 "packages/@shop/web/r.xml": PASS})
    assert result(cases(name, "--config", "unit"), "--retries") == "fail"


@pytest.mark.parametrize("first, second, expected", [
    ({"linux/r.xml": PASS, "mac/r.xml": FAIL}, ["linux/r.xml"], "fail"),
    ({"linux/r.xml": PASS, "mac/r.xml": FAIL}, ["r.xml"], "fail"),
    ({"mac/r.xml": FAIL}, ["linux/r.xml"], "fail"),
    ({"linux/r.xml": PASS, "mac/r.xml": FAIL}, ["linux/r.xml", "mac/r.xml"], "pass"),
    ({"r.xml": FAIL}, ["core/target/r.xml"], "pass"),
    ({"3f2a91c07b55/r.xml": FAIL}, ["90e17d4426ab/r.xml"], "pass"),
])
def test_a_later_attempt_forgives_only_its_own_folder(first, second, expected):
    names = (artifact("unit-attempt-1.zip", first),
             artifact("unit-attempt-2.zip", dict.fromkeys(second, PASS)))
    assert result(cases(*names)) == expected


@pytest.mark.parametrize("parent, expected", [("out", "pass"), ("packages", "fail")])
def test_a_given_configuration_joins_folders_but_not_packages(parent, expected):
    name = artifact("unit.zip", {f"{parent}/a/r.xml": FAIL, f"{parent}/b/r.xml": PASS})
    assert result(cases("--config", "unit", name), "--retries") == expected


@pytest.mark.parametrize("other, expected", [("a.rb", "pass"), ("b.rb", "fail")])
def test_source_files(other, expected):
    write("r.xml", suite(case(body=BAD, name="t", classname="a.B", file="a.rb"),
                         case(name="t", classname="a.B", file=other)))
    assert result(cases("r.xml"), "--retries") == expected


def test_packages_of_suites():
    write("r.xml", "<testsuites>" + FAIL.replace("<testsuite", '<testsuite package="a"') +
          PASS.replace("<testsuite", '<testsuite package="b"') + "</testsuites>")
    assert result(cases("r.xml"), "--retries") == "fail"


def playwright(**bodies):
    return ('<testsuites id="" name="" tests="2" failures="0" skipped="0" errors="0" time="1">' +
            "".join(f'<testsuite name="a.spec.js" hostname="{project}">'
                    f'<testcase name="t" classname="a.spec.js">{body}</testcase></testsuite>'
                    for project, body in bodies.items()) + "</testsuites>")


def test_a_project_is_a_configuration():
    write("e2e/r.xml", playwright(chromium="", firefox='<rerunFailure message="wrong"/>' + BAD))
    for stream in both_ways("e2e"):
        [test] = judge(stream, "--retries").of("test")
        assert (test["verdict"], test["red"], test["configs"]) == ("failed", True, ["e2e/firefox"])


def test_shards_may_each_hold_one_project():
    write("e2e/r-1of2.xml", playwright(chromium=""))
    write("e2e/r-2of2.xml", playwright(firefox=""))
    assert judge(cases("e2e")).of("problem") == []


def node(**bodies):
    return "<testsuites>" + "".join(
        f'<testsuite name="{name}" disabled="0"><testsuite name="door" disabled="0">'
        f'<testcase name="t" classname="test">{body}</testcase></testsuite></testsuite>'
        for name, body in bodies.items()) + "</testsuites>"


def test_the_suites_of_node_count_and_its_old_ids_are_still_quarantined():
    write("r.xml", node(kiln=BAD, glaze=""))
    write("quarantine.txt", "test::t\n")
    for stream in both_ways("r.xml"):
        assert [(test["id"], test["verdict"]) for test in judge(stream).of("test")] == [
            ("glaze > door::t", "passed"), ("kiln > door::t", "failed")]
        assert result(stream, "--quarantine", "quarantine.txt") == "pass"


@pytest.mark.parametrize("then, cause", [(BAD, "broken-on-base"),
                                         ('<flakyFailure message="wrong"/>', "known-flaky"),
                                         ('<flakyFailure message="other"/>', "new")])
@pytest.mark.parametrize("classname, now", [("test", node(kiln=BAD)),
                                            ("a.spec.js", playwright(firefox=BAD))])
def test_history_under_former_names_applies(classname, now, then, cause):
    write("unit/r.xml", suite(case(body=then, name="t", classname=classname)))
    judge(cases("--run-id=1", "--sha=1111111", "--branch=main", "unit"), "--history=h", "--record")
    write("unit/r.xml", now)
    judged = judge(cases("--run-id=2", "--sha=2222222", "--branch=topic", "unit"), "--history=h")
    assert [test["cause"] for test in judged.of("test")] == [cause]
    assert judged.of("change") == []


def test_a_namesake_makes_no_flake_in_history():
    files = {"linux/r.xml": PASS, "mac/r.xml": FAIL}
    names = [artifact(f"unit-attempt-{n}.zip", files) for n in (1, 2)]
    judge(cases("--run-id=1", "--sha=1111111", "--branch=old", *names), "--history=h", "--record")
    judged = judge(cases("--run-id=2", "--sha=2222222", names[0]), "--history=h")
    assert [test["cause"] for test in judged.of("test")] == ["new"]


def test_retries_for_some_configurations():
    write("gradle/r.xml", suite(case(body=BAD, name="g"), case(name="g")))
    write("tox/py311.xml", FAIL)
    write("tox/py312.xml", PASS)
    stream = cases("gradle", "tox")
    assert "pass --retries-in 'gradle'." in judge(stream, "--format=text").text
    assert "--retries" not in judge(cases("tox"), "--format=text").text
    assert [test["id"] for test in judge(stream, "--retries-in=grad*").of("test")
            if test.get("red")] == ["a.B::t"]


@pytest.mark.parametrize("members, missing", [
    ("linux/r-1of2 linux/r-2of2 mac/r-1of2", [2]),
    ("linux/1of2/r linux/2of2/r mac/2of2/r", [1]),
    ("east/r-1of2 west/r-2of2", []),
    ("1of2/core/r 1of2/web/r 2of2/core/r", []),
    ("a/r-1of1 b/r-1of2 b/r-2of2", []),
    ("a/shard_1_of_3/test a/shard_3_of_3/test", [2]),
    ("a/shard_1_of_2/test b/shard_2_of_2/test", [2, 1]),
    ("a/shard_1_of_1/test b/shard_1_of_2/test b/shard_2_of_2/test c/test", []),
])
def test_sets_of_shards(members, missing):
    name = artifact("unit.zip", {f"{member}.xml": suite(case(name=member))
                                 for member in members.split()})
    assert [(problem["kind"], problem["shard"]) for problem in judge(cases(name)).of("problem")
            ] == [("missing-shard", shard) for shard in missing]
    assert result(both_ways(name)[1]) == ("incomplete" if missing else "pass")


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("last, verdict, expected", [(PASS, "flaky", "pass"),
                                                     (FAIL, "failed", "fail"),
                                                     (None, "failed", "incomplete")])
def test_bazels_attempts(zipped, last, verdict, expected):
    files = {"logs/cart/test_attempts/attempt_1.xml": FAIL}
    if last:
        files["logs/cart/test.xml"] = last
    for name, text in files.items():
        write(name, text)
    for stream in both_ways(artifact("logs.zip", files) if zipped else "logs"):
        assert [test["verdict"] for test in judge(stream).of("test")] == [verdict]
        assert result(stream) == expected


def test_pytests_tries_under_another_suite_name():
    write("r.xml", '<testsuite name="backend" errors="0" failures="1" skipped="0" tests="1" '
          f'time="1">{case("t")}{case(body=BAD, name="t")}</testsuite>')
    [test] = judge(cases("r.xml"), "--retries").of("test")
    assert (test["verdict"], test["red"]) == ("failed", True)
