/* The readers of a test folder's NAME and error.txt. */
#include "report/crash/test_folder.h"

#include "base/utf8.h"
#include "fuzz.h"
#include "report/crash/flat_id.h"

static void check_name(const char *flat)
{
	struct failure_locator *locator = failure_locator_new("/nonexistent");
	struct buf key = BUF_INIT;
	struct case_builder builder = { 0 };
	const struct case_record *test = &builder.execution.record;

	flat_id_restore(flat, locator, &builder);
	FUZZ_REQUIRE(text_ends_with(flat, text_or(test->name, "")));
	flat_id_add_key_of(&key, test);
	/* No id that was really flattened holds these. */
	if (test->classname && !strpbrk(flat, "/:"))
		FUZZ_REQUIRE(flat_id_has_name(flat, test));
	case_builder_release(&builder);
	buf_release(&key);
	failure_locator_free(locator);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct source *source = source_from_memory(data, size);
	char *flat = xstrndup((const char *)data, size);
	struct case_builder builder = { 0 };
	struct error err;

	check_name(flat);
	test_folder_parse_error(source, &builder, &err);
	FUZZ_REQUIRE(utf8_is_valid(text_or(case_builder_complete(&builder)->record.details, "")));
	case_builder_release(&builder);
	source_free(source);
	free(flat);
	return 0;
}
