#include "history/store_blob.h"

#include <zlib.h>

#include "base/os.h"
#include "parse/gunzip.h"

#define MAX_VARINT_BYTES 9
#define MAX_MISHAP_BYTES (3 * MAX_VARINT_BYTES)
#define WORD_BYTES sizeof(uint64_t)
#define INFLATE_STEP_BYTES ((size_t)4096)

/* Replaces out with the packed form of plain, and releases plain. */
static void pack(struct buf *out, struct buf *plain, int level)
{
	uLongf len = compressBound(plain->len);

	buf_clear(out);
	if (compress2((Bytef *)buf_reserve(out, len), &len, (const Bytef *)buf_text(plain),
		      plain->len, level) != Z_OK)
		out_of_memory();
	buf_advance(out, len);
	buf_release(plain);
}

static bool unpack(struct store_blob blob, size_t max_bytes, struct buf *plain)
{
	struct gunzip *bytes = gunzip_from_deflated(blob.data, blob.len);
	size_t step = blob.len + INFLATE_STEP_BYTES;
	struct error ignored;
	ssize_t got = 1;

	while (plain->len <= max_bytes &&
	       (got = gunzip_read(bytes, buf_reserve(plain, step), step, &ignored)) > 0)
		buf_advance(plain, (size_t)got);
	gunzip_free(bytes);
	return !got;
}

static void add_varint(struct buf *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		buf_putc(out, (char)(value | 0x80));
	buf_putc(out, (char)value);
}

/* The value is at most INT64_MAX. */
static bool take_varint(const struct buf *plain, size_t *at, uint64_t *value)
{
	*value = 0;
	for (unsigned i = 0; i < MAX_VARINT_BYTES && *at < plain->len; i++) {
		unsigned char byte = (unsigned char)plain->data[(*at)++];

		*value |= (uint64_t)(byte & 0x7f) << 7 * i;
		if (byte < 0x80)
			return true;
	}
	return false;
}

void store_blob_write_set(struct buf *out, const struct test_set *set)
{
	struct buf plain = BUF_INIT;
	size_t first = set->first, end = set->end;

	while (first < end && !test_set_word(set, first))
		first++;
	while (first < end && !test_set_word(set, end - 1))
		end--;
	add_varint(&plain, first < end ? first : 0);
	for (; first < end; first++)
		buf_add(&plain, &(uint64_t){ htole64(test_set_word(set, first)) }, WORD_BYTES);
	pack(out, &plain, Z_BEST_SPEED);
}

static bool take_set(const struct buf *plain, size_t max_words, struct test_set *set)
{
	size_t at = 0, words;
	uint64_t first;

	if (!take_varint(plain, &at, &first) || (plain->len - at) % WORD_BYTES)
		return false;
	words = (plain->len - at) / WORD_BYTES;
	if (first + words > max_words)
		return false;
	test_set_cover(set, (size_t)first, (size_t)first + words);
	for (size_t i = 0; i < words; i++) {
		memcpy(&set->words[i], plain->data + at + i * WORD_BYTES, WORD_BYTES);
		set->words[i] = le64toh(set->words[i]);
	}
	return true;
}

bool store_blob_read_set(struct store_blob blob, size_t tests, struct test_set *set)
{
	size_t max_words = (tests + TEST_SET_WORD_BITS - 1) / TEST_SET_WORD_BITS;
	struct buf plain = BUF_INIT;
	bool sound = unpack(blob, MAX_VARINT_BYTES + max_words * WORD_BYTES, &plain) &&
		     take_set(&plain, max_words, set);

	buf_release(&plain);
	return sound && test_set_next(set, tests) == TEST_SET_END;
}

void store_blob_write_mishaps(struct buf *out, const struct mishaps *mishaps)
{
	struct buf plain = BUF_INIT;
	size_t next = 0;

	for (size_t i = 0; i < mishaps->count; i++) {
		add_varint(&plain, mishaps->items[i].test - next);
		add_varint(&plain, mishaps->items[i].flags);
		add_varint(&plain, (uint64_t)mishaps->items[i].micros);
		next = (size_t)mishaps->items[i].test + 1;
	}
	pack(out, &plain, Z_BEST_SPEED);
}

static bool take_mishaps(const struct buf *plain, size_t tests, struct mishaps *mishaps)
{
	uint64_t gap, flags, micros;

	for (size_t at = 0, next = 0; at < plain->len; next += (size_t)gap + 1) {
		if (!take_varint(plain, &at, &gap) || !take_varint(plain, &at, &flags) ||
		    !take_varint(plain, &at, &micros) || gap >= tests - next ||
		    flags > (MISHAP_FAILED | MISHAP_FLAKY))
			return false;
		*VECTOR_PUSH(*mishaps) =
			(struct mishap){ (uint32_t)(next + gap), (unsigned)flags, (int64_t)micros };
	}
	return true;
}

bool store_blob_read_mishaps(struct store_blob blob, size_t tests, struct mishaps *mishaps)
{
	struct buf plain = BUF_INIT;
	bool sound = unpack(blob, tests * MAX_MISHAP_BYTES, &plain) &&
		     take_mishaps(&plain, tests, mishaps);

	buf_release(&plain);
	return sound;
}

/* The place in this list is what is stored. */
static const enum case_status stored_statuses[] = { 0, CASE_FAILED, CASE_ERRORED, CASE_CRASHED };

void store_blob_write_symptoms(struct buf *out, const struct round_symptoms *symptoms)
{
	struct buf plain = BUF_INIT;

	for (size_t i = 0, previous = 0; i < symptoms->count; i++) {
		const struct symptom *symptom = &symptoms->items[i];
		size_t start = plain.len, status = ARRAY_LEN(stored_statuses) - 1;

		while (status && stored_statuses[status] != symptom->status)
			status--;
		add_varint(&plain, symptom->test - previous);
		add_varint(&plain, status);
		add_varint(&plain, (uint64_t)symptom->tries);
		add_varint(&plain, (uint64_t)symptom->micros);
		buf_add(&plain, symptom->line, strlen(symptom->line) + 1);
		buf_add(&plain, symptom->frame, strlen(symptom->frame) + 1);
		previous = symptom->test;
		if (plain.len > STORE_BLOB_MAX_SYMPTOMS_BYTES) {
			buf_truncate(&plain, start);
			break;
		}
	}
	pack(out, &plain, Z_BEST_SPEED);
}

static bool take_text(const struct buf *plain, size_t *at, struct table *texts, const char **text)
{
	if (!memchr(plain->data + *at, '\0', plain->len - *at))
		return false;
	*text = table_intern(texts, plain->data + *at);
	*at += strlen(*text) + 1;
	return true;
}

static bool take_symptoms(const struct buf *plain, size_t tests, struct table *texts,
			  struct round_symptoms *symptoms)
{
	uint64_t gap, status, tries, micros;
	const char *line, *frame;

	for (size_t at = 0, test = 0; at < plain->len;) {
		if (!take_varint(plain, &at, &gap) || !take_varint(plain, &at, &status) ||
		    !take_varint(plain, &at, &tries) || !take_varint(plain, &at, &micros) ||
		    !take_text(plain, &at, texts, &line) || !take_text(plain, &at, texts, &frame) ||
		    gap >= tests - test || status >= ARRAY_LEN(stored_statuses))
			return false;
		test += (size_t)gap;
		*VECTOR_PUSH(*symptoms) = (struct symptom){
			.test = test,
			.status = stored_statuses[status],
			.line = line,
			.frame = frame,
			.tries = (int64_t)tries,
			.micros = (int64_t)micros,
		};
	}
	return true;
}

bool store_blob_read_symptoms(struct store_blob blob, size_t tests, struct table *texts,
			      struct round_symptoms *symptoms)
{
	struct buf plain = BUF_INIT;
	bool sound = unpack(blob, STORE_BLOB_MAX_SYMPTOMS_BYTES, &plain) &&
		     take_symptoms(&plain, tests, texts, symptoms);

	buf_release(&plain);
	return sound;
}

/* Times hardly shrink, and every recording writes them all. */
void store_blob_write_times(struct buf *out, const struct test_times *times)
{
	struct buf plain = BUF_INIT;

	for (size_t i = 0; i < times->count; i++)
		add_varint(&plain, (uint64_t)times->items[i]);
	pack(out, &plain, Z_NO_COMPRESSION);
}

bool store_blob_read_times(struct store_blob blob, size_t tests, struct test_times *times)
{
	struct buf plain = BUF_INIT;
	bool sound = unpack(blob, tests * MAX_VARINT_BYTES, &plain);
	uint64_t value;

	for (size_t at = 0; sound && at < plain.len;) {
		sound = take_varint(&plain, &at, &value) && times->count < tests;
		if (sound)
			*VECTOR_PUSH(*times) = (int64_t)value;
	}
	buf_release(&plain);
	return sound;
}

/* Every run reads all the names, and inflating them would take longer than the rest together. */
void store_blob_write_names(struct buf *out, const struct test_numbers *numbers, size_t block)
{
	struct buf plain = BUF_INIT;

	test_numbers_add_block(numbers, block, &plain);
	pack(out, &plain, Z_NO_COMPRESSION);
}

bool store_blob_read_names(struct store_blob blob, struct test_numbers *numbers)
{
	struct buf plain = BUF_INIT;
	bool sound = unpack(blob, blob.len, &plain) && test_numbers_take_block(numbers, &plain);

	buf_release(&plain);
	return sound;
}
