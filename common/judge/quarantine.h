/* Tests whose failures are known and put up with. Tests go by their numbers in the tally. */
#ifndef JUDGE_QUARANTINE_H
#define JUDGE_QUARANTINE_H

#include "history/flake_stats.h"

struct quarantine;

/*
 * Reads a team's file and the one of track-flakes --list, and raises what is wrong with them.
 * Either path may be NULL. All arguments must outlive it.
 */
struct quarantine *quarantine_new(const char *path, const char *issues_path,
				  const struct tally *tally, struct stage *stage);
void quarantine_free(struct quarantine *quarantine);

/*
 * Do entries cover a test that went wrong, in each configuration where it is red or, if it is red
 * in none, in each where it went wrong? If so, *link is that of the first entry to have one.
 */
bool quarantine_covers(struct quarantine *quarantine, size_t test,
		       const struct judgement *judgement, const char **link);

/*
 * Warns of the entries that match no test, and hands over those that can go. order is
 * test_index_sorted(), and past may be NULL.
 */
void quarantine_review(struct quarantine *quarantine, const uint32_t *order,
		       const struct flake_stats *past,
		       void (*take)(const struct release_record *release, void *context),
		       void *context);

#endif
