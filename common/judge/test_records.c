#include "judge/test_records.h"

#include "base/pool.h"
#include "stream/encode.h"

#define TESTS_PER_TASK 512
/* Most records fit, which spares the copies of a buffer that grows. */
#define USUAL_RECORD_BYTES 768
#define TASKS_AHEAD_PER_THREAD 2
/* Tests with long names would otherwise make a task hold many megabytes. */
#define MAX_TASK_BYTES ((size_t)1024 * 1024)
/* Sorted tests are scattered in memory, so each is fetched this many turns before its own. */
#define LOOKAHEAD_TESTS 8

/* A test that is left to write_other(), and the bytes of lines that come before it. */
struct gap {
	size_t at, offset;
};

struct task {
	size_t first, end;
	struct buf lines;
	VECTOR(struct gap) gaps;
};

void test_scratch_release(struct test_scratch *scratch)
{
	buf_release(&scratch->id);
	where_lists_release(&scratch->lists);
}

struct test_record test_records_describe(const struct tally *tally, size_t test,
					 struct test_scratch *scratch)
{
	const struct tally_test *counted = &tally->tests.items[test];
	struct test_name name = test_index_name(tally->index, test);
	struct test_record record = {
		.id = test_index_id(tally->index, test, &scratch->id),
		.name = name.name,
		.classname = name.classname,
		.file = counted->file,
		.line = counted->line,
		.verdict = counted->passed ? VERDICT_PASSED : VERDICT_SKIPPED,
		.passed = counted->passed,
		.failed = counted->failed,
		.skipped = counted->skipped,
		.seconds = { counted->timed, number_from_micros(counted->micros) },
		.mean_seconds = tally_mean_seconds(tally, test),
		.synthetic = counted->synthetic,
	};

	where_run_describe(&tally->where, test, tally->executions, counted->trail, &scratch->lists,
			   &record);
	return record;
}

static bool is_sound(const struct test_writing *writing, size_t test)
{
	return !writing->tally->tests.items[test].failed &&
	       !(writing->past && flake_stats_is_troubled(writing->past, test));
}

static void encode_tests(void *item, struct pool_turn turn, void *context)
{
	const struct test_writing *writing = context;
	const struct tally *tally = writing->tally;
	bool is_text = stage_is_text(writing->stage);
	struct test_scratch scratch = { 0 };
	struct task *task = item;

	(void)turn;
	buf_reserve(&task->lines, is_text ? 0 : (task->end - task->first) * USUAL_RECORD_BYTES);
	for (size_t at = task->first; at < task->end; at++) {
		size_t test = writing->order[at];
		size_t soon = writing->order[MIN(at + LOOKAHEAD_TESTS, task->end - 1)];
		struct test_record record;

		__builtin_prefetch(&tally->tests.items[soon]);
		test_index_prefetch(tally->index, soon);
		if (!tally_executions(tally, test))
			continue;
		if (is_text || !is_sound(writing, test) || task->lines.len > MAX_TASK_BYTES) {
			*VECTOR_PUSH(task->gaps) = (struct gap){ at, task->lines.len };
			continue;
		}
		record = test_records_describe(tally, test, &scratch);
		if (writing->past)
			flake_stats_describe(writing->past, test, &record);
		record_encode(&task->lines, &test_type, &record);
	}
	test_scratch_release(&scratch);
}

static void write_task(void *item, void *context)
{
	const struct test_writing *writing = context;
	struct task *task = item;
	const char *lines = buf_text(&task->lines);
	size_t written = 0;

	for (size_t i = 0; i < task->gaps.count; i++) {
		const struct gap *gap = &task->gaps.items[i];

		stage_emit_encoded(writing->stage, lines + written, gap->offset - written);
		written = gap->offset;
		writing->write_other(writing->order, gap->at, writing->context);
	}
	stage_emit_encoded(writing->stage, lines + written, task->lines.len - written);
	buf_release(&task->lines);
	free(task->gaps.items);
	free(task);
}

void test_records_write(const struct test_writing *writing)
{
	size_t count = writing->tally->tests.count;
	size_t threads = count > TESTS_PER_TASK ? pool_default_threads() : 1;
	struct pool *pool =
		pool_new(threads, TASKS_AHEAD_PER_THREAD * threads,
			 (struct pool_work){ encode_tests, write_task, (void *)writing });

	for (size_t first = 0; first < count; first += TESTS_PER_TASK) {
		struct task *task = xcalloc(1, sizeof(*task));

		task->first = first;
		task->end = MIN(first + TESTS_PER_TASK, count);
		pool_submit(pool, task);
	}
	pool_free(pool);
}
