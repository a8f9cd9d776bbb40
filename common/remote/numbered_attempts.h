/*
 * Finds the artifacts that have their attempt's bare number in their names, as in
 * results-${{ github.run_attempt }}. Only the jobs can tell that from the number of a shard.
 */
#ifndef REMOTE_NUMBERED_ATTEMPTS_H
#define REMOTE_NUMBERED_ATTEMPTS_H

#include "remote/artifact_list.h"
#include "remote/job_list.h"

/*
 * Gives each such artifact of a re-run the origin.artifact of its first attempt, so that it
 * supersedes that and keeps its configuration. Where the jobs cannot tell, it sets may_repeat
 * instead. The items are sorted newest attempt first, and the jobs are settled.
 */
void numbered_attempts_join(struct artifact_list *list, const struct job_list *jobs);

#endif
