"""A bad case gets a file and a line in the checkout, and none rather than a wrong one."""

import os
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import pytest

from harness import run, write
from junit_files import case, merge, pick, suite, tally

FILLER = "\n" * 40
CHECKOUT = {
    "tests/test_cart.py": "class TestA:\n    def test_sum(self):\n        pass\n"
                          "class TestB:\n    def test_sum(self):\n        pass\n",
    "tests/base.py": "def test_inherited():\n",
    "shop/cart.py": "",
    "api/tests/test_pay.py": "\ndef test_pay():\n",
    "north/test_twin.py": "def test_twin():\n",
    "south/test_twin.py": "def test_twin():\n",
    "core/src/test/java/com/shop/CartTest.java":
        "package com.shop;\nclass CartTest {\n  void sums() {\n",
    "core/src/test/java/com/other/CartTest.java": "package com.other;\n",
    "kt/PayTest.kt": "package com.shop\nclass PayTest {\n  fun `pays twice`() {\n",
    "web/cart.test.js": "\ntest('adds', () => {\n",
    "web/app/(shop)/my page.test.tsx": "",
    "web/node_modules/lib/index.js": "",
    "lib/index.js": "",
    "main.js": "",
    "cart/cart_test.go": "package cart\nfunc TestSum(t *testing.T) {\n",
    "pay/cart_test.go": "package pay\n",
    "src/cart.rs": "",
    "Shop.Tests/CartTests.cs": "namespace Shop.Tests;\nclass CartTests {\n  public void Sums() {\n",
    "native/cart_test.cc": "",
    "test/cart_test.dart": "",
}
PY, CS = "tests/test_cart.py", "Shop.Tests/CartTests.cs"
JAVA = "core/src/test/java/com/shop/CartTest.java"
NONE = (None, None)

# What the report says of a failed case, and where it went wrong.
PLACES = {
    "python class alone": (dict(classname="tests.test_cart.TestB", name="test_sum[1]"), "",
                           (PY, 5)),
    "python name that is declared twice": (dict(classname="tests.test_cart", name="test_sum"), "",
                                           (PY, None)),
    "pytest's trace": (dict(classname="tests.test_cart.TestA", name="test_sum"),
                       "tests/test_cart.py:3: in test_sum\nshop/cart.py:9: ValueError", (PY, 3)),
    "python traceback from another machine": (
        dict(classname="C"), 'Traceback (most recent call last):\n'
        '  File "/usr/lib/python3.12/shop/cart.py", line 2, in run\n'
        '  File "/build/x/tests/test_cart.py", line 6, in f\n'
        '  File "/build/x/shop/cart.py", line 9', (PY, 6)),
    "pytest run in a folder": (dict(classname="tests.test_pay", name="test_pay"), "",
                               ("api/tests/test_pay.py", 2)),
    "inherited test": (dict(classname="tests.test_cart.TestA", name="test_inherited"),
                       "tests/base.py:7: AssertionError", ("tests/base.py", 7)),
    "place quoted in a message": (dict(classname="C"), "E   assert 'shop/cart.py:3' == ''", NONE),
    "two modules of one name": (dict(classname="test_twin", name="test_twin"), "test_twin.py:1: X",
                                NONE),
    "failure before its teardown error": (
        dict(classname="tests.test_cart.TestA", name="test_sum"),
        'tests/test_cart.py:3: X\n\nfailed on teardown with "Y"\ntests/test_cart.py:9: Y', (PY, 3)),
    "another program's file": (dict(classname="C"), " at f (/opt/yarn/bin/main.js:5:1)", NONE),
    "top of a runner's checkout": (
        dict(classname="C"), " at f (/home/runner/work/shop/shop/main.js:5:1)", ("main.js", 5)),
    "top of a container's checkout": (dict(classname="C"), " at f (/app/main.js:5:1)",
                                      ("main.js", 5)),
    "java trace": (dict(classname="com.shop.CartTest$Inner", name="sums"),
                   "\tat org.junit.Assert.fail(Assert.java:8)\n"
                   "\tat app//com.shop.CartTest$Inner.sums(CartTest.java:21)", (JAVA, 21)),
    "java class alone": (dict(classname="com.shop.CartTest", name="sums()"), "", (JAVA, 3)),
    "java class of another package": (dict(classname="com.third.CartTest", name="sums"),
                                      "\tat com.third.CartTest.sums(CartTest.java:3)", NONE),
    "kotlin outside its package's folder": (dict(classname="com.shop.PayTest", name="pays twice"),
                                            "",
                                            ("kt/PayTest.kt", 3)),
    "javascript trace": (dict(classname="cart"),
                         "    at f (/ci/web/node_modules/lib/index.js:1:1)\n"
                         "    at file:///ci/web/cart.test.js:14:5", ("web/cart.test.js", 14)),
    "javascript path with spaces": (dict(classname="cart"),
                                    "    at f (/my ci/web/app/(shop)/my page.test.tsx:4:1)",
                                    ("web/app/(shop)/my page.test.tsx", 4)),
    "class that is a path": (dict(classname="cart.test.js", name="adds"), "",
                             ("web/cart.test.js", 2)),
    "only a dependency": (dict(classname="C"), "    at /ci/node_modules/lib/index.js:1:1", NONE),
    "go log": (dict(classname="example.com/shop/cart", name="TestSum/one"),
               "    cart_test.go:8: started\n    cart_test.go:11: wrong",
               ("cart/cart_test.go", 11)),
    "go panic": (dict(classname="example.com/shop/cart", name="TestSum"),
                 "\t/usr/local/go/src/testing/testing.go:9 +0x1\n\t/ci/cart/cart_test.go:5 +0x2",
                 ("cart/cart_test.go", 5)),
    "rust": (dict(classname="shop"), "thread 'a' panicked at src/cart.rs:17:9:",
             ("src/cart.rs", 17)),
    ".NET on Windows": (dict(classname="Shop.Tests.CartTests", name="Sums"),
                        r"   at CartTests.Sums() in D:\my ci\Shop.Tests\CartTests.cs:line 12",
                        (CS, 12)),
    ".NET in German": (dict(classname="C"), r"bei X.Y() in D:\ci\Shop.Tests\CartTests.cs:Zeile 9.",
                       (CS, 9)),
    ".NET class alone": (dict(classname="Shop.Tests.CartTests", name="Sums(n: 1)"), "", (CS, 3)),
    "C++ from a build folder": (dict(classname="Cart"), "../native/cart_test.cc:30: Failure",
                                ("native/cart_test.cc", 30)),
    "MSVC": (dict(classname="Cart"), r"C:\ci\native\cart_test.cc(31): error",
             ("native/cart_test.cc", 31)),
    "dart": (dict(classname="C"), "test/cart_test.dart 22:5  main", ("test/cart_test.dart", 22)),
    "line past the end": (dict(classname="C"), "native/cart_test.cc:999: Failure", NONE),
    "file that is not there": (dict(classname="gone.Test"), "native/gone.cc:1: Failure", NONE),
    "reported place": (dict(classname="C", file=CS, line=2), f"{CS}:line 9", (CS, 2)),
    "reported file without a line": (dict(classname="C", file=CS), f"in /ci/{CS}:line 9", (CS, 9)),
    "reported file of another folder": (dict(classname="C", file="cart.test.js", line=7), "",
                                        ("web/cart.test.js", 7)),
}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    root = tmp_path_factory.mktemp("checkout")
    for path, text in CHECKOUT.items():
        write(root / path, text + FILLER)
    return root


def failure(trace):
    return f"<failure>{escape(trace)}</failure>"


@pytest.mark.parametrize("name", PLACES)
def test_a_failure_is_placed_and_keeps_its_identity(name, checkout):
    said, trace, place = PLACES[name]
    result = merge(suite(case(body=failure(trace), **said), case(**said)), "--root", checkout)
    failed, passed = result.of("case")
    assert (failed.get("file"), failed.get("line")) == place
    assert passed.get("reported_file", passed.get("file")) == said.get("file")
    assert pick(tally(result).of("test"), "passed", "failed") == [(1, 1)]


def test_a_place_on_the_failure_element_stays_out_of_the_identity(checkout):
    moved = case("t", '<failure file="/ci/src/cart.rs" line="4"/>', "C")
    test = tally(merge(suite(moved, case("t", "", "C")), "--root", checkout)).one("test")
    assert pick([test], "id", "file", "line") == [("C::t", "src/cart.rs", 4)]


def test_the_workspace_is_the_default_root(checkout):
    report = suite(case("t", failure("src/cart.rs:2:1")))
    result = run("merge-junit", input=report, env={"GITHUB_WORKSPACE": checkout})
    assert result.one("case")["file"] == "src/cart.rs"


def test_nothing_outside_the_root_is_a_place():
    outside = write("outside/a.c", FILLER).resolve()
    Path("root").mkdir()
    os.symlink(outside, "root/link.c")
    report = suite(case("t", failure(f"../outside/a.c:1: x\n{outside}:1: x\nlink.c:1: x")))
    assert "file" not in merge(report, "--root", "root").one("case")


def test_the_merged_file_is_placed_as_its_reports_were(checkout):
    report = suite(*(case(body=failure(trace), **said) for said, trace, _ in PLACES.values()))
    direct = merge(report, "--root", checkout, "--xml", "all.xml", "--jobs", 4)
    again = run("merge-junit", "all.xml", "--root", checkout)
    assert pick(again.of("case"), "file", "line") == pick(direct.of("case"), "file", "line")
    assert tally(again).of("test") == tally(direct).of("test")


def test_long_and_repetitive_traces_are_got_through(checkout):
    traces = ["a.c:1 " * 3000, "/a" * 8000 + ".c:1", "." * 16000, "x " * 8000 + "a.py:1"]
    report = suite(*(case("t" * 4000, failure(trace), "a." * 2000) for trace in traces * 25))
    assert pick(merge(report, "--root", checkout).of("case"), "file") == [None] * 100


def test_the_assertion_of_googletest_is_the_place_and_the_cause():
    write("m_test.cc", "TEST(Cart, Sums) {\n  EXPECT_EQ(1, 2);\n}\n"
          "TEST(Cart, Pays) {\n  ASSERT_TRUE(paid);\n}\n")
    report = suite(*(
        case(name, f'<failure message="/ci/m_test.cc:{line + 1}&#10;{cause}"/>', "Cart",
             file="/ci/m_test.cc", line=line)
        for name, line, cause in [("Sums", 1, "Expected equality"), ("Pays", 4, "Value of: paid")]))
    tests = tally(merge(report, "--root", ".")).of("test")
    assert pick(tests, "name", "line") == [("Pays", 5), ("Sums", 2)]
    assert len(set(pick(tests, "signature"))) == 2


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("source, text, classname, at_root", [
    ("test/a.test.js", "test('t', () => {})\n", "test/a.test.js", True),
    ("test/a.test.js", "test('t', () => {})\n", "test/a.test.js", False),
    ("tests/test_a.py", "def t():\n", "tests.test_a", True),
    ("src/test/java/shop/CartTest.java", "package shop;\nvoid t() {\n", "shop.CartTest", False),
])
def test_the_package_that_the_report_lies_in_is_meant(source, text, classname, at_root, zipped):
    for folder in ["packages/one", "packages/two", "packages/three"] + ["."] * at_root:
        write(f"{folder}/{source}", text)
    report = write("packages/two/out/r.xml", suite(case("t", failure(""), classname)))
    if zipped:
        with zipfile.ZipFile("unit.zip", "w") as archive:
            archive.write(report, report if at_root else "two/out/r.xml")
    found = run("merge-junit", "unit.zip" if zipped else report, "--root", ".").one("case")
    assert found["file"] == f"packages/two/{source}"


JS = """function cart() {}
describe('cart', () => {
  test('adds', () => {
    later(() => log('pays 1'));
  });
  test('empties', () => {
    check();
  });
  test.each([1])('pays %d', () => {
    check();
  });
});
"""
SHARP = "  class A : Base {\n  }\n  class B {\n    void Sums() {\n    }\n  }\n"


@pytest.mark.parametrize("file, classname, name, frames, line", [
    ("a.test.js", None, "cart empties", [7], 7),
    ("a.test.js", None, "cart empties", [4, 7], 7),
    ("a.test.js", None, "cart empties", [4], None),
    ("a.test.js", None, "empties", [4], 6),
    ("a.test.js", None, "cart pays 1", [10], 10),
    ("a.test.js", None, "pays 1", [], None),
    ("A.cs", "Shop.A", "Sums", [], None),
    ("A.cs", "Shop.B", "Sums", [], 4),
])
def test_the_line_is_never_another_tests(file, classname, name, frames, line):
    write("a.test.js", JS)
    write("A.cs", SHARP)
    trace = "".join(f"    at {file}:{frame}:1\n" for frame in frames)
    found = merge(suite(case(name, failure(trace), classname, file=file)), "--root", ".")
    assert found.one("case").get("line") == line


def test_many_failures_in_one_file():
    write("tests/test_a.py", "".join(f"def test_{n}():\n    pass\n" for n in range(20000)))
    report = suite(*(case(f"test_{n}", "<failure/>", "tests.test_a") for n in range(20000)))
    assert pick(merge(report, "--root", ".").of("case"), "line") == list(range(1, 40000, 2))
