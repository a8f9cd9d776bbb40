#include "split/plan_read.h"

#include <inttypes.h>

#include "base/fs.h"
#include "base/hash.h"
#include "parse/json_load.h"
#include "stream/record_file.h"
#include "stream/records_durations.h"

struct reading {
	struct plan *plan;
	json_t *lists; /* Null where a shard is yet to come. */
	struct buf by;
	int64_t seen, wanted;
};

static int check_shard(const struct reading *reading, const struct shard_record *shard,
		       struct error *err)
{
	static const char *const units[] = { "test", "class", "file" };
	int64_t shards = (int64_t)json_array_size(reading->lists);

	if (shard->shards && shard->shards != shards)
		return error_set(err, "the plan has %" PRId64 " shards, but --shard says %" PRId64,
				 shard->shards, shards);
	if (shard->index < 1 || shard->index > shards)
		return error_set(err, "there is no shard %" PRId64 " of %" PRId64, shard->index,
				 shards);
	if (!texts_contain((struct texts){ units, ARRAY_LEN(units) }, shard->by))
		return error_set(err, "tests cannot be dealt by '%s'", shard->by);
	if (!json_is_null(json_array_get(reading->lists, (size_t)shard->index - 1)) ||
	    (reading->seen && (text_compare(shard->plan, reading->plan->hash.data) != 0 ||
			       !text_equals(shard->by, reading->by.data))))
		return error_set(err, "it holds more than one plan");
	return 0;
}

static void keep_marks(struct plan *plan, const struct shard_record *shard)
{
	const char **ids = arena_alloc(&plan->memory, shard->new_tests.count * sizeof(*ids));

	for (size_t i = 0; i < shard->new_tests.count; i++)
		ids[i] = arena_strdup(&plan->memory, text_or(shard->new_tests.items[i], ""));
	plan->new_tests = (struct texts){ ids, shard->new_tests.count };
	plan->knows_new = shard->base_branch != NULL;
	plan->is_ordered = shard->order != NULL;
}

static int take_line(const struct record_line *line, struct arena *memory, void *context,
		     struct error *err)
{
	struct reading *reading = context;
	struct shard_record shard;
	json_t *ids;

	if (!text_equals(line->type, shard_type.name))
		return 0;
	if (record_decode(line, &shard_type, &shard, memory, err) < 0)
		return -1;
	shard.by = text_or(shard.by, "test");
	if (check_shard(reading, &shard, err) < 0)
		return -1;
	ids = json_array();
	for (size_t i = 0; i < shard.tests.count; i++)
		if (json_array_append_new(ids,
					  json_string_nocheck(text_or(shard.tests.items[i], ""))))
			out_of_memory();
	if (json_array_set_new(reading->lists, (size_t)shard.index - 1, ids))
		out_of_memory();
	if (shard.index == reading->wanted)
		keep_marks(reading->plan, &shard);
	buf_set(&reading->plan->hash, shard.plan);
	buf_set(&reading->by, shard.by);
	reading->seen++;
	return 0;
}

static void keep_tests(struct plan *plan, const json_t *ids)
{
	size_t count = json_array_size(ids);
	const char **tests = arena_alloc(&plan->memory, count * sizeof(*tests));

	for (size_t i = 0; i < count; i++)
		tests[i] = arena_strdup(&plan->memory, json_string_value(json_array_get(ids, i)));
	plan->tests = (struct texts){ tests, count };
}

static int finish(const struct reading *reading, int64_t shard, struct error *err)
{
	struct plan *plan = reading->plan;
	size_t shards = json_array_size(reading->lists);
	char *lists;

	if (!reading->seen)
		return error_set(err, "it holds no shard records; split-tests writes them");
	if ((size_t)reading->seen < shards)
		return error_set(err, "it holds only %" PRId64 " of the %zu shards", reading->seen,
				 shards);
	lists = json_dumps(reading->lists, JSON_COMPACT);
	if (!lists)
		out_of_memory();
	/* A plan that some other program made. */
	if (!plan->hash.len)
		buf_printf(&plan->hash, "%016" PRIx64,
			   hash_stable(reading->by.len, lists, strlen(lists)));
	buf_printf(&plan->json, "{\"by\":\"%s\",\"index\":%" PRId64 ",\"shards\":%s}",
		   reading->by.data, shard, lists);
	free(lists);
	keep_tests(plan, json_array_get(reading->lists, (size_t)shard - 1));
	return 0;
}

int plan_read(struct plan *plan, struct source *source, int64_t shard, int64_t shards,
	      struct error *err)
{
	struct reading reading = { .plan = plan, .lists = json_array(), .wanted = shard };
	int rc;

	plan->shard = shard;
	for (int64_t i = 0; i < shards; i++)
		if (json_array_append_new(reading.lists, json_null()))
			out_of_memory();
	rc = record_file_read(source, take_line, &reading, err) < 0 ? -1
								    : finish(&reading, shard, err);
	if (rc < 0)
		buf_clear(&plan->hash);
	json_decref(reading.lists);
	buf_release(&reading.by);
	return rc;
}

int plan_load(struct plan *plan, const char *path, int64_t shard, int64_t shards, struct error *err)
{
	struct source *source = source_open(path, err);
	int rc = source ? plan_read(plan, source, shard, shards, err) : -1;

	source_free(source);
	return rc < 0 ? error_set(err, "%s: %s", fs_display_name(path), err->message) : 0;
}

void plan_release(struct plan *plan)
{
	buf_release(&plan->hash);
	buf_release(&plan->json);
	arena_release(&plan->memory);
}
