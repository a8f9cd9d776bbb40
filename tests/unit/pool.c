#include "base/pool.h"

#include <stdatomic.h>

#include "base/clock.h"
#include "unit.h"

#define TASKS 200
#define WINDOW 6

struct log {
	int tasks[TASKS];
	atomic_int committed, mistakes;
};

static void run(void *task, struct pool_turn turn, void *context)
{
	struct log *log = context;
	int number = *(int *)task;

	log->mistakes += number >= log->committed + WINDOW;
	clock_sleep_ms(number % 7 == 0);
	if (number % 5 == 0) {
		pool_await_turn(turn);
		log->mistakes += number != log->committed;
	}
}

static void commit(void *task, void *context)
{
	struct log *log = context;

	log->mistakes += *(int *)task != log->committed++;
}

TEST(tasks_are_committed_in_order_and_within_the_window)
{
	for (size_t threads = 1; threads <= 16; threads *= 4) {
		struct log log = { 0 };
		struct pool *pool =
			pool_new(threads, WINDOW, (struct pool_work){ run, commit, &log });

		for (int i = 0; i < TASKS; i++) {
			log.tasks[i] = i;
			pool_submit(pool, &log.tasks[i]);
			if (i == TASKS / 2) {
				pool_drain(pool);
				assert_int_equal(log.committed, i + 1);
			}
		}
		pool_free(pool);
		assert_int_equal(log.committed, TASKS);
		assert_int_equal(log.mistakes, 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tasks_are_committed_in_order_and_within_the_window),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
