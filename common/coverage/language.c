#include "coverage/language.h"

#include "base/glob.h"
#include "base/path.h"

const char *cov_language(const char *path)
{
	static const char *const families[][10] = {
		{ "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte" },
		{ "java", "kt", "scala", "groovy" },
		{ "c", "cc", "cpp", "cxx" },
		{ "cs", "fs", "vb" },
	};
	const char *extension = text_or(text_after(strrchr(path_base(path), '.'), "."), "");

	for (size_t i = 0; i < ARRAY_LEN(families); i++)
		for (size_t n = 0; n < ARRAY_LEN(families[i]); n++)
			if (text_equals(extension, families[i][n]))
				return families[i][0];
	return extension;
}

bool cov_is_named_by_package(const char *path)
{
	const char *language = cov_language(path);

	return text_equals(language, "go") || text_equals(language, "java");
}

bool cov_is_interpreted(const char *path)
{
	const char *language = cov_language(path);

	return text_equals(language, "js") || text_equals(language, "py");
}

bool cov_is_never_measured(const char *path)
{
	static const char *const patterns[] = {
		"test",	       "tests",	   "__tests__",	  "spec",	"testdata",
		"*.Tests",     "*_test.*", "*.test.*",	  "*.spec.*",	"test_*.py",
		"conftest.py", "*.d.ts",   "*-info.java", "*.config.*",
	};

	return !glob_selects_path((struct texts){ 0 },
				  (struct texts){ patterns, ARRAY_LEN(patterns) }, path);
}
