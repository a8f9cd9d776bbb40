/* The readers of a test folder's NAME and error.txt. */
#include "report/crash/test_folder.h"

#include "base/utf8.h"
#include "fuzz.h"
#include "report/crash/flat_id.h"

static void check_name(const char *flat)
{
	struct places *places = places_new("/nonexistent");
	struct buf key = BUF_INIT;
	struct draft draft = { 0 };
	const struct case_record *test = &draft.execution.record;

	flat_id_restore(flat, places, &draft);
	FUZZ_REQUIRE(text_ends_with(flat, text_or(test->name, "")));
	flat_id_add_key_of(&key, test);
	/* No id that was really flattened holds these. */
	if (test->classname && !strpbrk(flat, "/:"))
		FUZZ_REQUIRE(flat_id_has_name(flat, test));
	draft_release(&draft);
	buf_release(&key);
	places_free(places);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct source *source = source_from_memory(data, size);
	char *flat = xstrndup((const char *)data, size);
	struct draft draft = { 0 };
	struct error err;

	check_name(flat);
	test_folder_parse_error(source, &draft, &err);
	FUZZ_REQUIRE(utf8_is_valid(text_or(draft_complete(&draft)->record.details, "")));
	draft_release(&draft);
	source_free(source);
	free(flat);
	return 0;
}
