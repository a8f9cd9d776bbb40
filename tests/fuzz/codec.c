/* The record stream's codec, against jansson. */
#include "../support/codec_check.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buf written = BUF_INIT;

	FUZZ_REQUIRE(!codec_check((const char *)data, size, &written));
	FUZZ_REQUIRE(!text_contains(written.data, "##["));
	buf_release(&written);
	return 0;
}
