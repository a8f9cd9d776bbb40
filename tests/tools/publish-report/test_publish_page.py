"""publish-report --html, in Chromium."""

import re
from pathlib import Path

import pytest

import browser
from harness import stream
from publishing import FILES_URL, HOSTILE, judged, of_every_kind, publish, verdict_of

pytestmark = pytest.mark.slow

ENTER, TAB = "\ue007", "\ue004"


class Page:
    def __init__(self, driver):
        self.driver = driver
        self.run = driver.execute_script

    def open(self, records, *args, **screen):
        publish(records, "--html", "page.html", *args)
        browser.emulate(self.driver, **screen)
        self.driver.get(Path("page.html").resolve().as_uri())

    def each(self, selector, expression="e.textContent"):
        return self.run(
            f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})", selector)

    def press(self, keys):
        self.driver.switch_to.active_element.send_keys(keys)

    def focused(self):
        return self.run("return document.activeElement.textContent")

    def tab_to(self, text):
        for _ in range(60):
            self.press(TAB)
            if text in self.focused():
                return
        pytest.fail(f"the keyboard does not reach {text}")

    def unfold(self):
        """Opens every fold, and those that this draws."""
        while self.each("details:not([open])", "(e.open = true, e.ontoggle(), 1)"):
            pass

    def found(self):
        return self.each("#results summary code")


@pytest.fixture(scope="module")
def driver():
    driver = browser.start()
    yield driver
    driver.quit()


@pytest.fixture
def page(driver):
    yield Page(driver)
    assert driver.get_log("browser") == []


def test_the_page_is_whole_in_itself_and_has_every_section(page):
    page.open(judged(*of_every_kind()))
    page.unfold()
    assert page.driver.title == "3 of 7 tests failed, and evidence is missing"
    assert page.each("nav a") == [
        "Missing evidence", "Gates that tripped", "New failures", "Known flakes that failed",
        "Already failing on the base branch", "Flaky tests", "Quarantined tests",
        "Ready to re-enable", "Slower tests", "Coverage", "Untested changes", "Configurations",
        "Removed tests", "Warnings", "All tests"]
    assert page.each("#new-failures a", "e.href") == [FILES_URL + "src/a.py#L1"]
    assert page.each("#new-failures pre") == ["boom\n\nthe trace"]
    assert page.each("[src], link") == []
    assert page.run("return performance.getEntriesByType('resource')") == []


def test_a_green_page_has_only_its_tests(page):
    page.open(judged(verdict_of("a::ok", "passed")))
    assert (page.each("nav a"), page.found()) == (["All tests"], ["a::ok"])


def test_strips_and_charts_are_drawn_to_scale(page):
    page.open(judged(*of_every_kind()))
    share = "Math.round(100 * e.offsetWidth / e.parentNode.offsetWidth)"
    assert page.each("#flaky-tests .strip > *", "e.title") == [
        "passed", "flaky", "skipped", "passed", "flaky"]
    assert page.each(".shard .track > *", share) == [100, 33, 0]
    assert page.each(".shard.missing") == ["3no report"]
    assert page.each("#coverage .track > *", share) == [60, 100]


def test_a_lone_failure_has_its_strip_and_an_empty_file_no_share(page):
    page.open(judged(verdict_of("a", recent="ppf"), {"type": "coverage-summary", "files": 2},
                     {"type": "coverage", "path": "empty.py", "lines": 0, "covered": 0},
                     {"type": "coverage", "path": "unknown.py", "covered": 3}))
    assert page.each("#failures summary .strip > *", "e.title") == ["passed", "passed", "failed"]
    assert page.each("#coverage .aside") == ["no code", "3 lines ran"]


def test_search_filters_and_order_by_keyboard_alone(page):
    page.open(judged(*of_every_kind()))
    page.press("/")
    page.press("A:: boom")
    assert page.found() == ["a::new", "a::known", "a::old", "a::wobbly", "a::fenced"]
    page.press(TAB)
    page.press("By")
    assert page.found() == ["a::fenced", "a::known", "a::new", "a::old", "a::wobbly"]
    page.tab_to("flaky 1")
    page.press(ENTER)
    assert (page.found(), page.each("#found")) == (["a::wobbly"], ["1 test"])
    page.tab_to("a::wobbly")
    page.press(ENTER)
    assert page.each("#results details", "e.open") == [True]
    assert page.each(":focus", "getComputedStyle(e).outlineStyle") == ["solid"]
    page.press("/")
    page.press("zzz")
    assert page.each("#found") == ["No test matches."]


def test_a_count_at_the_top_leads_to_its_tests(page):
    page.open(judged(*of_every_kind()))
    page.tab_to("skipped")
    page.press(ENTER)
    assert (page.found(), page.focused()) == (["a::off"], "skipped 1")


def luminance(colour):
    channels = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_both_themes_are_legible_follow_the_system_and_can_be_switched(page, scheme):
    def background():
        return luminance(*page.each("body", "getComputedStyle(e).backgroundColor"))

    page.open(judged(*of_every_kind()), scheme=scheme)
    assert (background() < 0.5) == (scheme == "dark")
    for colour in set(page.each("main :not([aria-pressed=true])", "getComputedStyle(e).color")):
        darker, lighter = sorted([luminance(colour), background()])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, colour
    page.tab_to("Dark")
    page.press(ENTER)
    assert (background() < 0.5) == (scheme == "light")


def test_long_names_do_not_widen_a_narrow_screen(page):
    page.open(judged(*of_every_kind(lambda text: text + "x" * 150)), width=380)
    page.unfold()
    assert page.run("return document.documentElement.scrollWidth") <= 380


def test_a_hundred_thousand_tests_are_searched_and_only_a_few_drawn(page):
    page.open(judged(*(verdict_of(f"suite.Class{i % 500}::test_{i}_end",
                                  "passed" if i % 5 else "failed", message=f"boom {i % 3000}",
                                  file="a.py", seconds=i / 1000) for i in range(100_000))))
    assert page.each("#found") == ["100,000 tests"]
    assert page.run("return document.querySelectorAll('*').length") < 1000
    page.each("#results .more", "e.focus()")
    page.press(ENTER)
    assert len(page.found()) == 125 and page.found()[25] in page.focused()
    page.press("/")
    page.press("_99999_")
    assert page.found() == ["suite.Class499::test_99999_end"]


def test_hostile_texts_stay_text(page):
    records = [record for text in HOSTILE for record in of_every_kind(lambda base: text + base)]
    title = "</title><script>window.pwned=1</script>{{data}}"
    page.open(judged(*records), "--title", title)
    while page.each(".more:not([hidden])", "e.click()"):
        pass
    page.unfold()
    assert page.driver.title.startswith(title)
    assert {text + "a::new" for text in HOSTILE} <= set(page.found())
    assert page.run("return window.pwned") is None
    assert (len(page.each("script")), len(page.each("h1"))) == (2, 1)
    assert page.each("img, [onclick], [onerror]") == []
    assert all(href.startswith(("#", "https://github.com/octo/widgets/"))
               for href in page.each("a", "e.getAttribute('href')"))


def test_coverage_by_part_and_what_a_change_left_unmeasured_or_lost(page):
    part = {"files": 1, "lines": 4, "covered": 1, "base_percent": 50, "diff_lines": 2,
            "diff_covered": 1}
    page.open(stream(
        {"type": "coverage", "path": "a.c", "lines": 4, "covered": 1, "lost": "3-4"},
        {"type": "coverage-summary", "files": 1, "lines": 4, "covered": 1, "percent": 25,
         "unmeasured": ["new.c"], "not_compared": "the base lacks data",
         "components": [{**part, "name": "api"}], "configs": [{**part, "name": "e2e"}]}),
        "--coverage-only")
    page.unfold()
    for section, words in (("coverage", "Not compared: the base lacks data"),
                           ("components", "apidown 25.0 points"), ("components", "1 of 2 ran"),
                           ("coverage-by-configuration", "e2e"), ("unmeasured-changes", "new.c"),
                           ("lost-coverage", "untouched lines 3")):
        assert words in page.each(f"#{section}")[0]
