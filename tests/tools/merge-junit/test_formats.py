"""What holds for every format but JUnit, on the model-labelled reports in tests/cases/formats."""

import gzip
import json
import xml.etree.ElementTree as ElementTree

import pytest

from harness import ROOT, run, write
from junit_files import pick, tally

SAMPLES = {path.stem: path for path in (ROOT / "tests/cases/formats").iterdir()}
CART = {"labels": ["cart"], "properties": [{"name": "owner", "value": "payments"}]}
WRONG = {"seconds": 1.125, "message": "Expected: 3"}
RETRIED, SYNTHETIC, NOT_YET = {"retried": True}, {"synthetic": True}, {"message": "not yet"}
QUICK, OUTSIDE = {"seconds": 0.25}, "(outside any test)"

# For each format, the class of its first test, and each case's name, status and other fields.
EXPECTED = {
    "nunit2": ("Shop.CartTests", [
        ('Adds(1.5,"café")', "passed", {**QUICK, **CART}), ("Totals", "failed", WRONG),
        ("Throws", "errored", {}), ("Later", "skipped", NOT_YET), ("Unsure", "skipped", {})]),
    "nunit3": ("Shop.CartTests", [
        ('Adds("café")', "passed", {**QUICK, **CART}),
        ("Totals", "failed", {**WRONG, "attachments": ["shots/cart.png"]}),
        ("Later", "skipped", NOT_YET), ("(tear-down)", "errored", SYNTHETIC)]),
    "xunit": ("Shop.CartTests", [
        ("test-class-cleanup", "errored", SYNTHETIC),
        ('Adds(item: "café")', "passed", {**QUICK, **CART}),
        ("Totals", "failed",
         {**WRONG, "file": "CartTests.cs", "line": 10, "attachments": ["cart.png"]}),
        ("Later", "skipped", NOT_YET)]),
    "trx": ("Shop.CartTests", [
        ("Adds (café)", "passed", {**QUICK, **CART}), ("Adds (tea)", "passed", CART),
        ("Totals", "failed", {**WRONG, "seconds": 61.125, "attachments": ["shots/cart.png"]}),
        ("Later", "skipped", NOT_YET)]),
    "testng": ("shop.CartTest", [
        ("adds", "passed", {**QUICK, "labels": ["cart"],
                            "properties": [{"name": "parameters", "value": "café, 2"}]}),
        ("pays", "failed", RETRIED), ("pays", "passed", {}), ("totals", "failed", WRONG),
        ("later", "skipped", {}), ("tearDown", "errored", SYNTHETIC)]),
    "ctest": ("café", [
        ("café", "passed", {**QUICK, **CART}),
        ("totals", "failed", {"details": "cart.c:12: Expected: 3", "attachments": ["cart.png"]}),
        ("dies", "crashed", {"message": "SEGFAULT"}), ("later", "skipped", {})]),
    "gojson": ("example.com/shop/cart", [
        ("TestCafé", "passed", {**QUICK, "properties": CART["properties"]}),
        ("TestTotals", "failed", {**WRONG, "message": "cart_test.go:12: Expected: 3"}),
        ("TestLater", "skipped", NOT_YET),
        ("[build failed]", "errored",
         {**SYNTHETIC, "details": "pay/pay.go:3:1: undefined: card"})]),
    "tap": ("cart", [
        ("adds café # 2", "passed", QUICK), ("totals", "failed", WRONG),
        ("later", "skipped", NOT_YET),
        ("refunds", "skipped", {"xfail": True}),
        ("pays", "failed", {"details": "Failed test at t/pay.t line 7."})]),
    "ctrf": ("shop > cart", [
        ("adds café", "passed", {**QUICK, **CART}),
        ("pays", "failed", {**RETRIED, "message": "reset"}),
        ("pays", "passed", {}),
        ("totals", "failed", {**WRONG, "line": 10, "attachments": ["shots/cart.png"]}),
        ("later", "skipped", {})]),
    "mocha": ("cart", [
        ("adds café", "passed", {**QUICK, "file": "test/cart.js"}), ("pays", "failed", RETRIED),
        ("pays", "passed", {}), ("totals", "failed", WRONG), ("later", "skipped", {}),
        ('"after all" hook for "later"', "errored", SYNTHETIC)]),
    "jest": (None, [
        ("cart > adds café", "passed", {**QUICK, "file": "test/cart.test.js", "line": 10}),
        ("cart > pays", "failed", {**RETRIED, "message": "Error: reset"}),
        ("cart > pays", "passed", {}), ("cart > totals", "failed", WRONG),
        ("cart > later", "skipped", {}),
        (OUTSIDE, "errored", {**SYNTHETIC, "message": "Cannot find module 'card'"})]),
    "vitest": (None, [
        ("cart > adds café", "passed", {**QUICK, "labels": ["cart"]}),
        ("cart > pays", "failed", {**RETRIED, "message": "Error: reset"}),
        ("cart > pays", "passed", {}), ("cart > totals", "failed", WRONG),
        ("cart > later", "skipped", {}),
        (OUTSIDE, "errored", {**SYNTHETIC, "file": "test/pay.test.js"})]),
    "playwright": ("cart.spec.js", [
        ("adds café", "passed", {**QUICK, **CART, "file": "e2e/cart.spec.js", "line": 10}),
        ("pays", "failed", {**RETRIED, "message": "reset"}), ("pays", "passed", {}),
        ("totals", "failed", {**WRONG, "attachments": ["shots/cart.png"]}),
        ("later", "skipped", NOT_YET), (OUTSIDE, "errored", SYNTHETIC)]),
    "rspec": ("spec.cart_spec", [
        ("cart adds café", "passed", {**QUICK, "line": 10}), ("cart totals", "failed", WRONG),
        ("cart later", "skipped", NOT_YET), (OUTSIDE, "errored", SYNTHETIC)]),
    "cucumber": ("cart", [
        ("adds café", "passed", {**QUICK, "labels": ["cart"], "line": 10}),
        ("pays", "failed", {**RETRIED, "message": "reset"}), ("pays", "passed", {}),
        ("pays #2", "failed", WRONG),
        ("refunds", "errored", {"message": "undefined step: Given a card"}),
        ("later", "skipped", {})]),
    "dart": ("test/cart_test.dart", [
        ("adds café", "passed", {**QUICK, "line": 10}), ("pays", "failed", RETRIED),
        ("pays", "passed", {}), ("totals", "failed", WRONG), ("later", "skipped", NOT_YET),
        ("leaks", "errored", {"message": "failed after it had ended"})]),
}
each_format = pytest.mark.parametrize("name", EXPECTED)


def text_of(name):
    return SAMPLES[name].read_text()


def cases_of(result):
    return [{key: value for key, value in each.items() if key not in ("batch", "config")}
            for each in result.of("case")]


def test_every_format_that_help_lists_is_tried_here():
    listed = run("merge-junit", "--help").text.split("The formats are:")[1].split("\n\n")[0]
    names = set(listed.replace(",", "").split()) - {"junit", "failsafe"}
    assert names == set(EXPECTED) == set(SAMPLES)


@each_format
def test_a_report_gives_its_cases(name):
    classname, wanted = EXPECTED[name]
    result = run("merge-junit", SAMPLES[name])
    cases = result.of("case")
    assert pick(cases, "name", "status") == [each[:2] for each in wanted]
    for found, (_, _, fields) in zip(cases, wanted):
        fields = {"retried": None, "synthetic": None, **fields}
        assert {key: found.get(key) for key in fields} == fields
    assert cases[0].get("classname") == classname
    assert (result.status, result.problems(), result.one("report")["format"]) == (0, [], name)


@each_format
def test_it_converts_to_junit_and_loses_nothing(name):
    direct = run("merge-junit", SAMPLES[name], "--xml", "all.xml")
    again = run("merge-junit", "all.xml")
    kept = [each for each in direct.of("case") if not each.get("retried")]
    assert len(ElementTree.parse("all.xml").findall(".//testcase")) == len(kept)
    assert cases_of(again) == cases_of(direct)
    assert tally(again).of("test") == tally(direct).of("test")


FORMS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "utf16": lambda text: text.encode("utf-16"),
    "utf16-without-bom": lambda text: text.encode("utf-16le"),
    "cp1252": lambda text: text.encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "blank-lines": lambda text: "\n\n" + text + "\n\n",
    "log-lines": lambda text: "> shop@1.0 test\nRunning tests...\n" + text + "Done in 2s.\n",
    "trailing-spaces": lambda text: text.replace("\n", " \n"),
    "no-last-newline": str.rstrip,
}


@each_format
def test_a_form_gives_the_same_cases(name):
    for form, change in FORMS.items():
        write(f"{form}/REPORT{SAMPLES[name].suffix.upper()}", change(text_of(name)))
    result = run("merge-junit", *FORMS)
    assert (result.status, pick(result.of("report"), "config")) == (0, list(FORMS))
    assert cases_of(result) == cases_of(run("merge-junit", SAMPLES[name])) * len(FORMS)


def key_orders(text):
    """Sorted, as jq -S leaves them; reversed; and with each member of the document first."""
    yield json.loads(text, object_pairs_hook=lambda pairs: dict(sorted(pairs)))
    yield json.loads(text, object_pairs_hook=lambda pairs: dict(reversed(pairs)))
    document = json.loads(text)
    if isinstance(document, dict):
        yield from ({key: document[key], **document} for key in document)


@pytest.mark.parametrize("name", [name for name in EXPECTED if SAMPLES[name].suffix == ".json"])
def test_the_order_of_keys_loses_no_result(name):
    paths = [write(f"out/{number:02}/report.json", json.dumps(each))
             for number, each in enumerate(key_orders(text_of(name)))]
    result = run("merge-junit", "out")
    assert (result.status, pick(result.of("report"), "format")) == (0, [name] * len(paths))
    assert (sorted(pick(result.of("case"), "name", "status"))
            == sorted(each[:2] for each in EXPECTED[name][1] * len(paths)))


@each_format
def test_two_documents_on_standard_input_are_both_read(name):
    result = run("merge-junit", input=text_of(name) * 2)
    assert (result.status, cases_of(result)) == (0, cases_of(run("merge-junit", SAMPLES[name])) * 2)


@each_format
def test_a_report_that_is_cut_anywhere_is_never_a_pass(name):
    """Each cut is a configuration. Where no cut can be seen, the failure before it must be."""
    text = text_of(name).encode()
    cuts = [write(f"{end}/report{SAMPLES[name].suffix}", text[:end])
            for end in range(1, len(text) - 1, 7)]
    result = run("merge-junit", *cuts)
    noticed = set(pick(result.of("problem"), "config"))
    whole = {each["config"] for each in result.of("report") if each["failed"]} - noticed
    assert noticed | whole == {path.parent.name for path in cuts}
    assert not whole or name in ("tap", "gojson")
    assert max(pick(result.of("report"), "cases")) >= len(EXPECTED[name][1]) - 1


@each_format
def test_a_huge_text_loses_its_middle_and_nothing_else(name):
    mark = "added" if name == "ctest" else "Expected: 3"
    result = run("merge-junit", input=text_of(name).replace(mark, "\0" + "x" * 20_000_000, 1))
    assert pick(result.of("case"), "name", "status") == [each[:2] for each in EXPECTED[name][1]]
    assert result.status == 0 and len(result.stdout) < 50_000


@pytest.mark.parametrize("name, shared, field", [
    ("jest", "test/cart.test.js", "file"), ("cucumber", "cart", "classname"),
    ("cucumber", "pays", "name"), ("playwright", "cart.spec.js", "classname"),
    ("playwright", "pays", "name")])
def test_long_names_that_cases_share_are_shortened_and_stay_distinct(name, shared, field):
    texts = [text_of(name).replace(f'"{shared}"', f'"{"x" * 5000}{middle}{"x" * 5000}"')
             for middle in "ab"]
    one, other = ({each[field] for each in run("merge-junit", input=text).of("case")
                   if each.get(field, "").startswith("xxx")} for text in texts)
    assert one and other and not one & other and max(map(len, one)) <= 4096


def test_playwrights_last_try_counts_however_many_came_before():
    failed = '{"status": "timedOut", "duration": 30000, "error": {"message": "reset"}},'
    result = run("merge-junit", input=text_of("playwright").replace(failed, failed * 150))
    assert ([each["status"] for each in result.of("case") if each["name"] == "pays"]
            == ["failed"] * 100 + ["passed"])


@pytest.mark.parametrize("name", ["nunit2", "nunit3", "xunit", "trx", "ctest"])
def test_a_decimal_comma_is_read(name):
    text = text_of(name).replace("0.25", "0,25").replace("1.125", "1,125")
    assert cases_of(run("merge-junit", input=text)) == cases_of(run("merge-junit", SAMPLES[name]))


@pytest.mark.parametrize("name", ["nunit2", "nunit3", "xunit", "trx", "testng", "ctest"])
def test_an_external_entity_is_never_loaded(name):
    secret = write("secret.txt", "the secret").resolve()
    declaration, rest = text_of(name).split("\n", 1)
    result = run("merge-junit", input=f'{declaration}<!DOCTYPE r [<!ENTITY e SYSTEM "{secret}">]>'
                 + rest.replace("café", "&e;"))
    assert result.status == 3 and b"the secret" not in result.stdout


def test_output_does_not_depend_on_jobs():
    outputs = {run("merge-junit", *SAMPLES.values(), "--jobs", jobs).stdout for jobs in (1, 4)}
    assert len(outputs) == 1


def test_look_alikes_in_a_folder_are_passed_over():
    others = {
        "assembly.xml": '<assembly xmlns="urn:maven:assembly"><id>a</id></assembly>',
        "Build.xml": '<Site Name="runner"><Build><Log/></Build></Site>',
        "package.json": '{"name": "shop", "scripts": {"tests": "mocha"}}',
        "jest-totals.json": '{"startTime": 1, "numTotalTests": 4}',
        "rspec-totals.json": '{"summary": {"example_count": 3}}',
        "browsers.json": '{"suites": [{"name": "smoke", "specs": ["cart.js"]}]}',
        "policy.json": '{"Action": "run", "Effect": "Allow"}',
        "build.log": "compiling\n1..1\nnot ok 1 - a copy\n",
        "go.txt": "ok  \texample.com/shop\t0.1s\n",
        "README.md": "For example:\n" + text_of("gojson"),
    }
    for path, content in others.items():
        write(f"out/{path}", content)
    result = run("merge-junit", "out")
    assert (result.of("report"), result.problems()) == ([], ["no-reports"])


@pytest.mark.parametrize("path", ["r.trx", "r.TAP"])
def test_an_empty_file_with_a_reports_extension_is_missing_evidence(path):
    write(f"out/{path}", "")
    assert run("merge-junit", "out").problems() == ["empty-report"]
