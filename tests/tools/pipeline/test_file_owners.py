"""Each file has one owner, merge-junit or coverage-export, and only that one complains of it."""

import pytest

from harness import run, write

REPORT = '<testsuite name="unit"><testcase classname="shop.Cart" name="adds"/></testsuite>'
LCOV = "SF:src/a.c\nDA:1,1\nend_of_record\n"


@pytest.mark.parametrize("name, content, of_reports, of_coverage", [
    ("coverage.xml", "", [], ["empty-coverage"]),
    ("coverage.json", "", [], ["empty-coverage"]),
    ("coverage.xml", '<?xml version="1.0"?>\n', [], ["damaged-coverage"]),
    ("jacocoTestReport.xml", "", [], ["empty-coverage"]),
    ("coverage.json", "{", [], ["damaged-coverage"]),
    ("results.json", "{", ["damaged-report"], []),
    ("junit.xml", "", ["empty-report"], []),
    ("TEST-shop.CoverageTest.xml", "", ["empty-report"], []),
    ("discover.xml", "", ["empty-report"], []),
    ("coverage.xml", REPORT, [], []),
    ("._coverage.xml", "", [], []),
])
def test_only_the_owner_raises_a_problem(name, content, of_reports, of_coverage):
    write("out/sound.xml", REPORT)
    write("out/lcov.info", LCOV)
    write(f"out/{name}", content)
    assert run("merge-junit", "out").problems() == of_reports
    assert run("coverage-export", "out").problems() == of_coverage
