#include "flakes/track.h"

#include "remote/github_target.h"

struct tracker {
	struct stage *stage;
	const struct track_options *options;
	struct origin run;
	bool has_run, has_other_runs; /* Among those being judged. */
	VECTOR(struct test_record *) held;
	const struct summary_record *summary;
	struct table sources;
	struct arena memory;
};

static enum stage_use take_report(const void *record, void *context)
{
	const struct origin *origin = &((const struct report_record *)record)->origin;
	struct tracker *tracker = context;

	if (origin->past)
		return STAGE_PASS;
	if (!tracker->has_run)
		tracker->run =
			*(struct origin *)record_copy(&origin_type, origin, &tracker->memory);
	tracker->has_run = true;
	tracker->has_other_runs |=
		!origin_is_of_branch(origin, tracker->options->upkeep.base_branch);
	return STAGE_PASS;
}

static enum stage_use take_test(const void *record, void *context)
{
	const struct test_record *test = record;
	struct tracker *tracker = context;

	if (!test->id)
		return STAGE_PASS;
	if (test->flaky_runs.value)
		*(struct test_source *)table_put(&tracker->sources, test->id) =
			(struct test_source){ arena_strdup(&tracker->memory, test->file),
					      arena_strdup(&tracker->memory, test->reproduce) };
	if (test->verdict < VERDICT_FLAKY || tracker->held.count == TRACK_MAX_HELD_TESTS)
		return STAGE_PASS;
	*VECTOR_PUSH(tracker->held) = record_copy(&test_type, test, &tracker->memory);
	return STAGE_CONSUME;
}

/* It waits so that it still follows the tests. */
static enum stage_use take_summary(const void *record, void *context)
{
	struct tracker *tracker = context;

	if (tracker->summary)
		stage_emit(tracker->stage, &summary_type, tracker->summary);
	tracker->summary = record_copy(&summary_type, record, &tracker->memory);
	return STAGE_CONSUME;
}

static bool may_act(const struct tracker *tracker)
{
	return tracker->has_run && !tracker->has_other_runs && tracker->summary &&
	       tracker->summary->complete && !stage_errors(tracker->stage);
}

static void link_issues(struct tracker *tracker, const struct issue_list *list)
{
	struct table urls = TABLE_INIT(const char *);

	for (size_t i = list->issues.count; i--;) {
		const struct flake_issue *issue = &list->issues.items[i];

		for (size_t t = 0; issue->open && t < issue->body.state.test_count; t++)
			*(const char **)table_put(&urls, issue->body.state.tests[t].id) =
				issue->url;
	}
	for (size_t i = 0; i < tracker->held.count; i++) {
		const char **url = table_get(&urls, tracker->held.items[i]->id);

		if (url)
			tracker->held.items[i]->issue = arena_strdup(&tracker->memory, *url);
	}
	table_release(&urls);
}

/* Where the workflow's event is about a stranger's commit, no record can make it the base's. */
static void consult_issues(struct tracker *tracker)
{
	const struct track_options *options = tracker->options;
	struct issue_list list = { .account = options->account };
	struct origin reported = tracker->run;
	struct github_target target;
	struct error err;
	bool acts;

	reported.repo = text_or(reported.repo, options->repo);
	if (github_target_choose(&target, &reported, &tracker->memory, &err) < 0) {
		stage_warn(tracker->stage, "unknown-run", NULL, "issues cannot be read: %s",
			   err.message);
		return;
	}
	acts = may_act(tracker) && origin_is_of_branch(&target.run, options->upkeep.base_branch);
	list.api = (struct github_issues){ .github = github_new(&options->retry),
					   .repo = text_or(options->repo, target.run.repo) };
	if (issue_list_read(&list, acts, &err) < 0)
		stage_warn(tracker->stage, list.reply.kind, NULL, "issues cannot be read: %s",
			   err.message);
	else if (acts)
		upkeep_run(tracker->stage, &list, &options->upkeep, &tracker->run,
			   &tracker->sources);
	link_issues(tracker, &list);
	github_free(list.api.github);
	issue_list_release(&list);
}

void track_run(struct stage *stage, struct texts paths, const struct track_options *options)
{
	static const struct stage_handler handlers[] = {
		{ &report_type, take_report },
		{ &test_type, take_test },
		{ &summary_type, take_summary },
		{ NULL, NULL },
	};
	struct tracker tracker = { .stage = stage,
				   .options = options,
				   .sources = TABLE_INIT(struct test_source) };
	const struct stage_reader reader = { .handlers = handlers, .context = &tracker };

	/* Only at the input's end has flaky-tally surely written the history. */
	for (size_t i = 0; i < paths.count; i++)
		stage_read(stage, paths.items[i], &reader);
	stage_flush(stage);
	if (tracker.held.count || may_act(&tracker))
		consult_issues(&tracker);
	for (size_t i = 0; i < tracker.held.count; i++)
		stage_emit(stage, &test_type, tracker.held.items[i]);
	if (tracker.summary)
		stage_emit(stage, &summary_type, tracker.summary);
	free(tracker.held.items);
	table_release(&tracker.sources);
	arena_release(&tracker.memory);
}

void track_list(struct stage *stage, const struct track_options *options)
{
	struct issue_list list = { .api = { github_new(&options->retry), options->repo, false },
				   .account = options->account };
	struct buf text = BUF_INIT;
	struct error err;

	if (issue_list_read(&list, false, &err) < 0)
		stage_error(stage, list.reply.kind, NULL,
			    "issues cannot be read, so none quarantines a test: %s", err.message);
	for (size_t i = 0; i < list.issues.count; i++)
		if (list.issues.items[i].open)
			issue_state_add_entries(&text, &list.issues.items[i].body.state,
						list.issues.items[i].url);
	stage_print(stage, &text);
	buf_release(&text);
	github_free(list.api.github);
	issue_list_release(&list);
}
