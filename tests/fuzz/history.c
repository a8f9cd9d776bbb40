/*
 * Any blob of a history is refused or read, and what is read is the same when written and read
 * again. The input is also packed first, as a fuzzer would hardly get past zlib's checksum.
 */
#include <zlib.h>

#include "fuzz.h"
#include "history/store_blob.h"

/* It ends within a word. */
#define TESTS 10000

static struct blob blob_of(const struct buf *bytes)
{
	return (struct blob){ bytes->data, bytes->len };
}

static void check_set(struct blob blob, struct buf *written)
{
	struct test_set set = { 0 }, again = { 0 };

	if (blob_read_set(blob, TESTS, &set)) {
		blob_write_set(written, &set);
		FUZZ_REQUIRE(blob_read_set(blob_of(written), TESTS, &again));
		for (size_t word = 0; word < MAX(set.end, again.end); word++)
			FUZZ_REQUIRE(test_set_word(&set, word) == test_set_word(&again, word));
	}
	test_set_release(&set);
	test_set_release(&again);
}

static void check_mishaps(struct blob blob, struct buf *written)
{
	struct mishaps mishaps = { 0 }, again = { 0 };

	if (blob_read_mishaps(blob, TESTS, &mishaps)) {
		blob_write_mishaps(written, &mishaps);
		FUZZ_REQUIRE(blob_read_mishaps(blob_of(written), TESTS, &again));
		FUZZ_REQUIRE(again.count == mishaps.count);
	}
	for (size_t i = 0; i < again.count; i++) {
		struct mishap a = mishaps.items[i], b = again.items[i];

		FUZZ_REQUIRE(a.test < TESTS && a.micros >= 0);
		FUZZ_REQUIRE(!i || a.test > mishaps.items[i - 1].test);
		FUZZ_REQUIRE(a.test == b.test && a.flags == b.flags && a.micros == b.micros);
	}
	free(mishaps.items);
	free(again.items);
}

static void check_names(struct blob blob, struct buf *written)
{
	struct roster *roster = roster_new();
	struct numbering numbering = { .roster = roster }, again = { .roster = roster };

	if (blob_read_names(blob, &numbering)) {
		blob_write_names(written, &numbering, 0);
		FUZZ_REQUIRE(blob_read_names(blob_of(written), &again));
		FUZZ_REQUIRE(again.tests.count == numbering.tests.count);
	}
	for (size_t i = 0; i < again.tests.count; i++)
		FUZZ_REQUIRE(numbering_test(&numbering, i) == numbering_test(&again, i));
	numbering_release(&numbering);
	numbering_release(&again);
	roster_free(roster);
}

static void check_blob(struct blob blob)
{
	struct buf written = BUF_INIT;

	check_set(blob, &written);
	check_mishaps(blob, &written);
	check_names(blob, &written);
	buf_release(&written);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uLongf len = compressBound(size);
	Bytef *packed = xmalloc(len);

	FUZZ_REQUIRE(compress2(packed, &len, data, size, Z_NO_COMPRESSION) == Z_OK);
	check_blob((struct blob){ packed, len });
	check_blob((struct blob){ data, size });
	free(packed);
	return 0;
}
