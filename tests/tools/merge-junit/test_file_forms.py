"""A report gives the same cases however it was saved, and XML loads nothing."""

import gzip

import pytest

from harness import run, write
from junit_files import case, merge, passing, pick, suite

FIELDS = ("name", "status", "seconds", "message", "details")
BODY = suite(case("café €", '<failure message="naïve">one\ntwo</failure>', time="1.5"), "\n",
             case("b"))
CLEAN = [("café €", "failed", 1.5, "naïve", "one\ntwo"), ("b", "passed", None, None, None)]


def declared(encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n{BODY}\n'


FORMS = {
    "no declaration": BODY,
    "BOM": "\ufeff" + declared("UTF-8"),
    "CRLF": declared("UTF-8").replace("\n", "\r\n"),
    "single quotes": declared("utf-8").replace('"', "'"),
    "blank lines first": "\n\n  " + declared("UTF-8"),
    "log lines first": "Running 2 tests\n<frozen runpy>:1: warning\n" + declared("UTF-8"),
    "tagged log lines first": "<INFO> starting\n<Job id='1'>\nready\n" + declared("UTF-8"),
    "PHP's warnings first": "<br />\n<b>Warning</b>: old<br />\n" + declared("UTF-8"),
    "log lines last": declared("UTF-8") + "Done in 3s <ok\n",
    "long comment first": f"<!-- {'licence -- ' * 20_000} -->" + BODY,
    "DOCTYPE": '<!DOCTYPE testsuite SYSTEM "absent.dtd">' + BODY,
    "gzip": gzip.compress(BODY.encode()),
    "UTF-8 declared as UTF-16": declared("utf-16"),
    "windows-1252": declared("windows-1252").encode("cp1252"),
    "windows-1252 declared as Latin-1": declared("ISO-8859-1").encode("cp1252"),
    "windows-1252 declared as UTF-8": declared("UTF-8").encode("cp1252"),
    "ISO-8859-15": declared("ISO-8859-15").encode("iso8859-15"),
    **{f"{encoding}{' with BOM' * len(bom)}": (bom + declared(encoding[:6])).encode(encoding)
       for encoding in ("utf-16le", "utf-16be", "utf-32le", "utf-32be") for bom in ("", "\ufeff")},
    "raw colours": BODY.replace("naïve", "\033[1;31mnaïve\033[0m"),
    "referenced colours": BODY.replace("one", "&#27;[31mone&#x1b;[0m"),
    "CDATA": BODY.replace("one\ntwo", "<![CDATA[one\n]]><![CDATA[two]]>"),
    "decimal comma": BODY.replace("1.5", "1,5"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_the_same_cases(form):
    write("in/REPORT.XML", FORMS[form])
    for result in (run("merge-junit", "in"), run("merge-junit", input=FORMS[form])):
        assert (result.status, pick(result.of("case"), *FIELDS)) == (0, CLEAN)


@pytest.mark.parametrize("raw, shown", [
    (b"\0", "␀"), (b"&#0;", "␀"), (b"\x07", "␇"), (b"\xff", "ÿ"), (b"\xe2\x82", "â‚"),
    (b"&#xD83D;&#xDE00;", "😀"), (b"&#xD83D;", "\ufffd"), (b"\xef\xbf\xbf", "\ufffd"),
    (b" & ", " & "), (b"&nbsp;", "&nbsp;"), (b"]]>", "]]>")])
def test_bytes_that_xml_forbids_lose_nothing(raw, shown):
    report = suite(case("a", '<failure message="(@)">(@)</failure>'), case("b"))
    result = merge(report.encode().replace(b"@", raw))
    assert result.status == 0
    assert pick(result.of("case"), "message", "details") == [(f"({shown})",) * 2, (None, None)]


def test_two_documents_in_one_file_are_both_read():
    result = merge(declared("UTF-8") + "\ufeff" + declared("UTF-8") + BODY)
    assert (result.status, pick(result.of("case"), *FIELDS)) == (0, CLEAN * 3)


@pytest.mark.parametrize("shape", ["<failure>{}</failure>", "<failure><![CDATA[{}]]></failure>",
                                   '<failure message="{}"/>'])
def test_a_block_of_20_mb(shape):
    result = merge(suite(case("a", shape.format("x" * 20_000_000 + "end")), case("b")))
    first, second = result.of("case")
    assert first["message"].endswith("xend") and second["name"] == "b"


def test_no_entity_or_dtd_is_loaded(tmp_path):
    secret = write(tmp_path / "secret.txt", "hidden")
    dtd = write(tmp_path / "own.dtd", '<!ENTITY e "hidden">')
    using = suite(case("t", "<failure>&e;</failure>"))
    refused = merge(f'<!DOCTYPE testsuite [<!ENTITY e SYSTEM "file://{secret}">]>{using}')
    assert refused.status == 3 and "entity declarations are refused" in refused.stderr
    assert b"hidden" not in refused.stdout
    assert merge(f'<!DOCTYPE testsuite SYSTEM "{dtd}">{using}').one("case")["details"] == "&e;"


NAMESPACES = "".join(f' xmlns:n{n}="urn:{n}"' for n in range(1000))
QUOTED = 'a="" ' * 50_000


@pytest.mark.parametrize("body", [
    f"<a{NAMESPACES}/>" * 9, "<a" + "".join(f' a{n}="{n:99}"' for n in range(1024)) + "/>",
    f"<a b='{QUOTED}'/>", f"<a>{QUOTED}</a>", f"<a><![CDATA[1 < 2 {QUOTED}]]></a>",
    f"<a><![CDATA[<it's]]>' {QUOTED}</a>", f"<!-- <a {QUOTED} -->",
], ids=["namespaces", "attributes", "value", "text", "CDATA", "after CDATA", "comment"])
def test_what_only_looks_like_too_many_attributes_is_read(body):
    result = merge(f"<testsuites>{body}{passing()}</testsuites>")
    assert (result.status, len(result.of("case"))) == (0, 1)


@pytest.mark.parametrize("rest, cause", [
    ("<a>" * 100_000, "nest more than 1024 deep"),
    ("<a" + "".join(f' a{n}=""' for n in range(100_000)) + "/>", "too many attributes"),
    ("".join(f"<a{n}/>" for n in range(100_000)), "too many distinct names"),
    ("<a" + "".join(f" xmlns:n{n}='>'" for n in range(100_000)) + "/>", "too many attributes"),
    ("<a" + ' a=">"' * 100_000, "too many attributes"),
    ("<?x <![CDATA[ ?><a b=']]>'" + ' a=""' * 100_000, "too many attributes"),
    (f"<a{NAMESPACES}>" * 5, "more than 4096 namespaces"),
], ids=["depth", "attributes", "names", "xmlns", "unended tag", "false CDATA", "namespaces"])
def test_past_a_limit_the_rest_is_refused(rest, cause):
    result = merge(f"<testsuites>{passing()}{rest}</testsuites>")
    assert (result.status, result.problems()) == (3, ["damaged-report"])
    assert cause in result.stderr and len(result.of("case")) == 1


@pytest.mark.parametrize("name, pack", [("r.junit", bytes), ("r.xml.gz", gzip.compress)])
def test_log_lines_may_open_whatever_is_named_as_a_report(name, pack):
    write(f"in/{name}", pack(FORMS["log lines first"].encode()))
    assert pick(run("merge-junit", "in").of("case"), *FIELDS) == CLEAN


def test_a_root_with_no_declaration_is_not_taken_for_a_log_line():
    result = merge(f'<testsuite name="a > b">\n{case("first")}</testsuite>\n' + declared("UTF-8"))
    assert pick(result.of("case"), "name") == ["first", "café €", "b"]
