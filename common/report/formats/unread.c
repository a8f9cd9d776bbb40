#include "report/formats/unread.h"

#include "base/text.h"

#define PYTEST "run pytest with --junitxml=FILE"
#define PLAYWRIGHT "add the json or the junit reporter"
#define BOOST "run it with --logger=JUNIT,all,FILE"
#define CATCH2 "run it with --reporter junit"
#define REPACK "pack the reports as a zip or a tar"
#define OWN_JUNIT "have the test runner write JUnit XML too"

static const struct unread_format formats[] = {
	{ "Robot Framework's output", "run robot with --xunit FILE", "robot",
	  .text = " generator=\"R" },
	{ "Catch2's XML", CATCH2, .root = "Catch2TestRun" },
	{ "Catch2's XML", CATCH2, "Catch", .text = "<Group" },
	{ "doctest's XML", "run it with --reporters=junit", "doctest", .text = " binary=" },
	{ "Boost.Test's log", BOOST, .root = "TestLog" },
	{ "Boost.Test's report", BOOST, "TestResult", .text = " assertions_passed=" },
	{ "CppUnit's XML", "convert it to JUnit XML", "TestRun", .text = "<FailedTests" },
	{ "CUnit's XML", "convert it to JUnit XML", .root = "CUNIT_TEST_RUN_REPORT" },
	{ "Qt Test's XML", "run it with -o FILE,junitxml", "TestCase", .text = "<QtVersion>" },
	{ "SonarQube's test data", OWN_JUNIT, .root = "testExecutions", .lies_apart = true },
	{ "Open Test Reporting XML", OWN_JUNIT, .text = "schemas.opentest4j.org/reporting/",
	  .suffix = ".xml", .lies_apart = true },
	{ "an Allure result", OWN_JUNIT, "test-suite", .text = "urn:model.allure",
	  .lies_apart = true },
	{ "an Allure result", OWN_JUNIT, .keys = { "uuid", "status" }, .suffix = "-result.json",
	  .lies_apart = true },
	{ "GoogleTest's JSON", "run it with --gtest_output=xml:FILE",
	  .keys = { "testsuites", "failures", "disabled" } },
	{ "pytest-json-report's JSON", PYTEST, .keys = { "created", "exitcode", "summary" } },
	{ "pytest-reportlog's JSON", PYTEST, .keys = { "$report_type" } },
	{ "Rust's libtest JSON", "use cargo-nextest, which writes JUnit XML",
	  .keys = { "type", "event", "test_count" } },
	{ "Ginkgo's JSON", "run it with --junit-report=FILE",
	  .text = "\"SuiteSucceeded\":", .suffix = ".json" },
	{ "Cucumber's messages", "add the json or the junit formatter",
	  .keys = { "meta", "protocolVersion", "implementation" } },
	{ "mochawesome's JSON", "use Mocha's json reporter", .keys = { "stats", "passPercent" } },
	{ "Playwright's blob report", "run playwright merge-reports --reporter json on it",
	  .keys = { "method" }, .text = "\"onBlobReportMetadata\"", .lies_apart = true },
	{ "Xcode's result bundle", "convert it to JUnit XML", .suffix = ".xcresult/Info.plist",
	  .lies_apart = true },
	{ "pytest-html's page", PYTEST, .text = "pypi.python.org/pypi/pytest-html",
	  .suffix = ".html", .lies_apart = true },
	{ "Playwright's HTML report", PLAYWRIGHT, .text = "<title>Playwright Test Report</title>",
	  .suffix = ".html", .lies_apart = true },
	{ "Gradle's HTML report", "upload build/test-results too",
	  .text = "<title>Test results - Test Summary</title>", .suffix = ".html",
	  .lies_apart = true },
	{ "a 7-Zip archive", REPACK, .suffix = ".7z" },
	{ "a RAR archive", REPACK, .suffix = ".rar" },
	{ "an LZ4 archive", REPACK, .suffix = ".tar.lz4" },
	{ "XML in LZ4", REPACK, .suffix = ".xml.lz4" },
	{ "an LZMA archive", REPACK, .suffix = ".tar.lzma" },
	{ "XML in LZMA", REPACK, .suffix = ".xml.lzma" },
	{ "XML in Brotli", REPACK, .suffix = ".xml.br" },
	{ "JUnit's cases under another root", "make <testsuites> the root",
	  .text = "<testcase classname=", .suffix = ".xml" },
};

static bool is_of(const struct unread_format *format, const struct file_head *head)
{
	if ((format->root && !text_equals(head->root, format->root)) ||
	    (format->suffix && !text_ends_with_nocase(head->name, format->suffix)))
		return false;
	for (size_t i = 0; i < ARRAY_LEN(format->keys) && format->keys[i]; i++)
		if (!file_head_has_key(head, format->keys[i]))
			return false;
	return !format->text || strstr(head->text, format->text);
}

const struct unread_format *unread_format_detect(const struct file_head *head)
{
	for (size_t i = 0; head->text && i < ARRAY_LEN(formats); i++)
		if (is_of(&formats[i], head))
			return &formats[i];
	return NULL;
}
