"""unzip-reports: archives of every kind, good and bad."""

import gzip
import os
import random
import tarfile
import zipfile
from pathlib import Path

import pytest

from harness import run, shell, stream, write
from junit_files import passing, pick, tarred, zipped

TWO = {"a.xml": "one", "deep/b.xml": "two"}
NOISE = random.Random(1).randbytes(200_000)


def unzip(data, *args, name="in.zip"):
    return run("unzip-reports", "--dir", "out", write(name, data), *args)


def contents(result):
    return [(file.get("member"), Path(file["path"]).read_text()) for file in result.of("file")]


def written():
    return sorted(path for path in Path("out").rglob("*") if not path.is_dir())


@pytest.mark.parametrize("data", [
    zipped(TWO), zipped(TWO, zipfile.ZIP_STORED), zipped(TWO, zip64=True), tarred(TWO),
    tarred(TWO, "w:gz"),
], ids=["zip", "stored", "zip64", "tar", "tar.gz"])
def test_archives_are_told_by_content(data):
    result = unzip(data, name="download")
    assert (result.status, contents(result)) == (0, list(TWO.items()))
    assert pick(result.of("file"), "bytes", "artifact") == [(3, "download")] * 2


def test_a_gzipped_file_is_inflated():
    assert contents(unzip(gzip.compress(b"one"), name="a.xml.gz")) == [("a.xml.gz", "one")]


def test_an_archive_is_read_from_standard_input():
    assert contents(run("unzip-reports", input=zipped(TWO))) == list(TWO.items())


def test_any_other_file_is_handed_on_where_it_is():
    assert unzip("text", name="notes.txt").one("file") == {
        "type": "file", "path": "notes.txt", "bytes": 4, "named": True}


def test_archives_inside_archives_and_folders_are_unpacked():
    inner = zipped({"t.tar.gz": tarred({"c.xml.gz": gzip.compress(b"three")}, "w:gz")})
    write("in/outer.zip", zipped({"inner.zip": inner}))
    write("in/plain.xml", "plain")
    assert contents(run("unzip-reports", "in")) == [("inner.zip/t.tar.gz/c.xml", "three"),
                                                    (None, "plain")]


@pytest.mark.parametrize("name, member", [
    ("résumé/测试.xml", "résumé/测试.xml"), ("win\\dows\\a.xml", "win/dows/a.xml"),
    ("./a//b.xml", "a/b.xml"), ("n" * 300 + ".xml", "n" * 300 + ".xml"),
    ("d/" * 100 + "a.xml", "d/" * 100 + "a.xml"),
], ids=["non-ascii", "backslashes", "dots", "long", "deep"])
def test_odd_names_are_kept(name, member):
    assert contents(unzip(zipped({name: "x"}))) == [(member, "x")]


def test_names_that_are_not_utf8_arrive():
    write(os.fsdecode(b"in/caf\xe9.xml"), passing())
    write("in/a.zip", zipped({"cafX.xml": passing()}).replace(b"cafX", b"caf\xe9"))
    result = shell("unzip-reports in | merge-junit")
    assert (result.status, len(result.of("case"))) == (0, 2)


def test_same_named_members_never_overwrite_each_other():
    members = [("a", "1"), ("a", "2"), ("a/b", "3"), ("c/d", "4"), ("c", "5"), ("./a", "6"),
               ("same-name-1/a", "7")]
    assert [text for _, text in contents(unzip(zipped(members)))] == list("1234567")


def test_same_named_archives_never_overwrite_each_other():
    for text in ("1", "2"):
        write(f"{text}/r.zip", zipped({"a.xml": text}))
    assert contents(run("unzip-reports", "1/r.zip", "2/r.zip")) == [("a.xml", "1"), ("a.xml", "2")]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_nothing_is_written_outside_the_folder(pack, tmp_path):
    names = ["../../up", f"{tmp_path}/absolute", "a/../../../up", "..\\..\\up", "C:\\up", ".."]
    result = unzip(pack([(name, "x") for name in names]))
    assert len(result.of("file")) == len(written()) == len(names)
    assert sorted(os.listdir()) == ["in.zip", "out"]


def test_links_and_devices_are_left_out(tmp_path):
    special = [("link", tarfile.SYMTYPE, str(tmp_path)), ("hard", tarfile.LNKTYPE, "in.tar"),
               ("device", tarfile.CHRTYPE, ""), ("fifo", tarfile.FIFOTYPE, "")]
    result = unzip(tarred({"link/through": "x"}, special=special), name="in.tar")
    assert (result.status, result.problems()) == (0, ["skipped-member"])
    assert [(path.name, path.is_symlink()) for path in written()] == [("through", False)]
    assert not Path("through").exists()


def test_a_link_left_in_the_folder_is_not_followed(tmp_path):
    folder = Path(unzip(zipped({"d/a": "x"})).one("file")["path"]).parent
    folder.rename("elsewhere")
    os.remove("elsewhere/a")
    folder.symlink_to(tmp_path / "elsewhere")
    assert unzip(zipped({"d/a": "x"})).problems() == ["write-failed"]
    assert os.listdir("elsewhere") == []


@pytest.mark.parametrize("args, members", [
    (["--include", "*.xml"], ["a.xml", "d/b.xml", "in.zip/e.xml"]),
    (["--include", "d"], ["d/b.xml", "d/c.log"]),
    (["--include", "**/b.xml", "--include", "/a.*"], ["a.xml", "d/b.xml"]),
    (["--include", "*.xml", "--exclude", "d", "--exclude", "in.zip"], ["a.xml"]),
])
def test_globs_choose_members(args, members):
    data = zipped({"a.xml": "", "d/b.xml": "", "d/c.log": "", "in.zip": zipped({"e.xml": ""})})
    assert pick(unzip(data, *args, name="outer.zip").of("file"), "member") == members


@pytest.mark.parametrize("option, refused, enough", [
    ("--max-bytes", "1M", "3M"), ("--max-members", "3", "4"), ("--max-depth", "1", "2")])
def test_a_limit_names_its_option_and_keeps_what_came_before(option, refused, enough):
    data = zipped({"first": "x", "zeros": bytes(2 << 20), "inner.zip": zipped({"last": "y"})})
    result = unzip(data, option, refused)
    assert (result.status, result.problems()) == (3, ["archive-limit"])
    assert "in.zip" in result.stderr and option in result.stderr
    assert contents(result)[0] == ("first", "x")
    assert unzip(data, option, enough).status == 0


def test_a_size_that_is_not_declared_is_limited_too():
    result = unzip(gzip.compress(bytes(8 << 20)), "--max-bytes", "1M", name="zeros.gz")
    assert (result.problems(), written()) == (["archive-limit"], [])


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 0xFF]) + data[at + 1:]


THREE = {"first": "x", "big": NOISE, "last": "y"}


@pytest.mark.parametrize("data, kept", [
    (zipped(THREE)[:100_000], ["first"]),
    (zipped(THREE)[:-30], ["first", "big", "last"]),
    (flipped(zipped(THREE, zipfile.ZIP_STORED), 100_000), ["first", "last"]),
    (tarred(THREE)[:100_000], ["first"]),
    (tarred(THREE)[:1024], ["first"]),
    (tarred(THREE)[:300], []),
    (tarred(THREE, "w:gz")[:100_000], ["first"]),
    (gzip.compress(NOISE)[:100_000], []),
    (flipped(gzip.compress(NOISE), 100_000), []),
    (b"PK\3\4", []),
    (b"", []),
    (b"Service unavailable", []),
], ids=["cut zip", "no directory", "wrong checksum", "cut tar", "tar cut between members",
        "cut header", "cut tar.gz", "cut gzip", "wrong gzip checksum", "magic", "empty", "text"])
def test_a_damaged_archive_is_a_problem_and_whole_members_are_kept(data, kept):
    result = unzip(data, write("other.zip", zipped({"other": "z"})))
    assert (result.status, result.problems()) == (3, ["damaged-archive"])
    assert result.stderr.startswith("unzip-reports: error: in.zip")
    assert pick(result.of("file"), "member") == [*kept, "other"]
    assert len(written()) == len(kept) + 1


def artifact(name, data, **origin):
    return {"type": "artifact", "name": name, "path": str(write(f"got/{name}", data)), **origin}


def test_an_artifacts_origin_is_handed_on():
    origin = {"repo": "o/r", "run_id": 7, "attempt": 1, "sha": "abc", "superseded": True}
    result = run("unzip-reports", input=stream(artifact("unit", zipped({"a": ""}), **origin),
                                               artifact("bare.xml", passing(), **origin)))
    assert pick(result.of("file"), "artifact", "member") == [("unit", "a"), ("bare.xml",) * 2]
    assert all(origin.items() <= file.items() for file in result.of("file"))
    assert result.of("artifact") == []


def test_an_artifact_without_a_file_is_a_problem():
    result = run("unzip-reports", input=stream({"type": "artifact", "name": "listed"},
                                               {"type": "artifact", "name": "gone", "path": "x"}))
    assert (result.status, result.problems()) == (3, ["unreadable-input"] * 2)
    assert "listed: " in result.stderr and "gone: No such file" in result.stderr


def test_the_default_folder_is_the_runners_or_one_that_git_ignores(tmp_path):
    write("in.zip", zipped(TWO))
    assert run("unzip-reports", "in.zip").of("file")[0]["path"].startswith(".testpipe/")
    assert Path(".testpipe/.gitignore").read_text() == "*\n"
    in_workflow = run("unzip-reports", "in.zip", env={"RUNNER_TEMP": tmp_path / "temp"})
    assert in_workflow.of("file")[0]["path"].startswith(f"{tmp_path}/temp/testpipe/")


@pytest.mark.parametrize("args", [[], ["--dir", "out"]])
def test_a_second_run_does_not_read_the_first_ones_files(args):
    write("in.zip", zipped(TWO))
    assert run("unzip-reports", ".", *args).stdout == run("unzip-reports", ".", *args).stdout


def test_output_does_not_depend_on_jobs():
    for number in range(30):
        data = zipped({"noise": NOISE[:number % 7 * 30_000], "a": "x"})
        write(f"in/{number}.zip", data[:-9] if number % 10 == 3 else data)
    one, many = (run("unzip-reports", "in", "--jobs", jobs) for jobs in (1, 8))
    assert (one.stdout, one.stderr) == (many.stdout, many.stderr)
    assert len(one.of("file")) == 60


def test_text_lists_sizes_and_paths():
    write("in/a.xml", "x" * 2048)
    assert run("unzip-reports", "in", "--format", "text").text.split() == [
        "Size", "File", "2", "KiB", "in/a.xml"]


def test_an_empty_archive_inside_another_is_a_problem():
    result = unzip(zipped({"shard-2.zip": "", "notes": "text"}))
    assert (result.problems(), contents(result)) == (["damaged-archive"], [("notes", "text")])
    assert "in.zip/shard-2.zip: the archive is empty" in result.stderr


def test_include_looks_inside_a_folders_gzipped_files():
    write("in/a.xml.gz", gzip.compress(b"one"))
    write("in/b.log.gz", gzip.compress(b"two"))
    assert contents(run("unzip-reports", "--include", "*.xml", "in")) == [("in/a.xml.gz", "one")]


@pytest.mark.parametrize("pattern, found", [
    ("o/*.xml", ["o/[x].xml", "o/a.xml"]),
    ("o/[x].xml", ["o/[x].xml"]),
    ("o/[ab].xml", ["o/a.xml"]),
    ("**/b.xml", ["o/.hidden/b.xml", "o/p/q/b.xml"]),
    ("o/**/q/", ["o/p/q/b.xml"]),
    ("o/p/**", ["o/p/c.txt", "o/p/q/b.xml"]),
    ("*/p/**/**/*.txt", ["o/p/c.txt"]),
    ("o/*.json", []),
])
def test_an_operand_may_be_a_glob(pattern, found):
    for name in ("a.xml", "[x].xml", ".dot.xml", ".hidden/b.xml", ".git/b.xml", "p/q/b.xml",
                 "p/c.txt"):
        write(f"o/{name}", "<a/>")
    os.symlink("..", "o/.hidden/up")
    result = run("unzip-reports", pattern)
    assert [each["path"] for each in result.of("file")] == found
    assert result.problems() == ([] if found else ["unreadable-input"])
