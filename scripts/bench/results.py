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


def timing_rows(result: Result, indent: str) -> Iterator[list[str]]:
    for timing in result.timings:
        first, *others = timing.programs.values()
        yield [timing.name, str(timing.rounds), figure(timing.wall), figure(timing.cpu),
               "" if others else figure(first.peak_mib)]
        if others:
            yield from ([indent + name, "", "", figure(usage.cpu), figure(usage.peak_mib)]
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
                      text_table([TIMINGS_HEADER, *timing_rows(result, "  ")]),
                      text_table([TARGETS_HEADER, *target_rows(result)])])


def markdown_table(header: list[str], groups: dict[str, list[list[str]]]) -> str:
    """Each group's label stands before its first row."""
    rows = [["Work", *header], ["---", "---", *["---:"] * (len(header) - 1)]]
    for label, group in groups.items():
        rows += [["" if place else label, *row] for place, row in enumerate(group)]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def as_markdown(results: dict[str, Result]) -> str:
    targets = {f"`{name}`: {each.work}": list(target_rows(each)) for name, each in results.items()}
    timings = {f"`{name}`": list(timing_rows(each, "&emsp;")) for name, each in results.items()}
    return markdown_table(TARGETS_HEADER, targets) + "\n" + markdown_table(TIMINGS_HEADER, timings)
