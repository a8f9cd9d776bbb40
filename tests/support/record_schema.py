"""Holds the records that the tools write to their JSON Schema."""

import functools
import json

import jsonschema

OPENING = b'{"type":"'
# Of a longer output, only so much of the head and of the tail is read.
EDGE_BYTES = 256 * 1024


class RecordSchema:
    """The schema that was built, made strict: a type or a field that it lacks is an error."""

    def __init__(self, path):
        self.definitions = json.loads(path.read_text())["$defs"]
        self.words = {word for definition in self.definitions.values()
                      for field in definition["properties"].values()
                      for word in field.get("enum", ())}
        self.valid_shapes = set()

    def shape(self, value):
        """Equal for values that the schema cannot tell apart."""
        if isinstance(value, dict):
            return frozenset((name, self.shape(each)) for name, each in value.items())
        if isinstance(value, list):
            return (list, frozenset(map(self.shape, value)))
        if isinstance(value, str) and (not value or value in self.words):
            return value
        return type(value)

    def fault(self, record):
        """What is wrong with the record, or None."""
        shape = (record["type"], self.shape(record))
        if shape in self.valid_shapes:
            return None
        if record["type"] not in self.definitions:
            return "its type is not in the schema"
        strict = {**self.definitions[record["type"]], "additionalProperties": False}
        for error in jsonschema.Draft202012Validator(strict).iter_errors(record):
            return f"{error.json_path}: {error.message}"
        self.valid_shapes.add(shape)
        return None


load = functools.cache(RecordSchema)


def record_lines(output):
    """The whole lines that start as the tools' records do."""
    if len(output) > 2 * EDGE_BYTES:
        lines = output[:EDGE_BYTES].split(b"\n")[:-1] + output[-EDGE_BYTES:].split(b"\n")[1:-1]
    else:
        lines = output.split(b"\n")[:-1]
    return [line for line in lines if line.startswith(OPENING)]


def check(schema_path, output, inputs):
    """Fails on a record of output that breaks the schema, unless a tool only passed it on.

    inputs() yields the bytes of everything that the test may have fed in.
    """
    if not output.startswith(OPENING + b'begin"'):
        return
    schema = load(schema_path)
    for line in record_lines(output):
        try:
            fault = schema.fault(json.loads(line))
        except (ValueError, RecursionError) as error:
            fault = f"it cannot be read: {error}"
        assert not fault or any(line in fed for fed in inputs()), f"{line[:2000]!r}: {fault}"
