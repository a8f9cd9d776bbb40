#include "remote/job_list.h"

#include "base/env.h"
#include "base/glob.h"
#include "remote/github.h"

/* One job's end and the next one's queuing are timed by different clocks. */
#define CLOCK_SLACK_SECONDS 2

/* The entries of one name, oldest attempt first. */
struct namesakes {
	struct listed_job *first, *end;
};

void job_list_release(struct job_list *list)
{
	free(list->jobs.items);
	arena_release(&list->memory);
}

static const char *keep_text(struct job_list *list, const json_t *object, const char *key)
{
	return arena_strdup(&list->memory, text_or(json_get_text(object, key), NULL));
}

/* A step with no name of its own is called "Run actions/upload-artifact@v7". */
static bool is_upload(const json_t *step)
{
	static const char *const words[] = { "upload", "artifact", "archive",
					     "save",   "store",	   "publish" };
	const char *name = json_get_text(step, "name");

	if (text_contains_nocase(name, "download") || text_contains_nocase(name, "restore") ||
	    text_equals(json_get_text(step, "conclusion"), "skipped"))
		return false;
	for (size_t i = 0; i < ARRAY_LEN(words); i++)
		if (text_contains_nocase(name, words[i]))
			return true;
	return false;
}

static struct period_rows find_uploads(struct job_list *list, const json_t *steps)
{
	struct period_row *rows = NULL;
	const json_t *step;
	size_t i, count = 0;

	json_array_foreach(steps, i, step) {
		if (!is_upload(step) || !json_get_text(step, "started_at"))
			continue;
		if (!rows)
			rows = arena_alloc(&list->memory, json_array_size(steps) * sizeof(*rows));
		rows[count++] = (struct period_row){ keep_text(list, step, "started_at"),
						     keep_text(list, step, "completed_at") };
	}
	return (struct period_rows){ rows, count };
}

static bool has_expression(const struct listed_job *job)
{
	return text_contains(job->record.name, "${{");
}

/*
 * A job that never got a runner has no steps either, but it has the labels that it waited for, or
 * else it was skipped or cancelled before they were worked out.
 */
static bool is_check_run(const struct listed_job *job, const json_t *json)
{
	const char *conclusion = job->record.conclusion;

	return !job->ran && !has_expression(job) && json_is_array(json_object_get(json, "steps")) &&
	       !json_array_size(json_object_get(json, "labels")) &&
	       !json_get_text(json, "runner_group_name") && !text_equals(conclusion, "skipped") &&
	       !text_equals(conclusion, "cancelled") && !text_equals(conclusion, "startup_failure");
}

void job_list_add(struct job_list *list, const json_t *json, const struct origin *run)
{
	const json_t *steps = json_object_get(json, "steps");
	int64_t attempt = json_get_int(json, "run_attempt");
	struct listed_job *job;

	if (attempt > run->attempt)
		return;
	job = VECTOR_PUSH(list->jobs);
	job->record = (struct job_record){
		.name = text_or(keep_text(list, json, "name"), "unnamed"),
		.job_id = json_get_int(json, "id"),
		.conclusion = keep_text(list, json, "conclusion"),
		.url = keep_text(list, json, "html_url"),
		.runner = keep_text(list, json, "runner_name"),
		.began = keep_text(list, json, "started_at"),
		.ended = keep_text(list, json, "completed_at"),
		.uploads = find_uploads(list, steps),
		.origin = *run,
	};
	if (attempt > 0)
		job->record.origin.attempt = attempt;
	job->queued = github_time(json, "created_at");
	job->started = github_time(json, "started_at");
	job->completed = github_time(json, "completed_at");
	job->ran = json_array_size(steps) || job->record.runner;
	if (is_check_run(job, json))
		job->record.role = JOB_CHECK_RUN;
}

static int64_t attempt_of(const struct listed_job *job)
{
	return job->record.origin.attempt;
}

/* A check run may have a job's name, and is no attempt of that job. */
static int compare_names(const struct listed_job *one, const struct listed_job *other)
{
	int order = strcmp(one->record.name, other->record.name);

	return order ? order
		     : COMPARE(one->record.role == JOB_CHECK_RUN,
			       other->record.role == JOB_CHECK_RUN);
}

static int compare_jobs(const void *a, const void *b)
{
	const struct listed_job *one = a, *other = b;
	int order = compare_names(one, other);

	order = order ? order : COMPARE(attempt_of(one), attempt_of(other));
	return order ? order : COMPARE(one->record.job_id, other->record.job_id);
}

static struct namesakes namesakes_from(const struct job_list *list, size_t first)
{
	struct listed_job *jobs = list->jobs.items;
	size_t end = first;

	while (end < list->jobs.count && !compare_names(&jobs[first], &jobs[end]))
		end++;
	return (struct namesakes){ jobs + first, jobs + end };
}

/* A partial re-run lists the other jobs again, with new ids and their old times. */
static bool repeats(const struct listed_job *job, const struct listed_job *earlier)
{
	return attempt_of(earlier) < attempt_of(job) && job->completed &&
	       job->started == earlier->started && job->completed == earlier->completed &&
	       !text_compare(job->record.runner, earlier->record.runner) &&
	       !text_compare(job->record.conclusion, earlier->record.conclusion);
}

static void find_newest(struct namesakes same)
{
	for (struct listed_job *job = same.first; job < same.end; job++) {
		struct listed_job *original = same.first;

		while (original < job && !repeats(job, original))
			original++;
		job->is_copy = original < job;
		original->is_newest |= attempt_of(job) == attempt_of(same.end - 1);
	}
}

/* Several jobs may be running, so this gives a higher number to one that is more likely ours. */
static int likeness_to_us(const struct listed_job *job)
{
	if (job->record.conclusion || job->record.role == JOB_CHECK_RUN || !job->is_newest)
		return 0;
	if (text_equals(job->record.runner, env_text("RUNNER_NAME")))
		return 3;
	return text_equals(job->record.name, env_text("GITHUB_JOB")) ? 2 : 1;
}

/* NULL if it cannot be told. */
static struct listed_job *find_own_job(const struct job_list *list)
{
	struct listed_job *own = NULL;
	int best = 0;

	for (size_t i = 0; i < list->jobs.count; i++) {
		int likeness = likeness_to_us(&list->jobs.items[i]);

		if (likeness && likeness >= best)
			own = likeness > best ? &list->jobs.items[i] : NULL;
		best = MAX(best, likeness);
	}
	return own;
}

/* One that was queued before the other's end has only waited for a runner. */
static bool waited_for(const struct listed_job *job, const struct listed_job *other)
{
	return other->completed && job->started >= other->completed &&
	       job->started > other->started &&
	       (!job->queued || job->queued + CLOCK_SLACK_SECONDS >= other->completed);
}

/* Goes by the last attempt that ran both: either may have been run again by itself. */
static bool follows(struct namesakes job, struct namesakes report)
{
	for (const struct listed_job *one = job.end; one-- > job.first;)
		for (const struct listed_job *other = report.end; other-- > report.first;)
			if (!one->is_copy && !other->is_copy &&
			    attempt_of(one) == attempt_of(other))
				return waited_for(one, other);
	return false;
}

/*
 * A job that needs the report is not listed in this attempt until the report is done, so its
 * failure in the attempt before would look current.
 */
static void mark_followers(struct job_list *list, struct listed_job *own)
{
	const struct listed_job *first = own;
	struct namesakes report, same;

	while (first > list->jobs.items && !compare_names(first - 1, own))
		first--;
	report = namesakes_from(list, (size_t)(first - list->jobs.items));
	for (size_t i = 0; i < list->jobs.count; i += (size_t)(same.end - same.first)) {
		same = namesakes_from(list, i);
		if (same.first->record.role || same.first == report.first || !follows(same, report))
			continue;
		for (struct listed_job *job = same.first; job < same.end; job++)
			job->record.role = JOB_AFTER_REPORT;
	}
	for (struct listed_job *job = report.first; job < report.end; job++)
		job->record.role = JOB_REPORT;
}

/* Adds a glob for what a name becomes once its ${{ expressions }} have values. */
static void add_name_glob(struct buf *glob, const char *name)
{
	while (*name) {
		if (text_starts_with(name, "${{")) {
			const char *end = strstr(name, "}}");

			name = end ? end + strlen("}}") : "";
			buf_putc(glob, '*');
			continue;
		}
		if (strchr("*?[\\", *name))
			buf_putc(glob, '\\');
		buf_putc(glob, *name++);
	}
}

/*
 * 0 if leg is not of that matrix, and else more the more of its name the matrix spells out. The
 * legs of "test" are "test (linux)", and the jobs of a workflow that it calls "test / unit".
 */
static size_t fit_of_leg(const struct listed_job *matrix, const struct listed_job *leg)
{
	static const char *const endings[] = { "", " (*)", " / *", " (*) / *" };
	struct buf glob = BUF_INIT;
	size_t fit = 0, name_len;

	add_name_glob(&glob, matrix->record.name);
	name_len = glob.len;
	for (size_t i = 0; i < ARRAY_LEN(endings) && !fit; i++) {
		buf_truncate(&glob, name_len);
		buf_puts(&glob, endings[i]);
		if (glob_match(glob.data, leg->record.name))
			fit = 1 + name_len;
	}
	buf_release(&glob);
	return fit;
}

static bool is_bare_matrix_before(const struct listed_job *job, const struct listed_job *leg)
{
	return job->is_newest && !job->ran && attempt_of(job) < attempt_of(leg) &&
	       (!job->record.role || job->record.role == JOB_EXPANDED) &&
	       (has_expression(job) || text_equals(job->record.conclusion, "cancelled"));
}

/* A job that is new in a later attempt shows that one matrix has run, though others fit it too. */
static void mark_matrix_of(struct job_list *list, const struct listed_job *leg)
{
	struct listed_job *best = NULL;
	size_t best_fit = 0;

	for (size_t i = 0; i < list->jobs.count; i++) {
		struct listed_job *job = &list->jobs.items[i];
		size_t fit = is_bare_matrix_before(job, leg) ? fit_of_leg(job, leg) : 0;

		if (fit > best_fit || (best && fit == best_fit && best->record.role)) {
			best = job;
			best_fit = fit;
		}
	}
	if (best)
		best->record.role = JOB_EXPANDED;
}

void job_list_settle(struct job_list *list, bool inside)
{
	struct listed_job *own;
	struct namesakes same;

	VECTOR_SORT(list->jobs, compare_jobs);
	for (size_t i = 0; i < list->jobs.count; i += (size_t)(same.end - same.first)) {
		same = namesakes_from(list, i);
		find_newest(same);
	}
	own = inside ? find_own_job(list) : NULL;
	if (own)
		mark_followers(list, own);
	for (size_t i = 0; i < list->jobs.count; i += (size_t)(same.end - same.first)) {
		same = namesakes_from(list, i);
		if (attempt_of(same.first) > 1 && !same.end[-1].record.role &&
		    !text_equals(same.end[-1].record.conclusion, "skipped"))
			mark_matrix_of(list, same.first);
	}
}
