#include "render/totals.h"

void totals_add(struct totals *totals, const struct report_record *report)
{
	const char *name = text_or(report->config, "(default)");
	int64_t micros = number_to_micros(MAX(report->seconds.value, 0));
	bool added;
	size_t entry = table_add(&totals->names, name, strlen(name), &added);
	struct config_total *config;
	struct shard_total *shard;

	if (added)
		VECTOR_PUSH(totals->configs)->name = table_key(&totals->names, entry);
	config = &totals->configs.items[entry];
	config->passed = number_sum(config->passed, MAX(report->passed, 0));
	config->failed = number_sum(config->failed, MAX(report->failed, 0));
	config->skipped = number_sum(config->skipped, MAX(report->skipped, 0));
	config->micros = number_sum(config->micros, micros);
	config->damaged |= !report->complete;
	totals->sharded |= report->shard > 0;
	shard = shard_list_add(&config->shards, report->shard, report->shards);
	if (shard) {
		shard->micros = number_sum(shard->micros, micros);
		shard->failed = number_sum(shard->failed, MAX(report->failed, 0));
	}
}

static int by_trouble(const void *left, const void *right)
{
	const struct config_total *a = left, *b = right;
	int order = COMPARE(b->failed > 0, a->failed > 0);

	return order ? order : strcmp(a->name, b->name);
}

void totals_finish(struct totals *totals)
{
	VECTOR_SORT(totals->configs, by_trouble);
}

void totals_release(struct totals *totals)
{
	for (size_t i = 0; i < totals->configs.count; i++)
		free(totals->configs.items[i].shards.items);
	free(totals->configs.items);
	table_release(&totals->names);
}

bool totals_worth_showing(const struct totals *totals)
{
	return totals->configs.count > 1 ||
	       (totals->configs.count == 1 && totals->configs.items[0].shards.count > 1);
}

bool totals_are_all_in(const struct totals *totals, struct texts configs)
{
	if (configs.count != totals->configs.count)
		return false;
	for (size_t i = 0; i < configs.count; i++)
		if (!table_has(&totals->names, configs.items[i]))
			return false;
	return true;
}

double config_mean_shard_micros(const struct config_total *config)
{
	double sum = 0;

	for (size_t i = 0; i < config->shards.count; i++)
		sum += (double)config->shards.items[i].micros;
	return sum / (double)config->shards.count;
}

const struct shard_total *config_slowest_shard(const struct config_total *config)
{
	const struct shard_total *slowest = config->shards.items;

	if (config->shards.count < 2)
		return NULL;
	for (size_t i = 1; i < config->shards.count; i++)
		if (config->shards.items[i].micros > slowest->micros)
			slowest = &config->shards.items[i];
	return slowest->micros ? slowest : NULL;
}
