"""Has coverage.py analyse copies of its data files, for coverage-export --python.

It runs in the user's interpreter, with coverage.py 5.0 or later. Its one argument is a folder that
holds the copies, shard-N, and moves.json, which maps recorded paths to this machine's. It leaves
reports.json there, and trouble.txt if anything went wrong.
"""

import ast
import contextlib
import importlib
import json
import sqlite3
import sys
from pathlib import Path
from typing import Any, Dict, Iterator, List, Set, Tuple

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
LINE_LISTS = ("executed_lines", "missing_lines", "excluded_lines")


def prepare(shard: Path, moves: Dict[str, str]) -> bool:
    """Gives a shard this machine's paths, and tells whether it measures branches."""
    with contextlib.closing(sqlite3.connect(str(shard))) as database:
        paths = [path for path, in database.execute("SELECT path FROM file") if path in moves]
        database.executemany("UPDATE OR IGNORE file SET path = ? WHERE path = ?",
                             [(moves[path], path) for path in paths])
        database.commit()
        return bool(database.execute("SELECT 1 FROM meta WHERE key = 'has_arcs' "
                                     "AND value IN ('1', 'True')").fetchall())


def body_lines(function: Any) -> Set[int]:
    return set(range(function.body[0].lineno, function.end_lineno + 1))


def functions_in(node: ast.AST, scope: str) -> Iterator[Tuple[str, Any]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, FUNCTIONS):
            yield scope + child.name, child
        if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            yield from functions_in(child, scope + child.name + ".")
        elif not isinstance(child, ast.expr):
            yield from functions_in(child, scope)


def add_functions(path: str, report: Dict[str, Any]) -> None:
    """Lists a file's functions as coverage.py does from 7.6 on."""
    functions = {}
    for name, node in functions_in(ast.parse(Path(path).read_bytes()), ""):
        lines = body_lines(node).difference(*(body_lines(n) for _, n in functions_in(node, "")))
        region = {key: sorted(lines.intersection(report[key])) for key in LINE_LISTS}
        functions[name] = {**region, "start_line": node.lineno}
    report["functions"] = functions


def analyse(shards: List[str], stem: Path, trouble: List[str]) -> str:
    # By name, so that this file can be checked where coverage.py is not installed.
    coverage = importlib.import_module("coverage")
    measurement = coverage.Coverage(data_file=str(stem))
    measurement.combine(shards)
    if not measurement.get_data().measured_files():
        return ""
    output = stem.with_suffix(".json")
    try:
        measurement.json_report(outfile=str(output))
    except coverage.CoverageException as error:
        measurement.json_report(outfile=str(output), ignore_errors=True)
        trouble.append(str(error))
    document = json.loads(output.read_bytes())
    for path, report in document["files"].items():
        if "functions" not in report:
            # A plugin's file need not be Python, and before 3.8 a node has no end.
            with contextlib.suppress(OSError, SyntaxError, ValueError, AttributeError):
                add_functions(path, report)
    return json.dumps(document)


def main(folder: Path) -> None:
    moves = json.loads((folder / "moves.json").read_bytes())
    # coverage.py refuses to combine shards that measure branches with those that do not.
    groups: Dict[str, List[str]] = {}
    for shard in sorted(folder.glob("shard-*")):
        groups.setdefault("arcs" if prepare(shard, moves) else "lines", []).append(str(shard))
    trouble: List[str] = []
    reports = [analyse(shards, folder / kind, trouble) for kind, shards in groups.items()]
    (folder / "reports.json").write_text("".join(reports) or "{}", "ascii")
    if trouble:
        (folder / "trouble.txt").write_text(trouble[0], "utf-8", "replace")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
