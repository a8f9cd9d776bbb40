/* The jobs that went wrong, and whether a failed test of their own explains that. */
#ifndef VERDICT_FAILED_JOBS_H
#define VERDICT_FAILED_JOBS_H

#include "stream/stage.h"
#include "verdict/job_ties.h"
#include "verdict/tally.h"
#include "verdict/verdict.h"

struct failed_job {
	const struct problem_record *warning;
	const char *why; /* No test explains it; may be NULL. */
};

/* Upstream's job-failed warnings about the run being judged. All zeros is none. */
struct failed_jobs {
	VECTOR(struct failed_job) left;
	struct arena memory;
};

void failed_jobs_release(struct failed_jobs *jobs);

/* Keeps problem if it is such a warning. */
void failed_jobs_note(struct failed_jobs *jobs, const struct problem_record *problem);

/*
 * Gives ties each failure that failed its job. One that was forgiven did not; one that is
 * quarantined or known did.
 */
void failed_jobs_tie_failures(struct job_ties *ties, const struct tally *tally,
			      struct verdict_rules rules);

/* Drops those that are explained, and tells whether any is left. ties must be settled. */
bool failed_jobs_drop_explained(struct failed_jobs *jobs, const struct job_ties *ties);

/* Raises each that is left as an error, which says why no test explains it. */
void failed_jobs_raise(const struct failed_jobs *jobs, struct stage *stage);

#endif
