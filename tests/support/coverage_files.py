"""Small coverage reports, written for one test. Lines are dicts from a number to its hits."""

import contextlib
import json
import sqlite3
from pathlib import Path

from harness import run, write
from junit_files import attributes


def lcov(path="a.c", lines={1: 1, 2: 0}, rows=()):
    body = [*rows, *(f"DA:{number},{hits}" for number, hits in lines.items())]
    return "".join(f"{row}\n" for row in (f"SF:{path}", *body, "end_of_record"))


def xml_line(number, hits, taken=None, total=None, missing=None):
    conditions = None if total is None else f"{100 * taken // total}% ({taken}/{total})"
    values = {"number": number, "hits": hits, "condition-coverage": conditions,
              "missing-branches": missing}
    return f"<line{attributes(values)}/>"


def xml_class(path, *lines, name=None, methods=""):
    return (f"<class{attributes({'name': name, 'filename': path})}><methods>{methods}</methods>"
            f"<lines>{''.join(lines)}</lines></class>")


def cobertura(*classes, sources=(), claims=None):
    roots = "".join(f"<source>{source}</source>" for source in sources)
    return (f"<coverage{attributes({'lines-valid': claims})}><sources>{roots}</sources><packages>"
            f"<package><classes>{''.join(classes)}</classes></package></packages></coverage>")


def listed(lines):
    return {"executed_lines": [number for number, hits in lines.items() if hits],
            "missing_lines": [number for number, hits in lines.items() if not hits]}


def python_json(files):
    return json.dumps({"meta": {"show_contexts": False}, "files": files})


def python_data(path, lines={}, arcs={}):
    """Writes a data file. Each dict goes from a source file to a list for each context."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript("""
            PRAGMA synchronous = OFF;
            CREATE TABLE coverage_schema (version integer);
            CREATE TABLE file (id integer primary key, path text);
            CREATE TABLE line_bits (file_id integer, context_id integer, numbits blob);
            CREATE TABLE arc (file_id integer, context_id integer, fromno integer, tono integer);
        """)
        for number, source in enumerate({**lines, **arcs}):
            database.execute("INSERT INTO file VALUES (?, ?)", (number, source))
            for context, ran in enumerate(lines.get(source, ())):
                bits = sum(1 << line for line in ran).to_bytes(max(ran) // 8 + 1, "little")
                database.execute("INSERT INTO line_bits VALUES (?, ?, ?)", (number, context, bits))
            for context, taken in enumerate(arcs.get(source, ())):
                database.executemany("INSERT INTO arc VALUES (?, ?, ?, ?)",
                                     [(number, context, *arc) for arc in taken])
        database.commit()
    return Path(path)


def adding(name, first=1, count=2):
    """A diff that adds lines."""
    return f"--- a/{name}\n+++ b/{name}\n@@ -0,0 +{first},{count} @@\n" + "+new\n" * count


def export(*args, **options):
    return run("coverage-export", *args, **options)


def merged(*reports, args=(), **options):
    """Runs coverage-export on the contents of some shards."""
    return export(*(write(f"shard-{number}", report) for number, report in enumerate(reports)),
                  *args, **options)


def by_path(result, *keys):
    """Each source file's values; by default the lines that ran, and all lines."""
    return {file["path"]: tuple(file.get(key) for key in keys or ("covered", "lines"))
            for file in result.of("coverage")}


def branches(record):
    return record["branches_covered"], record["branches"], record["branches_exact"]


def functions(result):
    return [(function["name"], function.get("line"), function["ran"])
            for file in result.of("coverage") for function in file.get("functions", ())]


def exported(folder="out"):
    return json.loads(Path(folder, "coverage.json").read_text())
