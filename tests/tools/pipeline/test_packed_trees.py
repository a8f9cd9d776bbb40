"""A tree gives the same verdict as a folder, packed whole and packed in parts."""

import gzip
import lzma
import os
import zipfile

import pytest

from harness import run, shell, write
from junit_files import tarred, zipped

PASS = b'<testsuite><testcase classname="a" name="t"/></testsuite>'
FAIL = b'<testsuite><testcase classname="a" name="t"><failure/></testcase></testsuite>'
LCOV = b"SF:src/a.c\nDA:1,1\nend_of_record\n"
BOTH = {"junit.xml": PASS, "lcov.info": LCOV}
ROUTES = ["merge-junit {}", "unzip-reports {} | merge-junit"]


def tgz(members):
    return gzip.compress(tarred(members))


def forms(tree):
    """Writes the tree as a folder, a zip and a tar, and gives their names."""
    for path, content in tree.items():
        write(f"d/{path}", content)
    return ["d", write("all.zip", zipped(tree)), write("all.tar.gz", tgz(tree))]


def plain(folders):
    return {f"{folder}/{name}": content for folder in folders for name, content in BOTH.items()}


def zips(folders):
    return {f"{folder}.zip": zipped(BOTH) for folder in folders}


def zips_inside(folders):
    return {f"{folder}/test.zip": zipped(BOTH) for folder in folders}


def verdict(command):
    return shell(f"{command} | flaky-tally").one("summary")["result"]


@pytest.mark.parametrize("lay_out", [plain, zips, zips_inside])
@pytest.mark.parametrize("folders, lost", [
    ("linux/test-1of2 linux/test-2of2 mac/test-2of2", 1),
    ("linux/test-1of2 linux/test-2of2 mac/test-1of2 mac/test-2of2", 0),
    ("linux-1of2 linux-2of2 mac-2of2", 1),
    ("linux-1of2 mac-2of2", 2),
    ("linux-1of2 linux-2of2 mac-1of3 mac-2of3 mac-3of3", 0),
])
def test_a_lost_shard_is_missed_however_the_tree_is_packed(lay_out, folders, lost):
    for form in forms(lay_out(folders.split())):
        for route in [*ROUTES, "coverage-export {}"]:
            assert shell(route.format(form)).problems() == ["missing-shard"] * lost, (form, route)


def test_sets_stay_apart_in_parts_and_in_the_merged_file_and_keep_their_configuration():
    write("all.zip", zipped(plain(["linux-1of2", "mac-2of2"])))
    part = run("merge-junit", "--partial", "--xml", "m.xml", "all.zip")
    assert {each["config"] for each in part.of("case")} == {"all"}
    for joined in (run("merge-junit", input=part.stdout), run("merge-junit", "m.xml")):
        assert "all, in mac: shard 1 of 2" in joined.stderr
    assert run("merge-junit", "--config", "one", "all.zip").problems() == []


@pytest.mark.parametrize("tree", [
    zips(["east/test-1of2", "west/test-2of2"]),
    zips(["test-1of2/test-1of2", "test-2of2/test-2of2"]),
    {"t-1of2.zip": zipped({"a/j-1of2.xml": PASS, "b/j-1of2.xml": PASS}),
     "t-2of2.zip": zipped({"a/j-2of2.xml": PASS})},
    {"test-reports-test-default-1-2-linux_31234567890.zip": zipped(plain(["a", "b"])),
     "test-reports-test-default-2-2-linux_31234567891.zip": zipped(plain(["a"]))},
], ids=["spread", "own folders", "uneven packages", "pytorch"])
def test_a_whole_set_is_not_taken_for_several(tree):
    for form in forms(tree):
        assert run("merge-junit", form).problems() == [], form


@pytest.mark.parametrize("second, member, expected", [
    ("mac", "core/junit.xml", "fail"), ("linux", "core/junit.xml", "pass"),
    ("linux", "junit.xml", "pass")])
def test_only_an_archive_of_the_same_folder_is_a_later_attempt(second, member, expected):
    write("d/linux/r-attempt-1.zip", zipped({"core/junit.xml": FAIL}))
    write(f"d/{second}/r-attempt-2.zip", zipped({member: PASS}))
    for route in ROUTES:
        summary = shell(route.format("d") + " | flaky-tally").one("summary")
        assert (summary["result"], summary["flaky"]) == (expected, int(expected == "pass"))


def test_another_folders_archive_does_not_make_up_for_a_lost_report():
    write("d/linux/r-attempt-1.zip", zipped({"a.xml": PASS, "b.xml": PASS[:-9]}))
    write("d/linux/r-attempt-2.zip", zipped({"a.xml": PASS}))
    write("d/mac/r-attempt-2.zip", zipped({"a.xml": PASS, "b.xml": PASS}))
    assert run("merge-junit", "d").problems("error") == ["damaged-report"]


def test_messages_name_an_archives_folder_and_config_from_does_not_see_it():
    write("d/mac/r.zip", zipped({"junit.xml": PASS[:-9], "lcov.info": ""}))
    write("d/win/r.zip", zipped({"log.txt": "killed"}))
    for route in ROUTES:
        result = shell(route.format("d") + " --config-from '^[^/]*'")
        assert "d/mac/r.zip/junit.xml: " in result.stderr and "d/win/r.zip: " in result.stderr
        assert result.one("report")["config"] == "r.zip"
    assert "d/mac/r.zip/lcov.info: " in run("coverage-export", "d").stderr


@pytest.mark.parametrize("name, data, kind", [
    ("mac.zip", b'{"message":"Not Found"}', "not-a-report"),
    ("mac.zip", b"Service unavailable", "damaged-archive"),
    ("mac.zip", b"PK\3", "damaged-archive"),
    ("mac.zip", bytes(1024), "damaged-archive"),
    ("mac.tar", tarred(BOTH)[:100], "damaged-archive"),
    ("mac.tar.gz", gzip.compress(tarred(BOTH)[:100]), "damaged-archive"),
    ("mac.tgz", b"\x1f", "damaged-archive"),
], ids=["json", "text", "cut zip", "zeros", "cut tar", "cut tar in gzip", "cut gzip"])
def test_what_is_only_named_as_an_archive_is_an_error_wherever_it_lies(name, data, kind):
    for form in forms({"linux.zip": zipped(BOTH), name: data}):
        for route in [*ROUTES, "merge-junit --include '*.xml' {}"]:
            assert shell(route.format(form)).problems() == [kind], (form, route)
        assert run("coverage-export", "--strict", form).status == 3
        assert run("merge-junit", "--exclude", "mac.*", form).problems() == []


def test_fixtures_of_packages_and_tests_and_apples_metadata_are_no_archives():
    write("d/._a.zip", b"\0\5\x16\7" + bytes(600))
    write("d/a.zip", zipped({
        "junit.xml": PASS, "__MACOSX/._b.zip": b"\0\5\x16\7",
        "app.jar": zipped({"bad.zip": "text", "odd.zip": "{}"}),
        "out/a__t/NAME": "a__t", "out/a__t/tmp/bad.zip": "text"}))
    for route in ROUTES:
        assert shell(route.format("d")).problems() == []


@pytest.mark.parametrize("name, data", [
    ("mac.zip", zipped({})), ("mac.tar", tarred({})), ("mac.tar", bytes(1024)),
    ("mac.tar.gz", tgz({})), ("mac.tgz", tgz({})), ("mac.tar.xz", lzma.compress(tarred({}))),
], ids=["zip", "tar", "short tar", "tar.gz", "tgz", "tar.xz"])
def test_an_archive_with_no_member_is_a_warning_wherever_it_lies(name, data):
    for form in [*forms({"linux.zip": zipped(BOTH), name: data}), "d/*"]:
        for route in ROUTES:
            result = shell(route.format(form))
            assert (result.status, result.problems()) == (0, ["empty-artifact"]), (form, route)
        assert shell(f"coverage-export --strict {form}").problems() == []


def zipped_wide(members):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 0)
        return zipped(members)


@pytest.mark.parametrize("first", [zipped, zipped_wide, tarred, tgz])
@pytest.mark.parametrize("second", [zipped, zipped_wide, tarred, tgz])
def test_archives_that_were_joined_are_an_error(first, second):
    assert run("merge-junit", input=first(BOTH)).problems() == []
    for tool in ("merge-junit", "coverage-export --strict", "unzip-reports"):
        result = run(*tool.split(), input=first(BOTH) + second(BOTH))
        assert "damaged-archive" in result.problems("error"), tool


def test_a_cut_zip_is_not_taken_for_the_last_zip_that_it_stores():
    whole = zipped({"a.xml": FAIL, "inner.zip": zipped(BOTH), "b.xml": FAIL})
    result = run("merge-junit", write("all.zip", whole[:whole.rindex(b"PK\3\4")]))
    assert result.problems() == ["damaged-archive"] and "cut off" in result.stderr
    assert [each["status"] for each in result.of("case")] == ["failed", "passed"]


@pytest.mark.parametrize("pack", [zipped, tarred, tgz])
def test_padding_is_no_second_archive_and_hides_none(pack):
    assert run("merge-junit", input=pack(BOTH) + bytes(4096)).problems() == []
    joined = run("merge-junit", input=pack(BOTH) + bytes(4096) + pack(BOTH))
    assert joined.problems() == ["damaged-archive"]


def test_a_link_to_a_folder_that_is_not_read_is_named():
    write("d/linux/junit.xml", PASS)
    write("d2/junit.xml", FAIL)
    os.symlink("linux", "d/latest")
    assert run("merge-junit", "d").problems() == []
    os.symlink("../d2", "d/mac")
    for route in ROUTES:
        result = shell(route.format("d"))
        assert result.problems() == ["skipped-member"] and "d/mac: a link" in result.stderr
    assert run("merge-junit", "d", "--exclude", "mac").problems() == []
    assert run("merge-junit", "d", "d/mac").problems() == []
    assert verdict("merge-junit d d/mac") == "fail"
