"""Runs the built tools as black boxes."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import record_schema

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TESTPIPE_BUILD", ROOT / "build"))
BIN = Path(os.environ.get("TESTPIPE_BIN", BUILD / "bin"))
SCHEMA = BUILD / "share/testpipe/records.schema.json"
SANITIZED = bool(os.environ.get("TESTPIPE_SANITIZE"))

# A sanitizer's finding must not look like one of the tools' own statuses.
SANITIZER_STATUS = 99
KEPT_VARIABLES = ("HOME", "TMPDIR", "GCOV_PREFIX", "GCOV_PREFIX_STRIP")
# Put before a command, it takes away root's right to read and write anything.
OBEYING_PERMISSIONS = ("setpriv --bounding-set=-dac_override,-dac_read_search"
                       if os.geteuid() == 0 else "")


def environment(extra=None):
    """A tool's environment: nothing of the workflow, proxy or account that runs the tests."""
    env = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
    env.update(PATH=f"{BIN}:{os.environ['PATH']}", LC_ALL="C.UTF-8", PYTHONDONTWRITEBYTECODE="1")
    # With no TZ, libarchive's every mktime() reloads the zone, under a lock that TSan cannot see.
    env.update(TZ="UTC0")
    env.update({f"{name}_OPTIONS": f"exitcode={SANITIZER_STATUS}"
                for name in ("ASAN", "UBSAN", "LSAN", "TSAN")})
    env.update({name: str(value) for name, value in (extra or {}).items()})
    return env


class Result:
    def __init__(self, done):
        self.status = done.returncode
        self.stdout = done.stdout
        self.stderr = done.stderr.decode(errors="replace")
        assert self.status != SANITIZER_STATUS, self.stderr
        assert "Sanitizer" not in self.stderr and "runtime error:" not in self.stderr, self.stderr

    def __repr__(self):
        return f"<status {self.status}, stderr {self.stderr[:2000]!r}>"

    @property
    def text(self):
        return self.stdout.decode()

    @property
    def records(self):
        """The records between the markers, which must be there."""
        records = [json.loads(line) for line in self.stdout.splitlines()]
        assert records and (records[0]["type"], records[-1]["type"]) == ("begin", "end"), self
        return records[1:-1]

    def of(self, kind):
        return [record for record in self.records if record["type"] == kind]

    def one(self, kind):
        (record,) = self.of(kind)
        return record

    def problems(self, level=None):
        """The kinds of the problems, in order."""
        return [each["kind"] for each in self.of("problem") if level in (None, each["level"])]


def _complete(command, input, env, timeout, options):
    data = input.encode() if isinstance(input, str) else input
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    result = Result(subprocess.run(command, input=data, env=environment(env), timeout=timeout,
                                   **options))
    record_schema.check(SCHEMA, result.stdout or b"", lambda: _fed(command, data))
    return result


def _fed(command, data):
    """All that a test may have fed to a command: its input, its words and the test's files."""
    yield data or b""
    yield from map(os.fsencode, command)
    yield from (path.read_bytes() for path in Path().rglob("*") if path.is_file())


def run(tool, *args, input=b"", env=None, timeout=120, **options):
    """Runs one tool. Other options, such as cwd, go to subprocess.run."""
    return _complete([BIN / tool, *map(str, args)], input, env, timeout, options)


def shell(script, *, input=b"", env=None, timeout=120, **options):
    """Runs a real pipeline in sh, without pipefail and with the tools on PATH."""
    return _complete(["sh", "-c", script], input, env, timeout, options)


def stream(*records, errors=0):
    """The bytes of a framed stream."""
    framed = [{"type": "begin", "tool": "test", "version": "0", "schema": 1}, *records,
              {"type": "end", "errors": errors}]
    return "".join(json.dumps(record) + "\n" for record in framed).encode()


def write(path, content):
    """Writes text or bytes, making the folders above; gives the path."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def need(program):
    """The path of a test-only program, from PATH or else the folder TESTPIPE_EXTRA_BIN.

    Without it the test is skipped, or fails if TESTPIPE_REQUIRE_ALL is set, as in CI.
    """
    return found_or_skip(shutil.which(program) or extra_program(program), program)


def extra_program(program):
    """The path of a program in TESTPIPE_EXTRA_BIN, a conda-forge environment's bin; or None."""
    folder = os.environ.get("TESTPIPE_EXTRA_BIN")
    return shutil.which(program, path=folder) if folder else None


def npm_package(name):
    """The node_modules that holds a package, in TESTPIPE_NPM: a folder that npm installed into."""
    folder = os.environ.get("TESTPIPE_NPM")
    modules = Path(folder or "", "node_modules")
    return found_or_skip(folder and (modules / name).is_dir() and modules, f"npm's {name}")


def found_or_skip(found, what):
    if not found:
        if os.environ.get("TESTPIPE_REQUIRE_ALL"):
            pytest.fail(f"{what} is not installed")
        pytest.skip(f"{what} is not installed")
    return found
