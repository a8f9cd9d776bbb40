"""The JSON Schema of the records, and the check that holds every test's output to it."""

import json

import jsonschema
import pytest

import record_schema
from harness import ROOT, SCHEMA

BEGIN = b'{"type":"begin","tool":"t","version":"1","schema":1}\n'
BROKEN = {
    "a word that is not a status": '{"type":"case","name":"a","status":"green"}',
    "no status": '{"type":"case","name":"a"}',
    "a number as text": '{"type":"case","status":"passed","line":"3"}',
    "an empty text": '{"type":"case","status":"passed","name":""}',
    "null": '{"type":"case","status":"passed","seconds":null}',
    "a wrong field of the origin": '{"type":"file","path":"a","attempt":1.5}',
    "a wrong field of a row": '{"type":"case","status":"passed","properties":[{"name":1}]}',
}
UNDECLARED = {
    "a field": '{"type":"case","status":"passed","colour":"red"}',
    "a type": '{"type":"weather"}',
}


@pytest.fixture(scope="module")
def published():
    schema = json.loads((ROOT / "docs/records.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


def test_the_published_schema_is_current():
    assert (ROOT / "docs/records.schema.json").read_text() == SCHEMA.read_text(), "run make schema"


@pytest.mark.parametrize("line", BROKEN.values(), ids=BROKEN)
def test_the_published_schema_refuses(published, line):
    assert not published.is_valid(json.loads(line))


@pytest.mark.parametrize("line", UNDECLARED.values(), ids=UNDECLARED)
def test_the_published_schema_lets_later_versions_add(published, line):
    assert published.is_valid(json.loads(line))


@pytest.mark.parametrize("line", {**BROKEN, **UNDECLARED}.values(), ids={**BROKEN, **UNDECLARED})
def test_the_tools_may_pass_on_but_not_write(line):
    output = BEGIN + b'{"type":"case","name":"a","status":"passed"}\n' + line.encode() + b"\n"
    record_schema.check(SCHEMA, output, lambda: [output])
    with pytest.raises(AssertionError):
        record_schema.check(SCHEMA, output, lambda: [])
