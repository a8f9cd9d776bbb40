/* Any CODEOWNERS file is read, gives only owners, and yields to a last line that matches all. */
#include "checkout/codeowners.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = xstrndup((const char *)data, size), *longer = xasprintf("%s\n* @last", text);
	struct codeowners *owners = codeowners_parse(text), *overruled = codeowners_parse(longer);
	struct texts found = codeowners_of_path(owners, "lib/a b/test.c");

	for (size_t i = 0; i < found.count; i++)
		FUZZ_REQUIRE(strchr(found.items[i], '@') && !strpbrk(found.items[i], " <>`\n"));
	found = codeowners_of_path(overruled, "lib/a b/test.c");
	FUZZ_REQUIRE(found.count == 1 && text_equals(found.items[0], "@last"));
	codeowners_free(owners);
	codeowners_free(overruled);
	free(longer);
	free(text);
	return 0;
}
