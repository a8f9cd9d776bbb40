"""Runs pipelines and measures each of their programs."""

import os
import shlex
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Command = Sequence[str | int | Path]

# A contender that has run for this long in all is not run again.
PATIENCE_SECONDS = 12
BRIEF_ROUNDS_FACTOR = 30
# Single runs differ by a tenth, so it takes many to see a few percent.
CLOSE_ROUNDS_FACTOR = 8
CLOSE_PATIENCE_SECONDS = 300
KIB_IN_MIB = 1024


class BenchError(Exception):
    """A benchmark could not run, or a program gave a wrong answer."""


@dataclass(frozen=True)
class Usage:
    cpu: float
    peak_mib: float | None


@dataclass(frozen=True)
class Timing:
    name: str
    rounds: int
    wall: float
    cpu: float
    programs: dict[str, Usage]


@dataclass(frozen=True)
class Contender:
    """A pipeline. check is given the file of its standard output, after every round."""

    name: str
    commands: Sequence[Command]
    check: Callable[[Path], None]
    prepare: Callable[[], object] = lambda: None
    env: Mapping[str, str] = field(default_factory=dict)


def need(program: str, package: str) -> str:
    path = shutil.which(program)
    if not path:
        raise BenchError(f"{program} is not installed; it is in the package {package}")
    return path


def summarize(rounds: Sequence[Timing]) -> Timing:
    """The median of the times, and the highest of the peaks."""
    def usage(program: str) -> Usage:
        seen = [each.programs[program] for each in rounds]
        return Usage(statistics.median(each.cpu for each in seen),
                     max(each.peak_mib or 0 for each in seen) or None)

    return Timing(rounds[0].name, len(rounds), statistics.median(each.wall for each in rounds),
                  statistics.median(each.cpu for each in rounds),
                  {program: usage(program) for program in rounds[0].programs})


@dataclass(frozen=True)
class Track:
    """Where pipelines run: each in a folder that is emptied first, and with a bare environment."""

    tools: Path
    static_tools: Path
    folder: Path
    rounds: int

    def tool(self, name: str, *args: str | int | Path) -> Command:
        if not (self.tools / name).exists():
            raise BenchError(f"{self.tools / name} does not exist; run make, or pass --bin")
        return [self.tools / name, *args]

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()

    def start(self, commands: Sequence[Command], env: Mapping[str, str],
              output: int) -> list[subprocess.Popen[bytes]]:
        """output is the last command's: a descriptor, or subprocess.PIPE."""
        env = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "LC_ALL": "C.UTF-8", **env}
        processes: list[subprocess.Popen[bytes]] = []
        with open(self.folder / "stderr", "ab") as errors:
            for place, command in enumerate(commands, 1):
                source = processes[-1].stdout if processes else None
                processes.append(subprocess.Popen(
                    list(map(str, command)), cwd=self.folder, env=env, stderr=errors,
                    stdin=source or subprocess.DEVNULL,
                    stdout=output if place == len(commands) else subprocess.PIPE))
                if source:
                    source.close()
        return processes

    def finish(self, commands: Sequence[Command],
               processes: Sequence[subprocess.Popen[bytes]]) -> list[float]:
        """Waits for all, and gives each one's CPU time."""
        seconds = []
        for process in processes:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            seconds.append(usage.ru_utime + usage.ru_stime)
        failures = [f"{shlex.join(map(str, command))[:200]} exited with {process.returncode}"
                    for command, process in zip(commands, processes) if process.returncode]
        if failures:
            errors = (self.folder / "stderr").read_text(errors="replace").splitlines()
            raise BenchError("\n".join([*failures, *errors[-10:]]))
        return seconds

    def run(self, commands: Sequence[Command], env: Mapping[str, str] | None = None) -> Path:
        """Runs a pipeline off the clock. Its output lasts until the next one starts."""
        self.clear()
        with open(self.folder / "stdout", "wb") as output:
            self.finish(commands, self.start(commands, env or {}, output.fileno()))
        return self.folder / "stdout"

    def time(self, contender: Contender, memory: bool) -> Timing:
        self.clear()
        contender.prepare()
        commands = contender.commands
        names = [Path(str(command[0])).name for command in commands]
        peaks = [self.folder / f"{name}.peak" for name in names]
        if memory:
            # Linux starts a child's peak at its parent's, so the parent must be smaller than we.
            commands = [[need("time", "time"), "-f", "%M", "-o", peak, *command]
                        for peak, command in zip(peaks, commands)]
        with open(self.folder / "stdout", "wb") as output:
            start = time.perf_counter()
            cpu = self.finish(contender.commands,
                              self.start(commands, contender.env, output.fileno()))
            wall = time.perf_counter() - start
        try:
            contender.check(self.folder / "stdout")
        except (BenchError, OSError, ValueError, KeyError) as error:
            raise BenchError(f"wrong answer from {contender.name}: {error}") from error
        return Timing(contender.name, 1, wall, sum(cpu), {
            name: Usage(seconds, int(peak.read_text()) / KIB_IN_MIB if memory else None)
            for name, seconds, peak in zip(names, cpu, peaks)})

    def race(self, *contenders: Contender, brief: bool = False) -> list[Timing]:
        """Times the contenders in turn, so that a change in the machine's load meets them all.

        Those that are brief get many more rounds, and no wrapper to measure their memory.
        """
        seen: list[list[Timing]] = [[] for _ in contenders]
        for _ in range(self.rounds * (BRIEF_ROUNDS_FACTOR if brief else 1)):
            for contender, rounds in zip(contenders, seen):
                if sum(each.wall for each in rounds) < PATIENCE_SECONDS:
                    rounds.append(self.time(contender, memory=not brief))
        return [summarize(rounds) for rounds in seen]

    def close_race(self, first: Contender, second: Contender) -> tuple[list[Timing], float]:
        """Times two that differ little. Also gives the median of second over first, by round."""
        pairs: list[tuple[Timing, Timing]] = []
        deadline = time.monotonic() + CLOSE_PATIENCE_SECONDS
        while len(pairs) < self.rounds * CLOSE_ROUNDS_FACTOR and time.monotonic() < deadline:
            pairs.append((self.time(first, memory=True), self.time(second, memory=True)))
        return ([summarize(rounds) for rounds in zip(*pairs)],
                statistics.median(late.wall / early.wall for early, late in pairs))
