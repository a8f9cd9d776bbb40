#include "verdict/missing_evidence.h"

#include <inttypes.h>

#include "testid/id_list.h"
#include "testid/identity.h"
#include "testid/selectors.h"

bool missing_evidence_is_kind(const struct problem_record *problem)
{
	return (problem->level == LEVEL_ERROR || problem->lowered) && !problem->origin.past &&
	       !problem->origin.superseded;
}

void missing_evidence_raise_no_tests(struct stage *stage)
{
	/* An earlier error is the likely cause, and --allow-empty would not mend it. */
	stage_error(stage, "no-tests", NULL, "the input holds no test%s",
		    stage_errors(stage)
			    ? ""
			    : "; check the paths and artifact names, or pass --allow-empty");
}

/* Two shards of one configuration and run that both ran a test. */
struct overlap {
	const struct batch *batch;
	int64_t low, high;
	uint32_t source;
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
		    found.batch->config == batch->config &&
		    found.source == sightings->items[i].source &&
		    found.batch->folder == batch->folder && found.batch->run_id == batch->run_id) {
			found.low = MIN(found.low, batch->shard);
			found.high = MAX(found.high, batch->shard);
		} else if (found.low == found.high) {
			found = (struct overlap){ batch, batch->shard, batch->shard,
						  sightings->items[i].source };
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

void missing_evidence_check_overlap(const struct tally *tally, const uint32_t *order,
				    struct stage *stage)
{
	bool *sound = xcalloc(executions_count(tally->executions), sizeof(*sound));
	struct sightings sightings = { 0 };
	struct buf id = BUF_INIT;
	size_t overlaps = 0;

	for (size_t i = 0; i < tally->tests.count; i++) {
		const struct tally_test *test = &tally->tests.items[order[i]];
		struct overlap overlap;

		/* Every shard repeats a module that would not load. */
		if (test->synthetic || sound[test->trail])
			continue;
		executions_list(tally->executions, test->trail, &sightings);
		overlap = find_overlap(&sightings);
		sound[test->trail] = overlap.low == overlap.high;
		if (!sound[test->trail] && ++overlaps <= MISSING_EVIDENCE_MAX_NAMED)
			warn_of_overlap(stage, test_index_id(tally->index, order[i], &id), overlap);
	}
	if (overlaps > MISSING_EVIDENCE_MAX_NAMED)
		stage_warn(stage, "shard-overlap", NULL, "%zu more ran in several shards",
			   overlaps - MISSING_EVIDENCE_MAX_NAMED);
	buf_release(&id);
	free(sightings.items);
	free(sound);
}

static void add_name(const char *name, size_t len, void *context)
{
	table_add(context, name, len, NULL);
}

/* A list may hold the files, classes or packages that a runner deals in. */
static void add_units(struct table *ran, const struct tally *tally, size_t test)
{
	struct test_name name = test_index_name(tally->index, test);

	selectors_guess(&(struct case_record){ .name = name.name,
					       .classname = name.classname,
					       .file = tally->tests.items[test].file },
			add_name, ran);
	selectors_around_class(text_or(name.classname, ""), add_name, ran);
}

static void add_ids_that_ran(struct table *ran, const struct tally *tally, bool with_units)
{
	struct aliases aliases = { 0 };
	struct buf trimmed = BUF_INIT;

	for (size_t test = 0; test < tally->tests.count; test++) {
		if (!tally->tests.items[test].current)
			continue;
		if (with_units)
			add_units(ran, tally, test);
		tally_aliases(tally, test, &aliases);
		for (size_t i = 0; i < aliases.count; i++) {
			const char *id = aliases.items[i];

			table_insert(ran, id);
			if (identity_trim(&trimmed, id))
				table_insert(ran, buf_text(&trimmed));
			if (with_units)
				selectors_around_id(id, add_name, ran);
			if (id[id_ungrouped_len(id)])
				table_add(ran, id, id_ungrouped_len(id), NULL);
		}
	}
	buf_release(&aliases.text);
	buf_release(&trimmed);
}

static bool has_id(const struct table *ids, const char *id, struct buf *scratch)
{
	id = selector_plain(id);
	buf_clear(scratch);
	if (table_has(ids, id) ||
	    (identity_add_from_node_id(scratch, id) && table_has(ids, scratch->data)))
		return true;
	buf_clear(scratch);
	return identity_add_class_from_node_id(scratch, id) && table_has(ids, scratch->data);
}

static void check_listed(const struct tally *tally, const struct table *ids, const char *path,
			 struct table *unrun, struct stage *stage)
{
	struct table ran = { 0 };
	struct buf scratch = BUF_INIT;
	size_t listed = 0, missing = 0;
	bool with_units = false;

	add_ids_that_ran(&ran, tally, with_units);
	for (size_t i = 0; i < ids->count; i++) {
		const char *id = table_key(ids, i);

		/* Any that starts with "# " was in quotes or in a plan. */
		if (*id == '#' && id[1] != ' ')
			continue;
		listed++;
		if (!with_units && !has_id(&ran, id, &scratch))
			add_ids_that_ran(&ran, tally, with_units = true);
		if (has_id(&ran, id, &scratch))
			continue;
		if (unrun)
			table_insert(unrun, id);
		if (++missing <= MISSING_EVIDENCE_MAX_NAMED)
			stage_error(stage, "missing-test", path,
				    "%s is listed in %s but ran in no shard", id, path);
	}
	if (missing > MISSING_EVIDENCE_MAX_NAMED)
		stage_error(stage, "missing-test", path,
			    "%zu more of the %zu tests in %s ran in no shard",
			    missing - MISSING_EVIDENCE_MAX_NAMED, listed, path);
	if (!listed && ran.count)
		stage_error(stage, "no-input", path,
			    "%s lists no test; whatever was to collect them failed", path);
	buf_release(&scratch);
	table_release(&ran);
}

void missing_evidence_check_expected(const struct tally *tally, const char *path,
				     struct table *unrun, struct stage *stage)
{
	struct id_list list = { .takes_plan = true };
	struct error err = ERROR_INIT;

	if (id_list_read(&list, path, &err) < 0)
		stage_error(stage, "unreadable-input", path, "%s", err.message);
	else
		check_listed(tally, &list.ids, path, unrun, stage);
	if (list.collection_failed)
		stage_error(stage, "missing-test", path,
			    "%s lacks the tests of the files that the runner could not load; "
			    "its errors there name them",
			    path);
	id_list_release(&list);
}
