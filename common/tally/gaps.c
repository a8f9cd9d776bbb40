#include "tally/gaps.h"

#include <inttypes.h>

#include "base/source.h"
#include "stream/identity.h"

bool gaps_is_missing_evidence(const struct problem_record *problem)
{
	return (problem->level == LEVEL_ERROR || problem->lowered) && !problem->origin.past &&
	       !problem->origin.superseded;
}

void gaps_raise_no_tests(struct stage *stage)
{
	stage_error(stage, "no-tests", NULL,
		    "the input holds no test; check the paths and artifact names, or pass "
		    "--allow-empty");
}

/* Two shards of one configuration and run that both ran a test. */
struct overlap {
	const struct batch *batch;
	int64_t low, high;
};

static struct overlap find_overlap(const struct sightings *sightings)
{
	struct overlap found = { 0 };

	for (size_t i = 0; i < sightings->count; i++) {
		const struct batch *batch = sightings->items[i].batch;

		if (batch->past || batch->superseded || !batch->shard ||
		    sightings->items[i].seen == SEEN(CASE_SKIPPED))
			continue;
		if (found.batch && found.batch->sha == batch->sha &&
		    found.batch->config == batch->config && found.batch->run_id == batch->run_id) {
			found.low = MIN(found.low, batch->shard);
			found.high = MAX(found.high, batch->shard);
		} else if (found.low == found.high) {
			found = (struct overlap){ batch, batch->shard, batch->shard };
		}
	}
	return found;
}

static void warn_of_overlap(struct stage *stage, const char *id, struct overlap overlap)
{
	struct problem_record problem = { .level = LEVEL_WARNING,
					  .kind = "shard-overlap",
					  .config = overlap.batch->config };

	stage_problemf(stage, &problem,
		       "%s ran in shards %" PRId64 " and %" PRId64
		       " of %s; shards that split the tests differently may also leave some out",
		       id, overlap.low, overlap.high, text_or(problem.config, "the run"));
}

void gaps_check_overlap(const struct tally *tally, const uint32_t *order, struct stage *stage)
{
	bool *sound = xcalloc(trails_count(tally->trails), sizeof(*sound));
	struct sightings sightings = { 0 };
	struct buf id = BUF_INIT;
	size_t overlaps = 0;

	for (size_t i = 0; i < tally->tests.count; i++) {
		const struct tally_test *test = &tally->tests.items[order[i]];
		struct overlap overlap;

		/* Every shard repeats a module that would not load. */
		if (test->synthetic || sound[test->trail])
			continue;
		trails_list(tally->trails, test->trail, &sightings);
		overlap = find_overlap(&sightings);
		sound[test->trail] = overlap.low == overlap.high;
		if (!sound[test->trail] && ++overlaps <= GAPS_MAX_NAMED)
			warn_of_overlap(stage, roster_id(tally->roster, order[i], &id), overlap);
	}
	if (overlaps > GAPS_MAX_NAMED)
		stage_warn(stage, "shard-overlap", NULL, "%zu more ran in several shards",
			   overlaps - GAPS_MAX_NAMED);
	buf_release(&id);
	free(sightings.items);
	free(sound);
}

static void add_ids_that_ran(struct table *ran, const struct tally *tally)
{
	struct aliases aliases = { 0 };

	for (size_t test = 0; test < tally->tests.count; test++) {
		if (!tally->tests.items[test].current)
			continue;
		tally_aliases(tally, test, &aliases);
		for (size_t i = 0; i < aliases.count; i++) {
			const char *id = aliases.items[i], *group = strrchr(id, '@');

			table_insert(ran, id);
			/* pytest-xdist adds "@group" to a name after it was collected. */
			if (group && !strchr(group, ']'))
				table_add(ran, id, (size_t)(group - id), NULL);
		}
	}
	buf_release(&aliases.text);
}

static bool has_id(const struct table *ids, const char *id, struct buf *scratch)
{
	buf_clear(scratch);
	return table_has(ids, id) ||
	       (identity_add_from_node_id(scratch, id) && table_has(ids, scratch->data));
}

/* "pytest --collect-only -q" follows its ids with its warnings and a count. */
static bool ends_collection(const char *line)
{
	return text_starts_with(line, "==") ||
	       (!text_contains(line, "::") &&
		(text_contains(line, "tests collected") || text_contains(line, "test collected")));
}

/* Gives the number of ids in source, or -1. */
static int64_t check_listed(struct source *source, const struct table *ran, const char *path,
			    struct stage *stage, struct error *err)
{
	struct buf id = BUF_INIT, scratch = BUF_INIT;
	struct source_line line;
	int64_t listed = 0, missing = 0;
	int rc;

	while ((rc = source_line(source, &line, err)) > 0 && !ends_collection(line.text)) {
		buf_set(&id, line.text);
		text_trim(&id);
		if (!id.len || *id.data == '#')
			continue;
		listed++;
		if (!has_id(ran, id.data, &scratch) && ++missing <= GAPS_MAX_NAMED)
			stage_error(stage, "missing-test", path,
				    "%s is listed in %s but ran in no shard", id.data, path);
	}
	if (missing > GAPS_MAX_NAMED)
		stage_error(stage, "missing-test", path,
			    "%" PRId64 " more of the %" PRId64 " tests in %s ran in no shard",
			    missing - GAPS_MAX_NAMED, listed, path);
	buf_release(&id);
	buf_release(&scratch);
	return rc < 0 ? -1 : listed;
}

void gaps_check_expected(const struct tally *tally, const char *path, struct stage *stage)
{
	struct error err = ERROR_INIT;
	struct source *source = source_open(path, &err);
	struct table ran = { 0 };
	int64_t listed = -1;

	if (source) {
		add_ids_that_ran(&ran, tally);
		listed = check_listed(source, &ran, path, stage, &err);
	}
	if (listed < 0)
		stage_error(stage, "unreadable-input", path, "%s: %s", path, err.message);
	else if (!listed && ran.count)
		stage_error(stage, "no-input", path,
			    "%s lists no test; whatever was to collect them failed", path);
	table_release(&ran);
	source_free(source);
}

void failed_jobs_note(struct failed_jobs *jobs, const struct problem_record *problem)
{
	if (problem->level == LEVEL_WARNING && text_equals(problem->kind, "job-failed") &&
	    !problem->origin.past && !problem->origin.superseded)
		*VECTOR_PUSH(jobs->warnings) = record_copy(&problem_type, problem, &jobs->memory);
}

void failed_jobs_raise(const struct failed_jobs *jobs, struct stage *stage)
{
	for (size_t i = 0; i < jobs->warnings.count; i++) {
		struct problem_record problem = *jobs->warnings.items[i];

		problem.level = LEVEL_ERROR;
		stage_problemf(stage, &problem,
			       "%s; no failed test explains that, so its results may be missing",
			       text_or(problem.message, "a job failed"));
	}
}

void failed_jobs_release(struct failed_jobs *jobs)
{
	free(jobs->warnings.items);
	arena_release(&jobs->memory);
}
