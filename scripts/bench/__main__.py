"""Times testpipe beside its peers, checks every answer, and says whether each target holds."""

import argparse
import os
import platform
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import bench_action
import bench_coverage
import bench_fetch
import bench_history
import bench_reports
import bench_runners
import bench_split
from measure import BenchError, Track
from results import Result, as_markdown, as_text
from workloads import Workloads

ROOT = Path(__file__).resolve().parents[2]
STATUS_MISSED = 1
STATUS_INCOMPLETE = 3

BENCHMARKS: dict[str, Callable[[Track, Workloads], Result]] = {
    "tally": bench_reports.tally,
    "static": bench_reports.static,
    "action": bench_action.action,
    "xml": bench_reports.xml,
    "one-file": bench_reports.one_file,
    "tenfold": bench_reports.tenfold,
    "page": bench_reports.page,
    "fetch": bench_fetch.fetch,
    "small": bench_reports.small,
    "lcov": bench_coverage.lcov,
    "cobertura": bench_coverage.cobertura,
    "history": bench_history.history,
    "split": bench_split.split,
    "pytest": bench_runners.pytest,
    "jest": bench_runners.jest,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("names", metavar="NAME", nargs="*",
                        help=f"of {', '.join(BENCHMARKS)} (default: all)")
    parser.add_argument("--scale", type=float, default=1, metavar="FACTOR",
                        help="multiply the size of the workloads (default: 1)")
    parser.add_argument("--rounds", type=int, default=3, metavar="N",
                        help="take the median of N runs (default: 3)")
    parser.add_argument("--cores", type=int, default=2, metavar="N",
                        help="use at most N cores (default: 2)")
    parser.add_argument("--markdown", action="store_true", help="print Markdown tables")
    for option, default, meaning in (
            ("--bin", ROOT / "build/bin", "the tools"),
            ("--static-bin", ROOT / "dist" / platform.machine() / "bin", "the static release"),
            ("--workloads", ROOT / "build/bench", "the workloads, kept between runs")):
        parser.add_argument(option, type=lambda text: Path(text).resolve(), default=default,
                            metavar="DIR", help=f"the folder of {meaning} (default: {default})")
    args = parser.parse_args()
    for name in args.names:
        if name not in BENCHMARKS:
            parser.error(f"there is no benchmark {name}; there are {', '.join(BENCHMARKS)}")
    if not (args.scale > 0 and args.rounds > 0 and args.cores > 0):
        parser.error("--scale, --rounds and --cores must be above 0")
    return args


def describe_setting(scale: float) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M)
    return (f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
            f"{platform.freedesktop_os_release()['PRETTY_NAME']}, "
            f"Python {platform.python_version()}."
            + ("" if scale == 1 else f" At scale {scale:g}; the targets are set for scale 1."))


def main() -> int:
    args = parse_arguments()
    names = list(dict.fromkeys(args.names or BENCHMARKS))
    if not args.names and not args.static_bin.exists():
        print("bench: static is left out; run make dist first", file=sys.stderr)
        names.remove("static")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:args.cores])
    workloads = Workloads(args.workloads, args.scale)
    progress = sys.stderr if args.markdown else sys.stdout
    results: dict[str, Result] = {}

    print(describe_setting(args.scale), end="\n\n", flush=True)
    args.workloads.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="running-", dir=args.workloads) as scratch:
        track = Track(args.bin, args.static_bin, Path(scratch, "track"), args.rounds)
        for name in names:
            try:
                results[name] = BENCHMARKS[name](track, workloads)
                print(as_text(name, results[name]), file=progress, flush=True)
            except (BenchError, OSError) as error:
                print(f"bench: {name}: {error}", file=sys.stderr)
    if args.markdown and results:
        print(as_markdown(results), end="")

    held = [target.holds for result in results.values() for target in result.targets]
    failed = [name for name in names if name not in results]
    print(f"{sum(held)} of {len(held)} targets hold."
          + (f" No result for {', '.join(failed)}." if failed else ""), file=progress)
    if failed:
        return STATUS_INCOMPLETE
    return STATUS_MISSED if args.scale == 1 and not all(held) else 0


if __name__ == "__main__":
    sys.exit(main())
