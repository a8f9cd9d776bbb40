#include "judge/quarantine.h"

#include <inttypes.h>

#include "judge/quarantine_match.h"
#include "verdict/missing_evidence.h"

struct quarantine {
	const char *path;
	const struct tally *tally;
	struct stage *stage;
	struct quarantine_file file;
	size_t own_entries; /* Those of the issues follow, and are not reviewed. */
	struct quarantine_index *index;
};

/* What the tests that an entry matches say of it. */
struct review {
	bool held; /* One of them has not been green for long enough. */
	struct streak weakest;
};

/* Problems of one kind, of which only the first are named. */
struct complaints {
	struct problem_record problem;
	size_t count;
};

static struct complaints complaints_of(const struct quarantine *quarantine,
				       enum problem_level level, const char *kind)
{
	return (struct complaints){ { .level = level, .kind = kind, .path = quarantine->path }, 0 };
}

static void complain(struct quarantine *quarantine, struct complaints *complaints,
		     const struct quarantine_entry *entry, const char *what)
{
	char line[sizeof(": line 9223372036854775807")] = "";

	if (++complaints->count > MISSING_EVIDENCE_MAX_NAMED)
		return;
	if (entry && entry->line)
		snprintf(line, sizeof(line), ": line %" PRId64, entry->line);
	complaints->problem.url = entry ? entry->link : NULL;
	stage_problemf(quarantine->stage, &complaints->problem, "%s%s: %s%s", quarantine->path,
		       line, entry ? entry->text : "", what);
}

static void count_the_rest(struct quarantine *quarantine, struct complaints *complaints,
			   const char *what)
{
	complaints->problem.url = NULL;
	if (complaints->count > MISSING_EVIDENCE_MAX_NAMED)
		stage_problemf(quarantine->stage, &complaints->problem, "%s: %zu more entries %s",
			       quarantine->path, complaints->count - MISSING_EVIDENCE_MAX_NAMED,
			       what);
}

static void read_file(struct quarantine *quarantine, const char *path)
{
	struct complaints flaws;
	struct source *source;
	struct error err;

	if (!path)
		return;
	quarantine->path = path;
	flaws = complaints_of(quarantine, LEVEL_ERROR, "bad-quarantine");
	quarantine->file.flaws.count = 0;
	source = source_open(path, &err);
	if (!source || quarantine_file_read(&quarantine->file, source, &err) < 0)
		complain(quarantine, &flaws, NULL, err.message);
	for (size_t i = 0; i < quarantine->file.flaws.count; i++)
		complain(quarantine, &flaws, NULL, quarantine->file.flaws.items[i]);
	count_the_rest(quarantine, &flaws, "cannot be read");
	source_free(source);
}

static void drop_expired(struct quarantine *quarantine)
{
	struct complaints expired = complaints_of(quarantine, LEVEL_WARNING, "quarantine-expired");
	struct quarantine_entry *entries = quarantine->file.entries.items;
	struct buf what = BUF_INIT;
	size_t kept = 0;

	for (size_t i = 0; i < quarantine->file.entries.count; i++) {
		const char *until = entries[i].until;

		if (!quarantine_entry_has_expired(&entries[i])) {
			entries[kept++] = entries[i];
			continue;
		}
		buf_clear(&what);
		buf_printf(&what, " expired on %s and no longer applies; renew or remove it",
			   until);
		complain(quarantine, &expired, &entries[i], what.data);
	}
	quarantine->file.entries.count = kept;
	count_the_rest(quarantine, &expired, "have expired");
	buf_release(&what);
}

struct quarantine *quarantine_new(const char *path, const char *issues_path,
				  const struct tally *tally, struct stage *stage)
{
	struct quarantine *quarantine = xcalloc(1, sizeof(*quarantine));

	*quarantine = (struct quarantine){ .tally = tally, .stage = stage };
	read_file(quarantine, path);
	drop_expired(quarantine);
	quarantine->own_entries = quarantine->file.entries.count;
	read_file(quarantine, issues_path);
	quarantine->path = path;
	quarantine->index = quarantine_index_new(&quarantine->file, tally);
	return quarantine;
}

void quarantine_free(struct quarantine *quarantine)
{
	if (!quarantine)
		return;
	quarantine_index_free(quarantine->index);
	quarantine_file_release(&quarantine->file);
	free(quarantine);
}

bool quarantine_covers(struct quarantine *quarantine, size_t test,
		       const struct judgement *judgement, const char **link)
{
	const char *first_link = NULL;

	for (size_t f = 0; f < judgement->faults.count; f++) {
		const struct fault *fault = &judgement->faults.items[f];

		if (fault->red == judgement->red &&
		    !quarantine_index_excuses(quarantine->index, test, fault, &first_link))
			return false;
	}
	*link = first_link;
	return true;
}

static bool ran_under(const struct quarantine *quarantine, const struct quarantine_entry *entry,
		      size_t test)
{
	for (uint32_t trail = quarantine->tally->tests.items[test].trail; trail;) {
		struct sighting sighting =
			executions_step_back(quarantine->tally->executions, &trail);

		if (!sighting.batch->past &&
		    (quarantine_entry_holds_in(entry, sighting.batch->config) ||
		     quarantine_entry_holds_in(entry, sighting.batch->report_config)))
			return true;
	}
	return false;
}

/* Of tests that never went wrong, one is enough to show that an entry is in use. */
static void review_test(struct quarantine *quarantine, size_t test, struct streak streak,
			bool *matched, struct review *reviews)
{
	struct tags found = quarantine_index_find(quarantine->index, test,
						  streak.earlier_bad_runs ? NULL : matched);

	for (size_t i = 0; i < found.count; i++) {
		struct review *review = &reviews[found.items[i]];

		if (!ran_under(quarantine, &quarantine->file.entries.items[found.items[i]], test))
			continue;
		matched[found.items[i]] = true;
		if (!streak.earlier_bad_runs)
			continue;
		review->held |= streak.green_runs < streak_runs_needed(streak);
		if (!review->weakest.earlier_bad_runs ||
		    streak.green_runs < review->weakest.green_runs)
			review->weakest = streak;
	}
}

void quarantine_review(struct quarantine *quarantine, const uint32_t *order,
		       const struct flake_stats *past,
		       void (*take)(const struct release_record *release, void *context),
		       void *context)
{
	struct complaints unused = complaints_of(quarantine, LEVEL_WARNING, "quarantine-unmatched");
	size_t count = quarantine->file.entries.count;
	struct review *reviews = xcalloc(count, sizeof(*reviews));
	bool *matched = xcalloc(count, sizeof(*matched));

	for (size_t i = 0; i < quarantine->tally->tests.count; i++)
		if (tally_executions(quarantine->tally, order[i]))
			review_test(quarantine, order[i],
				    past ? flake_stats_streak(past, order[i])
					 : (struct streak){ 0 },
				    matched, reviews);
	for (size_t i = 0; i < quarantine->own_entries; i++) {
		const struct quarantine_entry *entry = &quarantine->file.entries.items[i];
		struct streak streak = reviews[i].weakest;

		if (!matched[i])
			complain(quarantine, &unused, entry, " matches no test of this run");
		else if (streak.earlier_bad_runs && !reviews[i].held)
			take(&(struct release_record){ entry->text, entry->link, streak.green_runs,
						       known_real(streak_earlier_rate(streak)) },
			     context);
	}
	count_the_rest(quarantine, &unused, "match no test of this run");
	free(matched);
	free(reviews);
}
