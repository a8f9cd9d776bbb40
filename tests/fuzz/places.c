/* The finding of places, with this project's tests as the checkout. */
#include "checkout/failure_location.h"

#include "base/fs.h"
#include "checkout/declaration.h"
#include "fuzz.h"

/* The input's lines are a class, a name and a file; the rest is a trace, and a source text. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct failure_locator *locator;
	static char *root;
	char *text = xstrndup((const char *)data, size), *rest = text, *path;
	struct case_record test = { .status = CASE_FAILED, .synthetic = size % 2 };
	struct buf file = BUF_INIT;
	struct declarations *declarations;

	if (!locator) {
		root = realpath("tests", NULL);
		FUZZ_REQUIRE(root);
		locator = failure_locator_new(root);
	}
	test.classname = text_or(strsep(&rest, "\n"), NULL);
	test.name = text_or(strsep(&rest, "\n"), NULL);
	test.file = text_or(strsep(&rest, "\n"), NULL);
	test.details = rest;
	declarations = declarations_new(text_or(rest, ""));
	FUZZ_REQUIRE(declaration_line(declarations, &test) <= (int64_t)size);
	FUZZ_REQUIRE(!declaration_is_anothers(declarations, declaration_line(declarations, &test),
					      &test));
	declarations_free(declarations);
	failure_locator_find(locator, &test, "tools/r.xml", &file);
	path = xasprintf("%s/%s", root, buf_text(&file));
	FUZZ_REQUIRE(!file.len || (fs_is_file(path) && !text_contains(file.data, "../")));
	free(path);
	buf_release(&file);
	free(text);
	return 0;
}
