#include "shards/expected_reports.h"

#include <inttypes.h>

#include "base/glob.h"
#include "base/table.h"
#include "shards/bazel.h"
#include "shards/shard_list.h"
#include "shards/shard_sets.h"

#define MAX_CONFIGS_NAMED 8

/* What one configuration has in the run being judged. */
struct attendance {
	struct shard_list shards;
	int64_t unsharded_reports;
	bool has_tests;
};

struct expected_reports {
	struct shard_sets *sets;
	struct table configs;
	struct table last_tries; /* From the name of one to whether it arrived. */
	int64_t reports;
	bool any;
};

struct expected_reports *expected_reports_new(void)
{
	struct expected_reports *expected = xcalloc(1, sizeof(*expected));

	expected->sets = shard_sets_new();
	expected->configs = (struct table)TABLE_INIT(struct attendance);
	expected->last_tries = (struct table)TABLE_INIT(bool);
	return expected;
}

void expected_reports_free(struct expected_reports *expected)
{
	if (!expected)
		return;
	shard_sets_free(expected->sets);
	for (size_t i = 0; i < expected->configs.count; i++)
		free(((struct attendance *)table_value(&expected->configs, i))->shards.items);
	table_release(&expected->configs);
	table_release(&expected->last_tries);
	free(expected);
}

static void note_last_try(struct expected_reports *expected, const struct report_record *report)
{
	struct buf name = BUF_INIT;

	if (bazel_add_target(&name, report))
		*(bool *)table_put(&expected->last_tries, name.data) |= !bazel_is_try(report);
	buf_release(&name);
}

void expected_reports_add(struct expected_reports *expected, const struct report_record *report)
{
	const char *config = text_or(report->config, "");
	struct attendance *attendance;

	expected->any = true;
	/* Crash evidence does not stand in for the report that its job should have left. */
	if (text_equals(report->format, TEST_FOLDERS_FORMAT) || report->copy)
		return;
	if (!bazel_is_try(report))
		shard_sets_add(expected->sets, report);
	if (report->origin.superseded || report->origin.past)
		return;
	note_last_try(expected, report);
	if (bazel_is_try(report))
		return;
	expected->reports++;
	attendance = table_put(&expected->configs, config);
	attendance->has_tests |= report->cases || !report->complete;
	attendance->unsharded_reports += !shard_list_add(&attendance->shards, report->shard, 0);
}

/* The count, or 0 if text is not a demand. */
static int64_t demanded_count(const char *text)
{
	const char *equals = strrchr(text, '=');
	int64_t count;

	return equals && equals > text && number_parse_int(equals + 1, &count) ? MAX(count, 0) : 0;
}

bool report_demand_is_valid(const char *text)
{
	return demanded_count(text) > 0;
}

static int64_t count_matches(const struct expected_reports *expected, const char *glob)
{
	int64_t count = 0;

	for (size_t i = 0; i < expected->configs.count; i++) {
		const struct attendance *attendance = table_value(&expected->configs, i);
		const char *config = table_key(&expected->configs, i);

		if (!glob_match(glob, config))
			continue;
		/* Under a wildcard, one configuration's many files must not make up for another's
		 * none. */
		if (attendance->shards.count)
			count += (int64_t)attendance->shards.count;
		else
			count += text_equals(glob, config) ? attendance->unsharded_reports : 1;
	}
	return count;
}

static void add_config_names(struct buf *out, const struct table *configs)
{
	size_t *order = table_sorted(configs);

	for (size_t i = 0; i < MIN(configs->count, MAX_CONFIGS_NAMED); i++)
		buf_printf(out, "%s'%s'", i ? ", " : "", table_key(configs, order[i]));
	if (configs->count > MAX_CONFIGS_NAMED)
		buf_printf(out, " and %zu more", configs->count - MAX_CONFIGS_NAMED);
	free(order);
}

static void check_demand(const struct expected_reports *expected, const char *demand,
			 struct stage *stage)
{
	char *glob = xstrndup(demand, (size_t)(strrchr(demand, '=') - demand));
	int64_t found = count_matches(expected, glob);
	struct buf names = BUF_INIT;

	if (found < demanded_count(demand)) {
		add_config_names(&names, &expected->configs);
		stage_problemf(stage,
			       &(struct problem_record){ .kind = "missing-config", .config = glob },
			       "%s: %" PRId64 " of %" PRId64
			       " expected shards reported; the configurations that arrived are: %s",
			       glob, found, demanded_count(demand), text_or(names.data, "none"));
	}
	buf_release(&names);
	free(glob);
}

/* A run whose only configuration has no test is flaky-tally's to judge. */
static void check_for_tests(const struct table *configs, struct stage *stage)
{
	struct problem_record problem = { .level = LEVEL_WARNING, .kind = "empty-config" };
	struct table empty = { 0 };
	struct buf names = BUF_INIT;

	for (size_t i = 0; configs->count > 1 && i < configs->count; i++)
		if (!((const struct attendance *)table_value(configs, i))->has_tests)
			table_insert(&empty, table_key(configs, i));
	add_config_names(&names, &empty);
	problem.config = empty.count == 1 ? text_or(table_key(&empty, 0), NULL) : NULL;
	if (empty.count)
		stage_problemf(
			stage, &problem,
			"no test ran in the configuration%s %s; see whether the runner failed "
			"to load or select them",
			text_plural((long long)empty.count), names.data);
	buf_release(&names);
	table_release(&empty);
}

void expected_reports_check(const struct expected_reports *expected,
			    const struct report_demands *demands, struct stage *stage)
{
	if (!demands->partial) {
		shard_sets_check(expected->sets, stage, "test report");
		check_for_tests(&expected->configs, stage);
	}
	for (size_t i = 0; i < demands->configs.count; i++)
		check_demand(expected, demands->configs.items[i], stage);
	for (size_t i = 0; i < expected->last_tries.count; i++)
		if (!*(bool *)table_value(&expected->last_tries, i))
			stage_error(stage, "missing-reports", NULL,
				    "%s is missing, though the failed tries before it are there",
				    table_key(&expected->last_tries, i));
	if (expected->reports < demands->reports)
		stage_error(stage, "missing-reports", NULL,
			    "%" PRId64 " of %" PRId64
			    " expected reports arrived; see which job left none",
			    expected->reports, demands->reports);
	if (!expected->any && !stage_errors(stage))
		stage_warn(stage, "no-reports", NULL,
			   "no test report was found; check the paths and the artifacts' names");
}
