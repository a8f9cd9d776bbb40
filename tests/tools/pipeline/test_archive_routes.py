"""Archives are opened wherever they lie, and read the same with and without unzip-reports."""

import bz2
import gzip
import lzma
import sqlite3
import struct
import subprocess
import zipfile
from pathlib import Path

import pytest

from harness import need, run, shell, stream, write
from junit_files import tarred, zipped

LCOV = "SF:src/a.c\nDA:1,1\nDA:2,0\nend_of_record\n"
MEMORY_BYTES = 4 << 20


def report(name, body="", padding=0):
    return (f'<testsuite name="unit"><!--{" " * padding}-->'
            f'<testcase classname="shop.Cart" name="{name}">{body}</testcase></testsuite>').encode()


RED = report("pays", "<failure/>")


def zstd(data):
    return subprocess.run([need("zstd"), "-c"], input=data, capture_output=True, check=True).stdout


COMPRESSORS = {"gz": gzip.compress, "xz": lzma.compress, "zst": zstd, "bz2": bz2.compress}
ROUTES = ["merge-junit d", "unzip-reports d | merge-junit"]


def artifacts(**archives):
    return stream(*[{"type": "artifact", "name": name, "path": str(write(f"{name}.zip", data)),
                     "run_id": 7, "attempt": 1} for name, data in archives.items()])


def unpacked():
    return sorted(path.name for path in Path(".testpipe").glob("*/**/*") if path.is_file())


def comparable(result):
    return [{name: value for name, value in record.items()
             if name != "path" or record["type"] not in ("report", "problem")}
            for record in result.records if record["type"] not in ("file", "artifact")]


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_compressed_tars_and_files_in_a_folder(route, suffix):
    compress = COMPRESSORS[suffix]
    write(f"d/mac-1of1.tar.{suffix}", compress(tarred({"junit.xml": RED})))
    write(f"d/one/junit.xml.{suffix}", compress(report("adds")))
    inner = compress(tarred({"j.xml": report("ships")}))
    write("d/win.zip", zipped({f"inner.tar.{suffix}": inner}))
    write(f"d/empty.log.{suffix}", compress(b""))
    result = shell(route)
    assert [(each["name"], each["config"]) for each in result.of("case")] == [
        ("pays", "mac"), ("adds", "d/one"), ("ships", "win")]
    assert result.problems() == []


@pytest.mark.parametrize("suffix", COMPRESSORS)
@pytest.mark.parametrize("name", ["a.tar", "a.xml"])
def test_a_compressed_file_that_is_cut_or_spoilt_is_never_whole(suffix, name):
    whole = COMPRESSORS[suffix](tarred({"junit.xml": RED}) if name == "a.tar" else RED)
    middle = len(whole) // 2
    spoilt = whole[:middle] + bytes([whole[middle] ^ 0xFF]) + whole[middle + 1:]
    for data in (whole[:5], whole[:12], whole[:middle], whole[:-1], spoilt):
        write(f"d/{name}.{suffix}", data)
        assert run("merge-junit", "d").status == 3, data


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("wide", [False, True])
def test_a_zip_with_fewer_members_than_it_declares_is_damaged(route, wide, monkeypatch):
    if wide:
        monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 1)
    data = bytearray(zipped({"a.xml": report("adds"), "b.xml": RED}))
    write("d/a.zip", bytes(data))
    assert shell(route).problems() == []
    # The first name in the directory grows over the second entry.
    struct.pack_into("<H", data, data.index(b"PK\1\2") + 28, len("a.xml") + 46 + len("b.xml"))
    write("d/a.zip", bytes(data))
    assert shell(route).problems("error") == ["damaged-archive"]


@pytest.mark.parametrize("jobs", [1, 3])
def test_both_routes_give_the_same_records_and_one_writes_nothing(jobs):
    big = {f"attempt-{attempt}/big{number}.xml": report(f"big{number}", padding=MEMORY_BYTES // 2)
           for attempt in (1, 2) for number in range(2)}
    spoilt = zipped({"a.xml": report("kept"), "b.xml": report("lost")}, zipfile.ZIP_STORED)
    write("loose.zip", zipped({**big, "lcov.info": LCOV}))
    fetched = artifacts(
        linux=zipped({**big, "cov/lcov.info": LCOV, "shot.png": b"\x89PNG", "red.xml": RED}),
        nested=zipped({"inner.zip": zipped(big), "one.xml.gz": gzip.compress(report("gz"))}),
        cut=zipped({"junit.xml": RED[:-20], "empty.xml": ""}),
        spoilt=spoilt.replace(b"lost", b"lust"), logs=zipped({"log.txt": "killed"}))
    direct = shell(f"merge-junit --jobs {jobs} --mixed - loose.zip | flaky-tally | "
                   f"coverage-export --jobs {jobs} --after-merge - loose.zip", input=fetched)
    assert not Path(".testpipe").exists()
    assert {each["path"] for each in direct.of("report")} == {
        "linux.zip", "nested.zip", "cut.zip", "spoilt.zip", "loose.zip"}
    assert sorted(direct.problems()) == ["damaged-archive", "damaged-report", "empty-artifact",
                                         "empty-report"]
    assert sum(each["cases"] for each in direct.of("report")) == 15 and direct.of("coverage")
    by_disk = shell("unzip-reports - loose.zip | merge-junit | flaky-tally | coverage-export",
                    input=fetched)
    assert comparable(direct) == comparable(by_disk) and "red.xml" in unpacked()


@pytest.mark.parametrize("pipeline", [
    "merge-junit | merge-junit | coverage-export | coverage-export --allow-empty",
    "coverage-export | merge-junit",
])
def test_an_artifact_is_read_once_for_each_kind(pipeline):
    result = shell(pipeline, input=artifacts(unit=zipped({"j.xml": RED, "lcov.info": LCOV})))
    assert (len(result.of("case")), len(result.of("coverage")), result.status) == (1, 1, 0)


def test_records_among_the_operands_are_not_passed_on_twice():
    write("part.jsonl", run("merge-junit", write("j.xml", RED)).stdout)
    write("lcov.info", LCOV)
    result = shell("merge-junit --mixed part.jsonl lcov.info | "
                   "coverage-export --after-merge - part.jsonl lcov.info")
    assert (len(result.of("case")), len(result.of("coverage")), result.problems()) == (1, 1, [])


def test_only_the_folders_of_tests_are_unpacked():
    """The report comes first, so it is read a second time for the folder that nobody claimed."""
    folder = "out/shop_Cart__adds/"
    fetched = artifacts(
        unit=zipped({"junit.xml": report("adds"), "log.txt": "x"}),
        shots=zipped({folder + "NAME": "shop_Cart__adds", folder + "a/shot.png": "x",
                      "b.txt": "x"}))
    direct = run("merge-junit", input=fetched)
    assert unpacked() == ["NAME", "shot.png"] and direct.problems() == []
    attachment = direct.one("attachment")
    assert attachment["classname"] == "shop.Cart" and Path(attachment["path"]).is_file()
    assert comparable(direct) == comparable(shell("unzip-reports | merge-junit", input=fetched))


def test_of_coverage_only_a_database_is_unpacked():
    with sqlite3.connect("data") as data:
        data.executescript("""
            create table coverage_schema (version integer); insert into coverage_schema values (7);
            create table meta (key text, value text); insert into meta values ('has_arcs', '0');
            create table file (id integer primary key, path text);
            insert into file values (1, 'b.py');
            create table line_bits (file_id integer, context_id integer, numbits blob);
            insert into line_bits values (1, 1, x'06');
            create table arc (file_id integer, context_id integer, fromno integer, tono integer);
        """)
    write("c.zip", zipped({".coverage": Path("data").read_bytes(), "lcov.info": LCOV}))
    result = run("coverage-export", "c.zip")
    assert len(result.of("coverage")) == 2 and unpacked() == [".coverage"], result


def test_a_large_tar_and_a_zip_that_is_read_backwards_go_to_disk():
    write("a.tar", tarred({"big.xml": report("big", padding=MEMORY_BYTES), "small.xml": RED}))
    assert len(run("merge-junit", "a.tar").of("case")) == 2 and unpacked() == ["big.xml"]
    write("b.zip", zipped({"full.txt": " " * MEMORY_BYTES,
                           **{f"attempt-{n}/j.xml": report(n) for n in range(1, 71)}}))
    names = [each["name"] for each in run("merge-junit", "b.zip").of("case")]
    assert names == [str(n) for n in range(70, 0, -1)] and unpacked().count("j.xml") == 70


def test_an_archive_on_standard_input_has_no_path():
    assert run("merge-junit", input=zipped({"j.xml": RED})).one("report")["path"] == "-"
