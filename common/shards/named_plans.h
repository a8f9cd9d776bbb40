/* The plans that arrive among a run's files, checked against the reports that followed them. */
#ifndef SHARDS_NAMED_PLANS_H
#define SHARDS_NAMED_PLANS_H

#include "base/table.h"
#include "parse/source.h"
#include "stream/records_reports.h"
#include "stream/stage.h"

/* Only a file of this name binds the run. A plan under any other may be a stray one. */
#define NAMED_PLAN_FILE "testpipe-plan.jsonl"

/* All zeros is empty. */
struct named_plans {
	struct table plans, followed; /* By hash. */
	struct arena memory;
};

void named_plans_release(struct named_plans *plans);

/* Notes a plan. False if it is none, and why then has the cause, or the error in its place. */
bool named_plans_read(struct named_plans *plans, struct source *source, struct buf *why);

void named_plans_note_report(struct named_plans *plans, const struct report_record *report);

/* Raises unfollowed-plan. That each configuration has all of a plan is shard_sets.h's check. */
void named_plans_check(const struct named_plans *plans, struct stage *stage);

#endif
