"""Small JUnit reports and archives, written for one test."""

import io
import tarfile
import warnings
import zipfile
from xml.sax.saxutils import quoteattr

from harness import run, write

FAILURE = '<failure message="boom">the trace</failure>'


def attributes(values):
    return "".join(f" {name}={quoteattr(str(value))}" for name, value in values.items()
                   if value is not None)


def case(name="t", body="", classname="pkg.C", **more):
    given = attributes({"classname": classname, "name": name, **more})
    return f"<testcase{given}>{body}</testcase>"


def suite(*children, name="s", **more):
    return f"<testsuite{attributes({'name': name, **more})}>{''.join(children)}</testsuite>"


def properties(**values):
    """A name's double underscore stands for a dot."""
    rows = "".join(f"<property{attributes({'name': name.replace('__', '.'), 'value': value})}/>"
                   for name, value in values.items())
    return f"<properties>{rows}</properties>"


def passing(name="t"):
    return suite(case(name))


def failing(name="t"):
    return suite(case(name, FAILURE))


def merge(content, *args):
    """Runs merge-junit on one report."""
    return run("merge-junit", write("report.xml", content), *args)


def tally(merged, *args):
    return run("flaky-tally", *args, input=merged.stdout)


def pick(records, *keys):
    """One value of each record, or a tuple of several."""
    rows = [tuple(record.get(key) for key in keys) for record in records]
    return [row[0] for row in rows] if len(keys) == 1 else rows


def _pairs(members):
    pairs = members.items() if isinstance(members, dict) else members
    return [(name, data.encode() if isinstance(data, str) else data) for name, data in pairs]


def zipped(members, method=zipfile.ZIP_DEFLATED, zip64=False):
    """The bytes of a zip. members is a dict, or pairs where names repeat."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name, data in _pairs(members):
            entry = zipfile.ZipInfo(name)
            entry.compress_type = method
            with archive.open(entry, "w", force_zip64=zip64) as member:
                member.write(data)
    return out.getvalue()


def tarred(members, mode="w", special=()):
    """The bytes of a tar. special has (name, type, target) for links and devices."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode=mode) as archive:
        for name, kind, target in special:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = kind, target
            archive.addfile(entry)
        for name, data in _pairs(members):
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return out.getvalue()
