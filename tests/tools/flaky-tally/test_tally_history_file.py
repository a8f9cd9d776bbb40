"""The history as a file: its format, pruning, damage, kills and rivals."""

import json
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
import time
import zlib
from contextlib import closing
from pathlib import Path

import pytest
from harness import BIN, OBEYING_PERMISSIONS, ROOT, environment, run, shell, stream, write
from tallying import HISTORY, by_name, case, ci_run, flake, judge, pick, record, spelled

NOW = ci_run(100, [case(status="failed")], branch="topic")
STORED = ROOT / "tests/cases/history"


def stored():
    return Path(HISTORY).read_bytes()


def sql(statement, *values, path=HISTORY):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement, values).fetchall()


def many(run_id, count, prefix="t", **origin):
    return ci_run(run_id, [case(f"{prefix}{number}") for number in range(count)], **origin)


def days_ago(days):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - days * 86400))


def start_recording(records, name):
    return subprocess.Popen([BIN / "flaky-tally", "--history", HISTORY, "--record",
                             write(name, stream(*records))],
                            stdout=subprocess.DEVNULL, env=environment())


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("flags", [[], ["--keep-days", 36500], ["--record"]], ids=str)
def test_a_stored_history_opens_whole(version, flags):
    """The stored files are never made again: every later release must read them as they are."""
    shutil.copy(STORED / f"version-{version}.db", HISTORY)
    before = stored()
    red = ["steady", "retried", "rerun", "same_commit", "regressed", "forked", "naïve[a::b]"]
    now = [case(name, "failed", config="mac", message="port 2 is shut") for name in red]
    now += [case(f"filler{number}", config="linux") for number in range(1100)]
    now += [case("bare", classname="Bare", file="t.py", config="linux")]
    now += [case("young", config="mac")]
    now = ci_run(100, now, branch="topic", started="2026-01-09T00:00:00Z")
    result = judge(now, *flags)
    assert judge(now).stdout == result.stdout
    assert sql("PRAGMA user_version") == [(2,)] if "--record" in flags else stored() == before
    assert (result.status, result.one("summary")["past_runs"]) == (0, 6)
    tests = by_name(result)
    assert {name: pick(tests.pop(name), "cause", "since", "recent", "lost_seconds")
            for name in red} == {
        "steady": ("new", None, "ppppppf", None),
        "retried": ("known-flaky", None, "kpppppf", 1.5),
        "rerun": ("known-flaky", None, "pkppppf", 60),
        "same_commit": ("known-flaky", None, "ppkpppf", 60),
        "regressed": ("broken-on-base", "ccc", "ppffppf", None),
        "forked": ("new", None, "pppppkf", 1.5),
        "naïve[a::b]": ("new", None, "ppppfpf", None),
    }
    assert tests.pop("young")["runs"] == 1
    assert {test["runs"] for test in tests.values()} == {7}
    assert [pick(each, "change", "id") for each in result.of("change")] == [
        ("added", "pkg.C::young"), ("removed", "pkg.C::skipped")]


def contents(path):
    """All that a history holds, but for how zlib and SQLite happened to pack it."""
    rows = sql("SELECT name, sql FROM sqlite_master ORDER BY name", path=path)
    for table in ("names", "runs", "rounds", "facts", "symptoms", "times", "pragma_application_id",
                  "pragma_user_version"):
        rows += [[zlib.decompress(cell) if isinstance(cell, bytes) else cell for cell in row]
                 for row in sql(f"SELECT * FROM {table} ORDER BY 1", path=path)]
    return rows


def runs_of_version_1():
    """What version-1.db was recorded from, in one go. Version 2 adds messages and times."""
    def one(run_id, sha, odd, **origin):
        names = ["steady", "retried", "rerun", "same_commit", "regressed", "forked", "naïve[a::b]"]
        cases = [each for name in names for each in odd.get(name, [case(name)])]
        cases = [{**each, "config": "mac"} for each in [*cases, case("skipped", "skipped")]]
        cases += [case(f"filler{number}", config="linux") for number in range(1100)]
        cases += [case("bare", classname="Bare", file="t.py", config="linux")]
        return ci_run(run_id, cases, sha=sha, past=True, started=f"2026-01-0{run_id}T00:00:00Z",
                      **origin)

    def fails(name, **fields):
        return {name: [case(name, "failed", **fields)]}

    return [
        *one(1, "aaa", {"retried": flake("retried", seconds=1.5)}),
        *one(2, "bbb", {"rerun": [case("rerun", "failed", seconds=60, superseded=True),
                                  case("rerun", attempt=2)]}),
        *one(3, "ccc", {**fails("same_commit", seconds=60), **fails("regressed")}),
        *one(4, "ccc", fails("regressed"), event="schedule"),
        *one(5, "ddd", fails("naïve[a::b]"), branch="other", event="pull_request"),
        *one(6, "eee", {"forked": flake("forked", seconds=1.5)}, fork=True),
    ]


def runs_of_version_2():
    def grown(each):
        if each.get("status") == "failed":
            return {**each, "message": "port 1 is shut"}
        return {**each, "repo": "octo/widgets"} if each["type"] == "report" else each

    runs = [grown(each) for each in runs_of_version_1()]
    return [{**each, "past": False, "seconds": each.get("seconds", 0.25)}
            if each["run_id"] == 5 else each for each in runs]


def test_version_2_is_still_written_as_it_was():
    """If this fails, the format has changed, and needs a new version."""
    record(runs_of_version_2())
    assert contents(HISTORY) == contents(shutil.copy(STORED / "version-2.db", "stored.db"))


def test_a_failure_of_version_1_excuses_any_error_but_a_crash():
    shutil.copy(STORED / "version-1.db", HISTORY)
    for status, causes in [("errored", ["broken-on-base", "known-flaky"]),
                           ("crashed", ["new", "new"])]:
        now = [case(name, status, config="mac", message="odd") for name in ("regressed", "retried")]
        result = judge(ci_run(100, now, branch="topic", started="2026-01-09T00:00:00Z"))
        assert [test["cause"] for test in result.of("test")] == causes


def test_a_migration_that_cannot_end_leaves_version_1():
    shutil.copy(STORED / "version-1.db", HISTORY)
    before = stored()
    room = (len(before) + 16384,) * 2
    result = judge(many(7, 10_000), "--record", "--format", "text",
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room))
    assert result.status == 3 and "nothing was recorded" in result.stderr
    assert (judge(NOW).one("summary")["past_runs"], stored()) == (6, before)


def test_a_run_keeps_its_repository_time_and_coverage_and_a_test_its_typical_time():
    coverage = {"type": "coverage-summary", "files": 1, "lines": 8, "covered": 7}
    record(ci_run(1, [case(seconds=4e-5, shard=1), case("u", seconds=1e-5, shard=2)], repo="o/r")
           + [coverage], ci_run(2, [case(seconds=8e-5), case("u", "failed", seconds=9)]),
           ci_run(3, [case(seconds=1)], fork=True))
    assert sql("SELECT * FROM facts LIMIT 2") == [(1, "o/r", 50, 8, 7), (2, "", 9000080, 0, 0)]
    assert zlib.decompress(sql("SELECT times FROM times")[0][0]) == bytes([50 + 1, 10 + 1])


def test_pruning_leaves_no_error_or_time_behind():
    record(ci_run(1, [*flake("old", message="secret"), case("slow", seconds=1)],
                  started=days_ago(40)), ci_run(2, [case("kept")]))
    run("flaky-tally", "--history", HISTORY, "--keep-days", 30, "--top", 1)
    assert (sql("SELECT * FROM symptoms"), sql("SELECT run FROM facts")) == ([], [(2,)])
    assert not any(zlib.decompress(sql("SELECT times FROM times")[0][0]))


def test_recording_twice_or_only_reading_changes_no_byte():
    record(spelled("pkf"), NOW)
    before = stored()
    record(NOW, spelled("pk"))
    judge(ci_run(101, [case("unknown")]))
    assert (stored(), os.listdir()) == (before, [HISTORY])


def test_a_missing_history_is_a_warning_and_is_made_only_by_recording():
    result = judge(NOW)
    assert (result.status, result.problems(), os.listdir()) == (0, ["no-history"], [])
    assert result.one("test")["cause"] == "new"
    top = run("flaky-tally", "--history", HISTORY, "--top", 1)
    assert (top.status, top.problems(), os.listdir()) == (3, ["bad-history"], [])


@pytest.mark.parametrize("path", ["new/folder/h.db", ":memory:", "file:h?mode=memory"])
def test_any_path_names_a_file(path):
    assert run("flaky-tally", "--history", path, "--record", input=stream(*NOW)).status == 0
    assert sql("SELECT run_id FROM runs", path=Path(path).absolute()) == [(100,)]


def test_an_empty_file_is_an_empty_history():
    write(HISTORY, "")
    assert (judge(NOW).problems(), stored()) == ([], b"")
    record(NOW)
    assert sql("SELECT run_id FROM runs") == [(100,)]


def test_keep_days_gives_back_the_room_of_old_runs_and_their_names():
    record(many(1, 5000, "old", started=days_ago(40)), ci_run(2, flake(), started=days_ago(20)))
    size = len(stored())
    result = judge(NOW + many(3, 1, past=True, started=days_ago(31)), "--record", "--keep-days", 30)
    assert pick(result.one("test"), "runs", "cause") == (2, "known-flaky")
    assert sql("SELECT run_id FROM runs ORDER BY 1") == [(2,), (100,)]
    assert len(stored()) < size and b"old1" not in stored()


def test_a_test_does_not_inherit_the_past_of_a_pruned_one():
    record(ci_run(1, flake("old"), started=days_ago(40)), ci_run(2, [case("kept")]))
    assert run("flaky-tally", "--history", HISTORY, "--keep-days", 30, "--top", 1).records == []
    record(NOW)
    assert pick(judge(NOW).one("test"), "runs", "flaky_runs") == (1, 0)


def replace(table, column, plain):
    return lambda: sql(f"UPDATE {table} SET {column} = ?", zlib.compress(plain))


DAMAGE = {
    "text": (lambda: write(HISTORY, "junk\n" * 200), "not an SQLite database"),
    "cut short": (lambda: os.truncate(HISTORY, len(stored()) // 2), "damaged"),
    "a wiped page": (lambda: write(HISTORY, stored()[:-4096] + bytes(4096)), "damaged"),
    "a changed name": (lambda: write(HISTORY, stored().replace(b"Tother", b"Tothes")), "damaged"),
    "newer": (lambda: sql("PRAGMA user_version = 3"), "newer"),
    "no version": (lambda: sql("PRAGMA user_version = 0"), "damaged"),
    "another program's": (lambda: sql("PRAGMA application_id = 7"), "other program"),
    "a table is gone": (lambda: sql("DROP TABLE rounds"), "damaged"),
    "a block is gone": (lambda: sql("UPDATE names SET block = 1"), "damaged"),
    "a name twice": (replace("names", "names", b"S\0Ta\0Ta\0"), "damaged"),
    "a set of unknown tests": (replace("runs", "ran", b"\0" + b"\xff" * 8), "damaged"),
    "a set that ends within a word": (replace("runs", "ran", b"\0\1"), "damaged"),
    "a set far beyond the names": (replace("runs", "ran", b"\x7f"), "damaged"),
    "a number without an end": (replace("rounds", "mishaps", b"\x80"), "damaged"),
    "a failure of an unknown test": (replace("rounds", "mishaps", b"\x7f\1\0"), "damaged"),
    "an error without an end": (replace("symptoms", "symptoms", b"\1\1\1\0a\0b"), "damaged"),
    "an error of an unknown test": (replace("symptoms", "symptoms", b"\2\1\1\0\0\0"), "damaged"),
    "an unknown status": (replace("symptoms", "symptoms", b"\1\4\1\0\0\0"), "damaged"),
    "a blob that inflates without end": (replace("runs", "listed", bytes(1 << 24)), "damaged"),
}


@pytest.mark.parametrize("damage, said", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_or_newer_file_is_refused_and_left_alone(damage, said):
    record(spelled("pkp"))
    damage()
    before = stored()
    for flags in ([], ["--record", "--keep-days", 1]):
        result = judge(NOW, *flags)
        assert (result.status, result.problems()) == (3, ["bad-history"])
        assert HISTORY in result.stderr and said in result.stderr
        assert pick(result.one("test"), "verdict", "cause", "runs") == ("failed", "new", 1)
        assert (stored(), os.listdir()) == (before, [HISTORY])


@pytest.mark.parametrize("path, said", [(".", "Is a directory"), ("file/h.db", "file")])
def test_a_path_that_cannot_be_a_history_is_named(path, said):
    write("file", "")
    result = run("flaky-tally", "--history", path, "--record", input=stream(*NOW))
    assert (result.status, result.problems()) == (3, ["bad-history"]) and said in result.stderr


def test_a_history_without_write_permission_can_be_read():
    record(spelled("k"))
    os.chmod(HISTORY, 0o444)
    command = f"{OBEYING_PERMISSIONS} flaky-tally --history {HISTORY}"
    assert shell(command, input=stream(*NOW)).one("test")["cause"] == "known-flaky"
    assert shell(f"{command} --record", input=stream(*NOW)).status == 3


def test_a_full_disk_records_nothing_and_loses_nothing():
    record(spelled("k"))
    before = stored()
    room = (len(before) + 8192,) * 2
    result = judge(many(2, 10_000) + NOW, "--record", "--format", "text",
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room))
    assert result.status == 3 and "nothing was recorded" in result.stderr
    assert "known flake" in result.text
    assert (judge(NOW).one("summary")["past_runs"], stored()) == (1, before)


def test_a_kill_while_writing_loses_nothing():
    record(spelled("k"))
    large = ci_run(2, [case(f"t{number}" * 60) for number in range(8000)])
    journal, interrupted = Path(f"{HISTORY}-journal"), 0
    before = stored()
    for delay in (0, 0.002, 0.005, 0.01, 0.02):
        with start_recording(large, "large.jsonl") as writer:
            while writer.poll() is None and not journal.exists():
                pass
            time.sleep(delay)
            writer.kill()
        interrupted += journal.exists()
        result = judge(NOW)
        assert (result.problems(), result.one("test")["cause"]) == ([], "known-flaky")
        assert stored() == before or len(result.of("change")) == 8001
        journal.unlink(missing_ok=True)
        write(HISTORY, before)
    if not interrupted:
        pytest.skip("every writer ended before it could be killed")


def test_a_reader_undoes_half_a_write():
    record(spelled("k"))
    before = stored()
    subprocess.run([sys.executable, "-c", f"""if True:
        import os, sqlite3
        db = sqlite3.connect({json.dumps(HISTORY)})
        db.execute("PRAGMA cache_size = 1")
        db.execute("UPDATE runs SET ran = zeroblob(1000000)")
        os._exit(0)"""], check=True)
    assert stored() != before
    assert (judge(NOW).one("test")["cause"], stored()) == ("known-flaky", before)


def test_writers_at_once_lose_nothing():
    writers = [start_recording(ci_run(run_id, [*flake(), *flake(f"own{run_id}")]), f"in{run_id}")
               for run_id in range(1, 13)]
    assert [writer.wait() for writer in writers] == [0] * 12
    top = run("flaky-tally", "--history", HISTORY, "--top", 99)
    assert {name: test["flaky_runs"] for name, test in by_name(top).items()} == {
        "t": 12, **{f"own{run_id}": 1 for run_id in range(1, 13)}}


def test_a_run_takes_far_less_than_a_byte_a_test():
    record(many(1, 10_000))
    size = len(stored())
    record([each for run_id in range(2, 12) for each in many(run_id, 10_000, past=True)])
    assert len(stored()) - size < 10 * 10_000 / 8
