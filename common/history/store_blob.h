/*
 * The blobs of a history, which FORMAT.md describes. Each is a zlib stream, whose checksum
 * shows damage that SQLite cannot see. The writers replace out; the readers give false for a blob
 * that is malformed or speaks of a number from tests on, and fill a target that was empty.
 */
#ifndef HISTORY_STORE_BLOB_H
#define HISTORY_STORE_BLOB_H

#include "history/run.h"
#include "history/test_numbers.h"

struct store_blob {
	const void *data;
	size_t len;
};

void store_blob_write_set(struct buf *out, const struct test_set *set);
bool store_blob_read_set(struct store_blob blob, size_t tests, struct test_set *set);

/* The mishaps are in the order of their tests, and none is there twice. */
void store_blob_write_mishaps(struct buf *out, const struct mishaps *mishaps);
bool store_blob_read_mishaps(struct store_blob blob, size_t tests, struct mishaps *mishaps);

/* Symptoms beyond this many bytes of a round's are not stored, and so excuse nothing. */
#define STORE_BLOB_MAX_SYMPTOMS_BYTES ((size_t)64 * 1024 * 1024)

/* The symptoms are in the order of their tests. Those that are read keep their lines in texts. */
void store_blob_write_symptoms(struct buf *out, const struct round_symptoms *symptoms);
bool store_blob_read_symptoms(struct store_blob blob, size_t tests, struct table *texts,
			      struct round_symptoms *symptoms);

/* By the tests' numbers, the microseconds that one execution typically takes plus one, or 0. */
struct test_times {
	int64_t *items;
	size_t count, room;
};

void store_blob_write_times(struct buf *out, const struct test_times *times);
bool store_blob_read_times(struct store_blob blob, size_t tests, struct test_times *times);

/* Blocks are read in order. */
void store_blob_write_names(struct buf *out, const struct test_numbers *numbers, size_t block);
bool store_blob_read_names(struct store_blob blob, struct test_numbers *numbers);

#endif
