/*
 * Any blob of a history is refused or read, and what is read is the same when written and read
 * again. The input is also packed first, as a fuzzer would hardly get past zlib's checksum.
 */
#include <zlib.h>

#include "fuzz.h"
#include "history/store_blob.h"

/* It ends within a word. */
#define TESTS 10000

static struct store_blob blob_of(const struct buf *bytes)
{
	return (struct store_blob){ bytes->data, bytes->len };
}

static void check_set(struct store_blob blob, struct buf *written)
{
	struct test_set set = { 0 }, again = { 0 };

	if (store_blob_read_set(blob, TESTS, &set)) {
		store_blob_write_set(written, &set);
		FUZZ_REQUIRE(store_blob_read_set(blob_of(written), TESTS, &again));
		for (size_t word = 0; word < MAX(set.end, again.end); word++)
			FUZZ_REQUIRE(test_set_word(&set, word) == test_set_word(&again, word));
	}
	test_set_release(&set);
	test_set_release(&again);
}

static void check_mishaps(struct store_blob blob, struct buf *written)
{
	struct mishaps mishaps = { 0 }, again = { 0 };

	if (store_blob_read_mishaps(blob, TESTS, &mishaps)) {
		store_blob_write_mishaps(written, &mishaps);
		FUZZ_REQUIRE(store_blob_read_mishaps(blob_of(written), TESTS, &again));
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

static void check_symptoms(struct store_blob blob, struct buf *written)
{
	struct round_symptoms symptoms = { 0 }, again = { 0 };
	struct table texts = { 0 };

	if (store_blob_read_symptoms(blob, TESTS, &texts, &symptoms)) {
		store_blob_write_symptoms(written, &symptoms);
		FUZZ_REQUIRE(store_blob_read_symptoms(blob_of(written), TESTS, &texts, &again));
		FUZZ_REQUIRE(again.count == symptoms.count);
	}
	for (size_t i = 0; i < again.count; i++) {
		struct symptom a = symptoms.items[i], b = again.items[i];

		FUZZ_REQUIRE(a.test < TESTS && a.test == b.test && a.status == b.status);
		FUZZ_REQUIRE(a.tries == b.tries && a.micros == b.micros);
		FUZZ_REQUIRE(a.line == b.line && a.frame == b.frame);
	}
	free(symptoms.items);
	free(again.items);
	table_release(&texts);
}

static void check_times(struct store_blob blob, struct buf *written)
{
	struct test_times times = { 0 }, again = { 0 };

	if (store_blob_read_times(blob, TESTS, &times)) {
		store_blob_write_times(written, &times);
		FUZZ_REQUIRE(store_blob_read_times(blob_of(written), TESTS, &again));
		FUZZ_REQUIRE(again.count == times.count && times.count <= TESTS);
	}
	for (size_t i = 0; i < again.count; i++)
		FUZZ_REQUIRE(times.items[i] >= 0 && times.items[i] == again.items[i]);
	free(times.items);
	free(again.items);
}

static void check_names(struct store_blob blob, struct buf *written)
{
	struct test_index *index = test_index_new();
	struct test_numbers numbers = { .index = index }, again = { .index = index };

	if (store_blob_read_names(blob, &numbers)) {
		store_blob_write_names(written, &numbers, 0);
		FUZZ_REQUIRE(store_blob_read_names(blob_of(written), &again));
		FUZZ_REQUIRE(again.tests.count == numbers.tests.count);
	}
	for (size_t i = 0; i < again.tests.count; i++)
		FUZZ_REQUIRE(test_numbers_test(&numbers, i) == test_numbers_test(&again, i));
	test_numbers_release(&numbers);
	test_numbers_release(&again);
	test_index_free(index);
}

static void check_blob(struct store_blob blob)
{
	struct buf written = BUF_INIT;

	check_set(blob, &written);
	check_mishaps(blob, &written);
	check_symptoms(blob, &written);
	check_times(blob, &written);
	check_names(blob, &written);
	buf_release(&written);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uLongf len = compressBound(size);
	Bytef *packed = xmalloc(len);

	FUZZ_REQUIRE(compress2(packed, &len, data, size, Z_NO_COMPRESSION) == Z_OK);
	check_blob((struct store_blob){ packed, len });
	check_blob((struct store_blob){ data, size });
	free(packed);
	return 0;
}
