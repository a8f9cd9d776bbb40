#include "verdict/job_ties.h"

#include <inttypes.h>

#include "base/clock.h"
#include "shards/artifact_names.h"
#include "verdict/job_words.h"

struct group_member {
	const char *token;
	struct report_group *group;
};

/* One artifact of one attempt. */
struct upload {
	size_t groups;
	const struct report_group *tied; /* The first of them that is. */
	bool is_merged;			 /* Another is tied to another job. */
};

/* What a group says of itself. */
struct clues {
	const struct report_record *report;
	const struct table *indexed;
	int64_t job_id;
	struct maybe_int ran_at, uploaded;
	struct table words;
	struct word_match best; /* Of the jobs that are left, the one that the names speak for. */
};

typedef bool job_test(const struct tied_job *job, const struct clues *clues);

void job_ties_release(struct job_ties *ties)
{
	for (size_t i = 0; i < ties->jobs.count; i++)
		table_release(&ties->jobs.items[i].words);
	for (size_t i = 0; i < ties->groups.count; i++)
		free(ties->groups.items[i]->jobs.items);
	free(ties->jobs.items);
	free(ties->groups.items);
	free(ties->members.items);
	free(ties->failures.items);
	table_release(&ties->by_key);
	table_release(&ties->tokens);
	table_release(&ties->indexed);
	table_release(&ties->failed_tokens);
	arena_release(&ties->memory);
}

static struct maybe_int time_of(const char *text)
{
	int64_t seconds;

	return clock_parse(text, &seconds) ? known_int(seconds) : (struct maybe_int){ 0 };
}

void job_ties_add_job(struct job_ties *ties, const struct job_record *job, bool newest)
{
	struct tied_job *added;

	if (job->origin.past || !job_may_run_tests(job) || text_equals(job->conclusion, "skipped"))
		return;
	added = VECTOR_PUSH(ties->jobs);
	added->record = record_copy(&job_type, job, &ties->memory);
	added->newest = newest;
	added->began = time_of(job->began);
	added->ended = time_of(job->ended);
	job_words_of_name(&added->words, job->name);
}

static struct report_group *group_of(struct job_ties *ties, const struct report_record *report)
{
	const struct origin *origin = &report->origin;
	char *key = xasprintf("%s\n%020" PRId64 " %020" PRId64 " %" PRId64 "\n%s\n%s\n%s\n%s",
			      text_or(report->config, ""), report->shard, origin->attempt,
			      origin->run_id, text_or(origin->artifact, ""),
			      text_or(origin->uploaded, ""), text_or(report->runner, ""),
			      text_or(report->ran_at, ""));
	bool is_new;
	size_t entry = table_add(&ties->by_key, key, strlen(key), &is_new);

	free(key);
	if (is_new) {
		struct report_group *group = arena_alloc(&ties->memory, sizeof(*group));

		group->first = record_copy(&report_type, report, &ties->memory);
		group->key = table_key(&ties->by_key, entry);
		*VECTOR_PUSH(ties->groups) = group;
	}
	return ties->groups.items[entry];
}

/* Attempts may use the same token. The caller frees the result. */
static char *make_token(int64_t attempt, const char *token, size_t len)
{
	return xasprintf("%" PRId64 " %.*s", MAX(attempt, 1), (int)len, token);
}

void job_ties_add_report(struct job_ties *ties, const struct report_record *report)
{
	struct report_group *group;
	char *token;

	if (report->origin.past)
		return;
	group = group_of(ties, report);
	if (!report->token)
		return;
	token = make_token(report->origin.attempt, report->token, strlen(report->token));
	*VECTOR_PUSH(ties->members) =
		(struct group_member){ table_intern(&ties->tokens, token), group };
	free(token);
}

void job_ties_add_failure(struct job_ties *ties, const struct case_record *failure)
{
	const char *batch = text_or(failure->batch, "");
	size_t token_len = case_token_len(batch);
	struct report_record report = {
		.config = text_or(failure->config, NULL),
		.shard = failure->shard,
		.origin = { .run_id = failure->run_id, .attempt = failure->attempt },
	};
	char *token;

	if (!batch[token_len]) {
		group_of(ties, &report)->failed = true;
		return;
	}
	token = make_token(failure->attempt, batch, token_len);
	if (table_insert(&ties->failed_tokens, token)) {
		report.config = arena_strdup(&ties->memory, report.config);
		*VECTOR_PUSH(ties->failures) = report;
	}
	free(token);
}

static void mark_failed_groups(struct job_ties *ties)
{
	for (size_t i = 0; i < ties->members.count; i++) {
		const struct group_member *member = &ties->members.items[i];

		member->group->failed |= table_has(&ties->failed_tokens, member->token);
	}
	for (size_t i = 0; i < ties->failures.count; i++)
		if (!table_has(&ties->tokens, table_key(&ties->failed_tokens, i)))
			group_of(ties, &ties->failures.items[i])->failed = true;
}

static void find_uploads(struct job_ties *ties)
{
	struct table uploads = TABLE_INIT(struct upload *);
	struct buf key = BUF_INIT;

	for (size_t i = 0; i < ties->groups.count; i++) {
		struct report_group *group = ties->groups.items[i];
		const struct origin *origin = &group->first->origin;
		struct upload **upload;

		if (!origin->artifact)
			continue;
		buf_clear(&key);
		buf_printf(&key, "%" PRId64 " %s %s", origin->attempt,
			   text_or(origin->uploaded, ""), origin->artifact);
		upload = table_put(&uploads, key.data);
		if (!*upload)
			*upload = arena_alloc(&ties->memory, sizeof(**upload));
		group->upload = *upload;
		group->upload->groups++;
	}
	buf_release(&key);
	table_release(&uploads);
}

static void find_indexes(struct job_ties *ties)
{
	for (size_t i = 0; i < ties->jobs.count; i++)
		if (table_has(&ties->jobs.items[i].words, "0"))
			return;
	for (size_t i = 0; i < ties->groups.count; i++)
		job_words_note_index(&ties->indexed, ties->groups.items[i]->first->origin.artifact);
}

/* What is not known rules nothing out. */
static bool is_within(struct maybe_int time, struct maybe_int began, struct maybe_int ended,
		      int64_t slack)
{
	return !time.known || ((!began.known || time.value >= began.value - slack) &&
			       (!ended.known || time.value <= ended.value + slack));
}

static bool has_the_id(const struct tied_job *job, const struct clues *clues)
{
	return clues->job_id && clues->job_id == job->record->job_id;
}

static bool had_the_runner(const struct tied_job *job, const struct clues *clues)
{
	return text_equals(job->record->runner, clues->report->runner);
}

static bool was_testing(const struct tied_job *job, const struct clues *clues)
{
	return clues->ran_at.known && job->began.known &&
	       is_within(clues->ran_at, job->began, job->ended, 0);
}

/* Only GitHub's artifacts have a sure attempt; other reports take that of the job that reads them.
 */
static bool is_of_the_attempt(const struct tied_job *job, const struct clues *clues)
{
	int64_t own = MAX(job->record->origin.attempt, 1), wanted = clues->report->origin.attempt;

	return own == wanted ||
	       (job->newest && !clues->uploaded.known && (!wanted || own < wanted));
}

/* The job that reads the artifacts made one only if it is known to have been running by then. */
static bool may_have_made_it(const struct tied_job *job, const struct clues *clues)
{
	return is_of_the_attempt(job, clues) &&
	       (job->record->role != JOB_REPORT || !clues->report->origin.artifact ||
		(job->began.known && clues->uploaded.known &&
		 job->began.value < clues->uploaded.value));
}

static bool was_running(const struct tied_job *job, const struct clues *clues)
{
	return is_within(clues->uploaded, job->began, job->ended, JOB_TIES_JOB_SLACK_SECONDS);
}

static bool was_uploading(const struct tied_job *job, const struct clues *clues)
{
	struct period_rows steps = job->record->uploads;

	for (size_t i = 0; i < steps.count && clues->uploaded.known; i++)
		if (is_within(clues->uploaded, time_of(steps.items[i].began),
			      time_of(steps.items[i].ended), JOB_TIES_STEP_SLACK_SECONDS))
			return true;
	return false;
}

/* A job is outdone if the best has all the words that it has, and more. */
static bool is_not_outdone(const struct tied_job *job, const struct clues *clues)
{
	uint64_t shared = job_words_match(&job->words, &clues->words).shared;

	return shared == clues->best.shared || (shared & ~clues->best.shared);
}

/* "test-linux" is of "test (linux)" rather than of "test (linux, gpu)". */
static bool is_named_in_full(const struct tied_job *job, const struct clues *clues)
{
	struct word_match match = job_words_match(&job->words, &clues->words);

	return match.whole && match.count > 1;
}

/* Keeps the jobs that pass the test. If none does, it tells nothing and all are kept. */
static bool narrow(struct report_group *group, job_test *test, const struct clues *clues)
{
	size_t kept = 0;

	for (size_t i = 0; i < group->jobs.count; i++)
		if (test(group->jobs.items[i], clues))
			group->jobs.items[kept++] = group->jobs.items[i];
	if (kept)
		group->jobs.count = kept;
	return kept;
}

bool report_group_may_be_from(const struct report_group *group, const struct tied_job *job)
{
	for (size_t i = 0; i < group->jobs.count; i++)
		if (group->jobs.items[i] == job)
			return true;
	return false;
}

static bool conclude(struct report_group *group, enum tie_evidence evidence)
{
	if (group->jobs.count == 1)
		group->tied_by = evidence;
	return group->tied_by;
}

static void narrow_by_name(struct report_group *group, struct clues *clues)
{
	bool all_alike = true;

	/* The folders of one job's artifact may be called like other jobs. */
	job_words_of_report(&clues->words, clues->report,
			    group->upload && group->upload->groups > 1, clues->indexed);
	for (size_t i = 0; i < group->jobs.count; i++) {
		struct word_match match =
			job_words_match(&group->jobs.items[i]->words, &clues->words);

		if ((match.specific || match.whole) && match.count > clues->best.count)
			clues->best = match;
	}
	narrow(group, is_not_outdone, clues);
	for (size_t i = 0; i < group->jobs.count; i++)
		all_alike &= job_words_match(&group->jobs.items[i]->words, &clues->words).shared ==
			     clues->best.shared;
	if (all_alike)
		narrow(group, is_named_in_full, clues);
}

/* From the surest evidence to the least sure. The first two hold across attempts. */
static void weigh_clues(struct report_group *group, struct clues *clues)
{
	bool by_runner = narrow(group, had_the_runner, clues);

	if (by_runner && narrow(group, was_testing, clues) && conclude(group, TIE_RUNNER))
		return;
	if (narrow(group, has_the_id, clues) && conclude(group, TIE_JOB_ID))
		return;
	if (!narrow(group, may_have_made_it, clues))
		group->jobs.count = 0;
	if (conclude(group, by_runner ? TIE_RUNNER : TIE_ELIMINATION))
		return;
	narrow(group, was_running, clues);
	narrow(group, was_uploading, clues);
	if (conclude(group, TIE_TIME))
		return;
	narrow_by_name(group, clues);
	conclude(group, TIE_NAME);
}

static void tie_group(struct job_ties *ties, struct report_group *group)
{
	const struct origin *origin = &group->first->origin;
	struct clues clues = { .report = group->first,
			       .indexed = &ties->indexed,
			       .job_id = artifact_name_job_id(text_or(origin->artifact, "")),
			       .ran_at = time_of(group->first->ran_at),
			       .uploaded = time_of(origin->uploaded) };

	for (size_t i = 0; i < ties->jobs.count; i++) {
		int64_t run_id = ties->jobs.items[i].record->origin.run_id;

		if (!run_id || !origin->run_id || run_id == origin->run_id)
			*VECTOR_PUSH(group->jobs) = &ties->jobs.items[i];
	}
	weigh_clues(group, &clues);
	table_release(&clues.words);
}

/* A report that tells nothing is from the job that the rest of its artifact is from. */
static void tie_companions(struct job_ties *ties)
{
	for (size_t i = 0; i < ties->groups.count; i++) {
		const struct report_group *group = ties->groups.items[i];
		struct upload *upload = group->upload;

		if (!upload || !group->tied_by)
			continue;
		upload->tied = upload->tied ? upload->tied : group;
		upload->is_merged |= upload->tied->jobs.items[0] != group->jobs.items[0];
	}
	for (size_t i = 0; i < ties->groups.count; i++) {
		struct report_group *group = ties->groups.items[i];
		const struct upload *upload = group->upload;

		if (group->tied_by || !upload || !upload->tied || upload->is_merged ||
		    !report_group_may_be_from(group, upload->tied->jobs.items[0]))
			continue;
		group->jobs.items[0] = upload->tied->jobs.items[0];
		group->jobs.count = 1;
		group->tied_by = upload->tied->tied_by;
	}
}

/* Gives a report the one job left that has none. A job seldom names only some of its artifacts. */
static bool eliminate(struct report_group *group)
{
	struct tied_job *left = NULL;

	for (size_t i = 0; i < group->jobs.count; i++) {
		if (group->jobs.items[i]->has_report)
			continue;
		if (left)
			return false;
		left = group->jobs.items[i];
	}
	if (!left)
		return false;
	group->jobs.items[0] = left;
	group->jobs.count = 1;
	return conclude(group, TIE_ELIMINATION);
}

/* The ties of one round count only from the next, so that none depends on their order. */
static bool eliminate_once(struct job_ties *ties)
{
	bool any = false;

	for (size_t i = 0; i < ties->groups.count; i++)
		if (ties->groups.items[i]->tied_by)
			ties->groups.items[i]->jobs.items[0]->has_report = true;
	for (size_t i = 0; i < ties->groups.count; i++)
		any |= !ties->groups.items[i]->tied_by && eliminate(ties->groups.items[i]);
	return any;
}

static int compare_jobs(const void *a, const void *b)
{
	const struct job_record *one = ((const struct tied_job *)a)->record;
	const struct job_record *other = ((const struct tied_job *)b)->record;
	int order = text_compare(one->name, other->name);

	return order ? order : COMPARE(one->job_id, other->job_id);
}

static int compare_groups(const void *a, const void *b)
{
	return strcmp((*(struct report_group *const *)a)->key,
		      (*(struct report_group *const *)b)->key);
}

void job_ties_settle(struct job_ties *ties)
{
	mark_failed_groups(ties);
	find_uploads(ties);
	find_indexes(ties);
	VECTOR_SORT(ties->jobs, compare_jobs);
	VECTOR_SORT(ties->groups, compare_groups);
	for (size_t i = 0; i < ties->groups.count; i++)
		tie_group(ties, ties->groups.items[i]);
	tie_companions(ties);
	while (eliminate_once(ties))
		continue;
}

static struct tie_record describe(const struct report_group *group)
{
	const struct report_record *report = group->first;
	const struct job_record *job = group->jobs.items[0]->record;

	return (struct tie_record){ .config = report->config,
				    .shard = report->shard,
				    .attempt = report->origin.attempt,
				    .artifact = report->origin.artifact,
				    .job = job->name,
				    .job_id = job->job_id,
				    .url = job->url,
				    .by = group->tied_by };
}

void job_ties_each(const struct job_ties *ties,
		   void (*take)(const struct tie_record *tie, void *context), void *context)
{
	struct table seen = { 0 };
	struct buf key = BUF_INIT;

	for (size_t i = 0; i < ties->groups.count; i++) {
		struct tie_record tie;

		if (!ties->groups.items[i]->tied_by)
			continue;
		tie = describe(ties->groups.items[i]);
		buf_clear(&key);
		buf_printf(&key, "%" PRId64 " %" PRId64 " %" PRId64 " %s\n%s", tie.job_id,
			   tie.shard, tie.attempt, text_or(tie.config, ""),
			   text_or(tie.artifact, ""));
		if (table_insert(&seen, key.data))
			take(&tie, context);
	}
	buf_release(&key);
	table_release(&seen);
}
