#include "verdict/tally.h"

#include "testid/identity.h"

struct loss_key {
	size_t test;
	const struct batch *batch;
};

void tally_init(struct tally *tally)
{
	*tally = (struct tally){
		.index = test_index_new(),
		.executions = executions_new(),
		.failures = failure_texts_new(),
		.tries = try_log_new(),
		.losses = TABLE_INIT(int64_t),
		.former_ids = TABLE_INIT(const char *),
		.node_ids = TABLE_INIT(const char *),
	};
}

void tally_release(struct tally *tally)
{
	test_index_free(tally->index);
	free(tally->tests.items);
	executions_free(tally->executions);
	symptoms_release(&tally->symptoms);
	failure_texts_free(tally->failures);
	try_log_free(tally->tries);
	where_run_release(&tally->where);
	table_release(&tally->files);
	table_release(&tally->losses);
	table_release(&tally->node_ids);
	table_release(&tally->former_ids);
	arena_release(&tally->memory);
	buf_release(&tally->id);
	buf_release(&tally->mapped_id);
}

/* Where reports disagree, the first place in sorted order wins, whichever came first. */
static void note_place(struct tally *tally, struct tally_test *test,
		       const struct case_record *execution)
{
	int order = test->file ? strcmp(execution->file, test->file) : -1;

	if (order < 0) {
		if (!text_equals(tally->last_file, execution->file))
			tally->last_file = table_intern(&tally->files, execution->file);
		test->file = tally->last_file;
		test->line = execution->line;
	} else if (!order && execution->line && (!test->line || execution->line < test->line)) {
		test->line = execution->line;
	}
}

/* Of the ids that reports give a test, the least stands, whichever came first. */
static void keep_id(struct tally *tally, struct table *ids, size_t test, const char *id)
{
	const char **kept = table_put_bytes(ids, &test, sizeof(test));

	if (!*kept || strcmp(id, *kept) < 0)
		*kept = arena_strdup(&tally->memory, id);
}

static void note_node_id(struct tally *tally, size_t test, const char *node_id)
{
	buf_clear(&tally->mapped_id);
	identity_add_from_node_id(&tally->mapped_id, node_id);
	if (strcmp(test_index_id(tally->index, test, &tally->id), buf_text(&tally->mapped_id)) != 0)
		keep_id(tally, &tally->node_ids, test, node_id);
}

static void note_former_id(struct tally *tally, size_t test, const struct case_record *execution)
{
	struct case_record former = *execution;

	former.classname = execution->reported_class;
	buf_clear(&tally->mapped_id);
	identity_add(&tally->mapped_id, &former);
	keep_id(tally, &tally->former_ids, test, buf_text(&tally->mapped_id));
}

static void note_time(struct tally *tally, struct loss_key key, enum case_status status,
		      int64_t micros)
{
	int64_t *lost;

	*key.batch->job_micros = number_sum(*key.batch->job_micros, micros);
	if (!case_status_is_bad(status))
		return;
	lost = table_put_bytes(&tally->losses, &key, sizeof(key));
	*lost = number_sum(*lost, micros);
}

static void count(struct tally_test *test, const struct case_record *execution, int64_t micros)
{
	bool passed = execution->status == CASE_PASSED, bad = case_status_is_bad(execution->status);

	if (passed && !test->passed)
		test->typical_micros = 0;
	if (passed || (bad && !test->passed))
		test->typical_micros = number_sum(test->typical_micros, micros);
	test->micros = number_sum(test->micros, micros);
	test->passed += passed;
	test->failed += bad;
	test->skipped += execution->status == CASE_SKIPPED;
	test->failed_itself |= bad && !execution->by_subtests;
	test->xfail |= execution->xfail;
	test->current |= !execution->superseded;
}

void tally_add(struct tally *tally, const struct case_record *execution)
{
	bool timed = execution->seconds.known && execution->seconds.value >= 0;
	int64_t micros = timed ? number_to_micros(execution->seconds.value) : 0;
	const struct batch *batch;
	struct tally_test *test;
	size_t number;

	if (execution->synthetic && execution->superseded)
		return;
	number = test_index_add_case(tally->index, execution);
	test = number < tally->tests.count ? &tally->tests.items[number]
					   : VECTOR_PUSH(tally->tests);
	test->trail = executions_extend(tally->executions, test->trail, execution);
	batch = executions_last_batch(tally->executions);
	note_time(tally, (struct loss_key){ number, batch }, execution->status, micros);
	if (case_status_is_bad(execution->status))
		symptoms_add(&tally->symptoms, number, batch, execution, micros);
	test->synthetic |= execution->synthetic;
	test->went_wrong |= case_status_is_bad(execution->status);
	tally->has_past |= execution->past;
	if (execution->past)
		return;
	count(test, execution, micros);
	test->timed |= timed;
	if (execution->status == CASE_SKIPPED)
		where_run_add_skip(&tally->where, number, batch->config, execution->message);
	else
		try_log_add(tally->tries, number, batch, execution, timed ? micros : -1);
	if (execution->file)
		note_place(tally, test, execution);
	if (execution->reported_class)
		note_former_id(tally, number, execution);
	if (execution->node_id)
		note_node_id(tally, number, execution->node_id);
	if (case_status_is_bad(execution->status))
		failure_texts_add(tally->failures, number, execution);
}

int64_t tally_executions(const struct tally *tally, size_t test)
{
	const struct tally_test *tests = tally->tests.items;

	if (test >= tally->tests.count)
		return 0;
	return tests[test].passed + tests[test].failed + tests[test].skipped;
}

struct maybe_real tally_mean_seconds(const struct tally *tally, size_t number)
{
	const struct tally_test *test = &tally->tests.items[number];
	int64_t terms = test->passed ? test->passed : test->failed;

	if (!test->timed || !terms || tally_executions(tally, number) == 1)
		return (struct maybe_real){ 0 };
	return known_real(number_from_micros(test->typical_micros / terms));
}

int64_t tally_lost_micros(const struct tally *tally, size_t test, const struct batch *batch)
{
	struct loss_key key = { test, batch };
	const int64_t *lost = table_get_bytes(&tally->losses, &key, sizeof(key));

	return lost ? *lost : 0;
}

static const char *id_kept_in(const struct table *ids, size_t test)
{
	const char *const *id = table_get_bytes(ids, &test, sizeof(test));

	return id ? *id : NULL;
}

const char *tally_former_id(const struct tally *tally, size_t test)
{
	return id_kept_in(&tally->former_ids, test);
}

void tally_aliases(const struct tally *tally, size_t test, struct aliases *aliases)
{
	struct test_name name = test_index_name(tally->index, test);
	const char *node_id = id_kept_in(&tally->node_ids, test);
	const char *id = test_index_id(tally->index, test, &aliases->text);
	const char *former = tally_former_id(tally, test);
	size_t file_len =
		name.classname ? strlen(name.scope) - strlen(name.classname) - strlen("::") : 0;

	aliases->count = 0;
	aliases->items[aliases->count++] = id;
	if (file_len)
		aliases->items[aliases->count++] = id + file_len;
	if (former)
		aliases->items[aliases->count++] = former;
	if (former && text_contains(text_after(strstr(former, "::"), "::"), "::"))
		aliases->items[aliases->count++] = strstr(former, "::") + strlen("::");
	if (node_id)
		aliases->items[aliases->count++] = node_id;
}
