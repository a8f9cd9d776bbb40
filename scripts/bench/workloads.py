"""Makes the workloads, and keeps them for the next run."""

import hashlib
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measure import BenchError

SCRIPTS = Path(__file__).resolve().parent
# make-workload spreads its cases evenly over this many configurations.
CONFIGS = 4
# Raise it when a workload that is made here changes, so that kept ones are not used.
RECIPE = 1


@dataclass(frozen=True)
class Workload:
    folder: Path
    truth: dict[str, int]

    def files(self, pattern: str) -> list[Path]:
        """The files, read once so that no contender pays for the disk."""
        paths = sorted(self.folder.glob(pattern))
        for path in paths:
            with open(path, "rb") as file:
                while file.read(1 << 20):
                    pass
        return paths

    def configs(self) -> list[Path]:
        return sorted((self.folder / "xml").iterdir())


def join_reports(source: Workload, out: Path) -> None:
    """Puts all cases into one suite, as one very long pytest run would."""
    with open(out / "junit.xml", "wb") as joined:
        joined.write(b'<?xml version="1.0" encoding="utf-8"?><testsuites>'
                     b'<testsuite name="pytest" tests="%d">' % source.truth["cases"])
        for path in source.files("xml/*/*.xml"):
            joined.writelines(re.findall(rb"(<testcase .*)</testsuite>", path.read_bytes(), re.S))
        joined.write(b"</testsuite></testsuites>\n")
    with zipfile.ZipFile(out / "reports.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(out / "junit.xml", "junit.xml")
    shutil.copy(source.folder / "truth.json", out)


def write_durations(tests: int, out: Path) -> None:
    rng = random.Random(tests)
    millis = {f"tests/test_{i // 500}.py::TestPart{i // 25}::test_case[{i}]":
              1 + int(rng.lognormvariate(5, 1.5)) for i in range(tests)}
    (out / "ids").write_text("".join(f"{id}\n" for id in millis))
    (out / "durations.json").write_text(
        json.dumps({id: each / 1000 for id, each in millis.items()}, indent=4, sort_keys=True))
    (out / "truth.json").write_text(json.dumps({"tests": tests, "time_ms": sum(millis.values())}))


@dataclass(frozen=True)
class Workloads:
    folder: Path
    scale: float

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def junit(self, cases: int, loose: bool = True) -> Workload:
        """Reports in zips/ and, if loose, in xml/CONFIG/ too."""
        cases = max(1, cases // CONFIGS) * CONFIGS
        return self._generated(f"junit-{cases}" + ("" if loose else "-zips"),
                               ["junit", "--cases", str(cases)], None if loose else "xml")

    def one_file(self, cases: int) -> Workload:
        """One report, as junit.xml and in reports.zip."""
        source = self.junit(cases)
        return self._kept(f"{source.folder.name}-joined", lambda out: join_reports(source, out))

    def coverage(self, form: str, files: int, shards: int) -> Workload:
        return self._generated(f"{form}-{files}x{shards}",
                               [form, "--files", str(files), "--shards", str(shards)])

    def durations(self, tests: int) -> Workload:
        """Long-tailed times in durations.json, and their tests in ids."""
        return self._kept(f"durations-{tests}", lambda out: write_durations(tests, out))

    def _generated(self, name: str, args: list[str], unused: str | None = None) -> Workload:
        script = SCRIPTS / "make-workload"

        def build(out: Path) -> None:
            if subprocess.run([sys.executable, str(script), *args, str(out)]).returncode:
                raise BenchError(f"{script} {' '.join(args)} failed")
            if unused:
                shutil.rmtree(out / unused)

        return self._kept(f"{name}-{hashlib.sha256(script.read_bytes()).hexdigest()[:8]}", build)

    def _kept(self, name: str, build: Callable[[Path], None]) -> Workload:
        folder = self.folder / f"v{RECIPE}" / name
        if not folder.exists():
            print(f"making {folder}", file=sys.stderr)
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix="making-", dir=self.folder) as temporary:
                out = Path(temporary, name)
                out.mkdir()
                build(out)
                out.rename(folder)
        return Workload(folder, json.loads((folder / "truth.json").read_text()))
