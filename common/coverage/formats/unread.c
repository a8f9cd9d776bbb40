#include "coverage/formats/unread.h"

#include "base/glob.h"
#include "base/path.h"

#define DOTNET "have it write Cobertura", " cs c "
#define LLVM "convert it with llvm-cov export", " c h hpp rs swift m mm "
#define NATIVE " c h hpp f90 rs m "

/* clang-format off */
static const struct cov_unread formats[] = {
	{ "Visual Studio's XML", DOTNET, .root = "results", .text = "block_coverage=" },
	{ "Visual Studio's XML", DOTNET, .root = "CoverageDSPriv" },
	{ "dotCover's report", "convert it with ReportGenerator", " cs ", .text = "DotCoverVersion", .root = "Root" },
	{ "dotCover's report", "convert it with ReportGenerator", " cs ", .keys = { "DotCoverVersion" } },
	{ "NCover's XML", "convert it with ReportGenerator", " cs ", .root = "coverage", .text = "profilerVersion=" },
	{ "coverlet's JSON", DOTNET, .keys = { "Lines", "Branches" }, .text = ".dll\"" },
	{ "JaCoCo's execution data", "have JaCoCo write its XML report", " java ", .name = "*jacoco*.exec" },
	{ "Scoverage's XML", "have it write Cobertura", " java ", .root = "scoverage" },
	{ "SonarQube's generic format", "have its producer write LCOV or Cobertura", "", .root = "coverage", .text = "<lineToCover" },
	{ "PHPUnit's XML coverage", "use --coverage-clover", " php ", .root = "phpunit", .text = "phpunit.de/coverage" },
	{ "Bullseye's XML", "convert it to Cobertura", NATIVE, .root = "BullseyeCoverage" },
	{ "xccov's JSON", "convert it to LCOV or Cobertura", " swift m ", .keys = { "lineCoverage", "executableLines" } },
	{ "Istanbul's summary", "use its json or lcov reporter", " js ", .keys = { "total", "pct" }, .text = "\"skipped\"" },
	{ "V8's raw coverage", "convert it with c8 report", " js ", .keys = { "scriptId", "isBlockCoverage" } },
	{ "Dart's hit map", "convert it with format_coverage --lcov", " dart ", .keys = { "coverage" }, .text = "\"CodeCoverage\"" },
	{ "Tarpaulin's JSON", "use --out Lcov", " rs ", .name = "tarpaulin-report.json" },
	{ "Coveralls' JSON", "have its producer write LCOV", "", .keys = { "source_files", "coverage" } },
	{ "Go's binary coverage", "convert it with go tool covdata textfmt", " go ", .name = "covcounters.*" },
	{ "LLVM's raw profile", LLVM, .name = "*.profraw" },
	{ "LLVM's profile", LLVM, .name = "*.profdata" },
	{ "gcov's raw data", "convert it with lcov or gcov --json-format", NATIVE, .name = "*.gcda" },
	{ "gcov's text", "use gcov --json-format", NATIVE, .name = "*.gcov" },
};
/* clang-format on */

static bool is_of(const struct cov_unread *format, const struct file_head *head)
{
	return (!format->root || text_equals(head->root, format->root)) &&
	       (!format->name || glob_match(format->name, path_base(head->name))) &&
	       (!format->keys[0] || file_head_has_key(head, format->keys[0])) &&
	       (!format->keys[1] || file_head_has_key(head, format->keys[1])) &&
	       (!format->text || strstr(head->text, format->text));
}

const struct cov_unread *cov_unread_detect(const struct file_head *head)
{
	for (size_t i = 0; head->text && i < ARRAY_LEN(formats); i++)
		if (is_of(&formats[i], head))
			return &formats[i];
	return NULL;
}
