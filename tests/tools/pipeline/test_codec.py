"""The stream's codec reads and writes what jansson does; the driver compares the two."""

import json
import subprocess

from hypothesis import given, strategies

from harness import BUILD, SCHEMA

DEFINITIONS = json.loads(SCHEMA.read_text())["$defs"]
TEXT = strategies.text(strategies.characters(blacklist_categories=["Cs"], min_codepoint=1)
                       | strategies.sampled_from('"\\/#[\n\x1b\x7f\x85'), min_size=1)
ANY_VALUE = strategies.recursive(
    strategies.none() | strategies.booleans() | strategies.integers() | TEXT,
    lambda inner: strategies.lists(inner, max_size=3) | strategies.dictionaries(TEXT, inner,
                                                                                max_size=3),
    max_leaves=5)
SIMPLE_VALUES = {
    "string": TEXT,
    "boolean": strategies.just(True),
    "integer": strategies.integers(1 - 2**63, 2**63 - 1).filter(bool),
    "number": strategies.floats(allow_nan=False, allow_infinity=False).filter(bool)
    | strategies.integers(1, 10**12).map(lambda micros: micros / 1e6),
}


def values(schema):
    """The values that a schema allows, less those that stand for "unknown"."""
    if "const" in schema or "enum" in schema:
        return strategies.sampled_from(schema.get("enum") or [schema["const"]])
    if "properties" in schema:
        fields = {name: values(field) for name, field in schema["properties"].items()}
        required = {name: fields.pop(name) for name in schema.get("required", ())}
        return strategies.fixed_dictionaries(required, optional=fields)
    if schema["type"] == "array":
        return strategies.lists(values(schema["items"]), min_size=1, max_size=3)
    return SIMPLE_VALUES[schema["type"]]


RECORDS = strategies.one_of(*(values({**schema, "required": ["type", *schema.get("required", ())]})
                              for schema in DEFINITIONS.values()))


def through_codec(lines):
    done = subprocess.run([BUILD / "drivers/codec"], input=b"\n".join(lines), capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split(b"\n")[:-1]


@given(RECORDS, ANY_VALUE, strategies.randoms(use_true_random=False))
def test_a_record_comes_back_whatever_its_spelling(record, extra, random):
    members = [*record.items(), ("not_a_field", extra)]
    random.shuffle(members)
    spellings = [json.dumps(record, separators=(",", ":"), ensure_ascii=False),
                 json.dumps(dict(members), separators=(" ,\t", "\r: "))]
    first, second = through_codec([spelling.encode() for spelling in spellings])
    assert first == second and json.loads(first) == record
    assert first.startswith(b'{"type":"') and b"##[" not in first
    assert through_codec([first]) == [first]


@given(RECORDS, strategies.sampled_from([b"", *(bytes([byte]) for byte in b'"\\,:{}[]-.0eu \xc3')]))
def test_a_line_changed_anywhere_is_refused_exactly_when_jansson_refuses_it(record, change):
    line = json.dumps({**record, "x": [-1.5e3, None, {"é": False}]}).encode()
    changed = [line[:at] + change + line[at + 1:] for at in range(len(line))]
    results = through_codec(changed)
    assert len(results) == len(changed) and b"null" in results


def test_a_line_as_we_write_it_is_no_easier_to_get_past_the_reader():
    line = (b'{"type":"case","name":"t","line":105,"status":"passed","seconds":10.25,"shard":7,'
            b'"folder":"reports"}')
    changed = [line[:at] + bytes([byte]) + line[at + 1:]
               for at in range(len(line)) for byte in b'"\\,}-.0e \xc3']
    cut = [line[:at] for at in range(1, len(line))]
    assert len(through_codec(changed)) == len(changed)
    assert through_codec([*cut, line]) == [b"null"] * len(cut) + [line]


def test_a_string_of_any_length_may_need_an_escape_anywhere():
    letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
    lines = [json.dumps({"type": "gate", "name": letters[:at] + unusual + letters[at:length]},
                        separators=(",", ":")).encode()
             for length in range(1, len(letters)) for at in range(length + 1)
             for unusual in ("", '"')]
    assert through_codec(lines) == lines


def test_what_utf8_or_c_cannot_hold_becomes_the_replacement_character():
    assert through_codec([rb'{"type":"gate","name":"a\u0000b\ud800c"}']) == [
        '{"type":"gate","name":"a\ufffdb\ufffdc"}'.encode()]
