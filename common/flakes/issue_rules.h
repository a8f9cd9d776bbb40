/* Which tests get an issue, which share one, and what becomes of those that have one. */
#ifndef FLAKES_ISSUE_RULES_H
#define FLAKES_ISSUE_RULES_H

#include "flakes/issue_state.h"
#include "flakes/story.h"

/* More new flakes than this with one cause, or in one file, share an issue. */
#define ISSUE_RULES_MAX_APART 4
/* A test whose configurations did not run is removed once so many base runs in a row lack it. */
#define ISSUE_RULES_ABSENT_RUNS 10

struct issue_rules {
	const struct stories *stories;
	int64_t min_flaky_runs, days;
	/* From an id to a struct test_source, for the tests of which the judged run told that. */
	const struct table *sources;
	struct arena *memory; /* For all that is made. */
};

struct test_source {
	const char *file, *reproduce;
};

/* False if the issue came from another history, as where several workflows keep issues. */
bool issue_rules_apply(const struct issue_rules *rules, const struct issue_state *state);

/* Brings an open issue's state up to date, and tells whether the issue is to be closed. */
bool issue_rules_review(const struct issue_rules *rules, struct issue_state *state);

/* Has one of its tests flaked on the base branch since it was closed? If so, it is made ready to
 * reopen. */
bool issue_rules_revive(const struct issue_rules *rules, struct issue_state *state,
			int64_t closed_at);

struct new_issue {
	struct issue_state state;
	const char *shared; /* The error or the file of its tests, if there are several. */
	int64_t flaky_runs;
};

struct new_issues {
	struct new_issue *items;
	size_t count, room;
};

/* Adds the issues to open, the flakiest first, for the tests whose ids are not in tracked. */
void issue_rules_find_new(const struct issue_rules *rules, const struct table *tracked,
			  struct new_issues *out);

#endif
