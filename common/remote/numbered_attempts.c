#include "remote/numbered_attempts.h"

#include "base/clock.h"
#include "shards/artifact_names.h"

/* GitHub's clocks for artifacts and for steps may differ by this much. */
#define SLACK_SECONDS 2

enum rerun { RERUN_NO, RERUN_MAYBE, RERUN_YES };

struct uploaders {
	size_t all, run_again;
};

static bool is_during(int64_t time, const char *began, const char *ended)
{
	int64_t first, last;

	return clock_parse(began, &first) && clock_parse(ended, &last) &&
	       time >= first - SLACK_SECONDS && time <= last + SLACK_SECONDS;
}

static bool was_uploading(const struct job_record *job, int64_t time)
{
	for (size_t i = 0; i < job->uploads.count; i++)
		if (is_during(time, job->uploads.items[i].began, job->uploads.items[i].ended))
			return true;
	return false;
}

static void count_job(struct uploaders *uploaders, const struct listed_job *job)
{
	uploaders->all++;
	uploaders->run_again += !job->is_newest;
}

/* Was the job that uploaded the item run again? */
static enum rerun find_rerun(const struct item *item, const struct job_list *jobs)
{
	struct uploaders running = { 0 }, uploading = { 0 }, best;

	for (size_t i = 0; i < jobs->jobs.count; i++) {
		const struct listed_job *job = &jobs->jobs.items[i];

		if (job->is_copy || !job->ran ||
		    job->record.origin.attempt != item->origin.attempt ||
		    !is_during(item->created, job->record.began, job->record.ended))
			continue;
		count_job(&running, job);
		if (was_uploading(&job->record, item->created))
			count_job(&uploading, job);
	}
	best = uploading.all ? uploading : running;
	if (!best.run_again)
		return RERUN_NO;
	return best.run_again == best.all ? RERUN_YES : RERUN_MAYBE;
}

/* As in 3.2, or in the 2of4 of a shard. */
static bool is_part_of_more(const char *name, const char *start, const char *end)
{
	size_t before = (size_t)(start - name);

	return (before >= 2 && start[-1] == '.' && ascii_is_digit(start[-2])) ||
	       (*end == '.' && ascii_is_digit(end[1])) ||
	       (before >= 2 && text_starts_with(start - 2, "of")) || text_starts_with(end, "of");
}

/* Moves *at past the next number that is the item's attempt, and sets key to the name without it.
 */
static bool next_key(const struct item *item, const char **at, struct buf *key)
{
	while (*(*at += strcspn(*at, "0123456789"))) {
		const char *start = *at, *end = start;
		int64_t number;

		*at += strspn(*at, "0123456789");
		if (!number_take(&end, &number) || number != item->origin.attempt ||
		    is_part_of_more(item->name, start, end))
			continue;
		buf_clear(key);
		buf_printf(key, "%.*s\n%s", (int)(start - item->name), item->name, end);
		return true;
	}
	return false;
}

/* In how many attempts a name occurs. */
struct occurrence {
	int64_t attempt, attempts;
};

static void count_attempts(const struct artifact_list *list, struct table *names)
{
	for (size_t i = 0; i < list->items.count; i++) {
		const struct item *item = &list->items.items[i];
		struct occurrence *seen;

		if (item->store != STORE_GITHUB)
			continue;
		seen = table_put(names, item->name);
		seen->attempts += seen->attempt != item->origin.attempt;
		seen->attempt = item->origin.attempt;
	}
}

static void join(struct item *item, const struct item *earlier, const struct job_list *jobs)
{
	enum rerun rerun = find_rerun(earlier, jobs);

	if (rerun == RERUN_YES)
		item->origin.artifact = earlier->origin.artifact;
	else if (rerun == RERUN_MAYBE)
		item->may_repeat = earlier->name;
}

void numbered_attempts_join(struct artifact_list *list, const struct job_list *jobs)
{
	struct table names = TABLE_INIT(struct occurrence),
		     latest = TABLE_INIT(const struct item *);
	struct buf key = BUF_INIT;

	count_attempts(list, &names);
	for (size_t i = list->items.count; i--;) {
		struct item *item = &list->items.items[i];
		const struct occurrence *seen = table_get(&names, item->name);

		/* A name that says "attempt-2" is understood as it is. */
		if (item->store != STORE_GITHUB || seen->attempts != 1 ||
		    artifact_name_attempt(item->name))
			continue;
		for (const char *at = item->name; next_key(item, &at, &key);) {
			const struct item **earlier = table_put(&latest, key.data);

			if (*earlier && (*earlier)->origin.attempt < item->origin.attempt)
				join(item, *earlier, jobs);
			*earlier = item;
		}
	}
	buf_release(&key);
	table_release(&latest);
	table_release(&names);
}
