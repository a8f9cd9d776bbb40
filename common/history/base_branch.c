#include "history/base_branch.h"

/* Whether a test is broken in a configuration or, where that is NULL, in any. */
struct question {
	size_t number;
	const char *config;
	bool synthetic;
	bool config_met;
	const struct run *since, *latest;
};

/* How a test fared in one run. */
enum fate { FATE_UNTRIED, FATE_ABSENT, FATE_SKIPPED, FATE_FAILED, FATE_PASSED };

struct base_branch {
	struct run_list *run_list;
	const char *branch;
	bool too_new; /* The runs being taken came after the judged one. */
	struct table judged_configs;
	struct table questions;
	VECTOR(size_t) open;
	struct run *latest, *latest_alike; /* Complete; the second shares a configuration. */
};

struct base_branch *base_branch_new(struct run_list *run_list, const char *branch)
{
	struct base_branch *base_branch = xcalloc(1, sizeof(*base_branch));
	bool judged_met = false;

	base_branch->run_list = run_list;
	base_branch->branch = branch;
	base_branch->questions = (struct table)TABLE_INIT(struct question);
	/* Later runs count only for a branch's run that has no earlier one to go by. */
	for (size_t i = 0; i < run_list->runs.count; i++) {
		const struct run *run = run_list->runs.items[i];

		judged_met |= run->judged;
		base_branch->too_new |= judged_met && run_is_of_branch(run, base_branch->branch);
		for (size_t r = 0; run->judged && r < run->rounds.count; r++)
			table_insert(&base_branch->judged_configs, run->rounds.items[r]->config);
	}
	return base_branch;
}

void base_branch_free(struct base_branch *base_branch)
{
	if (!base_branch)
		return;
	table_release(&base_branch->judged_configs);
	table_release(&base_branch->questions);
	free(base_branch->open.items);
	free(base_branch);
}

/* The tally gives equal configurations equal addresses. */
struct question_key {
	size_t number;
	const char *config;
};

static void open_question(struct base_branch *base_branch, struct question question)
{
	struct question_key key = { question.number, question.config };
	bool added;
	size_t entry = table_add(&base_branch->questions, &key, sizeof(key), &added);

	if (!added)
		return;
	*(struct question *)table_value(&base_branch->questions, entry) = question;
	*VECTOR_PUSH(base_branch->open) = entry;
}

void base_branch_ask(struct base_branch *base_branch, size_t number, const char *config,
		     bool synthetic)
{
	struct question question = { .number = number, .synthetic = synthetic };

	open_question(base_branch, question);
	question.config = config;
	open_question(base_branch, question);
}

static enum fate fate_in_run(const struct run *run, const struct run_outcome *outcome,
			     size_t number)
{
	if (test_set_has(&run->ran, number))
		return test_set_has(&outcome->failed, number) ? FATE_FAILED : FATE_PASSED;
	return test_set_has(&run->listed, number) ? FATE_SKIPPED : FATE_ABSENT;
}

static enum fate fate_in_config(struct base_branch *base_branch, const struct run *run,
				const struct question *question)
{
	size_t first = run_rounds_find(&run->rounds, question->config);
	size_t end = run_rounds_skip(&run->rounds, first, question->config);
	enum fate fate = first < end ? FATE_ABSENT : FATE_UNTRIED;
	unsigned flags = 0;

	for (size_t i = first; i < end; i++)
		flags |= run_round_flags(run->rounds.items[i], question->number);
	if (flags)
		return flags & MISHAP_FLAKY ? FATE_PASSED : FATE_FAILED;
	for (size_t i = first; i < end; i++) {
		struct run_round *round = run->rounds.items[i];

		run_list_need_sets(base_branch->run_list, round);
		if (test_set_has(&round->passed, question->number))
			return FATE_PASSED;
		if (test_set_has(&round->listed, question->number))
			fate = FATE_SKIPPED;
	}
	return fate;
}

/*
 * A test that the base branch has dropped or skips is not failing there, but a gap does not end a
 * series of failures. A failure outside any test has no way to pass but to be absent.
 */
static bool settles(const struct question *question, const struct run *run, enum fate fate)
{
	if (fate == FATE_ABSENT)
		return run->complete && (!question->since || question->synthetic);
	return fate == FATE_PASSED || (fate == FATE_SKIPPED && !question->since);
}

static void answer(struct base_branch *base_branch, const struct run *run,
		   const struct run_outcome *outcome)
{
	size_t kept = 0;

	for (size_t i = 0; i < base_branch->open.count; i++) {
		struct question *question =
			table_value(&base_branch->questions, base_branch->open.items[i]);
		enum fate fate = question->config ? fate_in_config(base_branch, run, question)
						  : fate_in_run(run, outcome, question->number);

		question->config_met |= fate != FATE_UNTRIED;
		if (fate == FATE_FAILED && !question->latest)
			question->latest = run;
		if (fate == FATE_FAILED)
			question->since = run;
		if (!settles(question, run, fate))
			base_branch->open.items[kept++] = base_branch->open.items[i];
	}
	base_branch->open.count = kept;
}

void base_branch_take(struct base_branch *base_branch, struct run *run,
		      const struct run_outcome *outcome)
{
	base_branch->too_new &= !run->judged;
	if (run->judged || !run_is_of_branch(run, base_branch->branch) || base_branch->too_new)
		return;
	answer(base_branch, run, outcome);
	if (!run->complete)
		return;
	if (!base_branch->latest)
		base_branch->latest = run;
	for (size_t i = 0; !base_branch->latest_alike && i < run->rounds.count; i++)
		if (table_has(&base_branch->judged_configs, run->rounds.items[i]->config))
			base_branch->latest_alike = run;
}

static const struct question *asked(const struct base_branch *base_branch, size_t number,
				    const char *config)
{
	struct question_key key = { number, config };

	return table_get_bytes(&base_branch->questions, &key, sizeof(key));
}

struct base_failure base_branch_failure(const struct base_branch *base_branch, size_t number,
					const char *config)
{
	const struct question *here = asked(base_branch, number, config);
	const struct question *any = asked(base_branch, number, NULL);
	const struct question *question = here->config_met ? here : any;

	return (struct base_failure){ question->since, question->latest, !here->config_met,
				      here->since || any->since };
}

/* The tests of a configuration that the judged run leaves out are not thereby removed. */
static void add_comparable(struct base_branch *base_branch, struct run *base,
			   struct test_set *tests)
{
	if (base != base_branch->latest_alike) {
		test_set_add_all(tests, &base->listed);
		return;
	}
	for (size_t i = 0; i < base->rounds.count; i++) {
		struct run_round *round = base->rounds.items[i];

		if (!table_has(&base_branch->judged_configs, round->config))
			continue;
		run_list_need_sets(base_branch->run_list, round);
		test_set_add_all(tests, &round->listed);
	}
}

void base_branch_find_changes(struct base_branch *base_branch, struct test_set *added,
			      struct test_set *removed)
{
	struct run *base =
		base_branch->latest_alike ? base_branch->latest_alike : base_branch->latest;
	const struct run_list *run_list = base_branch->run_list;
	bool complete = true;

	if (!base || !base_branch->judged_configs.count)
		return;
	for (size_t i = 0; i < run_list->runs.count; i++) {
		if (!run_list->runs.items[i]->judged)
			continue;
		test_set_add_all(added, &run_list->runs.items[i]->listed);
		complete &= run_list->runs.items[i]->complete;
	}
	run_list_visit(base_branch->run_list, base);
	if (complete)
		add_comparable(base_branch, base, removed);
	test_set_remove_all(removed, added);
	test_set_remove_all(added, &base->listed);
	run_list_leave(base);
}
