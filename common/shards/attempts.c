#include "shards/attempts.h"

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

bool attempts_supersede(struct table *newest, const char *name, int64_t attempt)
{
	int64_t *latest = artifact_name_put_logical(newest, name);

	*latest = MAX(*latest, attempt);
	return attempt && attempt < *latest;
}
