/* Any durations file is refused or read, and what is read can be dealt. */
#include "fuzz.h"
#include "split/plan.h"
#include "timing/duration_file.h"

struct recorded {
	struct table ids;
	struct split_times times;
};

static void take(const char *name, double seconds, void *context)
{
	struct recorded *recorded = context;

	FUZZ_REQUIRE(seconds >= 0 && seconds <= DURATION_MAX_SECONDS);
	table_insert(&recorded->ids, name);
	split_times_add(name, seconds, &recorded->times);
}

static void check_plan(const struct recorded *recorded, enum split_by by, size_t shards)
{
	struct split_units units;
	struct split_plan plan;
	size_t dealt = 0, filled = 0;

	split_units_init(&units, &recorded->ids, &recorded->times, by);
	split_plan_init(&plan, &units, shards);
	for (size_t i = 0; i < shards; i++) {
		dealt += plan.shards[i].tests.count;
		filled += plan.shards[i].tests.count > 0;
	}
	FUZZ_REQUIRE(dealt == recorded->ids.count && filled == MIN(shards, units.count));
	split_plan_release(&plan);
	split_units_release(&units);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct source *source = source_from_memory(data, size);
	struct recorded recorded = { 0 };
	struct error err = ERROR_INIT;

	split_times_init(&recorded.times);
	if (duration_file_parse(source, &(struct duration_sink){ take, &recorded, 0 }, &err) < 0)
		FUZZ_REQUIRE(*err.message);
	check_plan(&recorded, SPLIT_BY_TEST + size % SPLIT_BY_FILE, 1 + size % 5);
	split_times_release(&recorded.times);
	table_release(&recorded.ids);
	source_free(source);
	return 0;
}
