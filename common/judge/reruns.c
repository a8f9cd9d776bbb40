#include "judge/reruns.h"

#include "runner/runner.h"
#include "testid/id_list.h"
#include "testid/identity.h"

struct target {
	const char *node_id, *token;
	/* Stands in for a report that run-tests did not write. */
	const struct report_record *session;
	bool has_lookalike;
};

void reruns_release(struct reruns *reruns)
{
	table_release(&reruns->ids);
	table_release(&reruns->targets);
	table_release(&reruns->sessions);
	arena_release(&reruns->memory);
	buf_release(&reruns->scratch);
}

static void recognize(struct reruns *reruns, const struct case_record *execution,
		      struct target *target)
{
	struct buf folder = BUF_INIT, id = BUF_INIT;
	const struct runner *runner = runner_of_case(execution, &folder, &id);

	if (runner && (!target->node_id || text_equals(target->node_id, id.data))) {
		struct report_record session = { .test_runner = runner->name,
						 .test_folder = folder.data };

		target->node_id = arena_strdup(&reruns->memory, id.data);
		target->session = record_copy(&report_type, &session, &reruns->memory);
	}
	buf_release(&folder);
	buf_release(&id);
}

/* Of several executions, the least by id and batch stands, whichever came first. */
static bool goes_before(const struct target *a, const struct target *b)
{
	int order = b && b->node_id ? strcmp(a->node_id, b->node_id) : -1;

	return order < 0 || (!order && strcmp(a->token, b->token) < 0);
}

void reruns_add_failure(struct reruns *reruns, const struct case_record *execution)
{
	const char *batch = text_or(execution->batch, "");
	struct target *kept, found = { .has_lookalike = runner_saw_lookalike(execution) };

	found.node_id = arena_strdup(&reruns->memory, execution->node_id);
	recognize(reruns, execution, &found);
	if (!found.node_id)
		return;
	found.token = arena_strndup(&reruns->memory, batch, case_token_len(batch));
	buf_clear(&reruns->scratch);
	identity_add(&reruns->scratch, execution);
	buf_putc(&reruns->scratch, '\n');
	batch_add_config(&reruns->scratch, execution);
	reruns->targets.value_bytes = sizeof(struct target);
	kept = table_put(&reruns->targets, buf_text(&reruns->scratch));
	if (goes_before(&found, kept))
		*kept = found;
}

void reruns_add_report(struct reruns *reruns, const struct report_record *report)
{
	if (!report->test_runner || !report->token || !report->failed || report->origin.past)
		return;
	reruns->sessions.value_bytes = sizeof(struct report_record *);
	*(const struct report_record **)table_put(&reruns->sessions, report->token) =
		record_copy(&report_type, report, &reruns->memory);
}

void reruns_add_unrun(struct reruns *reruns, const struct unrun_record *unrun)
{
	if ((reruns->wanted & RERUNS_UNRUN) && unrun->id && !unrun->origin.past &&
	    !unrun->origin.superseded)
		table_insert(&reruns->ids, unrun->id);
}

static bool is_wanted(unsigned wanted, const struct test_record *test, bool red, bool flaky)
{
	return !test->by_subtests &&
	       (((wanted & RERUNS_RED) && test->red && red) ||
		((wanted & RERUNS_FLAKY) && test->verdict == VERDICT_FLAKY && flaky));
}

static void add_command(struct reruns *reruns, const struct target *target,
			struct test_record *test)
{
	const struct report_record *const *written = table_get(&reruns->sessions, target->token);
	const struct report_record *session = written ? *written : target->session;

	buf_clear(&reruns->scratch);
	if (session && !target->has_lookalike &&
	    runner_add_reproduce(&reruns->scratch, session, target->node_id))
		test->reproduce = reruns->scratch.data;
}

void reruns_describe(struct reruns *reruns, const struct judgement *judgement,
		     struct test_record *test)
{
	const struct target *first = NULL, *first_red = NULL;
	bool any_flaky = false;

	/* With --repeats, a test may be flaky though it is so in no configuration. */
	for (size_t i = 0; i < judgement->faults.count; i++)
		any_flaky |= judgement->faults.items[i].flaky;
	for (size_t i = 0; i < judgement->faults.count; i++) {
		const struct fault *fault = &judgement->faults.items[i];
		const struct target *target;

		buf_clear(&reruns->scratch);
		buf_printf(&reruns->scratch, "%s\n%s", test->id, fault->config);
		target = table_get(&reruns->targets, reruns->scratch.data);
		if (!target)
			continue;
		if (goes_before(target, first))
			first = target;
		if (fault->red && goes_before(target, first_red))
			first_red = target;
		if (is_wanted(reruns->wanted, test, fault->red, fault->flaky || !any_flaky))
			table_insert(&reruns->ids, target->node_id);
	}
	if (first)
		add_command(reruns, first_red ? first_red : first, test);
	/* It may be red only where its runner is unknown. */
	if (is_wanted(reruns->wanted, test, !first_red, !first) && (first || !test->synthetic))
		table_insert(&reruns->ids, first ? first->node_id : test->id);
}

void reruns_write(const struct reruns *reruns, struct buf *out)
{
	for (size_t i = 0; i < reruns->ids.count; i++)
		id_list_add_line(out, table_key(&reruns->ids, i), true);
}
