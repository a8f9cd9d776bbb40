#include "remote/fetch.h"

#include <inttypes.h>

#include "base/diag.h"
#include "remote/github_jobs.h"
#include "remote/github_past.h"
#include "remote/placeholders.h"
#include "remote/s3/list.h"

struct fetcher {
	const struct fetch_options *options;
	struct stage *stage;
	struct github *github; /* Either may be NULL. */
	struct s3 *s3;
	struct github_run judged;
	struct arena memory;
};

static bool add_from_s3(struct fetcher *fetcher, struct artifact_list *list)
{
	struct problem_record problem = { .kind = "request-failed", .origin = list->run };
	struct error err;

	if (s3_list_artifacts(fetcher->s3, s3_url_key(fetcher->options->s3_url), list, &err) == 0)
		return true;
	stage_problemf(fetcher->stage, &problem, "%s", err.message);
	return false;
}

static void complain_of_emptiness(struct fetcher *fetcher, const struct artifact_list *list)
{
	struct problem_record problem = { .kind = "no-artifacts", .origin = list->run };
	struct buf message = BUF_INIT;

	if (fetcher->github)
		github_add_run_name(&message, &list->run);
	if (fetcher->s3)
		buf_printf(&message, "%s%s", message.len ? " and " : "", fetcher->options->s3_url);
	buf_puts(&message, ": ");
	artifact_list_explain_emptiness(list, &message);
	if (fetcher->options->last)
		buf_puts(&message, "; for the earlier runs alone, pass --only-past");
	problem.message = message.data;
	stage_problem(fetcher->stage, &problem);
	buf_release(&message);
}

static void warn_of_numbered_names(struct fetcher *fetcher, const struct artifact_list *list)
{
	for (size_t i = 0; i < list->items.count; i++) {
		const struct item *item = &list->items.items[i];
		struct problem_record problem = { .level = LEVEL_WARNING,
						  .kind = "unclear-attempt",
						  .origin = item->origin };

		if (item->may_repeat)
			stage_problemf(fetcher->stage, &problem,
				       "artifact '%s' may be a re-run of '%s', but the jobs do not "
				       "show it, so both "
				       "count; if the number is the attempt, write it as "
				       "attempt-${{ github.run_attempt }}",
				       item->name, item->may_repeat);
	}
}

static void fetch_judged(struct fetcher *fetcher, bool on_github)
{
	const struct fetch_options *options = fetcher->options;
	struct jobs_options jobs = { options->ignored_jobs, options->selection.only_attempt,
				     options->inside };
	struct job_list job_list = { 0 };
	struct artifact_list list = { .run = fetcher->judged.origin,
				      .selection = &options->selection,
				      .jobs = &job_list };
	bool listed = !fetcher->github;

	/* Jobs first: whatever one that has finished by now uploaded is then in the listing. */
	if (on_github) {
		github_report_jobs(fetcher->github, &fetcher->judged, &jobs, &job_list,
				   fetcher->stage);
		listed = github_run_list_artifacts(fetcher->github, &fetcher->judged, &list,
						   fetcher->stage);
	}
	if (fetcher->s3)
		listed &= add_from_s3(fetcher, &list);
	artifact_list_settle(&list);
	warn_of_numbered_names(fetcher, &list);
	if (listed && !list.items.count)
		complain_of_emptiness(fetcher, &list);
	download_queue_run(fetcher->github, fetcher->s3, &list, 1, &options->queue, fetcher->stage);
	artifact_list_release(&list);
	job_list_release(&job_list);
}

/* Trouble with the past is a warning, unless the past is all that was asked for. */
static struct problem_record past_problem(const struct fetcher *fetcher, const char *kind)
{
	return (struct problem_record){
		.level = fetcher->options->only_past ? LEVEL_ERROR : LEVEL_WARNING,
		.kind = kind,
		.origin.repo = fetcher->judged.origin.repo,
	};
}

static bool find_past(struct fetcher *fetcher, struct past_runs *past)
{
	const struct fetch_options *options = fetcher->options;
	char *own_workflow = xasprintf("%" PRId64, fetcher->judged.workflow_id);
	struct past_query query = { .repo = options->run.repo,
				    .workflow = text_or(options->workflow, own_workflow),
				    .branch = options->branch,
				    .before = &fetcher->judged,
				    .count = options->last,
				    .max_pages = options->max_requests / 2 };
	struct github_reply reply;
	struct error err;
	int rc = github_find_past(fetcher->github, &query, past, &fetcher->memory, &reply, &err);

	if (rc < 0) {
		struct problem_record problem = past_problem(fetcher, reply.kind);

		stage_problemf(fetcher->stage, &problem,
			       "cannot list the runs of workflow %s in %s: %s", query.workflow,
			       query.repo, err.message);
	}
	free(own_workflow);
	return rc == 0;
}

/* Old runs lose their artifacts in the ordinary course of things, so one warning a run will do. */
static void drop_expired(struct fetcher *fetcher, struct artifact_list *list)
{
	struct problem_record problem = { .kind = "expired-artifact", .origin = list->run };
	size_t count = artifact_list_drop_expired(list);

	if (count)
		stage_problemf(fetcher->stage, &problem,
			       "%zu artifact%s of the earlier run %" PRId64
			       " expired; raise retention-days, or lower --last",
			       count, text_plural((long long)count), list->run.run_id);
}

static void list_past_run(struct fetcher *fetcher, const struct github_run *run,
			  struct artifact_list *list)
{
	char *progress = xasprintf("listing run %" PRId64, run->origin.run_id);

	diag_progress(progress);
	free(progress);
	github_run_list_artifacts(fetcher->github, run, list, fetcher->stage);
	if (text_contains(fetcher->options->s3_url, PLACEHOLDER_RUN_ID))
		add_from_s3(fetcher, list);
	artifact_list_settle(list);
	drop_expired(fetcher, list);
}

/* Counted whether or not the file is on disk, so that the runs chosen do not depend on that. */
static int64_t count_downloads(const struct fetcher *fetcher, const struct artifact_list *list)
{
	int64_t count = 0;

	for (size_t i = 0; i < list->items.count; i++)
		count +=
			list->items.items[i].store == STORE_GITHUB && !list->items.items[i].expired;
	return fetcher->options->queue.list_only ? 0 : count;
}

/* Fills a list for each run that fits whole before the request counter reaches limit. */
static size_t list_past(struct fetcher *fetcher, const struct past_runs *past,
			const struct selection *selection, int64_t limit,
			struct artifact_list *lists)
{
	size_t count = 0;

	for (; count < past->runs.count; count++) {
		const struct github_run *run = &past->runs.items[count];
		struct artifact_list *list = &lists[count];

		/* A page of artifacts, and the start of each attempt but the first and the last. */
		if (github_requests(fetcher->github) + MAX(run->latest_attempt - 1, 1) > limit)
			break;
		*list = (struct artifact_list){ .run = run->origin, .selection = selection };
		list_past_run(fetcher, run, list);
		limit -= count_downloads(fetcher, list);
		if (github_requests(fetcher->github) > limit) {
			artifact_list_release(list);
			break;
		}
	}
	return count;
}

static void fetch_past(struct fetcher *fetcher)
{
	const struct fetch_options *options = fetcher->options;
	int64_t limit = github_requests(fetcher->github) + options->max_requests;
	struct selection selection = { .names = options->selection.names,
				       .reports = options->selection.reports };
	struct past_runs past = { 0 };
	bool listed = find_past(fetcher, &past);
	struct artifact_list *lists = xcalloc(past.runs.count + 1, sizeof(*lists));
	size_t count = list_past(fetcher, &past, &selection, limit, lists);
	size_t artifacts = 0;
	struct problem_record problem = past_problem(fetcher, "no-past");

	download_queue_run(fetcher->github, fetcher->s3, lists, count, &options->queue,
			   fetcher->stage);
	for (size_t i = 0; i < count; i++) {
		artifacts += lists[i].items.count;
		artifact_list_release(&lists[i]);
	}
	if (count < past.runs.count) {
		problem.kind = "request-budget";
		problem.level = artifacts ? LEVEL_WARNING : problem.level;
		stage_problemf(fetcher->stage, &problem,
			       "only %zu of %zu earlier runs fit in %" PRId64
			       " requests; raise --max-requests, or narrow --name",
			       count, past.runs.count, options->max_requests);
	} else if (listed && !artifacts) {
		stage_problemf(
			fetcher->stage, &problem,
			"found %zu earlier run%s and no matching artifact; check --workflow, "
			"--branch and --name",
			count, text_plural((long long)count));
	}
	free(lists);
	free(past.runs.items);
}

void fetch(const struct fetch_options *options, struct stage *stage)
{
	struct fetcher fetcher = {
		.options = options,
		.stage = stage,
		.github = options->no_github ? NULL : github_new(&options->retry),
		.s3 = options->s3_url ? s3_new(options->s3_url, &options->retry) : NULL,
		.judged.origin = options->run,
	};
	bool found = fetcher.github && options->run.run_id &&
		     github_run_read(fetcher.github, &fetcher.judged, &fetcher.memory, stage);

	if (!options->only_past)
		fetch_judged(&fetcher, found);
	if (options->last && (found || !options->run.run_id))
		fetch_past(&fetcher);
	github_free(fetcher.github);
	s3_free(fetcher.s3);
	arena_release(&fetcher.memory);
}
