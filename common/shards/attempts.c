#include "shards/attempts.h"

#include <inttypes.h>

#include "shards/artifact_names.h"

static int newest_first(const void *a, const void *b)
{
	const struct ranked_name *one = a, *other = b;

	if (one->attempt != other->attempt)
		return COMPARE(other->attempt, one->attempt);
	if (one->is_test_sign != other->is_test_sign)
		return one->is_test_sign ? -1 : 1;
	return COMPARE(one->index, other->index);
}

void attempts_rank(struct ranked_name *names, size_t count)
{
	struct table newest = TABLE_INIT(int64_t);

	for (size_t i = 0; i < count; i++) {
		names[i].attempt = artifact_name_attempt(names[i].name);
		names[i].is_test_sign = artifact_name_is_test_sign(names[i].name);
	}
	sort_array(names, count, sizeof(*names), newest_first);
	for (size_t i = 0; i < count && names[i].attempt; i++)
		names[i].superseded = attempts_supersede(&newest, names[i].name, names[i].attempt);
	table_release(&newest);
}

static int64_t note_attempt(int64_t *latest, int64_t attempt)
{
	return *latest = MAX(*latest, attempt);
}

/* A plan that is made again may have another number of shards, and then no name comes twice. */
static bool was_dealt_again(struct table *newest, const char *name, int64_t attempt)
{
	struct buf key = BUF_INIT;
	int64_t shards, of_any = 0, of_this = 0;

	buf_puts(&key, "\n");
	shards = artifact_name_add_set(&key, name);
	if (shards) {
		of_any = note_attempt(table_put(newest, key.data), attempt);
		buf_printf(&key, "\n%" PRId64, shards);
		of_this = note_attempt(table_put(newest, key.data), attempt);
	}
	buf_release(&key);
	return of_this < of_any;
}

bool attempts_supersede(struct table *newest, const char *name, int64_t attempt)
{
	bool is_stale = was_dealt_again(newest, name, attempt);

	is_stale |= attempt < note_attempt(artifact_name_put_logical(newest, name), attempt);
	return attempt && is_stale;
}
