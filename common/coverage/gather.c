#include "coverage/gather.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/table.h"
#include "coverage/export_meta.h"
#include "coverage/format.h"
#include "coverage/formats/unread.h"
#include "coverage/formats/write.h"
#include "coverage/run_coverage_py.h"
#include "shards/artifact_names.h"
#include "shards/report_folder.h"
#include "shards/shard_sets.h"

#define FILES_AHEAD_PER_JOB 4

/* One file that is coverage, or should have been. */
struct task {
	const struct file_record *file;
	const char *name, *shown_path;
	const struct cov_format *format;
	struct source *source;
	struct cov_sets sets;
	const struct cov_unread *unread; /* Its format, if that is one that is not read. */
	char *first_source;		 /* That such a file names, or NULL. */
	bool is_export;
	bool is_spare; /* An export's LCOV or Cobertura, whose JSON says all that it does. */
	int64_t delivered;
	const char *trouble; /* The kind of its problem, or NULL. */
	char *cause;
};

struct cov_gather {
	struct stage *stage;
	const struct cov_gather_options *options;
	struct cov_sets whole;
	struct cov_configs configs;
	struct pool *pool;
	VECTOR(struct task *) tasks, unread;
	VECTOR(struct cov_shard) shards;
	VECTOR(const struct file_record *) notes; /* Of the exports among the input. */
	struct cov_export_meta meta;
	struct arena memory;
};

static bool is_raw_data(const struct task *task)
{
	return task->format && task->format->is_raw_data;
}

static bool awaits_python(const struct cov_gather *gather, const struct task *task)
{
	return gather->options->python && is_raw_data(task);
}

static void read_task(void *item, struct pool_turn turn, void *context)
{
	const struct cov_gather *gather = context;
	struct task *task = item;
	const struct cov_paths *paths = cov_set_paths(gather->whole.set);
	struct buf path = BUF_INIT, name = BUF_INIT, job = BUF_INIT;
	/* The paths of an export start from the checkout, wherever it lies. */
	char *home = task->is_export ? NULL : cov_paths_home(paths, task->file);
	struct cov_reading reading = {
		.set = awaits_python(gather, task) ? task->sets.traced : task->sets.set,
		.source = task->source,
		.path = task->file->path,
		.home = home,
		.report.is_export = task->is_export,
	};
	struct error err;
	int rc;

	(void)turn;
	artifact_name_add_path(&path, task->file);
	path_from_checkout(&name, buf_text(&path), cov_paths_checkout(paths));
	cov_report_add_job(&job, buf_text(&name));
	reading.report.name = buf_text(&name);
	reading.report.job = buf_text(&job);
	rc = task->source ? cov_format_read(task->format, &reading, &err)
			  : cov_format_read_path(&reading, &err);
	if (rc < 0) {
		task->trouble = text_or(reading.problem_kind, "damaged-coverage");
		task->cause = xstrdup(err.message);
	}
	task->delivered = reading.delivered;
	source_free(task->source);
	buf_release(&name);
	buf_release(&job);
	buf_release(&path);
	free(home);
}

/* The merge ignores order, and problems wait for the end. */
static void commit_nothing(void *item, void *context)
{
	(void)item, (void)context;
}

struct cov_gather *cov_gather_new(struct stage *stage, const struct cov_paths *paths,
				  const struct cov_gather_options *options)
{
	struct cov_gather *gather = xcalloc(1, sizeof(*gather));
	size_t jobs = (size_t)options->jobs;

	gather->stage = stage;
	gather->options = options;
	gather->whole.set = cov_set_new(paths);
	gather->whole.traced = cov_set_new(paths);
	gather->pool = pool_new(jobs, FILES_AHEAD_PER_JOB * jobs,
				(struct pool_work){ read_task, commit_nothing, gather });
	for (size_t i = 0; i < options->gaps.count; i++)
		table_insert(&gather->meta.gaps, options->gaps.items[i]);
	if (options->partial)
		table_insert(&gather->meta.lacks, COV_PARTIAL);
	stage_watch(stage, cov_export_meta_watch, &gather->meta);
	return gather;
}

void cov_gather_free(struct cov_gather *gather)
{
	if (!gather)
		return;
	pool_free(gather->pool);
	for (size_t i = 0; i < gather->tasks.count; i++)
		free(gather->tasks.items[i]->cause);
	for (size_t i = 0; i < gather->unread.count; i++)
		free(gather->unread.items[i]->first_source);
	cov_set_free(gather->whole.set);
	cov_set_free(gather->whole.traced);
	cov_configs_release(&gather->configs);
	free(gather->unread.items);
	free(gather->tasks.items);
	free(gather->shards.items);
	free(gather->notes.items);
	cov_export_meta_release(&gather->meta);
	arena_release(&gather->memory);
	free(gather);
}

static bool lies_in(const char *path, const char *folder)
{
	char *namesake = xasprintf("%s/%s", folder, path_base(path));
	bool same = fs_is_same(path, namesake);

	free(namesake);
	return same;
}

static bool is_replaced(const struct cov_gather *gather, const struct file_record *file)
{
	return !file->named && gather->options->out && lies_in(file->path, gather->options->out);
}

static struct task *add_task(struct cov_gather *gather, const struct file_record *file,
			     const struct sniffed *sniffed)
{
	struct task *task = arena_alloc(&gather->memory, sizeof(*task));
	struct buf name = BUF_INIT;

	artifact_name_add_display(&name, file);
	*task = (struct task){
		.file = record_copy(&file_type, file, &gather->memory),
		.name = arena_strdup(&gather->memory, buf_text(&name)),
		.format = sniffed->has_coverage ? cov_format_detect(&sniffed->head) : NULL,
		.is_export = sniffed->head.text && cov_is_export(sniffed->head.text),
		.trouble = sniffed->trouble,
		.cause = sniffed->trouble ? xstrdup(sniffed->cause.message) : NULL,
	};
	task->sets = gather->options->by_config && task->format
			     ? cov_configs_sets_for(&gather->configs, file, gather->whole)
			     : gather->whole;
	buf_release(&name);
	return *VECTOR_PUSH(gather->tasks) = task;
}

/* Tells whether the file is coverage that is not to be read. */
static bool pass_over(struct cov_gather *gather, const struct file_record *file,
		      const struct sniffed *sniffed)
{
	const char *name = path_base(text_or(file->member, file->path));
	bool is_read = !sniffed->readable || sniffed->has_coverage;
	const struct cov_unread *unread = is_read ? NULL : cov_unread_detect(&sniffed->head);

	if (unread) {
		struct task *task = add_task(gather, file, &(struct sniffed){ 0 });

		task->unread = unread;
		task->first_source = cov_unread_first_source(unread, &sniffed->head);
		*VECTOR_PUSH(gather->unread) = gather->tasks.items[--gather->tasks.count];
	}
	return unread || (!file->named && text_starts_with(name, "coverage.") &&
			  text_ends_with(name, COV_KEPT_SUFFIX));
}

static bool is_export_note(const struct file_head *head)
{
	return text_starts_with(head->text, COV_META_OPENING) ||
	       (head->text && !head->len && text_equals(path_base(head->name), COV_META_NAME));
}

/* A wildcard names the last two along with the coverage that they lie beside. */
bool cov_goes_with_coverage(const struct file_head *head)
{
	return cov_unread_detect(head) || is_export_note(head) ||
	       cov_format_is_neighbor(head->name);
}

enum stage_use cov_gather_take(struct input *input, void *context)
{
	const struct file_record *file = input->file;
	struct sniffed *sniffed = &input->sniffed;
	struct cov_gather *gather = context;
	bool is_note = is_export_note(&sniffed->head);
	struct task *task;
	struct error err;

	/* An earlier run measured other code. An earlier attempt measured this, and counts. */
	if (file->origin.past || pass_over(gather, file, sniffed) ||
	    (!sniffed->readable && !sniffed->trouble))
		return STAGE_PASS;
	if (is_note && !is_replaced(gather, file)) {
		/* A note that cannot be saved is reported as unreadable. */
		(void)input_save(input, &err);
		*VECTOR_PUSH(gather->notes) = record_copy(&file_type, file, &gather->memory);
	}
	if (sniffed->readable && !sniffed->has_coverage)
		return STAGE_PASS;
	if (sniffed->readable && cov_is_export(sniffed->head.text) && is_replaced(gather, file))
		return STAGE_CONSUME;
	task = add_task(gather, file, sniffed);
	task->is_spare = task->is_export && task->format && !task->format->exports_all;
	/* These are read by name. */
	if ((task->is_spare || is_raw_data(task)) && input_save(input, &err) < 0) {
		task->is_spare = false;
		task->trouble = "write-failed";
		task->cause = xstrdup(err.message);
	} else if (task->format && !task->is_spare) {
		task->source = sniffed->source;
		sniffed->source = NULL;
		pool_submit(gather->pool, task);
	}
	task->shown_path = arena_strdup(&gather->memory, input_shown_path(input));
	/* What could not be opened may be a report, whose loss a later tool must see too. */
	return text_equals(sniffed->trouble, "unreadable-input") ? STAGE_PASS : STAGE_CONSUME;
}

/* The length of a path less its suffix. */
static size_t stem_len(const char *path)
{
	const char *dot = strrchr(path_base(path), '.');

	return dot ? (size_t)(dot - path) : strlen(path);
}

/* To read one export in several formats would multiply its hits and blur its branches. */
static void read_spares_without_json(struct cov_gather *gather)
{
	struct table stems = { 0 };

	for (size_t i = 0; i < gather->tasks.count; i++) {
		const struct task *task = gather->tasks.items[i];

		if (task->is_export && task->delivered && !task->trouble)
			table_add(&stems, task->file->path, stem_len(task->file->path), NULL);
	}
	for (size_t i = 0; i < gather->tasks.count; i++) {
		struct task *task = gather->tasks.items[i];
		const char *path = task->file->path;

		if (task->is_spare && table_find(&stems, path, stem_len(path)) == TABLE_ABSENT) {
			task->is_spare = false;
			pool_submit(gather->pool, task);
		}
	}
	pool_drain(gather->pool);
	table_release(&stems);
}

static void add_shard(struct cov_gather *gather, const struct file_record *file,
		      const struct placement *placement, struct shard_sets *sets)
{
	struct report_record report = {
		.member = file->member,
		.archive_folder = artifact_name_archive_folder(file, &gather->memory),
		.config = buf_text_or_null(&placement->config),
		.shard = placement->shard,
		.shards = placement->shards,
		.origin = file->origin,
	};

	report_folder_find_set(&report, false, &gather->memory);
	shard_sets_add(sets, &report);
}

static void account_for(struct cov_gather *gather, const struct task *task, struct shard_sets *sets)
{
	const struct file_record *file = task->file;
	struct problem_record problem = { .kind = task->trouble, .origin = file->origin };
	struct placement placement = { 0 };

	artifact_name_place(&placement, file);
	problem.path = task->shown_path;
	problem.config = buf_text_or_null(&placement.config);
	problem.shard = placement.shard;
	if (task->trouble) {
		stage_problemf(gather->stage, &problem, "%s: %s", task->name, task->cause);
	} else if (!task->delivered && (placement.shards || !task->format->may_be_empty)) {
		problem.kind = "empty-coverage";
		stage_problemf(
			gather->stage, &problem,
			"%s: it lists no source file; check what the run was told to measure",
			task->name);
	}
	add_shard(gather, file, &placement, sets);
	*VECTOR_PUSH(gather->shards) =
		(struct cov_shard){ task->name, file->path,
				    task->delivered ? task->format->name : NULL, task->trouble };
	buf_release(&placement.config);
}

/* Tells whether the data files stand in for the analysis. */
static bool run_python(struct cov_gather *gather, struct cov_sets sets)
{
	const char *python = gather->options->python;
	VECTOR(const char *) sound = { 0 };
	struct error err;
	int rc = 0;

	for (size_t i = 0; i < gather->tasks.count; i++) {
		const struct task *task = gather->tasks.items[i];

		if (task->sets.set == sets.set && awaits_python(gather, task) && task->delivered &&
		    !task->trouble)
			*VECTOR_PUSH(sound) = task->file->path;
	}
	if (sound.count)
		rc = cov_run_coverage_py(python, (struct texts){ sound.items, sound.count },
					 sets.set, &err);
	if (rc < 0) {
		stage_error(gather->stage, "analysis-failed", NULL,
			    "--python %s could not have coverage.py analyse the data: %s", python,
			    err.message);
		cov_set_absorb(sets.set, sets.traced);
	} else if (rc) {
		stage_error(gather->stage, "analysis-failed", NULL,
			    "files that coverage.py cannot analyse are left out; run where the "
			    "sources are, or give --map: %s",
			    err.message);
	}
	free(sound.items);
	return rc < 0;
}

static void analyse(struct cov_gather *gather)
{
	bool failed = false;

	run_python(gather, gather->whole);
	for (size_t i = 0; i < gather->configs.all.count; i++)
		failed |= run_python(gather, gather->configs.all.items[i].sets);
	if (failed)
		cov_set_absorb(gather->whole.set, gather->whole.traced);
}

/* One problem for each format, as raw data comes in thousands of files. */
static void raise_unread(struct cov_gather *gather, const struct cov_result *result)
{
	const struct cov_paths *paths = cov_set_paths(gather->whole.set);
	struct table raised = { 0 };

	for (size_t i = 0; i < gather->unread.count; i++) {
		const struct task *task = gather->unread.items[i];
		struct problem_record problem = { .kind = "unread-coverage",
						  .path = task->name,
						  .origin = task->file->origin };

		if (cov_unread_is_loss(task->unread, task->first_source, result, paths) &&
		    cov_paths_selects(paths, task->name, COV_INCLUDED) &&
		    !task->file->origin.superseded && table_insert(&raised, task->unread->title))
			stage_problemf(gather->stage, &problem,
				       "%s is %s, which is not read; %s, or --exclude this file",
				       task->name, task->unread->title, task->unread->remedy);
	}
	table_release(&raised);
}

static void raise_ambiguous(const struct cov_gather *gather, struct texts paths)
{
	if (paths.count)
		stage_error(
			gather->stage, "ambiguous-path", paths.items[0],
			"%s could be any of several files, so its lines are credited to none (%zu "
			"such path%s in all); run in the checkout, keep each report in its "
			"package's folder or name its artifact after the package, or give --map",
			paths.items[0], paths.count, text_plural((long long)paths.count));
}

static void raise_shared(const struct cov_gather *gather, struct texts paths)
{
	if (paths.count)
		stage_warn(
			gather->stage, "shared-path", paths.items[0],
			"%s is merged as one file, though its reports list different lines and no "
			"checkout has it (%zu such path%s in all); if they are of different "
			"packages, "
			"run in the checkout and name each artifact after its package",
			paths.items[0], paths.count, text_plural((long long)paths.count));
}

static const char *check_commits(const struct cov_gather *gather)
{
	const char *first = NULL, *last = NULL;

	for (size_t i = 0; i < gather->tasks.count; i++) {
		const char *sha = gather->tasks.items[i]->file->origin.sha;

		first = sha && (!first || strcmp(sha, first) < 0) ? sha : first;
		last = text_compare(sha, last) > 0 ? sha : last;
	}
	if (text_compare(first, last) != 0)
		stage_error(gather->stage, "mixed-commits", NULL,
			    "the coverage is of several commits (%s and %s), whose lines need not "
			    "match; merge one run at a time",
			    first, last);
	return first;
}

static int compare_shards(const void *left, const void *right)
{
	const struct cov_shard *a = left, *b = right;
	int order = strcmp(a->name, b->name);

	return order ? order : text_compare(a->format, b->format);
}

/* The first `kept` keys stay where they are, and the rest are put in order. */
static struct texts list_keys(const struct table *table, size_t kept, struct arena *memory)
{
	const char **keys = arena_alloc(memory, table->count * sizeof(*keys));
	size_t *order = table_sorted(table), count = 0;

	for (; count < kept; count++)
		keys[count] = table_key(table, count);
	for (size_t i = 0; i < table->count; i++)
		if (order[i] >= kept)
			keys[count++] = table_key(table, order[i]);
	free(order);
	return (struct texts){ keys, count };
}

/* An export that is only passed on stands for the configurations in its note. Tells if one is. */
static bool note_configs(struct cov_gather *gather)
{
	struct buf name = BUF_INIT;
	bool relayed = false;

	for (size_t i = 0; i < gather->tasks.count; i++) {
		const struct task *task = gather->tasks.items[i];

		buf_clear(&name);
		if (task->is_export && gather->notes.count == 1 &&
		    (!task->file->origin.artifact || gather->shards.count == 1))
			relayed = true;
		else if (task->delivered)
			cov_config_add_name(&name, task->file);
		if (name.len)
			table_insert(&gather->meta.configs, name.data);
	}
	buf_release(&name);
	return relayed;
}

static void settle_meta(struct cov_gather *gather, struct cov_gathered *gathered)
{
	struct cov_export_meta *meta = &gather->meta;
	bool stands_alone = gather->shards.count == 1 && !gather->options->partial;
	size_t own_gaps = meta->gaps.count;
	bool relayed = note_configs(gather);

	for (size_t i = 0; i < gather->notes.count; i++)
		cov_export_meta_inherit(meta, gather->notes.items[i], stands_alone, relayed,
					gather->stage);
	stage_watch(gather->stage, NULL, NULL);
	gathered->meta = meta;
	gathered->gaps = list_keys(&meta->gaps, own_gaps, &gather->memory);
}

struct cov_gathered cov_gather_finish(struct cov_gather *gather)
{
	struct shard_sets *sets = shard_sets_new();
	struct cov_gathered gathered = { 0 };

	pool_drain(gather->pool);
	read_spares_without_json(gather);
	for (size_t i = 0; i < gather->tasks.count; i++)
		if (!gather->tasks.items[i]->is_spare)
			account_for(gather, gather->tasks.items[i], sets);
	if (!gather->options->partial)
		shard_sets_check(sets, gather->stage, "coverage");
	shard_sets_free(sets);
	gathered.sha = check_commits(gather);
	analyse(gather);
	gathered.result = cov_set_finish(gather->whole.set);
	cov_configs_finish(&gather->configs);
	gathered.configs = gather->configs.all.items;
	gathered.config_count = gather->configs.all.count;
	raise_ambiguous(gather, gathered.result.ambiguous);
	raise_shared(gather, gathered.result.shared);
	raise_unread(gather, &gathered.result);
	settle_meta(gather, &gathered);
	VECTOR_SORT(gather->shards, compare_shards);
	gathered.shards = gather->shards.items;
	gathered.shard_count = gather->shards.count;
	return gathered;
}
