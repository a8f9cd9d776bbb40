/* Makes a repository's issues agree with a history. */
#ifndef FLAKES_UPKEEP_H
#define FLAKES_UPKEEP_H

#include "flakes/issue_list.h"
#include "flakes/issue_rules.h"
#include "stream/stage.h"

#define UPKEEP_MAX_NEW_ISSUES 5

struct upkeep_options {
	const char *history_path, *base_branch;
	int64_t min_flaky_runs, days;
	bool dry_run;
};

/*
 * Opens, updates, closes and reopens issues, with a record for each, and keeps list up to date. It
 * must hold the closed issues too. sources is as in struct issue_rules. All trouble is a warning.
 */
void upkeep_run(struct stage *stage, struct issue_list *list, const struct upkeep_options *options,
		const struct origin *judged, const struct table *sources);

#endif
