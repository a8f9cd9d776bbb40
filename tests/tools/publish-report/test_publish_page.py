"""publish-report --html, in Chromium and in Firefox."""

import hashlib
import re
import sys
import zipfile
from pathlib import Path

import pytest

import browser
from coverage_files import lcov
from harness import run, stream, write
from page_driver import ENTER, LEFT, TAB, Page, png
from publishing import FILES_URL, HOSTILE, SHA, judged, of_every_kind, problem, report, verdict_of
from tallying import case, ci_run, flake, record

pytestmark = pytest.mark.slow

REPO_URL = "https://github.com/octo/widgets"


@pytest.fixture(scope="module", params=browser.BROWSERS)
def driver(request):
    driver = browser.start(request.param)
    yield driver
    driver.quit()


@pytest.fixture
def page(driver):
    page = Page(driver)
    yield page
    assert page.run("return window.errors ?? []") + browser.complaints(driver) == []


def test_the_page_is_whole_in_itself_and_has_every_section(page):
    page.open(judged(*of_every_kind()))
    page.unfold()
    assert page.driver.title == "3 of 7 tests failed, and evidence is missing"
    assert page.each("nav a") == [
        "Missing evidence", "Gates that tripped", "New failures", "Known flakes that failed",
        "Already failing on the base branch", "Flaky tests", "Quarantined tests",
        "Ready to re-enable", "Slower tests", "Changed lines", "Coverage", "Coverage by folder",
        "Configurations", "Removed tests", "Warnings", "All tests"]
    assert page.each("#new-failures a", "e.href")[0] == FILES_URL + "src/a.py#L1"
    assert page.each("#new-failures pre")[0] == "the trace"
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
    assert page.each("#results > .rows > details", "e.open") == [True]
    assert page.each(":focus", "getComputedStyle(e).outlineStyle") == ["solid"]
    page.press("/")
    page.press("zzz")
    assert page.each("#found") == ["Nothing matches."]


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


def of_tries_and_history(text):
    """Records with the text in each field that of_every_kind() leaves out."""
    image = write("shot.png", png(900, 2))
    file = {"name": text, "artifact": text, "member": text + ".png", "path": str(image),
            "bytes": len(png(900, 2))}
    each = tried(text, **dict.fromkeys(["message", "details", "output", "subtest", "job", "url"],
                                       text), attachments=[file])
    return [verdict_of(text + "tried", tries=[each, each], reproduce=text, owners=[text],
                       issue=text, refusal=text, cause="new", ran_in=[text], recent="pf",
                       skips=[{"config": text, "reason": text}]),
            {"type": "recent-run", "sha": text, "branch": text, "started": text},
            {"type": "coverage", "path": text, "diff_lines": 1,
             "diff_source": [{"line": 1, "text": text, "changed": True, "ran": False}]}]


def test_long_names_do_not_widen_a_narrow_screen(page):
    page.open(judged(*of_every_kind(lambda text: text + "x" * 150),
                     *of_tries_and_history("x" * 150)), width=380)
    page.unfold()
    assert page.run("return document.documentElement.scrollWidth") <= 380


def test_a_hundred_thousand_tests_are_searched_and_only_a_few_drawn(page):
    def test(i):
        id = f"suite.Class{i % 500}::test_{i}_end[{hashlib.md5(b'%d' % i).hexdigest()[:8]}]"
        bad = {} if i % 20 else {"message": f"boom {i % 3000}", "details": f"at line {i}\n" * 20}
        return verdict_of(id, "failed" if bad else "passed", file=f"tests/test_{i % 500}.py",
                          line=i % 900, seconds=i / 997, ran_in=["linux", "mac"], **bad)

    page.open(judged(*map(test, range(100_000))))
    assert page.path.stat().st_size < 4_000_000
    assert page.each("#found") == ["100,000 tests"]
    assert page.run("return document.querySelectorAll('*').length") < 1000
    page.each("#results .more", "e.focus()")
    page.press(ENTER)
    assert len(page.found()) == 125 and page.found()[25] in page.focused()
    page.press("/")
    page.press("_99999_")
    assert page.found() == [test(99_999)["id"]]


def test_hostile_texts_stay_text(page):
    records = [record for text in HOSTILE for record in of_every_kind(lambda base: text + base)]
    records += [each for text in HOSTILE for each in of_tries_and_history(text)]
    title = "</title><script>window.pwned=1</script>{{data}}"
    page.open(judged(*records), "--title", title)
    while page.each(".more:not([hidden])", "e.click()"):
        pass
    page.unfold()
    assert page.driver.title.startswith(title)
    assert {text + "a::new" for text in HOSTILE} <= set(page.found())
    assert page.run("return window.pwned") is None
    assert (len(page.each("script")), len(page.each("h1"))) == (2, 1)
    assert page.each("[onclick], [onerror], img:not([src^='data:image/png;base64,'])") == []
    assert set(page.each("img", "e.alt")) == set(HOSTILE)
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


def tried(config, status="failed", **fields):
    return {"config": config, "status": status, **fields}


def test_each_try_has_its_own_place_error_output_and_job(page):
    page.open(judged(verdict_of(
        "a::t", message="Segmentation fault", details="the stack", more_tries=2, tries=[
            tried("linux", "crashed", shard=2, attempt=1, seconds=1.5, message="Segmentation fault",
                  same_details=True, output="starting up", job="test (linux)",
                  url=REPO_URL + "/job/7"),
            tried("mac", attempt=1, message="no such file", details="its own", subtest="[n=3]"),
            tried("mac", "passed", attempt=2, seconds=0.25)])))
    assert page.words(".tries .row") == [
        "crashed 1. linux · shard 2 · attempt 1 Segmentation fault test (linux) 1.5s",
        "failed 2. mac · attempt 1 no such file", "passed 3. mac · attempt 2 250ms", "and 2 more"]
    assert page.each("#failures .mark") == ["2 different errors"]
    assert page.each(".tries a", "e.href") == [REPO_URL + "/job/7"]
    assert page.each(".tries pre") == ["the stack", "starting up"]
    page.unfold()
    assert page.words(".tries .body")[1] == "Subtest [n=3] its own"


def test_a_failure_says_why_whose_it_is_and_how_to_run_it_again(page):
    command = "pytest 'a.py::t[x  y]'"
    page.open(judged(
        verdict_of("a::mine", cause="new", refusal="it was flaky only on mac", reproduce=command,
                   owners=["@octo/cart", "@ann"], issue=REPO_URL + "/issues/5"),
        *of_every_kind(), past_runs=9, base_branch="main"))
    page.unfold()
    assert page.facts("#new-failures")["a::mine"] == {
        "Why it is new": "It was flaky only on mac.", "Reproduce": "pytest 'a.py::t[x y]' Copy",
        "Owners": "@octo/cart, @ann", "Issue": REPO_URL + "/issues/5", "Executions": "1 failed"}
    assert {id: facts["Why it is excused"] for id, facts in page.facts("#results").items()
            if "Why it is excused" in facts} == {
        "a::known": "It is a known flake: flaky in 3 of 40 runs.",
        "a::old": "It already fails on main, since 0123456.",
        "a::wobbly": "It passed when it was run again.",
        "a::fenced": "A quarantine entry covers it: https://example.com/why"}
    page.click("#new-failures .copyable button")
    page.wait_for("document.querySelector('.copyable button').textContent === 'Copied'")
    page.click("#search")
    page.press("\ue009v")
    assert page.each("#search", "e.value") == [command]


def test_small_images_are_shown_from_an_artifact_and_nothing_else_is(page):
    files = {"shot.png": png(3, 2), "huge.png": png(3, 2) + bytes(300_000),
             "fake.png": b"<svg onload='window.pwned=1'/>", "drawn.svg": b"<svg/>"}
    marks = "".join(f"[[ATTACHMENT|/ci/out/{name}]]\n" for name in [*files, "lost.png"])
    with zipfile.ZipFile("test-linux.zip", "w") as archive:
        archive.writestr("junit.xml", '<testsuite><testcase name="t"><failure message="no"/>'
                                      f"<system-out>{marks}</system-out></testcase></testsuite>")
        for name, content in files.items():
            archive.writestr(f"out/{name}", content)
    page.open(run("flaky-tally", input=run("merge-junit", "test-linux.zip").stdout).stdout)
    page.wait_for("[...document.images].every(image => image.complete)")
    assert page.each("img", "[e.alt, e.naturalWidth, e.naturalHeight]") == [
        ["/ci/out/shot.png", 3, 2]]
    shown = {text.split()[0]: text for text in page.words(".attachment")}
    assert shown["/ci/out/huge.png"].endswith(" 300 kB · in test-linux.zip as out/huge.png")
    assert shown["/ci/out/lost.png"] == "/ci/out/lost.png not among the uploads"
    assert len(shown) == 5


def test_a_real_run_in_a_subfolder_is_headed_by_causes_and_links_to_real_files(page):
    write("api/tests/test_ok.py", "def test_fine():\n    pass\n")
    write("api/tests/test_load.py", "import no_such_module\n")
    write("api/tests/test_crash.py", "import ctypes\n\n\ndef test_null():\n"
                                     "    ctypes.string_at(0)\n")
    Path(".git").mkdir()
    run("run-tests", "--junit", "../out/junit.xml", "--retry", 1, "--", sys.executable,
        "-m", "pytest", "--continue-on-collection-errors", cwd="api")
    page.open(run("flaky-tally", input=run("merge-junit", "out").stdout).stdout)
    assert "ModuleNotFoundError: No module named 'no_such_module'" in page.each(".headline")
    [crash] = [text for text in page.each("#failures pre", "e.innerText") if "string_at" in text]
    assert "in test_null" in crash and "frames of the test runner" in crash
    assert "pluggy" not in crash
    page.unfold()
    assert any("pluggy" in text for text in page.each("#failures pre", "e.innerText"))
    linked = {href.removeprefix(FILES_URL).split("#")[0] for href in page.each("dd a", "e.href")}
    assert linked == {f"api/tests/test_{name}.py" for name in ("ok", "load", "crash")}


def test_a_quiet_test_says_where_it_ran_and_is_found_by_that(page):
    page.open(judged(
        verdict_of("a::both", "passed", ran_in=["linux", "mac"], seconds=4.0, mean_seconds=2.0),
        verdict_of("a::one", "passed", ran_in=["linux"], seconds=3.0,
                   skips=[{"config": name, "reason": "needs epoll"} for name in ("mac", "win")]),
        verdict_of("a::win", "passed", ran_in=["win"])))
    page.unfold()
    assert page.facts("#results") == {
        "a::both": {"Ran in": "linux, mac", "Time": "2.0s for one execution"},
        "a::one": {"Ran in": "linux", "Skipped": "mac, win: needs epoll",
                   "Time": "3.0s for one execution"},
        "a::win": {"Ran in": "win"}}
    page.click("option[value=slowest]")
    page.search("linux")
    assert page.found() == ["a::one", "a::both"]
    page.click("option[value=win]")
    assert page.found() == ["a::one"]


def test_what_the_past_says_is_a_badge_and_a_filter(page):
    page.open(judged(*of_every_kind(), past_runs=9, base_branch="main"))
    for mark, label, id in [("new", "new", "a::new"), ("known", "known flake", "a::known"),
                            ("base", "fails on main", "a::old"), ("added", "added", "a::fine"),
                            ("quarantined", "quarantined", "a::fenced")]:
        page.click(f".chips [value={mark}]")
        assert (page.found(), page.each("#results .mark")[0]) == ([id], label)


def test_a_view_can_be_reloaded_and_gone_back_to(page):
    def view():
        return (page.each("#search, select", "e.value"), page.each(".chips [aria-pressed=true]"),
                page.found(), page.each("#results > * > [open] > summary code"))

    page.open(judged(*of_every_kind(lambda text: text.replace("::", "::&#%+é="))))
    first = view()
    page.search("boom")
    searched = view()
    page.click(".chips [value=failed]")
    page.click("option[value=name]")
    closed = view()
    page.click("#results > * > :nth-child(2) > summary")
    last = view()
    assert last[:2] == (["boom", "name"], ["failed 4"]) and last[3] == ["a::&#%+é=known"]
    page.reload()
    assert view() == last and page.in_sight("#results > * > [open] > summary")
    for steps, expected in (-1, closed), (-2, searched), (-1, first), (4, last):
        page.travel(steps)
        assert view() == expected


def test_a_link_opens_a_test_however_deep_it_lies_and_a_bad_one_does_no_harm(page):
    records = judged(*(verdict_of(f"t{i:03}", message=f"error {i // 20:02}") for i in range(400)))
    page.open(records, view="at=failures&test=t399")
    assert page.each(".addressed[open] > summary code") == ["t399"]
    assert page.in_sight(".addressed > summary")
    page.open(records, view="at=%E0&test=gone&order=constructor&verdict=x&mark=__proto__&config=y")
    assert page.each("#found") == ["400 tests"]


def test_search_covers_traces_and_source_files_and_its_box_stays_still(page):
    page.open(judged(*of_every_kind(), verdict_of("deep", details="at frobnicate()", tries=[
        tried("mac", details="only on darwin"), tried("linux", output="port 8080")])))
    page.run("scrollTo(0, document.body.scrollHeight)")
    top = page.each("#search", "(e.focus(), e.getBoundingClientRect().top)")
    for words, tests, files in [("frobnicate", ["deep"], []), ("darwin 8080", ["deep"], []),
                                ("lib/b", [], ["lib/b.py"]), ("zzz", [], [])]:
        page.run("document.activeElement.select()")
        page.press(words)
        assert (page.found(), page.each("#found-files summary code")) == (tests, files)
        assert page.each("#search", "e.getBoundingClientRect().top") == pytest.approx(top, abs=1)


def test_coverage_ranks_files_across_folders_and_marks_the_changed_lines(page):
    write("lcov.info", lcov("x/good.c", {1: 1}) + lcov("y/half.c", {1: 1, 2: 1, 4: 0, 9: 0}) +
          lcov("x/none.c", {1: 0}))
    write("pr.diff", "--- a/y/half.c\n+++ b/y/half.c\n@@ -1 +1,4 @@\n old();\n+ran();\n"
                     "+// <b>why</b>\n+missed();\n")
    page.open(run("coverage-export", "lcov.info", "--diff", "pr.diff").stdout, "--coverage-only")
    assert page.each("#coverage summary code") == ["x/none.c", "y/half.c", "x/good.c"]
    assert page.words("#changed-lines .line") == [
        "1 old();", "2 ran ran();", "3 // <b>why</b>", "4 not run missed();"]
    assert page.each("#changed-lines .bad a", "e.href") == [FILES_URL + "y/half.c#L4"]
    page.press("/")
    page.press("x/")
    assert page.each("#found-files summary code") == ["x/none.c", "x/good.c"]


def test_trends_and_each_bar_of_a_strip_name_the_commit_and_day(page):
    def earlier(day, covered, cases, **origin):
        return [{"type": "coverage-summary", "files": 1, "lines": 10, "covered": covered},
                *ci_run(day, [case("u", seconds=float(day)), *cases], sha=str(day) * 40,
                        repo="octo/widgets", started=f"2099-03-0{day}T23:30:00Z", **origin)]

    record(earlier(1, 5, flake()), earlier(2, 6, []), earlier(3, 1, [case()], branch="other"),
           earlier(4, 8, [case("t", "failed")]))
    now = ci_run(9, [case("u", seconds=8.0), case("t", "failed")], branch="topic", sha=SHA)
    page.open(run("flaky-tally", "--history", "history.db", input=stream(*now)).stdout)
    assert page.each("#results .strip > *", "e.title") == [
        "flaky · 1111111 on main · 1 Mar 2099", "did not run · 2222222 on main · 2 Mar 2099",
        "passed · 3333333 on other · 3 Mar 2099", "failed · 4444444 on main · 4 Mar 2099",
        "failed · 5d3c0ff on topic · this run"]
    assert page.each(".trend", "[...e.querySelectorAll('.step')].map(s => s.title.split(' ·')[0])"
                     ) == [["0 failed", "0 failed", "1 failed", "1 failed"],
                           ["1 flaky", "0 flaky", "0 flaky", "0 flaky"],
                           ["1.0s", "2.0s", "4.0s", "8.0s"], ["50.0%", "60.0%", "80.0%", "unknown"]]
    assert page.each(".trend:nth-child(3) .step > *", "e.style.height") == [
        "12.5%", "25%", "50%", "100%"]
    page.each(".trend:first-child .timeline", "e.focus()")
    page.press(LEFT)
    assert page.words(".trend .caption")[0] == "1 failed 4444444 on main 4 Mar 2099"
    assert page.each(".trend:first-child a", "e.href") == [
        f"{REPO_URL}/commit/{'4' * 40}", f"{REPO_URL}/actions/runs/4"]
    page.unfold()
    page.click("#results .recent .step")
    assert page.words("#results .caption") == ["flaky 1111111 on main 1 Mar 2099"]


def test_a_configuration_counts_its_earlier_attempts_too(page):
    page.open(judged(report("linux", seconds=2.0, attempt=2),
                     report("linux", seconds=3.0, attempt=1, failed=4, superseded=True)))
    assert page.words(".config") == [
        "linux 1 passed · 2.0s Earlier attempts: 1 passed · 4 failed · 3.0s"]


def test_one_cause_is_one_problem_and_a_caveat_stands_by_its_figure(page):
    page.open(judged(*(problem(f"{path}: it is cut off", kind="damaged-report", path=path)
                       for path in ("a.xml", "b.xml")),
                     problem("c.info is cut off", "warning", "damaged-coverage"),
                     {"type": "coverage-summary", "files": 1}))
    assert page.words("#missing-evidence .row") == ["it is cut off damaged-report in 2 places"]
    page.unfold()
    assert page.each("#missing-evidence code") == ["a.xml", "b.xml"]
    assert page.each("#coverage .caveat") == ["c.info is cut off"]


def test_on_a_phone_a_short_message_can_be_read_whole(page):
    message = "the payment gateway did not answer within the 200 ms that it is given"
    page.open(judged(verdict_of("t", "flaky", message=message)), width=380)
    is_cut = "e.scrollWidth > e.clientWidth"
    assert page.each("#flaky-tests .clipped", is_cut) == [True]
    page.click("#flaky-tests summary")
    assert page.each("#flaky-tests .clipped", f"[e.textContent, {is_cut}]") == [[message, False]]


def test_a_page_that_is_damaged_says_so(page):
    page.open(judged())
    page.path.write_text(page.path.read_text().replace('"summary":', '"summary"'))
    page.reload()
    assert page.words("main")[0].startswith("This report cannot be read.")
