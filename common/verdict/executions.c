#include "verdict/executions.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/table.h"

struct step {
	struct sighting sighting;
	uint32_t before;
	uint32_t newest_next; /* Of the steps that follow this one. */
	uint32_t older_sibling;
};

struct executions {
	VECTOR(struct step) steps;
	struct table texts;
	struct table batches; /* From struct batch to its lasting copy. */
	struct table jobs;    /* From a batch without its token to its job_micros. */
	struct arena memory;
	const struct batch *last;
	struct buf last_file;
	uint32_t last_source;
};

struct executions *executions_new(void)
{
	struct executions *executions = xcalloc(1, sizeof(*executions));

	executions->batches = (struct table)TABLE_INIT(struct batch *);
	executions->jobs = (struct table)TABLE_INIT(int64_t *);
	(void)VECTOR_PUSH(executions->steps);
	return executions;
}

void executions_free(struct executions *executions)
{
	if (!executions)
		return;
	free(executions->steps.items);
	table_release(&executions->texts);
	table_release(&executions->batches);
	table_release(&executions->jobs);
	arena_release(&executions->memory);
	buf_release(&executions->last_file);
	free(executions);
}

void batch_add_config(struct buf *out, const struct case_record *execution)
{
	const char *config = text_or(execution->config, "");
	const char *project = text_or(execution->project, "");

	buf_printf(out, "%s%s%s", config, *config && *project ? "/" : "", project);
}

static inline bool is_text_of(const char *text, const char *kept)
{
	return text ? !strcmp(text, kept) : !*kept;
}

static bool is_of_batch(const struct case_record *execution, const struct batch *batch)
{
	return execution->run_id == batch->run_id && MAX(execution->attempt, 1) == batch->attempt &&
	       execution->shard == batch->shard && execution->past == batch->past &&
	       execution->superseded == batch->superseded &&
	       is_text_of(execution->batch, batch->token) &&
	       is_text_of(execution->config, batch->report_config) &&
	       is_text_of(execution->folder, batch->folder) &&
	       (execution->project ? !strcmp(execution->project, batch_project(batch))
				   : batch->config == batch->report_config) &&
	       is_text_of(execution->sha, batch->sha);
}

/* The zeroed thing of the given size that table keeps for key. */
static void *find_or_make(struct executions *executions, struct table *table,
			  const struct batch *key, size_t size)
{
	void **thing = table_put_bytes(table, key, sizeof(*key));

	if (!*thing)
		*thing = arena_alloc(&executions->memory, size);
	return *thing;
}

static const struct batch *find_batch(struct executions *executions,
				      const struct case_record *execution)
{
	struct batch key, *batch;

	/* The padding is part of the key. */
	memset(&key, 0, sizeof(key));
	key.sha = table_intern(&executions->texts, text_or(execution->sha, ""));
	key.report_config = key.config =
		table_intern(&executions->texts, text_or(execution->config, ""));
	key.run_id = execution->run_id;
	key.attempt = MAX(execution->attempt, 1);
	key.shard = execution->shard;
	key.past = execution->past;
	key.job_micros = find_or_make(executions, &executions->jobs, &key, sizeof(int64_t));
	if (text_or(execution->project, NULL)) {
		struct buf config = BUF_INIT;

		batch_add_config(&config, execution);
		key.config = table_intern(&executions->texts, config.data);
		buf_release(&config);
	}
	key.folder = table_intern(&executions->texts, text_or(execution->folder, ""));
	key.superseded = execution->superseded;
	key.token = table_intern(&executions->texts, text_or(execution->batch, ""));
	batch = find_or_make(executions, &executions->batches, &key, sizeof(key));
	if (!batch->token) {
		*batch = key;
		batch->number = executions->batches.count - 1;
	}
	return batch;
}

static bool is_same_place(const struct sighting *a, const struct sighting *b)
{
	return a->batch == b->batch && a->source == b->source;
}

/* A path outside the checkout may differ from try to try, as a sandbox's does, but for its name. */
static uint32_t source_of(struct executions *executions, const struct case_record *execution)
{
	const char *file = execution->inferred ? execution->reported_file : execution->file;

	if (!file || execution->past)
		return 0;
	if (!text_equals(file, executions->last_file.data)) {
		buf_set(&executions->last_file, file);
		file = path_is_absolute(file) ? path_base(file) : file;
		executions->last_source = (uint32_t)hash_stable(0, file, strlen(file)) | 1;
	}
	return executions->last_source;
}

static uint32_t step_after(struct executions *executions, uint32_t trail, struct sighting sighting)
{
	const struct step *steps = executions->steps.items;
	uint32_t newest = steps[trail].newest_next;
	uint32_t added = (uint32_t)executions->steps.count;

	/* A batch's cases come together, so only the newest steps are worth a look. */
	for (uint32_t at = newest; at && is_same_place(&steps[at].sighting, &sighting);
	     at = steps[at].older_sibling)
		if (steps[at].sighting.seen == sighting.seen)
			return at;
	if (added == UINT32_MAX)
		out_of_memory();
	*VECTOR_PUSH(executions->steps) = (struct step){ sighting, trail, 0, newest };
	executions->steps.items[trail].newest_next = added;
	return added;
}

uint32_t executions_extend(struct executions *executions, uint32_t trail,
			   const struct case_record *execution)
{
	const struct sighting *head = &executions->steps.items[trail].sighting;
	unsigned seen = SEEN(execution->status);
	uint32_t source = source_of(executions, execution);

	if (!executions->last || !is_of_batch(execution, executions->last))
		executions->last = find_batch(executions, execution);
	if (execution->retried && case_status_is_bad(execution->status))
		seen <<= SEEN_RETRIED_SHIFT;
	if (execution->new_flake && (seen & SEEN_FINAL_BAD))
		seen |= SEEN_NEW_FLAKE;
	if (head->batch == executions->last && head->source == source) {
		if ((head->seen & seen) == seen)
			return trail;
		seen |= head->seen;
	}
	return step_after(executions, trail, (struct sighting){ executions->last, seen, source });
}

const struct batch *executions_last_batch(const struct executions *executions)
{
	return executions->last;
}

size_t executions_batch_count(const struct executions *executions)
{
	return executions->batches.count;
}

const struct batch *executions_batch(const struct executions *executions, size_t number)
{
	return *(void **)table_value(&executions->batches, number);
}

struct sighting executions_step_back(const struct executions *executions, uint32_t *trail)
{
	const struct step *step = &executions->steps.items[*trail];

	*trail = step->before;
	return step->sighting;
}

size_t executions_count(const struct executions *executions)
{
	return executions->steps.count;
}

static int compare_sightings(const void *left, const void *right)
{
	const struct sighting *one = left, *other = right;
	const struct batch *a = one->batch, *b = other->batch;

	if (a->past != b->past)
		return COMPARE(a->past, b->past);
	if (a->sha != b->sha)
		return strcmp(a->sha, b->sha);
	if (a->config != b->config)
		return strcmp(a->config, b->config);
	if (a->run_id != b->run_id)
		return COMPARE(a->run_id, b->run_id);
	if (a->attempt != b->attempt)
		return COMPARE(b->attempt, a->attempt);
	if (a->folder != b->folder)
		return strcmp(a->folder, b->folder);
	if (one->source != other->source)
		return COMPARE(one->source, other->source);
	if (a->token != b->token)
		return strcmp(a->token, b->token);
	if (a->shard != b->shard)
		return COMPARE(a->shard, b->shard);
	return COMPARE(a->superseded, b->superseded);
}

/* Where a test has but one source file, a report that names none means that one. */
static void forget_lone_source(struct sightings *sightings)
{
	uint32_t known = 0;

	for (size_t i = 0; i < sightings->count; i++) {
		if (known && sightings->items[i].source && sightings->items[i].source != known)
			return;
		known = MAX(known, sightings->items[i].source);
	}
	for (size_t i = 0; i < sightings->count; i++)
		sightings->items[i].source = 0;
}

void executions_list(const struct executions *executions, uint32_t trail, struct sightings *out)
{
	size_t kept = 0;

	out->count = 0;
	while (trail)
		*VECTOR_PUSH(*out) = executions_step_back(executions, &trail);
	forget_lone_source(out);
	VECTOR_SORT(*out, compare_sightings);
	for (size_t i = 0; i < out->count; i++) {
		if (kept && is_same_place(&out->items[kept - 1], &out->items[i]))
			out->items[kept - 1].seen |= out->items[i].seen;
		else
			out->items[kept++] = out->items[i];
	}
	out->count = kept;
}
