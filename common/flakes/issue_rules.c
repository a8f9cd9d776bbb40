#include "flakes/issue_rules.h"

/* An id takes at most this many times its length in a hidden line. */
#define ESCAPED_BYTES 6
#define MAX_COMMAND_BYTES 1000

static struct test_source source_of(const struct issue_rules *rules, const char *id)
{
	const struct test_source *source = table_get(rules->sources, id);

	return source ? *source : (struct test_source){ 0 };
}

static bool has_flaked_in(const struct tracked_test *test, const char *config)
{
	for (size_t i = 0; i < test->error_count; i++)
		if (!test->errors[i].configs.count ||
		    texts_contain(test->errors[i].configs, config))
			return true;
	return !test->error_count;
}

static bool ran_any_config(const struct run *run, const struct tracked_test *test)
{
	for (size_t i = 0; i < run->rounds.count; i++)
		if (has_flaked_in(test, run->rounds.items[i]->config))
			return true;
	return false;
}

/* A run that leaves out a whole configuration removes no test, nor does a young history. */
static bool is_removed(const struct stories *stories, const struct story *story,
		       const struct tracked_test *test)
{
	int64_t absent = 0;

	for (size_t at = 0; at < stories->runs.count; at++) {
		const struct run *run = stories->runs.items[at].run;

		if (!stories->runs.items[at].is_base)
			continue;
		if (story && story->parts[at] != PART_ABSENT)
			return false;
		if (run->complete &&
		    ((story && ran_any_config(run, test)) || ++absent == ISSUE_RULES_ABSENT_RUNS))
			return true;
	}
	return false;
}

/* An error that only other branches have shown may be of their own making. */
static void record_errors(const struct issue_rules *rules, struct tracked_test *test,
			  const struct story *story)
{
	size_t room = ISSUE_MAX_CONFIG_BYTES;

	test->errors = arena_alloc(rules->memory, ISSUE_MAX_SIGNATURES * sizeof(*test->errors));
	test->error_count = 0;
	for (size_t i = 0; i < story->errors.count && test->error_count < ISSUE_MAX_SIGNATURES;
	     i++) {
		const struct story_error *error = &story->errors.items[i];
		struct texts configs = { error->base_flaky_configs.items,
					 error->base_flaky_configs.count };
		size_t bytes = 0;

		if (!configs.count)
			continue;
		for (size_t c = 0; c < configs.count; c++)
			bytes += strlen(configs.items[c]) + sizeof("\"\"");
		if (bytes > room || texts_contain(configs, ""))
			configs.count = 0;
		else
			room -= bytes;
		test->errors[test->error_count++] =
			(struct tracked_error){ error->token.text, configs };
	}
}

/* A history that goes back to the test's last flake, and has no such flake, is another suite's. */
static bool is_foreign(const struct stories *stories, const struct tracked_test *test)
{
	const struct story *story = stories_find(stories, test->id);

	for (size_t i = 0; story && i < story->flaky_configs.count; i++)
		if (has_flaked_in(test, story->flaky_configs.items[i]))
			return false;
	for (size_t at = 0; at < stories->runs.count; at++)
		if (stories->runs.items[at].run->started < test->last_flake)
			return true;
	return false;
}

bool issue_rules_apply(const struct issue_rules *rules, const struct issue_state *state)
{
	for (size_t i = 0; i < state->test_count; i++)
		if (!is_foreign(rules->stories, &state->tests[i]))
			return true;
	return false;
}

/* What the history no longer holds, the issue remembers. */
static void review_test(const struct issue_rules *rules, struct tracked_test *test)
{
	const struct story *story = stories_find(rules->stories, test->id);
	struct streak streak = story ? story_streak(rules->stories, story) : (struct streak){ 0 };

	if (story && story->last_base_flake)
		record_errors(rules, test, story);
	if (story && story->last_flake)
		test->last_flake = story->last_flake->started;
	if (streak.earlier_bad_runs) {
		test->runs = streak.earlier_runs;
		test->bad_runs = streak.earlier_bad_runs;
	}
	if (is_removed(rules->stories, story, test))
		test->status = TRACKED_REMOVED;
	else if (story && story_is_broken(rules->stories, story))
		test->status = TRACKED_BROKEN;
	else if (streak.green_runs >=
		 streak_runs_needed((struct streak){ 0, test->runs, test->bad_runs }))
		test->status = TRACKED_FIXED;
	else
		test->status = TRACKED_FLAKY;
}

bool issue_rules_review(const struct issue_rules *rules, struct issue_state *state)
{
	bool done = true;

	state->file = text_or(source_of(rules, state->tests[0].id).file, state->file);
	for (size_t i = 0; i < state->test_count; i++) {
		struct tracked_test *test = &state->tests[i];
		const char *command = source_of(rules, test->id).reproduce;
		int64_t last_flake = test->last_flake;

		review_test(rules, test);
		if (command && strlen(command) <= MAX_COMMAND_BYTES && (!i || !state->reproduce))
			state->reproduce = command;
		state->closed &= test->last_flake <= last_flake;
		done &= test->status == TRACKED_FIXED || test->status == TRACKED_REMOVED;
	}
	/* Open, though the tool closed it: a person wants it so. */
	done &= !state->closed;
	state->closed |= done;
	return done;
}

static void set_onset(const struct issue_rules *rules, struct issue_state *state,
		      const struct story *story, int64_t since)
{
	struct story_onset onset = story_onset(rules->stories, story, since);

	state->began_by = onset.by ? text_or(onset.by->sha, NULL) : NULL;
	state->began_after = onset.after ? text_or(onset.after->sha, NULL) : NULL;
}

/* Other branches may lack the fix, so their flakes reopen nothing. */
bool issue_rules_revive(const struct issue_rules *rules, struct issue_state *state,
			int64_t closed_at)
{
	for (size_t i = 0; i < state->test_count; i++) {
		const struct story *story = stories_find(rules->stories, state->tests[i].id);

		if (!story || !story->last_base_flake ||
		    story->last_base_flake->started <= MAX(closed_at, state->tests[i].last_flake))
			continue;
		set_onset(rules, state, story, closed_at);
		state->closed = false;
		return !issue_rules_review(rules, state);
	}
	return false;
}

static bool flakes_enough(const struct issue_rules *rules, const struct story *story)
{
	const struct stories *stories = rules->stories;
	int64_t oldest = stories->runs.items[0].run->started - rules->days * RUN_SECONDS_A_DAY;
	int64_t runs = 0;

	for (size_t at = 0; at < stories->runs.count; at++)
		runs += story->parts[at] == PART_FLAKY &&
			stories->runs.items[at].run->started >= oldest;
	return runs >= rules->min_flaky_runs && story->last_base_flake &&
	       story->last_base_flake->started >= oldest;
}

/* A test goes wrong with its subtests, NAME/..., which follow it in the list and tell more. */
static bool flakes_only_with_subtests(const struct stories *stories, const struct story *story)
{
	const struct story *end = stories->list.items + stories->list.count;

	for (size_t at = 0; at < stories->runs.count; at++) {
		bool explained = story->parts[at] != PART_FLAKY;
		const char *rest;

		for (const struct story *sub = story + 1;
		     !explained && sub < end && (rest = text_after(sub->id, story->id)); sub++)
			explained = *rest == '/' && sub->parts[at] == PART_FLAKY;
		if (!explained)
			return false;
	}
	return true;
}

static bool needs_issue(const struct issue_rules *rules, const struct story *story)
{
	struct tracked_test test = { .id = story->id };

	if (!story->is_test || !flakes_enough(rules, story) ||
	    flakes_only_with_subtests(rules->stories, story))
		return false;
	review_test(rules, &test);
	return test.status == TRACKED_FLAKY;
}

struct members {
	const struct story **items;
	size_t count, room;
};

/* Makes as many issues as it takes to hold them. */
static void add_issues(const struct issue_rules *rules, const struct story *const *members,
		       size_t count, const char *shared, struct new_issues *out)
{
	for (size_t first = 0, end; first < count; first = end) {
		struct new_issue *issue = VECTOR_PUSH(*out);
		struct issue_state *state = &issue->state;
		size_t bytes = 0;

		state->tests = arena_alloc(rules->memory,
					   MIN(count, ISSUE_MAX_TESTS) * sizeof(*state->tests));
		for (end = first; end < count && end - first < ISSUE_MAX_TESTS; end++) {
			bytes += ESCAPED_BYTES * strlen(members[end]->id);
			if (end > first && bytes > ISSUE_MAX_NEW_STATE_BYTES)
				break;
			state->tests[state->test_count++].id =
				arena_strdup(rules->memory, members[end]->id);
			issue->flaky_runs += members[end]->flaky_runs;
		}
		issue->shared = shared;
		set_onset(rules, state, members[first], INT64_MIN);
		issue_rules_review(rules, state);
	}
}

/* What tests may have in common: a key, which is NULL if unknown, and the words for it. */
struct trait {
	const char *key, *words;
};

static struct trait cause_of(const struct issue_rules *rules, const struct story *story)
{
	const struct story_error *error = story->errors.items;

	(void)rules;
	if (!story->errors.count || !*error->line)
		return (struct trait){ 0 };
	return (struct trait){ error->token.text, error->line };
}

static struct trait file_of(const struct issue_rules *rules, const struct story *story)
{
	const char *file = text_or(source_of(rules, story->id).file,
				   story_test(story, rules->memory).classname);

	return (struct trait){ file, file };
}

/* Takes out of left those that share an issue. */
static void group_by(const struct issue_rules *rules,
		     struct trait (*trait_of)(const struct issue_rules *, const struct story *),
		     struct members *left, struct new_issues *out)
{
	struct table groups = TABLE_INIT(struct members);

	for (size_t i = 0; i < left->count; i++) {
		struct members *group =
			table_put(&groups, text_or(trait_of(rules, left->items[i]).key, ""));

		*VECTOR_PUSH(*group) = left->items[i];
	}
	left->count = 0;
	for (size_t g = 0; g < groups.count; g++) {
		struct members *group = table_value(&groups, g);

		if (*table_key(&groups, g) && group->count > ISSUE_RULES_MAX_APART)
			add_issues(rules, group->items, group->count,
				   trait_of(rules, group->items[0]).words, out);
		else
			for (size_t i = 0; i < group->count; i++)
				*VECTOR_PUSH(*left) = group->items[i];
		free(group->items);
	}
	table_release(&groups);
}

static int compare_new(const void *left, const void *right)
{
	const struct new_issue *a = left, *b = right;

	if (a->flaky_runs != b->flaky_runs)
		return COMPARE(b->flaky_runs, a->flaky_runs);
	return strcmp(a->state.tests[0].id, b->state.tests[0].id);
}

void issue_rules_find_new(const struct issue_rules *rules, const struct table *tracked,
			  struct new_issues *out)
{
	struct members left = { 0 };

	for (size_t i = 0; i < rules->stories->list.count; i++) {
		const struct story *story = &rules->stories->list.items[i];

		if (story->flaky_runs && !table_has(tracked, story->id) &&
		    needs_issue(rules, story))
			*VECTOR_PUSH(left) = story;
	}
	group_by(rules, cause_of, &left, out);
	group_by(rules, file_of, &left, out);
	for (size_t i = 0; i < left.count; i++)
		add_issues(rules, &left.items[i], 1, NULL, out);
	VECTOR_SORT(*out, compare_new);
	free(left.items);
}
