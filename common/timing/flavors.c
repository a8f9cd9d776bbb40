#include "timing/flavors.h"

#define RESULTS_PREFIX "test-results-"

static struct flavor *flavor_at(const struct flavors *flavors, size_t entry)
{
	return *(struct flavor **)table_value(&flavors->by_name, entry);
}

void flavors_release(struct flavors *flavors)
{
	for (size_t i = 0; i < flavors->by_name.count; i++)
		free(flavor_at(flavors, i)->shards.items);
	table_release(&flavors->by_name);
	arena_release(&flavors->memory);
	buf_release(&flavors->latest_config);
}

static const char *flavor_name(const char *config)
{
	const char *name = text_or(config, FLAVOR_UNKNOWN);

	for (const char *at = name; (at = strstr(at, RESULTS_PREFIX)); at++)
		if ((at == config || at[-1] == '/') && at[strlen(RESULTS_PREFIX)])
			name = at + strlen(RESULTS_PREFIX);
	return name;
}

static struct flavor *flavor_of(struct flavors *flavors, const char *config)
{
	const char *name;
	struct flavor **slot;

	if (flavors->latest && !text_compare(config, buf_text(&flavors->latest_config)))
		return flavors->latest;
	name = flavor_name(config);
	flavors->by_name.value_bytes = sizeof(struct flavor *);
	slot = table_put(&flavors->by_name, name);
	if (!*slot) {
		*slot = arena_alloc(&flavors->memory, sizeof(**slot));
		(*slot)->index = flavors->by_name.count - 1;
		(*slot)->name = table_key(&flavors->by_name, (*slot)->index);
	}
	if (config && (!(*slot)->config || strcmp(config, (*slot)->config) < 0))
		(*slot)->config = arena_strdup(&flavors->memory, config);
	buf_set(&flavors->latest_config, config);
	flavors->latest = *slot;
	return *slot;
}

const struct flavor *flavors_add_case(struct flavors *flavors, const struct case_record *execution)
{
	struct flavor *flavor = flavor_of(flavors, execution->config);

	flavor->cases++;
	flavor->unskipped += execution->status != CASE_SKIPPED;
	flavor->micros = number_sum(flavor->micros, number_to_micros(execution->seconds.value));
	/* A module that would not load hides its tests. */
	flavor->damaged |= execution->synthetic && case_status_is_bad(execution->status);
	return flavor;
}

/* merge-junit --partial raises no problem for missing shards, so they are counted here. */
void flavors_add_report(struct flavors *flavors, const struct report_record *report)
{
	struct flavor *flavor = flavor_of(flavors, report->config);

	flavor->damaged |= !report->complete;
	if (report->shard >= 1 && report->shard <= report->shards)
		shard_list_add(&flavor->shards, report->shard, report->shards);
}

void flavors_add_problem(struct flavors *flavors, const struct problem_record *problem)
{
	flavors->job_failed |= text_equals(problem->kind, "job-failed");
	if (problem->level != LEVEL_ERROR && !problem->lowered)
		return;
	if (problem->config)
		flavor_of(flavors, problem->config)->damaged = true;
	else
		flavors->all_damaged = true;
}

const struct flavor *flavors_find(const struct flavors *flavors, const char *name, size_t len)
{
	size_t entry = table_find(&flavors->by_name, name, len);

	return entry == TABLE_ABSENT ? NULL : flavor_at(flavors, entry);
}

const struct flavor **flavors_sorted(const struct flavors *flavors)
{
	const struct flavor **list = xcalloc(flavors->by_name.count + 1, sizeof(struct flavor *));
	size_t *order = table_sorted(&flavors->by_name);

	for (size_t i = 0; i < flavors->by_name.count; i++)
		list[i] = flavor_at(flavors, order[i]);
	free(order);
	return list;
}

bool flavor_is_complete(const struct flavors *flavors, const struct flavor *flavor)
{
	if (flavors->all_damaged || flavor->damaged)
		return false;
	/* A failed job may have left no report, and only a count of shards can rule that out. */
	return flavor->shards.count ? (int64_t)flavor->shards.count == flavor->shards.expected
				    : !flavors->job_failed;
}

bool flavors_are_complete(const struct flavors *flavors)
{
	for (size_t i = 0; i < flavors->by_name.count; i++)
		if (!flavor_is_complete(flavors, flavor_at(flavors, i)))
			return false;
	return !flavors->all_damaged && !flavors->job_failed;
}
