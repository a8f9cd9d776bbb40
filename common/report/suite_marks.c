#include "report/suite_marks.h"

#include "report/junit_marks.h"
#include "shards/artifact_names.h"

static void take_batch(struct suite_marks *scope, const char *value)
{
	const char *dot = strrchr(value, '.');

	if (dot && number_parse_int(dot + 1, &scope->batch))
		scope->token = value;
}

bool suite_marks_take_mark(struct suite_marks *scope, const char *name, const char *value)
{
	if (text_equals(name, MARK_CONFIG))
		scope->config = value;
	else if (text_equals(name, MARK_SHARD))
		artifact_name_parse_shard(value, &scope->shard, &scope->shards);
	else if (text_equals(name, MARK_PLAN))
		scope->plan = value;
	else if (text_equals(name, MARK_RUNNER))
		scope->runner = value;
	else if (text_equals(name, MARK_RAN_AT))
		scope->ran_at = value;
	else if (text_equals(name, MARK_TEST_RUNNER))
		scope->test_runner = value;
	else if (text_equals(name, MARK_TEST_FOLDER))
		scope->test_folder = value;
	else if (text_equals(name, MARK_TEST_TARGET))
		scope->test_target = value;
	else if (text_equals(name, MARK_BATCH))
		take_batch(scope, value);
	else if (text_equals(name, MARK_RUN_ID))
		number_parse_int(value, &scope->origin.run_id);
	else if (text_equals(name, MARK_ATTEMPT))
		number_parse_int(value, &scope->origin.attempt);
	else if (text_equals(name, MARK_FOLDER))
		scope->folder = value;
	else if (text_equals(name, MARK_SHARD_FOLDER))
		scope->shard_folder = value;
	else if (text_equals(name, MARK_SHARD_SET))
		scope->shard_set = value;
	else if (text_equals(name, MARK_SHA))
		scope->origin.sha = value;
	else if (text_equals(name, MARK_SUPERSEDED))
		scope->origin.superseded = text_equals(value, "true");
	else if (text_equals(name, MARK_PAST))
		scope->origin.past = text_equals(value, "true");
	else
		return false;
	scope->marked = true;
	return true;
}
