/* Any diff is refused or read, and the changed lines of each file are in order and apart. */
#include "coverage/answers/diff.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct source *source = source_from_memory(data, size);
	struct error err = ERROR_INIT;
	struct cov_diff diff;

	if (cov_diff_read(&diff, source, &err) < 0)
		FUZZ_REQUIRE(*err.message);
	for (size_t i = 0; i < diff.files.count; i++) {
		const struct cov_changes *changes = table_value(&diff.files, i);
		const struct cov_range *ranges = changes->ranges.items;

		for (size_t at = 0; at < changes->ranges.count; at++) {
			FUZZ_REQUIRE(ranges[at].first <= ranges[at].last);
			FUZZ_REQUIRE(!at || ranges[at - 1].last + 1 < ranges[at].first);
		}
	}
	for (size_t i = 0; i < diff.pasts.count; i++) {
		for (int64_t line = 1; line < 50; line++) {
			int64_t old = line;

			cov_past_line(table_value(&diff.pasts, i), &old);
			FUZZ_REQUIRE(old >= 0);
		}
	}
	cov_diff_release(&diff);
	source_free(source);
	return 0;
}
