"""What a report's relative paths start from, in a repository of several packages."""

import pytest

from coverage_files import adding, by_path, cobertura, export, lcov, xml_class, xml_line
from harness import write
from junit_files import zipped

RUNNER = "/home/runner/work/mono/mono"
INDEX = lcov("src/index.js")


def checkout(*paths):
    for path in paths:
        write(path, "")


def gated(changed, *inputs):
    return export(*inputs, "--diff", write("pr.diff", adding(changed)), "--fail-under-diff", "80")


def jacoco(name, *lines, groups=None):
    def package(numbers):
        rows = "".join(f'<line nr="{abs(n)}" ci="{int(n > 0)}"/>' for n in numbers)
        return f'<package name="shop"><sourcefile name="Server.java">{rows}</sourcefile></package>'

    body = "".join(f'<group name="{group}">{package(numbers)}</group>'
                   for group, numbers in (groups or {}).items())
    return f'<report name="{name}"><sessioninfo id="a"/>{body or package(lines)}</report>'


@pytest.fixture
def two_packages():
    checkout("packages/api/src/index.js", "packages/web/src/index.js")


@pytest.mark.parametrize("has_checkout", [False, True])
def test_a_sibling_with_whole_paths_tells_the_package(has_checkout):
    if has_checkout:
        checkout("src/index.js", "packages/api/src/index.js", "packages/web/src/index.js")
    reports = [write("one/lcov.info", INDEX),
               write("two/lcov.info", lcov("src/index.js", {1: 0, 2: 0})),
               write("one/whole.info", lcov(f"{RUNNER}/packages/web/src/index.js")),
               write("two/whole.info", lcov(f"{RUNNER}/packages/api/src/index.js", {1: 0, 2: 0}))]
    for order in (reports, reports[::-1]):
        result = gated("packages/api/src/index.js", *order)
        assert (result.status, by_path(result)) == (
            1, {"packages/api/src/index.js": (0, 2), "packages/web/src/index.js": (1, 2)})


def test_a_sibling_with_other_lines_is_another_file():
    write("run/a.info", lcov("util.c"))
    write("run/b.info", lcov(f"{RUNNER}/lib/util.c", {7: 1}))
    assert list(by_path(export("run", "--strict"))) == ["lib/util.c", "util.c"]


@pytest.mark.parametrize("place", ["artifacts/web", "artifacts/coverage-web-attempt-1",
                                   "artifacts/all/packages/web/coverage"])
def test_the_place_of_a_report_tells_the_package(two_packages, place):
    result = gated("packages/api/src/index.js", write(f"{place}/lcov.info", INDEX))
    assert (result.problems(), list(by_path(result))) == ([], ["packages/web/src/index.js"])
    summary = result.one("coverage-summary")
    assert (summary["diff_lines"], summary["unmeasured"]) == (0, ["packages/api/src/index.js"])


def test_the_name_of_an_archive_tells_the_package(two_packages):
    checkout("packages/web-admin/src/index.js")
    for name in ("web", "web-admin"):
        archive = write(f"coverage-{name}.zip", zipped({"lcov.info": INDEX}))
        assert list(by_path(export(archive, "--strict"))) == [f"packages/{name}/src/index.js"]


def test_the_other_files_of_a_report_tell_the_package(two_packages):
    checkout("packages/web/src/page.js")
    report = write("lcov.info", INDEX + lcov("src/page.js") + lcov("src/generated.js"))
    assert list(by_path(export(report, "--strict"))) == [
        f"packages/web/src/{name}.js" for name in ("generated", "index", "page")]


@pytest.mark.parametrize("place", ["lcov.info", "web-and-api/lcov.info"])
def test_a_path_that_fits_two_files_is_never_guessed(two_packages, place):
    api = write("other/api.info", lcov(f"{RUNNER}/packages/api/src/index.js", {1: 0, 2: 0}))
    result = export(write(place, INDEX), api, "--out", "out")
    assert (result.status, result.problems()) == (0, ["ambiguous-path"])
    assert by_path(result) == {"packages/api/src/index.js": (0, 2),
                               "{packages/api,packages/web}/src/index.js": (1, 2)}
    for args in ([place, api], [place, api, "--include", "packages/api"], ["out"]):
        assert export(*args, "--fail-under", "0").problems("error") == ["ambiguous-path"]
    for remedy in (["--map", "=packages/web"], ["--exclude", "src/index.js"]):
        assert "ambiguous-path" not in export(place, *remedy).problems()


def test_a_cobertura_file_under_two_of_its_sources_is_never_guessed():
    checkout("one/a.py", "two/a.py")
    report = cobertura(xml_class("a.py", xml_line(1, 1)),
                       sources=[f"{RUNNER}/one", f"{RUNNER}/two"])
    result = export(write("a.xml", report), write("b.info", lcov("two/a.py", {1: 0})))
    assert (result.problems(), by_path(result)["two/a.py"]) == (["ambiguous-path"], (0, 1))


def test_a_report_of_the_top_stays_there_whatever_namesakes_there_are():
    checkout("src/index.js", "src/cart.js", "examples/small/src/index.js", "fixtures/gen/a.js")
    for paths in (["src/index.js"], ["gen/a.js", "src/cart.js", "src/index.js"]):
        result = export(write("coverage/lcov.info", "".join(map(lcov, paths))), "--strict")
        assert (result.status, list(by_path(result))) == (0, paths)


def test_without_a_checkout_a_workspaces_folders_tell_the_package():
    for name in ("cart", "@shop/pay"):
        for shard in (1, 2):
            write(f"cov-{shard}of2/packages/{name}/coverage/lcov.info",
                  lcov("src/index.ts", {1: shard - 1, 2: 2 - shard}))
    write("coverage/packages/ui/lcov.info", lcov("packages/ui/a.ts"))
    assert by_path(export(".", "--strict")) == {
        "packages/@shop/pay/src/index.ts": (2, 2), "packages/cart/src/index.ts": (2, 2),
        "packages/ui/a.ts": (1, 2)}


def test_without_a_checkout_other_functions_show_that_a_path_is_two_files():
    for path, files, problems in (("src/index.js", 2, ["ambiguous-path"]), ("inline.h", 1, [])):
        write("run/one/lcov.info", lcov(path, {1: 1}, ["FN:1,add"]))
        write("run/two/lcov.info", lcov(path, {5: 0}, ["FN:5,pay"]))
        result = export("run")
        assert (len(by_path(result)), result.problems()) == (files, problems)


@pytest.mark.parametrize("lines, problems", [
    ([1, 3, 7, 8, 9], ["ambiguous-path"]), (range(1, 13), []), ([1, 2, 4, 5, 7], [])],
    ids=["another file", "every line, as V8 has it", "another transpiler"])
def test_without_a_checkout_other_lines_show_that_a_path_is_two_files(lines, problems):
    for name, numbers in (("one", [1, 2, 4, 5, 6]), ("two", lines)):
        write(f"run/{name}/lcov.info",
              lcov("src/main.js", dict.fromkeys(numbers, 1), ["FN:1,main"]))
    assert export("run").problems() == problems


def test_without_a_checkout_a_merge_of_unlike_files_is_told():
    write("run/api/lcov.info", lcov("src/lib.rs", {1: 1, 2: 0, 3: 0}) + lcov("src/a.rs"))
    write("run/web/lcov.info", lcov("src/lib.rs", {2: 1, 5: 0, 6: 0}))
    result = export("run", "--strict")
    assert (result.status, result.problems()) == (0, ["shared-path"])
    assert "src/lib.rs" in result.stderr and by_path(result)["src/lib.rs"] == (2, 5)
    assert export("run", "--exclude", "lib.rs").problems() == []
    checkout("api/src/lib.rs", "api/src/a.rs", "web/src/lib.rs")
    result = export("run")
    assert (result.problems(), len(by_path(result))) == ([], 3)


def test_systems_that_differ_in_a_few_files_are_merged_in_silence():
    write("run/linux/lcov.info", lcov("src/os.rs", {1: 1, 2: 0, 3: 0}) + lcov("src/a.rs"))
    write("run/macos/lcov.info", lcov("src/os.rs", {2: 1, 5: 0, 6: 0}) + lcov("src/a.rs"))
    assert export("run").problems() == []


@pytest.mark.parametrize("go_mod", [
    '// Pays.\r\nmodule\t"example.com/mono/pay"\r\n', "\ufeffmodule example.com/mono/pay",
    "module (\n\texample.com/mono/pay\n)\n"], ids=["quoted", "bom", "block"])
def test_a_go_module_is_found_wherever_it_is_nested(go_mod):
    write("go.mod", "module example.com/mono\n")
    write("services/pay/go.mod", go_mod)
    checkout("calc/calc.go", "services/pay/calc/calc.go")
    profile = write("cover.out", "mode: set\nexample.com/mono/calc/calc.go:1.1,2.9 1 1\n"
                                 "example.com/mono/pay/calc/calc.go:1.1,2.9 1 0\n")
    result = gated("services/pay/calc/calc.go", profile)
    assert (result.status, by_path(result)) == (
        1, {"calc/calc.go": (2, 2), "services/pay/calc/calc.go": (0, 2)})


def test_without_a_checkout_a_nested_go_module_lets_no_gate_pass():
    profile = write("cover.out", "mode: set\nexample.com/pay/calc/calc.go:1.1,2.9 1 0\n")
    assert gated("services/pay/calc/calc.go", profile).problems("error") == ["unmatched-path"]
    assert gated("services/pay/other/calc.go", profile).status == 0


@pytest.mark.parametrize("reports", [
    {"admin/target/site/jacoco/jacoco.xml": jacoco("Admin UI", 1, 2),
     "web/build/reports/jacoco.xml": jacoco("Shop", -1, -2, -3)},
    {"in/a.xml": jacoco("admin", 1, 2), "in/b.xml": jacoco("web", -1, -2, -3)},
    {"in/all.xml": jacoco("all", groups={"admin": [1, 2], "web": [-1, -2, -3]})}])
def test_two_modules_keep_their_own_class_of_one_name(reports):
    inputs = [write(*report) for report in reports.items()]
    admin, web = (f"{module}/src/main/java/shop/Server.java" for module in ("admin", "web"))
    assert sorted(by_path(export(*inputs, "--strict")).values()) == [(0, 3), (2, 2)]
    assert gated(web, *inputs).problems("error") == ["unmatched-path"]
    checkout(admin, web)
    result = gated(web, *inputs)
    assert (result.status, by_path(result)) == (1, {admin: (2, 2), web: (0, 3)})


@pytest.mark.parametrize("files, found", [
    (["web/src/main/java/shop/Server.java", "web/src/test/java/shop/Server.java"], 0),
    (["web/src/main/kotlin/Server.kt", "web/src/main/kotlin/other/Server.kt"], 0),
    (["web/src/free/java/shop/Server.java", "web/src/paid/java/shop/Server.java"], None)])
def test_a_class_is_found_among_its_modules_source_folders(files, found):
    checkout(*files)
    report = jacoco("web", 1).replace("Server.java", files[0].split("/")[-1])
    assert list(by_path(export(write("a.xml", report)))) == [
        "{web/src/free/java,web/src/paid/java}/shop/Server.java" if found is None else files[found]]


def test_a_module_and_the_aggregate_of_it_are_one_file():
    result = export(write("a.xml", jacoco("web", 1, -2)), write("b.xml", jacoco("all", -1, 2)))
    assert by_path(result) == {"shop/Server.java": (2, 2)}


def test_dotnets_source_root_is_the_checkout():
    result = export(write("a.info", lcov("/_/src/Cart.cs") + lcov(f"{RUNNER}/src/Cart.cs", {2: 1})))
    assert by_path(result) == {"src/Cart.cs": (2, 2)}


def test_a_containers_path_is_not_credited_to_a_shorter_namesake():
    checkout("src/index.js", "packages/web/src/index.js")
    result = gated("src/index.js", write("a.info", lcov("/app/packages/web/src/index.js")))
    assert (result.problems(), result.one("coverage-summary")["diff_lines"]) == ([], 0)


def test_a_diff_that_is_relative_to_a_package_still_meets_its_gate(two_packages):
    web, api = (write(f"{name}/lcov.info", INDEX) for name in ("web", "api"))
    assert gated("src/index.js", web).status == 1
    assert gated("src/index.js", web, api).problems("error") == ["unmatched-path"]


def test_a_space_may_start_a_name_but_not_a_path_that_was_typed():
    checkout("b.c")
    report = write("a.info", lcov(" lead.c") + lcov(" src/a.c ") + lcov(" b.c"))
    assert by_path(gated(" lead.c\t", report), "diff_lines") == {
        " lead.c": (2,), "b.c": (None,), "src/a.c": (None,)}


def test_changed_sources_that_nothing_measured_are_listed():
    names = ["src/index.js", "src/new.tsx", "src/new.test.js", "src/types.d.ts", "gen/x.js",
             "tool.py", "README.md"]
    args = [write("a.info", INDEX), "--diff", write("pr.diff", "".join(map(adding, names))),
            "--exclude", "gen"]
    assert export(*args).one("coverage-summary")["unmeasured"] == ["src/new.tsx"]
    assert "nothing measured\nsrc/new.tsx\n" in export(*args, "--format", "text").text


@pytest.mark.parametrize("diff, status", [
    (adding("src/new.js"), 1), ("", 3),
    ("".join(map(adding, ["src/index.js", "src/a.test.js", "gen/x.js", "README.md"])), 0),
    ("--- a/src/old.js\n+++ /dev/null\n@@ -1 +0,0 @@\n-old\n", 0)],
    ids=["new", "no diff", "measured or no source", "deleted"])
def test_a_changed_source_that_nothing_measured_can_be_gated(diff, status):
    args = [write("a.info", INDEX), "--exclude", "gen", "--fail-on-unmeasured"]
    result = export(*args, "--diff", write("pr.diff", diff))
    assert (result.status, "src/new.js" in result.stderr) == (status, status == 1)
    assert export(*args).status == 2


@pytest.mark.parametrize("event, status", [("", 3), ("pull_request", 3), ("push", 0)])
def test_a_diff_of_no_bytes_is_a_problem(event, status):
    args = [write("a.info", INDEX), "--diff", write("pr.diff", "")]
    assert export(*args).problems("warning") == ["empty-diff"]
    result = export(*args, "--fail-under-diff", "80", env={"GITHUB_EVENT_NAME": event})
    assert (result.status, result.problems()) == (status, ["empty-diff"])


@pytest.mark.parametrize("folder, path", [
    ("modules/web", "modules/web/a.js"), ("packages/@shop/web", "packages/@shop/web/a.js"),
    ("packages/shard-1of1", "a.js")])
def test_without_a_checkout_a_packages_folder_tells_where_paths_start(folder, path):
    assert by_path(export(write(f"in/{folder}/lcov.info", lcov("a.js")))) == {path: (1, 2)}
