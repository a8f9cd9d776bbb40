/* Any plan is refused, or becomes JSON with one list for each shard. */
#include "split/plan_read.h"

#include "fuzz.h"
#include "parse/json_load.h"

#define SHARDS 2

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct source *source = source_from_memory(data, size);
	struct error err = ERROR_INIT;
	struct plan plan = { 0 };

	if (plan_read(&plan, source, 1, SHARDS, &err) < 0) {
		FUZZ_REQUIRE(*err.message && !plan.hash.len);
	} else {
		json_t *handed = json_loads(buf_text(&plan.json), 0, NULL);
		const json_t *lists = json_object_get(handed, "shards");

		FUZZ_REQUIRE(plan.hash.len && json_array_size(lists) == SHARDS);
		for (size_t i = 0; i < SHARDS; i++)
			FUZZ_REQUIRE(json_is_array(json_array_get(lists, i)));
		json_decref(handed);
	}
	plan_release(&plan);
	source_free(source);
	return 0;
}
