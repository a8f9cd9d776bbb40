/* Any issue's body is refused or read. One that is read survives being written, and quarantines
 * soundly. */
#include "flakes/issue_state.h"
#include "fuzz.h"
#include "judge/quarantine_file.h"

static void check_entries(const struct issue_state *state)
{
	struct quarantine_file file = { 0 };
	struct buf text = BUF_INIT;
	struct source *source;
	struct error err;

	issue_state_add_entries(&text, state, "https://example.com/1");
	source = source_from_memory(buf_text(&text), text.len);
	FUZZ_REQUIRE(quarantine_file_read(&file, source, &err) == 0 && !file.flaws.count);
	for (size_t i = 0; i < file.entries.count; i++)
		FUZZ_REQUIRE(file.entries.items[i].signatures.count);
	quarantine_file_release(&file);
	source_free(source);
	buf_release(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *given = xstrndup((const char *)data, size);
	struct issue_body body, again;
	struct arena memory = { 0 };
	struct buf written = BUF_INIT;

	if (issue_body_parse(&body, given, &memory)) {
		issue_body_add(&written, &body);
		FUZZ_REQUIRE(issue_body_parse(&again, written.data, &memory));
		FUZZ_REQUIRE(again.state.test_count == body.state.test_count &&
			     text_equals(again.state.tests[0].id, body.state.tests[0].id));
		check_entries(&body.state);
	}
	buf_release(&written);
	arena_release(&memory);
	free(given);
	return 0;
}
