#include "history/risk.h"

#include <math.h>

#include "history/run_list.h"
#include "testid/identity.h"
#include "testid/selectors.h"

/* The weight of a test's latest run. Each earlier one weighs that much less. */
#define LATEST_WEIGHT 0.2
#define FLAKE_WEIGHT 0.5
/* So a new test comes after those that failed in either of their last two runs. */
#define NEW_TEST_SCORE 0.15

struct scores {
	double *by_number;
	size_t count;
	struct test_counts later_runs;
	struct test_set on_base;
};

static void add_scores(struct scores *scores, const struct test_set *tests, double weight)
{
	for (size_t n = 0; (n = test_set_next(tests, n)) < scores->count; n++)
		scores->by_number[n] +=
			weight * LATEST_WEIGHT *
			pow(1 - LATEST_WEIGHT, (double)test_counts_get(&scores->later_runs, n));
}

static void take_run(struct scores *scores, struct run_list *list, struct run *run,
		     const char *base_branch)
{
	struct run_outcome outcome;

	if (run_is_of_branch(run, base_branch))
		test_set_add_all(&scores->on_base, &run->listed);
	if (!run_is_trusted(run) || run_list_is_outage(list, run))
		return;
	outcome = run_outcome(run);
	add_scores(scores, &outcome.failed, 1);
	add_scores(scores, &outcome.flaky, FLAKE_WEIGHT);
	test_counts_add(&scores->later_runs, &run->ran);
	run_outcome_release(&outcome);
}

/* Joins the history's tests to the listed ids by every name that either may go by. */
struct matching {
	struct table names; /* To a struct risk, whose is_new is set at first. */
	double score;	    /* Of the test in hand. */
	bool on_base;
};

static void take_name(const char *name, size_t len, void *context)
{
	struct matching *matching = context;
	struct risk *risk = table_get_bytes(&matching->names, name, len);

	if (!risk)
		return;
	risk->score = MAX(risk->score, matching->score);
	risk->is_new &= !matching->on_base;
}

/* A runner names files from its own folder, and a dotted class lies in a module. */
static void take_names(struct matching *matching, struct test_name name, const char *id)
{
	char *scope = xstrdup(name.scope), *class = scope, *joint = strstr(scope, "::");

	if (text_ends_with(scope, "::"))
		scope[strlen(scope) - strlen("::")] = '\0';
	if (joint && *joint) {
		*joint = '\0';
		class = joint + strlen("::");
	}
	for (const char *tail = id; tail; tail = text_after(strchr(tail, '/'), "/")) {
		if (tail > id + strlen(scope))
			break;
		take_name(tail, strlen(tail), matching);
		selectors_around_id(tail, take_name, matching);
	}
	selectors_around_class(class, take_name, matching);
	selectors_guess(&(struct case_record){ .name = name.name,
					       .classname = text_or(class, NULL),
					       .file = text_or(scope, NULL) },
			take_name, matching);
	free(scope);
}

#define SPELLINGS 3

/* As it is listed, and as a report would name it if it is a test or if it holds tests. */
static void spell(struct buf spellings[SPELLINGS], const char *id)
{
	id = selector_plain(id);
	for (size_t i = 0; i < SPELLINGS; i++)
		buf_clear(&spellings[i]);
	buf_puts(&spellings[0], id);
	identity_add_from_node_id(&spellings[1], id);
	identity_add_class_from_node_id(&spellings[2], id);
}

static void match_tests(struct matching *matching, const struct scores *scores,
			const struct test_numbers *numbers)
{
	struct buf id = BUF_INIT;

	for (size_t n = 0; n < scores->count; n++) {
		uint32_t test = test_numbers_test(numbers, n);

		matching->score = scores->by_number[n];
		matching->on_base = test_set_has(&scores->on_base, n);
		if (test != TEST_NUMBERS_NONE)
			take_names(matching, test_index_name(numbers->index, test),
				   test_index_id(numbers->index, test, &id));
	}
	buf_release(&id);
}

static int64_t match(const struct scores *scores, const struct test_numbers *numbers,
		     const struct table *ids, struct risk *risks)
{
	struct matching matching = { .names = TABLE_INIT(struct risk) };
	struct buf spellings[SPELLINGS] = { 0 };
	int64_t known = 0;

	for (size_t i = 0; i < ids->count; i++) {
		spell(spellings, table_key(ids, i));
		for (size_t s = 0; s < SPELLINGS; s++)
			if (spellings[s].len)
				((struct risk *)table_put(&matching.names, spellings[s].data))
					->is_new = true;
	}
	match_tests(&matching, scores, numbers);
	for (size_t i = 0; i < ids->count; i++) {
		spell(spellings, table_key(ids, i));
		risks[i].is_new = true;
		for (size_t s = 0; s < SPELLINGS; s++) {
			const struct risk *found =
				table_get(&matching.names, buf_text(&spellings[s]));

			risks[i].score = MAX(risks[i].score, found ? found->score : 0);
			risks[i].is_new &= !found || found->is_new;
		}
		known += !risks[i].is_new;
	}
	for (size_t i = 0; i < ids->count; i++) {
		risks[i].is_new &= known > 0;
		if (risks[i].is_new)
			risks[i].score = MAX(risks[i].score, NEW_TEST_SCORE);
	}
	for (size_t s = 0; s < SPELLINGS; s++)
		buf_release(&spellings[s]);
	table_release(&matching.names);
	return known;
}

int64_t risks_read(const char *path, const char *base_branch, const struct table *ids,
		   struct risk *risks, struct error *err)
{
	struct test_index *index = test_index_new();
	struct scores scores = { 0 };
	struct run_list list;
	int64_t known;

	run_list_open(&list, &(struct run_list_options){ .path = path }, index);
	scores.count = list.numbers.tests.count;
	scores.by_number = xcalloc(scores.count, sizeof(*scores.by_number));
	for (size_t i = 0; i < list.runs.count; i++) {
		run_list_visit(&list, list.runs.items[i]);
		take_run(&scores, &list, list.runs.items[i], base_branch);
		run_list_leave(list.runs.items[i]);
	}
	known = run_list_check(&list, err) < 0 ? -1 : match(&scores, &list.numbers, ids, risks);
	free(scores.by_number);
	test_counts_release(&scores.later_runs);
	test_set_release(&scores.on_base);
	run_list_release(&list);
	test_index_free(index);
	return known;
}
