/*
 * Runs tasks side by side and commits them one at a time in the order of their submission, so
 * that output does not depend on the number of threads.
 */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include <stddef.h>
#include <stdint.h>

#define POOL_MAX_THREADS 64

struct pool;

/* A running task's place in the order. */
struct pool_turn {
	struct pool *pool;
	uint64_t serial;
};

struct pool_work {
	/* Called on any thread, beside other runs and commits. */
	void (*run)(void *task, struct pool_turn turn, void *context);
	/* Called on any thread, alone among commits and in order. The pool then forgets the task.
	 */
	void (*commit)(void *task, void *context);
	void *context;
};

/*
 * At most window tasks are submitted and not yet committed, which bounds memory. With one thread,
 * or where none can be started, tasks are run and committed inside pool_submit().
 */
struct pool *pool_new(size_t threads, size_t window, struct pool_work work);

/* Waits for room in the window. Only the thread that made the pool submits. */
void pool_submit(struct pool *pool, void *task);

/*
 * For a run that has too much to hold: waits until all earlier tasks are committed. From then on
 * it may do whatever a commit may.
 */
void pool_await_turn(struct pool_turn turn);

/* Waits until every task is committed. */
void pool_drain(struct pool *pool);

/* Drains first. */
void pool_free(struct pool *pool);

/* The processors that this process may run on. */
size_t pool_processors(void);

/* One thread for each of those, but no more than the next stage of a pipe can keep up with. */
size_t pool_default_threads(void);

#endif
