#include "verdict/where_run.h"

struct skip {
	struct skip_row row; /* Equal texts have equal addresses. */
	size_t before;
};

void where_run_release(struct where_run *where)
{
	table_release(&where->reasons);
	table_release(&where->skips);
	free(where->last_skip.items);
	buf_release(&where->reason);
}

void where_lists_release(struct where_lists *lists)
{
	free(lists->ran_in.items);
	free(lists->rows.items);
}

static const char *keep_reason(struct where_run *where, const char *reason)
{
	if (!reason)
		return NULL;
	buf_set(&where->reason, reason);
	text_shorten(&where->reason, SKIP_MAX_REASON_BYTES);
	reason = buf_text(&where->reason);
	return where->reasons.count < WHERE_RUN_MAX_REASONS || table_has(&where->reasons, reason)
		       ? table_intern(&where->reasons, reason)
		       : NULL;
}

void where_run_add_skip(struct where_run *where, size_t test, const char *config,
			const char *reason)
{
	struct skip skip = { { config, keep_reason(where, reason) }, 0 };

	while (where->last_skip.count <= test)
		*VECTOR_PUSH(where->last_skip) = 0;
	skip.before = where->last_skip.items[test];
	where->last_skip.items[test] =
		(uint32_t)table_add(&where->skips, &skip, sizeof(skip), NULL) + 1;
}

static void list_configs(struct where_lists *lists, const struct executions *executions,
			 uint32_t trail)
{
	size_t kept = 0;

	lists->trail = trail;
	lists->ran_in.count = 0;
	while (trail) {
		struct sighting sighting = executions_step_back(executions, &trail);

		if (*sighting.batch->config && !sighting.batch->past &&
		    sighting.seen != SEEN(CASE_SKIPPED))
			*VECTOR_PUSH(lists->ran_in) = sighting.batch->config;
	}
	VECTOR_SORT(lists->ran_in, text_compare_indirect);
	for (size_t i = 0; i < lists->ran_in.count; i++)
		if (!kept || lists->ran_in.items[kept - 1] != lists->ran_in.items[i])
			lists->ran_in.items[kept++] = lists->ran_in.items[i];
	lists->ran_in.count = kept;
}

/* Of a configuration's skips, one that has a reason comes first. */
static int compare_skips(const void *left, const void *right)
{
	const struct skip_row *a = left, *b = right;

	if (a->config != b->config)
		return strcmp(a->config, b->config);
	return a->reason && b->reason ? strcmp(a->reason, b->reason)
				      : COMPARE(!a->reason, !b->reason);
}

static void list_skips(struct where_lists *lists, const struct where_run *where, size_t last)
{
	size_t kept = 0;
	struct skip skip;

	lists->rows.count = 0;
	for (; last; last = skip.before) {
		memcpy(&skip, table_key(&where->skips, last - 1), sizeof(skip));
		if (*skip.row.config || skip.row.reason)
			*VECTOR_PUSH(lists->rows) = skip.row;
	}
	VECTOR_SORT(lists->rows, compare_skips);
	for (size_t i = 0; i < lists->rows.count; i++)
		if (!kept || lists->rows.items[kept - 1].config != lists->rows.items[i].config)
			lists->rows.items[kept++] = lists->rows.items[i];
	lists->rows.count = kept;
}

void where_run_describe(const struct where_run *where, size_t test,
			const struct executions *executions, uint32_t trail,
			struct where_lists *lists, struct test_record *record)
{
	if (trail != lists->trail)
		list_configs(lists, executions, trail);
	record->ran_in = (struct texts){ lists->ran_in.items, lists->ran_in.count };
	if (!record->skipped)
		return;
	list_skips(lists, where, where->last_skip.items[test]);
	record->skips = (struct skip_rows){ lists->rows.items, lists->rows.count };
}
