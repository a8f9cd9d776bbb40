#include "remote/download_queue.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/diag.h"
#include "base/env.h"
#include "base/pool.h"

#define PROGRESS_EVERY_MS 100
/* How far the downloads may run ahead of one that is slow. */
#define WINDOW_TASKS 4096

struct queue {
	const struct download_queue_options *options;
	struct stage *stage;
	struct downloader downloader;
	size_t total;
	atomic_size_t done;
	atomic_int_fast64_t bytes, shown_ms;
};

struct task {
	const struct item *item;
	struct download download;
	struct error err;
	int rc;
};

static void show_progress(size_t more_bytes, void *context)
{
	struct queue *queue = context;
	int_fast64_t now_ms = clock_monotonic_ms(), shown_ms = queue->shown_ms;
	struct buf line = BUF_INIT;

	queue->bytes += (int64_t)more_bytes;
	if (now_ms - shown_ms < PROGRESS_EVERY_MS ||
	    !atomic_compare_exchange_strong(&queue->shown_ms, &shown_ms, now_ms))
		return;
	buf_printf(&line, "fetched %zu of %zu artifacts, ", (size_t)queue->done, queue->total);
	number_add_bytes(&line, queue->bytes);
	diag_progress(line.data);
	buf_release(&line);
}

static void run_task(void *data, struct pool_turn turn, void *context)
{
	struct queue *queue = context;
	struct task *task = data;
	const struct item *item = task->item;

	(void)turn;
	if (!queue->options->list_only) {
		task->rc = download_item(&queue->downloader, item, &task->download, &task->err);
		queue->done++;
		show_progress(0, queue);
	} else if (item_is_lost(item)) {
		task->rc = download_refuse_expired(&task->download, &task->err);
	} else {
		task->download.store = item->expired ? STORE_S3 : item->store;
	}
}

static void write_record(const struct queue *queue, const struct task *task)
{
	const struct download *download = &task->download;
	const struct item *copy =
		download->store == task->item->store ? task->item : task->item->twin;
	struct artifact_record record = {
		.name = copy->name,
		.path = download->path,
		.source = copy->store == STORE_GITHUB ? "github" : "s3",
		.bytes = download->path ? known_int(download->bytes) : copy->bytes,
		.sha256 = download->path ? download->sha256.text : copy->sha256,
		.origin = task->item->origin,
	};

	record.origin.artifact = copy->origin.artifact;
	stage_emit(queue->stage, &artifact_type, &record);
	queue->options->watch(&record, queue->options->context);
}

static void raise_problem(const struct queue *queue, const struct task *task)
{
	const struct item *item = task->item;
	struct problem_record problem = { .kind = task->download.kind, .origin = item->origin };

	if (item->store == STORE_S3)
		stage_problemf(queue->stage, &problem, "cannot fetch " S3_SCHEME "%s/%s: %s",
			       s3_bucket(queue->downloader.s3), item->key, task->err.message);
	else
		stage_problemf(queue->stage, &problem,
			       "cannot fetch artifact '%s' of run %" PRId64 ": %s", item->name,
			       item->origin.run_id, task->err.message);
}

static void commit_task(void *data, void *context)
{
	const struct queue *queue = context;
	struct task *task = data;

	if (task->rc < 0)
		raise_problem(queue, task);
	else
		write_record(queue, task);
	stage_flush(queue->stage);
	free(task->download.path);
	free(task);
}

static void run_tasks(struct queue *queue, const struct artifact_list *lists, size_t count)
{
	size_t threads = queue->options->list_only ? 1 : (size_t)queue->options->jobs;
	struct pool *pool =
		pool_new(threads, WINDOW_TASKS, (struct pool_work){ run_task, commit_task, queue });

	for (const struct artifact_list *list = lists; list < lists + count; list++) {
		for (size_t i = 0; i < list->items.count; i++) {
			struct task *task = xcalloc(1, sizeof(*task));

			task->item = &list->items.items[i];
			pool_submit(pool, task);
		}
	}
	pool_free(pool);
	diag_progress(NULL);
}

void download_queue_run(struct github *github, struct s3 *s3, const struct artifact_list *lists,
			size_t count, const struct download_queue_options *options,
			struct stage *stage)
{
	struct queue queue = { .options = options, .stage = stage };
	struct error err;
	char *dir = NULL;

	for (size_t i = 0; i < count; i++)
		queue.total += lists[i].items.count;
	if (!queue.total)
		return;
	if (!options->list_only && !(dir = env_make_work_dir(options->dir, &err))) {
		stage_error(stage, "write-failed", options->dir, "%s; choose another --dir",
			    err.message);
		return;
	}
	queue.downloader = (struct downloader){ github, s3, dir, show_progress, &queue };
	stage_flush(stage);
	run_tasks(&queue, lists, count);
	free(dir);
}
