#include "shards/shard_sets.h"

#include <inttypes.h>

#include "base/table.h"
#include "shards/artifact_names.h"
#include "shards/bazel.h"
#include "shards/shard_list.h"

#define MAX_MISSING_SHOWN 100

/*
 * One configuration of the run being judged or of one past run, the shards of one name in that, or
 * those of them that lie in one folder.
 */
struct shard_set {
	const char *config;
	const char *name, *folder; /* NULL in the wider sets. */
	const struct origin *origin;
	size_t whole;			    /* The entry of the next wider set. */
	bool is_split;			    /* The sets in it are checked in its place. */
	bool current;			    /* It has a report that is not superseded. */
	struct shard_list shards;	    /* Of those. */
	int64_t fewest;			    /* The least N that they give. */
	int64_t superseded_most;	    /* The greatest N that the others give. */
	const char *first_plan, *last_plan; /* In strcmp() order; "" is no plan. */
};

struct shard_sets {
	struct table sets;
	struct arena memory;
};

struct shard_sets *shard_sets_new(void)
{
	struct shard_sets *sets = xcalloc(1, sizeof(*sets));

	sets->sets = (struct table)TABLE_INIT(struct shard_set);
	return sets;
}

static struct shard_set *set_at(const struct shard_sets *sets, size_t entry)
{
	return table_value(&sets->sets, entry);
}

void shard_sets_free(struct shard_sets *sets)
{
	if (!sets)
		return;
	for (size_t i = 0; i < sets->sets.count; i++)
		free(set_at(sets, i)->shards.items);
	table_release(&sets->sets);
	arena_release(&sets->memory);
	free(sets);
}

static size_t find_set(struct shard_sets *sets, const struct report_record *report,
		       const char *name, const char *folder)
{
	struct origin run = report->origin;
	char *key = xasprintf("%" PRId64 " %s%s%s%s%s", run.past ? run.run_id : -1,
			      text_or(report->config, ""), name ? "\n" : "", text_or(name, ""),
			      folder ? "\n" : "", text_or(folder, ""));
	bool added;
	size_t entry = table_add(&sets->sets, key, strlen(key), &added);
	struct shard_set *set = set_at(sets, entry);

	if (added) {
		run.artifact = NULL;
		run.attempt = 0;
		run.superseded = false;
		set->config = arena_strdup(&sets->memory, text_or(report->config, NULL));
		set->name = arena_strdup(&sets->memory, name);
		set->folder = arena_strdup(&sets->memory, folder);
		set->origin = record_copy(&origin_type, &run, &sets->memory);
	}
	free(key);
	return entry;
}

/* Tells whether the shard is new to the set. */
static bool add_to_set(struct shard_sets *sets, size_t entry, const struct report_record *report)
{
	struct shard_set *set = set_at(sets, entry);
	const char *plan = text_or(report->plan, "");
	size_t before = set->shards.count;
	int64_t shards = MIN(report->shards, ARTIFACT_NAME_MAX_SHARDS);

	if (report->origin.superseded) {
		set->superseded_most = MAX(set->superseded_most, shards);
		return false;
	}
	set->current = true;
	if (shards <= 0)
		return false;
	shard_list_add(&set->shards, report->shard, shards);
	set->fewest = set->fewest ? MIN(set->fewest, shards) : shards;
	if (!set->first_plan || strcmp(plan, set->first_plan) < 0)
		set->first_plan = arena_strdup(&sets->memory, plan);
	if (!set->last_plan || strcmp(plan, set->last_plan) > 0)
		set->last_plan = arena_strdup(&sets->memory, plan);
	return set->shards.count > before;
}

void shard_sets_add(struct shard_sets *sets, const struct report_record *report)
{
	const char *name = text_or(report->shard_set, "");
	size_t config = find_set(sets, report, NULL, NULL), named, part;
	bool is_new;

	if (report->shards <= 0 || report->origin.superseded) {
		add_to_set(sets, config, report);
		return;
	}
	named = find_set(sets, report, name, NULL);
	part = find_set(sets, report, name, text_or(report->shard_folder, ""));
	set_at(sets, config)->is_split = true;
	set_at(sets, named)->whole = config;
	set_at(sets, part)->whole = named;
	is_new = add_to_set(sets, named, report);
	if ((add_to_set(sets, part, report) && !is_new) || bazel_is_shard(report))
		set_at(sets, named)->is_split = true;
}

static void check_missing(const struct shard_set *set, const char *name, struct stage *stage,
			  const char *evidence)
{
	struct problem_record problem = { .kind = "missing-shard",
					  .config = set->config,
					  .origin = *set->origin };
	int64_t shards = set->shards.expected ? set->shards.expected : set->superseded_most;
	int64_t missing = 0;
	size_t next = 0;

	for (problem.shard = 1; problem.shard <= shards; problem.shard++) {
		if (next < set->shards.count && set->shards.items[next].index == problem.shard) {
			next++;
			continue;
		}
		if (++missing > MAX_MISSING_SHOWN) {
			stage_problemf(stage, &problem,
				       "%s: more shards of %" PRId64 " left no %s, from %" PRId64
				       " on",
				       name, shards, evidence, problem.shard);
			return;
		}
		stage_problemf(
			stage, &problem,
			"%s: shard %" PRId64 " of %" PRId64
			" left no %s; see whether its job died before the upload, and run it again",
			name, problem.shard, shards, evidence);
	}
}

static void check_agreement(const struct shard_set *set, const char *name, struct stage *stage,
			    const char *evidence)
{
	struct problem_record problem = { .config = set->config, .origin = *set->origin };

	if (!set->current && !set->superseded_most) {
		problem.kind = "missing-config";
		stage_problemf(stage, &problem,
			       "%s: it was run again, and the newest attempt left no %s", name,
			       evidence);
	}
	if (set->fewest != set->shards.expected) {
		problem.kind = "shard-count-mismatch";
		stage_problemf(stage, &problem,
			       "%s: some shards are of %" PRId64 " and some of %" PRId64
			       "; remove stale files, or give each set a name of its own",
			       name, set->fewest, set->shards.expected);
	}
	if (text_compare(set->first_plan, set->last_plan) != 0) {
		problem.kind = "mixed-plans";
		stage_problemf(
			stage, &problem,
			"%s: its shards followed different plans (%s and %s), so tests may be "
			"lost; make the plan once and hand it to every shard",
			name, text_or(set->first_plan, "none"), set->last_plan);
	}
}

void shard_sets_check(const struct shard_sets *sets, struct stage *stage, const char *evidence)
{
	size_t *order = table_sorted(&sets->sets);

	for (size_t i = 0; i < sets->sets.count; i++) {
		const struct shard_set *set = set_at(sets, order[i]);
		const char *folder = text_or(set->folder, ""), *own = text_or(set->name, "");
		char *name;

		if (set->is_split || (set->name && !set_at(sets, set->whole)->is_split))
			continue;
		/* A marked folder that lies above the shard is in both. */
		if (text_contains(folder, own))
			own = "";
		name = xasprintf("%s%s%s%s%s", text_or(set->config, "the run"),
				 *folder || *own ? ", in " : "", folder, *folder && *own ? "/" : "",
				 own);
		check_agreement(set, name, stage, evidence);
		check_missing(set, name, stage, evidence);
		free(name);
	}
	free(order);
}
