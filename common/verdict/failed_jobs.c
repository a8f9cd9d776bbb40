#include "verdict/failed_jobs.h"

#include "shards/artifact_names.h"

void failed_jobs_release(struct failed_jobs *jobs)
{
	free(jobs->left.items);
	arena_release(&jobs->memory);
}

void failed_jobs_note(struct failed_jobs *jobs, const struct problem_record *problem)
{
	if (problem->level == LEVEL_WARNING && text_equals(problem->kind, "job-failed") &&
	    !problem->origin.past && !problem->origin.superseded)
		VECTOR_PUSH(jobs->left)->warning =
			record_copy(&problem_type, problem, &jobs->memory);
}

static int compare_with_fault(const void *config, const void *fault)
{
	return strcmp(config, ((const struct fault *)fault)->config);
}

static bool is_red_in(const struct judgement *judgement, const char *config)
{
	const struct fault *fault =
		judgement->red ? bsearch(config, judgement->faults.items, judgement->faults.count,
					 sizeof(*fault), compare_with_fault)
			       : NULL;

	return fault && fault->red;
}

static void tie_failure(struct job_ties *ties, struct sighting sighting,
			const struct judgement *judgement)
{
	const struct batch *batch = sighting.batch;
	struct case_record failure = { .batch = batch->token,
				       .config = batch->report_config,
				       .shard = batch->shard,
				       .run_id = batch->run_id,
				       .attempt = batch->attempt };

	if ((sighting.seen & SEEN_FINAL_BAD) && !batch->past && !batch->superseded &&
	    is_red_in(judgement, batch->config))
		job_ties_add_failure(ties, &failure);
}

void failed_jobs_tie_failures(struct job_ties *ties, const struct tally *tally,
			      struct verdict_rules rules)
{
	struct sightings sightings = { 0 };
	struct judgement judgement = { 0 };

	for (size_t test = 0; test < tally->tests.count; test++) {
		if (!tally->tests.items[test].failed)
			continue;
		executions_list(tally->executions, tally->tests.items[test].trail, &sightings);
		verdict_judge(&judgement, &sightings, rules);
		for (size_t i = 0; i < sightings.count; i++)
			tie_failure(ties, sightings.items[i], &judgement);
	}
	free(sightings.items);
	free(judgement.faults.items);
}

/* A warning gives its job's page, or at least its name in quotes. */
static const struct tied_job *find_job(const struct job_ties *ties,
				       const struct problem_record *problem)
{
	const struct tied_job *found = NULL;
	struct buf quoted = BUF_INIT;

	for (size_t i = 0; i < ties->jobs.count && !found; i++) {
		const struct tied_job *job = &ties->jobs.items[i];

		if (!job->newest || text_compare(job->record->url, problem->url))
			continue;
		buf_clear(&quoted);
		buf_printf(&quoted, "'%s'", text_or(job->record->name, ""));
		if (problem->url || text_contains(problem->message, quoted.data))
			found = job;
	}
	buf_release(&quoted);
	return found;
}

static bool has_failed(const struct tied_job *job)
{
	return text_equals(job->record->conclusion, "failure");
}

/* GitHub calls the legs of a matrix "NAME (VALUES)". */
static bool are_of_one_matrix(const struct tied_job *job, const struct tied_job *other)
{
	const char *name = text_or(job->record->name, ""), *values = strstr(name, " (");

	return values && job->record->origin.attempt == other->record->origin.attempt &&
	       !strncmp(name, text_or(other->record->name, ""),
			(size_t)(values - name) + strlen(" ("));
}

static void set_unnumbered_name(struct buf *out, const struct report_group *group)
{
	struct buf logical = BUF_INIT;

	artifact_name_add_logical(&logical, text_or(group->first->origin.artifact, ""));
	buf_clear(out);
	for (size_t i = 0; i < logical.len; i++)
		if (!ascii_is_digit(logical.data[i]))
			buf_putc(out, logical.data[i]);
	buf_release(&logical);
}

/* How many there are, and how many of them failed. */
struct census {
	size_t all, failed;
};

/* The artifacts of group's attempt whose names differ from its own only in their numbers. */
static struct census count_siblings(const struct job_ties *ties, const struct report_group *group)
{
	struct buf wanted = BUF_INIT, name = BUF_INIT;
	struct table all = { 0 }, failed = { 0 };
	struct census census;

	set_unnumbered_name(&wanted, group);
	for (size_t i = 0; i < ties->groups.count; i++) {
		const struct report_group *other = ties->groups.items[i];
		const struct origin *origin = &other->first->origin;

		set_unnumbered_name(&name, other);
		if (!origin->artifact || origin->attempt != group->first->origin.attempt ||
		    strcmp(buf_text(&name), buf_text(&wanted)) != 0)
			continue;
		table_insert(&all, origin->artifact);
		if (other->failed)
			table_insert(&failed, origin->artifact);
	}
	census = (struct census){ all.count, failed.count };
	table_release(&all);
	table_release(&failed);
	buf_release(&wanted);
	buf_release(&name);
	return census;
}

/*
 * Artifacts numbered by strategy.job-index name no leg. But with one for each leg, and as many with
 * a failure as there are failed legs, it does not matter which is whose.
 */
static bool matrix_adds_up(const struct job_ties *ties, const struct report_group *group,
			   const struct tied_job *job)
{
	struct census legs = { 0 }, artifacts;

	for (size_t i = 0; i < group->jobs.count; i++)
		if (!are_of_one_matrix(job, group->jobs.items[i]))
			return false;
	for (size_t i = 0; i < ties->jobs.count; i++) {
		const struct tied_job *leg = &ties->jobs.items[i];

		if (are_of_one_matrix(job, leg)) {
			legs.all++;
			legs.failed += has_failed(leg);
		}
	}
	artifacts = count_siblings(ties, group);
	return artifacts.all == legs.all && artifacts.failed == legs.failed;
}

static void add_doubt(struct buf *why, const struct report_group *group, const struct tied_job *job)
{
	const struct report_record *report = group->first;
	const struct tied_job *other = group->jobs.items[group->jobs.items[0] == job];

	buf_printf(why,
		   "the failed tests in %s would explain that, but they may be from job '%s'; to "
		   "tell which, run the tests with run-tests, or end the artifact's name with "
		   "_${{ job.check_run_id }}",
		   text_or(report->origin.artifact, text_or(report->config, "the reports")),
		   text_or(other->record->name, "unnamed"));
}

/* If it is not, this may add why. */
static bool is_explained(const struct job_ties *ties, const struct tied_job *job, struct buf *why)
{
	const struct report_group *doubtful = NULL;

	if (!has_failed(job)) {
		buf_puts(why, "a failed test does not explain a job that was cut short");
		return false;
	}
	for (size_t i = 0; i < ties->groups.count; i++) {
		const struct report_group *group = ties->groups.items[i];

		if (!group->failed || !report_group_may_be_from(group, job))
			continue;
		if (group->tied_by || (!doubtful && matrix_adds_up(ties, group, job)))
			return true;
		doubtful = doubtful ? doubtful : group;
	}
	if (doubtful)
		add_doubt(why, doubtful, job);
	return false;
}

/* A stream that lists no job may still warn of one, which is then the only one known. */
static bool is_only_job_explained(const struct failed_jobs *jobs, const struct job_ties *ties)
{
	bool any_failure = false;

	for (size_t i = 0; i < ties->groups.count; i++)
		any_failure |= ties->groups.items[i]->failed;
	return any_failure && !ties->jobs.count && jobs->left.count == 1;
}

bool failed_jobs_drop_explained(struct failed_jobs *jobs, const struct job_ties *ties)
{
	struct buf why = BUF_INIT;
	size_t kept = 0;

	for (size_t i = 0; i < jobs->left.count; i++) {
		const struct problem_record *warning = jobs->left.items[i].warning;
		const struct tied_job *job = find_job(ties, warning);

		buf_clear(&why);
		if (!(job ? is_explained(ties, job, &why) : is_only_job_explained(jobs, ties)))
			jobs->left.items[kept++] = (struct failed_job){
				warning, arena_strdup(&jobs->memory, buf_text_or_null(&why))
			};
	}
	jobs->left.count = kept;
	buf_release(&why);
	return kept;
}

void failed_jobs_raise(const struct failed_jobs *jobs, struct stage *stage)
{
	for (size_t i = 0; i < jobs->left.count; i++) {
		const struct failed_job *job = &jobs->left.items[i];
		struct problem_record problem = *job->warning;

		problem.level = LEVEL_ERROR;
		stage_problemf(stage, &problem, "%s; %s", text_or(problem.message, "a job failed"),
			       text_or(job->why, "no failed test of that job explains that"));
	}
}
