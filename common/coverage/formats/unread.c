#include "coverage/formats/unread.h"

#include "base/glob.h"
#include "base/path.h"
#include "coverage/language.h"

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
	{ "coverlet's JSON", DOTNET, .keys = { "Lines", "Branches" }, .text = ".dll\"", .names_sources = true },
	{ "JaCoCo's execution data", "have JaCoCo write its XML report", " java ", .name = "*jacoco*.exec" },
	{ "Scoverage's XML", "have it write Cobertura", " java ", .root = "scoverage" },
	{ "SonarQube's generic format", "have its producer write LCOV or Cobertura", "", .root = "coverage", .text = "<lineToCover", .names_sources = true },
	{ "PHPUnit's XML coverage", "use --coverage-clover", " php ", .root = "phpunit", .text = "phpunit.de/coverage" },
	{ "Bullseye's XML", "convert it to Cobertura", NATIVE, .root = "BullseyeCoverage" },
	{ "xccov's JSON", "convert it to LCOV or Cobertura", " swift m ", .keys = { "lineCoverage", "executableLines" }, .names_sources = true },
	{ "Istanbul's summary", "use its json or lcov reporter", " js ", .keys = { "total", "pct" }, .text = "\"skipped\"", .names_sources = true },
	{ "V8's raw coverage", "convert it with c8 report", " js ", .keys = { "scriptId", "isBlockCoverage" } },
	{ "Dart's hit map", "convert it with format_coverage --lcov", " dart ", .keys = { "coverage" }, .text = "\"CodeCoverage\"" },
	{ "Tarpaulin's JSON", "use --out Lcov", " rs ", .name = "tarpaulin-report.json" },
	{ "Coveralls' JSON", "have its producer write LCOV", "", .keys = { "source_files", "coverage" }, .names_sources = true },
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

static bool is_source_of(const struct cov_unread *format, const char *text)
{
	const char *language = cov_language(text);

	if (*format->languages)
		return *language &&
		       cov_is_named_in(format->languages, language, strlen(language), true);
	return ascii_is_alpha(*language) && strchr(text, '/') && !strpbrk(text, " @") &&
	       !strstr(text, "://");
}

char *cov_unread_first_source(const struct cov_unread *format, const struct file_head *head)
{
	const char *at = format->names_sources ? strchr(head->text, '"') : NULL, *end;
	struct buf path = BUF_INIT;

	for (; at && (end = strchr(at + 1, '"')); at = strchr(end + 1, '"')) {
		buf_clear(&path);
		/* JSON doubles the backslashes of Windows, and may put one before a slash. */
		for (at++; at < end; at++)
			if (*at != '\\' || (at[1] != '\\' && at[1] != '/'))
				buf_putc(&path, *at);
		if (is_source_of(format, buf_text(&path)))
			return buf_detach(&path);
	}
	buf_release(&path);
	return NULL;
}

static bool measures_any(const struct cov_result *result, const char *languages)
{
	for (const char *at = languages; *at; at++)
		if (*at == ' ' && at[1] &&
		    table_find(result->languages, at + 1, strcspn(at + 1, " ")) != TABLE_ABSENT)
			return true;
	return !*languages && result->count;
}

/* Of a path on another machine, only the file's own name can be compared. */
static bool lacks_source(const struct cov_result *result, const struct cov_paths *paths,
			 const char *source)
{
	struct cov_name name = { 0 };
	const char *path;
	bool lacks;

	cov_paths_resolve(paths, source, NULL, &name);
	path = buf_text(&name.path);
	/* What the patterns make of a path is known only once it is placed. */
	lacks = cov_paths_selects(paths, path, name.choice) &&
		!(result->unselected && (name.relative || path_is_absolute(path)));
	path = path_is_absolute(path) ? path_base(path) : path;
	for (size_t i = 0; i < result->count && lacks; i++)
		lacks = !path_ends_with(result->entries[i].path, path) &&
			!path_ends_with(path, result->entries[i].path);
	buf_release(&name.path);
	return lacks;
}

bool cov_unread_is_loss(const struct cov_unread *format, const char *source,
			const struct cov_result *result, const struct cov_paths *paths)
{
	return !measures_any(result, format->languages) ||
	       (source && lacks_source(result, paths, source));
}
