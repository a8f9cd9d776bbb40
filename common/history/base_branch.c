#include "history/base_branch.h"

/* Whether a test is broken in a configuration or, where that is NULL, in any. */
struct question {
	size_t number;
	const char *config;
	bool synthetic;
	bool config_met;
	const struct run *since;
};

/* How a test fared in one run. */
enum fate { FATE_UNTRIED, FATE_ABSENT, FATE_SKIPPED, FATE_FAILED, FATE_PASSED };

struct mainline {
	struct chronicle *chronicle;
	const char *branch;
	bool too_new; /* The runs being taken came after the judged one. */
	struct table judged_configs;
	struct table questions;
	VECTOR(size_t) open;
	struct run *latest, *latest_alike; /* Complete; the second shares a configuration. */
};

static bool is_base(const struct mainline *mainline, const struct run *run)
{
	return !run->fork && !run_is_of_pull_request(run) &&
	       text_equals(run->branch, mainline->branch);
}

struct mainline *mainline_new(struct chronicle *chronicle, const char *branch)
{
	struct mainline *mainline = xcalloc(1, sizeof(*mainline));
	bool judged_met = false;

	mainline->chronicle = chronicle;
	mainline->branch = branch;
	mainline->questions = (struct table)TABLE_INIT(struct question);
	/* Later runs count only for a branch's run that has no earlier one to go by. */
	for (size_t i = 0; i < chronicle->runs.count; i++) {
		const struct run *run = chronicle->runs.items[i];

		judged_met |= run->judged;
		mainline->too_new |= judged_met && is_base(mainline, run);
		for (size_t r = 0; run->judged && r < run->rounds.count; r++)
			table_insert(&mainline->judged_configs, run->rounds.items[r]->config);
	}
	return mainline;
}

void mainline_free(struct mainline *mainline)
{
	if (!mainline)
		return;
	table_release(&mainline->judged_configs);
	table_release(&mainline->questions);
	free(mainline->open.items);
	free(mainline);
}

/* The tally gives equal configurations equal addresses. */
struct question_key {
	size_t number;
	const char *config;
};

static void open_question(struct mainline *mainline, struct question question)
{
	struct question_key key = { question.number, question.config };
	bool added;
	size_t entry = table_add(&mainline->questions, &key, sizeof(key), &added);

	if (!added)
		return;
	*(struct question *)table_value(&mainline->questions, entry) = question;
	*VECTOR_PUSH(mainline->open) = entry;
}

void mainline_ask(struct mainline *mainline, size_t number, const char *config, bool synthetic)
{
	struct question question = { .number = number, .synthetic = synthetic };

	open_question(mainline, question);
	question.config = config;
	open_question(mainline, question);
}

static enum fate fate_in_run(const struct run *run, const struct run_outcome *outcome,
			     size_t number)
{
	if (test_set_has(&run->ran, number))
		return test_set_has(&outcome->failed, number) ? FATE_FAILED : FATE_PASSED;
	return test_set_has(&run->listed, number) ? FATE_SKIPPED : FATE_ABSENT;
}

static enum fate fate_in_config(struct mainline *mainline, const struct run *run,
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

		chronicle_need_sets(mainline->chronicle, round);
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

static void answer(struct mainline *mainline, const struct run *run,
		   const struct run_outcome *outcome)
{
	size_t kept = 0;

	for (size_t i = 0; i < mainline->open.count; i++) {
		struct question *question =
			table_value(&mainline->questions, mainline->open.items[i]);
		enum fate fate = question->config ? fate_in_config(mainline, run, question)
						  : fate_in_run(run, outcome, question->number);

		question->config_met |= fate != FATE_UNTRIED;
		if (fate == FATE_FAILED)
			question->since = run;
		if (!settles(question, run, fate))
			mainline->open.items[kept++] = mainline->open.items[i];
	}
	mainline->open.count = kept;
}

void mainline_take(struct mainline *mainline, struct run *run, const struct run_outcome *outcome)
{
	mainline->too_new &= !run->judged;
	if (run->judged || !is_base(mainline, run) || mainline->too_new)
		return;
	answer(mainline, run, outcome);
	if (!run->complete)
		return;
	if (!mainline->latest)
		mainline->latest = run;
	for (size_t i = 0; !mainline->latest_alike && i < run->rounds.count; i++)
		if (table_has(&mainline->judged_configs, run->rounds.items[i]->config))
			mainline->latest_alike = run;
}

static const struct question *asked(const struct mainline *mainline, size_t number,
				    const char *config)
{
	struct question_key key = { number, config };

	return table_value(&mainline->questions,
			   table_find(&mainline->questions, &key, sizeof(key)));
}

const struct run *mainline_broken_since(const struct mainline *mainline, size_t number,
					const char *config)
{
	const struct question *question = asked(mainline, number, config);

	return question->config_met ? question->since : asked(mainline, number, NULL)->since;
}

/* The tests of a configuration that the judged run leaves out are not thereby removed. */
static void add_comparable(struct mainline *mainline, struct run *base, struct test_set *tests)
{
	if (base != mainline->latest_alike) {
		test_set_add_all(tests, &base->listed);
		return;
	}
	for (size_t i = 0; i < base->rounds.count; i++) {
		struct run_round *round = base->rounds.items[i];

		if (!table_has(&mainline->judged_configs, round->config))
			continue;
		chronicle_need_sets(mainline->chronicle, round);
		test_set_add_all(tests, &round->listed);
	}
}

void mainline_find_changes(struct mainline *mainline, struct test_set *added,
			   struct test_set *removed)
{
	struct run *base = mainline->latest_alike ? mainline->latest_alike : mainline->latest;
	const struct chronicle *chronicle = mainline->chronicle;
	bool complete = true;

	if (!base || !mainline->judged_configs.count)
		return;
	for (size_t i = 0; i < chronicle->runs.count; i++) {
		if (!chronicle->runs.items[i]->judged)
			continue;
		test_set_add_all(added, &chronicle->runs.items[i]->listed);
		complete &= chronicle->runs.items[i]->complete;
	}
	chronicle_visit(mainline->chronicle, base);
	if (complete)
		add_comparable(mainline, base, removed);
	test_set_remove_all(removed, added);
	test_set_remove_all(added, &base->listed);
	chronicle_leave(base);
}
