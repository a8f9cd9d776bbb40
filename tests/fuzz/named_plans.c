/* Any file in a plan's artifact is noted as a plan, or has a cause. */
#include "shards/named_plans.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct source *source = source_from_memory(data, size);
	struct named_plans plans = { 0 };
	struct buf why = BUF_INIT;

	if (named_plans_read(&plans, source, &why))
		FUZZ_REQUIRE(plans.plans.count);
	else
		FUZZ_REQUIRE(why.len);
	named_plans_release(&plans);
	buf_release(&why);
	source_free(source);
	return 0;
}
