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
void reruns_add_failure(struct reruns *reruns, const struct case_record *execution)
{
	const char *batch = text_or(execution->batch, "");
	struct target *kept, found = { .has_lookalike = runner_saw_lookalike(execution) };
	int order;

	found.node_id = arena_strdup(&reruns->memory, execution->node_id);
	recognize(reruns, execution, &found);
	if (!found.node_id)
		return;
	found.token = arena_strndup(&reruns->memory, batch, case_token_len(batch));
	buf_clear(&reruns->scratch);
	identity_add(&reruns->scratch, execution);
	reruns->targets.value_bytes = sizeof(struct target);
	kept = table_put(&reruns->targets, buf_text(&reruns->scratch));
	order = kept->node_id ? strcmp(found.node_id, kept->node_id) : -1;
	if (order < 0 || (!order && strcmp(found.token, kept->token) < 0))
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

static bool is_wanted(unsigned wanted, const struct test_record *test)
{
	return !test->by_subtests && (((wanted & RERUNS_RED) && test->red) ||
				      ((wanted & RERUNS_FLAKY) && test->verdict == VERDICT_FLAKY));
}

void reruns_describe(struct reruns *reruns, struct test_record *test)
{
	const struct target *target = table_get(&reruns->targets, test->id);
	const struct report_record *const *written =
		target ? table_get(&reruns->sessions, target->token) : NULL;
	const struct report_record *session = written ? *written : target ? target->session : NULL;

	buf_clear(&reruns->scratch);
	if (session && !target->has_lookalike &&
	    runner_add_reproduce(&reruns->scratch, session, target->node_id))
		test->reproduce = reruns->scratch.data;
	if (is_wanted(reruns->wanted, test) && (target || !test->synthetic))
		table_insert(&reruns->ids, target ? target->node_id : test->id);
}

void reruns_write(const struct reruns *reruns, struct buf *out)
{
	for (size_t i = 0; i < reruns->ids.count; i++)
		id_list_add_line(out, table_key(&reruns->ids, i), true);
}
