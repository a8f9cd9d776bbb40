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

	if (!locator) {
		root = realpath("tests", NULL);
		FUZZ_REQUIRE(root);
		locator = failure_locator_new(root);
	}
	test.classname = text_or(strsep(&rest, "\n"), NULL);
	test.name = text_or(strsep(&rest, "\n"), NULL);
	test.file = text_or(strsep(&rest, "\n"), NULL);
	test.details = rest;
	FUZZ_REQUIRE(declaration_line(text_or(rest, ""), &test) <= (int64_t)size);
	failure_locator_find(locator, &test, &file);
	path = xasprintf("%s/%s", root, buf_text(&file));
	FUZZ_REQUIRE(!file.len || (fs_is_file(path) && !text_contains(file.data, "../")));
	free(path);
	buf_release(&file);
	free(text);
	return 0;
}
