#include "verdict/failure_texts.h"

#include "base/hash.h"
#include "base/spill.h"
#include "base/table.h"

#define MAX_HELD_BYTES ((size_t)8 * 1024 * 1024)

/* Compared member by member; the greater is the more telling. */
struct rank {
	unsigned weight;
	int64_t attempt;
	uint64_t tie_breaker;
};

struct failure {
	struct rank rank;
	int64_t line;
	size_t offset, len; /* Of its message, details and file, each with its NUL. */
	VECTOR(const char *) attachments;
};

struct failure_texts {
	struct table by_test;
	struct table attachments; /* Keyed by the test's number and the path. */
	struct buf scratch;
	struct spill texts;
};

struct failure_texts *failure_texts_new(void)
{
	struct failure_texts *failures = xcalloc(1, sizeof(*failures));

	failures->by_test = (struct table)TABLE_INIT(struct failure);
	return failures;
}

void failure_texts_free(struct failure_texts *failures)
{
	if (!failures)
		return;
	for (size_t i = 0; i < failures->by_test.count; i++)
		free(((struct failure *)table_value(&failures->by_test, i))->attachments.items);
	table_release(&failures->by_test);
	table_release(&failures->attachments);
	buf_release(&failures->scratch);
	spill_release(&failures->texts);
	free(failures);
}

static unsigned weigh(const struct case_record *execution)
{
	unsigned weight = !execution->retried;

	weight = weight * 2 + !execution->superseded;
	weight = weight * (CASE_CRASHED + 1) + execution->status;
	weight = weight * 2 + (execution->message != NULL);
	weight = weight * 2 + (execution->details != NULL);
	return weight * 2 + (execution->file != NULL);
}

static bool outranks(struct rank a, struct rank b)
{
	if (a.weight != b.weight)
		return a.weight > b.weight;
	return a.attempt != b.attempt ? a.attempt > b.attempt : a.tie_breaker > b.tie_breaker;
}

static void add_attachments(struct failure_texts *failures, struct failure *failure, size_t test,
			    struct texts paths)
{
	struct buf *key = &failures->scratch;

	for (size_t i = 0; i < paths.count; i++) {
		bool added;
		size_t entry;

		buf_clear(key);
		buf_add(key, &test, sizeof(test));
		buf_puts(key, paths.items[i]);
		entry = table_add(&failures->attachments, key->data, key->len, &added);
		if (added)
			*VECTOR_PUSH(failure->attachments) =
				table_key(&failures->attachments, entry) + sizeof(test);
	}
}

void failure_texts_add(struct failure_texts *failures, size_t test,
		       const struct case_record *execution)
{
	const char *parts[] = { execution->message, execution->details, execution->file };
	struct failure *failure = table_put_bytes(&failures->by_test, &test, sizeof(test));
	struct buf *held = &failures->texts.held;
	size_t start = held->len;
	struct rank rank = { weigh(execution), execution->attempt, 0 };

	add_attachments(failures, failure, test, execution->attachments);
	for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
		buf_puts(held, parts[i]);
		buf_putc(held, '\0');
	}
	rank.tie_breaker =
		hash_stable((uint64_t)execution->line, held->data + start, held->len - start);
	if (!outranks(rank, failure->rank)) {
		buf_truncate(held, start);
		return;
	}
	failure->rank = rank;
	failure->line = execution->line;
	failure->offset = failures->texts.stored + start;
	failure->len = held->len - start;
	/* With no room on the disk, the texts simply stay in memory. */
	(void)spill_settle(&failures->texts, MAX_HELD_BYTES);
}

void failure_texts_attach(struct failure_texts *failures, size_t test, const char *path)
{
	struct failure *failure = table_get_bytes(&failures->by_test, &test, sizeof(test));

	add_attachments(failures, failure, test, (struct texts){ &path, 1 });
}

int failure_texts_describe(struct failure_texts *failures, size_t test, struct test_record *record,
			   struct error *err)
{
	struct failure *failure = table_get_bytes(&failures->by_test, &test, sizeof(test));
	const char *file;

	record->message = spill_read(&failures->texts, failure->offset, failure->len,
				     &failures->scratch, err);
	if (!record->message)
		return -1;
	record->details = record->message + strlen(record->message) + 1;
	file = record->details + strlen(record->details) + 1;
	if (*file && (failure->line || !text_equals(file, record->file))) {
		record->file = file;
		record->line = failure->line;
	}
	VECTOR_SORT(failure->attachments, text_compare_indirect);
	record->attachments =
		(struct texts){ failure->attachments.items, failure->attachments.count };
	return 0;
}
