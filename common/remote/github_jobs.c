#include "remote/github_jobs.h"

#include <inttypes.h>

#include "base/glob.h"

struct gathering {
	const struct github_run *run;
	struct job_list *list;
};

static void take_job(const json_t *json, void *context)
{
	struct gathering *gathering = context;

	job_list_add(gathering->list, json, &gathering->run->origin);
}

/* NULL for a job that went well, was skipped or still runs. */
static const char *describe_mishap(const char *conclusion)
{
	static const char *const mishaps[][2] = {
		{ "failure", "failed" },
		{ "timed_out", "timed out" },
		{ "cancelled", "was cancelled" },
		{ "startup_failure", "failed to start" },
	};

	for (size_t i = 0; i < ARRAY_LEN(mishaps); i++)
		if (text_equals(conclusion, mishaps[i][0]))
			return mishaps[i][1];
	return NULL;
}

static void warn_of_mishap(const struct job_record *job, struct stage *stage)
{
	const char *mishap = describe_mishap(job->conclusion);
	struct problem_record problem = {
		.level = LEVEL_WARNING, .kind = "job-failed", .url = job->url, .origin = job->origin
	};

	if (mishap)
		stage_problemf(stage, &problem,
			       "job '%s' %s, so its reports may be missing; see %s, or pass "
			       "--ignore-job if it runs no tests",
			       job->name, mishap, text_or(job->url, "its log"));
}

static void report(const struct job_list *list, const struct github_run *run,
		   const struct jobs_options *options, struct stage *stage)
{
	struct problem_record early = { .level = LEVEL_WARNING,
					.kind = "run-in-progress",
					.origin = run->origin };
	int64_t running = 0;

	for (size_t i = 0; i < list->jobs.count; i++) {
		const struct listed_job *listed = &list->jobs.items[i];
		const struct job_record *job = &listed->record;

		if (listed->is_copy ||
		    (options->only_attempt && job->origin.attempt != run->origin.attempt))
			continue;
		stage_emit(stage, listed->is_newest ? &job_type : &earlier_job_type, job);
		if (!listed->is_newest || !job_may_run_tests(job) ||
		    glob_match_any(options->ignored, job->name))
			continue;
		warn_of_mishap(job, stage);
		running += !job->conclusion;
	}
	if (running && run->unfinished && !options->inside)
		stage_problemf(stage, &early,
			       "run %" PRId64 " has %" PRId64
			       " unfinished job%s, so more reports may come",
			       early.origin.run_id, running, text_plural(running));
}

void github_report_jobs(struct github *github, const struct github_run *run,
			const struct jobs_options *options, struct job_list *jobs,
			struct stage *stage)
{
	struct gathering gathering = { run, jobs };
	struct github_listing listing = { "jobs", take_job, NULL, &gathering };

	/* The latest attempt's own list may leave out the jobs that were not run again. */
	if (github_run_list(github, run, "filter=all&", &listing, stage) != LISTED_RUNAWAY) {
		job_list_settle(jobs, options->inside);
		report(jobs, run, options, stage);
	}
}
