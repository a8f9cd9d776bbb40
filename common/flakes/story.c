#include "flakes/story.h"

#include <unistd.h>

#include "base/clock.h"

static bool counts(struct stories *stories, struct run *run)
{
	return run_is_trusted(run) && !run_list_is_outage(&stories->run_list, run);
}

static void add_story(struct stories *stories, const struct story_options *options, size_t number,
		      bool troubled, struct buf *id)
{
	uint32_t test = test_numbers_test(&stories->run_list.numbers, number);

	if (test == TEST_NUMBERS_NONE ||
	    !options->wants(test_index_id(stories->index, test, id), troubled, options->context))
		return;
	*VECTOR_PUSH(stories->list) = (struct story){
		.id = arena_strdup(&stories->memory, buf_text(id)),
		.name = test_index_name(stories->index, test),
		.number = (uint32_t)number,
		.parts = arena_alloc(&stories->memory, stories->runs.count + 1),
		.failed_a_job =
			arena_alloc(&stories->memory, (stories->runs.count + 1) * sizeof(bool)),
	};
}

static int compare_ids(const void *left, const void *right)
{
	return strcmp(((const struct story *)left)->id, ((const struct story *)right)->id);
}

static void choose(struct stories *stories, const struct story_options *options)
{
	struct run_list *run_list = &stories->run_list;
	struct test_counts base_failures = { 0 };
	struct test_set flaky = { 0 };
	struct buf id = BUF_INIT;

	for (size_t i = 0; i < run_list->runs.count; i++) {
		struct run *run = run_list->runs.items[i];

		run_list_visit(run_list, run);
		if (counts(stories, run)) {
			struct run_outcome outcome = run_outcome(run);
			bool is_base = run_is_of_branch(run, options->base_branch);

			*VECTOR_PUSH(stories->runs) = (struct story_run){ run, is_base };
			test_set_add_all(&flaky, &outcome.flaky);
			if (is_base)
				test_counts_add(&base_failures, &outcome.failed);
			run_outcome_release(&outcome);
		}
	}
	for (size_t number = 0; number < run_list->numbers.tests.count; number++)
		add_story(stories, options, number,
			  test_set_has(&flaky, number) ||
				  test_counts_get(&base_failures, number) >= STORY_SUSPECT_BREAKS,
			  &id);
	VECTOR_SORT(stories->list, compare_ids);
	for (size_t i = 0; i < stories->list.count; i++)
		table_add(&stories->places, &stories->list.items[i].number, sizeof(uint32_t), NULL);
	test_counts_release(&base_failures);
	test_set_release(&flaky);
	buf_release(&id);
}

static struct story_error *error_like(struct story *story, const struct symptom *symptom)
{
	struct signature_token token = signature_token(symptom, story->name.name);
	struct story_error *error;

	for (size_t i = 0; i < story->errors.count; i++)
		if (text_equals(story->errors.items[i].token.text, token.text))
			return &story->errors.items[i];
	error = VECTOR_PUSH(story->errors);
	*error = (struct story_error){ .line = symptom->line, .token = token };
	return error;
}

#define ADD_ONCE(list, text)                                                            \
	do {                                                                            \
		if (!texts_contain((struct texts){ (list).items, (list).count }, text)) \
			*VECTOR_PUSH(list) = (text);                                    \
	} while (0)

static void take_mishap(struct stories *stories, struct story *story, size_t at,
			struct run_round *round, const struct mishap *mishap)
{
	const struct run *run = stories->runs.items[at].run;
	const char *config = arena_strdup(&stories->memory, round->config);
	struct symptom_range range;

	run_list_need_symptoms(&stories->run_list, round);
	range = run_round_symptoms(round, story->number);
	if (mishap->flags & MISHAP_FAILED)
		story->failed_a_job[at] = true;
	if (mishap->flags & MISHAP_FLAKY) {
		story->lost_micros = number_sum(story->lost_micros, mishap->micros);
		ADD_ONCE(story->flaky_configs, config);
	}
	for (const struct symptom *symptom = range.first; symptom < range.end; symptom++) {
		struct story_error *error;

		if (!symptom->status)
			continue;
		error = error_like(story, symptom);
		error->runs += error->last != run;
		error->last = run;
		if (mishap->flags & MISHAP_FLAKY) {
			error->flaky_runs += error->last_flaky != run;
			error->last_flaky = run;
			if (stories->runs.items[at].is_base)
				ADD_ONCE(error->base_flaky_configs, config);
		}
		ADD_ONCE(error->configs, config);
	}
}

static enum part part_in(const struct run *run, const struct run_outcome *outcome, size_t number)
{
	if (test_set_has(&outcome->failed, number))
		return PART_FAILED;
	if (test_set_has(&outcome->flaky, number))
		return PART_FLAKY;
	if (test_set_has(&run->ran, number))
		return PART_PASSED;
	return test_set_has(&run->listed, number) ? PART_SKIPPED : PART_ABSENT;
}

static void take_run(struct stories *stories, size_t at)
{
	const struct run *run = stories->runs.items[at].run;
	struct run_outcome outcome = run_outcome(run);

	for (size_t i = 0; i < stories->list.count; i++) {
		struct story *story = &stories->list.items[i];
		enum part part = part_in(run, &outcome, story->number);

		story->parts[at] = (unsigned char)part;
		story->is_test |= test_set_has(&run->listed, story->number);
		story->runs += part >= PART_PASSED;
		story->failed_runs += part == PART_FAILED;
		if (part != PART_FLAKY)
			continue;
		story->first_flake = run;
		if (!story->flaky_runs++)
			story->last_flake = run;
		if (!story->last_base_flake && stories->runs.items[at].is_base)
			story->last_base_flake = run;
	}
	for (size_t r = 0; r < run->rounds.count; r++) {
		struct run_round *round = run->rounds.items[r];

		for (size_t m = 0; m < round->mishaps.count; m++) {
			const struct mishap *mishap = &round->mishaps.items[m];
			size_t place =
				table_find(&stories->places, &mishap->test, sizeof(mishap->test));

			if (place != TABLE_ABSENT)
				take_mishap(stories, &stories->list.items[place], at, round,
					    mishap);
		}
	}
	run_outcome_release(&outcome);
}

static int compare_errors(const void *left, const void *right)
{
	const struct story_error *a = left, *b = right;

	if (a->flaky_runs != b->flaky_runs)
		return COMPARE(b->flaky_runs, a->flaky_runs);
	if (a->runs != b->runs)
		return COMPARE(b->runs, a->runs);
	return strcmp(a->token.text, b->token.text);
}

/* Runs are never left: that would forget the flakes which only other runs of a commit show. */
int stories_read(struct stories *stories, const struct story_options *options, struct error *err)
{
	*stories = (struct stories){ .index = test_index_new() };
	if (access(options->path, F_OK) < 0)
		return error_errno(err, "%s", options->path);
	run_list_open(&stories->run_list, &(struct run_list_options){ .path = options->path },
		      stories->index);
	choose(stories, options);
	for (size_t at = 0; at < stories->runs.count; at++)
		take_run(stories, at);
	for (size_t i = 0; i < stories->list.count; i++) {
		struct story *story = &stories->list.items[i];

		VECTOR_SORT(story->errors, compare_errors);
		VECTOR_SORT(story->flaky_configs, text_compare_indirect);
		for (size_t e = 0; e < story->errors.count; e++) {
			VECTOR_SORT(story->errors.items[e].configs, text_compare_indirect);
			VECTOR_SORT(story->errors.items[e].base_flaky_configs,
				    text_compare_indirect);
		}
	}
	return run_list_check(&stories->run_list, err);
}

void stories_release(struct stories *stories)
{
	for (size_t i = 0; i < stories->list.count; i++) {
		struct story *story = &stories->list.items[i];

		for (size_t e = 0; e < story->errors.count; e++) {
			free(story->errors.items[e].configs.items);
			free(story->errors.items[e].base_flaky_configs.items);
		}
		free(story->errors.items);
		free(story->flaky_configs.items);
	}
	free(stories->list.items);
	free(stories->runs.items);
	table_release(&stories->places);
	run_list_release(&stories->run_list);
	test_index_free(stories->index);
	arena_release(&stories->memory);
}

const struct story *stories_find(const struct stories *stories, const char *id)
{
	if (!stories->list.count)
		return NULL;
	return bsearch(&(struct story){ .id = id }, stories->list.items, stories->list.count,
		       sizeof(struct story), compare_ids);
}

struct streak story_streak(const struct stories *stories, const struct story *story)
{
	int64_t green = 0;

	for (size_t at = 0; at < stories->runs.count && story->parts[at] < PART_FLAKY; at++)
		green += story->parts[at] == PART_PASSED;
	return (struct streak){ green, story->runs - green,
				story->flaky_runs + story->failed_runs };
}

static bool ran_where_it_flakes(const struct run *run, const struct story *story)
{
	struct texts configs = story_flaky_configs(story);

	for (size_t i = 0; i < run->rounds.count; i++)
		if (texts_contain(configs, run->rounds.items[i]->config))
			return true;
	return !configs.count;
}

/*
 * The release rule, with failures in the place of green runs. A flake that a retry took care of is
 * as good as a pass, and a pass in other configurations alone says nothing.
 */
bool story_is_broken(const struct stories *stories, const struct story *story)
{
	struct streak failures = { 0 };

	for (size_t at = 0; at < stories->runs.count; at++) {
		enum part part = story->parts[at];

		if (!stories->runs.items[at].is_base || part < PART_PASSED)
			continue;
		if (part == PART_PASSED && !ran_where_it_flakes(stories->runs.items[at].run, story))
			continue;
		if (part == PART_FAILED && !failures.earlier_runs) {
			failures.green_runs++;
			continue;
		}
		failures.earlier_runs++;
		failures.earlier_bad_runs += part != PART_FAILED && !story->failed_a_job[at];
	}
	return failures.green_runs >= STORY_BROKEN_RUNS &&
	       (!failures.earlier_bad_runs || failures.green_runs >= streak_runs_needed(failures));
}

struct story_breaks story_breaks(const struct stories *stories, const struct story *story)
{
	struct story_breaks found = { 0 };
	enum part later = PART_ABSENT;

	for (size_t at = 0; at < stories->runs.count && found.runs < STORY_SUSPECT_RUNS; at++) {
		enum part part = story->parts[at];

		if (!stories->runs.items[at].is_base || part < PART_PASSED)
			continue;
		found.runs++;
		found.breaks += later == PART_FAILED && part != PART_FAILED;
		if (part == PART_FAILED && !found.failed_runs++)
			found.last_failure = stories->runs.items[at].run;
		later = part;
	}
	return found;
}

struct story_onset story_onset(const struct stories *stories, const struct story *story,
			       int64_t since)
{
	struct story_onset onset = { 0 };
	struct streak before = { 0 }, so_far = { 0 };
	size_t first = 0;
	bool on_base = false;

	for (size_t at = 0; at < stories->runs.count; at++) {
		struct story_run run = stories->runs.items[at];

		so_far.earlier_runs += so_far.earlier_runs ? story->parts[at] >= PART_PASSED
							   : story->parts[at] == PART_FLAKY;
		if (story->parts[at] != PART_FLAKY || run.run->started <= since)
			continue;
		so_far.earlier_bad_runs++;
		before = so_far;
		first = at;
		if (run.is_base || !on_base)
			onset.by = run.run;
		on_base |= run.is_base;
	}
	for (size_t at = first + 1; onset.by && !onset.after && at < stories->runs.count; at++) {
		if (!stories->runs.items[at].is_base)
			continue;
		before.green_runs += story->parts[at] == PART_PASSED;
		if (before.green_runs >= streak_runs_needed(before) ||
		    (story->parts[at] == PART_ABSENT && stories->runs.items[at].run->complete))
			onset.after = stories->runs.items[at].run;
	}
	return onset;
}

/* A scope starts with a file or a class, and the checkout is searched for either. */
struct test_record story_test(const struct story *story, struct arena *memory)
{
	const char *scope = story->name.scope, *end = strstr(scope, "::");

	return (struct test_record){
		.id = story->id,
		.name = story->name.name,
		.classname = end ? arena_strndup(memory, scope, (size_t)(end - scope)) : NULL,
	};
}

const char *story_time(const struct run *run, struct arena *memory)
{
	struct buf when = BUF_INIT;
	const char *kept;

	if (run)
		clock_add(&when, run->started);
	kept = arena_strdup(memory, buf_text_or_null(&when));
	buf_release(&when);
	return kept;
}
