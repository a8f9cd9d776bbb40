#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"

/* musl's default of 128 KiB is too little for the recursive parsers in the libraries. */
#define STACK_BYTES ((size_t)2 * 1024 * 1024)

#define MAX_DEFAULT_THREADS 4

struct slot {
	void *task;
	bool done;
};

/* Tasks are numbered; committed <= started <= submitted, and task n lives in slot n % window. */
struct pool {
	struct pool_work work;
	pthread_mutex_t lock;
	pthread_cond_t task_waits;
	pthread_cond_t task_committed;
	uint64_t committed, started, submitted;
	bool committing, closing;
	struct slot *slots;
	size_t window;
	size_t idle_threads, thread_count, most_threads;
	pthread_t threads[POOL_MAX_THREADS];
};

/* Whoever finishes a task commits all that are ready, unless another thread is at it. */
static void commit_ready(struct pool *pool)
{
	if (pool->committing)
		return;
	pool->committing = true;
	for (struct slot *slot; (slot = &pool->slots[pool->committed % pool->window])->done;) {
		pthread_mutex_unlock(&pool->lock);
		pool->work.commit(slot->task, pool->work.context);
		pthread_mutex_lock(&pool->lock);
		slot->done = false;
		pool->committed++;
		pthread_cond_broadcast(&pool->task_committed);
	}
	pool->committing = false;
}

static void run_next(struct pool *pool)
{
	struct pool_turn turn = { pool, pool->started++ };
	struct slot *slot = &pool->slots[turn.serial % pool->window];

	pthread_mutex_unlock(&pool->lock);
	pool->work.run(slot->task, turn, pool->work.context);
	pthread_mutex_lock(&pool->lock);
	slot->done = true;
	commit_ready(pool);
}

static void *serve(void *context)
{
	struct pool *pool = context;

	pthread_mutex_lock(&pool->lock);
	while (!pool->closing) {
		if (pool->started < pool->submitted) {
			run_next(pool);
			continue;
		}
		pool->idle_threads++;
		pthread_cond_wait(&pool->task_waits, &pool->lock);
		pool->idle_threads--;
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

static void start_thread(struct pool *pool)
{
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	if (pthread_create(&pool->threads[pool->thread_count], &attributes, serve, pool) == 0)
		pool->thread_count++;
	else
		pool->most_threads = pool->thread_count;
	pthread_attr_destroy(&attributes);
}

struct pool *pool_new(size_t threads, size_t window, struct pool_work work)
{
	struct pool *pool = xcalloc(1, sizeof(*pool));

	pool->work = work;
	pool->most_threads = threads > 1 ? MIN(threads, POOL_MAX_THREADS) : 0;
	pool->window = MAX(window, 1);
	pool->slots = xcalloc(pool->window, sizeof(*pool->slots));
	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->task_waits, NULL);
	pthread_cond_init(&pool->task_committed, NULL);
	return pool;
}

static void await_committed(struct pool *pool, uint64_t count)
{
	while (pool->committed < count)
		pthread_cond_wait(&pool->task_committed, &pool->lock);
}

void pool_submit(struct pool *pool, void *task)
{
	pthread_mutex_lock(&pool->lock);
	if (pool->submitted >= pool->window)
		await_committed(pool, pool->submitted - pool->window + 1);
	pool->slots[pool->submitted++ % pool->window].task = task;
	/* Threads start as work arrives, so a small input does not pay for many. */
	if (pool->submitted - pool->started > pool->idle_threads &&
	    pool->thread_count < pool->most_threads)
		start_thread(pool);
	if (pool->thread_count)
		pthread_cond_signal(&pool->task_waits);
	else
		run_next(pool);
	pthread_mutex_unlock(&pool->lock);
}

void pool_await_turn(struct pool_turn turn)
{
	pthread_mutex_lock(&turn.pool->lock);
	await_committed(turn.pool, turn.serial);
	pthread_mutex_unlock(&turn.pool->lock);
}

void pool_drain(struct pool *pool)
{
	pool_await_turn((struct pool_turn){ pool, pool->submitted });
}

void pool_free(struct pool *pool)
{
	if (!pool)
		return;
	pthread_mutex_lock(&pool->lock);
	await_committed(pool, pool->submitted);
	pool->closing = true;
	pthread_cond_broadcast(&pool->task_waits);
	pthread_mutex_unlock(&pool->lock);
	for (size_t i = 0; i < pool->thread_count; i++)
		pthread_join(pool->threads[i], NULL);
	pthread_mutex_destroy(&pool->lock);
	pthread_cond_destroy(&pool->task_waits);
	pthread_cond_destroy(&pool->task_committed);
	free(pool->slots);
	free(pool);
}

size_t pool_processors(void)
{
	long online;

#ifdef CPU_COUNT
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0)
		return (size_t)CPU_COUNT(&allowed);
#endif
	online = sysconf(_SC_NPROCESSORS_ONLN);
	return online > 0 ? (size_t)online : 1;
}

size_t pool_default_threads(void)
{
	size_t processors = pool_processors();

	return MIN(processors, MAX_DEFAULT_THREADS);
}
