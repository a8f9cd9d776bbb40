#include "remote/github_jobs.h"

#include <inttypes.h>

#include "base/glob.h"
#include "base/table.h"
#include "stream/records_files.h"

struct roll {
	const struct github_run *run;
	const struct jobs_options *options;
	VECTOR(struct job_record) jobs;
	struct table newest_attempts; /* By name: a re-run job has a new id. */
	struct arena memory;
};

static void take_job(const json_t *json, void *context)
{
	struct roll *roll = context;
	int64_t wanted = roll->run->origin.attempt;
	struct job_record job = { .name = text_or(json_get_text(json, "name"), "unnamed"),
				  .job_id = json_get_int(json, "id"),
				  .conclusion = json_get_text(json, "conclusion"),
				  .url = json_get_text(json, "html_url"),
				  .origin = roll->run->origin };
	int64_t *newest;

	if (json_get_int(json, "run_attempt") > 0)
		job.origin.attempt = json_get_int(json, "run_attempt");
	if (roll->options->only_attempt ? job.origin.attempt != wanted
					: job.origin.attempt > wanted)
		return;
	newest = table_put(&roll->newest_attempts, job.name);
	*newest = MAX(*newest, job.origin.attempt);
	job.name = arena_strdup(&roll->memory, job.name);
	job.conclusion = arena_strdup(&roll->memory, job.conclusion);
	job.url = arena_strdup(&roll->memory, job.url);
	*VECTOR_PUSH(roll->jobs) = job;
}

static int compare_jobs(const void *a, const void *b)
{
	const struct job_record *one = a, *other = b;
	int order = strcmp(one->name, other->name);

	return order ? order : COMPARE(one->job_id, other->job_id);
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

static void report(const struct roll *roll, struct stage *stage)
{
	struct problem_record early = { .level = LEVEL_WARNING,
					.kind = "run-in-progress",
					.origin = roll->run->origin };
	int64_t running = 0;

	for (size_t i = 0; i < roll->jobs.count; i++) {
		const struct job_record *job = &roll->jobs.items[i];
		const int64_t *newest = table_get(&roll->newest_attempts, job->name);

		if (job->origin.attempt < *newest)
			continue;
		stage_emit(stage, &job_type, job);
		if (glob_match_any(roll->options->ignored, job->name))
			continue;
		warn_of_mishap(job, stage);
		running += !job->conclusion;
	}
	if (running && roll->run->unfinished && !roll->options->inside)
		stage_problemf(stage, &early,
			       "run %" PRId64 " has %" PRId64
			       " unfinished job%s, so more reports may come",
			       early.origin.run_id, running, text_plural(running));
}

void github_report_jobs(struct github *github, const struct github_run *run,
			const struct jobs_options *options, struct stage *stage)
{
	struct roll roll = { .run = run,
			     .options = options,
			     .newest_attempts = TABLE_INIT(int64_t) };
	struct github_listing listing = { "jobs", take_job, NULL, &roll };

	/* The latest attempt's own list may leave out the jobs that were not run again. */
	if (github_run_list(github, run, "filter=all&", &listing, stage) != LISTED_RUNAWAY) {
		VECTOR_SORT(roll.jobs, compare_jobs);
		report(&roll, stage);
	}
	free(roll.jobs.items);
	table_release(&roll.newest_attempts);
	arena_release(&roll.memory);
}
