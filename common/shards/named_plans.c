#include "shards/named_plans.h"

#include <inttypes.h>

#include "stream/record_file.h"
#include "stream/records_durations.h"

struct named_plan {
	const char *name;
	int64_t shards;
};

struct reading {
	struct named_plans *plans;
	struct buf *why;
	bool has_any;
};

void named_plans_release(struct named_plans *plans)
{
	table_release(&plans->plans);
	table_release(&plans->followed);
	arena_release(&plans->memory);
}

static void note_shard(struct reading *reading, const struct shard_record *shard)
{
	struct named_plans *plans = reading->plans;
	struct named_plan *plan;

	plans->plans.value_bytes = sizeof(*plan);
	plan = table_put(&plans->plans, text_or(shard->plan, ""));
	if (!plan->name)
		plan->name = arena_strdup(&plans->memory, text_or(shard->name, ""));
	plan->shards = shard->shards;
	reading->has_any = true;
}

static int take_line(const struct record_line *line, struct arena *memory, void *context,
		     struct error *err)
{
	struct reading *reading = context;
	struct problem_record problem;
	struct shard_record shard;

	if (text_equals(line->type, shard_type.name)) {
		if (record_decode(line, &shard_type, &shard, memory, err) < 0)
			return -1;
		note_shard(reading, &shard);
	} else if (text_equals(line->type, problem_type.name)) {
		if (record_decode(line, &problem_type, &problem, memory, err) < 0)
			return -1;
		if (problem.level != LEVEL_WARNING && !reading->why->len)
			buf_puts(reading->why, text_or(problem.message, "no plan was made"));
	}
	return 0;
}

bool named_plans_read(struct named_plans *plans, struct source *source, struct buf *why)
{
	struct reading reading = { .plans = plans, .why = why };
	struct error err;

	buf_clear(why);
	if (record_file_read(source, take_line, &reading, &err) < 0)
		buf_set(why, err.message);
	else if (!reading.has_any && !why->len)
		buf_set(why, "it holds no plan; see whether the job that plans was stopped");
	return !why->len;
}

void named_plans_note_report(struct named_plans *plans, const struct report_record *report)
{
	if (report->plan && !report->origin.superseded && !report->origin.past)
		table_insert(&plans->followed, report->plan);
}

void named_plans_check(const struct named_plans *plans, struct stage *stage)
{
	for (size_t i = 0; i < plans->plans.count; i++) {
		const struct named_plan *plan = table_value(&plans->plans, i);

		if (!table_has(&plans->followed, table_key(&plans->plans, i)))
			stage_error(
				stage, "unfollowed-plan", NULL,
				"the plan '%s' has %" PRId64
				" shard%s, and none left a test report; see whether its jobs ran, "
				"and whether the report's job needs them",
				plan->name, plan->shards, text_plural(plan->shards));
	}
}
