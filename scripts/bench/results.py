"""What a benchmark found, as text and as Markdown."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from measure import Timing

RELATIONS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt}
TIMINGS_HEADER = ["Run", "Rounds", "Wall s", "CPU s", "Peak MiB"]
TARGETS_HEADER = ["Measure", "Figure", "Target", "Holds"]


@dataclass(frozen=True)
class Target:
    measure: str
    figure: float
    relation: str
    bound: float

    @property
    def holds(self) -> bool:
        return bool(RELATIONS[self.relation](self.figure, self.bound))


@dataclass(frozen=True)
class Result:
    work: str
    timings: Sequence[Timing]
    targets: Sequence[Target]


def memory_targets(timing: Timing, mib: int, **exceptions: int) -> list[Target]:
    """A target for each program. The exceptions are named with _ in place of -."""
    return [Target(f"peak MiB of {name}", usage.peak_mib, "at most",
                   exceptions.get(name.replace("-", "_"), mib))
            for name, usage in timing.programs.items() if usage.peak_mib]


def figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def timing_rows(result: Result) -> Iterator[list[str]]:
    for timing in result.timings:
        first, *others = timing.programs.values()
        yield [timing.name, str(timing.rounds), figure(timing.wall), figure(timing.cpu),
               "" if others else figure(first.peak_mib)]
        if others:
            yield from (["  " + name, "", "", figure(usage.cpu), figure(usage.peak_mib)]
                        for name, usage in timing.programs.items())


def target_rows(result: Result) -> Iterator[list[str]]:
    for target in result.targets:
        yield [target.measure, figure(target.figure), f"{target.relation} {target.bound:g}",
               "yes" if target.holds else "NO"]


def text_table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "".join(
        "  ".join(["", first.ljust(widths[0]), *map(str.rjust, others, widths[1:])]).rstrip() + "\n"
        for first, *others in rows)


def as_text(name: str, result: Result) -> str:
    return "\n".join([f"{name}: {result.work}",
                      text_table([TIMINGS_HEADER, *timing_rows(result)]),
                      text_table([TARGETS_HEADER, *target_rows(result)])])


def markdown_rows(result: Result) -> Iterator[list[str]]:
    """Each contender's times, and then the targets."""
    for timing in result.timings:
        first, *others = timing.programs.values()
        peak = "" if others or not first.peak_mib else f", {figure(first.peak_mib)} MiB"
        yield [f"{timing.name} (median of {timing.rounds})",
               f"{figure(timing.wall)} s, {figure(timing.cpu)} CPU s{peak}", "", ""]
    yield from target_rows(result)


def as_markdown(results: dict[str, Result]) -> str:
    rows = [["Work", *TARGETS_HEADER], ["---", "---", "---:", "---:", "---:"]]
    for name, result in results.items():
        rows += [["" if place else f"`{name}`: {result.work}", *row]
                 for place, row in enumerate(markdown_rows(result))]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)
