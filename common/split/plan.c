#include "split/plan.h"

#include <inttypes.h>

#include "base/diag.h"
#include "base/hash.h"
#include "base/outfile.h"
#include "base/version.h"
#include "split/deal.h"
#include "stream/encode.h"
#include "stream/records_stream.h"

static const char *const by_names[] = {
	[SPLIT_BY_TEST] = "test",
	[SPLIT_BY_CLASS] = "class",
	[SPLIT_BY_FILE] = "file",
};

/* Covers all that decides where a test runs, and neither times nor the order within a shard. */
static const char *hash_plan(struct split_plan *plan, const char *by)
{
	uint64_t sum = hash_stable(plan->count, by, strlen(by));
	char text[sizeof(sum) * 2 + 1];

	for (size_t i = 0; i < plan->count; i++) {
		struct texts tests = plan->shards[i].tests;

		for (size_t at = 0; at < tests.count; at++)
			sum += hash_stable(i, tests.items[at], strlen(tests.items[at]));
	}
	snprintf(text, sizeof(text), "%016" PRIx64, sum);
	return arena_strdup(&plan->memory, text);
}

static void list_tests(struct split_plan *plan, const struct split_units *units,
		       const size_t *shard_of)
{
	const char ***lists = arena_alloc(&plan->memory, plan->count * sizeof(*lists));

	for (size_t i = 0; i < units->test_count; i++)
		plan->shards[shard_of[units->tests[i].unit]].count++;
	for (size_t i = 0; i < plan->count; i++) {
		lists[i] =
			arena_alloc(&plan->memory, (size_t)plan->shards[i].count * sizeof(char *));
		plan->shards[i].tests.items = lists[i];
	}
	for (size_t i = 0; i < units->test_count; i++) {
		const struct split_test *test = &units->tests[i];
		size_t shard = shard_of[test->unit];

		lists[shard][plan->shards[shard].tests.count++] = test->id;
		plan->shards[shard].estimated += test->estimated;
	}
}

static void list_new_tests(struct split_plan *plan, const struct split_units *units,
			   const size_t *shard_of)
{
	const char ***lists = arena_alloc(&plan->memory, plan->count * sizeof(*lists));

	for (size_t i = 0; i < units->test_count; i++) {
		size_t at = shard_of[units->tests[i].unit];
		struct shard_record *shard = &plan->shards[at];

		if (!units->tests[i].is_new)
			continue;
		if (!lists[at])
			lists[at] = arena_alloc(&plan->memory, shard->tests.count * sizeof(char *));
		lists[at][shard->new_tests.count++] = units->tests[i].id;
		shard->new_tests.items = lists[at];
	}
}

void split_plan_init(struct split_plan *plan, const struct split_units *units, size_t shards)
{
	size_t *shard_of = xcalloc(units->count, sizeof(*shard_of));
	int64_t *micros = xcalloc(shards, sizeof(*micros));
	const char *hash;

	*plan = (struct split_plan){ .count = shards };
	plan->shards = arena_alloc(&plan->memory, shards * sizeof(*plan->shards));
	split_deal((struct split_weights){ units->micros, units->count }, shards, shard_of);
	list_tests(plan, units, shard_of);
	list_new_tests(plan, units, shard_of);
	hash = hash_plan(plan, by_names[units->by]);
	for (size_t unit = 0; unit < units->count; unit++)
		micros[shard_of[unit]] += units->micros[unit];
	for (size_t i = 0; i < shards; i++) {
		struct shard_record *shard = &plan->shards[i];

		shard->index = (int64_t)i + 1;
		shard->shards = (int64_t)shards;
		shard->seconds = known_real(number_from_micros(micros[i]));
		shard->plan = hash;
		shard->by = by_names[units->by];
	}
	free(micros);
	free(shard_of);
}

/* Two packages may have tests of the same ids, and one's shards must not pass for the other's. */
void split_plan_name(struct split_plan *plan, const char *name)
{
	char *both = xasprintf("%s %s", plan->shards->plan, name);
	char text[sizeof(uint64_t) * 2 + 1];

	snprintf(text, sizeof(text), "%016" PRIx64, hash_stable(0, both, strlen(both)));
	for (size_t i = 0; i < plan->count; i++) {
		plan->shards[i].plan = arena_strdup(&plan->memory, text);
		plan->shards[i].name = name;
	}
	free(both);
}

void split_plan_release(struct split_plan *plan)
{
	arena_release(&plan->memory);
}

int split_plan_save(const struct split_plan *plan, const char *path, struct error *err)
{
	struct begin_record begin = { diag_tool(), TESTPIPE_VERSION, RECORD_SCHEMA };
	struct buf text = BUF_INIT;
	int rc;

	record_encode(&text, &begin_type, &begin);
	for (size_t i = 0; i < plan->count; i++)
		record_encode(&text, &shard_type, &plan->shards[i]);
	record_encode(&text, &end_type, &(struct end_record){ 0 });
	rc = outfile_save(path, text.data, text.len, err);
	buf_release(&text);
	return rc;
}

void split_plan_add_axis(struct buf *out, const struct split_plan *plan)
{
	for (size_t i = 0; i < plan->count; i++)
		buf_printf(out, "%c\"%s:%zu/%zu\"", i ? ',' : '[', plan->shards->name, i + 1,
			   plan->count);
	buf_putc(out, ']');
}

void split_plan_add_matrix(struct buf *out, const struct split_plan *plan)
{
	buf_puts(out, "{\"include\":[");
	for (size_t i = 0; i < plan->count; i++)
		buf_printf(out, "%s{\"shard\":%zu,\"shards\":%zu}", i ? "," : "", i + 1,
			   plan->count);
	buf_puts(out, "]}");
}
