"""What a release offers and what it reads from stored files, in forms that can be compared.

scripts/release/keep-release asks a release for both, and test_released.py asks today's tools.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import yaml

# Prose may be reworded, and the version moves on.
FREE_FIELDS = {"message", "version"}

# Lists what the plugin registers with pytest.
PLUGIN_LISTER = """
import argparse, pytest_testpipe as plugin

class Parser:
    def getgroup(self, *args, **settings):
        return self
    def addoption(self, *names, help=None, metavar=None, **settings):
        takes = argparse.ArgumentParser().add_argument(*names, **settings).nargs != 0
        for name in names:
            print("plugin option", name, "with a value" if takes else "alone")
    def addini(self, name, help, type=None, default=None):
        print("plugin setting", name, type or "string", default)

plugin.pytest_addoption(Parser())
"""


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def tool_facts(tool):
    yield f"tool {tool.name}"
    for row in output_of(tool, "--help=table").splitlines():
        name, value, repeats = row.split("\t")[:3]
        option = f"option {tool.name} {name}"
        yield f"{option} {'with a value' if value else 'alone'}"
        if repeats:
            yield f"{option} repeats"
        if value.islower():
            yield from (f"{option} takes {word}" for word in value.split("|"))


def action_facts(path):
    action = yaml.safe_load(path.read_text())
    for name, settings in action["inputs"].items():
        yield f"action input {name}"
        if "default" in settings:
            yield f"action input {name} defaults to {settings['default']}"
    yield from (f"action output {name}" for name in action["outputs"])
    if not any(settings.get("required") for settings in action["inputs"].values()):
        yield "action needs no input"


def field_facts(name, schema):
    kinds = schema.get("type", ())
    yield from (f"{name} may be {kind}" for kind in ([kinds] if isinstance(kinds, str) else kinds))
    yield from (f"{name} may say {word}" for word in schema.get("enum", ()))
    for field, inner in schema.get("properties", {}).items():
        yield from field_facts(f"{name}.{field}", inner)
    if "items" in schema:
        yield from field_facts(f"{name}[]", schema["items"])


def plugin_facts(tree):
    (plugin,) = (path for top in ("common", "scripts")
                 for path in (tree / top).rglob("pytest_testpipe.py"))
    return output_of(sys.executable, "-B", "-c", PLUGIN_LISTER,
                     env={**os.environ, "PYTHONPATH": str(plugin.parent)}).splitlines()


def interface(tree, tools, schema):
    """The facts that users rely on, as a set of lines. A later release may only add to them."""
    facts = {*action_facts(tree / "action.yml"), *plugin_facts(tree)}
    for tool in tools:
        facts.update(tool_facts(tool))
    for kind, definition in json.loads(schema.read_text())["$defs"].items():
        facts.update(field_facts(f"record {kind}", definition))
    return facts


def answer(command, folder, env):
    """The status of a shell command, and the JSON values that it prints one a line."""
    done = subprocess.run(["sh", "-ec", command], cwd=folder, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, env={**env, "PYTHON": sys.executable})
    values = [json.loads(line) for line in done.stdout.splitlines()]
    return done.returncode, [{name: each for name, each in value.items() if name not in FREE_FIELDS}
                             for value in values]


def holds(new, old):
    """Whether new says all that old says. Objects may have gained fields, at any depth."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(name in new and holds(new[name], each)
                                             for name, each in old.items())
    if isinstance(old, list):
        return isinstance(new, list) and len(new) == len(old) and all(map(holds, new, old))
    return new == old and isinstance(new, bool) == isinstance(old, bool)


def differences(old, new):
    """The old records that are lost, and the new ones that change what the old ones said.

    A record of a type that the old answer lacks is an addition, unless it is an error.
    """
    left, lost = list(new), []
    for record in sorted(old, key=len, reverse=True):
        match = next((each for each in left if holds(each, record)), None)
        if match is None:
            lost.append(record)
        else:
            left.remove(match)
    kinds = {record.get("type") for record in old} - {"problem"}
    return lost, [each for each in left
                  if each.get("type") in kinds or each.get("level") == "error"]


def read_answer(path):
    """The command, status and records of a file that write_answer made."""
    head, *records = map(json.loads, Path(path).read_text().splitlines())
    return head["command"], head["status"], records


def write_answer(path, command, status, records):
    lines = [{"command": command, "status": status}, *records]
    Path(path).write_text("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines))
