"""Records to publish, and readers that see publish-report's outputs as GitHub does."""

import re
import subprocess
from collections import Counter, namedtuple
from pathlib import Path
from xml.etree import ElementTree

from harness import need, run, stream

SHA = "5d3c0ffee0123456789abcdef0123456789abcde"
FILES_URL = f"https://github.com/octo/widgets/blob/{SHA}/"
WORKFLOW = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "summary.md",
            "GITHUB_OUTPUT": "outputs", "GITHUB_REPOSITORY": "octo/widgets",
            "GITHUB_RUN_ID": "9912345678", "GITHUB_SHA": SHA, "GITHUB_EVENT_NAME": "push"}
VERDICTS = ("passed", "failed", "errored", "crashed", "flaky", "skipped")

HOSTILE = [
    "::error::x", "a\n::error::x", "a\r::stop-commands::x", "\u3000::add-mask::x", "##[group]x",
    "a|b\\|c\\\\|d", "`a``b```c", "`" * 90, "a\n```\n# x\n~~~", "</details><h1>x</h1>",
    "</script><script>window.pwned=1</script>", "<!--", "<img src=x onerror=window.pwned=1>",
    "@octocat @org/team #1 :tada: $x$", "[x](https://evil.example) www.evil.example", "[x]: y",
    "](https://evil.example)", "**x** _x_ ~~x~~ &lt; \\", "\x1b]0;x\x07\x1b[2J\x9b2J\u202e",
    "%0A::error::x,line=9::", "{{script}}", "javascript:window.pwned=1", "\" onclick=\"x",
]


def verdict_of(id, verdict="failed", **fields):
    bad = verdict in ("failed", "errored", "crashed")
    return {"type": "test", "id": id, "verdict": verdict, "red": bad,
            "passed": int(verdict in ("passed", "flaky")), "failed": int(bad or verdict == "flaky"),
            "skipped": int(verdict == "skipped"), **fields}


def problem(message, level="error", kind="missing-shard", **fields):
    return {"type": "problem", "level": level, "kind": kind, "message": message, **fields}


def report(config, shard=None, shards=None, **fields):
    return {"type": "report", "config": config, "shard": shard, "shards": shards, "cases": 1,
            "complete": True, "passed": 1, "failed": 0, "skipped": 0, **fields}


def judged(*records, **fields):
    """A stream of the records, with the summary that flaky-tally would add."""
    tests = [each for each in records if each["type"] == "test"]
    counts = Counter(test["verdict"] for test in tests)
    errors = sum(each.get("level") == "error" for each in records)
    red = sum(test["red"] for test in tests)
    return stream(*records, {
        "type": "summary", "result": "fail" if red else "incomplete" if errors else "pass",
        "complete": not errors, "tests": len(tests), "cases": len(tests), "red": red,
        **{verdict: counts[verdict] for verdict in VERDICTS}, **fields}, errors=errors)


def of_every_kind(word=lambda text: text):
    """Records that fill every section. word() may replace each of their texts."""
    def place(line):
        return {"file": word("src/a.py"), "line": line, "configs": [word("linux")],
                "message": word("boom"), "details": word("the trace"),
                "attachments": [word("shot.png")], "owners": [word("@org/team")],
                "reproduce": word("run it"), "issue": word("https://example.com/issue"),
                "tries": [attempt("boom", same_details=True),
                          attempt("bang", details=word("more"))]}

    def attempt(message, **fields):
        saved = {"name": word("shot.png"), "path": word("a.zip"), "member": word("t/shot.png"),
                 "artifact": word("shots")}
        return {"config": word("linux"), "status": "failed", "output": word("printed"),
                "message": word("boom") if message == "boom" else "bang " + word("x"),
                "subtest": word("(i=1)"), "job": word("test"), "attachments": [saved],
                "url": word("https://example.com/try"), **fields}

    return [
        report(word("linux"), 1, 3, seconds=30.0, failed=1),
        report(word("linux"), 2, 3, seconds=10.0), report(word("mac"), seconds=5.0),
        problem(word("shard 3 of 3 left no report"), kind=word("missing-shard"),
                url=word("https://example.com/job")),
        problem(word("an old report is cut off"), "warning", word("damaged-report")),
        {"type": "gate", "name": word("fail-under"), "message": word("coverage is under 90%")},
        verdict_of(word("a::new"), cause="new", **place(1)),
        verdict_of(word("a::known"), cause="known-flaky", runs=40, flaky_runs=3, recent="ppkpf",
                   flake_rate=0.075, flake_rate_low=0.02, flake_rate_high=0.2, **place(2)),
        verdict_of(word("a::old"), cause="broken-on-base", since=word("0123456789abc"), **place(3)),
        verdict_of(word("a::wobbly"), "flaky", runs=9, flaky_runs=2, recent="pkspk", **place(4)),
        verdict_of(word("a::fenced"), red=False, quarantined=True,
                   link=word("https://example.com/why"), **place(5)),
        verdict_of(word("a::fine"), "passed", file=word("src/b.py"), seconds=2.5),
        verdict_of(word("a::off"), "skipped", message=word("no GPU")),
        {"type": "rerun", "name": word("test_back"), "classname": word("Back"),
         "filename": word("back.py"), "flaky": False, "num_green": 50, "num_red": 0},
        {"type": "rerun", "name": "test_still", "flaky": True, "num_green": 49, "num_red": 1},
        {"type": "release", "entry": word("a::cured"), "green_runs": 30,
         "link": word("https://example.com/cured")},
        {"type": "change", "id": word("a::gone"), "change": "removed"},
        {"type": "change", "id": "a::fine", "change": "added"},
        {"type": "slow", "kind": "slower-test", "id": word("a::sluggish"), "config": word("linux"),
         "file": word("src/a.py"), "line": 6, "seconds": 9.5, "baseline": 2.0, "ratio": 4.75},
        {"type": "coverage", "path": word("src/a.py"), "lines": 10, "covered": 6,
         "missing": "3-5,9", "base_percent": 80.0, "diff_lines": 5, "diff_covered": 1,
         "diff_missing": "3-5,9"},
        {"type": "coverage", "path": word("lib/b.py"), "lines": 10, "covered": 10},
        {"type": "coverage-summary", "files": 2, "lines": 20, "covered": 16, "percent": 80.0,
         "base_percent": 90.0, "diff_lines": 5, "diff_covered": 1, "diff_percent": 20.0,
         "gaps": [word("CUDA kernels")]},
    ]


def publish(records, *args, env=None):
    """Runs publish-report as a step of a workflow."""
    return run("publish-report", *args, input=records, env={**WORKFLOW, **(env or {})})


def outputs():
    return dict(line.split("=", 1) for line in Path("outputs").read_text().splitlines())


def rendered(markdown=None):
    """The tree of the summary's HTML. A tag that is left open, or was never meant, fails here."""
    markdown = Path("summary.md").read_text() if markdown is None else markdown
    extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough"]
    html = subprocess.run([need("cmark-gfm"), "--unsafe", *extensions], input=markdown.encode(),
                          stdout=subprocess.PIPE, check=True).stdout.decode()
    return ElementTree.fromstring(f"<body>{html.replace('<br>', '<br/>')}</body>")


def text_of(element):
    return " ".join("".join(element.itertext()).split())


def texts(tree, tag):
    return [text_of(each) for each in tree.iter(tag)]


def links(tree):
    return {text_of(each): each.get("href") for each in tree.iter("a")}


Command = namedtuple("Command", "name properties message")


def commands(log):
    """What the Actions runner would obey in a log."""
    def unescaped(text, *codes):
        for code in (*codes, "0D", "0A", "25"):
            text = text.replace("%" + code, chr(int(code, 16)))
        return text

    found = []
    for line in re.split(r"[\r\n]", log):
        if match := re.fullmatch(r"\s*::([^ :]*) ?(.*?)::(.*)", line):
            pairs = (each.partition("=") for each in match[2].split(",") if each)
            found.append(Command(match[1], {name: unescaped(value, "3A", "2C")
                                            for name, _, value in pairs}, unescaped(match[3])))
        elif "##[" in line:
            found.append(Command("##[", {}, line))
    return found


def terminal_controls(log):
    """The characters of a log that a terminal would act on, line ends aside."""
    return re.findall("[\0-\x09\x0b-\x1f\x7f-\x9f]", log)
